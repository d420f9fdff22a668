package stage

import (
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A model is the state of a keyed piece that only adds each entry's slice to the row of a
// matrix that its key names, as k-means does. The ranks can share out its keys: each gets
// the matrix, adds to its own rows in input order, and gives those back.
type model[K comparable, R any] struct {
	rows    [][]float64 // on rank 0, the script's own
	touched []bool      // on the others

	add   func(key int, row, addend []float64)
	parts func(*Entry[K, R]) (key int, addend []float64)
}

// SpreadRows lets the ranks share out the keys of such a piece. Addend returns an entry's
// slice. On rank 0, the function returned must then be given the matrix, if the keys name
// rows that do not overlap; the other ranks call it with nil.
func SpreadRows[R, S any](k *Keyed[int, R, S], add func(key int, row, addend []float64), addend func(*R) []float64) func(rows [][]float64) {
	return func(rows [][]float64) {
		m := &model[int, R]{rows: rows, add: add, parts: func(e *Entry[int, R]) (int, []float64) { return e.Key, addend(&e.Value) }}
		for i := range rows {
			rows[i] = slices.Clip(rows[i])
		}
		k.model, k.state = m, []any{&m.rows}
		k.commit = func(entries []Entry[int, R], _ *Slots[int, S]) {
			for i := range entries {
				m.addTo(entries[i].Key, addend(&entries[i].Value))
			}
		}
	}
}

func (m *model[K, R]) addTo(key int, addend []float64) {
	if m.add(key, m.rows[key], addend); m.touched != nil && !m.touched[key] {
		m.touched[key] = true
	}
}

func bytesOf(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}

// encode writes only what addAll needs of some entries. Every point travels in every round, so this is most of such a job's messages.
func (m *model[K, R]) encode(w *wire.Writer, entries []Entry[K, R]) {
	for i := range entries {
		key, addend := m.parts(&entries[i])
		w.Int(key)
		w.Bytes(bytesOf(addend))
	}
}

// entrySize guesses the bytes that encode writes for each entry, from one of them.
func (m *model[K, R]) entrySize(e *Entry[K, R]) int {
	_, addend := m.parts(e)
	return 8*len(addend) + 6
}

// addAll commits what encode wrote.
func (m *model[K, R]) addAll(section []byte) {
	var addend []float64 // The section's bytes are not aligned.
	for r := (wire.Reader{Data: section}); len(r.Data) > 0; {
		key, data := r.Int(), r.Bytes()
		addend = slices.Grow(addend[:0], len(data)/8)[:len(data)/8]
		copy(bytesOf(addend), data)
		m.addTo(key, addend)
	}
}

// give writes the rows that this rank has added to.
func (m *model[K, R]) give(w *wire.Writer) {
	for key, touched := range m.touched {
		if touched {
			w.Int(key)
			wire.PutRows(w, m.rows[key])
		}
	}
}

// take copies the rows that a rank gave into the script's.
func (m *model[K, R]) take(r *wire.Reader) {
	for len(r.Data) > 0 {
		row := m.rows[r.Int()]
		wire.GetRows(r, row[:0])
	}
}
