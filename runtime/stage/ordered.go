package stage

import (
	"github.com/makeparallel/makeparallel/runtime/internal/outlet"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Ordered is the piece whose commit stays in the script: it hands over the
// prepared entries one by one, in input order. The zero value is ready for use.
type Ordered[R any] struct {
	_      padding // prepare reads the stage's fields before this one
	values []R     // of the current segment
	at     int
	rows   []int32
	run    *Run
	joined joined
	_      padding // prepare reads slot while the script writes at
	slot   int

	diversion diversion[R]
}

// A consumer is an Ordered of any type.
type consumer interface {
	bind(*Run)
	// stop discards the rest of the segment, and returns the current row.
	stop() int
	// idle reports whether the segment has no entry left.
	idle() bool
}

// In returns the piece's entries in a batch.
func (o *Ordered[R]) In(out *Batch) *Rows[R] {
	return &source.PartOf(out, o.slot).(*orderedPart[R]).Rows
}

// Next returns the next entry, valid until the next call. It stands in for
// [Run.Commit], and returns nil where that would return. A caller that stops
// sooner must call [Run.Leave].
func (o *Ordered[R]) Next() *R {
	for o.at == len(o.values) {
		o.values, o.rows, o.at = nil, nil, 0
		if !o.run.step() {
			return nil
		}
	}
	o.at++
	return &o.values[o.at-1]
}

func (o *Ordered[R]) bind(r *Run) { o.run = r }

func (o *Ordered[R]) idle() bool { return o.at == len(o.values) }

func (o *Ordered[R]) stop() int {
	row := o.rows[o.at-1]
	o.values, o.rows, o.at = nil, nil, 0
	return int(row)
}

// Attach implements [Piece].
func (o *Ordered[R]) Attach(s source.Setup) source.Committer {
	o.slot = s.Slot
	return o.diversion.attach(orderedCommitter[R]{piece: o})
}

type orderedCommitter[R any] struct {
	idle
	piece *Ordered[R]
}

func (c orderedCommitter[R]) Part(old source.Part) source.Part {
	p := recycled[orderedPart[R]](old)
	p.text.Drop()
	p.piece, p.text = c.piece, nil
	p.reset()
	return p
}

type orderedPart[R any] struct {
	idle
	Rows[R]
	piece *Ordered[R]
	text  *outlet.Text // its lines, if another rank holds them
	_     padding
}

func (p *orderedPart[R]) Commit(s source.Segment) {
	if p.piece.diversion.outlet != nil && p.diverts(s) {
		return
	}
	lo, hi := s.Within(p.rows)
	p.piece.values, p.piece.rows, p.piece.at = p.values[lo:hi], p.rows[lo:hi], 0
}

func (p *orderedPart[R]) Memory() int { return p.memory() }
