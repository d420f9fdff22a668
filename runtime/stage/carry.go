package stage

import (
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/directory"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// This file serves the shares that have no division. Each chunk carries its own rows of those, or says where they lie.
// If enough rows of one lie on other ranks already, it is the guide: chunks go to its rows, and all shares are carried.

// Carry is [Share] for a slice of plain values that may change. Only the row itself may change a row's element while the loop runs.
func Carry[T any](items []T) wire.Custom { return &share[T]{items: items, changes: true} }

// Spend is [Share] for a slice whose rows nothing reads once the loop has passed them.
func Spend[T any](items []T) wire.Custom { return &share[T]{items: items, spent: true} }

// A carrier is a share of any type, in that role.
type carrier interface {
	carried() bool
	// away counts the rows between two that lie on other ranks. It is negative for a real slice.
	away(from, to int) int
	place(index int) (rank, rows int)
	pass(to int)
	bring(from, to int)
	// here returns a *block with the rows of a chunk, on rank 0.
	here(s *Span) any
	// send writes those rows, and returns what a reply may refer to.
	send(w *wire.Writer, s *Span) []unsafe.Pointer
}

// leastGuided is the number of rows that are worth going to.
const leastGuided = 2048

// follow looks among a run's shares for distributed slices.
func (r *Run) follow(t Traveller) {
	if r.feed == nil || r.feed.indexes() == nil || !directory.Any() {
		return
	}
	x := r.feed.indexes()
	_, values := t.Fixed()
	x.shares = sharersAmong(values)
	rows := span(x.at, x.end)
	workers := 0
	for _, rank := range ranks.Job.Ranks {
		workers += rank.Workers
	}
	most := rows / workers * (workers - ranks.Job.Ranks[0].Workers) / 2 // half of the other ranks' due
	for _, s := range x.shares {
		away := s.away(x.at, x.end)
		if x.distributed = x.distributed || away >= 0; away > most && (rows >= leastGuided || settings.Forced.Load()) {
			x.guide, most = s, away
		}
	}
	if r.pace.guided = x.guide != nil; !r.pace.guided { // Otherwise each of rank 0's chunks would wait for its own.
		for _, s := range x.shares {
			s.bring(x.at, x.end)
		}
	}
}

// divided returns the shares that the ranks fetch and keep, which come first.
func (x *Indexes) divided() []sharer {
	if x.guide != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(x.shares), sharer.carried)
}

// hasten has keys go to their ranks before the first chunk does, since an entry that comes to rank 0 may hold a whole row.
func (f *dispatcher) hasten() {
	if f.pace.guided {
		f.eachRoamer(func(c roamer) { c.expect(int(f.feed.Extent().Remaining)) })
		f.release()
	}
}

func (c *keyedCommitter[K, R, S]) expect(rows int) { c.committed += rows * sizeOf[Entry[K, R]]() }

func (s *share[T]) carried() bool { return s.changes }

// clamp returns the part of a chunk for which the slice has elements.
func (s *share[T]) clamp(from, rows int) (lo, hi int) {
	lo = min(max(from, 0), len(s.items))
	return lo, lo + min(rows, len(s.items)-lo)
}

// read returns some rows, to be read and not changed.
func (s *share[T]) read(lo, hi int) []T {
	if d, first := directory.Of(s.items); d != nil {
		return slices.Clip(d.Read(first+lo, first+hi))
	}
	return slices.Clip(s.items[lo:hi])
}

func (s *share[T]) away(from, to int) int {
	d, first := directory.Of(s.items)
	if d == nil {
		return -1
	}
	lo, hi := s.clamp(from, span(from, to))
	return d.Away(first+lo, first+hi)
}

func (s *share[T]) bring(from, to int) {
	if d, first := directory.Of(s.items); d != nil {
		lo, hi := s.clamp(from, span(from, to))
		d.Bring(first+lo, first+hi)
	}
}

func (s *share[T]) place(index int) (rank, rows int) {
	d, first := directory.Of(s.items)
	if index < 0 || index >= len(s.items) {
		return 0, 1
	}
	if rank, end := d.Place(first + index); end >= 0 {
		return rank, end - first - index
	}
	return 0, len(s.items) - index
}

func (s *share[T]) pass(to int) {
	if !s.spent {
		return
	}
	if d, first := directory.Of(s.items); d != nil {
		d.Forget(first + to)
	}
}

func (s *share[T]) here(c *Span) any {
	lo, hi := s.clamp(c.lo, c.rows)
	return &block[T]{rows: s.read(lo, hi), first: lo}
}

func (s *share[T]) send(w *wire.Writer, c *Span) (originals []unsafe.Pointer) {
	lo, hi := s.clamp(c.lo, c.rows)
	d, first := directory.Of(s.items)
	distributed := d != nil
	w.Int(lo)
	if wire.Put(w, &distributed); distributed {
		d.Send(w, first+lo, first+hi)
		return nil
	}
	// Each has a writer of its own, so that it refers to no other's memory.
	own, rows := wire.Writer{Data: w.Data, Originals: &originals}, s.read(lo, hi)
	wire.Put(&own, &rows)
	w.Data = own.Data
	return originals
}

// receive is fetch for rows that are carried.
func (s *share[T]) receive(t *ranks.Task) (any, wire.Spans) {
	b := &block[T]{first: t.In.Int()}
	var distributed bool
	if wire.Get(t.In, &distributed); distributed {
		b.rows = directory.Receive[T](t)
		return b, nil
	}
	own := wire.Reader{Data: t.In.Data, Made: &b.made}
	wire.Get(&own, &b.rows)
	t.In.Data = own.Data
	b.made.Sort()
	return b, b.made
}

// carry writes the rows that go with a chunk.
func (c *indexChunk) carry(w *wire.Writer) {
	c.originals = nil
	for _, s := range c.source.shares[len(c.source.divided()):] {
		c.originals = append(c.originals, s.send(w, &c.cursor))
	}
}

// gather gives a chunk that is prepared on rank 0 its rows, if some slice is distributed.
func (c *indexChunk) gather() {
	if c.source != nil && c.source.distributed && c.cursor.blocks == nil {
		for _, s := range c.source.shares {
			c.cursor.blocks = append(c.cursor.blocks, s.here(&c.cursor))
		}
	}
}
