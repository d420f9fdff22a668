package bigmap

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"
)

// A table holds the entries of an adopted map, in a part for each lane of the stage that adopted it.
type table[K comparable, V any] struct {
	key, value *layout
	hash       func(K) uint64
	parts      []part
	cursors    []Cursor[K, V]
	name       *name
	spread     *spread // nil unless the ranks of a cluster have the entries
	retired    bool    // it no longer stands for the map, and only ranges that had begun still use it

	mirror atomic.Pointer[map[K]V] // a copy for the script's own look-ups, or nil
	sparse atomic.Bool             // the last whole range met little but dead records
	uses   atomic.Int64            // by the script's own code, roughly, since a stage last filled the table

	ranges    atomic.Int32 // that are under way
	postponed atomic.Int64 // rows that have been logged
	logged    atomic.Int64 // their bytes, but for the last few
}

func newTable[K comparable, V any](n *name, hash func(K) uint64, lanes int, owns bool) *table[K, V] {
	t := &table[K, V]{
		key: new(layoutOf[K]()), value: new(layoutOf[V]()), hash: hash, name: n,
		parts: make([]part, lanes), cursors: make([]Cursor[K, V], lanes),
	}
	if owns {
		*t.value = ownedLayout[V]()
	}
	t.value.pointers = t.value.pointers || len(t.value.strings) > maxStrings
	for i := range t.parts {
		p := &t.parts[i]
		p.init(t.value, 0)
		t.cursors[i].table, t.cursors[i].part = t, p
	}
	runtime.AddCleanup(t, func(parts []part) {
		for i := range parts {
			parts[i].release()
		}
	}, t.parts)
	return t
}

func (t *table[K, V]) retire() {
	t.retired, t.name.table = true, nil
	t.dropShares()
}

func (t *table[K, V]) len() (n int) {
	if t.isAway() {
		return t.spread.len()
	}
	for i := range t.parts {
		if n += t.parts[i].count; t.cursors[i].overflow != nil {
			n += t.cursors[i].overflow.len()
		}
	}
	return n
}

// lane agrees with the way in which stage.Entries deals keys out.
func (t *table[K, V]) lane(hash uint64) int { return int(hash>>56) & (len(t.parts) - 1) }

// unescaped copies a key so that the Go compiler does not see where it goes. Otherwise a look-up would move
// the strings of its key to the heap, also for a small map.
func unescaped[K any](key *K) K {
	address := uintptr(unsafe.Pointer(key))
	return **(**K)(unsafe.Pointer(&address))
}

// lookup is safe for any number of goroutines at once. The answers, if any, are a [Join]'s.
func (t *table[K, V]) lookup(key *K, answers *items, weight int) (value V, ok bool) {
	hash := t.hash(unescaped(key))
	var room [64]byte
	c := &t.cursors[t.lane(hash)]
	tag, packedKey := tagOf(uint32(hash)), t.key.key(unsafe.Pointer(key), room[:])
	var answer []byte
	if t.isAway() {
		if answer = t.itemAway(hash, packedKey, answers); answer != nil && isAbsent(answer) {
			return value, false
		}
	} else if answers != nil && c.overflow != nil && !c.overflow.isOpen(uint32(hash)) {
		answer = answers.find(tag, packedKey)
	}
	if answer != nil && !isAbsent(answer) { // It is in its group or on its owner, and so not in the partition.
		t.value.unpackItem(unsafe.Pointer(&value), answer)
		ok = true
	} else if _, record, packed := c.part.find(tag, packedKey, weight); record != nil {
		c.unpack(&value, record, packed)
		ok = true
	} else if c.overflow != nil && answer == nil {
		ok = c.overflow.lookup(&value, uint32(hash), packedKey, weight)
	}
	runtime.KeepAlive(t)
	return value, ok
}

// seek returns the key's value, and a cursor that stands at it.
func (t *table[K, V]) seek(key K) (c *Cursor[K, V], value V, present bool) {
	hash := t.hash(key)
	c = &t.cursors[t.lane(hash)]
	value, present = c.Load(uint32(hash), key)
	in := c
	if c.record == nil && c.overflow != nil {
		in = c.deputy
	}
	if in.record != nil {
		in.part.changing(in.cell)
	}
	return c, value, present
}

// each is a range over m, whose table t is when it begins. What is not wanted may be left zero.
func (t *table[K, V]) each(m Map[K, V], keys, values bool, yield func(K, V) bool) {
	t.fetch()
	t.ranges.Add(1)
	defer t.ranges.Add(-1)
	if t.eachMirrored(m, yield) {
		return
	}
	live, buried := 0, 0
	viewed := keys && len(t.key.strings) > 0 || values && t.value.hasViews()
	// The entries of c are out of date if the table has retired, or if they are a copy and their group has been opened since.
	visit := func(c *Cursor[K, V], open *atomic.Pointer[Cursor[K, V]]) bool {
		live, buried = live+c.part.count, buried+c.part.buried
		return c.part.each(func(record []byte, lasting bool) bool {
			var key K
			var value V
			if !lasting && viewed {
				record = slices.Clone(record)
			}
			packedKey, packed := split(record)
			stale := t.retired || open != nil && open.Load() != nil && open.Load() != c
			if keys || stale {
				t.key.unpackKey(unsafe.Pointer(&key), packedKey)
			}
			if stale {
				value, ok := m.Lookup(key)
				return !ok || yield(key, value)
			}
			if values {
				c.unpack(&value, record, packed)
			}
			return yield(key, value)
		})
	}
	for i := range t.cursors {
		if !visit(&t.cursors[i], nil) {
			return
		}
		if o := t.cursors[i].overflow; o != nil && !o.each(func(n int, c *Cursor[K, V]) bool { return visit(c, &o.groups[n].open) }) {
			return
		}
	}
	t.sparse.Store(buried > sparseness*live+leastBuried)
}

// A Cursor reads and then changes one entry at a time, in one partition of a large map.
type Cursor[K comparable, V any] struct {
	table *table[K, V]
	part  *part

	overflow *overflow[K, V] // nil while the part takes new keys
	deputy   *Cursor[K, V]   // of the open group in which Load last went on

	// Values that cannot be packed, or should not be.
	boxes  []V
	vacant []uint32

	// These are for values that the table owns.
	packer  packer
	value   V    // the one in hand, so that its address is of the heap
	weight  int  // of the one that Load found in a box
	unheld  int  // bytes in boxes that the part has not yet been charged
	isCopy  bool // its entries will soon be dropped, and are not worth packing
	tangled bool // one could not be packed, and so no more are tried

	// What Load found.
	key    K
	packed []byte // the key
	tag    uint32
	cell   int
	record []byte // nil if there is none
	old    []byte // the part of the record after the key

	keyRoom, valueRoom []byte
	recent             [64]uintptr // the addresses of long strings that were lately packed, by their hashes
	warmth             uint64      // what was loaded to warm the caches, so that the loads are not optimised away
	_                  [128]byte
}

// Load returns a key's value. The hash is the lower half of the key's, and the key's strings need last only until Store returns.
func (c *Cursor[K, V]) Load(hash uint32, key K) (value V, present bool) {
	if c.locate(hash, key); c.record != nil {
		if c.unpack(&value, c.record, c.old); c.table.value.tree != nil && c.record[0]&boxed != 0 {
			c.weight = c.weigh(&c.boxes[binary.LittleEndian.Uint32(c.old)])
		}
	} else if c.overflow != nil {
		c.part.makeRoom(0) // for the index of the group
		c.deputy = c.overflow.cursor(hash)
		return c.deputy.Load(hash, key)
	}
	return value, c.record != nil
}

func (c *Cursor[K, V]) locate(hash uint32, key K) {
	c.key, c.tag = key, tagOf(hash)
	l := c.table.key
	if c.packed = l.key(unsafe.Pointer(&c.key), c.keyRoom); !l.text && !l.verbatim {
		c.keyRoom = c.packed
	}
	c.cell, c.record, c.old = c.part.find(c.tag, c.packed, probeWeight)
}

// unpack sets a value from its record, in which it begins at packed.
func (c *Cursor[K, V]) unpack(to *V, record, packed []byte) {
	switch l := c.table.value; {
	case record[0]&boxed != 0:
		*to = c.boxes[binary.LittleEndian.Uint32(packed)]
	case l.verbatim:
		copy(bytesOf(to), packed[:unsafe.Sizeof(*to)])
	default:
		l.unpack(unsafe.Pointer(to), packed)
	}
}

func bytesOf[V any](value *V) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// Store sets the value of the key that was last loaded, or deletes the key if it is not to be present.
func (c *Cursor[K, V]) Store(value V, present bool) { c.store(value, present, true) }

// keep is Store for the script's own code, which may still have references into the value.
func (c *Cursor[K, V]) keep(value V, present bool) { c.store(value, present, false) }

func (c *Cursor[K, V]) store(value V, present, mayPack bool) {
	if c.table.mirror.Load() != nil {
		c.table.mirror.Store(nil)
	}
	if c.record == nil && c.overflow != nil {
		c.overflow.store(c.deputy, value, present, mayPack)
		return
	}
	p, l, old := c.part, c.table.value, c.old
	wasBoxed := old != nil && c.record[0]&boxed != 0
	switch {
	case l.tree != nil:
		c.storeOwned(value, present, mayPack)
	case !present && old == nil:
	case !present:
		if wasBoxed {
			c.unbox()
		}
		p.remove(c.cell, c.record)
	case wasBoxed:
		c.boxes[binary.LittleEndian.Uint32(old)] = value
	case l.pointers || len(l.strings) > 0 && c.isShared(unsafe.Pointer(&value), old):
		c.putBox(value)
	case l.verbatim:
		c.change(bytesOf(&value), l.fixed)
	default:
		c.valueRoom = l.pack(c.valueRoom[:0], unsafe.Pointer(&value))
		c.change(c.valueRoom, l.fixed)
	}
	if len(p.wasted) > 0 {
		p.tidy(c.tagOf)
	}
}

func (c *Cursor[K, V]) tagOf(packed []byte) uint32 {
	var key K
	c.table.key.unpackKey(unsafe.Pointer(&key), packed)
	return tagOf(uint32(c.table.hash(key)))
}

// change sets a packed value, of which so many bytes come before its strings. Strings in a page may be in use, so only
// those bytes can be overwritten.
func (c *Cursor[K, V]) change(value []byte, fixed int) {
	p, old := c.part, c.old
	if c.record != nil && (fixed == len(value) || len(old) >= len(value) && string(old[fixed:len(value)]) == string(value[fixed:])) {
		if p.pages[p.index[c.cell].place().page()].spilled == nil {
			copy(old, value[:fixed])
			return
		} else if string(old[:fixed]) == string(value[:fixed]) {
			return
		}
	}
	c.put(value, 0)
}

func (c *Cursor[K, V]) put(value []byte, flags int) {
	if at := c.part.add(c.packed, value, flags); c.record == nil {
		c.part.insert(c.cell, c.tag, at)
	} else {
		c.part.replace(c.cell, c.record, at)
	}
}

func (c *Cursor[K, V]) putBox(value V) {
	c.valueRoom = binary.LittleEndian.AppendUint32(c.valueRoom[:0], c.box(value))
	c.put(c.valueRoom, boxed)
}

// unbox empties the box that Load found.
func (c *Cursor[K, V]) unbox() {
	number := binary.LittleEndian.Uint32(c.old)
	c.boxes[number], c.vacant = *new(V), append(c.vacant, number)
}

func (c *Cursor[K, V]) box(value V) (number uint32) {
	if n := len(c.vacant) - 1; n >= 0 {
		number, c.vacant = c.vacant[n], c.vacant[:n]
		c.boxes[number] = value
		return number
	}
	if len(c.boxes) == cap(c.boxes) {
		c.boxes = slices.Grow(c.boxes, len(c.boxes)) // Append would grow them by a quarter, and copy them far more.
	}
	c.boxes = append(c.boxes, value)
	return uint32(len(c.boxes) - 1)
}

const (
	shortString = 24  // A copy of it takes hardly more room than a reference.
	longString  = 512 // It is not worth copying.
)

// isShared reports whether a value has a string of which the script may hold just one copy for many entries.
func (c *Cursor[K, V]) isShared(value unsafe.Pointer, old []byte) bool {
	for _, offset := range c.table.value.strings {
		s := *stringAt(value, offset)
		address := uintptr(unsafe.Pointer(unsafe.StringData(s)))
		if len(s) <= shortString || address-uintptr(unsafe.Pointer(unsafe.SliceData(old))) < uintptr(len(old)) {
			continue
		}
		seen := &c.recent[uint64(address)*0x9e3779b97f4a7c15>>58]
		if len(s) > longString || *seen == address {
			return true
		}
		*seen = address
	}
	return false
}
