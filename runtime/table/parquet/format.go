// Package parquet reads Parquet files, a row group at a time, and only the
// columns that are wanted. In messages, a row's number stands where a line's
// would.
//
// A value inside a group is the column named by its path, such as user.id.
// Lists and maps may be in the file, but cannot be read.
package parquet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A Format describes Parquet, whose files say all there is to know.
type Format struct{}

// Open reads the file's footer. It is for package table.
func (*Format) Open(file *part.File, want *part.Want) (*part.Table, error) {
	content, err := file.Whole()
	if err != nil {
		return nil, err
	}
	var f *parquet.File
	err = guard(func() (err error) {
		f, err = parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("not a whole Parquet file (%w); check format and compression, or fetch or write the file again", err)
	}

	table := new(part.Table)
	all := columnsOf(f.Root(), nil)
	for _, c := range all {
		if !c.Repeated() && c.Leaf() {
			table.Names = append(table.Names, nameOf(c))
			continue
		}
		for _, name := range want.Columns {
			if part.Fold(name) == part.Fold(nameOf(c)) {
				return nil, fmt.Errorf(`column %s holds lists or maps, which no field can take; tag the field csv:"-"`, nameOf(c))
			}
		}
	}
	all = slices.DeleteFunc(all, func(c *parquet.Column) bool { return c.Repeated() || !c.Leaf() })
	if table.Index, err = part.NewNames(table.Names).Match(want); err != nil {
		return nil, err
	}
	groups := &groups{left: f.RowGroups(), columns: make([]*parquet.Column, len(table.Index))}
	for i, at := range table.Index {
		if at >= 0 {
			groups.columns[i] = all[at]
		}
	}
	table.Parts = groups
	return table, nil
}

// columnsOf appends the leaves below a group, and the lists and maps.
func columnsOf(group *parquet.Column, found []*parquet.Column) []*parquet.Column {
	for _, c := range group.Columns() {
		if c.Leaf() || c.Repeated() || len(c.Columns()) == 1 && c.Columns()[0].Repeated() {
			found = append(found, c)
		} else {
			found = columnsOf(c, found)
		}
	}
	return found
}

func nameOf(c *parquet.Column) string { return strings.Join(c.Path(), ".") }

// guard turns the library's panics on damaged input into errors.
func guard(do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	return do()
}

type groups struct {
	left    []parquet.RowGroup
	columns []*parquet.Column // by the batch's; nil where the file lacks one
}

func (g *groups) Sequential() bool { return false }

func (g *groups) Next() part.Part {
	if len(g.left) == 0 {
		return nil
	}
	next := &group{g.left[0], g.columns}
	g.left = g.left[1:]
	return next
}

type group struct {
	parquet.RowGroup
	columns []*parquet.Column
}

func (g *group) Release() {}

func (g *group) Read(_ int64, b *part.Batch, emit func() error) (part.Extent, error) {
	readers := make([]*reader, len(g.columns))
	for i, c := range g.columns {
		if c != nil {
			readers[i] = &reader{group: g.RowGroup, column: c}
			defer readers[i].close()
		}
	}
	values := make([]parquet.Value, len(b.Lines))
	rows := int(g.NumRows())
	for at := 0; at < rows; at += b.Len {
		b.Len = min(rows-at, len(b.Lines))
		for i := range b.Len {
			b.Lines[i] = at + i
		}
		for i, r := range readers {
			if r == nil {
				continue
			}
			if err := guard(func() error { return r.read(&b.Columns[i], values[:b.Len]) }); err != nil {
				// The group's first row is named, since batches differ in size.
				return part.Extent{}, part.Faultf(0, "column %s: the row group that starts here is damaged (%v); fetch or write the file again", nameOf(r.column), err)
			}
		}
		if err := emit(); err != nil {
			return part.Extent{}, err
		}
	}
	return part.Extent{Lines: rows}, nil
}
