package jsoncodec

import (
	"encoding/base64"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/word"
	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// An encoder writes one value. Its methods append to a buffer, and return it, or nil if the value is odd.
type encoder struct {
	Format
	indents bool
	purpose purpose
	depth   int // of brackets
	steps   int // from the root to the present value, which ends a cycle
}

func (e *encoder) value(b []byte, n *node, p unsafe.Pointer) []byte {
	switch n.kind {
	case text:
		return e.text(b, *(*string)(p))
	case signed, unsigned:
		return appendInteger(b, n, p)
	case boolean:
		return strconv.AppendBool(b, *(*bool)(p))
	case float:
		if n.size == 4 {
			return appendFloat(b, float64(*(*float32)(p)), 32)
		}
		return appendFloat(b, *(*float64)(p), 64)
	case literal:
		s := *(*string)(p)
		if end, standard := syntax.Number(s, 0); standard && end == len(s) {
			return append(b, s...)
		} else if s == "" {
			return append(b, '0')
		}
	case quoted:
		return closed(e.value(append(b, '"'), n.elem, p), '"')
	case instant:
		if b, err := (*time.Time)(p).AppendText(append(b, '"')); err == nil {
			return append(b, '"')
		}
	case ownJSON, ownText:
		return e.own(b, n, p)
	case binary:
		if data := *(*[]byte)(p); data != nil {
			return append(base64.StdEncoding.AppendEncode(append(b, '"'), data), '"')
		}
		return append(b, "null"...)
	case structure, array, slice, table, pointer, dynamic:
		if n.kind >= slice && *(*unsafe.Pointer)(p) == nil { // The first word of each is nil if it is.
			return append(b, "null"...)
		}
		if e.steps++; e.steps < syntax.MaxDepth {
			b = e.composite(b, n, p)
			e.steps--
			return b
		}
	}
	return nil
}

func (e *encoder) composite(b []byte, n *node, p unsafe.Pointer) []byte {
	switch n.kind {
	case structure:
		return e.object(b, n.fields, p)
	case array:
		return e.list(b, n.elem, p, n.typ.Len())
	case slice:
		return e.list(b, n.elem, (*header)(p).data, (*header)(p).len)
	case table:
		return e.table(b, n, p)
	case pointer:
		return e.value(b, n.elem, *(*unsafe.Pointer)(p))
	}
	return e.dynamic(b, (*any)(p))
}

// dynamic encodes what an interface holds.
func (e *encoder) dynamic(b []byte, v *any) []byte {
	n := planFor(reflect.TypeOf(*v), e.purpose).node
	data := &(*[2]unsafe.Pointer)(unsafe.Pointer(v))[1]
	if k := n.typ.Kind(); k == reflect.Pointer || k == reflect.Map { // These are held as they are, and most others by their address.
		return e.value(b, n, unsafe.Pointer(data))
	} else if n.size == unsafe.Sizeof(data) && (k == reflect.Struct || k == reflect.Array || k == reflect.Func || k == reflect.Chan) { // It may be held in either way.
		own := reflect.New(n.typ)
		own.Elem().Set(reflect.ValueOf(*v))
		return e.value(b, n, own.UnsafePointer())
	}
	return e.value(b, n, *data)
}

func closed(b []byte, closer byte) []byte {
	if b == nil {
		return nil
	}
	return append(b, closer)
}

// item begins an item of an array or an object, after so many others.
func (e *encoder) item(b []byte, count int) []byte {
	if count > 0 {
		b = append(b, ',')
	} else {
		e.depth++
	}
	if e.indents {
		return e.newLine(b)
	}
	return b
}

// end closes an array or an object that has so many items.
func (e *encoder) end(b []byte, count int, closer byte) []byte {
	if b != nil && count > 0 {
		if e.depth--; e.indents {
			b = e.newLine(b)
		}
	}
	return closed(b, closer)
}

func (e *encoder) newLine(b []byte) []byte {
	b = append(append(b, '\n'), e.prefix...)
	for range e.depth {
		b = append(b, e.indent...)
	}
	return b
}

func (e *encoder) list(b []byte, elem *node, data unsafe.Pointer, length int) []byte {
	b = append(b, '[')
	for i := 0; i < length && b != nil; i++ {
		b = e.value(e.item(b, i), elem, element(data, elem, i))
	}
	return e.end(b, length, ']')
}

func (e *encoder) object(b []byte, fields []field, p unsafe.Pointer) []byte {
	b = append(b, '{')
	count := 0
	for i := 0; i < len(fields) && b != nil; i++ {
		f := &fields[i]
		n, place := reach(f.node, unsafe.Add(p, f.offset))
		if place == nil {
			continue
		}
		if f.omitEmpty || f.omitZero {
			if omits, known := f.omits(n, place); !known {
				return nil
			} else if omits {
				continue
			}
		}
		if b = append(e.item(b, count), f.key...); e.indents {
			b = append(b, ' ')
		}
		b, count = e.value(b, n, place), count+1
	}
	return e.end(b, count, '}')
}

// omits reports whether the tag's options leave out the value at p.
func (f *field) omits(n *node, p unsafe.Pointer) (omits, known bool) {
	switch n.kind {
	case foreign:
		return false, false
	case ownJSON, ownText:
		isPointer := n.typ.Kind() == reflect.Pointer
		return isPointer && *(*unsafe.Pointer)(p) == nil, isPointer || !f.omitZero && n.typ.Kind() == reflect.Struct
	case quoted:
		return f.omits(n.elem, p)
	case text, literal:
		return *(*string)(p) == "", true
	case slice, binary:
		return (*header)(p).data == nil || f.omitEmpty && (*header)(p).len == 0, true
	case table:
		return *(*unsafe.Pointer)(p) == nil || f.omitEmpty && n.at(p).Len() == 0, true
	case pointer, dynamic:
		return *(*unsafe.Pointer)(p) == nil, true
	case instant:
		return f.omitZero && (*time.Time)(p).IsZero(), true
	case structure, array:
		return f.omitZero && n.at(p).IsZero() || f.omitEmpty && n.kind == array && n.typ.Len() == 0, true
	}
	x := integerAt(p, n.size)
	return x == 0, n.kind != float || x != 1<<(8*n.size-1) // The versions differ on minus zero.
}

// table writes a map's entries in the order of their keys' text.
func (e *encoder) table(b []byte, n *node, p unsafe.Pointer) []byte {
	type entry struct {
		head  uint64 // the first bytes of the name, which decide most comparisons
		name  string
		index int
	}
	m := n.at(p)
	entries, elems := make([]entry, 0, m.Len()), reflect.MakeSlice(reflect.SliceOf(n.elem.typ), m.Len(), m.Len())
	key := reflect.New(n.key.typ)
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		elems.Index(len(entries)).SetIterValue(it)
		var name string
		if n.key.kind == text {
			name = key.Elem().String()
		} else {
			name = string(appendInteger(make([]byte, 0, 20), n.key, key.UnsafePointer()))
		}
		entries = append(entries, entry{bits.ReverseBytes64(word.Copy(name)), name, len(entries)})
	}
	slices.SortFunc(entries, func(x, y entry) int {
		if x.head != y.head {
			return 2*int(one(x.head > y.head)) - 1
		}
		return strings.Compare(x.name, y.name)
	})
	b = append(b, '{')
	for i := 0; i < len(entries) && b != nil; i++ {
		if b = closed(e.text(e.item(b, i), entries[i].name), ':'); b == nil {
			return nil
		} else if e.indents {
			b = append(b, ' ')
		}
		b = e.value(b, n.elem, element(elems.UnsafePointer(), n.elem, entries[i].index))
	}
	return e.end(b, len(entries), '}')
}

func integerAt(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

func appendInteger(b []byte, n *node, p unsafe.Pointer) []byte {
	x, spare := integerAt(p, n.size), 64-8*n.size
	if n.kind == unsigned {
		return strconv.AppendUint(b, x, 10)
	}
	return strconv.AppendInt(b, int64(x<<spare)>>spare, 10)
}

// appendFloat spells a number as JavaScript does: with an exponent only if it is very small or very large.
func appendFloat(b []byte, x float64, size int) []byte {
	least, most := 1e-6, 1e21
	if size == 32 {
		least, most = float64(float32(least)), float64(float32(most))
	}
	switch magnitude := math.Abs(x); {
	case x == 0 || least <= magnitude && magnitude < most:
		return strconv.AppendFloat(b, x, 'f', -1, size)
	case magnitude <= math.MaxFloat64:
		b = strconv.AppendFloat(b, x, 'e', -1, size)
		if last := len(b) - 1; string(b[last-3:last]) == "e-0" {
			return append(b[:last-1], b[last])
		}
		return b
	}
	return nil
}

// needsLook has bit 0 set for each byte that cannot simply be copied into a string, and bit 1 for those and HTML's.
var needsLook = func() (marks [256]uint8) {
	for c := range marks {
		if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' {
			marks[c] = 3
		}
	}
	marks['<'], marks['>'], marks['&'] = 2, 2, 2
	return marks
}()

func (e *encoder) text(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	copied, look := 0, uint8(2-one(e.keepsHTML))
	for i := 0; i < len(s); i++ {
		if needsLook[s[i]]&look == 0 {
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch short := strings.IndexByte("\"\\\b\f\n\r\t", s[i]); {
		case r == utf8.RuneError && size == 1:
			return nil
		case short >= 0:
			b, copied = append(append(b, s[copied:i]...), '\\', `"\bfnrt`[short]), i+size
		case size == 1 || r == '\u2028' || r == '\u2029':
			b, copied = append(append(b, s[copied:i]...), '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15]), i+size
		}
		i += size - 1
	}
	return append(append(b, s[copied:]...), '"')
}
