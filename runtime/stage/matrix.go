package stage

import (
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A model is the state of a keyed piece that only adds each entry's slice to the row of a
// matrix that its key names, as k-means does. The ranks can share out its keys: each gets
// the matrix, adds to its own rows in input order, and gives those back.
type model struct {
	rows    [][]float64 // on rank 0, the script's own
	touched []bool      // on the others
}

// SpreadRows lets the ranks share out the keys of such a piece. Addend returns an entry's
// slice. On rank 0, the function returned must then be given the matrix, if the keys name
// rows that do not overlap; the other ranks call it with nil.
func SpreadRows[R, S any](k *Keyed[int, R, S], add func(key int, row, addend []float64), addend func(*R) []float64) func(rows [][]float64) {
	return func(rows [][]float64) {
		m := &model{rows: rows}
		for i := range rows {
			rows[i] = slices.Clip(rows[i])
		}
		k.model, k.state = m, []any{&m.rows}
		k.commit = func(entries []Entry[int, R], _ *Slots[int, S]) {
			for i := range entries {
				e := &entries[i]
				if add(e.Key, m.rows[e.Key], addend(&e.Value)); m.touched != nil && !m.touched[e.Key] {
					m.touched[e.Key] = true
				}
			}
		}
	}
}

// give writes the rows that this rank has added to.
func (m *model) give(w *wire.Writer) {
	for key, touched := range m.touched {
		if touched {
			w.Int(key)
			wire.PutRows(w, m.rows[key])
		}
	}
}

// take copies the rows that a rank gave into the script's.
func (m *model) take(r *wire.Reader) {
	for len(r.Data) > 0 {
		row := m.rows[r.Int()]
		wire.GetRows(r, row[:0])
	}
}
