package stage

import (
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
)

// A Growth appends partials to one of the script's slices. Its zero value is ready to use.
//
// The script can see a slice's capacity, and whether it still shares an array with an older copy. So the slice gets
// the capacity that single appends would give it, and moves when they would first move it. Within one commit nothing
// can copy the slice, so it need not move again: its array is larger than its capacity says.
type Growth[T any] struct {
	array  []T
	commit int // in which array was allocated

	// When it was: how long the slice was, and how much of the source was left.
	length    int
	remaining int64
}

// Extend returns dst with src appended, during a commit of run.
func (g *Growth[T]) Extend(run *Run, dst, src []T) []T {
	length := len(dst) + len(src)
	if length <= cap(dst) {
		return append(dst, src...)
	}
	capacity := grow.Stepwise[T](cap(dst), length)
	ours := g.commit == run.commits && g.array != nil && unsafe.SliceData(g.array) == unsafe.SliceData(dst)
	if !ours {
		dst, src = append(dst, src[:cap(dst)-len(dst)]...), src[cap(dst)-len(dst):] // An older copy may see these.
	}
	if !ours || capacity > len(g.array) {
		size, remaining := capacity, int64(-1)
		if run.feed != nil {
			remaining = run.feed.Extent().Remaining
		}
		if ours {
			size = max(size, g.foresee(length, remaining))
		}
		*g = Growth[T]{grow.Make[T](size, size), run.commits, length, remaining}
		copy(g.array, dst)
		if run.engine != nil {
			run.engine.regrowth += size * sizeOf[T]()
		}
	}
	return append(g.array[:len(dst):capacity], src...)
}

// Append is Extend for one value.
func (g *Growth[T]) Append(run *Run, dst []T, value T) []T {
	if len(dst) < cap(dst) {
		return append(dst, value)
	}
	return g.Extend(run, dst, []T{value})
}

// foresee returns room for the length that the slice will reach if it goes on growing at the same rate.
// It never trusts that for more than 64 times the length so far.
func (g *Growth[T]) foresee(length int, remaining int64) int {
	if remaining < 0 || remaining >= g.remaining {
		return 2 * length
	}
	final := length + int(float64(length-g.length)*float64(remaining)/float64(g.remaining-remaining))
	return min(final+final/3, 64*length) // The capacity may be a quarter more than the length.
}
