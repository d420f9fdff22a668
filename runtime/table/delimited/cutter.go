package delimited

import (
	"bytes"
	"fmt"
	"math/bits"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/simd"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A layout says how to cut one file's rows.
type layout struct {
	*header
	picks []pick
	plain bool
}

// A pick takes a row's cell to a batch's column.
type pick struct{ column, cell int }

// A cutter takes ordinary rows from bitmaps, and leaves each of the others to
// [syntax.record].
type cutter struct {
	*layout
	cells []part.Cell
	// A file in which few rows are ordinary is not worth the bitmaps. After a
	// window that gave none, wait rows go without, and that number doubles.
	wait, penalty int
}

func (c *cutter) Cut(t *part.Text, b *part.Batch) error {
	var w *window
	if !c.plain && c.delimiter != ' ' {
		w = windows.Get().(*window)
		defer windows.Put(w)
	}
	for t.At < t.Stop && !b.Full() {
		if w != nil && c.wait == 0 {
			taken, err := c.cutWindow(w, t, b)
			if err != nil {
				return err
			}
			if taken > 0 {
				if c.penalty = 0; b.Len+taken > len(b.Lines) {
					return nil // Much of another window would be scanned twice.
				}
				continue
			}
			c.wait, c.penalty = c.penalty+1, min(2*c.penalty+1, 1024)
			continue
		}
		c.wait = max(c.wait-1, 0)
		if err := c.cutRecord(t, b); err != nil {
			return err
		}
	}
	return nil
}

// cutRecord takes one record, whatever its form.
func (c *cutter) cutRecord(t *part.Text, b *part.Batch) error {
	after := *t
	cells, err := c.record(&after, c.cells[:0])
	if err != nil {
		return err
	}
	c.cells = cells
	filled := len(cells)
	for filled > 0 && c.skipSpaces(t.Data[:cells[filled-1].To], int(cells[filled-1].From)) == int(cells[filled-1].To) {
		filled--
	}
	if filled > 0 && !c.isHeading(t.Data[t.At:after.At]) {
		for filled > c.width && c.text(t.Data[cells[filled-1].From:cells[filled-1].To]) == "" {
			filled--
		}
		if len(cells) != c.rowWidth || filled > c.width {
			return c.misshapen(t.Line, t.Data[t.At:after.At], len(cells))
		}
		for _, p := range c.picks {
			b.Columns[p.column].Cells[b.Len] = cells[p.cell]
		}
		b.Lines[b.Len] = t.Line
		b.Len++
	}
	*t = after
	return nil
}

// isHeading reports whether a record is the header again, as where files have been joined end to end.
func (l *layout) isHeading(record []byte) bool {
	// Only a byte-order mark and a line end may be added.
	if uint(len(record)-len(l.written)) > uint(len(part.Mark+"\r\n")) || l.written == "" {
		return false
	}
	return string(bytes.TrimRight(bytes.TrimPrefix(record, []byte(part.Mark)), "\r\n")) == l.written
}

// misshapen says why a record has the wrong number of cells, as far as it shows.
func (c *cutter) misshapen(line int, record []byte, cells int) error {
	if stray := part.Stray(line, record); stray != nil {
		return stray
	}
	if !c.backslash && bytes.Contains(record, []byte{'\\', c.delimiter}) && cells > c.rowWidth {
		return unescaped(line, fmt.Sprintf("the row has %d cells, not %d, and a backslash before %q", cells, c.rowWidth, c.delimiter))
	}
	source := "the header has"
	if c.implied {
		source = "there should be"
	}
	switch {
	case cells < len(c.names):
		return part.Faultf(line, "column %s: the row ends before it, with %d of the %d cells that %s; complete the row, or list its start under comment",
			c.names[cells], cells, len(c.names), source)
	case cells == c.width+1 && c.oneMore:
		return &part.Fault{Line: line, Key: "row_names", Value: "row", Message: fmt.Sprintf(
			"the row has %d cells, but the header has %d, and so have the other first rows; if they start with row names, as R writes them, add row_names: row, and otherwise put quotes around any cell that holds %q",
			cells, c.width, c.delimiter)}
	case cells < c.rowWidth:
		return part.Faultf(line, "the row has %d cells, but the file's first rows have %d, with a %q at their end; complete the row, or put quotes around any cell of theirs that holds one",
			cells, c.rowWidth, c.delimiter)
	case cells == c.rowWidth:
		return part.Faultf(line, "the row has a value beyond the %d cells that %s; put quotes around any cell that holds %q", c.width, source, c.delimiter)
	case c.rowWidth != c.width:
		source = "the file's first rows have"
	}
	return part.Faultf(line, "the row has %d cells, but %s %d; put quotes around any cell that holds %q", cells, source, c.rowWidth, c.delimiter)
}

// windowSize keeps a window's text and positions in the first-level cache.
const windowSize = 8 << 10

// A window holds the bitmaps and positions of some text that starts a record.
type window struct {
	ends, marks, quotes, returns, odd [windowSize / simd.Block]uint64
	endAt, markAt                     [windowSize]uint16
}

var windows = sync.Pool{New: func() any { return new(window) }}

// scan finds the LFs that end records (ends), those and the delimiters (marks),
// and whatever only [syntax.record] can judge (odd). It reports whether
// anything is odd, and whether there is a CR.
func (w *window) scan(text []byte, s *syntax) (odd, returns bool) {
	n := simd.Words(len(text))
	simd.Mask(w.ends[:], text, '\n', '\n')
	simd.Mask(w.marks[:], text, s.delimiter, s.delimiter)
	returns = simd.Mask(w.returns[:], text, '\r', '\r')
	quotes := s.quote != 0 && simd.Mask(w.quotes[:], text, s.quote, s.quote)
	for i := range w.marks[:n] {
		w.marks[i] |= w.ends[i]
	}
	escapes := s.backslash && simd.Mask(w.odd[:], text, '\\', '\\')
	if !returns && !quotes && !escapes {
		return false, false
	}
	if !escapes {
		clear(w.odd[:n])
	}
	if !quotes {
		clear(w.quotes[:n])
	}
	// Each carry is the previous word's top bit.
	var inCarry, returnCarry, closeCarry, seen uint64
	markCarry := uint64(1)
	for i := range n {
		quote, mark, end, cr := w.quotes[i], w.marks[i], w.ends[i], w.returns[i]
		inside := simd.PrefixParity(quote) ^ -inCarry
		opening, closing := quote&inside, quote&^inside
		afterClosing := closing<<1 | closeCarry
		bad := opening &^ (mark<<1 | markCarry | afterClosing) // A quote inside a cell.
		bad |= afterClosing &^ (mark | quote | cr)             // Text after a closing quote.
		bad |= inside & end                                    // A record of several lines.
		bad |= (cr<<1 | returnCarry) &^ end                    // A lone CR.
		bad |= w.odd[i]                                        // A backslash.
		inCarry, markCarry, returnCarry, closeCarry = inside>>63, mark>>63, cr>>63, closing>>63
		w.marks[i], w.ends[i], w.odd[i] = mark&^inside, end&^inside, bad
		seen |= bad
	}
	return seen != 0, returns
}

// nextOdd returns the first odd place from at on, or windowSize.
func (w *window) nextOdd(at, size int) int {
	for i := at / simd.Block; i < simd.Words(size); i++ {
		word := w.odd[i]
		if i == at/simd.Block {
			word &= ^uint64(0) << (at % simd.Block)
		}
		if word != 0 {
			return i*simd.Block + bits.TrailingZeros64(word)
		}
	}
	return windowSize
}

// cutWindow takes the records that end within a window from t.At, and returns
// how many of them were ordinary.
func (c *cutter) cutWindow(w *window, t *part.Text, b *part.Batch) (int, error) {
	base := t.At
	text := t.Data[base:min(base+windowSize, len(t.Data))]
	anyOdd, returns := w.scan(text, c.syntax)
	words := simd.Words(len(text))
	ends := w.endAt[:simd.Positions(w.endAt[:], w.ends[:words])]
	marks := w.markAt[:simd.Positions(w.markAt[:], w.marks[:words])]

	// A blank row or a comment shows by its first byte, or by its length.
	var suspect [256]bool
	suspect[' '], suspect['\t'], suspect['\r'], suspect['\n'] = true, true, true, true
	for _, mark := range c.comment {
		suspect[mark[0]] = true
	}

	var opening byte
	if c.written != "" {
		opening = c.written[0]
	}

	odd := windowSize
	if anyOdd {
		odd = w.nextOdd(0, len(text))
	}
	width, spare, taken := c.rowWidth, c.rowWidth-c.width, 0
	start, mark := 0, 0
	for len(ends) > 0 && t.At < t.Stop && !b.Full() {
		// Ordinary rows come in runs, which are checked first and cut afterwards.
		run, at, stop := ends[:min(len(ends), len(b.Lines)-b.Len)], start, t.Stop-base
		rows := 0
		for last := mark + width - 1; rows < len(run); rows, last = rows+1, last+width {
			end := int(run[rows])
			if at >= stop || last >= len(marks) || int(marks[last]) != end || odd <= end {
				break
			}
			if spare > 0 && !isBare(text[marks[last-spare]:end], spare) {
				break
			}
			first := text[at]
			if (suspect[first] || first == c.delimiter) && !c.hasData(text[at:end]) ||
				(first == opening || first == part.Mark[0]) && c.isHeading(text[at:end]) {
				break
			}
			at = end + 1
		}
		if rows > 0 {
			c.cutRun(b, text, base, start, marks[mark:mark+rows*width], returns)
			for i := range b.Lines[b.Len : b.Len+rows] {
				b.Lines[b.Len+i] = t.Line + i
			}
			b.Len, taken, t.Line = b.Len+rows, taken+rows, t.Line+rows
			ends, start, mark, t.At = ends[rows:], at, mark+rows*width, base+at
			continue
		}

		if err := c.cutRecord(t, b); err != nil {
			return taken, err
		}
		// If it ended where the bitmaps say, they are right about what follows.
		if start = int(ends[0]) + 1; t.At != base+start {
			break
		}
		for marks[mark] != ends[0] {
			mark++
		}
		mark, ends = mark+1, ends[1:]
		if anyOdd {
			odd = w.nextOdd(start, len(text))
		}
	}
	return taken, nil
}

// isBare reports whether the end of a line has nothing but its so many delimiters.
func isBare(end []byte, delimiters int) bool {
	return len(end) == delimiters || len(end) == delimiters+1 && end[delimiters] == '\r'
}

// hasData reports whether a line is neither blank nor a comment.
func (c *cutter) hasData(line []byte) bool {
	for _, b := range line {
		if b != c.delimiter && b != '\r' && !c.isSpace(b) {
			return !part.IsComment(line, c.comment)
		}
	}
	return false
}

// cutRun adds the cells of ordinary rows, given the mark after each cell.
func (c *cutter) cutRun(b *part.Batch, text []byte, base, start int, marks []uint16, returns bool) {
	width, offset := c.rowWidth, uint32(base)
	rows := len(marks) / width
	for _, p := range c.picks {
		cells, i, at := b.Columns[p.column].Cells[b.Len:][:rows], 0, p.cell
		if at == 0 {
			cells[0] = part.Cell{From: offset + uint32(start), To: offset + uint32(marks[0])}
			i, at = 1, width
		}
		for ; i < len(cells); i, at = i+1, at+width {
			cells[i] = part.Cell{From: offset + uint32(marks[at-1]) + 1, To: offset + uint32(marks[at])}
		}
		if returns && p.cell == width-1 {
			for i := range cells {
				if text[cells[i].To-offset-1] == '\r' {
					cells[i].To--
				}
			}
		}
	}
}
