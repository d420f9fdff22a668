// Package binary reads files of equally long records. In messages, a record's
// number stands where a line's would.
package binary

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A Format is a view of a binary file.
type Format struct {
	Columns    []Column
	HeaderSize int // bytes before the first record
	RecordSize int
}

// A Column is a range of a record's bytes.
type Column struct {
	Name          string
	Offset, Width int
	Kind          Kind
	BigEndian     bool
}

// A Kind says what a column's bytes mean.
type Kind uint8

// The kinds.
const (
	Text  Kind = iota // up to the first NUL, without spaces around it
	Int               // two's complement, of 1, 2, 4 or 8 bytes
	Uint              // of 1, 2, 4 or 8 bytes
	Float             // IEEE 754, of 4 or 8 bytes
	Bool              // one byte, true unless zero
)

// Open moves over the file's header. It is for package table.
func (f *Format) Open(file *part.File, want *part.Want) (*part.Table, error) {
	table := new(part.Table)
	for _, c := range f.Columns {
		table.Names = append(table.Names, c.Name)
	}
	if head, _ := file.Head(f.HeaderSize); len(head) >= f.HeaderSize {
		file.Discard(f.HeaderSize)
	} else if err := file.Err(); err != nil {
		return nil, err
	} else if len(head) > 0 {
		return nil, fmt.Errorf("the file has %d bytes, but header_size is %d; check that it is whole", len(head), f.HeaderSize)
	}
	table.Select = func(selection part.Selection) part.Parts {
		c := &cutter{size: f.RecordSize, columns: f.Columns, index: selection.Index}
		records := &part.Records{
			Cutter:  func() part.Cutter { return c },
			Whole:   func(data []byte) int { return len(data) - len(data)%f.RecordSize },
			Dialect: &part.Dialect{Trim: true},
			Stride:  f.RecordSize,
		}
		return records.Divide(file, want)
	}
	return table, nil
}

type cutter struct {
	size    int
	columns []Column
	index   []int // see [part.Selection]
}

func (c *cutter) Cut(t *part.Text, b *part.Batch) error {
	rows := min((t.Stop-t.At)/c.size, len(b.Lines))
	if rows == 0 && t.Final {
		return part.Faultf(t.Line, "the last record has %d of its %d bytes; check record_size and header_size, and that the file is whole", t.Stop-t.At, c.size)
	} else if rows == 0 {
		return part.ErrMore
	}
	for i, at := range c.index {
		if at >= 0 {
			c.columns[at].cut(&b.Columns[i], t.Data, t.At+c.columns[at].Offset, c.size, rows)
		}
	}
	for i := range rows {
		b.Lines[i] = t.Line + i
	}
	b.Len, t.At, t.Line = rows, t.At+rows*c.size, t.Line+rows
	return nil
}

// cut takes the column's values from data[at], data[at+stride], and so on.
func (c Column) cut(out *part.Column, data []byte, at, stride, rows int) {
	out.Store([...]part.Storage{Text: part.Cells, Int: part.Ints, Uint: part.Uints, Float: part.Floats, Bool: part.Bools}[c.Kind])
	spare := uint(64 - 8*c.Width)
	for i := 0; i < rows; i, at = i+1, at+stride {
		raw := data[at : at+c.Width]
		if c.Kind == Text {
			raw, _, _ = bytes.Cut(raw, []byte{0})
			out.Cells[i] = part.Cell{From: uint32(at), To: uint32(at + len(raw))}
			continue
		}
		var word uint64
		switch c.Width {
		case 1:
			word = uint64(raw[0])
		case 2:
			word = uint64(binary.LittleEndian.Uint16(raw))
		case 4:
			word = uint64(binary.LittleEndian.Uint32(raw))
		default:
			word = binary.LittleEndian.Uint64(raw)
		}
		if c.BigEndian {
			word = bits.ReverseBytes64(word) >> spare
		}
		switch {
		case c.Kind == Int:
			out.Ints[i] = int64(word<<spare) >> spare
		case c.Kind == Uint:
			out.Uints[i] = word
		case c.Kind == Bool:
			out.Bools[i] = word != 0
		case c.Width == 4:
			out.Floats[i] = float64(math.Float32frombits(uint32(word)))
		default:
			out.Floats[i] = math.Float64frombits(word)
		}
	}
}
