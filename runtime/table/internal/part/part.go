// Package part is the contract between package table and the file formats. A
// format names a file's columns, divides the file into parts that can be read
// side by side, and gives a part's cells in batches, column by column. It
// converts nothing, and does not decide which column a field takes.
package part

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
)

// A Format reads one kind of file.
type Format interface {
	// Open reads as much of f as it takes to name its columns.
	Open(f *File, want *Want) (*Table, error)
}

// Want says what is needed from each file.
type Want struct {
	// Names are the columns to expect, by which a header is told from the titles
	// above it. A file may lack any of them. It is nil if none is known.
	Names   *names.Set
	Outline bool // give Outline.Names, even where that takes reading rows
	Plain   bool // take no short cut: this reading is the reference

	Size      int // of a part, in bytes
	MaxRecord int // in bytes
}

// A Table is an open file.
type Table struct {
	Outline
	Lines int // before the first part

	// Select returns the parts that cut the selected columns. It is called at
	// most once, and is nil if the file has no rows.
	Select func(Selection) Parts
	// Doubt may be nil. It returns advice for an error on the first line of the
	// first part, or "" unless that line looks like something other than a row.
	Doubt func() string
	// RefuseTotals makes it an error for the last row to be labelled as a total.
	RefuseTotals bool
}

// An Outline is what the start of a file shows.
type Outline struct {
	Names []string // the columns; nil for an empty file
	Types []*Type  // of each, if the file declares them
	// Nested says that a point in a name leads into a group, as in user.id.
	Nested bool
	// Keyed says that each row names its own columns. Names then has only those
	// of the first rows, and only if Want.Outline is set.
	Keyed bool

	// The rest is for delimited text.
	Delimiter string
	Line      int        // of the header, counted from one
	Titles    int        // lines up to the last that was passed over above the header
	Sample    [][]string // the header and the first rows, if no name was found
}

// A Type is what a file declares a column to hold.
type Type struct {
	Kind   TypeKind
	Digits int      // of a decimal
	Parts  []*Type  // a list's element; a map's key and value; a group's members
	Names  []string // of a group's members
}

// A TypeKind is the outermost form of a [Type].
type TypeKind uint8

// The kinds of type.
const (
	TextType TypeKind = iota
	BytesType
	IntType
	FloatType
	DecimalType
	BoolType
	TimeType
	ListType
	MapType
	GroupType
	NullType // of a column that can only be null
)

// A Selection says which of a file's columns go to each column of a batch.
type Selection struct {
	// Index gives each batch column's place among Outline.Names. A negative one
	// is not cut.
	Index []int

	// Takers stands in for the places in a Keyed table. It returns the batch
	// columns that take the key with this path.
	Takers func(path string) ([]int, error)
	// Leads reports whether any column may take a key inside the one with this path.
	Leads func(path string) bool
}

// Parts divides a file. Calls do not overlap.
type Parts interface {
	// Next returns the next part, or nil after the last.
	Next() Part
	// Sequential reports whether Next does a large share of the work, as it
	// does when it decompresses. Only other files can then use idle workers.
	Sequential() bool
}

// Guess, given to [Part.Read], asks the part to find its own start.
const Guess = -1

// A Part is a run of rows that any worker can read.
type Part interface {
	// Read fills b and calls emit, again and again, until the rows run out or
	// emit returns an error, which Read then returns. It begins at from, which
	// is Guess or the previous part's Extent.To. Nothing that it emits or
	// returns counts unless Extent.From equals that To; if not, it is called
	// again.
	Read(from int64, b *Batch, emit func() error) (Extent, error)
	// Release says that Read will not be called again.
	Release()
}

// An Extent says what a part covered. Parts that never guess leave From and To
// zero, and the first part of any file starts at zero.
type Extent struct {
	From, To int64
	Lines    int // or records, if the format has no lines
	Bytes    int // roughly, for statistics
}

// A Fault is something wrong with a file.
type Fault struct {
	Line    int // from zero, counted from the start of the part, or of the file for Open
	Message string
	// Key and Value are the line of a description that most likely cures the
	// fault, if one does. The message names them too.
	Key, Value string
}

func (f *Fault) Error() string { return f.Message }

// Faultf returns a fault with a formatted message.
func Faultf(line int, format string, args ...any) error {
	return &Fault{Line: line, Message: fmt.Sprintf(format, args...)}
}

// List quotes the first few names for a message.
func List(names []string) string {
	const most = 30
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Show(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}

// Show quotes a value for a message, and shortens a long one.
func Show(value string) string {
	const most = 60
	if len(value) > most {
		return strconv.Quote(strings.ToValidUTF8(value[:most], "")) + "..."
	}
	return strconv.Quote(value)
}
