// Package wire is the runtime's one codec. It copies Go values between the ranks of one program,
// and rows to scratch space and back (see [Row]). Every rank
// runs the same executable, so data keeps the machine's own form, and a run of
// values without pointers is a single copy.
//
// A type's encoder is derived from the type once, unexported fields included.
// A copy is not the original, so whatever could show the difference is refused:
// see [Writer]. A refusal is never an error, because rank 0 can always do the
// work itself.
package wire

import (
	"fmt"
	"reflect"
	"sync"
	"time"
)

// A Custom value encodes itself. The methods are those of its pointer type.
type Custom interface {
	Pack(*Writer)
	Unpack(*Reader)
}

type refusal string

func (r refusal) Error() string { return string(r) }

// Refuse gives up the encoding or decoding that is under way.
func Refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// Try runs code, and returns its refusal or any other panic as an error.
func Try(code func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	code()
	return nil
}

// A layout is the steps that code one type.
type layout struct {
	typ   reflect.Type
	size  uintptr
	steps []step
	plain bool // no pointers
	flat  bool // none but those of strings and time zones, which never change
	zoned bool // some of those are time zones
}

type step struct {
	kind         kind
	offset, size uintptr
	typ          reflect.Type
	key, elem    *layout
}

type kind uint8

const (
	bytesStep kind = iota
	stringStep
	zoneStep
	arrayStep
	sliceStep
	pointerStep
	mapStep
	customStep
	errorStep
	nilStep // an interface, function or channel, which travels only if it is nil

	// Only a Row has these.
	storedZoneStep
	optionalStep // a pointer that comes back pointing to a copy
	pinnedStep
)

var (
	layouts    sync.Map // from reflect.Type to a finished *layout
	zoneType   = reflect.TypeFor[*time.Location]()
	customType = reflect.TypeFor[Custom]()
)

func layoutOf(t reflect.Type) *layout {
	l, ok := layouts.Load(t)
	if !ok {
		l, _ = layouts.LoadOrStore(t, deriver{}.layout(t))
	}
	return l.(*layout)
}

// Flat reports whether a T refers to no memory that can change.
func Flat[T any]() bool { return layoutOf(reflect.TypeFor[T]()).flat }

// Simple reports whether a T holds only numbers and strings. It is then never refused.
func Simple[T any]() bool {
	l := layoutOf(reflect.TypeFor[T]())
	return l.flat && !l.zoned
}

// A deriver holds the layouts begun so far, so that types may be recursive.
type deriver map[reflect.Type]*layout

func (d deriver) layout(t reflect.Type) *layout {
	if d[t] != nil {
		return d[t]
	}
	l := &layout{typ: t, size: t.Size()}
	l.plain, l.flat = classify(t)
	d[t] = l
	d.add(l, t, 0)
	return l
}

func classify(t reflect.Type) (plain, flat bool) {
	switch {
	case reflect.PointerTo(t).Implements(customType):
		return false, false
	case t.Size() == 0 || t.Kind() <= reflect.Complex128:
		return true, true
	case t.Kind() == reflect.String || t == zoneType:
		return false, true
	case t.Kind() == reflect.Array:
		return classify(t.Elem())
	case t.Kind() != reflect.Struct:
		return false, false
	}
	plain, flat = true, true
	for i := range t.NumField() {
		p, f := classify(t.Field(i).Type)
		plain, flat = plain && p, flat && f
	}
	return plain, flat
}

func (d deriver) add(l *layout, t reflect.Type, offset uintptr) {
	s := step{offset: offset, size: t.Size(), typ: t}
	switch plain, _ := classify(t); {
	case plain:
		if n := len(l.steps) - 1; n >= 0 && l.steps[n].kind == bytesStep {
			l.steps[n].size = offset + s.size - l.steps[n].offset
			return
		}
	case reflect.PointerTo(t).Implements(customType):
		s.kind = customStep
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			d.add(l, t.Field(i).Type, offset+t.Field(i).Offset)
		}
		return
	case t.Kind() == reflect.String:
		s.kind = stringStep
	case t == reflect.TypeFor[error]():
		s.kind = errorStep
	case t == zoneType:
		s.kind, s.elem = zoneStep, d.layout(t.Elem())
	case t.Kind() == reflect.Array:
		s.kind, s.elem = arrayStep, d.layout(t.Elem())
	case t.Kind() == reflect.Slice:
		s.kind, s.elem = sliceStep, d.layout(t.Elem())
	case t.Kind() == reflect.Pointer:
		s.kind, s.elem = pointerStep, d.layout(t.Elem())
	case t.Kind() == reflect.Map:
		s.kind, s.key, s.elem = mapStep, d.layout(t.Key()), d.layout(t.Elem())
	default:
		s.kind = nilStep
	}
	l.zoned = l.zoned || s.kind == zoneStep || s.kind == arrayStep && s.elem.zoned
	l.steps = append(l.steps, s)
}
