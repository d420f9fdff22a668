package table

import (
	"cmp"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// This file is for drafting descriptions, which looks at files as they are.
// Generated code uses none of it.

type (
	// An Outline is what the start of a file shows.
	Outline = part.Outline
	// A Type is what a file declares a column to hold.
	Type = part.Type
	// A TypeKind is the outermost form of a Type.
	TypeKind = part.TypeKind
	// A Column is one column of a block, before any conversion.
	Column = part.Column
	// A Fault is something wrong with a file. Errors from reading wrap one.
	Fault = part.Fault
)

// The kinds of [Type].
const (
	TextType    = part.TextType
	BytesType   = part.BytesType
	IntType     = part.IntType
	FloatType   = part.FloatType
	DecimalType = part.DecimalType
	BoolType    = part.BoolType
	TimeType    = part.TimeType
	ListType    = part.ListType
	MapType     = part.MapType
	GroupType   = part.GroupType
	NullType    = part.NullType
)

// The forms in which a [Column] may hold its values.
const (
	CellStorage  = part.Cells
	IntStorage   = part.Ints
	UintStorage  = part.Uints
	FloatStorage = part.Floats
)

// Head returns up to n bytes from the start of a file's content, and the name of
// its compression. Damage after the first byte is left for reading to report.
func Head(path string, decoders []Decoder, n int) (content []byte, compression string, err error) {
	file, err := part.Open(path, decoders)
	if err != nil {
		return nil, "", locate(path, 0, err)
	}
	defer file.Close()
	if content, _ = file.Head(n); len(content) == 0 && file.Err() != nil {
		return nil, "", locate(path, 0, file.Err())
	}
	return content[:min(len(content), n)], file.Compression, nil
}

// Outlines returns the outline of each of the source's files, with no help from its fields.
func (s *Source[T]) Outlines() ([]Outline, error) {
	paths, err := Expand(s.Variable, s.Files)
	if err != nil {
		return nil, err
	}
	r := s.newReading(nil, false)
	outlines, errs := make([]Outline, len(paths)), make([]error, len(paths))
	pool.Each(len(paths), func(i int) { outlines[i], errs[i] = r.outline(paths[i]) })
	return outlines, cmp.Or(errs...)
}

// Raw returns a field's column. The next block reuses it.
func (b *Block) Raw(field int) *Column { return b.columns[field].Column }

// Line returns a row's line, counted from some line above the block.
func (b *Block) Line(row int) int { return b.batch.Lines[row] }

// Alike reports whether two names are taken for one column's, provided that no
// file has both. If nested, a point in a name leads into a group.
func Alike(a, b string, nested bool) bool { return names.Alike(a, b, nested) }
