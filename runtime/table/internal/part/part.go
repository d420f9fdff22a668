// Package part is the contract between package table and the file formats. A
// format divides a file into parts that can be read side by side, and gives a
// part's cells in batches, column by column. It converts nothing.
package part

import "fmt"

// A Format reads one kind of file.
type Format interface {
	// Open reads as much of f as it takes to find the wanted columns.
	Open(f *File, want *Want) (*Table, error)
}

// Want says what is needed from each file.
type Want struct {
	Columns []string // the columns to cut, in the order of a batch
	Others  []string // columns that must be there, but are not cut
	Partial bool     // any of them may be absent
	Plain   bool     // take no short cut: this reading is the reference

	Size      int // of a part, in bytes
	MaxRecord int // in bytes
}

// A Table is an open file.
type Table struct {
	Outline
	Index []int  // each wanted column's place among Names; negative if absent
	Lines int    // before the first part
	Doubt string // added to an error on the first line of the first part, which may be no row
	// RefuseTotals makes it an error for the last row to be labelled as a total.
	RefuseTotals bool
	Parts        Parts // nil if there are no rows
}

// An Outline is what the start of a file shows.
type Outline struct {
	Names     []string // the columns; nil for an empty file
	Delimiter string   // of delimited text
	Width     int      // cells in a row of it, counting those at the end that have no name
	Skip      int      // lines above the table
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
}

func (f *Fault) Error() string { return f.Message }

// Faultf returns a fault with a formatted message.
func Faultf(line int, format string, args ...any) error {
	return &Fault{line, fmt.Sprintf(format, args...)}
}
