package chunk

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Codec lists the parts of a row that must survive in scratch space, or on another rank. It is a
// type with no fields, so that the zero [List] has one.
type Codec[T any] interface {
	// Parts passes the address of each part to [Exact] or [Copied], in the order of the fields.
	// It is called once. Parts that it leaves out come back with arbitrary values.
	Parts(p *Parts, row *T)
}

// Whole is the codec that keeps all of a row exactly.
type Whole[T any] struct{}

// Parts implements [Codec].
func (Whole[T]) Parts(p *Parts, row *T) { Exact(p, row) }

// Parts gathers what a [Codec] lists.
type Parts struct {
	start unsafe.Pointer
	row   *wire.Row
}

// Exact lists a part that must come back equal under ==. If it has a pointer or a time,
// what that refers to stays in memory, and the rows stay on rank 0.
func Exact[V any](p *Parts, part *V) { p.add(unsafe.Pointer(part), reflect.TypeFor[V](), false) }

// Copied lists a time, or a pointer to a number, string or time, that the script cannot tell from an equal one.
func Copied[V any](p *Parts, part *V) { p.add(unsafe.Pointer(part), reflect.TypeFor[V](), true) }

func (p *Parts) add(part unsafe.Pointer, t reflect.Type, copied bool) {
	p.row.Add(uintptr(part)-uintptr(p.start), t, copied)
}

var rowsByCodec sync.Map // from a codec's reflect.Type to its *wire.Row

func rowOf[T any, C Codec[T]]() *wire.Row {
	found, ok := rowsByCodec.Load(reflect.TypeFor[C]())
	if !ok {
		var codec C
		row := new(T)
		p := &Parts{unsafe.Pointer(row), wire.NewRow(unsafe.Sizeof(*row))}
		codec.Parts(p, row)
		found, _ = rowsByCodec.LoadOrStore(reflect.TypeFor[C](), p.row)
	}
	return found.(*wire.Row)
}

// measure returns the number of bytes that rows refer to, and whether rows of
// this type refer to anything.
func measure[T any, C Codec[T]](rows []T) (outside int, pointers bool) {
	row := rowOf[T, C]()
	return wire.Outside(row, rows), row.Pointers
}

// spillBuffers holds writers for the sake of their buffers.
var spillBuffers = reuse.Pool{New: func() any { return new(wire.Writer) }}

func newSpill(pins *[]any) *wire.Writer {
	w := spillBuffers.Get().(*wire.Writer)
	*w = wire.Writer{Data: w.Data[:0], Pins: pins}
	return w
}

func endSpill(w *wire.Writer) {
	w.Pins = nil
	spillBuffers.Put(w)
}

// decode fills rows from r. If previous is not nil, r begins with a record to be put there. Strings that the script
// may keep must be apart.
func decode[T any, C Codec[T]](r record, pins []any, rows []T, previous *record, apart bool) {
	buffer := newSpill(nil)
	defer endSpill(buffer)
	buffer.Data = r.read(buffer.Data)
	in := wire.Reader{Data: buffer.Data, Pins: pins, Apart: apart}
	if previous != nil {
		in.Data = in.Data[copy(previous.bytes(), in.Data):]
	}
	wire.Unspill(&in, rowOf[T, C](), rows)
}

// bytes views a record as it is spilled.
func (r *record) bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(r)), unsafe.Sizeof(*r)) }

// recycle offers rows, which nothing uses any more, for reuse.
func recycle[T any, C Codec[T]](rows []T) {
	if rows = rows[:cap(rows)]; len(rows) > 0 {
		if rowOf[T, C]().Pointers {
			clear(rows)
		}
		stockOf[T]().put(rows)
	}
}
