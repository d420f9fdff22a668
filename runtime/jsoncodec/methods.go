package jsoncodec

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// A value that turns out to be odd is given to the library from its start. So a type's own methods are called here only
// if the compiler has proved that they have no effects, and may be called twice.

var (
	unmarshaler, textUnmarshaler = reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()
	marshaler, textMarshaler     = reflect.TypeFor[json.Marshaler](), reflect.TypeFor[encoding.TextMarshaler]()
	textAppender                 = reflect.TypeFor[encoding.TextAppender]()
)

// methodsOf reports whether the library may let a value of type t decode or encode itself, and gives the kind for that.
func (b *planner) methodsOf(t reflect.Type) (k kind, has bool) {
	ofJSON, ofText, newer, address := unmarshaler, textUnmarshaler, newDecodingMethods, reflect.PointerTo(t)
	receiver := address
	if b.encodes {
		// A method of the address is called only for a value that has one, so here it must be t's own.
		ofJSON, ofText, newer, receiver = marshaler, textMarshaler, newEncodingMethods, t
		if t.Kind() == reflect.Pointer && t.Elem() != reflect.TypeFor[time.Time]() {
			address = t
		}
	}
	switch {
	case slices.ContainsFunc(newer, address.Implements):
		return foreign, true
	case address.Implements(ofJSON):
		k, has = ownJSON, receiver.Implements(ofJSON)
	case b.encodes && address.Implements(textAppender):
		return foreign, true
	case address.Implements(ofText):
		k, has = ownText, receiver.Implements(ofText)
	default:
		return foreign, false
	}
	if !b.methods || !has || t.Name() == "" && t.Kind() != reflect.Pointer {
		return foreign, b.methods || t.Kind() != reflect.Pointer // A nil pointer needs no method.
	}
	return k, true
}

// own decodes a value by its type's method. Its place is on the heap.
func (d *decoder) own(n *node, at int, p unsafe.Pointer) int {
	if !d.checked { // The library calls no method unless all of the text is well formed.
		end, err := syntax.Standard.Value(d.s, syntax.Space(d.s, 0), 0)
		if d.checked = true; err != nil || syntax.Space(d.s, end) < len(d.s) {
			return odd
		}
	}
	if p == nil {
		p = reflect.New(n.typ).UnsafePointer()
	}
	var text string
	var end int
	var err error
	switch receiver := n.at(p).Addr().Interface(); {
	case n.kind == ownJSON:
		if end = d.skip(at); end != odd {
			err = receiver.(json.Unmarshaler).UnmarshalJSON([]byte(d.s[at:end]))
		}
	case d.s[at] == '"':
		if end = d.value(textNode, at, unsafe.Pointer(&text)); end != odd {
			err = receiver.(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		}
	default:
		return odd
	}
	if err != nil {
		return odd
	}
	return end
}

// own encodes a value by its type's method. Of JSON it takes only what the library would not lay out or escape.
func (e *encoder) own(b []byte, n *node, p unsafe.Pointer) []byte {
	value := n.at(p)
	if value.Kind() == reflect.Pointer && value.IsNil() {
		return append(b, "null"...)
	}
	if n.kind == ownText {
		if text, err := value.Interface().(encoding.TextMarshaler).MarshalText(); err == nil {
			return e.text(b, view(text))
		}
		return nil
	}
	data, err := value.Interface().(json.Marshaler).MarshalJSON()
	s := view(data)
	if err != nil || strings.ContainsFunc(s, func(r rune) bool { return r > '~' || strings.ContainsRune(`<>&\[{`, r) }) {
		return nil
	}
	if end, err := syntax.Standard.Value(s, 0, 0); err != nil || end < len(s) {
		return nil
	}
	return append(b, s...)
}
