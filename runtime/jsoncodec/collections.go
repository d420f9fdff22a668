package jsoncodec

import (
	"encoding/json"
	"reflect"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// array takes as many elements as the type has, and no other number.
func (d *decoder) array(n *node, at int, p unsafe.Pointer) int {
	at, more := d.enter(at, '[')
	count, length := 0, n.typ.Len()
	for ; more && count < length; count++ {
		at, more = d.next(d.value(n.elem, at, element(p, n.elem, count)), ']')
	}
	if more || count < length {
		return odd
	}
	return at
}

func element(p unsafe.Pointer, elem *node, i int) unsafe.Pointer {
	if p == nil {
		return nil
	}
	return unsafe.Add(p, uintptr(i)*elem.size)
}

// slice does as the library does: it decodes over the elements that there is room for, and grows by one at a time.
func (d *decoder) slice(n *node, at int, h *header) int {
	at, more := d.enter(at, '[')
	if h == nil {
		for more {
			at, more = d.next(d.value(n.elem, at, nil), ']')
		}
		return at
	}
	if !more && at != odd {
		*h = header{data: unsafe.Pointer(&nothing)}
		return at
	}
	first, mayDivide := at, h.cap == 0 && !d.inPart && !d.has(Methods)
	for h.len = 0; more; {
		if h.len == h.cap {
			n.grow(h)
		}
		at, more = d.next(d.value(n.elem, at, element(h.data, n.elem, h.len)), ']')
		if h.len++; mayDivide && more && h.len > 1 && at-first >= partBytes && len(d.s)-at >= 2*partBytes {
			at, more = d.inParts(n, first, at, h)
			mayDivide = false
		}
	}
	return at
}

// nothing is what an empty slice points to.
var nothing uint64

// grow makes room for one more element in a full slice.
func (n *node) grow(h *header) {
	switch k := n.elem.kind; {
	case k == text:
		growAs[string](h)
	case n.elem.size == 8 && (k == signed || k == unsigned || k == float):
		growAs[uint64](h)
	default:
		n.at(unsafe.Pointer(h)).Grow(1)
	}
}

func growAs[T any](h *header) {
	s := (*[]T)(unsafe.Pointer(h))
	*s = append(*s, *new(T))[:len(*s)]
}

// member moves over a key and its colon.
func (d *decoder) member(at int, key *string) int {
	if syntax.Peek(d.s, at) != '"' {
		return odd
	}
	if at = syntax.Space(d.s, d.value(textNode, at, unsafe.Pointer(key))); syntax.Peek(d.s, at) != ':' {
		return odd
	}
	return syntax.Space(d.s, at+1)
}

// table adds to a map. Each element starts from zero, even if its key is there already.
func (d *decoder) table(n *node, at int, p unsafe.Pointer) int {
	switch {
	case p == nil:
		return d.entries(n, at, nil, nil, func() {})
	case n.key.kind == text && n.typ == reflect.TypeFor[map[string]any]():
		return decodeTable(d, n, at, (*map[string]any)(p))
	case n.key.kind == text && n.typ == reflect.TypeFor[map[string]string]():
		return decodeTable(d, n, at, (*map[string]string)(p))
	}
	m, key, elem := n.at(p), reflect.New(n.key.typ), reflect.New(n.elem.typ)
	if m.IsNil() {
		m.Set(reflect.MakeMap(n.typ))
	}
	return d.entries(n, at, key.UnsafePointer(), elem.UnsafePointer(), func() {
		m.SetMapIndex(key.Elem(), elem.Elem())
		elem.Elem().SetZero()
	})
}

func decodeTable[T any](d *decoder, n *node, at int, m *map[string]T) int {
	if *m == nil {
		*m = map[string]T{}
	}
	var key string
	var elem, zero T
	return d.entries(n, at, unsafe.Pointer(&key), unsafe.Pointer(&elem), func() { (*m)[key], elem = elem, zero })
}

// entries stores each key and element in turn, and calls add.
func (d *decoder) entries(n *node, at int, key, elem unsafe.Pointer, add func()) int {
	d.doubt = true
	at, more := d.enter(at, '{')
	for ; more; at, more = d.next(at, '}') {
		if n.key.kind == text {
			at = d.member(at, (*string)(key))
		} else if syntax.Peek(d.s, at) != '"' || syntax.Peek(d.s, d.integer(n.key, at+1, key)) != '"' {
			return odd
		} else {
			at = d.member(at, nil)
		}
		if at == odd {
			return odd
		}
		if at = d.value(n.elem, at, elem); at == odd {
			return odd
		}
		add()
	}
	return at
}

var (
	dynamicNode  = &node{kind: dynamic}
	dynamicTable = &node{kind: table, key: textNode, elem: dynamicNode}
	booleanNode  = &node{kind: boolean}
	literalNode  = &node{kind: literal}
)

// dynamic stores a value in an interface. One that holds a pointer is odd, since the library decodes through that.
func (d *decoder) dynamic(at int, p *any) int {
	c := syntax.Peek(d.s, at)
	if p != nil && *p != nil && reflect.TypeOf(*p).Kind() == reflect.Pointer {
		return odd
	}
	switch {
	case c == '{' && p == nil:
		return d.table(dynamicTable, at, nil)
	case c == '{':
		var m map[string]any
		if at = decodeTable(d, dynamicTable, at, &m); at != odd {
			*p = m
		}
		return at
	case c == '[':
		return d.list(at, p)
	case c == 'n':
		if at = d.null(dynamicNode, at, nil); p != nil {
			*p = nil
		}
		return at
	case c == '"':
		return box[string](d, textNode, at, p)
	case c == 't' || c == 'f':
		return box[bool](d, booleanNode, at, p)
	case d.numbers == asFloats:
		return box[float64](d, floatNode, at, p)
	case d.numbers == asLiterals:
		return box[json.Number](d, literalNode, at, p)
	}
	return odd
}

var floatNode = &node{kind: float, size: 8}

func box[T any](d *decoder, n *node, at int, p *any) int {
	if p == nil {
		return d.value(n, at, nil)
	}
	var x T
	at = d.value(n, at, unsafe.Pointer(&x))
	*p = x
	return at
}

var dynamicSlice = &node{kind: slice, typ: reflect.TypeFor[[]any](), elem: &node{kind: dynamic, size: unsafe.Sizeof(any(nil))}}

func (d *decoder) list(at int, p *any) int { return box[[]any](d, dynamicSlice, at, p) }
