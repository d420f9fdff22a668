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
		size := capacity
		if ours {
			size = max(size, 2*len(g.array))
		}
		g.array, g.commit = grow.Make[T](size, size), run.commits
		copy(g.array, dst)
	}
	return append(g.array[:len(dst):capacity], src...)
}
