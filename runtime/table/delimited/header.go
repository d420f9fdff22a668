package delimited

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A header is the first row of a table, as one delimiter divides it.
type header struct {
	*syntax
	names   []string
	implied bool   // the description names the columns, and the file does not
	written string // as the file has it, without its line end, if a row that repeats it is to be skipped
	width   int    // its cells, of which the last may have no name
	line    int
	titles  int       // lines up to the last title above it
	next    part.Text // at the first row of data
	sample  [][]string

	rowWidth int  // cells in each row; those beyond width are empty
	oneMore  bool // the first rows have a value beyond the header's last cell

	score int  // ranks the delimiters; zero if nothing speaks for this one
	split bool // the delimiter divides the first row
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
	// witnesses is how many rows are asked where only shapes can decide.
	witnesses = 20
	// sampleBytes ends a sample of very long rows early.
	sampleBytes = 1 << 20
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
	} else if err := part.Unmarked(t.Line, line); err != nil {
		return nil, err
	}

	var h *header
	var err error
	if f.NoHeader && f.Names != nil {
		h, err = f.best(delimiters, *t, f.impliedHeader)
	} else if !f.NoHeader && want.Names != nil {
		wanted := newWanted(want.Names)
		h, err = f.best(delimiters, *t, func(s *syntax, t part.Text) (*header, bool, error) { return f.headerByNames(s, t, wanted) })
	}
	if h == nil && err == nil {
		h, err = f.best(delimiters, *t, f.headerByShape)
	}
	if start := t.Data[t.At:]; h == nil && err != nil && err != part.ErrMore && part.IsComment(start, []string{`{"`, `[{`}) {
		return nil, part.Faultf(t.Line, "the file looks like JSON; add format: jsonl")
	} else if h == nil {
		return nil, err
	}
	*t = h.next
	for range f.Units {
		if _, err := h.sampleRow(t); err != nil {
			return nil, err
		}
	}
	h.next = *t
	return h, h.measureRows()
}

// best looks for a header with each delimiter, until a search is sure of its result.
func (f *Format) best(delimiters []byte, t part.Text, search func(*syntax, part.Text) (h *header, sure bool, err error)) (*header, error) {
	var best *header
	var refusal error
	for i, delimiter := range delimiters {
		if slices.Contains(delimiters[:i], delimiter) {
			continue
		}
		h, sure, err := search(f.syntax(delimiter), t)
		if errors.Is(err, part.ErrMore) || sure && err != nil {
			return nil, err
		}
		if refusal == nil {
			refusal = err
		}
		if h != nil && (best == nil || sure || h.score > best.score) {
			best = h
		}
		if sure || i == 0 && f.Delimiter != "" && h != nil && h.split {
			break
		}
	}
	if best == nil || best.score == 0 && refusal != nil && !best.implied {
		return nil, refusal
	}
	return best, nil
}

// wanted is the names that a header is known by.
type wanted struct {
	*names.Set
	numbered map[string]bool // those such as X#2
}

func newWanted(set *names.Set) wanted {
	w := wanted{Set: set}
	for _, name := range set.Names {
		if strings.Contains(name.Text, "#") {
			if w.numbered == nil {
				w.numbered = map[string]bool{}
			}
			w.numbered[name.Text] = true
		}
	}
	return w
}

// number renames the cells that are wanted by their number: X#2 is the second
// cell named X, and #1 the first with no name.
func (w wanted) number(cells []string, width int) []string {
	if w.numbered == nil {
		return cells
	}
	renamed, counts, end := slices.Concat(cells, make([]string, width-len(cells))), map[string]int{}, len(cells)
	for _, cell := range cells {
		counts[cell] = 0
	}
	for i, cell := range renamed {
		counts[cell]++
		name := cell + "#" + strconv.Itoa(counts[cell])
		if _, taken := counts[name]; w.numbered[name] && !taken {
			renamed[i], end = name, max(end, i+1)
		}
	}
	return renamed[:end]
}

// count returns how many of the names are among the cells. A number that no
// name comes with is no sign of a header, since any empty cell has one.
func (w wanted) count(cells []string) (found int, named bool) {
	for i, at := range w.Assign(cells, false) {
		if at >= 0 {
			found, named = found+1, named || !w.numbered[w.Names[i].Text] || cells[at][0] != '#'
		}
	}
	return found, named
}

// headerByNames takes the first row that has the most of the wanted names. It
// is sure if that has them all, and gives nil if no row has any.
func (f *Format) headerByNames(s *syntax, t part.Text, w wanted) (h *header, sure bool, err error) {
	var rows []sample
	var at int
	for len(rows) < titleRows {
		row, err := s.sampleRow(&t)
		if errors.Is(err, part.ErrMore) || err != nil && rows == nil {
			return nil, false, err
		}
		if row == nil {
			break
		}
		rows = append(rows, *row)
		candidate := f.headerAt(s, rows)
		candidate.names = w.number(candidate.names, candidate.width)
		score, named := w.count(candidate.names)
		if (named || score == len(w.Names)) && (h == nil || score > h.score || score == h.score && isRemark(rows[at]) && at == len(rows)-2) {
			h, at, candidate.score = candidate, len(rows)-1, score
		}
		// A comment may well list the columns just above the header.
		if h != nil && h.score == len(w.Names) && (!isRemark(rows[at]) || at < len(rows)-1) {
			break
		}
	}
	if h == nil {
		return nil, false, nil
	}
	if err := checkTitles(rows[:at+1]); err != nil {
		return nil, h.score == len(w.Names), err
	}
	return h, h.score == len(w.Names), nil
}

// isRemark reports whether a row starts as comments usually do.
func isRemark(row sample) bool { return row.from.Data[row.from.At] == '#' }

// headerAt takes the last of rows for a header.
func (f *Format) headerAt(s *syntax, rows []sample) *header {
	row := rows[len(rows)-1]
	h := &header{syntax: s, names: row.cells, width: row.width, split: row.width > 1, line: row.from.Line, next: row.after}
	if len(h.names) > 1 { // In a single column, a value may well be the column's name.
		h.written = string(bytes.TrimRight(row.from.Data[row.from.At:row.after.At], "\r\n"))
	}
	if len(rows) > 1 {
		h.titles = rows[len(rows)-2].after.Line
	}
	switch {
	case f.RowNames == "":
	case h.names[0] == "": // As R's write.csv has it; write.table leaves out the cell.
		h.names = slices.Concat([]string{f.RowNames}, h.names[1:])
	default:
		h.names, h.width = slices.Concat([]string{f.RowNames}, h.names), h.width+1
	}
	return h
}

// impliedHeader makes the header of a file that is said to have none. If the
// first row has the columns' names after all, it is not data.
func (f *Format) impliedHeader(s *syntax, t part.Text) (h *header, sure bool, err error) {
	first, err := s.sampleRow(&t)
	if first == nil {
		return nil, false, err
	}
	h = &header{syntax: s, names: f.Names, implied: true, width: len(f.Names), split: first.width > 1, line: first.from.Line, next: first.from, score: first.width}
	if slices.EqualFunc(first.cells, f.Names, func(a, b string) bool { return a == b || names.Fold(a) != "" && names.Fold(a) == names.Fold(b) }) {
		h.next = first.after
	}
	return h, len(first.cells) <= len(f.Names) && first.width >= len(f.Names), nil
}

// checkTitles refuses to pass over rows above the header that look like data.
func checkTitles(rows []sample) error {
	head := rows[len(rows)-1]
	for _, row := range rows[:len(rows)-1] {
		if row.width == head.width && 2*row.filled > head.filled && (head.width > 1 || isNumeric(row.cells[0])) && !isRemark(row) {
			return part.Faultf(row.from.Line, "this row looks like data, but the header is below it, on line %d; if the rows above the header are titles, add skip: %d",
				head.from.Line+1, head.from.Line)
		}
	}
	return nil
}

// sampleRow reads the next row that is not blank, or returns nil at the end.
func (s *syntax) sampleRow(t *part.Text) (*sample, error) {
	for !t.Ended() {
		from := *t
		cells, err := s.record(t, nil)
		if err != nil {
			return nil, err
		}
		row := &sample{width: len(cells), cells: make([]string, len(cells)), from: from, after: *t}
		end := 0
		for i, c := range cells {
			if row.cells[i] = s.text(t.Data[c.From:c.To]); row.cells[i] != "" {
				row.filled, end = row.filled+1, i+1
			}
		}
		if row.cells = row.cells[:end]; row.filled > 0 {
			return row, nil
		}
	}
	return nil, nil
}

// sampleRows reads up to n rows. A fault after the first ends them, and is left
// for the cutter to report in its turn.
func (s *syntax) sampleRows(t part.Text, n int) (rows []sample, err error) {
	for start := t.At; len(rows) < n && (len(rows) < 3 || t.At-start < sampleBytes); {
		row, err := s.sampleRow(&t)
		if errors.Is(err, part.ErrMore) || err != nil && rows == nil {
			return nil, err
		}
		if row == nil {
			break
		}
		rows = append(rows, *row)
	}
	return rows, nil
}
