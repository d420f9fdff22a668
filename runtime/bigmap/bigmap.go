// Package bigmap takes a map that a stage has filled with many keys, and keeps its entries in the stage's partitions from
// then on. Generated code calls it; scripts do not.
//
// The script's map keeps its type and its identity. While it is small it is an ordinary map. When it grows large a stage
// adopts it: the entries move to a table, and the Go map stays empty and serves as the table's name. So every operation that
// may meet such a map must be one of those below, each of which takes an ordinary map too:
//
//	v, ok := m[k]               v, ok := bigmap.Of(m).Lookup(k)
//	m[k]++                      bigmap.Numbers(m).Add(k, 1)
//	for k, v := range m {       for k, v := range bigmap.All(m) {
//	fmt.Println(m)              fmt.Println(bigmap.Whole(m))
//
// A table packs keys and values into pages without pointers, which cost the collector nothing and can spill as they are. As
// with any map, many goroutines may read at once, or one may write. [Whole] counts as a write.
//
// On a cluster the partitions stay on the ranks that own their keys; see spread.go.
package bigmap

import "iter"

// A Map is a script's map, large or not. Its keys hold only strings, integers and booleans.
type Map[K comparable, V any] map[K]V

// Of gives m the operations that stand for the language's own.
func Of[K comparable, V any](m map[K]V) Map[K, V] { return m }

// Len is len(m).
func (m Map[K, V]) Len() int {
	if t := m.table(); t != nil {
		return t.len()
	}
	return len(m)
}

// Get is m[key].
func (m Map[K, V]) Get(key K) V {
	if t := m.table(); t != nil {
		value, _ := t.read(m, key)
		return value
	}
	return m[key]
}

// Lookup is the m[key] that has two results.
func (m Map[K, V]) Lookup(key K) (V, bool) {
	if t := m.table(); t != nil {
		return t.read(m, key)
	}
	value, ok := m[key]
	return value, ok
}

// Set is m[key] = value.
func (m Map[K, V]) Set(key K, value V) {
	if t := m.writable(); t != nil && t.spread != nil {
		t.storeAway(key, value, true)
		return
	} else if t != nil {
		c, _, _ := t.seek(key)
		c.keep(value, true)
		return
	}
	m[key] = value
}

// Delete is delete(m, key).
func (m Map[K, V]) Delete(key K) {
	if t := m.writable(); t != nil && t.spread != nil {
		t.storeAway(key, *new(V), false)
		return
	} else if t != nil {
		c, old, _ := t.seek(key)
		c.Store(old, false)
		return
	}
	delete(m, key)
}

// Clear is clear(m). The map is then a small one again.
func (m Map[K, V]) Clear() {
	if t := m.table(); t != nil {
		t.retire()
	}
	clear(m)
}

// All is maps.All, and stands for a range over a map too.
func All[K comparable, V any](m map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		m := Of(m)
		if t := m.table(); t != nil {
			t.each(m, true, true, yield)
			return
		}
		defer pin(m.address()).Add(-1)
		for key, value := range m {
			if !yield(key, value) {
				return
			}
		}
	}
}

// Keys is maps.Keys.
func Keys[K comparable, V any](m map[K]V) iter.Seq[K] {
	return func(yield func(K) bool) {
		m := Of(m)
		if t := m.table(); t != nil {
			t.each(m, true, false, func(key K, _ V) bool { return yield(key) })
			return
		}
		defer pin(m.address()).Add(-1)
		for key := range m {
			if !yield(key) {
				return
			}
		}
	}
}

// Values is maps.Values.
func Values[K comparable, V any](m map[K]V) iter.Seq[V] {
	return func(yield func(V) bool) {
		m := Of(m)
		if t := m.table(); t != nil {
			t.each(m, false, true, func(_ K, value V) bool { return yield(value) })
			return
		}
		defer pin(m.address()).Add(-1)
		for _, value := range m {
			if !yield(value) {
				return
			}
		}
	}
}

// Whole returns m with all its entries in it, for a use that needs a real map. One that was large is never adopted again.
func Whole[M ~map[K]V, K comparable, V any](m M) M {
	if t := Map[K, V](m).table(); t != nil {
		t.copyTo(Map[K, V](m), m)
		t.name.whole = true
		t.retire()
	}
	return m
}

// A Number is a value that can be added to and subtracted from.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// A NumberMap is a Map of numbers.
type NumberMap[K comparable, V Number] map[K]V

// Numbers gives m the operations that change a number with one look-up.
func Numbers[K comparable, V Number](m map[K]V) NumberMap[K, V] { return m }

// Add is m[key] += n.
func (m NumberMap[K, V]) Add(key K, n V) {
	if t := Of(m).writable(); t != nil && t.spread != nil {
		t.storeAway(key, Of(m).Get(key)+n, true)
		return
	} else if t != nil {
		c, old, _ := t.seek(key)
		c.Store(old+n, true)
		return
	}
	m[key] += n
}

// Subtract is m[key] -= n.
func (m NumberMap[K, V]) Subtract(key K, n V) {
	if t := Of(m).writable(); t != nil && t.spread != nil {
		t.storeAway(key, Of(m).Get(key)-n, true)
		return
	} else if t != nil {
		c, old, _ := t.seek(key)
		c.Store(old-n, true)
		return
	}
	m[key] -= n
}

// An Entry is a copy of one value, to which any other assignment operator can be applied. The arithmetic stays in the
// script's own function, and so is rounded as it was.
type Entry[K comparable, V any] struct {
	Value V
	m     Map[K, V]
	key   K
}

// Entry returns a copy of m[key].
func (m Map[K, V]) Entry(key K) Entry[K, V] { return Entry[K, V]{m.Get(key), m, key} }

// Store puts the value back.
func (e *Entry[K, V]) Store() { e.m.Set(e.key, e.Value) }
