package chunk

import (
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// An Appender is the piece of a stage that appends to a list. Workers make the
// blocks, so all that is left to do in order is to link them.
type Appender[T any, C Codec[T]] struct {
	list *List[T, C]
	slot int
}

// Init names the variable to append to.
func (a *Appender[T, C]) Init(list *List[T, C]) { a.list = list }

// In returns the piece's part of a batch.
func (a *Appender[T, C]) In(out *source.Batch) *Appended[T] {
	return &source.PartOf(out, a.slot).(*appendPart[T, C]).Appended
}

// Attach is called by the stage.
func (a *Appender[T, C]) Attach(setup source.Setup) source.Committer {
	a.slot = setup.Slot
	c := &appendCommitter[T, C]{list: a.list, route: routeOf[T, C]()}
	c.early.Store(c.route != nil && c.route.welcomes(a.list.log))
	return c
}

// Appended holds the values that one chunk appends to a list.
type Appended[T any] struct {
	rows   []int32
	values []T
}

// Add appends a zero value for a row. The pointer is valid until the next Add.
func (p *Appended[T]) Add(row int) *T {
	var zero T
	p.rows = append(p.rows, int32(row))
	p.values = append(p.values, zero)
	return &p.values[len(p.values)-1]
}

type appendCommitter[T any, C Codec[T]] struct {
	list  *List[T, C]
	route route[T]    // may be nil
	early atomic.Bool // the route is likely to take the next block
}

func (*appendCommitter[T, C]) Lanes() int { return 0 }
func (*appendCommitter[T, C]) Flush()     {}

func (c *appendCommitter[T, C]) Part(old source.Part) source.Part {
	p, ok := old.(*appendPart[T, C])
	if !ok {
		return &appendPart[T, C]{to: c}
	}
	for _, b := range p.sealed {
		if b != nil {
			discard[T, C](b)
		}
	}
	clear(p.sealed)
	p.to, p.rows, p.values, p.sealed = c, p.rows[:0], p.values[:0], p.sealed[:0]
	return p
}

type appendPart[T any, C Codec[T]] struct {
	Appended[T]
	to     *appendCommitter[T, C]
	sealed []*block[T] // by segment; nil if it is short, or committed
}

func (p *appendPart[T, C]) Seal(s source.Segment) {
	var b *block[T]
	switch lo, hi := s.Within(p.rows); {
	case hi-lo < leastBlockRows || ranks.Serving:
	case p.to.early.Load():
		b = p.to.route.presplit(p.values[lo:hi])
	default:
		b = newBlock[T, C](p.values[lo:hi], false)
	}
	p.sealed = append(p.sealed, b)
}

func (p *appendPart[T, C]) Commit(s source.Segment) {
	c, b := p.to, p.sealed[s.Index]
	if p.sealed[s.Index] = nil; b != nil && !b.isSplit() {
		*c.list = c.list.adopt(b)
		c.early.Store(c.route != nil && c.route.welcomes(c.list.log))
		return
	}
	if b != nil {
		l := c.list.extensible()
		l.closeTail()
		if *c.list = l; c.route.take(l.log, b) {
			l.log.count += b.count
			c.list.count += b.count
			c.early.Store(true)
			return
		}
		c.early.Store(false)
	}
	lo, hi := s.Within(p.rows)
	*c.list = c.list.extend(p.values[lo:hi])
}

func (p *appendPart[T, C]) Apply(int, source.Segment) {}

func (p *appendPart[T, C]) Memory() int {
	n := len(p.values) * (rowSize[T]() + 4)
	if slices.ContainsFunc(p.sealed, func(b *block[T]) bool { return b != nil && b.isSplit() }) {
		n *= 2 // The rows are split already, into a batch of their own.
	}
	return n
}
