package stage

import "github.com/makeparallel/makeparallel/runtime/internal/source"

// Numbering is a piece that commits nothing. It tells other pieces what a counter,
// which every row steps once, holds at a row of the segment that they commit.
//
// Among a run's pieces, it must come before those and the one that steps the counter.
type Numbering[T Integer] struct {
	counter *T
	step    T
	keyed   bool
	newest  *origin[T]
	lanes   []numberedLane[T]
}

// An origin is what the counter would have held at row 0 of a segment's chunk, had no row been declined.
type origin[T Integer] struct {
	value T
	next  *origin[T]
}

type numberedLane[T Integer] struct {
	at *origin[T]
	_  padding
}

// Init gives the piece its counter, and says whether InLane will be called.
func (n *Numbering[T]) Init(counter *T, step int, keyed bool) {
	n.counter, n.step, n.keyed = counter, T(step), keyed
}

// At returns the counter before a row, for a commit on the script's goroutine.
func (n *Numbering[T]) At(row int) T { return n.newest.value + T(row)*n.step }

// InLane is At for a keyed commit.
func (n *Numbering[T]) InLane(lane, row int) T { return n.lanes[lane].at.value + T(row)*n.step }

// Attach implements [Piece].
func (n *Numbering[T]) Attach(s source.Setup) source.Committer {
	if n.newest = new(origin[T]); n.keyed {
		n.lanes = make([]numberedLane[T], s.Lanes)
	}
	for i := range n.lanes {
		n.lanes[i].at = n.newest
	}
	return &numberer[T]{piece: n}
}

// A numberer holds nothing of a chunk, so it serves as the part for each.
type numberer[T Integer] struct {
	idle
	piece *Numbering[T]
}

func (c *numberer[T]) Part(source.Part) source.Part { return c }
func (c *numberer[T]) Lanes() int                   { return len(c.piece.lanes) }
func (c *numberer[T]) Memory() int                  { return 0 }

func (c *numberer[T]) Commit(s source.Segment) {
	n := c.piece
	n.newest.next = &origin[T]{value: *n.counter - T(s.From)*n.step}
	n.newest = n.newest.next
}

func (c *numberer[T]) Apply(lane int, _ source.Segment) {
	l := &c.piece.lanes[lane]
	l.at = l.at.next
}
