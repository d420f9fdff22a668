package table

import "fmt"

// joinColumns reads files that hold different columns of the same rows. A
// column that is in several files is taken from the first.
func (r *reading[T]) joinColumns() ([]T, error) {
	var rows []T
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
		for field, origin := range d.input.origins {
			if origin.place == inFile && !filled[field] {
				filled[field] = true
				r.source.Join(field, rows, more)
			}
		}
	}
	return rows, r.checkMentions()
}
