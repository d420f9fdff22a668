// Package grow makes large slices cheaply, with the capacities that append would have given them.
package grow

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// A script can see the capacity of a slice: xs[:10] of nine elements may or may
// not panic. So slices made here get the capacity that append would have given.
//
// Large allocations are whole pages, so beyond measuredBytes growth follows a
// rule. Below that it depends on the allocator's size classes, and is measured.
// On an untested version of Go all of it is, at the cost of making the slices.
const (
	measuredBytes = 64 << 10
	allocatorPage = 8 << 10
)

// Once returns the capacity after one append takes a slice to a length above its capacity.
func Once[T any](capacity, length int) int {
	var zero T
	size := int(unsafe.Sizeof(zero))
	if !FollowsRule(size, length) {
		// Growth into a map is on the heap. A slice in a variable may start on the stack.
		m := map[bool][]T{true: make([]T, capacity)}
		m[true] = append(m[true], make([]T, length-capacity)...)
		return cap(m[true])
	}
	return ByRule(size, capacity, length)
}

// FollowsRule reports whether [ByRule] holds for a length, with elements of the given size.
func FollowsRule(size, length int) bool { return length*size > measuredBytes && imitate.Allowed }

// ByRule is [Once] for a large slice.
func ByRule(size, capacity, length int) int {
	switch {
	case length > 2*capacity:
		capacity = length
	case capacity < 256:
		capacity *= 2
	}
	for capacity < length {
		capacity += (capacity + 3*256) / 4
	}
	return (capacity*size + allocatorPage - 1) / allocatorPage * allocatorPage / size
}

var growths sync.Map // from a nil *T to the first capacities of a growing []T

// Stepwise returns the capacity after appends of one element each take a slice to length.
func Stepwise[T any](capacity, length int) int {
	var zero T
	if unsafe.Sizeof(zero) == 0 || length <= capacity {
		return max(capacity, length)
	}
	if capacity == 0 {
		steps := firstCapacities[T](length)
		i, _ := slices.BinarySearch(steps, length)
		capacity = steps[min(i, len(steps)-1)]
	}
	for capacity < length {
		capacity = Once[T](capacity, capacity+1)
	}
	return capacity
}

// firstCapacities returns the capacities that must be measured on the way to length.
func firstCapacities[T any](length int) (steps []int) {
	if known, ok := growths.Load((*T)(nil)); ok {
		if steps = known.([]int); imitate.Allowed || steps[len(steps)-1] >= length {
			return steps
		}
	}
	capacity := 0
	if steps = slices.Clip(steps); len(steps) > 0 {
		capacity = steps[len(steps)-1]
	}
	for capacity*int(unsafe.Sizeof(*new(T))) <= measuredBytes || !imitate.Allowed && capacity < length {
		capacity = Once[T](capacity, capacity+1)
		steps = append(steps, capacity)
	}
	growths.Store((*T)(nil), steps)
	return steps
}
