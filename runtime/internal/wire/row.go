package wire

import (
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// A Row says how the rows of a list or a group are stored: in scratch space, or on another rank.
// It has only the parts that the script uses. The others come back with arbitrary values.
//
// A part is exact or copied. An exact pointer or time zone must come back as the same address, so it stays in
// memory as a pin, and its row in its process. For a copied one, the compiler has shown that an equal value will do.
type Row struct {
	layout
	Pointers bool // the parts refer to other memory
	Portable bool // no part needs a pin
}

// NewRow returns a row of so many bytes that has no parts yet.
func NewRow(size uintptr) *Row {
	return &Row{layout: layout{size: size, plain: size == 0}, Portable: true}
}

var timeType = reflect.TypeFor[time.Time]()

// Add adds the part of type t at an offset.
func (r *Row) Add(offset uintptr, t reflect.Type, copied bool) {
	s := step{kind: pinnedStep, offset: offset, size: t.Size(), typ: t}
	switch plain, _ := classify(t); {
	case s.size == 0:
		return
	case plain:
		r.addBytes(offset, s.size)
		return
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			r.Add(offset+t.Field(i).Offset, t.Field(i).Type, copied)
		}
		return
	case t.Kind() == reflect.Array:
		for i := range uintptr(t.Len()) {
			r.Add(offset+i*t.Elem().Size(), t.Elem(), copied)
		}
		return
	case t.Kind() == reflect.String:
		s.kind = stringStep
	case t == zoneType:
		s.kind, r.Portable = storedZoneStep, r.Portable && copied
	case copied && t.Kind() == reflect.Pointer:
		if plain, _ := classify(t.Elem()); plain || t.Elem().Kind() == reflect.String || t.Elem() == timeType {
			elem := NewRow(t.Elem().Size())
			elem.Add(0, t.Elem(), true)
			s.kind, s.elem = optionalStep, &elem.layout
		}
	}
	r.steps, r.plain = append(r.steps, s), false
	r.Pointers, r.Portable = true, r.Portable && s.kind != pinnedStep
}

// addBytes joins runs of bytes across padding, which is too short to be a pointer that was left out.
func (r *Row) addBytes(offset, size uintptr) {
	const pointerSize = unsafe.Sizeof(uintptr(0))
	if n := len(r.steps) - 1; n >= 0 && r.steps[n].kind == bytesStep && offset-r.steps[n].offset-r.steps[n].size < pointerSize {
		r.steps[n].size = offset + size - r.steps[n].offset
	} else {
		r.steps = append(r.steps, step{offset: offset, size: size})
	}
	r.plain = len(r.steps) == 1 && r.size-r.steps[0].size < pointerSize
}

// Outside returns the number of bytes that rows refer to, pins aside.
func Outside[T any](r *Row, rows []T) (bytes int) {
	for j := range r.steps {
		switch s := &r.steps[j]; s.kind {
		case stringStep:
			for i := range rows {
				bytes += len(*(*string)(unsafe.Add(unsafe.Pointer(&rows[i]), s.offset)))
			}
		case optionalStep:
			bytes += len(rows) * int(s.elem.size)
			for i := 0; i < len(rows) && s.elem.isString(); i++ {
				if text := *(**string)(unsafe.Add(unsafe.Pointer(&rows[i]), s.offset)); text != nil {
					bytes += len(*text)
				}
			}
		}
	}
	return bytes
}

func (l *layout) isString() bool { return len(l.steps) == 1 && l.steps[0].kind == stringStep }

// Spill writes rows for this process to read again. It adds to w.Pins, which must not be nil.
func Spill[T any](w *Writer, r *Row, rows []T) {
	w.values(&r.layout, unsafe.Pointer(unsafe.SliceData(rows)), len(rows))
}

// Unspill fills rows from what one or more calls of [Spill] wrote.
func Unspill[T any](in *Reader, r *Row, rows []T) {
	in.values(&r.layout, unsafe.Pointer(unsafe.SliceData(rows)), len(rows))
}

// PutStored writes rows for another rank, which need not know their Row. If that is nil or not portable, it is [PutRows].
func PutStored[T any](w *Writer, r *Row, rows []T) {
	if r == nil || !r.Portable || r.plain {
		w.Int(0)
		PutRows(w, rows)
		return
	}
	w.Int(1)
	r.layout.put(w)
	w.Int(len(rows))
	w.zoneCopies = nil // Each call can be read alone.
	w.values(&r.layout, unsafe.Pointer(unsafe.SliceData(rows)), len(rows))
}

// GetStored appends what [PutStored] wrote to rows.
func GetStored[T any](in *Reader, rows []T) []T {
	if in.Int() == 0 {
		return GetRows(in, rows)
	}
	l, n, start := getLayout(in), in.Int(), len(rows)
	rows, in.zoneCopies = slices.Grow(rows, n)[:start+n], nil
	in.values(l, unsafe.Pointer(unsafe.SliceData(rows[start:])), n)
	return rows
}

// ViewStored is [ViewRows] for what [PutStored] wrote.
func ViewStored[T any](in *Reader, buffer *[]T) []T {
	if peek := (Reader{Data: in.Data}); peek.Int() == 0 {
		in.Data = peek.Data
		return ViewRows(in, buffer)
	}
	*buffer = GetStored(in, (*buffer)[:0])
	return *buffer
}

// PutRow writes a portable row's own description, or nil, for a rank that is to store rows by it.
func PutRow(w *Writer, r *Row) {
	portable := r != nil && r.Portable
	if Put(w, &portable); portable {
		r.layout.put(w)
	}
}

// GetRow reads what [PutRow] wrote.
func GetRow(in *Reader) *Row {
	var portable bool
	if Get(in, &portable); !portable {
		return nil
	}
	return &Row{layout: *getLayout(in), Portable: true}
}

func (l *layout) put(w *Writer) {
	w.Int(int(l.size))
	Put(w, &l.plain)
	w.Int(len(l.steps))
	for _, s := range l.steps {
		w.Int(int(s.kind))
		w.Int(int(s.offset))
		if w.Int(int(s.size)); s.kind == optionalStep {
			s.elem.put(w)
		}
	}
}

func getLayout(in *Reader) *layout {
	l := &layout{size: uintptr(in.Int())}
	Get(in, &l.plain)
	l.steps = make([]step, in.Int())
	for i := range l.steps {
		s := &l.steps[i]
		if s.kind, s.offset, s.size = kind(in.Int()), uintptr(in.Int()), uintptr(in.Int()); s.kind == optionalStep {
			s.elem = getLayout(in)
		}
	}
	return l
}

// stored writes one of the steps that only a Row has.
func (w *Writer) stored(s *step, p unsafe.Pointer) {
	switch s.kind {
	case storedZoneStep:
		w.storedZone(*(**time.Location)(p))
	case optionalStep:
		if to := *(*unsafe.Pointer)(p); to == nil {
			w.Int(isNil)
		} else {
			w.Int(isNew)
			w.values(s.elem, to, 1)
		}
	default:
		pin := reflect.New(s.typ)
		pin.Elem().Set(reflect.NewAt(s.typ, p).Elem())
		w.Int(len(*w.Pins))
		*w.Pins = append(*w.Pins, pin.Interface())
	}
}

func (r *Reader) stored(s *step, p unsafe.Pointer) {
	switch s.kind {
	case storedZoneStep:
		*(**time.Location)(p) = r.storedZone()
	case optionalStep:
		var to unsafe.Pointer
		if r.Int() == isNew {
			to = s.elem.newOptional()
			r.values(s.elem, to, 1)
		}
		*(*unsafe.Pointer)(p) = to
	default:
		reflect.NewAt(s.typ, p).Elem().Set(reflect.ValueOf(r.Pins[r.Int()]).Elem())
	}
}

// newOptional allocates what an optional part points to: plain bytes, a string or a time.
func (l *layout) newOptional() unsafe.Pointer {
	switch {
	case l.plain:
		return unsafe.Pointer(unsafe.SliceData(make([]uint64, (l.size+7)/8)))
	case l.isString():
		return unsafe.Pointer(new(string))
	}
	return unsafe.Pointer(new(time.Time))
}
