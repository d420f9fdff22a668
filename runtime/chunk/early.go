package chunk

import (
	"slices"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// SplitEarly makes lists with the codec D split their rows as they get them, so
// that rows are held once, in their groups. It is called once for each D.
//
// Such lists may only be appended to, measured, handed over for good, and at
// last given to one [Split], on the Last pass, with a function that does what
// split does. From now on split may be called at any time, on any goroutine.
func SplitEarly[K comparable, T any, C Codec[T], S any, D Codec[S]](split func(rows []S, out *Buckets[K, T])) {
	if ranks.Job != nil { // The rows wait on the ranks that read them.
		return
	}
	s := &sorter[K, T, C, S, D]{orderedQueue: newOrderedQueue(NewGroups[K, T, C]()), body: split}
	s.request.Work = func(int) { s.work() }
	routes.Store((*D)(nil), s)
}

var routes sync.Map // from a nil *D to its route

// A route is a sorter, as the lists that feed it see it.
type route[S any] interface {
	// welcomes foretells take. The log may be nil.
	welcomes(g *log[S]) bool
	// presplit returns a block that only take can use. Any goroutine may call it.
	presplit(rows []S) *block[S]
	// take moves the blocks after g's last span, and then b unless it is nil,
	// into a span. It does nothing and reports false if g cannot have one now.
	take(g *log[S], b *block[S]) bool
	// join reports whether it has made the span b a part of g's last block.
	join(g *log[S], b *block[S]) bool
}

// routeOf returns nil if lists with this codec keep their rows.
func routeOf[S any, D Codec[S]]() route[S] {
	found, _ := routes.Load((*D)(nil))
	r, _ := found.(route[S])
	return r
}

// A sorter splits the rows of several lists into one set of groups, in the order
// in which they come. A list keeps a span, a block that stands for a stretch of
// that order.
//
// The bet is that each list is joined to the end of those before it. Their spans
// then merge, and the last one stands for the groups just as they are. If a list
// is dropped, or joined out of turn, the spans say which rows of each group
// count, and those are copied once at the end.
type sorter[K comparable, T any, C Codec[T], S any, D Codec[S]] struct {
	*orderedQueue[K, T, C]
	body func([]S, *Buckets[K, T])

	mu      sync.Mutex  // guards these fields, and the orderedQueue's order
	spans   []*block[S] // only the last can grow
	keys    int         // how many there were when it began
	rows    int         // taken since then
	joined  bool        // it belongs to a list that gathers others
	crowded bool        // two lists that do not gather have been filled at once
	closed  bool

	request pool.Request
	queueMu sync.Mutex
	queue   []func() // each splits a block that has its place in the order
	unsplit sync.WaitGroup
}

// A span says how many rows each group had when it began, by shard and number.
type span struct {
	from   [][]int
	number int // by which the ranks know a shuffler's, as they have its counts
}

// maxSpans bounds the memory for spans, and how often a group is read to copy them.
const maxSpans = 4

func (s *sorter[K, T, C, S, D]) welcomes(g *log[S]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g == nil {
		g = new(log[S])
	}
	return !s.closed && (s.isNewest(g.span) || s.mayBegin(g))
}

func (s *sorter[K, T, C, S, D]) isNewest(b *block[S]) bool {
	return b != nil && b == s.spans[len(s.spans)-1]
}

// mayBegin reports whether a new span for g is a good bet.
func (s *sorter[K, T, C, S, D]) mayBegin(g *log[S]) bool {
	// Beginning one visits every key, which the rows must pay for.
	if s.rows+g.count < s.keys {
		return false
	}
	if g.gathers || len(s.spans) == 0 {
		return len(s.spans) < maxSpans
	}
	s.crowded = s.crowded || !s.joined
	return !s.crowded && len(s.spans) < maxSpans-1
}

func (s *sorter[K, T, C, S, D]) presplit(rows []S) *block[S] {
	s.work() // A block that waits for a worker holds up every later batch, and the stage may have all the workers.
	batch, count := s.batch(), len(rows)
	s.body(rows, batch)
	return &block[S]{count: count, send: func() { s.reserve(count).batch.Store(batch) }}
}

func (s *sorter[K, T, C, S, D]) take(g *log[S], b *block[S]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || !s.isNewest(g.span) && !s.mayBegin(g) {
		return false
	}
	first := len(g.blocks)
	for first > 0 && g.blocks[first-1].span == nil {
		first--
	}
	loose := slices.Clone(g.blocks[first:])
	clear(g.blocks[first:])
	if g.blocks = g.blocks[:first]; !s.isNewest(g.span) {
		g.span = s.begin()
		g.blocks = append(g.blocks, g.span)
	}
	if b != nil {
		loose = append(loose, b)
	}
	for _, b := range loose {
		g.span.count += b.count
		if s.rows += b.count; b.send != nil {
			b.send()
		} else {
			s.enqueue(b)
		}
	}
	s.joined = g.gathers
	return true
}

func (s *sorter[K, T, C, S, D]) join(g *log[S], b *block[S]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joined = s.joined || s.isNewest(b)
	i, n := slices.Index(s.spans, b), len(g.blocks)
	if s.closed || i < 1 || n == 0 || g.blocks[n-1] != s.spans[i-1] {
		return false
	}
	g.span.count += b.count
	s.spans = slices.Delete(s.spans, i, i+1)
	return true
}

// begin ends the last span, and returns the next.
func (s *sorter[K, T, C, S, D]) begin() *block[S] {
	s.finish()
	s.keys, s.rows = s.groups.Len(), 0
	s.spans = append(s.spans, &block[S]{span: &span{from: s.groups.counts()}})
	return s.spans[len(s.spans)-1]
}

// counts returns how many rows each group has, by shard and number.
func (g *Groups[K, T, C]) counts() [][]int {
	counts := make([][]int, len(g.shards))
	for i, shard := range g.shards {
		counts[i] = make([]int, len(shard.groups))
		for n := range shard.groups {
			counts[i][n] = shard.groups[n].count()
		}
	}
	return counts
}

// enqueue leaves b for a worker to split and free, unless they are far behind.
func (s *sorter[K, T, C, S, D]) enqueue(b *block[S]) {
	place := s.reserve(b.count)
	s.unsplit.Add(1)
	s.queueMu.Lock()
	s.queue = append(s.queue, func() {
		defer s.unsplit.Done()
		batch, rows := s.batch(), borrow[S, D](b)
		s.body(rows, batch)
		place.batch.Store(batch)
		giveBack[S, D](b, rows)
		discard[S, D](b)
	})
	waiting := len(s.queue)
	s.queueMu.Unlock()
	s.request.Ask(min(waiting, settings.Get().Workers-1))
	if s.behind() {
		s.work()
		s.unsplit.Wait()
	}
}

// work splits blocks until none is waiting, and moves the batches along.
func (s *sorter[K, T, C, S, D]) work() {
	for {
		s.queueMu.Lock()
		if len(s.queue) == 0 {
			s.queueMu.Unlock()
			s.help()
			return
		}
		split := s.queue[0]
		s.queue = slices.Delete(s.queue, 0, 1)
		s.queueMu.Unlock()
		split()
		s.help()
	}
}

// finish puts every row that has been taken into its group.
func (s *sorter[K, T, C, S, D]) finish() {
	s.work()
	s.unsplit.Wait()
	s.drain()
}

// deliver is [Split] for a list that may have spans.
func (s *sorter[K, T, C, S, D]) deliver(g *Groups[K, T, C], l List[S, D], m *meter) {
	s.mu.Lock()
	s.closed = true
	s.finish()
	s.mu.Unlock()
	m.add(0, s.ordered())

	blocks, tail := l.contents()
	if len(s.spans) == 1 && len(blocks) > 0 && blocks[0].span != nil && g != nil && g.Len() == 0 {
		g.hasher, g.shards, g.surplus, s.groups.shards = s.groups.hasher, s.groups.shards, nil, nil
		m.add(blocks[0].count, 0)
		blocks = blocks[1:]
	}
	var loose List[S, D]
	for _, b := range blocks {
		if b.span == nil {
			loose = loose.adopt(b)
			continue
		}
		splitLoaded(g, loose, Last, s.body, m)
		loose = List[S, D]{}
		s.copySpan(g, b, m)
	}
	splitLoaded(g, loose.extend(tail), Last, s.body, m)
	for _, shard := range s.groups.shards {
		shard.discard()
	}
	s.groups.shards = nil
}

// copySpan appends the rows of a span to g.
func (s *sorter[K, T, C, S, D]) copySpan(g *Groups[K, T, C], b *block[S], m *meter) {
	later := s.spans[slices.Index(s.spans, b)+1:]
	bounds := func(i, n int) (from, to int) {
		if to = s.groups.shards[i].groups[n].count(); len(later) > 0 {
			to = later[0].span.start(i, n)
		}
		return b.span.start(i, n), to
	}
	if g == nil {
		for i, shard := range s.groups.shards {
			for n := range shard.groups {
				if from, to := bounds(i, n); from < to {
					g.Append(shard.groups[n].key, *new(T)) // The script's panic.
				}
			}
		}
		return
	}

	c := newOrderedQueue(g)
	var order, bulky sync.Mutex
	pool.Each(len(s.groups.shards), func(i int) {
		shard, batch, count, full := s.groups.shards[i], c.batch(), 0, blockRows[T]()
		send := func() {
			order.Lock()
			c.reserve(count).batch.Store(batch)
			order.Unlock()
			c.help()
			batch, count = c.batch(), 0
		}
		copyRows := func(group *group[K, T], from, to int) {
			if int64(group.count())*int64(rowSize[T]()) > allowance()/int64(2*settings.Get().Workers) {
				bulky.Lock()
				defer bulky.Unlock()
			}
			rows := make([]T, group.count())
			shard.read(group, rows)
			for _, row := range rows[from:to] {
				*batch.Add(0, group.key) = row
				if count++; count == full {
					send()
				}
			}
		}
		for n := range shard.groups {
			if from, to := bounds(i, n); from < to {
				copyRows(&shard.groups[n], from, to)
			}
		}
		send()
	})
	c.drain()
	m.add(b.count, c.ordered())
}

// start returns the first row that the span has, or would have, of a group.
func (s *span) start(shard, group int) int {
	if s.from != nil && group < len(s.from[shard]) {
		return s.from[shard][group]
	}
	return 0
}
