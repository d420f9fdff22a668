package stage

import (
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Rows is where prepare adds the entries of an Ordered, Reduce or Scatter.
type Rows[R any] struct {
	values []R
	rows   []int32
}

// Add returns a new zero entry for a row, valid until the next Add. Rows must
// come in ascending order.
func (r *Rows[R]) Add(row int) *R {
	var zero R
	r.rows = append(r.rows, int32(row))
	r.values = append(r.values, zero)
	return &r.values[len(r.values)-1]
}

func (r *Rows[R]) reset() { r.values, r.rows = reclaim(r.values), reclaim(r.rows) }

// reclaim empties a list that another core has just read. Clearing it takes its cache lines back all at once,
// where prepare's stores would each wait for theirs.
func reclaim[T any](list []T) []T {
	clear(list)
	return list[:0]
}

func (r *Rows[R]) within(s source.Segment) []R {
	lo, hi := s.Within(r.rows)
	return r.values[lo:hi:hi]
}

// Poison implements source.Viewed, for the part that r is embedded in.
func (r *Rows[R]) Poison() { clear(r.values) }

func (r *Rows[R]) memory() int { return len(r.rows) * (4 + sizeOf[R]()) }

func sizeOf[T any]() int {
	var p *T
	return int(unsafe.Sizeof(*p))
}

// recycled returns old if it is a *P, and otherwise a new P.
func recycled[P any, Pointer interface {
	*P
	source.Part
}](old source.Part) Pointer {
	if p, ok := old.(Pointer); ok {
		return p
	}
	return new(P)
}

// padding keeps apart, by a pair of cache lines, what different workers write.
type padding [128]byte

// idle gives a part or committer the steps that it has no use for.
type idle struct{}

func (idle) Seal(source.Segment)       {}
func (idle) Commit(source.Segment)     {}
func (idle) Apply(int, source.Segment) {}
func (idle) Lanes() int                { return 0 }
func (idle) Flush()                    {}
