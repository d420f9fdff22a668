package stage

import "unsafe"

// Overlap reports whether two slices share an element.
func Overlap[T any](a, b []T) bool {
	size := unsafe.Sizeof(*new(T))
	x, y := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return len(a) > 0 && len(b) > 0 && x < y+uintptr(len(b))*size && y < x+uintptr(len(a))*size
}

// Shifted reports whether two slices share an element that has another index in each.
func Shifted[T any](a, b []T) bool { return Overlap(a, b) && &a[0] != &b[0] }
