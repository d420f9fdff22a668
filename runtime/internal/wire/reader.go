package wire

import (
	"encoding/binary"
	"reflect"
	"runtime"
	"slices"
	"time"
	"unsafe"
)

// A Reader decodes what a [Writer] wrote. Decoded values never refer to Data.
type Reader struct {
	Data      []byte
	Made      *Spans // if not nil, gathers the memory that values refer to
	Zones     []*time.Location
	Originals [][]unsafe.Pointer // for each of the writer's Copies
	Pins      []any              // the writer's
	Apart     bool               // each string gets memory of its own, so that keeping one keeps no others

	// Ask puts a question to one of the writer's lenders.
	Ask func(lender int, question func(*Writer), answer func(*Reader))

	views      bool // values may refer to Data after all
	zoneCopies []*time.Location
	seen       []unsafe.Pointer
	count      int      // of what has been made
	text       []byte   // the rest of a block for short strings
	slab       []uint64 // and of one for small values without pointers
}

// blockSize is small because one value that is kept keeps its whole block.
const blockSize = 2 << 10

// Int reads a number.
func (r *Reader) Int() int {
	if b := r.Data[0]; b < 0x80 {
		r.Data = r.Data[1:]
		return int(b>>1) ^ -int(b&1)
	}
	n, size := binary.Varint(r.Data)
	r.Data = r.Data[size:]
	return int(n)
}

// Bytes returns a view of what [Writer.Bytes] wrote.
func (r *Reader) Bytes() []byte { return r.raw(r.Int()) }

// Section returns a view of what was written within [Writer.Section].
func (r *Reader) Section() []byte { return r.raw(int(binary.LittleEndian.Uint64(r.raw(8)))) }

// Get reads into *v.
func Get[T any](r *Reader, v *T) { r.Value(v) }

// Value reads into what a pointer points to.
func (r *Reader) Value(pointer any) {
	v := reflect.ValueOf(pointer)
	r.values(layoutOf(v.Type().Elem()), v.UnsafePointer(), 1)
}

// GetRows appends what [PutRows] wrote to rows.
func GetRows[T any](r *Reader, rows []T) []T {
	n, start := r.Int(), len(rows)
	rows = slices.Grow(rows, n)[:start+n]
	if n > 0 {
		r.values(layoutOf(reflect.TypeFor[T]()), unsafe.Pointer(&rows[start]), n)
	}
	return rows
}

// ViewRows is [GetRows] into an empty buffer, which it may replace. Rows without pointers are not
// copied where the processor reads them at any address, so they last only as long as Data.
func ViewRows[T any](r *Reader, buffer *[]T) []T {
	l := layoutOf(reflect.TypeFor[T]())
	if !l.plain || l.size == 0 || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		*buffer = GetRows(r, (*buffer)[:0])
		return *buffer
	}
	n := r.Int()
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&r.raw(n * int(l.size))[0])), n)
}

func (r *Reader) raw(n int) []byte {
	b := r.Data[:n:n]
	r.Data = r.Data[n:]
	return b
}

// Restart makes r a new reader of other data, whose strings share memory with those that it has read.
func (r *Reader) Restart(data []byte, pins []any) { *r = Reader{Data: data, Pins: pins, text: r.text} }

func (r *Reader) string() string {
	b := r.Bytes()
	if r.views && len(b) > 0 {
		return unsafe.String(&b[0], len(b))
	}
	if len(b) == 0 || len(b) > blockSize/8 || r.Apart {
		return string(b)
	}
	if len(b) > len(r.text) {
		r.text = make([]byte, blockSize)
	}
	s := unsafe.String(&r.text[0], copy(r.text, b))
	r.text = r.text[len(b):]
	return s
}

func (r *Reader) values(l *layout, p unsafe.Pointer, n int) {
	if l.plain {
		size := n * int(l.size)
		copy(unsafe.Slice((*byte)(p), size), r.raw(size))
		return
	}
	for i := range uintptr(n) {
		for j := range l.steps {
			s := &l.steps[j]
			switch at := unsafe.Add(p, i*l.size+s.offset); s.kind {
			case bytesStep:
				copy(unsafe.Slice((*byte)(at), s.size), r.raw(int(s.size)))
			case stringStep:
				*(*string)(at) = r.string()
			default:
				r.reference(s, at)
			}
		}
	}
}

// allocate returns n zero values.
func (r *Reader) allocate(l *layout, n int) unsafe.Pointer {
	size := uintptr(n) * l.size
	words := int(size+7) / 8
	if !l.plain || size == 0 || size > blockSize/8 {
		return reflect.MakeSlice(reflect.SliceOf(l.typ), n, n).UnsafePointer()
	}
	if words > len(r.slab) {
		r.slab = make([]uint64, blockSize/8)
	}
	p := unsafe.Pointer(&r.slab[0])
	r.slab = r.slab[words:]
	return p
}

func (r *Reader) made(p unsafe.Pointer, size uintptr, whole bool) unsafe.Pointer {
	if r.Made != nil && whole {
		r.Made.Add(p, size, r.count)
	} else if r.Made != nil {
		r.Made.Add(p, size, -1)
	}
	r.count++
	return p
}

func (r *Reader) original() unsafe.Pointer {
	return unsafe.Add(r.Originals[r.Int()][r.Int()], r.Int())
}

func (r *Reader) slice(s *step) header {
	tag := r.Int()
	if tag == isNil {
		return header{}
	} else if tag == isOriginal {
		return header{r.original(), r.Int(), r.Int()}
	}
	h := header{nil, r.Int(), r.Int()}
	if size := h.cap * int(s.elem.size); r.views && s.elem.plain && size > 0 {
		h.data = unsafe.Pointer(&r.raw(size)[0])
		return h
	}
	room := h.cap
	if tag == isShort {
		room = max(room, 1) // so that it can be recognised among results
	}
	h.data = r.made(r.allocate(s.elem, room), uintptr(room)*s.elem.size, tag == isNew)
	r.values(s.elem, h.data, h.cap)
	return h
}

func (r *Reader) reference(s *step, p unsafe.Pointer) {
	switch s.kind {
	case storedZoneStep, optionalStep, pinnedStep:
		r.stored(s, p)
	case arrayStep:
		r.values(s.elem, p, s.typ.Len())
	case sliceStep:
		*(*header)(p) = r.slice(s)
	case customStep:
		reflect.NewAt(s.typ, p).Interface().(Custom).Unpack(r)
	case errorStep:
		*(*error)(p) = r.sentinel()
	case nilStep:
		reflect.NewAt(s.typ, p).Elem().SetZero()
	default:
		*(*unsafe.Pointer)(p) = r.pointer(s)
	}
}

// pointer reads a pointer, a zone or a map.
func (r *Reader) pointer(s *step) (p unsafe.Pointer) {
	switch tag := r.Int(); {
	case tag == isNil:
	case tag > 0:
		p = r.seen[tag-1]
	case tag == isOriginal:
		p = r.original()
	case tag == isUTC:
		p = unsafe.Pointer(time.UTC)
	case tag == isLocal:
		p = unsafe.Pointer(time.Local)
	case tag == isCopiedZone:
		p = unsafe.Pointer(r.storedZone())
	case tag <= isKnownZone:
		p = unsafe.Pointer(r.Zones[isKnownZone-tag])
	case tag == isFixedZone:
		p = unsafe.Pointer(time.FixedZone(r.string(), r.Int()))
		r.seen = append(r.seen, p)
	case s.kind == mapStep:
		p = r.entries(s)
	default:
		p = r.made(r.allocate(s.elem, 1), s.elem.size, true)
		r.seen = append(r.seen, p)
		r.values(s.elem, p, 1)
	}
	return p
}

func (r *Reader) entries(s *step) unsafe.Pointer {
	n := r.Int()
	if n == ByHandle {
		r.seen = append(r.seen, r.made(OpenHandle(r), 1, true))
		return r.seen[len(r.seen)-1]
	}
	m := reflect.MakeMapWithSize(s.typ, n)
	r.seen = append(r.seen, r.made(m.UnsafePointer(), 1, true))
	key, value := reflect.New(s.key.typ), reflect.New(s.elem.typ)
	for range n {
		r.values(s.key, key.UnsafePointer(), 1)
		r.values(s.elem, value.UnsafePointer(), 1)
		m.SetMapIndex(key.Elem(), value.Elem())
	}
	return m.UnsafePointer()
}
