package scan

import (
	"bytes"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/poison"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Records is a cursor over the CSV records of a chunk.
//
// Ordinary records, quoted or not, are read from an index of the window. The
// rest are parsed one at a time, into cells.
type Records struct {
	walk
	cells    []string // one for each field of the run's records
	parsed   bool     // the run is one record, whose fields are in cells
	origin   int      // the place in the index of the run's first field
	need     int
	start    int      // where the run's first record starts
	extended []string // for With
	slab     slab     // for Passing
	spare    []byte   // the current block of unescaped fields
	outgrown poison.Outgrown[byte]
	grid
}

// Need says that Field is asked only for the first n fields, so that the
// others need not be unescaped. They are still checked.
func (r *Records) Need(n int) { r.need = max(n, 1) }

// Over puts the cursor before the first record of data, which is plain CSV with so many fields in each record, or -1 for any.
func (r *Records) Over(data []byte, comma rune, fields int) {
	r.begin(data, format{kind: records, delim: '\n', limit: unlimited, csv: dialect{comma: comma, fields: fields}}, new(source.Declines))
	r.jump(mark{})
}

// Text returns a view of the record as it is spelt, with its end, and with any lines that were skipped before it.
func (r *Records) Text() []byte {
	start, end := r.span()
	return r.data[start:end]
}

// Bare reports that Text is surely what a csv.Writer with the same comma would make of the record. It does not look at the fields.
func (r *Records) Bare() bool { return !r.parsed && r.isBare(r.data) }

// Next moves to the next record that is not declined, and reports whether there is one.
func (r *Records) Next() bool {
	r.at++
	return r.at < r.n || r.more()
}

// Len returns the number of fields in the record.
func (r *Records) Len() int { return len(r.cells) }

// Field returns a view of field i, and panics if there is none.
func (r *Records) Field(i int) string {
	if cell := &r.cells[i]; r.parsed {
		return *cell
	}
	i = (r.origin + r.at*len(r.cells) + i) & (window - 1)
	return r.text[r.starts[i]+r.bias : r.stops[i]]
}

// View returns views of all the fields, in a slice that the next record reuses.
func (r *Records) View() []string {
	if !r.parsed {
		r.fill(r.cells, r.origin+r.at*len(r.cells))
	}
	return r.cells[:len(r.cells):len(r.cells)]
}

// With returns what View does, followed by more strings, in a slice that the next call reuses.
func (r *Records) With(more ...string) []string {
	if len(more) == 0 {
		return r.View()
	}
	r.extended = append(append(r.extended[:0], r.View()...), more...)
	return r.extended
}

// Record returns the record as Read would: it shares nothing with the chunk.
func (r *Records) Record() []string {
	views, size := r.View(), 0
	for _, v := range views {
		size += len(v)
	}
	joined := make([]byte, 0, size)
	record := make([]string, len(views))
	for i, v := range views {
		joined = append(joined, v...)
		record[i] = view(joined[len(joined)-len(v):])
	}
	return record
}

// A slab is the unused end of the memory that some passing records share. It is never used twice.
type slab struct {
	fields []string
	text   []byte
}

const passingFields, passingBytes = 512, 8 << 10

// Passing is Record for a script that keeps no part of it. It is as safe, but would keep its neighbours alive.
func (r *Records) Passing() []string {
	n, first := len(r.cells), r.origin+r.at*len(r.cells)
	if r.parsed || n == 0 {
		return r.Record()
	}
	starts, stops, s := r.starts[first:][:n], r.stops[first:][:n], &r.slab
	if end := int(stops[n-1]); r.hasEscapes && r.nextBit(&r.escapes, int(starts[0]), end) < end {
		return r.Record()
	}
	from := starts[0] + r.bias
	spelt := r.text[from:stops[n-1]]
	if len(s.fields) < n {
		s.fields = make([]string, max(n, passingFields))
	}
	if len(s.text) < len(spelt) {
		s.text = make([]byte, max(len(spelt), passingBytes))
	}
	record, text := s.fields[:n:n], view(s.text[:copy(s.text, spelt)])
	s.fields, s.text = s.fields[n:], s.text[len(text):]
	for i := range record {
		record[i] = text[starts[i]+r.bias-from : stops[i]-from]
	}
	return record
}

// fill sets cells to the fields of the index from first on.
func (r *Records) fill(cells []string, first int) {
	text, bias := r.text, r.bias
	starts, stops := r.starts[first:][:len(cells)], r.stops[first:][:len(cells)]
	for i := range cells {
		cells[i] = text[starts[i]+bias : stops[i]]
	}
	if !r.hasEscapes {
		return
	}
	from, to := int(starts[0]), int(stops[len(cells)-1])
	for at := r.nextBit(&r.escapes, from, to); at < to; {
		i := 0
		for int(stops[i]) <= at {
			i++
		}
		cells[i] = r.unescape(cells[i])
		at = r.nextBit(&r.escapes, int(stops[i]), to)
	}
}

// unescape returns the value of what stands between a field's quotes.
func (r *Records) unescape(s string) string {
	if r.declined == nil || !strings.Contains(s, `""`) && !strings.Contains(s, "\r\n") {
		return s
	}
	if cap(r.spare)-len(r.spare) < len(s) {
		r.outgrown.Add(r.spare)
		r.spare = make([]byte, 0, max(2*cap(r.spare), len(s), 1024))
	}
	out := r.spare[len(r.spare):]
	for i := 0; i < len(s); i++ {
		if i+1 < len(s) && (s[i:i+2] == `""` || s[i:i+2] == "\r\n") {
			i++
		}
		out = append(out, s[i])
	}
	r.spare = r.spare[:len(r.spare)+len(out)]
	return view(out)
}

func (r *Records) poison() {
	r.outgrown.Release(r.spare, poison.Bytes)
	clear(r.cells[:cap(r.cells)])
}

func (r *Records) jump(m mark) {
	r.walk.jump(m)
	r.line, r.lines, r.size = 0, 0, window
	if r.declined != nil {
		r.need, r.spare = unlimited, r.spare[:0]
	}
	// Nothing is known of the record before, unless the count is fixed.
	r.cells = r.cells[:0]
}

// more starts the next run.
func (r *Records) more() bool {
	d := &r.format.csv
	for r.endRun(); r.next < len(r.data); {
		if r.line == r.lines {
			if r.markDue() {
				r.marks = append(r.marks, mark{r.first, r.next, r.tally(r.next)})
			}
			r.build(r.data, r.next, d)
		}
		before := len(r.cells)
		if r.line < r.lines && r.indexed(before) {
			return true
		}
		found, sound := r.parse()
		r.realign(r.next)
		if !found {
			break
		}
		if sound && r.fits(len(r.cells), before) {
			r.n = 1
			return true
		}
		if r.refuse() {
			return true
		}
	}
	return false
}

// fits reports whether a record may have count fields, after one with before.
// A reused record is overwritten only as far as each record reaches, so the
// script must read for itself wherever the count changes.
func (r *Records) fits(count, before int) bool {
	if d := &r.format.csv; d.fields > 0 {
		return count == d.fields
	} else if d.reuse {
		return count == before || before == 0
	}
	return true
}

// indexed makes a run of the next records in the index, if they are ordinary.
func (r *Records) indexed(before int) bool {
	count := r.format.csv.fields
	if count <= 0 {
		count = r.fieldsUpTo(r.ends[r.line]) - r.field
	}
	if !r.fits(count, before) {
		return false
	}
	n, escaped := r.run(count, min(r.need, count))
	if n == 0 {
		return false
	}
	if cap(r.cells) < count {
		r.cells = make([]string, count)
	}
	r.cells, r.n, r.parsed, r.origin, r.start = r.cells[:count], n, escaped, r.field, r.next
	if escaped {
		r.fill(r.cells, r.origin)
	}
	r.line, r.field = r.line+n, r.field+n*count
	r.next = r.base + int(r.ends[r.line-1]) + 1
	return true
}

func (r *Records) span() (start, end int) {
	if r.parsed {
		return r.start, r.next
	}
	line := r.line - r.n + r.at
	if start = r.start; r.at > 0 {
		start = r.base + int(r.ends[line-1]) + 1
	}
	return start, r.base + int(r.ends[line]) + 1
}

// tally counts lines, for the positions in errors.
func (r *Records) tally(pos int) int {
	m := r.lastMark(func(m mark) bool { return m.pos > pos })
	return m.tally + bytes.Count(r.data[m.pos:pos], []byte{'\n'})
}
