package wire

import (
	"math/bits"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
)

// Buffers from 4 KiB to 16 MiB are reused, since new pages cost more than the copy into them.
const leastClass, greatestClass = 12, 24

var buffers [greatestClass + 1]reuse.Pool

// Buffer returns an empty buffer with room for size bytes.
func Buffer(size int) []byte {
	class := bits.Len(uint(max(size, 1) - 1))
	if class < leastClass || class > greatestClass {
		return make([]byte, 0, size)
	}
	if b, ok := buffers[class].Get().(*[]byte); ok {
		return (*b)[:0]
	}
	return make([]byte, 0, 1<<class)
}

// Recycle takes back a buffer that nothing refers to.
func Recycle(b []byte) {
	if class := bits.Len(uint(cap(b))) - 1; leastClass <= class && class <= greatestClass {
		buffers[class].Put(&b)
	}
}
