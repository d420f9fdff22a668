package chunk

import (
	"slices"
	"sync"
	"unsafe"
)

// Large allocations are whole pages, so beyond measuredBytes the growth of a
// slice follows a rule. Below that it depends on the allocator's size classes.
const (
	measuredBytes = 64 << 10
	allocatorPage = 8 << 10
)

var growths sync.Map // from a nil *T to the first capacities of a growing []T

// appendedCapacity returns the capacity of a nil slice after n appends of one
// element. A script can see it: xs[:10] of nine elements may or may not panic.
func appendedCapacity[T any](n int) int {
	var zero T
	size := int(unsafe.Sizeof(zero))
	if size == 0 {
		return n
	}
	known, ok := growths.Load((*T)(nil))
	if !ok {
		known = measureGrowth[T](size)
		growths.Store((*T)(nil), known)
	}
	steps := known.([]int)
	if i, _ := slices.BinarySearch(steps, n); i < len(steps) {
		return steps[i]
	}
	capacity := steps[len(steps)-1]
	for capacity < n {
		if capacity < 256 {
			capacity *= 2
		} else {
			capacity += (capacity + 3*256) / 4
		}
		capacity = (capacity*size + allocatorPage - 1) / allocatorPage * allocatorPage / size
	}
	return capacity
}

func measureGrowth[T any](size int) (steps []int) {
	// The slice lives in a map, as the script's does: one in a variable may start on the stack.
	m := map[bool][]T{}
	for cap(m[true])*size < measuredBytes {
		var zero T
		m[true] = append(m[true][:cap(m[true])], zero)
		steps = append(steps, cap(m[true]))
	}
	return steps
}
