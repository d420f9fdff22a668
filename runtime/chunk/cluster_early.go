package chunk

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// SplitEarlyAbroad is [SplitEarly] in a program for a cluster, for a function whose variables hold only numbers and strings. Each rank splits the
// rows that it prepares, and they go to the ranks of their keys as soon as they count. The name and values are as for [HostEarly].
func SplitEarlyAbroad[K comparable, T any, C Codec[T], S any, D Codec[S]](name string, values []any, split func(rows []S, out *Buckets[K, T])) {
	if ranks.Job == nil || !spreadable[K, T, C]() || !rowOf[S, D]().Portable {
		SplitEarly[K, T, C, S, D](split)
		return
	}
	s := &shuffler[K, T, C, S, D]{name: name, values: values, blockSplitter: blockSplitter[K, T, S]{split: split, row: rowOf[T, C]()}, taken: map[int]int{}}
	if s.groups = s.newGroups(earlyGroups); s.groups != nil {
		routes.Store((*D)(nil), s)
	}
}

// HostEarly is the guest for [SplitEarlyAbroad].
func HostEarly[K comparable, T any, C Codec[T], S any, D Codec[S]](name string, values []any, split func([]S, *Buckets[K, T])) *stage.Guest {
	g := HostSplit((*Groups[K, T, C])(nil), name, values, split)
	open := g.Open
	g.Open = func(setup *wire.Reader, v *ranks.Visit) func(*ranks.Task) bool {
		peek := *setup
		work := open(setup, v)
		if id := peek.Int(); peek.Int() == earlyGroups {
			s, own := &blockSplitter[K, T, S]{split: split, row: rowOf[T, C]()}, sinkOf[K, T, C](id)
			posters.Store((*D)(nil), &poster[S]{s.splitRows, &own.stopped})
		}
		return work
	}
	return g
}

// A poster splits the rows of lists with one codec, on a rank other than 0.
type poster[S any] struct {
	post    func([]S) ranks.Parcel
	stopped *atomic.Bool
}

var posters sync.Map // from a nil *D to its poster

// postEarly returns nil if the rows are not to be split now.
func postEarly[S any, D Codec[S]](rows []S) *ranks.Parcel {
	found, _ := posters.Load((*D)(nil))
	if p, _ := found.(*poster[S]); p != nil && !p.stopped.Load() {
		parcel := p.post(rows)
		return &parcel
	}
	return nil
}

// A shuffler is a [sorter] whose groups are spread over the ranks. Each rank's sink holds its part of the spans.
//
// A parcel cannot be turned back into rows, so take never refuses one. If the bet keeps failing, the ranks are told to make
// no more. A span begins only with a parcel, so the rows of a job that never needs the ranks stay on rank 0.
type shuffler[K comparable, T any, C Codec[T], S any, D Codec[S]] struct {
	blockSplitter[K, T, S]
	name   string
	values []any

	mu      sync.Mutex
	groups  *Groups[K, T, C] // nil once they are delivered
	spans   []*block[S]      // only the last can grow
	begun   int
	stopped bool
	taken   map[int]int // rows, by the rank that split them
}

// newGroups returns empty groups that are spread, or nil if the values cannot be sent.
func (s *shuffler[K, T, C, S, D]) newGroups(purpose int) *Groups[K, T, C] {
	g := NewGroups[K, T, C]()
	session, err := ranks.Job.Open(splitOffer(s.name, s.values, g, purpose))
	if err != nil {
		return nil
	}
	session.Close()
	g.depart()
	return g
}

func (s *shuffler[K, T, C, S, D]) isNewest(b *block[S]) bool {
	return len(s.spans) > 0 && b == s.spans[len(s.spans)-1]
}

func (s *shuffler[K, T, C, S, D]) welcomes(g *log[S]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return g != nil && !s.stopped && s.isNewest(g.span)
}

func (s *shuffler[K, T, C, S, D]) presplit(rows []S) *block[S] {
	parcel := s.splitRows(rows)
	return &block[S]{count: len(rows), parcel: &parcel}
}

func (s *shuffler[K, T, C, S, D]) take(g *log[S], b *block[S]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b == nil && (s.stopped || !s.isNewest(g.span)) {
		return false
	} else if s.groups == nil { // The loop is over, so nothing will read the rows.
		discard[S, D](b)
		g.blocks = append(g.blocks, &block[S]{count: b.count, span: new(span)})
		return true
	}
	// The rows of a bale would have to come through rank 0, so it stays in the list.
	first := len(g.blocks)
	for first > 0 && g.blocks[first-1].span == nil && g.blocks[first-1].away == nil {
		first--
	}
	extends := first > 0 && s.isNewest(g.blocks[first-1])
	if b == nil && !extends {
		return false
	}
	loose := slices.Clone(g.blocks[first:])
	clear(g.blocks[first:])
	if g.blocks = g.blocks[:first]; !extends {
		g.blocks = append(g.blocks, s.begin())
	}
	g.span = g.blocks[len(g.blocks)-1]
	if b != nil {
		loose = append(loose, b)
	}
	for _, b := range loose {
		g.span.count += b.count
		s.send(s.groups, b)
	}
	return true
}

// send adds the rows of a block that is not baled to some spread groups, and frees it.
func (s *shuffler[K, T, C, S, D]) send(g *Groups[K, T, C], b *block[S]) {
	parcel := b.parcel
	if b.parcel = nil; parcel == nil {
		rows := borrow[S, D](b)
		parcel = s.presplit(rows).parcel
		giveBack[S, D](b, rows)
	}
	s.taken[parcel.Rank] += b.count
	g.abroad.Load().add(*parcel)
	discard[S, D](b)
}

// begin ends the last span, and returns the next.
func (s *shuffler[K, T, C, S, D]) begin() *block[S] {
	s.begun++
	s.spans = append(s.spans, &block[S]{span: &span{number: s.begun}})
	if len(s.spans) > 1 {
		s.mark(s.stopped || len(s.spans) > maxSpans)
	}
	return s.spans[len(s.spans)-1]
}

// mark tells the sinks which spans there are, once they have taken all the rows so far.
func (s *shuffler[K, T, C, S, D]) mark(stop bool) {
	var numbers []int
	for _, b := range s.spans {
		numbers = append(numbers, b.span.number)
	}
	s.stopped = stop
	s.groups.abroad.Load().exchange.Then(func(q *wire.Writer) {
		q.Int(askMark)
		wire.Put(q, &stop)
		wire.PutRows(q, numbers)
	})
}

func (s *shuffler[K, T, C, S, D]) join(g *log[S], b *block[S]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, n := slices.Index(s.spans, b), len(g.blocks)
	if i < 1 || n == 0 || g.blocks[n-1] != s.spans[i-1] {
		return false
	}
	g.blocks[n-1].count += b.count
	s.spans = slices.Delete(s.spans, i, i+1)
	return true
}

// deliverAbroad is [Split] for a list that has a shuffler. If it reports false, the list has no span, and is still to be split.
func deliverAbroad[K comparable, T, S any, C Codec[T], D Codec[S]](g *Groups[K, T, C], l List[S, D]) bool {
	s, ok := routeOf[S, D]().(*shuffler[K, T, C, S, D])
	if !ok {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	early, spans := s.groups, s.spans
	if early == nil {
		return false
	}
	early.abroad.Load().exchange.Then(func(q *wire.Writer) { q.Int(askStop) })
	s.groups, s.spans = nil, nil
	blocks, tail := l.contents()
	if !slices.ContainsFunc(blocks, func(b *block[S]) bool { return b.span != nil }) {
		early.abroad.Load().exchange.Flush()
		early.abandon(early.abroad.Load())
		return false
	}
	m := newMeter()
	defer m.end()
	if len(tail) > 0 {
		blocks = append(blocks, &block[S]{count: len(tail), rows: tail})
	}
	all := s.assemble(early, spans, blocks)
	for rank, rows := range s.taken {
		if file := stats.Report.Load(); file != nil && rank > 0 {
			file.AddAway(rank, m.name, stats.Away{Rows: int64(rows)})
		}
		m.add(rows, 0)
	}
	if g != nil && g.maySpread() && g.abroad.Load() == nil && g.Len() == 0 {
		g.sinks = all.sinks
		g.abroad.Store(all.abroad.Load())
		return true
	}
	for _, key := range all.Keys() {
		for _, row := range all.Get(key) {
			g.Append(key, row)
		}
	}
	return true
}

// assemble returns the groups of a list's blocks. They are the early ones if the bet has come off.
// The values have not changed since they were sent, so they can be sent again.
func (s *shuffler[K, T, C, S, D]) assemble(early *Groups[K, T, C], spans, blocks []*block[S]) *Groups[K, T, C] {
	all, from := early, early.abroad.Load()
	if len(spans) == 1 && blocks[0] == spans[0] {
		blocks = blocks[1:]
	} else {
		all = s.newGroups(shuffledGroups)
		from.exchange.Flush()
		defer early.abandon(from)
	}
	for len(blocks) > 0 {
		n := 1
		if i := slices.Index(spans, blocks[0]); i >= 0 {
			copied := [3]int{from.id, spans[i].span.number, 0}
			if i+1 < len(spans) {
				copied[2] = spans[i+1].span.number
			}
			all.abroad.Load().exchange.Then(func(q *wire.Writer) {
				q.Int(askCopy)
				wire.Put(q, &copied)
			})
		} else if blocks[0].away == nil {
			s.send(all, blocks[0])
		} else {
			for n < len(blocks) && blocks[n].span == nil {
				n++
			}
			splitBlocks[K, T, S, C, D](s.name, s.values, all, blocks[:n], shuffledGroups, true, s.split)
		}
		blocks = blocks[n:]
	}
	all.abroad.Load().exchange.Flush()
	return all
}

// mark notes where the last of some spans begins, and forgets all others. The first that was begun has no note, as it begins with the groups.
func (k *sink[K, T, C]) mark(question *wire.Reader) {
	var stop bool
	wire.Get(question, &stop)
	k.stopped.Store(stop)
	numbers, old := wire.GetRows[int](question, nil), k.spans
	k.spans = map[int]span{}
	for _, n := range numbers {
		k.spans[n] = old[n]
	}
	k.spans[numbers[len(numbers)-1]] = span{from: k.counts()}
}

// copySpan appends the rows that another sink has between the starts of two spans, or if the second is 0, after the first.
func (k *sink[K, T, C]) copySpan(question *wire.Reader) {
	var copied [3]int
	wire.Get(question, &copied)
	early := sinkOf[K, T, C](copied[0])
	first, next := early.spans[copied[1]], early.spans[copied[2]]
	var entries []keyed[K]
	for i, shard := range early.shards {
		for n := range shard.groups {
			group, from, to := &shard.groups[n], first.start(i, n), shard.groups[n].count()
			if copied[2] != 0 {
				to = next.start(i, n)
			}
			if from >= to {
				continue
			}
			rows := make([]T, group.count())
			shard.read(group, rows)
			for part := range slices.Chunk(rows[from:to], blockRows[T]()) {
				entries = entries[:0]
				for hash := k.hasher.hash(group.key); len(entries) < len(part); {
					entries = append(entries, keyed[K]{key: group.key, hash: hash})
				}
				k.add(k.shards[i], entries, part, nil)
			}
		}
	}
}
