package wire

import (
	"reflect"
	"runtime"
	"unsafe"
)

// This file serves rows that stay on the rank that made them, and never change.

// Absent, if not nil, reports whether a slice's array is only a name for such rows. The slice is then refused.
var Absent func(array unsafe.Pointer) bool

// Aside returns the encoding of results that do not go with the others, though they may share no memory with those.
// It is nil if they are refused, as they are if they refer to the script's memory.
func (w *Writer) Aside(write func(*Writer)) []byte {
	aside := &Writer{Results: true, Copies: w.Copies, Unchanging: w.Unchanging}
	if Try(func() { write(aside) }) != nil {
		return nil
	}
	w.spans = append(w.spans, aside.spans...)
	return aside.Data
}

// PutExact is [PutRows] for rows that are read in place of their originals. Their slices keep their spare capacity.
func PutExact[T any](w *Writer, rows []T) {
	exact := Writer{Data: w.Data, Results: true, Unchanging: Spans{{to: ^uintptr(0)}}}
	PutRows(&exact, rows)
	w.Data = exact.Data
}

// ViewFirst returns the first n of the rows that [PutRows] wrote. Their strings, and their slices of plain values, may refer to data.
func ViewFirst[T any](data []byte, n int) []T {
	r := &Reader{Data: data, views: runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"} // Those read at any address.
	r.Int()
	l := layoutOf(reflect.TypeFor[T]())
	if l.plain && r.views {
		return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(r.raw(n*int(l.size))))), n)
	}
	rows := make([]T, n)
	r.values(l, unsafe.Pointer(unsafe.SliceData(rows)), n)
	return rows
}
