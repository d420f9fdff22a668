package bigmap

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// A layout says how to pack the values of one type into bytes: first all that is plain, and then each string after its length.
// Padding is left out, so keys are equal just if their bytes are.
type layout struct {
	plain   []span
	strings []uintptr // their offsets
	fixed   int       // the bytes in plain

	pointers bool // it has others than strings, and cannot be packed
	pointer  bool // it is a pointer to something that has a size
	verbatim bool // it is packed as it lies in memory
	text     bool // it is a string; as a key, that is packed without its length

	tree *tree // if not nil, it has pointers, and that says how to pack it all the same
}

type span struct{ offset, size uintptr }

// maxStrings bounds the strings in a value that is packed, such as an array of them.
const maxStrings = 64

func layoutOf[T any]() layout {
	t := reflect.TypeFor[T]()
	l := layout{text: t.Kind() == reflect.String, pointer: t.Kind() == reflect.Pointer && t.Elem().Size() > 0}
	l.add(t, 0, func(reflect.Type, uintptr) { l.pointers = true })
	l.verbatim = l.fixed == int(t.Size())
	return l
}

// ownedLayout is layoutOf for a type whose references, if it has any, are to be followed.
func ownedLayout[T any]() layout {
	l := layoutOf[T]()
	if l.pointers {
		l.tree = treeOf(reflect.TypeFor[T]())
	}
	return l
}

// hasViews reports whether a value that is unpacked may refer to its bytes.
func (l *layout) hasViews() bool { return len(l.strings) > 0 || l.tree != nil }

// add lays out a part of a value, apart from the references in it, which it yields.
func (l *layout) add(t reflect.Type, offset uintptr, reference func(t reflect.Type, offset uintptr)) {
	switch kind := t.Kind(); {
	case t.Size() == 0:
	case kind == reflect.String:
		l.strings = append(l.strings, offset)
	case kind == reflect.Struct:
		for i := range t.NumField() {
			if f := t.Field(i); f.Name != "_" {
				l.add(f.Type, offset+f.Offset, reference)
			}
		}
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			l.add(t.Elem(), offset+i*t.Elem().Size(), reference)
		}
	case kind > reflect.Complex128:
		reference(t, offset)
	default:
		if n := len(l.plain) - 1; n >= 0 && l.plain[n].offset+l.plain[n].size == offset {
			l.plain[n].size += t.Size()
		} else {
			l.plain = append(l.plain, span{offset, t.Size()})
		}
		l.fixed += int(t.Size())
	}
}

func (s span) in(p unsafe.Pointer) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(p, s.offset)), s.size)
}

func stringAt(p unsafe.Pointer, offset uintptr) *string { return (*string)(unsafe.Add(p, offset)) }

// view makes a string of bytes that will never change. An empty one must not point past the end of its page.
func view(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	return unsafe.String(&data[0], len(data))
}

// pack appends the value at p, which has no pointers.
func (l *layout) pack(data []byte, p unsafe.Pointer) []byte {
	for _, s := range l.plain {
		data = append(data, s.in(p)...)
	}
	for _, offset := range l.strings {
		s := *stringAt(p, offset)
		data = append(binary.AppendUvarint(data, uint64(len(s))), s...)
	}
	return data
}

// unpack sets the value at p from the start of data, of which its strings are then views.
func (l *layout) unpack(p unsafe.Pointer, data []byte) {
	if l.tree != nil {
		l.tree.unpack(p, data)
		return
	}
	for _, s := range l.plain {
		data = data[copy(s.in(p), data):]
	}
	for _, offset := range l.strings {
		n, start := length(data)
		*stringAt(p, offset), data = view(data[start:start+n]), data[start+n:]
	}
}

// size returns the length of the value at the start of data.
func (l *layout) size(data []byte) int {
	if l.tree != nil {
		_, _, end := treeBounds(data)
		return end
	}
	at := l.fixed
	for range l.strings {
		n, start := length(data[at:])
		at += start + n
	}
	return at
}

// length returns the unsigned varint at the start of data, and how many bytes it takes. Unlike the library's, it is inlined.
func length(data []byte) (n, size int) {
	for shift := 0; ; shift += 7 {
		b := data[size]
		if n, size = n|int(b&0x7f)<<(shift&63), size+1; b < 0x80 {
			return n, size
		}
	}
}

// key returns the bytes of the key at p: a view of it if that will do, or else what it has packed into room.
func (l *layout) key(p unsafe.Pointer, room []byte) []byte {
	switch {
	case l.text:
		s := *(*string)(p)
		return unsafe.Slice(unsafe.StringData(s), len(s))
	case l.verbatim:
		return unsafe.Slice((*byte)(p), l.fixed)
	}
	return l.pack(room[:0], p)
}

// unpackKey undoes key.
func (l *layout) unpackKey(p unsafe.Pointer, data []byte) {
	if l.text {
		*(*string)(p) = view(data)
	} else {
		l.unpack(p, data)
	}
}
