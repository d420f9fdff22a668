// Package fixed reads text whose columns are at the same place on every line.
//
// Places count characters, not bytes. A line may end early, as it does once
// an editor has trimmed it; the cells beyond its end are missing.
package fixed

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
	"github.com/makeparallel/makeparallel/runtime/table/internal/transcode"
)

// A Format describes fixed-width text.
type Format struct {
	Columns  []Column
	NoHeader bool
	Units    int  // lines below the header that hold no data
	Skip     int  // lines above the table
	NoTrim   bool // spaces around a cell are part of it
	Comment  []string
	Encoding transcode.Encoding
}

// A Column is a range of a line's characters, counted from zero.
type Column struct {
	Name          string
	Offset, Width int
}

// Open moves over the file's header. It is for package table.
func (f *Format) Open(file *part.File, want *part.Want) (*part.Table, error) {
	if err := transcode.Apply(file, f.Encoding); err != nil {
		return nil, err
	}
	table := new(part.Table)
	for _, c := range f.Columns {
		table.Names = append(table.Names, c.Name)
	}
	var err error
	if table.Lines, err = file.Survey(want.MaxRecord, f.skipHeader); err != nil {
		return nil, err
	}
	table.Select = func(selection part.Selection) part.Parts {
		c := &cutter{Format: f, index: selection.Index}
		records := &part.Records{Cutter: func() part.Cutter { return c }, Whole: part.WholeLines, Dialect: new(part.Dialect)}
		return records.Divide(file, want)
	}
	return table, nil
}

func (f *Format) skipHeader(t *part.Text) error {
	if err := t.SkipLines(f.Skip); err != nil || f.NoHeader {
		return err
	}
	for !t.Ended() {
		from, to, err := t.NextLine()
		if err != nil {
			return err
		}
		if line := t.Data[from:to]; f.isRow(line) {
			if !f.isHeader(line) {
				return part.Faultf(t.Line-1, "the header has none of the columns' names; add header: false, and if this line is no data, skip: %d", t.Line)
			}
			return t.SkipLines(f.Units)
		}
	}
	return nil
}

func (f *Format) isRow(line []byte) bool {
	return len(bytes.TrimLeft(line, " \t")) > 0 && !part.IsComment(line, f.Comment)
}

// isHeader keeps a first row of data from being dropped unseen. A narrow
// column's name is often cut short.
func (f *Format) isHeader(line []byte) bool {
	for _, c := range f.Columns {
		from, to := c.place(line, false)
		name, text := names.Fold(c.Name), names.Fold(string(line[from:to]))
		if text == name || len(text) >= 3 && strings.HasPrefix(name, text) {
			return true
		}
	}
	return false
}

// place returns the column's bytes in a line.
func (c Column) place(line []byte, ascii bool) (from, to int) {
	if ascii {
		return min(c.Offset, len(line)), min(c.Offset+c.Width, len(line))
	}
	from = advance(line, 0, c.Offset)
	return from, advance(line, from, c.Width)
}

func advance(line []byte, at, characters int) int {
	for ; characters > 0 && at < len(line); characters-- {
		_, size := utf8.DecodeRune(line[at:])
		at += size
	}
	return at
}

type cutter struct {
	*Format
	index []int // see [part.Selection]
}

func (c *cutter) Cut(t *part.Text, b *part.Batch) error {
	for t.At < t.Stop && !b.Full() {
		before := *t
		start, end, err := t.NextLine()
		if err != nil {
			return err
		}
		line := t.Data[start:end]
		if !c.isRow(line) {
			continue
		}
		tabs := !c.NoTrim && bytes.IndexByte(line, '\t') >= 0
		var bits byte
		for _, b := range line {
			bits |= b
		}
		for i, at := range c.index {
			if at < 0 {
				continue
			}
			column := c.Columns[at]
			from, to := column.place(line, bits < utf8.RuneSelf)
			// A tab that stands for several spaces draws the next column's text into this one.
			if tabs && bytes.IndexByte(bytes.Trim(line[from:to], " \t"), '\t') >= 0 {
				*t = before
				return part.Faultf(t.Line, "column %s: %s holds a tab, so the columns may be out of place; turn tabs into spaces with expand, or add trim: false if each is one character",
					column.Name, part.Show(string(line[from:to])))
			}
			for !c.NoTrim && from < to && line[from] == ' ' {
				from++
			}
			for !c.NoTrim && from < to && line[to-1] == ' ' {
				to--
			}
			b.Columns[i].Cells[b.Len] = part.Cell{From: uint32(start + from), To: uint32(start + to)}
		}
		b.Lines[b.Len] = t.Line - 1
		b.Len++
	}
	return nil
}
