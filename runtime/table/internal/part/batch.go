package part

import "time"

// Rows is the usual capacity of a batch: few enough that the rows' text is
// still in the cache when it is converted.
const Rows = 500

// A Batch holds the wanted cells of some consecutive rows.
type Batch struct {
	Len     int
	Lines   []int // each row's line in the part; its length is the capacity
	Columns []Column
}

// NewBatch returns an empty batch with room for the cells of so many rows.
func NewBatch(columns, rows int) *Batch {
	b := &Batch{Lines: make([]int, rows), Columns: make([]Column, columns)}
	for i := range b.Columns {
		b.Columns[i].Cells = make([]Cell, rows)
	}
	return b
}

// Full reports whether the batch has no room for another row.
func (b *Batch) Full() bool { return b.Len == len(b.Lines) }

// A Storage is the form in which a column's values arrive.
type Storage uint8

// Each storage uses the field of [Column] with its name, and all but Cells use Null.
const (
	Cells Storage = iota
	Ints
	Uints
	Floats
	Bools
	Times
)

// A Column is one column of a batch.
type Column struct {
	Storage Storage

	Data    []byte
	Cells   []Cell
	Dialect *Dialect

	Null   []bool
	Ints   []int64
	Uints  []uint64
	Floats []float64
	Bools  []bool
	Times  []time.Time
	Timing Timing
}

// A Timing says what a column's Times stand for.
type Timing uint8

// All but instants are given as if the clock showed UTC.
const (
	Instants Timing = iota
	WallClocks
	Dates
)

// Store makes the column hold values of one storage.
func (c *Column) Store(s Storage) {
	c.Storage = s
	room(&c.Null, len(c.Cells))
	switch s {
	case Ints:
		room(&c.Ints, len(c.Cells))
	case Uints:
		room(&c.Uints, len(c.Cells))
	case Floats:
		room(&c.Floats, len(c.Cells))
	case Bools:
		room(&c.Bools, len(c.Cells))
	case Times:
		room(&c.Times, len(c.Cells))
	}
}

func room[T any](s *[]T, n int) {
	if *s == nil {
		*s = make([]T, n)
	}
}

// A Cell is a range of its column's Data, quotes and all. An empty range is a
// missing value.
type Cell struct{ From, To uint32 }

// A Dialect says how to get from a cell to its text.
type Dialect struct {
	Trim     bool                // spaces around a cell are dropped
	Quote    byte                // a cell that starts with it is quoted; zero if none is
	Unquote  func(string) string // takes a whole quoted cell
	Unescape func(string) string // takes any other cell; nil if there are no escapes
	Typed    bool                // quotes mark a string, so that "" is not missing, and numbers have one spelling
	Nulls    bool                // Null marks the missing values, so that an empty cell is ""
	Base64   bool                // bytes are written as text in base 64

	// Items appends the items of the list or object in a cell, and says which it
	// is: '[' or '{', or zero for neither. It is nil if no cell can be one.
	Items func(data string, cell Cell, items []Item) ([]Item, byte)
	Inner *Dialect // of the items
}

// An Item is an element of a list, which has no key, or a member of an object.
// Its cells are ranges of the same data as its container's.
type Item struct{ Key, Value Cell }
