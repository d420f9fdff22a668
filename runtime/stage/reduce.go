package stage

import (
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/directory"
	"github.com/makeparallel/makeparallel/runtime/internal/outlet"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Reduce is the piece for exactly associative updates: workers reduce runs of
// entries R to partial results P, which are merged in input order.
type Reduce[R, P any] struct {
	reduce func([]R, *P)
	merge  func(*P)
	slot   int

	add       func(into, from *P) // nil unless partials may merge on other ranks
	combiner  *combiner[P]        // and then, in a job of several
	diversion diversion[P]
	fillers   []appendFiller[P] // for the appended rows that may stay on other ranks
}

// Init gives the piece its functions, neither of which may panic.
//
// Reduce runs on any worker, over at least one entry, into a zero partial. It
// may see an entry twice, so it must change nothing but the partial. If *P has a
// method Reset(), partials are emptied by it instead, and so keep their memory.
// Merge runs on the script's goroutine.
func (r *Reduce[R, P]) Init(reduce func(rows []R, partial *P), merge func(partial *P)) {
	r.reduce, r.merge = reduce, merge
}

// In returns the piece's entries in a batch.
func (r *Reduce[R, P]) In(out *Batch) *Rows[R] {
	return &source.PartOf(out, r.slot).(*reducePart[R, P]).Rows
}

// Attach implements [Piece].
func (r *Reduce[R, P]) Attach(s source.Setup) source.Committer {
	if r.slot = s.Slot; r.add != nil && ranks.Self != nil {
		r.combiner = &combiner[P]{Committer: reduceCommitter[R, P]{piece: r}, add: r.add, merge: r.merge}
		return r.combiner
	}
	return r.diversion.attach(reduceCommitter[R, P]{piece: r})
}

type reduceCommitter[R, P any] struct {
	idle
	piece *Reduce[R, P]
}

func (c reduceCommitter[R, P]) Part(old source.Part) source.Part {
	p := recycled[reducePart[R, P]](old)
	p.text.Drop()
	p.piece, p.text, p.away = c.piece, nil, nil
	p.reset()
	return p
}

type reducePart[R, P any] struct {
	idle
	Rows[R]
	piece    *Reduce[R, P]
	partials []*partial[P] // by segment
	text     *outlet.Text  // what the first writes, if another rank holds that
	away     *ranks.Ref    // the only partial, if another rank holds that
	_        padding
}

type partial[P any] struct {
	value P
	bales []*directory.Bale // for each filler, if another rank has prepared it; nil for rows that have come
	_     padding
}

func (p *reducePart[R, P]) Seal(s source.Segment) {
	if s.Index == len(p.partials) {
		p.partials = append(p.partials, nil)
	}
	rows := p.within(s)
	if len(rows) == 0 {
		return
	}
	if old := p.partials[s.Index]; old == nil {
		p.partials[s.Index] = new(partial[P])
	} else if r, ok := any(&old.value).(interface{ Reset() }); ok {
		r.Reset()
		old.bales = nil
	} else {
		*old = partial[P]{}
	}
	p.piece.reduce(rows, &p.partials[s.Index].value)
}

func (p *reducePart[R, P]) Commit(s source.Segment) {
	if p.away != nil {
		p.piece.combiner.commit(*p.away)
	} else if len(p.within(s)) > 0 {
		if p.piece.diversion.outlet != nil {
			p.divert(&p.partials[s.Index].value)
		}
		p.partials[s.Index].fill(p.piece.fillers)
		p.piece.merge(&p.partials[s.Index].value)
	}
}

func (p *reducePart[R, P]) Memory() int { return p.memory() }

// Monotonic reports whether t has a reading of the monotonic clock. Two such times are compared by that, and any
// others by the wall clock, so how they stand to each other says nothing of how they stand to a third.
func Monotonic(t time.Time) bool { return t != t.Round(0) }
