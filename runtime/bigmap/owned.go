package bigmap

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A table owns its values if they hold pointers or slices, and nothing else refers to their memory while a stage commits.
// They are boxed, as they are, for as long as there is room. After that a commit packs each value that it stores, with all that
// it leads to, and a look-up gives a copy. The script's own code never packs, since it may go on to write through its
// references: what it stores is boxed, and so is what it looks up while the map is still being filled.

const (
	// heavyValue is the weight above which a value is not packed into a page, since each use would copy all of it.
	heavyValue = 1 << 10
	// heavyRow is the same for a row that is logged. Its slices may be views of far more.
	heavyRow = 4 << 10
	// hugeValue is the weight above which a value is not even copied once.
	hugeValue = 64 << 20
)

// Own says that the table is to own the map's values. Their type must be one that [treeOf] takes. No reference into one may
// outlast the row that got it, until the loop has run for the last time; and the script must not tell one from a copy after that.
func (f *Filler[K, V]) Own() { f.owns = true }

// A Lender is a Map whose values may be changed through what is looked up. That counts as a write.
type Lender[K comparable, V any] map[K]V

// Lending gives m the look-ups that return a value itself, and never a copy.
func Lending[K comparable, V any](m map[K]V) Lender[K, V] { return m }

// Get is m[key].
func (m Lender[K, V]) Get(key K) V {
	if len(m) > 0 {
		return m[key]
	}
	value, _ := m.Lookup(key)
	return value
}

// Lookup is the m[key] that has two results.
func (m Lender[K, V]) Lookup(key K) (V, bool) {
	if t := Of(m).table(); t == nil || t.value.tree == nil || Of(m).writable() == nil {
		return Of(m).Lookup(key)
	}
	c, value, present := Of(m).table().seek(key)
	c.keep(value, present)
	return value, present
}

// isShort reports whether owned values should be packed. Boxes need room beside them, for the collector.
func isShort() bool { return heap.Held() > settings.Get().Memory/10*3 }

// weigh estimates the memory that an owned value takes in a box.
func (c *Cursor[K, V]) weigh(value *V) int {
	return 2*int(unsafe.Sizeof(*value)) + c.table.value.tree.weigh(unsafe.Pointer(value))
}

// storeOwned is store for a table that owns its values.
func (c *Cursor[K, V]) storeOwned(value V, present, mayPack bool) {
	wasBoxed, weight := c.record != nil && c.record[0]&boxed != 0, 0
	if c.value = value; present {
		weight = c.weigh(&c.value)
	}
	packs := present && mayPack && !c.isCopy && !c.tangled && weight <= heavyValue && isShort()
	if packs {
		c.valueRoom, packs = c.packer.pack(c.valueRoom[:0], c.table.value.tree, unsafe.Pointer(&c.value))
		c.tangled = !packs
	}
	if wasBoxed {
		if c.unheld -= c.weight; packs || !present {
			c.unbox()
		}
	}
	switch {
	case packs:
		c.changeOwned(wasBoxed)
	case !present && c.record != nil:
		c.part.remove(c.cell, c.record)
	case !present:
	case wasBoxed:
		c.boxes[binary.LittleEndian.Uint32(c.old)] = value
	default:
		c.putBox(value)
	}
	if !packs {
		c.unheld += weight
	}
	if limit := 4 * heavyValue; c.unheld > limit || c.unheld < -limit {
		c.part.holdBoxed(c.unheld)
		c.unheld = 0
	}
}

// changeOwned is change for the value that has just been packed.
func (c *Cursor[K, V]) changeOwned(wasBoxed bool) {
	plain, text, end := treeBounds(c.valueRoom)
	if c.record == nil || wasBoxed || len(c.old) < end || string(c.old[:plain]) != string(c.valueRoom[:plain]) {
		c.put(c.valueRoom, 0)
	} else {
		c.change(c.valueRoom, text)
	}
}

// packAll packs the values of a copy that is to stay, if memory is short.
func (c *Cursor[K, V]) packAll() {
	if c.isCopy = false; c.table.value.tree == nil || !isShort() {
		return
	}
	// The records go to a new part, which then has no dead ones.
	old, boxes := c.part, c.boxes
	c.part, c.boxes, c.vacant, c.unheld = new(part), nil, nil, 0
	c.part.init(c.table.value, old.count*4/3)
	old.each(func(record []byte, lasting bool) bool {
		if !lasting {
			record = slices.Clone(record)
		}
		var key K
		packedKey, number := split(record)
		c.table.key.unpackKey(unsafe.Pointer(&key), packedKey)
		c.locate(uint32(c.table.hash(key)), key)
		c.Store(boxes[binary.LittleEndian.Uint32(number)], true)
		return true
	})
	old.release()
}

// appendValue appends the value at p, which has the layout l. It fails if that is a tree which weighs too much, or cannot be packed.
func (c *Cursor[K, V]) appendValue(data []byte, l *layout, p unsafe.Pointer, most int) (_ []byte, ok bool) {
	if l.tree == nil {
		return l.pack(data, p), true
	} else if l.tree.weigh(p) > most {
		return data, false
	}
	return c.packer.pack(data, l.tree, p)
}
