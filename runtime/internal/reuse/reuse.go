// Package reuse takes large buffers that are no longer in use, and gives them
// out again.
package reuse

import (
	"runtime"
	"sync"
)

// A Pool is a [sync.Pool] for items that are large and change hands seldom.
//
// A sync.Pool keeps one item aside for each processor, where no other can find
// it, so on a machine with many cores it holds that many however few are ever in
// use. A Pool makes a new item only when it has none. It too lets go of what has
// lain unused for a whole garbage collection. The zero Pool is ready to use.
type Pool struct {
	New func() any // may be nil

	mu       sync.Mutex
	items    []any // the latest, which may still be in a cache, is last
	idle     int   // items[:idle] have been there since the last collection
	watching bool  // age will be called after the next collection
}

// Get returns an item, or else a new one, or else nil.
func (p *Pool) Get() (item any) {
	p.mu.Lock()
	if last := len(p.items) - 1; last >= 0 {
		item, p.items[last] = p.items[last], nil
		p.items, p.idle = p.items[:last], min(p.idle, last)
	}
	p.mu.Unlock()
	if item == nil && p.New != nil {
		return p.New()
	}
	return item
}

// Put offers an item for reuse.
func (p *Pool) Put(item any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.items = append(p.items, item); !p.watching {
		p.watch()
	}
}

// watch relies on the next collection finding a new object unreachable.
func (p *Pool) watch() {
	p.watching = true
	runtime.AddCleanup(new(*int), (*Pool).age, p)
}

func (p *Pool) age() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.items[:p.idle])
	p.items = p.items[p.idle:]
	if p.idle, p.watching = len(p.items), false; p.idle > 0 {
		p.watch()
	}
}
