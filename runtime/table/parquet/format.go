// Package parquet reads Parquet files, a row group at a time, and only the
// columns that are wanted. In messages, a row's number stands where a line's
// would.
//
// A value inside a group is the column named by its path, such as user.id. A
// list, a map or a whole group becomes JSON text, so that one set of rules
// converts what either format nests.
//
// The library parquet-go gives the footer, the codecs and the encodings. Pages
// are read here, straight into typed slices.
package parquet

import (
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/makeparallel/makeparallel/runtime/table/internal/jsoncell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A Format describes Parquet, whose files say all there is to know.
type Format struct{}

// Open reads the file's footer. It is for package table.
func (*Format) Open(file *part.File, _ *part.Want) (*part.Table, error) {
	content, err := file.Whole()
	if err != nil {
		return nil, err
	}
	table := &part.Table{Outline: part.Outline{Nested: true}}
	var f *parquet.File
	var columns []*node
	err = guard(func() (err error) {
		if f, err = parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err == nil {
			columns = flatten(newGroup(f.Root()), "", &table.Outline, nil)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("not a whole Parquet file (%w); check format and compression, or fetch or write the file again", err)
	}
	table.Select = func(selection part.Selection) part.Parts {
		groups := &rowGroups{left: f.Metadata().RowGroups, selected: &selected{content, make([]*node, len(selection.Index))}}
		for i, at := range selection.Index {
			if at >= 0 {
				groups.columns[i] = columns[at]
			}
		}
		return groups
	}
	return table, nil
}

// guard turns the library's panics on damaged input into errors.
func guard(do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	return do()
}

// selected is what is to be read from one file.
type selected struct {
	content *io.SectionReader
	columns []*node // by the batch's; nil where none is to be read
}

type rowGroups struct {
	*selected
	left []format.RowGroup
}

func (g *rowGroups) Sequential() bool { return false }

func (g *rowGroups) Next() part.Part {
	if len(g.left) == 0 {
		return nil
	}
	next := &rowGroup{g.selected, &g.left[0]}
	g.left = g.left[1:]
	return next
}

type rowGroup struct {
	*selected
	*format.RowGroup
}

func (g *rowGroup) Release() {}

// A reader takes one column of a row group into batches.
type reader interface {
	// ready returns how many rows the next batch may have: at least one.
	ready() (int, error)
	read(out *part.Column, rows int) error
	close()
}

var nestedDialect = jsoncell.Dialect(false)

func (g *rowGroup) Read(_ int64, b *part.Batch, emit func() error) (part.Extent, error) {
	readers := make([]reader, len(g.columns))
	for i, n := range g.columns {
		if n == nil {
			continue
		} else if n.column != nil {
			readers[i] = openChunk(g, n.column)
		} else {
			readers[i] = newAssembler(g, n)
		}
		defer readers[i].close()
	}
	rows, at, column := int(g.NumRows), 0, 0
	fill := func() error {
		b.Len = min(rows-at, len(b.Lines))
		for i, r := range readers {
			if column = i; r != nil {
				n, err := r.ready()
				if b.Len = min(b.Len, n); err != nil {
					return err
				}
			}
		}
		for i, r := range readers {
			if column = i; r != nil {
				if err := r.read(&b.Columns[i], b.Len); err != nil {
					return err
				}
			}
		}
		return nil
	}
	for ; at < rows; at += b.Len {
		if err := guard(fill); err != nil {
			// The group's first row is named, since batches differ in size.
			return part.Extent{}, part.Faultf(0, "column %s: the row group that starts here is damaged (%v); fetch or write the file again", g.columns[column].name, err)
		}
		for i := range b.Lines[:b.Len] {
			b.Lines[i] = at + i
		}
		if err := emit(); err != nil {
			return part.Extent{}, err
		}
	}
	return part.Extent{Lines: rows, Bytes: int(g.TotalCompressedSize)}, nil
}
