package grow

import (
	"sync"
	"unsafe"
)

// hugePage is the size of the large pages that Linux can back memory with.
const hugePage = 2 << 20

// Make is make([]T, length, capacity) for a slice that is about to be filled. If it is large, it asks for huge pages,
// since faulting ordinary ones in takes longer than filling them.
func Make[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	if size := capacity * int(unsafe.Sizeof(*new(T))); size >= 4*hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size)
		skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(memory))) % hugePage)
		adviseHuge(memory[skip : skip+(size-skip)/hugePage*hugePage])
	}
	return s
}

// A Slab hands out parts of larger allocations, to any goroutine. A part that is kept keeps its whole allocation alive.
type Slab[T any] struct {
	Bytes int // the size of each allocation; with 0, each part has its own

	mu   sync.Mutex
	free []T
}

// Take returns n zero elements, with no spare capacity.
func (s *Slab[T]) Take(n int) []T {
	size := s.Bytes / int(unsafe.Sizeof(*new(T)))
	if n > size/4 {
		return Make[T](n, n)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.free) < n {
		s.free = Make[T](size, size)
	}
	part := s.free[:n:n]
	s.free = s.free[n:]
	return part
}
