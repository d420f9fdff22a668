// Package poison takes buffers that views may point into and, in tests,
// overwrites them as they are released. A view that is kept too long then gives
// a wrong result at once, and not only when its buffer happens to be reused.
package poison

import "github.com/makeparallel/makeparallel/runtime/internal/settings"

// On reports whether buffers are poisoned: whenever the chunk size is forced.
func On() bool { return settings.Forced.Load() }

// Bytes overwrites b, to its capacity, with a byte that no valid UTF-8 has.
func Bytes(b []byte) {
	b = b[:cap(b)]
	for i := range b {
		b[i] = 0xfe
	}
}

// Outgrown remembers the blocks that a buffer has moved on from while views
// still point into them. It stays empty outside tests.
type Outgrown[T any] [][]T

// Add remembers a block.
func (o *Outgrown[T]) Add(block []T) {
	if On() {
		*o = append(*o, block)
	}
}

// Release spoils the current block and all that were added, and forgets those.
func (o *Outgrown[T]) Release(current []T, spoil func([]T)) {
	for _, block := range append(*o, current) {
		spoil(block)
	}
	*o = nil
}
