package stage

import (
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A Slab makes the short slices that a loop keeps, one for each row, by cutting them from huge pages. That saves most of the
// time that they take to allocate, fault in and collect. One that is kept keeps its neighbours alive, so a slab serves only
// about as many rows as the script has places for, whatever is prepared in vain. The zero value is ready to use.
type Slab[T any] struct {
	once   sync.Once
	memory grow.Slab[T]
	served atomic.Int64
}

const (
	slabBytes    = 16 << 20
	slabCutBytes = 16 << 10 // what a chunk takes at a time
)

// A Cutter is one chunk's part of a slab.
type Cutter[T any] struct {
	slab   *Slab[T]
	places int
	free   []T
}

// For returns a cutter for a loop that has so many places to fill.
func (s *Slab[T]) For(places int) Cutter[T] {
	s.once.Do(func() { s.memory.Bytes = slabBytes })
	if settings.Get().Memory < 64*slabBytes {
		places = 0
	}
	return Cutter[T]{slab: s, places: places}
}

// Make is make([]T, n).
func (c *Cutter[T]) Make(n int) []T {
	if n <= 0 || n > len(c.free) && !c.refill(n) {
		return make([]T, n)
	}
	part := c.free[:n:n]
	c.free = c.free[n:]
	return part
}

// refill reports whether it has found room for slices of n elements. They must be short, and together fill several allocations.
func (c *Cutter[T]) refill(n int) bool {
	size := max(sizeOf[T](), 1)
	if cut := slabCutBytes / size; n <= cut/16 && n*size >= 2*slabBytes/max(c.places, 1) {
		if c.slab.served.Add(int64(cut/n)) <= int64(c.places+c.places/8) {
			c.free = c.slab.memory.Take(cut)
			return true
		}
		c.places = 0
	}
	return false
}
