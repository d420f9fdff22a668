package wire

import "unsafe"

// A LargeMap is a map that looks empty, because package bigmap has its entries.
type LargeMap interface {
	// Handle writes [ByHandle] and then what OpenHandle needs, or reports false if the entries are not spread over the ranks.
	Handle(*Writer) bool
	// Entries writes their number, and passes each to put.
	Entries(w *Writer, put func(key, value unsafe.Pointer))
}

// ByHandle takes the place of the number of a map's entries.
const ByHandle = -1

// Package bigmap sets these. A map is given and returned as the address of its header.
var (
	FindLarge  = func(unsafe.Pointer) LargeMap { return nil }
	OpenHandle func(*Reader) unsafe.Pointer
)

// large reports whether a map is a large one, and then writes it.
func (w *Writer) large(s *step, header unsafe.Pointer) bool {
	m := FindLarge(header)
	if m != nil && !(w.Handles && m.Handle(w)) {
		m.Entries(w, func(key, value unsafe.Pointer) {
			w.values(s.key, key, 1)
			w.values(s.elem, value, 1)
		})
	}
	return m != nil
}

// IsRefusal reports whether a panic's value is that of [Refuse].
func IsRefusal(p any) bool {
	_, ok := p.(refusal)
	return ok
}
