package part

import (
	"bytes"
	"errors"
	"fmt"
)

// Text is a stretch of a file that a [Cutter] works through. A line ends with
// LF, CR LF or a lone CR.
type Text struct {
	Data  []byte
	At    int  // the start of the next record
	Stop  int  // records that start here or later belong to the next part
	Line  int  // line ends before At
	Final bool // Data reaches the end of the file
	Max   int  // the limit on a record's size
}

// Mark is the byte-order mark in UTF-8.
const Mark = "\ufeff"

// ErrMore says that the record at Text.At runs past the end of the data.
var ErrMore = errors.New("the record is not whole")

// Record returns the data up to the furthest that the next record may reach,
// and whether the file ends there. Hiding the rest keeps the outcome for an
// overlong record the same however much of it has been read.
func (t *Text) Record() (data []byte, final bool) {
	if len(t.Data)-t.At > t.Max {
		return t.Data[:t.At+t.Max], false
	}
	return t.Data, t.Final
}

// Unfinished returns the error for a record that does not end within
// [Text.Record].
func (t *Text) Unfinished() error {
	if len(t.Data)-t.At > t.Max {
		return Faultf(t.Line, "the record is longer than the limit of %d bytes; look for a quote or bracket that is never closed, or raise max_record", t.Max)
	}
	return ErrMore
}

// NextLine moves over one line, and returns its place without the line end.
func (t *Text) NextLine() (from, to int, err error) {
	data, final := t.Record()
	to = t.At + LineLength(data[t.At:])
	next, ok := PastLineEnd(data, to, final)
	if !ok {
		return 0, 0, t.Unfinished()
	}
	from, t.At = t.At, next
	t.Line++
	return from, to, nil
}

// LineLength returns the number of bytes before the first line end, or all.
func LineLength(data []byte) int {
	const step = 512 // Bounds the search for LF in a file that has only CR.
	for at := 0; at < len(data); at += step {
		piece := data[at:min(at+step, len(data))]
		lf := bytes.IndexByte(piece, '\n')
		if lf >= 0 {
			piece = piece[:lf]
		}
		if cr := bytes.IndexByte(piece, '\r'); cr >= 0 {
			return at + cr
		}
		if lf >= 0 {
			return at + lf
		}
	}
	return len(data)
}

// PastLineEnd returns the place after the line end, or the end of the data, at
// data[at]. It fails if that depends on what follows the data.
func PastLineEnd(data []byte, at int, final bool) (int, bool) {
	switch {
	case at == len(data):
		return at, final
	case data[at] == '\n':
		return at + 1, true
	case at+1 == len(data):
		return at + 1, final
	case data[at+1] == '\n':
		return at + 2, true
	}
	return at + 1, true
}

// WholeLines returns the length of the lines in data that are sure to be whole.
func WholeLines(data []byte) int {
	for i := len(data); i > 0; i-- {
		if c := data[i-1]; c == '\n' || c == '\r' && i < len(data) {
			return i
		}
	}
	return 0
}

// CountLines returns the number of line ends in data.
func CountLines(data []byte) int {
	n := bytes.Count(data, []byte{'\n'})
	if cr := bytes.Count(data, []byte{'\r'}); cr > 0 {
		n += cr - bytes.Count(data, []byte("\r\n"))
	}
	return n
}

// IsComment reports whether line starts with one of the marks.
func IsComment(line []byte, marks []string) bool {
	for _, mark := range marks {
		if len(line) >= len(mark) && string(line[:len(mark)]) == mark {
			return true
		}
	}
	return false
}

// Stray returns the fault of a line that is no row, if its start shows what it
// is instead, and otherwise nil.
func Stray(line int, text []byte) error {
	for _, kind := range []struct{ mark, what string }{{"#", "a comment"}, {"//", "a comment"}, {"```", "a fence from Markdown"}} {
		if IsComment(text, []string{kind.mark}) {
			return &Fault{Line: line, Message: fmt.Sprintf("the line is no row, and looks like %s; add comment: %q to skip such lines", kind.what, kind.mark), Key: "comment", Value: kind.mark}
		}
	}
	return nil
}

// Unmarked returns the fault of text that starts with NULs between its
// characters, and otherwise nil.
func Unmarked(line int, text []byte) error {
	if start := text[:min(len(text), 64)]; bytes.Count(start, []byte{0}) > len(start)/4 {
		return Faultf(line, "the text is full of NUL bytes, as UTF-16 with no byte-order mark is; add encoding: utf-16le or utf-16be, or format: binary if it is no text")
	}
	return nil
}

// Survey runs look on ever more of the start of f, until it no longer returns
// ErrMore, and then drops what look has moved over. It returns the number of
// lines dropped.
func (f *File) Survey(maxRecord int, look func(*Text) error) (int, error) {
	for size := 4 << 10; ; size *= 4 {
		data, whole := f.Head(size)
		t := &Text{Data: data, Stop: len(data), Final: whole, Max: maxRecord}
		switch err := look(t); {
		case err == nil:
			f.Discard(t.At)
			return t.Line, nil
		case err != ErrMore:
			return 0, err
		case f.Err() != nil:
			return 0, &Fault{Line: CountLines(data), Message: f.Err().Error()}
		case whole || len(data) < size && f.size < 0:
			return 0, &Fault{Line: t.Line, Message: "the file ends inside its header"}
		case size > maxHead:
			return 0, &Fault{Line: t.Line, Message: "no table starts in the first part of the file; check format and skip"}
		}
	}
}

// maxHead bounds what Survey holds in memory.
const maxHead = 1 << 27

// SkipLines moves over n lines, or to the end of the file.
func (t *Text) SkipLines(n int) error {
	for ; n > 0 && !t.Ended(); n-- {
		if _, _, err := t.NextLine(); err != nil {
			return err
		}
	}
	return nil
}

// Ended reports whether the file has no more records.
func (t *Text) Ended() bool { return t.Final && t.At == len(t.Data) }
