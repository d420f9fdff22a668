package chunk

import (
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
	return appendCommitter[T, C]{a.list}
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

type appendCommitter[T any, C Codec[T]] struct{ list *List[T, C] }

func (appendCommitter[T, C]) Lanes() int { return 0 }
func (appendCommitter[T, C]) Flush()     {}

func (c appendCommitter[T, C]) Part(old source.Part) source.Part {
	p, ok := old.(*appendPart[T, C])
	if !ok {
		return &appendPart[T, C]{list: c.list}
	}
	for _, b := range p.sealed {
		if b != nil {
			discard[T, C](b)
		}
	}
	clear(p.sealed)
	p.list, p.rows, p.values, p.sealed = c.list, p.rows[:0], p.values[:0], p.sealed[:0]
	return p
}

type appendPart[T any, C Codec[T]] struct {
	Appended[T]
	list   *List[T, C]
	sealed []*block[T] // by segment; nil if it is short, or committed
}

func (p *appendPart[T, C]) Seal(s source.Segment) {
	var b *block[T]
	if lo, hi := s.Within(p.rows); hi-lo >= leastBlockRows && !ranks.Serving {
		b = newBlock[T, C](p.values[lo:hi], false)
	}
	p.sealed = append(p.sealed, b)
}

func (p *appendPart[T, C]) Commit(s source.Segment) {
	if b := p.sealed[s.Index]; b != nil {
		*p.list, p.sealed[s.Index] = p.list.adopt(b), nil
		return
	}
	lo, hi := s.Within(p.rows)
	*p.list = p.list.extend(p.values[lo:hi])
}

func (p *appendPart[T, C]) Apply(int, source.Segment) {}

func (p *appendPart[T, C]) Memory() int { return cap(p.values)*rowSize[T]() + 4*cap(p.rows) }
