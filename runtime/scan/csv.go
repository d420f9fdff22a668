package scan

import (
	"encoding/csv"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A CSVReader is a [csv.Reader] whose records can be read ahead. Its fields
// are those of csv.Reader.
type CSVReader struct {
	Comma            rune
	Comment          rune
	FieldsPerRecord  int
	LazyQuotes       bool
	TrimLeadingSpace bool
	ReuseRecord      bool
	TrailingComma    bool

	standard csv.Reader
	in       *Reader

	// What the standard reader has not seen, and so leaves out of positions.
	skippedLines int
	skippedBytes int64
}

// NewCSVReader is [csv.NewReader].
func NewCSVReader(r io.Reader) *CSVReader {
	in := NewReader(r)
	return &CSVReader{Comma: ',', in: in, standard: *csv.NewReader(in.standard)}
}

// Read is [csv.Reader.Read].
func (r *CSVReader) Read() (record []string, err error) { return r.read(r.ReuseRecord) }

func (r *CSVReader) read(reuse bool) (record []string, err error) {
	s := &r.standard
	s.Comma, s.Comment, s.FieldsPerRecord = r.Comma, r.Comment, r.FieldsPerRecord
	s.LazyQuotes, s.TrimLeadingSpace, s.ReuseRecord = r.LazyQuotes, r.TrimLeadingSpace, reuse
	record, err = s.Read()
	r.FieldsPerRecord = s.FieldsPerRecord
	if parse, ok := err.(*csv.ParseError); ok {
		parse.StartLine += r.skippedLines
		parse.Line += r.skippedLines
	}
	return record, err
}

// ReadAll is [csv.Reader.ReadAll].
func (r *CSVReader) ReadAll() (records [][]string, err error) {
	for {
		record, err := r.read(false)
		if err == io.EOF {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
}

// FieldPos is [csv.Reader.FieldPos].
func (r *CSVReader) FieldPos(field int) (line, column int) {
	line, column = r.standard.FieldPos(field)
	return line + r.skippedLines, column
}

// InputOffset is [csv.Reader.InputOffset].
func (r *CSVReader) InputOffset() int64 { return r.standard.InputOffset() + r.skippedBytes }

var spareRecords sync.Pool

// Rows returns the records that are left as a source. A record that would come
// with an error is declined.
func (r *CSVReader) Rows() source.Source[Records] {
	if r.in == nil {
		return nil
	}
	return newRows[Records](r, r.in.ownTape(), &spareRecords)
}

// format leaves to the script the record that sets FieldsPerRecord.
func (r *CSVReader) format() (format, bool) {
	d := dialect{r.Comma, r.Comment, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace, r.ReuseRecord}
	ok := d.fields != 0 && d.comma != d.comment && separates(d.comma) && (d.comment == 0 || separates(d.comment))
	return format{kind: records, delim: '\n', limit: unlimited, csv: d}, ok && r.in.onTape()
}

// separates reports whether encoding/csv allows c as a comma or comment.
func separates(c rune) bool {
	switch c {
	case 0, '"', '\r', '\n', utf8.RuneError:
		return false
	}
	return utf8.ValidRune(c)
}

func (r *CSVReader) unread() []byte { return r.in.unread() }

func (r *CSVReader) replay(skipped int64, lines int) {
	r.skippedBytes += skipped
	r.skippedLines += lines
	r.in.drop()
	_, _ = r.Read() // the cursor found the record sound
}
