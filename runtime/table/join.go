package table

import (
	"fmt"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// joinColumns reads files that hold different columns of the same rows. A
// column that is in several files is taken from the first.
func (r *reading[T]) joinColumns() ([]T, error) {
	var rows []T
	var names []string
	filled := make([]bool, len(r.fields))
	for file, path := range r.paths {
		var d diary
		more, err := r.collect(file, file+1, &d)
		switch {
		case err != nil:
			return nil, err
		case file == 0:
			rows = more
		case len(more) != len(rows):
			return nil, fmt.Errorf("%s: %d rows, but %s has %d; files that are joined by columns must hold the same rows", path, len(more), r.paths[0], len(rows))
		}
		names = append(names, d.input.Names...)
		for field, at := range d.input.Index {
			if at >= 0 && !filled[field] {
				filled[field] = true
				r.source.Join(field, rows, more)
			}
		}
	}
	found := part.NewNames(names)
	for _, column := range slices.Concat(r.want.Columns, r.want.Others) {
		if names != nil && found.Count(&part.Want{Columns: []string{column}}) == 0 {
			return nil, fmt.Errorf(`%s: no file has a column %q, only %s; correct the name, or give the field a csv:"name" tag`, r.variable, column, part.List(names))
		}
	}
	return rows, nil
}
