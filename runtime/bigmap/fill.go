package bigmap

import (
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// A Filler is a keyed piece's hold on one of its maps. It implements stage.Table.
type Filler[K comparable, V any] struct {
	m     Map[K, V]
	hash  func(K) uint64
	table *table[K, V] // as of the last Adopt

	postponing bool // its commit is from [Postpone]
	owns       bool
	adopted    atomic.Bool // it has been, at some time
}

// Init gives the map, and the function that hashes its keys as prepare does. That must be the same in all stages.
func (f *Filler[K, V]) Init(m map[K]V, hash func(K) uint64) { f.m, f.hash = m, hash }

// Size returns the number of entries that Adopt would move, and whether the map is in partitions already.
func (f *Filler[K, V]) Size() (entries int, adopted bool) { return len(f.m), f.m.table() != nil }

// Adopt moves the map's entries to a partition for each lane, unless they are there. It reports whether they now are.
func (f *Filler[K, V]) Adopt(lanes int) bool {
	if f.table = f.m.table(); f.table != nil {
		f.adopted.Store(true)
		f.table.recall()
		f.table.mirror.Store(nil)
		f.table.uses.Store(0)
		f.table.sparse.Store(false)
		return len(f.table.parts) == lanes
	}
	if !imitate.Allowed || bucketOf(f.m.address()).ranges.Load() > 0 {
		return false
	}
	n := register(f.m.pointer())
	if n.whole {
		return false
	}
	f.table = newTable[K, V](n, f.hash, lanes, f.owns)
	for key, value := range f.m {
		c, _, _ := f.table.seek(key)
		c.keep(value, true)
	}
	clear(f.m)
	n.table = f.table
	f.adopted.Store(true)
	return true
}

// Postpones reports whether rows have been logged, or soon may be.
func (f *Filler[K, V]) Postpones() bool {
	return f.postponing && (heap.Held() > allowance()/16 || f.table.postponed.Load() > 0)
}

// Swells reports whether the values may fill the budget however few the keys are, and could then wait in logs.
func (f *Filler[K, V]) Swells() bool {
	if !f.postponing || !f.owns {
		return false
	}
	return treeOf(reflect.TypeFor[V]()).sliced
}

// Lane returns the cursor of one partition. Different lanes may use theirs side by side.
func (f *Filler[K, V]) Lane(lane int) *Cursor[K, V] { return &f.table.cursors[lane] }

// Warm loads what a lane's cursor will need for some hashes.
func (f *Filler[K, V]) Warm(lane int, hashes []uint32) {
	var wanted [warmRun]search[K, V]
	c := f.Lane(lane)
	for some := range slices.Chunk(hashes, warmRun) {
		for i, hash := range some {
			wanted[i].in, wanted[i].tag = c, tagOf(hash)
		}
		c.warmth = f.table.warm(wanted[:len(some)])
	}
}
