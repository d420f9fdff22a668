// Package datadesc reads data descriptions: the YAML files that say which
// files fill which of a script's variables. docs/data.md is the reference for
// the keys, and schema.json says the same to editors.
//
// A Description that Load returns is consistent in itself. Whether it suits a
// script is the compiler's question, and whether it suits the files is the
// running program's.
package datadesc

import (
	"go/token"
	"slices"
)

// A Description lists the described variables of one script.
type Description struct {
	Sources []*Source // in the order written
}

// A Source says what fills one variable.
type Source struct {
	Pos  token.Position
	Name string // the script's variable

	Files       []string // patterns, with their ${VARIABLES} unexpanded
	Format      Format
	Compression []Compression // the decoders to link; content decides which one runs
	ByColumns   bool          // the files hold different columns of the same rows
	Reader      *Reader       // set if the script has its own reading functions
	SplitBy     []string      // no value of these columns is in two files
	FileColumn  string        // names an added column that holds each row's file
	Columns     []*Column     // in the order written

	// How text is divided into cells.
	Header    bool
	RowNames  string   // names a first column that the header leaves out
	Units     int      // rows below the header that hold no data
	Skip      int      // lines above the table
	Delimiter string   // empty: found from the file
	Quote     string   // empty: no character is special
	Backslash bool     // a backslash escapes the character after it
	Comment   []string // lines that start with one of these are no rows; nil unless the key is given
	Trim      bool     // spaces around an unquoted cell are not part of it
	Encoding  string   // empty: UTF-8, or what a byte-order mark says
	MaxRecord int      // in bytes; zero: the runtime's default

	// How cells are spelt.
	Missing   []string
	Decimal   string // empty: a point
	Thousands string // empty: digits are not grouped
	Zone      string // of times that name none; empty: UTC

	// The view of a binary file.
	HeaderSize int
	RecordSize int
}

// FileColumns returns the columns that are not partitions.
func (s *Source) FileColumns() []*Column {
	return slices.DeleteFunc(slices.Clone(s.Columns), func(c *Column) bool { return c.Partition })
}

// A Format is a way to store rows in a file.
type Format string

// The formats. A source with a Reader has none.
const (
	CSV     Format = "csv"
	Fixed   Format = "fixed"
	JSONL   Format = "jsonl"
	Parquet Format = "parquet"
	Binary  Format = "binary"
)

// A Compression is a way in which a whole file is compressed.
type Compression string

// The compressions.
const (
	Gzip  Compression = "gzip"
	Zstd  Compression = "zstd"
	Bzip2 Compression = "bzip2"
)

// A Reader names the script's own reading functions.
type Reader struct {
	Pos   token.Position
	Parts string // divides the work
	Read  string // reads one part
}

// A Column describes one column of a source.
type Column struct {
	Pos     token.Position
	Name    string
	Type    Type     // empty if the script's field decides
	Layout  string   // of a time, in the notation of package time, or a Unix unit
	Zone    string   // overrides the source's
	Missing []string // besides the source's

	Decimal, Thousands string // if either is set, both override the source's
	Partition          bool   // its value is in the name of a folder, as key=value

	// The place in a record: characters of fixed-width text, or bytes of a
	// binary record, counted from zero.
	Offset    int
	Width     int
	BigEndian bool
}

// A Type is what a column holds: one of the types below or, in a
// binary record, a number type with its size, such as uint16.
type Type string

// The types that have no size.
const (
	String Type = "string"
	Int    Type = "int"
	Float  Type = "float"
	Bool   Type = "bool"
	Time   Type = "time"
	Bytes  Type = "bytes"
	List   Type = "list"
	Map    Type = "map" // or any other object
)

// Unsized returns the type without its size and sign: Int for uint16.
func (t Type) Unsized() Type {
	switch {
	case t == "float32" || t == "float64":
		return Float
	case sizes[t] > 0:
		return Int
	}
	return t
}

// sizes gives the bytes that each sized type takes in a binary record.
var sizes = map[Type]int{
	"int8": 1, "int16": 2, "int32": 4, "int64": 8,
	"uint8": 1, "uint16": 2, "uint32": 4, "uint64": 8,
	"float32": 4, "float64": 8,
}
