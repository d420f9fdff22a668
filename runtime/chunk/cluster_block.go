package chunk

import (
	"math"
	"runtime"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// A bale is the encoded rows of a block, kept by the rank that made them. Only
// portable rows are baled, as nothing can tell those from a copy.
type bale struct{ block *block[byte] }

func init() {
	ranks.NewBale = func(data []byte) ranks.Bale { return bale{newBlock[byte, Whole[byte]](data, true)} }
}

func (b bale) View(use func([]byte)) {
	data := borrow[byte, Whole[byte]](b.block)
	use(data)
	giveBack[byte, Whole[byte]](b.block, data)
}

func (b bale) Answer(_ *wire.Reader, answer *wire.Writer) { b.View(answer.Bytes) }

// Release leaves bytes in memory to the collector, since a cancelled chunk may still be reading them.
func (b bale) Release() {
	if b.block.rows != nil {
		b.block.holding.release()
	}
}

// unstow appends the rows of a bale.
func unstow[T any](ref ranks.Ref, rows []T) []T {
	ranks.Self.View(ref, func(data []byte) { rows = wire.GetStored(&wire.Reader{Data: data}, rows) })
	return rows
}

// awayBlock returns a block whose rows are in a bale.
func awayBlock[T any](ref ranks.Ref, count int) *block[T] {
	b := &block[T]{count: count, away: &ref}
	runtime.AddCleanup(b, ranks.Self.Drop, ref)
	return b
}

// A spreader is a producer that can leave its rows on the ranks that read them.
type spreader interface {
	// Spread is Read, except that it passes on bales, in order. If it reports false it has done nothing.
	Spread(row *wire.Row, adopt func(bale ranks.Ref, rows int)) bool
}

// loadSpread fills l with blocks on the ranks, if p can, and reports whether it did.
func loadSpread[T any, C Codec[T]](l *List[T, C], p Producer[T]) bool {
	s, ok := p.(spreader)
	return ok && ranks.Job != nil && rowOf[T, C]().Portable &&
		s.Spread(rowOf[T, C](), func(bale ranks.Ref, rows int) { *l = l.adopt(awayBlock[T](bale, rows)) })
}

// What a split's session is for.
const (
	shuffledGroups = iota
	stayingGroups  // each on the rank that splits its rows
	earlyGroups    // which the stages that fill a list are to split its rows for
)

func splitOffer[K comparable, T any, C Codec[T]](name string, values []any, g *Groups[K, T, C], purpose int) ranks.Offer {
	return ranks.Offer{Guest: name, Values: values, Setup: func(w *wire.Writer) {
		g.offer(w)
		w.Int(purpose)
	}}
}

// HostSplit is the guest for [SplitAbroad]. Values point to the variables that split reads.
func HostSplit[K comparable, T, S any, C Codec[T]](_ *Groups[K, T, C], name string, values []any, split func([]S, *Buckets[K, T])) *stage.Guest {
	return &stage.Guest{Name: name, Values: values, Open: func(setup *wire.Reader, _ *ranks.Visit) func(*ranks.Task) bool {
		accept[K, T, C](setup.Int())
		s := &blockSplitter[K, T, S]{split: split, row: rowOf[T, C](), stay: setup.Int() == stayingGroups}
		return func(t *ranks.Task) bool {
			var ref ranks.Ref
			wire.Get(t.In, &ref)
			p := s.splitBale(ref)
			wire.Put(t.Out, &p)
			return true
		}
	}}
}

// SplitAbroad is [Split] in a program for a cluster. Each block is split on the rank
// that has it, and the groups are spread over the ranks. The name and values are as for [HostSplit].
func SplitAbroad[K comparable, T, S any, C Codec[T], D Codec[S]](name string, values []any,
	g *Groups[K, T, C], l List[S, D], pass Pass, split func(rows []S, out *Buckets[K, T])) {
	splitAbroad(name, values, false, g, l, pass, split)
}

// SplitPartsAbroad is [SplitParts] in such a program. Each group stays on the rank that read its file.
func SplitPartsAbroad[K comparable, T, S any, C Codec[T], D Codec[S]](name string, values []any,
	g *Groups[K, T, C], l List[S, D], split func(rows []S, out *Buckets[K, T])) {
	splitAbroad(name, values, true, g, l, Last, split)
}

func splitAbroad[K comparable, T, S any, C Codec[T], D Codec[S]](name string, values []any, parted bool,
	g *Groups[K, T, C], l List[S, D], pass Pass, split func(rows []S, out *Buckets[K, T])) {
	if deliverAbroad(g, l) {
		return
	}
	var blocks []*block[S]
	var tail []S
	if g != nil && ranks.Job != nil && g.maySpread() && rowOf[S, D]().Portable && l.loadSpread() {
		blocks, tail = l.contents()
	}
	baled := false
	for _, b := range blocks {
		baled = baled || b.away != nil
	}
	if len(tail) > 0 {
		blocks = append(blocks, &block[S]{count: len(tail), rows: tail})
	}
	stay := baled && parted && g.Len() == 0
	if baled && stay && splitBlocks[K, T, S, C, D](name, values, g, blocks, stayingGroups, false, split) {
		s := g.abroad.Load()
		if s.survey(); !s.doubled {
			s.places = nil // The first reading decides whether they stay spread.
			return
		}
		g.abandon(s)
	}
	switch {
	case baled && splitBlocks[K, T, S, C, D](name, values, g, blocks, shuffledGroups, pass == Last, split):
	case parted:
		SplitParts(g, l, split)
	default:
		Split(g, l, pass, split)
	}
}

// loadSpread reports whether l is loaded. A lazy list is loaded only if its rows can stay on the ranks.
func (l List[T, C]) loadSpread() bool {
	if l.log == nil || l.log.lazy == nil {
		return true
	}
	z := l.log.lazy
	z.mu.Lock()
	defer z.mu.Unlock()
	if loaded := (List[T, C]{log: &z.loaded}); z.producer != nil && loadSpread(&loaded, z.producer) {
		z.producer, z.count, z.loaded.capacity = nil, loaded.count, loaded.count
	}
	return z.producer == nil
}

// splitCredit is high because a block is split in less time than a message takes.
const splitCredit = 12

// splitBlocks reports false, having done nothing, if the values cannot be sent.
func splitBlocks[K comparable, T, S any, C Codec[T], D Codec[S]](name string, values []any, g *Groups[K, T, C],
	blocks []*block[S], purpose int, last bool, split func([]S, *Buckets[K, T])) bool {
	start := stats.Now()
	session, err := ranks.Job.Open(splitOffer(name, values, g, purpose))
	if err != nil {
		return false
	}
	g.depart()
	for _, b := range blocks {
		b.uses++
	}
	s, spread := &blockSplitter[K, T, S]{split: split, row: rowOf[T, C](), stay: purpose == stayingGroups}, g.abroad.Load()
	parcels, totals, file := make([]ranks.Parcel, len(blocks)), stats.Totals{Runs: 1}, stats.Report.Load()
	session.Run(ranks.Batch{
		Name: name, Units: len(blocks), Credit: splitCredit,
		Place: func(i int) int { return max(blocks[i].rank(), 0) },
		Here: func(i int) {
			rows := borrow[S, D](blocks[i])
			parcels[i] = s.splitRows(rows)
			giveBack[S, D](blocks[i], rows)
		},
		Request: func(i int, w *wire.Writer) { wire.Put(w, blocks[i].away) },
		Reply:   func(i int, r *wire.Reader) { wire.Get(r, &parcels[i]) },
		Commit: func(i, rank int) bool {
			spread.add(parcels[i])
			b := blocks[i]
			if totals.Rows += int64(b.count); file != nil && rank > 0 {
				file.AddAway(rank, name, stats.Away{Rows: int64(b.count)})
			}
			if b.uses--; last && b.uses == 0 {
				discard[S, D](b)
			}
			return true
		},
	})
	if totals.Wall = stats.Now() - start; file != nil {
		file.Add(name, totals, false)
		_ = file.Save() // Losing the file is no reason to change what the script does.
	}
	return true
}

// rank returns the rank whose bale holds the rows, or -1.
func (b *block[T]) rank() int {
	if b.away == nil {
		return -1
	}
	return b.away.Rank
}

type blockSplitter[K comparable, T, S any] struct {
	split func([]S, *Buckets[K, T])
	row   *wire.Row // of the groups
	stay  bool
	idle  reuse.Pool // of *Buckets[K, T]
}

func (s *blockSplitter[K, T, S]) splitBale(ref ranks.Ref) (p ranks.Parcel) {
	var buffer []S
	ranks.Self.View(ref, func(data []byte) { p = s.splitRows(wire.ViewStored(&wire.Reader{Data: data}, &buffer)) })
	return p
}

func (s *blockSplitter[K, T, S]) splitRows(rows []S) ranks.Parcel {
	batch, ok := s.idle.Get().(*Buckets[K, T])
	if !ok {
		batch = new(Buckets[K, T])
		h, width := jobLayout[K]()
		batch.hasher, batch.shift = h, uint(32-width)
	}
	defer s.idle.Put(batch)
	batch.reset(batch.hasher, batch.shift)
	s.split(rows, batch)
	return post(batch, s.row, math.MinInt, math.MaxInt, s.stay)
}
