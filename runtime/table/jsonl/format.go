// Package jsonl reads rows that are JSON objects: one on each line, or all in an
// array, or one after another and indented.
//
// A key is a column, and null or an absent key is a missing value. A value in
// a nested object is the column named by its path, such as user.id. Tokens are
// found by package syntax alone.
package jsonl

import (
	"bytes"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
	"github.com/makeparallel/makeparallel/runtime/table/internal/jsoncell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
	"github.com/makeparallel/makeparallel/runtime/table/internal/transcode"
)

// A Format describes JSON rows.
type Format struct {
	Skip     int // lines above the first row
	Comment  []string
	Encoding transcode.Encoding

	// WholeRows gives the file one column, "row", that holds each row's JSON.
	// Rows are then not checked, since the caller will go over them.
	WholeRows bool
}

// A framing is how a file's rows follow each other.
type framing uint8

const (
	lines    framing = iota // one on each line
	indented                // with only white space between them
	array                   // with commas between them, in brackets
)

// An outline has the keys of so many rows, or of so many bytes if that is less.
const outlineRows, outlineBytes = 1000, 1 << 20

var dialect = jsoncell.Dialect(true)

// Open finds the first row. It is for package table.
func (f *Format) Open(file *part.File, want *part.Want) (*part.Table, error) {
	if err := transcode.Apply(file, f.Encoding); err != nil {
		return nil, err
	}
	table := &part.Table{Outline: part.Outline{Nested: true, Keyed: !f.WholeRows}}
	var frame framing
	var err error
	table.Lines, err = file.Survey(want.MaxRecord, func(t *part.Text) (err error) {
		if frame, err = f.findFirst(t); err == nil && want.Outline && !f.WholeRows {
			table.Names, err = f.names(*t, frame)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if f.WholeRows {
		table.Names = []string{"row"}
	}
	table.Select = func(selection part.Selection) part.Parts {
		records := &part.Records{
			Cutter: func() part.Cutter { return &cutter{Format: f, Selection: selection, framing: frame} },
			Whole:  part.WholeLines, Dialect: dialect,
		}
		if frame != lines {
			records.InTurn, records.Whole = true, func(data []byte) int { return syntax.LastObject(view(data)) }
		}
		return records.Divide(file, want)
	}
	return table, nil
}

// findFirst moves t to the first row, and tells the framing from how that starts.
func (f *Format) findFirst(t *part.Text) (framing, error) {
	if err := t.SkipLines(f.Skip); err != nil {
		return 0, err
	}
	for !t.Ended() {
		// An array is often one line, and longer than any record may be.
		if s := view(t.Data); syntax.Peek(s, syntax.Space(s, t.At)) == '[' {
			at, err := pastEmptyArrays(s, syntax.Space(s, t.At), t.Final)
			if err == nil {
				t.At, t.Line = at, t.Line+part.CountLines(t.Data[t.At:at])
			} else if err != part.ErrMore {
				err = part.Faultf(t.Line+part.CountLines(t.Data[t.At:at]), "%s", explain(s, at, err, "file"))
			}
			return array, err
		}
		after := *t
		from, to, err := after.NextLine()
		if err != nil {
			return 0, err
		}
		if line := bytes.TrimRight(t.Data[from:to], " \t"); f.isRow(line) {
			if err := part.Unmarked(t.Line, line); err != nil {
				return 0, err
			}
			if bytes.ContainsAny(line[len(line)-1:], "{[,") && !bytes.HasSuffix(line, []byte("},")) {
				t.At = syntax.Space(view(t.Data), from)
				return indented, nil
			}
			break
		}
		*t = after
	}
	return lines, nil
}

// names lists the paths of the keys in the first rows, objects included. Damage
// ends the list, and is left for reading to report in its turn.
func (f *Format) names(t part.Text, frame framing) (names []string, err error) {
	c := &cutter{Format: f, framing: frame}
	seen := map[string]bool{} // Two keys may differ only in their escapes.
	c.Takers = func(path string) ([]int, error) {
		if !seen[path] {
			seen[path], names = true, append(names, path)
		}
		return nil, nil
	}
	c.Leads = func(string) bool { return true }
	for b, start := part.NewBatch(0, outlineRows), t.At; err == nil && !t.Ended() && !b.Full() && t.At-start < outlineBytes; {
		t.Stop = t.At + 1
		if err = c.Cut(&t, b); err == part.ErrMore {
			return nil, err
		}
	}
	return names, nil
}

func (f *Format) isRow(line []byte) bool {
	return syntax.Space(view(line), 0) < len(line) && !part.IsComment(line, f.Comment)
}

// view returns data as a string, which must not be kept.
func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
