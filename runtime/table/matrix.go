package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// allColumns makes a field of each column of the first file that has any, or
// of all the files that are joined by columns. The unused columns include any
// that are described and not found, so that they are reported as others are.
func (r *reading[T]) allColumns(paths []string) (fields, unused []Field, err error) {
	s := r.source
	found := make([]bool, len(s.Fields))
	left := slices.Clone(s.Unused) // and, in a join, the columns of earlier files
	for _, path := range paths {
		if !rereadable(r.locate(path)) {
			return nil, nil, fmt.Errorf("%s: cannot be read twice, as finding a matrix's columns takes; save it as a file, or set header: false and list the columns", path)
		}
		outline, err := r.outline(path)
		if err != nil {
			return nil, nil, err
		}
		columns, described := leaves(&outline), nameSet(s.Fields, left)
		for _, name := range columns {
			f := Field{}
			if nearest, _ := described.Nearest(name, outline.Nested); slices.ContainsFunc(nearest, func(i int) bool { return i >= len(s.Fields) }) {
				continue
			} else if nearest != nil {
				f, found[nearest[0]] = s.Fields[nearest[0]], true
			}
			f.Column, f.Kind, f.Bits = name, Float, 64
			fields = append(fields, f)
		}
		if columns != nil && s.Join == nil {
			break
		}
		for _, name := range columns {
			left = append(left, Field{Column: name})
		}
	}
	unused = slices.Clone(s.Unused)
	for i, f := range s.Fields {
		if !found[i] {
			unused = append(unused, f)
		}
	}
	return fields, unused, nil
}

// leaves returns a file's columns without its groups, lists and maps.
func leaves(o *part.Outline) (columns []string) {
	groups := map[string]bool{}
	for _, name := range o.Names {
		if at := strings.LastIndexByte(name, '.'); at >= 0 && o.Keyed {
			groups[name[:at]] = true
		}
	}
	for i, name := range o.Names {
		if !groups[name] && (o.Types == nil || o.Types[i].Parts == nil) {
			columns = append(columns, name)
		}
	}
	return columns
}

// checkMatrix refuses a file whose columns are not the first file's. Repeated
// names do no harm if they are in the same places, and it corrects index for them.
func (m *matching) checkMatrix(in *input, index []int) error {
	if m.joined || in.Keyed {
		return nil
	}
	if have, want := len(leaves(&in.Outline)), len(leaves(&m.first.Outline)); have > want {
		return fmt.Errorf("%s: %d columns, but the first file has %d; every file of a matrix needs the same ones", in.path, have, want)
	}
	taken := map[int]bool{}
	for i, at := range index {
		name := m.wanted.Names[i].Text
		if at < 0 {
			return noColumn(name, in.path, &in.Outline)
		}
		if taken[at] && !slices.Equal(in.Names, m.first.Names) {
			return fmt.Errorf("%s: several columns are named %q, so the header must be the same as the first file's", place(in.path, &in.Outline), name)
		}
		for taken[at] {
			at += 1 + slices.Index(in.Names[at+1:], name)
		}
		index[i], taken[at] = at, true
	}
	return nil
}

// Matrix is the Convert function of a source whose rows are numbers. A row has
// no spare capacity.
func Matrix[Row ~[]float64](b *Block, rows []Row) {
	width := len(b.columns)
	cells := make([]float64, len(rows)*width)
	b.text += 8 * len(cells)
	for i := range rows {
		rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
	}
	for field := range width {
		for i, x := range b.Floats(field) {
			cells[i*width+field] = x
		}
	}
}

// JoinMatrix is the Join function of a source whose rows are numbers.
func JoinMatrix[Row ~[]float64](field int, to, from []Row) {
	for i := range to {
		to[i][field] = from[i][field]
	}
}
