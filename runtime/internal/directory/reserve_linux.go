package directory

import (
	"math"
	"syscall"
	"unsafe"
)

// Reserve returns a slice whose elements are never to be touched. It takes no memory, and code that does touch one faults.
// The addresses are never given back, since the collector must not find them in a heap that has grown over them.
func Reserve[T any](n int) []T {
	if size := int(unsafe.Sizeof(*new(T))); n > 0 && size > 0 && n < math.MaxInt/size {
		if b, err := syscall.Mmap(-1, 0, n*size, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE); err == nil {
			return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n)
		}
	}
	return make([]T, n)
}
