package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// Items returns a block whose rows are the items of a field of kind List, Map
// or Struct, and whose fields are that field's Items. They are converted as any
// others are, and then gathered by [Lists], [Maps] or [Structs]:
//
//	rows    [1, 2]  null  []  [3]
//	items   1  2  3
//	ends    2       2     2   3
//
// A bad item ends both blocks.
func (b *Block) Items(field int) *Block {
	c := &b.columns[field]
	if c.inner == nil {
		c.inner = newBlock(b.recipe, c.items, 0)
		c.inner.outer, c.inner.of = b, c
	}
	items := c.inner
	items.input, items.len, items.ends = b.input, 0, items.ends[:0]
	if b.has(field) {
		c.prepare(b.len)
		// The column is shared with the items, which are ranges of its data.
		for row := 0; row < b.len; row++ {
			if err := items.add(row); err != nil {
				b.fail(c, row, err)
			}
			items.ends = append(items.ends, items.len)
		}
	}
	for i := range items.columns {
		inner := &items.columns[i]
		if inner.done = false; items.len > 0 {
			inner.Data, inner.Dialect = c.Data, c.Dialect.Inner
		}
	}
	return items
}

// Len returns the number of rows.
func (b *Block) Len() int { return b.len }

var (
	errNoList   = errors.New("is not a list; correct it, or give the field another type")
	errNoObject = errors.New("is not an object or a map; correct it, or give the field another type")
)

// add appends the items of one of the outer block's rows.
func (b *Block) add(row int) error {
	c := b.of
	if _, ok := c.textAt(row); !ok && c.canBeMissing() {
		return nil
	} else if !ok {
		return errMissing
	}
	var opener byte
	if c.Storage == part.Cells && c.Dialect.Items != nil {
		b.found, opener = c.Dialect.Items(c.view(), c.Cells[row], b.found[:0])
	}
	switch {
	case c.Kind == List && opener != '[':
		return errNoList
	case c.Kind != List && opener != '{':
		return errNoObject
	case c.Kind == Struct:
		return b.addMembers()
	}
	b.reserve(b.len + len(b.found))
	for _, item := range b.found {
		if b.columns[len(b.columns)-1].Cells[b.len] = item.Value; c.Kind == Map {
			b.columns[0].Cells[b.len] = item.Key
		}
		b.len++
	}
	return nil
}

// addMembers appends one row, made of the members that have been found.
func (b *Block) addMembers() error {
	if b.takers == nil {
		b.takers = map[string][]int{}
		b.mentions.add(mention{id: objectsOf(b.of.conversion)})
	}
	b.reserve(b.len + 1)
	for i := range b.columns {
		b.columns[i].Cells[b.len] = part.Cell{}
	}
	for _, item := range b.found {
		for _, i := range b.takersOf(b.of.view()[item.Key.From:item.Key.To]) {
			cell := &b.columns[i].Cells[b.len]
			if cell.To != 0 { // Even null has a place.
				return fmt.Errorf(`has two keys that answer to the name %s; remove one, or give the field a csv:"name" tag with the exact key`, b.columns[i].wanted().Text)
			}
			*cell = item.Value
		}
	}
	b.len++
	return nil
}

// takersOf returns the members of a struct that take a key.
func (b *Block) takersOf(quoted string) []int {
	takers, known := b.takers[quoted]
	if !known {
		quoted = strings.Clone(quoted)
		key := b.of.Dialect.Inner.Unquote(quoted)
		nearest, _ := b.of.members.Nearest(key, false)
		for _, i := range nearest {
			if takesUnseen(b.of.members.Names[i], key) {
				takers = append(takers, i)
				b.mentions.add(mention{b.columns[i].id, key})
			}
		}
		const most = 1 << 12 // Keys may be data, and never repeat.
		if len(b.takers) < most {
			b.takers[quoted] = takers
		}
	}
	return takers
}

// reserve makes room for so many items.
func (b *Block) reserve(rows int) {
	for i := range b.columns {
		if c := &b.columns[i]; rows > len(c.Cells) {
			c.Cells = slices.Grow(c.Cells, rows-len(c.Cells))
			c.Cells = c.Cells[:cap(c.Cells)]
			c.missing = make([]bool, len(c.Cells))
		}
	}
}

// rowOf returns the outer block's row that has an item.
func (b *Block) rowOf(item int) int {
	row, _ := slices.BinarySearch(b.ends, item+1)
	return row
}

// gather makes a value of each outer row's items, unless the row has no value.
func gather[V any](items *Block, size uintptr, value func(from, to int) V) []V {
	items.root().text += items.len * int(size)
	values, from := make([]V, min(len(items.ends), items.outer.len)), 0
	for row, to := range items.ends[:len(values)] {
		if !items.of.missing[row] {
			values[row] = value(from, to)
		}
		from = to
	}
	return values
}

// Lists returns each row's list, given all their elements. A missing list is nil.
func Lists[E any](items *Block, elements []E) [][]E {
	return gather(items, unsafe.Sizeof(elements[0]), func(from, to int) []E { return elements[from:to:to] })
}

// Maps returns each row's map, given all their keys and values. A missing map is nil.
func Maps[K comparable, V any](items *Block, keys []K, values []V) []map[K]V {
	const slack = 2 // A map's table is about half full.
	return gather(items, slack*(unsafe.Sizeof(keys[0])+unsafe.Sizeof(values[0])), func(from, to int) map[K]V {
		m := make(map[K]V, to-from)
		for i := from; i < min(to, items.len); i++ {
			if m[keys[i]] = values[i]; len(m) <= i-from {
				items.fail(&items.columns[0], i, errors.New("is a key twice in one map; remove one"))
			}
		}
		return m
	})
}

// Structs returns each row's struct, given those that are not missing.
func Structs[S any](items *Block, structs []S) []S {
	return gather(items, 0, func(from, _ int) S { return structs[from] })
}
