package bigmap

import (
	"math/rand/v2"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
)

// A table is quick when many keys are sought together. For one key at a time it waits for memory twice where a Go map waits
// once, so a script that goes on using a map in its own code is given a Go map again, if there is room:
//
//   - One that writes gets its own map back. A later stage may adopt that again.
//   - One that reads may be doing so on many goroutines, and its map must not change. It gets a mirror, until the next write.
//
// That happens once the uses since a stage last filled the table have lost about as much time as the copy will take.
// It never does on a cluster, whose ranks know one another's shares by their tables.
const (
	usesOfEntry = 2
	leastUses   = 1 << 16
	// One use in so many is counted, so that goroutines do not contend for the counter.
	sampledUses = 256

	// A table is sparse if it has so many dead records for each entry, and so many more.
	sparseness, leastBuried = 8, 1 << 10
)

// overused counts a use, and reports whether a Go map should be made. It tells just one goroutine so.
func (t *table[K, V]) overused() bool {
	if rand.Uint32()%sampledUses != 0 || t.uses.Add(sampledUses)%leastUses != 0 || t.postponed.Load() > 0 || ranks.Job != nil || ranks.Serving {
		return false
	}
	// A Go map may be half empty. Other tables may want mirrors too, and none is counted as held.
	entries, uses := int64(t.len()), t.uses.Load()
	size := 2 * entries * int64(unsafe.Sizeof(*new(K))+unsafe.Sizeof(*new(V)))
	return uses >= usesOfEntry*entries && 2*heap.Held()+size <= allowance() && t.uses.CompareAndSwap(uses, 0)
}

// read is a look-up by the script's own code in m, whose table t is.
func (t *table[K, V]) read(m Map[K, V], key K) (value V, ok bool) {
	if mirror := t.mirror.Load(); mirror != nil {
		value, ok = (*mirror)[key]
		return value, ok
	}
	if t.overused() {
		t.makeMirror(m)
	}
	return t.lookup(&key, nil, scriptWeight)
}

func (t *table[K, V]) makeMirror(m Map[K, V]) {
	mirror := make(map[K]V, t.len())
	t.copyTo(m, mirror)
	t.mirror.Store(&mirror)
}

// eachMirrored is a range over the mirror, if there is one or should be, and reports whether so. Entries that a range deletes
// stay in their pages until the next write, since a range must change nothing; if few are left, later ranges are given a mirror.
func (t *table[K, V]) eachMirrored(m Map[K, V], yield func(K, V) bool) bool {
	if t.sparse.Load() && t.mirror.Load() == nil && ranks.Job == nil && !ranks.Serving && t.sparse.CompareAndSwap(true, false) {
		t.makeMirror(m)
	}
	mirror := t.mirror.Load()
	if mirror == nil {
		return false
	}
	for key, value := range *mirror {
		present := true
		if t.retired || t.mirror.Load() != mirror {
			value, present = m.Lookup(key)
		}
		if present && !yield(key, value) {
			break
		}
	}
	return true
}

// writable returns the table that a write to m must go to, or nil if it must go to m.
func (m Map[K, V]) writable() *table[K, V] {
	if len(m) > 0 {
		return nil
	}
	return m.findWritable()
}

func (m Map[K, V]) findWritable() *table[K, V] {
	t := m.find()
	if t != nil && (t.mirror.Load() != nil || t.overused()) {
		t.copyTo(m, m)
		t.retire()
		return nil
	}
	return t
}

// copyTo gives a Go map the entries of m, whose table t is.
func (t *table[K, V]) copyTo(m Map[K, V], to map[K]V) {
	t.each(m, true, true, func(key K, value V) bool {
		to[key] = value
		return true
	})
}
