package stage

import (
	"runtime"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// This file merges a piece's partials on their way up the tree of ranks. A partial stays where it was made, since only rank 0
// knows whether its rows count. Before the script runs again, rank 0 names those that do, and gets one from each of its children.

// Combine gives the piece a function that adds one partial to another. Any order and grouping of them, with any number
// of zero partials, must merge to the same state. It may refer to nothing else.
func (r *Reduce[R, P]) Combine(add func(into, from *P)) { r.add = add }

// A combiner is one run's use of the tree.
type combiner[P any] struct {
	source.Committer
	add   func(into, from *P)
	merge func(*P)

	id        int         // of each rank's heap; 0 if partials go straight to rank 0
	own       *heaped[P]  // on the other ranks
	committed []ranks.Ref // on rank 0: the rank and number of those that count, and are not yet merged
}

// mostUnmerged bounds the partials that wait on all ranks.
const mostUnmerged = 1024

func (c *combiner[P]) Offer(w *wire.Writer) {
	if c.id == 0 && (ranks.Job.IsDeep() || settings.Forced.Load()) {
		c.id = ranks.Job.NewID()
		runtime.AddCleanup(c, ranks.Job.Drop, ranks.Ref{Rank: ranks.Everyone, ID: c.id})
	}
	w.Int(c.id)
}

func (c *combiner[P]) Depart() {}

func (c *combiner[P]) Accept(r *wire.Reader) {
	if c.id = r.Int(); c.id != 0 {
		ranks.Self.KeepAs(c.id, func() ranks.Kept { return &heaped[P]{add: c.add, partials: map[int]*P{}} })
		c.own, _ = ranks.Self.Local(ranks.Ref{Rank: ranks.Self.Rank, ID: c.id}).(*heaped[P])
	}
}

// keep returns the name of a copy of a partial, or nil if this rank keeps none.
func (c *combiner[P]) keep(partial *P) *ranks.Ref {
	if c == nil || c.own == nil {
		return nil
	}
	copied, h := new(P), c.own
	c.add(copied, partial)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.count++
	h.partials[h.count] = copied
	return &ranks.Ref{Rank: ranks.Self.Rank, ID: h.count}
}

func (c *combiner[P]) commit(partial ranks.Ref) {
	if c.committed = append(c.committed, partial); len(c.committed) == mostUnmerged {
		c.Flush()
	}
}

func (c *combiner[P]) Flush() {
	if len(c.committed) > 0 {
		c.merge(addUp(c.add, ranks.Job.Reduce(c.id, func(q *wire.Writer) { wire.PutRows(q, c.committed) })))
		c.committed = c.committed[:0]
	}
}

func addUp[P any](add func(into, from *P), encoded [][]byte) *P {
	sum := new(P)
	for _, data := range encoded {
		var partial P
		wire.Get(&wire.Reader{Data: data}, &partial)
		add(sum, &partial)
	}
	return sum
}

// heaped is the partials that one rank has made in a run. It is a [ranks.Merger].
type heaped[P any] struct {
	add      func(into, from *P)
	mu       sync.Mutex
	count    int
	partials map[int]*P
}

func (h *heaped[P]) Answer(question *wire.Reader, answer *wire.Writer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var sum P
	for _, ref := range wire.GetRows[ranks.Ref](question, nil) {
		if ref.Rank == ranks.Self.Rank {
			h.add(&sum, h.partials[ref.ID])
			delete(h.partials, ref.ID)
		}
	}
	wire.Put(answer, &sum)
}

func (h *heaped[P]) Merge(answers [][]byte, into *wire.Writer) { wire.Put(into, addUp(h.add, answers)) }

func (h *heaped[P]) Release() {}
