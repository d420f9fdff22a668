package chunk

import (
	"iter"
	"sync/atomic"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/bigmap"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
)

// A shard needs memory for each of its keys, however many rows have spilled. So once its keys have filled their share of the budget
// it takes no more, and the groups of all further keys are surplus: they are kept in a large map, whose keys can spill too.
type surplus[K comparable, T any] struct {
	lists lists[K, T]
	shift uint
	rows  atomic.Int64

	// A script that asks for lengths again and again, as to sort by them, gets a table of them. Adding rows resets both.
	asked   atomic.Int64
	lengths atomic.Pointer[map[K]int]
}

// lists is [bigmap.Lists]. As an interface, it is compiled only into the programs that make one.
type lists[K comparable, T any] interface {
	Add(hash uint64, key K, value T)
	Flush(lane int)
	Get(key K) []T
	Len() int
	Keys() iter.Seq[K]
	All() iter.Seq2[K, []T]
}

// isFull reports whether the shard is to take no more keys, if they can go elsewhere.
func (s *shard[K, T, C]) isFull() bool {
	const beside = 64 // bytes for a key's slots, its text, and room to grow
	return int64(len(s.groups))*(int64(unsafe.Sizeof(s.groups[0]))+beside) > 2*s.floor
}

// allowSurplus is called while nothing is being added. Groups on a cluster never have a surplus.
func (g *Groups[K, T, C]) allowSurplus() {
	if g == nil || g.surplus != nil || ranks.Self != nil {
		return
	}
	h, shift := g.hasher, g.shift
	if l := bigmap.NewLists[K, T](func(key K) uint64 { return widen(h.hash(key), shift) }, len(g.shards)); l != nil {
		g.surplus = &surplus[K, T]{lists: l, shift: shift}
	}
}

// widen returns the large map's hash for a key, by which each shard has a lane to itself.
func widen(hash uint32, shift uint) uint64 {
	return uint64(hash)>>shift<<56 | uint64(mix(uint64(hash)))
}

func (x *surplus[K, T]) add(hash uint32, key K, value T) {
	x.lists.Add(widen(hash, x.shift), key, value)
}

// flush follows the adding of so many rows to the shard of a hash.
func (x *surplus[K, T]) flush(hash uint32, rows int) {
	x.lists.Flush(int(uint64(hash) >> x.shift))
	if x.rows.Add(int64(rows)); x.asked.Load() > 0 {
		x.asked.Store(0)
		x.lengths.Store(nil)
	}
}

// isEmpty takes a nil surplus too, as do the methods that follow.
func (x *surplus[K, T]) isEmpty() bool { return x == nil || x.rows.Load() == 0 }

// get returns the rows of a key that no shard has. They must not be changed.
func (x *surplus[K, T]) get(key K) []T {
	if x.isEmpty() {
		return nil
	}
	return x.lists.Get(key)
}

// count is the length of what get would return.
func (x *surplus[K, T]) count(key K) int {
	if x.isEmpty() {
		return 0
	} else if lengths := x.lengths.Load(); lengths != nil {
		return (*lengths)[key]
	}
	// One pass over the keys asks once or twice for each.
	const interval = 1 << 10 // Counting the keys visits every lane.
	if asked := x.asked.Add(1); asked%interval == 0 && asked/interval == int64(2*x.len()/interval+1) {
		lengths := make(map[K]int, x.len())
		for key, rows := range x.lists.All() {
			lengths[key] = len(rows)
		}
		x.lengths.Store(&lengths)
	}
	return len(x.lists.Get(key))
}

func (x *surplus[K, T]) len() int {
	if x.isEmpty() {
		return 0
	}
	return x.lists.Len()
}

// mean returns the number of rows in the average group.
func (x *surplus[K, T]) mean() int {
	if x.isEmpty() {
		return 0
	}
	return int(x.rows.Load()) / x.len()
}
