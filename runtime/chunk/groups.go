package chunk

import (
	"iter"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// Groups is the chunked form of a map[K][]T that is built by
// m[k] = append(m[k], v). Equal keys must be indistinguishable, so K holds no
// floats or interfaces. A nil *Groups acts as a nil map.
//
// Any number of goroutines may read the groups, but none while they are being added to.
type Groups[K comparable, T any, C Codec[T]] struct {
	hasher   hasher[K]
	shards   []*shard[K, T, C]
	shift    uint // of a hash, to leave the number of its shard
	pointers bool // whether rows can refer to other memory

	surplus *surplus[K, T]      // or nil
	parted  *parted[K, T, C]    // rows that come before those in the shards, or nil
	loan    *groupLoan[K, T, C] // on a rank other than 0, the only field that is set

	abroad    atomic.Pointer[spread[K, T, C]] // if not nil, the rows are there and the shards are empty
	sinks     int                             // the ID offered for that, or 0
	homebound bool                            // the rows have been recalled
}

// NewGroups is make(map[K][]T). It has no use for a hint of the size.
func NewGroups[K comparable, T any, C Codec[T]](...int) *Groups[K, T, C] {
	width := min(bits.Len(uint(2*settings.Get().Workers-1)), 8)
	h := newHasher[K]()
	if spreadable[K, T, C]() {
		h, width = jobLayout[K]()
	}
	g := &Groups[K, T, C]{hasher: h, shift: uint(32 - width)}
	g.pointers = rowOf[T, C]().Pointers
	for range 1 << width {
		// When lists fill the budget, groups still need room to make long records.
		g.shards = append(g.shards, newShard[K, T, C](max(allowance()/4>>width, 1<<10)))
	}
	return g
}

// Append is m[key] = append(m[key], value).
func (g *Groups[K, T, C]) Append(key K, value T) {
	if g == nil {
		var m map[K]bool
		//lint:ignore SA5000 This raises the script's own panic.
		m[key] = true
		return
	}
	if s := g.abroad.Load(); s != nil {
		s.append(key, value)
		return
	}
	hash := g.hasher.hash(key)
	s := g.shards[hash>>g.shift]
	n := s.find(hash, key)
	if n < 0 && g.surplus != nil && s.isFull() {
		g.surplus.add(hash, key, value)
		g.surplus.flush(hash, 1)
		return
	} else if n < 0 {
		n = s.insert(hash, key)
	}
	group := &s.groups[n]
	if len(group.tail) == cap(group.tail) {
		s.addPage(n)
	}
	group.tail = append(group.tail, value)
	if g.pointers {
		outside, _ := measure[T, C](group.tail[len(group.tail)-1:])
		s.bytes += int64(outside)
	}
	if s.bytes-s.charged > s.floor/16 {
		s.settle()
	}
}

// add appends values to the groups of one shard.
func (g *Groups[K, T, C]) add(s *shard[K, T, C], keys []keyed[K], values []T, clone func(K) K) {
	surplus := g.surplus
	if surplus != nil && (len(keys) == 0 || g.shards[keys[0].hash>>g.shift] != s) { // It holds a part of a described source.
		surplus = nil
	}
	s.add(keys, values, clone, surplus)
	if g.pointers {
		outside, _ := measure[T, C](values)
		s.bytes += int64(outside)
	}
	s.settle()
}

// find returns the group of key in the shards, or nil.
func (g *Groups[K, T, C]) find(key K) (*shard[K, T, C], *group[K, T]) {
	hash := g.hasher.hash(key)
	s := g.shards[hash>>g.shift]
	if n := s.find(hash, key); n >= 0 {
		return s, &s.groups[n]
	}
	return nil, nil
}

// Count is len(m[key]).
func (g *Groups[K, T, C]) Count(key K) int {
	n, whole := g.held(key)
	if !whole {
		n += g.surplus.count(key)
	}
	return n
}

// Weight is about what Count would return, and reads nothing from scratch space.
func (g *Groups[K, T, C]) Weight(key K) int {
	n, whole := g.held(key)
	if !whole {
		n += g.surplus.mean()
	}
	return n
}

// held counts a key's rows apart from any that are surplus, and reports whether it surely has none of those.
func (g *Groups[K, T, C]) held(key K) (n int, whole bool) {
	if g == nil {
		return 0, true
	}
	if g.loan != nil {
		return g.loan.count(key), true
	}
	if s := g.away(); s != nil {
		return s.places[key].count, true
	}
	n = g.parted.count(key)
	if _, group := g.find(key); group != nil {
		return n + group.count(), true
	}
	return n, false
}

// Has reports whether key has a group.
func (g *Groups[K, T, C]) Has(key K) bool { return g.Count(key) > 0 }

// leastRefusedBytes is the size below which a group is always attempted. The
// budget does not cover what the script itself must hold.
const leastRefusedBytes = 256 << 20

// Get returns a new copy of m[key], with the capacity that appending gave it.
func (g *Groups[K, T, C]) Get(key K) []T {
	if g == nil {
		return nil
	}
	if g.loan != nil {
		return g.loan.get(key)
	}
	if s := g.away(); s != nil {
		return s.get(key)
	}
	n := g.parted.count(key)
	s, group := g.find(key)
	var more []T
	if group != nil {
		n += group.count()
	} else {
		more = g.surplus.get(key)
		n += len(more)
	}
	if n == 0 {
		return nil
	}
	if need, budget := int64(n)*int64(rowSize[T]()), settings.Get().Memory; need > max(budget, leastRefusedBytes) {
		scratch.Fail("group %#v has %d rows, which take %d MiB, but the memory budget is %d MiB; raise MAKEPARALLEL_MEMORY, or group by a finer key",
			key, n, need>>20, budget>>20)
	}
	rows := make([]T, n, grow.Stepwise[T](0, n))
	rest := g.parted.read(key, rows)
	if group != nil {
		s.read(group, rest)
	}
	copy(rest, more)
	return rows
}

// Lookup is Get, and also reports whether key has a group.
func (g *Groups[K, T, C]) Lookup(key K) ([]T, bool) {
	rows := g.Get(key)
	return rows, rows != nil
}

// Len is len(m).
func (g *Groups[K, T, C]) Len() int {
	if g == nil {
		return 0
	}
	if g.loan != nil {
		return g.loan.number(askLen, *new(K))
	}
	if s := g.away(); s != nil {
		return len(s.keys)
	}
	n := g.surplus.len()
	for _, s := range g.shards {
		n += len(s.groups)
	}
	switch {
	case g.parted != nil && n == 0:
		return len(g.parted.keys)
	case g.parted != nil:
		return len(g.Keys())
	}
	return n
}

// Keys returns the keys in a new slice, in no particular order.
func (g *Groups[K, T, C]) Keys() []K {
	if g == nil {
		return nil
	}
	if g.loan != nil {
		return g.loan.keys()
	}
	if s := g.away(); s != nil {
		return slices.Clone(s.keys)
	}
	var keys []K
	if g.parted != nil {
		keys = slices.Clone(g.parted.keys)
	}
	for _, s := range g.shards {
		for i := range s.groups {
			if key := s.groups[i].key; g.parted.count(key) == 0 {
				keys = append(keys, key)
			}
		}
	}
	if !g.surplus.isEmpty() {
		keys = slices.Grow(keys, g.surplus.len())
		for key := range g.surplus.lists.Keys() {
			if g.parted.count(key) == 0 {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// KeySeq is maps.Keys(m).
func (g *Groups[K, T, C]) KeySeq() iter.Seq[K] {
	return func(yield func(K) bool) { slices.Values(g.Keys())(yield) }
}
