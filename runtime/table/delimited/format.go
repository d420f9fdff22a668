// Package delimited reads CSV and its relatives, as people and spreadsheets
// save them.
//
// A cell that starts with the quote runs to the next lone quote, and may hold
// delimiters, line ends and doubled quotes. Elsewhere a quote is an ordinary
// character. Rows with nothing in any cell are skipped, and so are those that
// repeat the header.
package delimited

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A Format describes delimited text. The zero value suits a file with a header.
type Format struct {
	Names    []string // of a file with no header; by default 1, 2, 3...
	NoHeader bool
	Units    int // rows below the header that hold no data
	Skip     int // lines above the table

	Delimiter string // the first to try; " " stands for any run of spaces and tabs
	Quote     string // by default "
	NoQuote   bool
	NoTrim    bool     // spaces around an unquoted cell are part of it
	Comment   []string // if nil, a last row of totals is an error
	Encoding  string
}

// Open finds the file's delimiter and header. It is for package table.
func (f *Format) Open(file *part.File, want *part.Want) (*part.Table, error) {
	if err := file.Decode(f.Encoding); err != nil {
		return nil, err
	}
	var h *header
	lines, err := file.Survey(want.MaxRecord, func(t *part.Text) (err error) {
		h, err = f.findHeader(t, want)
		return err
	})
	if err != nil || h == nil {
		return &part.Table{}, err
	}
	index, err := part.NewNames(h.names).Match(want)
	if err != nil {
		return nil, &part.Fault{Line: h.line, Message: err.Error()}
	}
	l := &layout{syntax: h.syntax, names: h.names, width: h.width, headed: !f.NoHeader, plain: want.Plain}
	if len(h.names) > 1 { // In a single column, a value may well be the column's name.
		l.heading = h.written
	}
	for column, at := range index {
		if at >= 0 {
			l.picks = append(l.picks, pick{column, at})
		}
	}
	records := &part.Records{
		Cutter:  func() part.Cutter { return &cutter{layout: l} },
		Whole:   l.whole,
		Dialect: l.dialect(),
	}
	doubt := "if this line holds units, add units: 1"
	if f.NoHeader {
		doubt = "if this line is above the table, add skip with the number of such lines"
	}
	return &part.Table{
		Doubt: doubt, RefuseTotals: f.Comment == nil,
		Outline: part.Outline{Names: h.names, Delimiter: string(rune(h.delimiter)), Width: h.width, Skip: h.above},
		Index:   index, Lines: lines, Parts: records.Divide(file, want),
	}, nil
}

// A header is the first row of a table, as one delimiter divides it.
type header struct {
	*syntax
	names   []string
	written string // as the file has it, without its line end; empty if the header is implied
	width   int    // of a row, which may end with cells that have no name
	cells   int    // that the first row really has
	line    int
	above   int       // lines up to the last title above the header
	next    part.Text // at the first row of data
	score   int
}

// A sample is one of a file's first rows.
type sample struct {
	cells       []string // without the empty ones at the end
	width       int
	filled      int
	from, after part.Text
}

const (
	// titleRows is how far down a header may be, unless skip says where.
	titleRows = 50
	// witnesses is how many rows must agree where only shapes can decide.
	witnesses = 20
)

// findHeader moves t to the first row of data. It returns nil if there is none.
func (f *Format) findHeader(t *part.Text, want *part.Want) (*header, error) {
	if err := t.SkipLines(f.Skip); err != nil {
		return nil, err
	}
	delimiters := []byte(f.Delimiter + ",;\t|")
	hint := *t
	if from, to, err := hint.NextLine(); err != nil {
		return nil, err
	} else if line := t.Data[from:to]; len(line) == len("sep=;") && string(line[:4]) == "sep=" { // As Excel reads it.
		delimiters, *t = line[4:], hint
	}

	var best *header
	var refusal error
	for i, delimiter := range delimiters {
		if slices.Contains(delimiters[:i], delimiter) {
			continue
		}
		h, sure, err := f.headerWith(f.syntax(delimiter), *t, want)
		if errors.Is(err, part.ErrMore) || sure && err != nil {
			return nil, err
		}
		if refusal == nil {
			refusal = err
		}
		if h != nil && (best == nil || sure || h.score > best.score) {
			best = h
		}
		if sure || i == 0 && f.Delimiter != "" && h != nil && h.cells > 1 {
			break
		}
	}
	if best == nil {
		return nil, refusal
	}
	*t = best.next
	for range f.Units {
		if _, err := best.sample(t); err != nil {
			return nil, err
		}
	}
	return best, nil
}

// headerWith looks for the header as s reads the file. It is sure if it has
// found all that is known about the columns.
func (f *Format) headerWith(s *syntax, t part.Text, want *part.Want) (h *header, sure bool, err error) {
	wanted := len(want.Columns) + len(want.Others)
	byShape := f.NoHeader && f.Names == nil || !f.NoHeader && wanted == 0
	var rows []sample
	start := t
	for len(rows) < titleRows+witnesses {
		row, err := s.sample(&t)
		if errors.Is(err, part.ErrMore) || err != nil && rows == nil {
			return nil, false, err
		}
		if row == nil {
			break
		}
		if rows = append(rows, *row); byShape {
			continue
		}
		if f.NoHeader {
			h = f.implied(s, start, row)
			return h, len(row.cells) <= len(f.Names) && row.width >= len(f.Names), nil
		}
		score := part.NewNames(row.cells).Count(want)
		if h == nil || score > h.score {
			h = named(s, rows, score)
		}
		if score == wanted {
			return h, true, checkTitles(rows)
		}
		if len(rows) == titleRows {
			break
		}
	}
	switch {
	case rows == nil:
		return nil, false, nil
	case !byShape && h.score > 0 && want.Partial:
		return h, false, checkTitles(rows[:1+slices.IndexFunc(rows, func(r sample) bool { return r.from.Line == h.line })])
	case !byShape:
		return h, false, nil
	}

	// The table has the width that most rows have, and starts with a full row.
	votes, width := map[int]int{}, 0
	for _, row := range rows {
		if votes[row.width]++; votes[row.width] >= votes[width] {
			width = row.width
		}
	}
	first := 0
	if !f.NoHeader {
		most := 0
		for _, row := range rows {
			if row.width == width {
				most = max(most, row.filled)
			}
		}
		first = max(slices.IndexFunc(rows, func(r sample) bool {
			return len(r.cells) <= width && (2*r.filled > most || 2*r.filled == most && r.cells[0] == "")
		}), 0)
		h = named(s, rows[:first+1], 0)
	} else {
		h = f.implied(s, start, &rows[0])
	}
	h.score = 0
	if width > 1 {
		h.score = 1000*votes[width]/len(rows)*1000 + min(width, 999)
	}
	return h, false, nil
}

// named takes the last of rows for a header.
func named(s *syntax, rows []sample, score int) *header {
	row := rows[len(rows)-1]
	h := &header{syntax: s, names: row.cells, width: row.width, cells: row.width, line: row.from.Line, next: row.after, score: score}
	h.written = string(bytes.TrimRight(row.from.Data[row.from.At:row.after.At], "\r\n"))
	if len(rows) > 1 {
		h.above = rows[len(rows)-2].after.Line
	}
	return h
}

// implied makes the header of a file that is said to have none. If the first
// row has the columns' names after all, it is not data.
func (f *Format) implied(s *syntax, start part.Text, first *sample) *header {
	h := &header{syntax: s, names: f.Names, width: len(f.Names), cells: first.width, line: first.from.Line, next: start, score: first.width}
	if f.Names == nil {
		h.width = first.width
		for i := range first.width {
			h.names = append(h.names, strconv.Itoa(i+1))
		}
	} else if slices.EqualFunc(first.cells, f.Names, func(a, b string) bool { return part.Fold(a) == part.Fold(b) }) {
		h.next = first.after
	}
	return h
}

// checkTitles refuses to pass over rows above the header that look like data.
func checkTitles(rows []sample) error {
	head := rows[len(rows)-1]
	for _, row := range rows[:len(rows)-1] {
		if row.width == head.width && 2*row.filled > head.filled && head.width > 1 {
			return part.Faultf(row.from.Line, "this row looks like data, but the header is below it, on line %d; if the rows above the header are titles, add skip: %d",
				head.from.Line+1, head.from.Line)
		}
	}
	return nil
}

// sample reads the next row that is not blank, or returns nil at the end.
func (s *syntax) sample(t *part.Text) (*sample, error) {
	for !t.Ended() {
		from := *t
		cells, err := s.record(t, nil)
		if err != nil {
			return nil, err
		}
		row := &sample{width: len(cells), from: from, after: *t}
		for i, c := range cells {
			text := s.text(t.Data[c.From:c.To])
			if row.cells = append(row.cells, text); text != "" {
				row.filled++
				cells = cells[:i+1]
			}
		}
		if row.filled > 0 {
			row.cells = row.cells[:len(cells)]
			return row, nil
		}
	}
	return nil, nil
}
