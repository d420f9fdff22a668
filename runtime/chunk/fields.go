package chunk

import (
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// Fields is the codec of a type that generated code cannot take apart: one
// declared inside a function, with another package's private fields, or a
// type parameter.
type Fields[T any] struct{}

// A field is a part of a row that is coded in one step.
type field struct {
	offset, size uintptr
	typ          reflect.Type // nil for plain bytes
}

var (
	layouts  sync.Map // from a reflect.Type to its []field
	timeType = reflect.TypeFor[time.Time]()
)

// Code implements [Codec].
func (Fields[T]) Code(c *Coder, rows []T) {
	t := reflect.TypeFor[T]()
	layout, ok := layouts.Load(t)
	if !ok {
		layout, _ = layouts.LoadOrStore(t, appendFields(nil, t, 0))
	}
	fields := layout.([]field)
	if len(fields) == 1 && fields[0].typ == nil {
		Raw[T]{}.Code(c, rows)
		return
	}
	for i := range rows {
		for _, f := range fields {
			switch p := unsafe.Add(unsafe.Pointer(&rows[i]), f.offset); {
			case f.typ == nil:
				c.bytes(unsafe.Slice((*byte)(p), f.size))
			case f.typ == timeType:
				Time(c, (*time.Time)(p))
			case f.typ.Kind() == reflect.String:
				String(c, (*string)(p))
			default:
				pinValue(c, reflect.NewAt(f.typ, p).Elem())
			}
		}
	}
}

func pinValue(c *Coder, v reflect.Value) {
	var pin reflect.Value
	if c.step == encoding {
		pin = reflect.New(v.Type()).Elem()
		pin.Set(v)
	}
	if Pinned(c, &pin); c.step == decoding {
		v.Set(pin)
	}
}

func appendFields(fields []field, t reflect.Type, offset uintptr) []field {
	switch kind := t.Kind(); {
	case t.Size() == 0:
	case kind == reflect.Struct && t != timeType:
		for i := 0; i < t.NumField(); i++ {
			fields = appendFields(fields, t.Field(i).Type, offset+t.Field(i).Offset)
		}
	case kind == reflect.Array:
		for i := 0; i < t.Len(); i++ {
			fields = appendFields(fields, t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	case kind > reflect.Complex128:
		fields = append(fields, field{offset, t.Size(), t})
	default:
		if n := len(fields) - 1; n >= 0 && fields[n].typ == nil && fields[n].offset+fields[n].size == offset {
			fields[n].size += t.Size()
		} else {
			fields = append(fields, field{offset, t.Size(), nil})
		}
	}
	return fields
}
