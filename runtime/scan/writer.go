package scan

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// A record is encoded ahead as a line: the comma that was assumed, and then what a [csv.Writer] with that comma writes.
// The line loses nothing, so if the guess was wrong the record is taken out again for the standard writer.

type csvWriterFields struct {
	Comma   rune
	UseCRLF bool
	w       *bufio.Writer
}

var fieldsOfCSVWriter = imitate.Mirror[csvWriterFields, csv.Writer]()

// CommaOf returns the comma with which to encode records for w, which may be nil.
func CommaOf(w *csv.Writer) byte {
	if w == nil || w.Comma >= utf8.RuneSelf || !separates(w.Comma) {
		return ','
	}
	return byte(w.Comma)
}

// AppendRecord appends to dst the line for a record.
func AppendRecord(dst []byte, comma byte, record []string) []byte {
	if dst = append(dst, comma); len(record) == 0 {
		return append(dst, '\n')
	}
	for _, field := range record {
		if !NeedsQuotes(field, comma) {
			dst = append(append(dst, field...), comma)
			continue
		}
		dst = append(dst, '"')
		for i := range len(field) {
			if dst = append(dst, field[i]); field[i] == '"' {
				dst = append(dst, '"')
			}
		}
		dst = append(dst, '"', comma)
	}
	dst[len(dst)-1] = '\n'
	return dst
}

// NeedsQuotes reports whether a [csv.Writer] quotes a field.
func NeedsQuotes(field string, comma byte) bool {
	for i := range len(field) {
		if c := field[i]; c == comma || c <= '"' && (c == '"' || c == '\n' || c == '\r') {
			return true
		}
	}
	return StartsOddly(field)
}

// StartsOddly reports whether it does so even if the field has no comma, quote or end of a line.
func StartsOddly(field string) bool {
	return field != "" && (field[0]-'!' >= utf8.RuneSelf-'!' || field[0] == '\\') && isOdd(field)
}

func isOdd(field string) bool {
	first, _ := utf8.DecodeRuneInString(field)
	return unicode.IsSpace(first) || field == `\.`
}

// WriteRecord is [csv.Writer.Write] for the record of a line. A line that fits the writer's buffer fills and flushes
// it just as its fields would, one by one, so the output sees the same writes.
func WriteRecord(w *csv.Writer, line []byte) error {
	comma, text := line[0], line[1:]
	fields := fieldsOfCSVWriter(w)
	if fields == nil || w.Comma != rune(comma) || len(text) > fields.w.Size() {
		return w.Write(recordOf(text, comma))
	}
	if w.UseCRLF {
		if text = text[:len(text)-1]; bytes.ContainsAny(text, "\r\n") {
			return w.Write(recordOf(line[1:], comma))
		}
		_, _ = fields.w.Write(text) // An error stays in the buffer.
		text = crlf
	}
	_, err := fields.w.Write(text)
	return err
}

// ToRecords returns the sink of the lines that [WriteRecord] is given for w, which may be nil.
func ToRecords(w *csv.Writer) func() (io.Writer, string) {
	return func() (io.Writer, string) {
		if fields := fieldsOfCSVWriter(w); fields != nil && !w.UseCRLF && w.Comma == rune(CommaOf(w)) {
			return fields.w, string(w.Comma)
		}
		return nil, ""
	}
}

var crlf = []byte("\r\n")

// recordOf undoes AppendRecord. No fields and one empty field are written alike.
func recordOf(text []byte, comma byte) (record []string) {
	var field []byte
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && quoted && text[i+1] == '"':
			field = append(field, c)
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == comma || c == '\n'):
			record, field = append(record, string(field)), field[:0]
		default:
			field = append(field, c)
		}
	}
	return record
}
