package wire

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"sort"
	"time"
	"unsafe"
)

// A Writer encodes values. Pointers and maps that are shared stay shared.
//
// By default the values are to be read and not changed, so slices that overlap may
// come apart, and one with much spare capacity is cut short. Results, which the
// script may change, are exact: they are refused if they overlap, and where they
// refer to a copy of the script's memory they come to refer to the original.
type Writer struct {
	Data  []byte
	Limit int // on len(Data), or 0

	Results   bool
	Handles   bool              // the values are only for calls, which may be refused, so a map that is spread over the ranks stays there
	Copies    []Spans           // the copies of the script's memory
	Traced    int               // how many of them, from the first, have originals in the reader
	Originals *[]unsafe.Pointer // if not nil, gathers the memory that values refer to, as [Reader.Made] does
	Zones     []*time.Location  // that the reader has too, in this order
	Lent      []Lender          // values that stay here, and answer questions
	Pins      *[]any            // if not nil, takes what spilled rows refer to and cannot take along

	Unchanging Spans // memory that no rank changes or can tell from a copy, so that results may share it

	zoneCopies []zoneCopy
	seen       map[identity]int
	spans      Spans
	depth      int
}

// A Lender answers questions about a value that is too large to travel.
type Lender func(question *Reader, answer *Writer)

type identity struct {
	at  unsafe.Pointer
	typ reflect.Type
}

// Spans is a set of address ranges on the heap or in static data.
type Spans []span

type span struct {
	from, to uintptr
	original int // its place among the originals, or -1 if it is not a whole copy
}

// Add adds size bytes at p. Sort must be called before the set is used.
func (s *Spans) Add(p unsafe.Pointer, size uintptr, original int) {
	if size > 0 {
		*s = append(*s, span{uintptr(p), uintptr(p) + size, original})
	}
}

// Sort puts the ranges in order.
func (s Spans) Sort() { slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.from, b.from) }) }

func (s Spans) find(p uintptr) *span {
	if len(s) == 0 || p < s[0].from || p >= s[len(s)-1].to {
		return nil
	}
	if i := sort.Search(len(s), func(i int) bool { return s[i].to > p }); s[i].from <= p {
		return &s[i]
	}
	return nil
}

const maxDepth = 100_000

// Int writes a number.
func (w *Writer) Int(n int) {
	if cap(w.Data)-len(w.Data) < binary.MaxVarintLen64 {
		w.grow(binary.MaxVarintLen64)
	}
	w.Data = binary.AppendVarint(w.Data, int64(n))
}

// Bytes writes b and its length.
func (w *Writer) Bytes(b []byte) {
	w.Int(len(b))
	w.raw(b)
}

// Section makes what write writes into something that a reader can skip.
func (w *Writer) Section(write func()) {
	w.raw(make([]byte, 8))
	start := len(w.Data)
	write()
	binary.LittleEndian.PutUint64(w.Data[start-8:], uint64(len(w.Data)-start))
}

// Put writes *v.
func Put[T any](w *Writer, v *T) { w.Value(v) }

// Value writes what a pointer points to.
func (w *Writer) Value(pointer any) {
	v := reflect.ValueOf(pointer)
	w.values(layoutOf(v.Type().Elem()), v.UnsafePointer(), 1)
}

// PutRows writes the elements of rows, and their number.
func PutRows[T any](w *Writer, rows []T) {
	w.Int(len(rows))
	w.values(layoutOf(reflect.TypeFor[T]()), unsafe.Pointer(unsafe.SliceData(rows)), len(rows))
}

// Finish makes the checks that need all the values.
func (w *Writer) Finish() {
	w.spans.Sort()
	for i := 1; i < len(w.spans); i++ {
		if w.spans[i].from < w.spans[i-1].to {
			Refuse("two of its results share memory")
		}
	}
}

func (w *Writer) raw(b []byte) {
	if len(b) > cap(w.Data)-len(w.Data) {
		w.grow(len(b))
	}
	w.Data = append(w.Data, b...)
}

func (w *Writer) grow(more int) {
	w.check(more)
	old := w.Data
	w.Data = append(Buffer(max(len(old)+more, 2*len(old), 128)), old...)
	Recycle(old)
}

func (w *Writer) check(more int) {
	if w.Limit > 0 && len(w.Data)+more > w.Limit {
		Refuse("its values take more than %d bytes", w.Limit)
	}
}

func (w *Writer) values(l *layout, p unsafe.Pointer, n int) {
	if l.plain {
		w.raw(unsafe.Slice((*byte)(p), uintptr(n)*l.size))
		return
	}
	if w.depth++; w.depth > maxDepth {
		Refuse("a %v is nested too deeply", l.typ)
	}
	for i := range uintptr(n) {
		for j := range l.steps {
			switch s := &l.steps[j]; s.kind {
			case bytesStep:
				w.raw(unsafe.Slice((*byte)(unsafe.Add(p, i*l.size+s.offset)), s.size))
			case stringStep:
				text := *(*string)(unsafe.Add(p, i*l.size+s.offset))
				w.Bytes(unsafe.Slice(unsafe.StringData(text), len(text)))
			default:
				w.reference(s, unsafe.Add(p, i*l.size+s.offset))
			}
		}
	}
	w.check(0)
	w.depth--
}

// header is the form of every slice.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

// How a slice, pointer, map or zone begins. Positive numbers name earlier ones.
const (
	isNil = -iota
	isNew
	isShort // a slice without its spare capacity
	isOriginal
	isUTC
	isLocal
	isFixedZone
	isCopiedZone
	isKnownZone
)

func (w *Writer) reference(s *step, p unsafe.Pointer) {
	switch s.kind {
	case storedZoneStep, optionalStep, pinnedStep:
		w.stored(s, p)
	case arrayStep:
		w.values(s.elem, p, s.typ.Len())
	case sliceStep:
		w.slice(s, *(*header)(p))
	case zoneStep:
		w.zone(s, *(**time.Location)(p))
	case pointerStep:
		if to := *(*unsafe.Pointer)(p); w.first(to, s.elem.size, s.typ, isNew) {
			w.values(s.elem, to, 1)
		}
	case mapStep:
		if m := reflect.NewAt(s.typ, p).Elem(); w.first(m.UnsafePointer(), 1, s.typ, isNew) {
			w.entries(s, m)
		}
	case errorStep:
		w.sentinel(*(*error)(p))
	case customStep:
		if w.Results {
			Refuse("a %v is among its results", s.typ)
		}
		reflect.NewAt(s.typ, p).Interface().(Custom).Pack(w)
	default:
		if *(*unsafe.Pointer)(p) != nil {
			Refuse("a value of type %v cannot be copied", s.typ)
		}
	}
}

func (w *Writer) slice(s *step, h header) {
	switch {
	case h.data == nil:
		w.Int(isNil)
		return
	case Absent != nil && Absent(h.data):
		Refuse("the rows of a %v lie on several ranks", s.typ)
	case w.trace(h.data, s.typ):
		w.Int(h.len)
		w.Int(h.cap)
		return
	case !w.Results && h.cap > 2*h.len+16:
		w.Int(isShort)
		h.cap = h.len
	default:
		w.Int(isNew)
	}
	w.Int(h.len)
	w.Int(h.cap)
	w.note(h.data, uintptr(h.cap)*s.elem.size)
	w.values(s.elem, h.data, h.cap)
}

// first begins a pointer or map, and reports whether its contents must follow.
func (w *Writer) first(p unsafe.Pointer, size uintptr, t reflect.Type, tag int) bool {
	id := identity{p, t}
	if n := w.seen[id]; p == nil || n > 0 {
		w.Int(n)
		return false
	}
	if w.trace(p, t) {
		return false
	}
	if w.seen == nil {
		w.seen = map[identity]int{}
	}
	w.seen[id] = len(w.seen) + 1
	w.Int(tag)
	w.note(p, size)
	return true
}

func (w *Writer) note(p unsafe.Pointer, size uintptr) {
	if w.Results && w.Unchanging.find(uintptr(p)) == nil {
		w.spans.Add(p, size, -1)
	} else if !w.Results && w.Originals != nil {
		*w.Originals = append(*w.Originals, p)
	}
}

// trace reports whether p is in a copy, and then writes where it is in the original.
func (w *Writer) trace(p unsafe.Pointer, t reflect.Type) bool {
	for i, copies := range w.Copies {
		if in := copies.find(uintptr(p)); in != nil {
			if i >= w.Traced || in.original < 0 {
				Refuse("a %v among its results refers to the script's own memory", t)
			}
			for _, n := range [...]int{isOriginal, i, in.original, int(uintptr(p) - in.from)} {
				w.Int(n)
			}
			return true
		}
	}
	return false
}

func (w *Writer) entries(s *step, m reflect.Value) {
	if m.Len() == 0 && w.large(s, m.UnsafePointer()) {
		return
	}
	key, value := reflect.New(s.key.typ), reflect.New(s.elem.typ)
	w.Int(m.Len())
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		w.values(s.key, key.UnsafePointer(), 1)
		w.values(s.elem, value.UnsafePointer(), 1)
	}
}

// zone keeps times equal under ==, which compares their zones' addresses.
func (w *Writer) zone(s *step, z *time.Location) {
	switch known := slices.Index(w.Zones, z); {
	case z == nil:
		w.Int(isNil)
	case z == time.UTC:
		w.Int(isUTC)
	case z == time.Local:
		w.Int(isLocal)
	case known >= 0:
		w.Int(isKnownZone - known)
	case isZoneCopy(z):
		w.Int(isCopiedZone)
		w.copyZone(z)
	case !w.Results:
		if w.first(unsafe.Pointer(z), s.elem.size, s.typ, isNew) {
			w.values(s.elem, unsafe.Pointer(z), 1)
		}
	case w.first(unsafe.Pointer(z), s.elem.size, s.typ, isFixedZone):
		t := time.Unix(0, 0).In(z)
		name, offset := t.Zone()
		if from, to := t.ZoneBounds(); !from.IsZero() || !to.IsZero() || name != z.String() {
			Refuse("a time in zone %v is among its results", z)
		}
		w.Bytes([]byte(name))
		w.Int(offset)
	}
}
