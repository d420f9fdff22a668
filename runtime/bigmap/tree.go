package bigmap

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"
)

// A tree says how to pack the values of a type together with all that their pointers and slices lead to. Unpacking gives a deep
// copy with the same nils, lengths and capacities, and the same elements beyond each length. Whether the script can tell
// that from the original is for the compiler to prove; see [Filler.Own].
//
// A packed value is two lengths, then all that is plain, and then the bytes of all its strings.
type tree struct {
	layout  // of one node
	typ     reflect.Type
	bytes   uintptr
	sliced  bool // it has a slice, at some depth, and so may grow without bound
	scanned bool // it has strings or branches
	// branches are its pointers and slices.
	branches []branch
}

type branch struct {
	offset uintptr
	slice  reflect.Type // nil for a pointer
	to     *tree
}

// A sliceHeader is a slice of any type.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// treeOf returns the tree of a type that does not lead back to itself, and whose only references are pointers and slices.
func treeOf(t reflect.Type) *tree {
	n := &tree{typ: t, bytes: t.Size()}
	n.add(t, 0, func(t reflect.Type, offset uintptr) {
		b := branch{offset: offset, to: treeOf(t.Elem())}
		if t.Kind() == reflect.Slice {
			b.slice = t
		}
		n.branches, n.sliced = append(n.branches, b), n.sliced || b.slice != nil || b.to.sliced
	})
	n.verbatim, n.scanned = n.fixed == int(n.bytes), len(n.strings)+len(n.branches) > 0
	return n
}

// target returns what a branch of the node at p leads to. A pointer leads to one element.
func (b *branch) target(p unsafe.Pointer) sliceHeader {
	if p = unsafe.Add(p, b.offset); b.slice != nil {
		return *(*sliceHeader)(p)
	}
	return sliceHeader{*(*unsafe.Pointer)(p), 1, 1}
}

func (n *tree) element(data unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(data, uintptr(i)*n.bytes)
}

// allocation is about what the allocator wastes on each object.
const allocation = 8

// weigh estimates the memory that the value at p leads to, in a time that does not depend on its lengths.
func (n *tree) weigh(p unsafe.Pointer) (bytes int) {
	for _, offset := range n.strings {
		bytes += len(*stringAt(p, offset)) + allocation
	}
	for i := range n.branches {
		b := &n.branches[i]
		if to := b.target(p); to.data != nil {
			if bytes += to.cap*int(b.to.bytes) + allocation; to.len > 0 && b.to.scanned {
				bytes += to.len * b.to.weigh(b.to.element(to.data, 0))
			}
		}
	}
	return bytes
}

// A packer holds the buffers for packing one value at a time.
type packer struct {
	plain, text []byte
	targets     []span // by address
}

// pack appends the value at p. It fails if two of its references lead to the same memory, since those of a copy would not.
func (w *packer) pack(data []byte, n *tree, p unsafe.Pointer) (_ []byte, ok bool) {
	w.plain, w.text, w.targets = w.plain[:0], w.text[:0], w.targets[:0]
	w.node(n, p)
	slices.SortFunc(w.targets, func(a, b span) int { return cmp.Compare(a.offset, b.offset) })
	for i := 1; i < len(w.targets); i++ {
		if before := w.targets[i-1]; before.offset+before.size > w.targets[i].offset {
			return data, false
		}
	}
	data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(len(w.plain))), uint64(len(w.text)))
	data = append(append(data, w.plain...), w.text...)
	if len(w.plain)+len(w.text) > fullPage {
		*w = packer{}
	}
	return data, true
}

func (w *packer) number(n int) { w.plain = binary.AppendUvarint(w.plain, uint64(n)) }

func (w *packer) node(n *tree, p unsafe.Pointer) {
	for _, s := range n.plain {
		w.plain = append(w.plain, s.in(p)...)
	}
	for _, offset := range n.strings {
		s := *stringAt(p, offset)
		w.number(len(s))
		w.text = append(w.text, s...)
	}
	for i := range n.branches {
		b := &n.branches[i]
		to := b.target(p)
		if to.data == nil {
			w.number(0)
			continue
		}
		memory := unsafe.Slice((*byte)(to.data), uintptr(to.cap)*b.to.bytes)
		if w.number(to.cap + 1); len(memory) > 0 {
			w.targets = append(w.targets, span{uintptr(to.data), uintptr(len(memory))})
		}
		used := to.len
		if b.slice != nil {
			// A slice that has been cut can be lengthened again.
			for end := len(memory); end > to.len*int(b.to.bytes); end-- {
				if memory[end-1] != 0 {
					used = (end-1)/int(b.to.bytes) + 1
					break
				}
			}
			w.number(to.len)
			w.number(used - to.len)
		}
		if b.to.verbatim {
			w.plain = append(w.plain, memory[:uintptr(used)*b.to.bytes]...)
			continue
		}
		for i := range used {
			w.node(b.to, b.to.element(to.data, i))
		}
	}
}

// treeBounds returns where the plain bytes begin in the value at the start of data, where its strings do, and where it ends.
func treeBounds(data []byte) (plain, text, end int) {
	plainSize, first := length(data)
	textSize, second := length(data[first:])
	plain = first + second
	return plain, plain + plainSize, plain + plainSize + textSize
}

// An unpacker is what is left of a packed value.
type unpacker struct{ plain, text []byte }

// unpack sets the value at p from the start of data, of which its strings are then views.
func (n *tree) unpack(p unsafe.Pointer, data []byte) {
	plain, text, end := treeBounds(data)
	r := unpacker{data[plain:text], data[text:end]}
	r.node(n, p)
}

func (r *unpacker) number() int {
	n, size := length(r.plain)
	r.plain = r.plain[size:]
	return n
}

func (r *unpacker) node(n *tree, p unsafe.Pointer) {
	for _, s := range n.plain {
		r.plain = r.plain[copy(s.in(p), r.plain):]
	}
	for _, offset := range n.strings {
		size := r.number()
		*stringAt(p, offset), r.text = view(r.text[:size]), r.text[size:]
	}
	for i := range n.branches {
		b := &n.branches[i]
		var to sliceHeader
		if capacity := r.number() - 1; capacity >= 0 {
			to = r.target(b, capacity)
		}
		if b.slice != nil {
			*(*sliceHeader)(unsafe.Add(p, b.offset)) = to
		} else {
			*(*unsafe.Pointer)(unsafe.Add(p, b.offset)) = to.data
		}
	}
}

func (r *unpacker) target(b *branch, capacity int) sliceHeader {
	to, used := sliceHeader{cap: capacity}, 1
	switch {
	case !b.to.scanned:
		to.data = unsafe.Pointer(unsafe.SliceData(make([]uint64, (uintptr(capacity)*b.to.bytes+7)/8)))
	case b.slice != nil:
		to.data = reflect.MakeSlice(b.slice, 0, capacity).UnsafePointer()
	default:
		to.data = reflect.New(b.to.typ).UnsafePointer()
	}
	if b.slice != nil {
		to.len = r.number()
		used = to.len + r.number()
	}
	if b.to.verbatim {
		r.plain = r.plain[copy(unsafe.Slice((*byte)(to.data), uintptr(used)*b.to.bytes), r.plain):]
		return to
	}
	for i := range used {
		r.node(b.to, b.to.element(to.data, i))
	}
	return to
}
