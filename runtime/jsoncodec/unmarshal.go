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
	// Views lets the strings in the target itself, but none that it refers to, share the text's memory.
	Views bool
	// Whole asks for [ErrPartial] in place of any result that might depend on what the target held before.
	// The fields that are used must hold no references.
	Whole bool
	// V2 says that the function to imitate is that of encoding/json/v2, with no options.
	V2 bool
}

// ErrPartial says that a value leaves out a field that is used, or is odd.
var ErrPartial = errors.New("the value may not set every field")

// Settings are those of a [json.Decoder].
type Settings struct {
	Numbers Numbers
	Strict  bool // unknown keys are errors
}

// Numbers says how a number is stored in an interface.
type Numbers uint8

const (
	AsFloats Numbers = iota
	AsLiterals
	asUnknown // the library must be asked
)

// NewDecoder returns a standard decoder with the settings.
func (s Settings) NewDecoder(r io.Reader) *json.Decoder {
	d := json.NewDecoder(r)
	if s.Numbers == AsLiterals {
		d.UseNumber()
	}
	if s.Strict {
		d.DisallowUnknownFields()
	}
	return d
}

// A Text is JSON. A string stands for its conversion to bytes.
type Text interface{ ~[]byte | ~string }

func view[S Text](data S) string { return *(*string)(unsafe.Pointer(&data)) }

// Unmarshal is [json.Unmarshal].
func Unmarshal[S Text](data S, v any, o Options) error {
	if Try(view(data), v, o, Settings{}) {
		return nil
	}
	return unmarshal([]byte(data), v, o)
}

// UnmarshalNew is [Unmarshal] for a target that is zero, and whose type has no methods for decoding. Its target can stay on the stack.
func UnmarshalNew[S Text, T any](data S, v *T, o Options) error {
	if TryNew(view(data), v, o, Settings{}) {
		return nil
	}
	return Aside(v, func(v any) error { return unmarshal([]byte(data), v, o) })
}

// Aside lets the library decode into a new value, and copies that to v. So v itself does not escape to the heap.
func Aside[T any](v *T, decode func(any) error) error {
	fresh := new(T)
	err := decode(fresh)
	*v = *fresh
	return err
}

func unmarshal(data []byte, v any, o Options) error {
	if o.Whole {
		return ErrPartial
	} else if o.V2 {
		return unmarshalV2(data, v)
	}
	return json.Unmarshal(data, v)
}

// TryNew is [Try] for a target that is zero.
func TryNew[T any](s string, v *T, o Options, settings Settings) bool {
	p := planFor(reflect.TypeFor[T](), purpose{v2: o.V2, unused: o.Unused})
	if !p.worthTrying() {
		return false
	} else if p.note(p.decode(s, unsafe.Pointer(v), o, settings, false) != odd) {
		return true
	}
	var zero T
	*v = zero
	return false
}

// Try decodes s, which is one value, if that is ordinary. Otherwise it returns false, and the library must be given both.
func Try(s string, v any, o Options, settings Settings) bool {
	p, target := planOf(v, o)
	return p != nil && p.note(p.merge(s, target, o, settings, false) != odd)
}

// planOf returns the plan for what v points to, and the address of that, unless it is not worth trying.
func planOf(v any, o Options) (*plan, unsafe.Pointer) {
	pointer := reflect.ValueOf(v)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() || pointer.Type().Name() != "" {
		return nil, nil
	}
	if p := planFor(pointer.Type().Elem(), purpose{v2: o.V2, unused: o.Unused}); p.worthTrying() {
		return p, pointer.UnsafePointer()
	}
	return nil, nil
}

// merge is decode for a target that may hold anything, and that it leaves fit for the library if the value is odd.
//
// A zero target is simply cleared again. For any other the text is checked first, after which only an interface that
// holds a pointer can be odd. By then, what has been stored is the first part of what the library will store.
func (p *plan) merge(s string, target unsafe.Pointer, o Options, settings Settings, prefix bool) (end int) {
	if isZero(target, p.size) {
		if end = p.decode(s, target, o, settings, prefix); end == odd {
			p.at(target).SetZero()
		}
		return end
	}
	if o.V2 || p.decode(s, nil, o, settings, prefix) == odd {
		return odd
	}
	return p.decode(s, target, o, settings, prefix)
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
func (p *plan) decode(s string, target unsafe.Pointer, o Options, settings Settings, prefix bool) int {
	d := decoder{s: s, views: o.Views, whole: o.Whole, v2: o.V2, numbers: settings.Numbers, strict: settings.Strict}
	if len(s) < 8 {
		d.s = s + strings.Repeat(" ", 8)
	}
	end := d.value(p.node, syntax.Space(d.s, 0), target)
	if end == odd || !prefix && syntax.Space(s, end) < len(s) || d.v2 && d.doubt && !validV2(s) {
		return odd
	}
	return end
}
