package scan

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"
)

// companions finds the C that goes with a value of a library's type T. It keeps neither alive:
// the value must itself lead to its C, as it does to its input or output.
type companions[T, C any] struct {
	all    sync.Map                   // from a weak.Pointer[T] to its *pair
	latest atomic.Pointer[pair[T, C]] // spares a loop the search
}

type pair[T, C any] struct {
	value     weak.Pointer[T]
	companion weak.Pointer[C]
}

// add gives value its companion, and returns value.
func (c *companions[T, C]) add(value *T, companion *C) *T {
	key := weak.Make(value)
	c.all.Store(key, &pair[T, C]{key, weak.Make(companion)})
	runtime.AddCleanup(value, func(key weak.Pointer[T]) { c.all.Delete(key) }, key)
	return value
}

// of returns the companion of value, or nil.
func (c *companions[T, C]) of(value *T) *C {
	defer runtime.KeepAlive(value)
	p := c.latest.Load()
	if p == nil || p.value.Value() != value {
		found, ok := c.all.Load(weak.Make(value))
		if !ok {
			return nil
		}
		p = found.(*pair[T, C])
		c.latest.Store(p)
	}
	return p.companion.Value()
}
