package jsoncodec

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// Options say what the compiler has proved about a call, and which call it is.
type Options struct {
	// Unused has the names, with spaces between them, of the fields that the program never reads.
	// Their values are checked as the library would check them, and need not be stored.
	Unused string
	Mode   Mode
}

// A Mode is a set of these.
type Mode uint8

const (
	// Views lets the strings in the target itself, but none that it refers to, share the text's memory.
	Views Mode = 1 << iota
	// Whole, which is only for a new target, asks for [ErrPartial] in place of any result that might depend on what the target held before.
	Whole
	// Methods, which is not for a new target, says that a type's own methods for decoding have no effects.
	Methods
	// V2 says that the function to imitate is that of encoding/json/v2, with no options.
	V2

	encodes
)

func (o Options) has(m Mode) bool { return o.Mode&m != 0 }

func (o Options) purpose() purpose {
	return purpose{o.Mode & (V2 | Methods), o.Unused}
}

// ErrPartial says that a value leaves out a field that is used, or is odd.
var ErrPartial = errors.New("the value may not set every field")

// switches are the options of a [json.Decoder].
type switches struct {
	numbers numberForm
	strict  bool // unknown keys are errors
}

// A numberForm says how a number is stored in an interface.
type numberForm uint8

const (
	asFloats numberForm = iota
	asLiterals
	asUnknown // the library must be asked
)

// newDecoder returns a standard decoder with the switches.
func (s switches) newDecoder(r io.Reader) *json.Decoder {
	d := json.NewDecoder(r)
	if s.numbers == asLiterals {
		d.UseNumber()
	}
	if s.strict {
		d.DisallowUnknownFields()
	}
	return d
}

// A Text is JSON. A string stands for its conversion to bytes.
type Text interface{ ~[]byte | ~string }

func view[S Text](data S) string { return *(*string)(unsafe.Pointer(&data)) }

// Unmarshal is [json.Unmarshal].
func Unmarshal[S Text](data S, v any, o Options) error {
	if tryAny(view(data), v, o, switches{}) {
		return nil
	}
	return unmarshal([]byte(data), v, o)
}

// UnmarshalNew is [Unmarshal] for a target that refers to no other memory, and whose type has no methods for decoding.
// That can stay on the stack.
func UnmarshalNew[S Text, T any](data S, v *T, o Options) error {
	if tryNew(view(data), v, o, switches{}) {
		return nil
	}
	return aside(v, o, func(v any) error { return unmarshal([]byte(data), v, o) })
}

// aside lets the library decode into a copy of v, and copies that back. So v itself does not escape to the heap.
func aside[T any](v *T, o Options, decode func(any) error) error {
	if o.has(Whole) {
		return ErrPartial
	}
	other := new(*v)
	err := decode(other)
	*v = *other
	return err
}

func unmarshal(data []byte, v any, o Options) error {
	if o.has(V2) {
		return unmarshalV2(data, v)
	}
	return json.Unmarshal(data, v)
}

// tryNew is [tryAny] for a target that refers to no other memory.
func tryNew[T any](s string, v *T, o Options, set switches) bool {
	p := planFor(reflect.TypeFor[T](), o.purpose())
	if !p.worthTrying() || o.has(V2) && !isZero(unsafe.Pointer(v), p.size) {
		return false
	}
	before := *v
	if p.note(p.decode(s, unsafe.Pointer(v), o, set, false) != odd) {
		return true
	}
	*v = before
	return false
}

// tryAny decodes s, which is one value, if that is ordinary. Otherwise it returns false, and the library must be given both.
func tryAny(s string, v any, o Options, set switches) bool {
	p, target := planOf(v, o)
	return p != nil && p.note(p.merge(s, target, o, set, false) != odd)
}

// planOf returns the plan for what v points to, and the address of that, unless it is not worth trying.
func planOf(v any, o Options) (*plan, unsafe.Pointer) {
	pointer := reflect.ValueOf(v)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() || pointer.Type().Name() != "" {
		return nil, nil
	}
	if p := planFor(pointer.Type().Elem(), o.purpose()); p.worthTrying() {
		return p, pointer.UnsafePointer()
	}
	return nil, nil
}

// merge is decode for a target that may hold anything, and that it leaves fit for the library if the value is odd.
//
// A zero target is simply cleared again. For any other the text is checked first, after which only an interface that
// holds a pointer can be odd. By then, what has been stored is the first part of what the library will store.
func (p *plan) merge(s string, target unsafe.Pointer, o Options, set switches, prefix bool) (end int) {
	if isZero(target, p.size) {
		if end = p.decode(s, target, o, set, prefix); end == odd {
			p.at(target).SetZero()
		}
		return end
	}
	if o.has(V2|Methods) || p.decode(s, nil, o, set, prefix) == odd {
		return odd
	}
	return p.decode(s, target, o, set, prefix)
}

var zeros [1024]byte

func isZero(p unsafe.Pointer, size uintptr) bool {
	memory := unsafe.Slice((*byte)(p), size)
	for ; len(memory) > len(zeros); memory = memory[len(zeros):] {
		if !bytes.Equal(memory[:len(zeros)], zeros[:]) {
			return false
		}
	}
	return bytes.Equal(memory, zeros[:len(memory)])
}

// decode returns the end of the value in s, or odd. With prefix, anything may follow that.
func (p *plan) decode(s string, target unsafe.Pointer, o Options, set switches, prefix bool) int {
	d := decoder{s: s, mode: o.Mode, switches: set}
	if len(s) < 8 {
		d.s = s + strings.Repeat(" ", 8)
	}
	end := d.value(p.node, syntax.Space(d.s, 0), target)
	if end == odd || !prefix && syntax.Space(s, end) < len(s) || d.has(V2) && d.doubt && !validV2(s) {
		return odd
	}
	return end
}
