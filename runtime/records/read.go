package records

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/internal/outlet"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/scan"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// ReadAll is r.ReadAll, for an input that must not be read ahead. If any columns are given, in rising order, the fields of
// the others may be left empty.
func ReadAll(r *csv.Reader, columns ...int) (Table, error) { return read(r, false, columns) }

// ReadAhead is [ReadAll] on every core.
func ReadAhead(r *csv.Reader, columns ...int) (Table, error) { return read(r, true, columns) }

func read(r *csv.Reader, ahead bool, columns []int) (Table, error) {
	defer func(reuse bool) { r.ReuseRecord = reuse }(r.ReuseRecord)
	r.ReuseRecord = false

	s := &sheet{comma: ','}
	if r.Comma < utf8.RuneSelf {
		s.comma = byte(r.Comma)
	}
	l := &loader{sheet: s, sameComma: r.Comma == rune(s.comma), columns: columns}
	var loose gatherer // the records that the reader itself gives
	l.lines.Init(l.reduce, func(part *load) {
		if loose.kept = append(append(loose.flush(), part.pieces...), stash.Import(part.away)...); part.odd {
			s.odd.Store(true)
		}
	})
	open := func() stage.Source[scan.Records] {
		if !ahead {
			return nil
		}
		return scan.RecordRows(r)
	}
	run := stage.Start(reading, open, l.prepare, &l.lines)
	if ranks.Job != nil && ranks.Job.Guest(reading.Name) != nil {
		run.Travel(l)
	}
	for line := []byte(nil); ; loose.add(line) {
		if run.Ready() {
			run.Commit()
		}
		record, err := r.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			run.Leave()
			return Table{}, err
		}
		blank(record, columns)
		line = s.appendLine(line[:0], record)
	}
	s.pieces, s.fields = loose.flush(), max(r.FieldsPerRecord, -1)
	return Table{all: s, count: countOf(s.pieces)}, nil
}

var reading = stage.Loop{Name: "csv.Reader.ReadAll", Cost: 200, Isolated: true}

// A loader is the stage that reads a sheet.
type loader struct {
	*sheet
	sameComma bool
	columns   []int
	guest     bool // it works for rank 0, and its lines stay on this rank
	lines     stage.Reduce[[]byte, load]
}

// A load is the lines of some rows, on rank 0 or away.
type load struct {
	pieces []piece
	away   []stash.Address
	odd    bool
}

func (l *loader) prepare(rows *scan.Records, out *stage.Batch) {
	entries := l.lines.In(out)
	var spelt []byte
	for rows.Next() {
		line := rows.Text()
		if l.sameComma && !blanks(rows.Len(), l.columns) && rows.Bare() {
			*entries.Add(rows.Row()) = line
			continue
		}
		record := rows.View()
		if blanked := blank(record, l.columns); blanked || !l.sameComma || !isPlain(line, record) {
			if cap(spelt)-len(spelt) < 2*len(line) {
				spelt = make([]byte, 0, max(2*len(line), 8<<10))
			}
			line = l.appendLine(spelt[len(spelt):], record)
			spelt = spelt[:min(len(spelt)+len(line), cap(spelt))]
		}
		*entries.Add(rows.Row()) = line
	}
}

func (l *loader) reduce(rows [][]byte, part *load) {
	var g gatherer
	for _, line := range rows {
		g.add(line)
	}
	if part.pieces = g.flush(); l.guest {
		*part = load{away: stash.Export(part.pieces), odd: l.odd.Load()}
	}
}

// Fixed implements stage.Traveller.
func (l *loader) Fixed() (string, []any) {
	return reading.Name, []any{&l.comma, &l.sameComma, &l.columns}
}

// HostTables returns the guest by which the other ranks of a cluster read tables, and write them.
func HostTables() *stage.Guest {
	l := &loader{sheet: new(sheet), guest: true}
	l.lines.Init(l.reduce, nil)
	g := stage.Host(l, reading, l.prepare, &l.lines)
	g.Do = outlet.Attend
	return g
}

// blanks reports whether emptying the fields that are not in the columns would save more than spelling the line again costs.
func blanks(fields int, columns []int) bool { return columns != nil && 3*len(columns) <= 2*fields }

// blank empties those fields, if that pays.
func blank(record []string, columns []int) (changed bool) {
	if !blanks(len(record), columns) {
		return false
	}
	for i := range record {
		if len(columns) > 0 && columns[0] == i {
			columns = columns[1:]
		} else {
			record[i] = ""
		}
	}
	return true
}

// isPlain reports whether line is the record's fields and commas, and a line feed, and no field needs quotes.
func isPlain(line []byte, record []string) bool {
	size := len(record)
	for _, field := range record {
		if size += len(field); scan.StartsOddly(field) {
			return false
		}
	}
	return size == len(line) && line[size-1] == '\n' && bytes.IndexByte(line, '"') < 0 && bytes.IndexByte(line, '\r') < 0
}

// appendLine spells a record as csv.Writer does, except where csv.Reader would not give the same record back.
func (s *sheet) appendLine(line []byte, record []string) []byte {
	if len(record) == 1 && record[0] == "" { // An empty line would be skipped.
		s.odd.Store(true)
		return append(line, "\"\"\n"...)
	}
	for _, field := range record {
		if !scan.NeedsQuotes(field, s.comma) {
			line = append(append(line, field...), s.comma)
			continue
		}
		if strings.Contains(field, "\r\n") { // One carriage return would be dropped.
			s.odd.Store(true)
			field = strings.ReplaceAll(field, "\r\n", "\r\r\n")
		}
		line = append(line, '"')
		for part := range strings.SplitAfterSeq(field, `"`) {
			line = append(append(line, part...), '"') // That doubles a quote or, after the last part, closes the field.
		}
		line = append(line, s.comma)
	}
	line[len(line)-1] = '\n'
	return line
}

// collect returns the table as a new slice.
func (t Table) collect() [][]string {
	all, _ := scan.ReadAll(t.Reader())
	return all
}
