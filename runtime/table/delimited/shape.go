package delimited

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// headerByShape finds the table in a file whose columns nobody has named.
//
// The table has the width that most rows have. Its header is the first row that
// is no title, and a title is a row that fills less than half of what the
// typical row does. Measuring against the fullest row instead would let one row
// with a remark beside it turn the header and all the rows above it into titles.
func (f *Format) headerByShape(s *syntax, t part.Text) (h *header, sure bool, err error) {
	rows, err := s.sampleRows(t, titleRows+witnesses)
	if rows == nil {
		return nil, false, err
	}
	width, votes := commonWidth(rows, 0)
	var filled []int
	for _, row := range rows {
		if row.width == width {
			filled = append(filled, row.filled)
		}
	}
	slices.Sort(filled)
	typical, first := filled[len(filled)/2], 0
	if f.NoHeader {
		h = &header{syntax: s, implied: true, width: rows[0].width, split: rows[0].width > 1, line: rows[0].from.Line, next: t}
		for i := range h.width {
			h.names = append(h.names, strconv.Itoa(i+1))
		}
	} else {
		for first < len(rows) && isTitle(rows[first:], width, typical, first == 0) {
			first++
		}
		first %= len(rows)
		h = f.headerAt(s, rows[:first+1])
	}
	for i, row := range rows[first:] {
		if i == 0 && !f.NoHeader {
			row.cells, row.width = h.names, h.width
		}
		h.sample = append(h.sample, slices.Concat(row.cells, make([]string, row.width-len(row.cells))))
	}
	if width > 1 {
		// Of delimiters that suit as many rows, one that leaves no other inside
		// a cell is best: 1,5;2,5 has two cells and not three.
		h.score = 1000*votes/len(rows)*2000 + min(width, 999)
		if !slices.ContainsFunc(rows[len(rows)-1].cells, func(cell string) bool { return strings.ContainsAny(cell, ";\t|,") && !isNumeric(cell) }) {
			h.score += 1000
		}
	}
	return h, false, nil
}

// isTitle judges the first of some rows, given the table's width and how many
// cells its typical row fills.
func isTitle(rows []sample, width, typical int, top bool) bool {
	r := rows[0]
	// Names straight above numbers are a header, even if most columns have none.
	aboveData := r.width == width && len(rows) > 1 && slices.ContainsFunc(rows[1].cells, isNumeric) && !slices.ContainsFunc(r.cells, isNumeric)
	switch {
	case len(r.cells) > width: // Prose with delimiters in it, or a header whose rows are all short.
		return !top || width == 1
	case 2*r.filled == typical:
		return r.cells[0] != "" && !aboveData && (r.width != width || r.filled == 1)
	}
	return 2*r.filled < typical && !(aboveData && r.filled > 1)
}

// commonWidth returns the width that most rows have, and how many have it. A
// tie goes to the favourite, or else to the later rows.
func commonWidth(rows []sample, favourite int) (width, count int) {
	votes := map[int]int{}
	for _, row := range rows {
		if votes[row.width]++; votes[row.width] >= votes[width] {
			width = row.width
		}
	}
	if votes[favourite] == votes[width] {
		width = favourite
	}
	return width, votes[width]
}

// measureRows decides how many cells a row of this file has. Rows may end with
// a delimiter that the header lacks, or the other way round, but then all do.
// Judged row by row, "Lee, Jr,Oslo," would pass for three cells and a spare
// delimiter, with two of its values in the wrong columns.
func (h *header) measureRows() error {
	h.rowWidth = h.width
	rows, err := h.sampleRows(h.next, 1)
	if len(rows) == 1 && rows[0].width != h.width {
		rows, err = h.sampleRows(h.next, witnesses)
	}
	if errors.Is(err, part.ErrMore) {
		return err
	}
	h.oneMore = !h.implied && !slices.ContainsFunc(rows, func(r sample) bool { return r.width != h.width+1 })
	h.oneMore = h.oneMore && slices.ContainsFunc(rows, func(r sample) bool { return len(r.cells) > h.width })
	if width, _ := commonWidth(rows, h.width); width > h.width || width >= len(h.names) {
		// With a value in any of them, the extra cells are no spare delimiters.
		if !slices.ContainsFunc(rows, func(r sample) bool { return r.width == width && len(r.cells) > h.width }) {
			h.rowWidth = width
		}
	}
	return nil
}

// doubt names the key that skips the first row, if that row is unlike those
// below it as a row of units or a title is. One bad value is not enough, since
// the key would then drop a row of data.
func (h *header) doubt() string {
	var rows []sample
	for t := h.next; len(rows) < witnesses; {
		row, _ := h.sampleRow(&t) // What has been read of the file must do.
		if row == nil {
			break
		}
		rows = append(rows, *row)
	}
	if len(rows) < 2 {
		return ""
	}
	var below [][]string
	for _, row := range rows[1:] {
		below = append(below, row.cells)
	}
	switch first := rows[0]; {
	case h.implied && (2*first.filled <= rows[1].filled && first.width != h.rowWidth || LooksLikeUnits(first.cells, below)):
		return "if this line is above the table, add skip with the number of such lines"
	case !h.implied && LooksLikeUnits(first.cells, below):
		return "if this line holds units, add units: 1"
	}
	return ""
}

// LooksLikeUnits reports whether a row has words, and no number, above each
// column of numbers. A single such word counts only if it is in brackets, or is
// all that the row has.
func LooksLikeUnits(row []string, below [][]string) bool {
	words, filled, bracketed := 0, 0, false
	for i, cell := range row {
		if cell == "" || slices.Contains(placeholders, strings.ToLower(cell)) {
			continue
		}
		numbers, others := 0, 0
		for _, other := range below {
			if i < len(other) && isNumeric(other[i]) {
				numbers++
			} else if i < len(other) && other[i] != "" {
				others++
			}
		}
		switch filled++; {
		case numbers <= others:
		case isNumeric(cell) || isNumeric(strings.TrimLeft(cell, "$€£<>~ ")):
			return false
		default:
			words, bracketed = words+1, bracketed || strings.ContainsAny(cell[:1], "([")
		}
	}
	return words > 1 || words == 1 && (bracketed || filled == 1 && len(row) > 1)
}

// placeholders may stand for no unit, or for no value.
var placeholders = []string{"na", "n/a", "#n/a", "n.a.", "null", "none", "nan", "missing", "unknown", "-", "--", "?", "."}

// isNumeric reports whether a cell is written with what numbers and times are.
func isNumeric(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && strings.Trim(cell, "0123456789+-.,:/ eETZ") == "" && !strings.ContainsAny(cell[:1], "eETZ")
}
