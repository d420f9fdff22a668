// Package table fills the variables that a data description names. Generated
// code makes a [Source] from the description and the row type; the formats are
// in packages of their own, so that a program links only those it reads.
//
// However a source is read, its rows come in file order, and of several errors
// the first in that order is the one reported.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/chunk"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

type (
	// A Format is a way to store rows in a file. The packages below this one
	// each provide one.
	Format = part.Format
	// A Decoder undoes a compression. Packages gzip and zstd provide one each.
	Decoder = part.Decoder
	// An Outline is what the start of a file shows.
	Outline = part.Outline
)

// DefaultMaxRecord is the limit on a record's size, unless a source has its
// own. It turns a quote that is never closed into an error, not a full memory.
const DefaultMaxRecord = 16 << 20

// A Source is a set of files that hold rows of type T.
type Source[T any] struct {
	Variable  string   // the script's name for it, for messages
	Files     []string // patterns, which may use ${NAME} and ${NAME:-default}
	Format    Format
	Decoders  []Decoder
	MaxRecord int

	Missing            []string // words that stand for no value, besides the empty cell
	Decimal, Thousands string

	Fields     []Field  // the columns to convert
	AllColumns bool     // convert each of the first file's columns but the Unused to a float64; Fields only adds detail
	Unused     []string // columns that must be there, but are never converted

	// Convert sets the fields of rows, which are zero, from a block of as many
	// rows. It may be given blocks that turn out not to be rows of the file.
	Convert func(block *Block, rows []T)

	// Join, if set, says that the files hold different columns of the same
	// rows. It copies one field, by its index in Fields, between equally long
	// slices. Such a source can only be loaded.
	Join func(field int, to, from []T)

	once  sync.Once
	parts *parted[T]
}

// A Field says how to convert one column.
type Field struct {
	Name    string // in the script, for messages
	Column  string
	Kind    Kind
	Bits    int  // of a number; zero for int and uint
	Pointer bool // a missing value is allowed, whatever the kind
	Key     bool // no combination of the keys' values is in two files

	Layout, Zone string   // of a time
	Missing      []string // besides the source's
}

// A Kind tells which method of [Block] converts a field.
type Kind uint8

// The kinds.
const (
	Int Kind = iota
	Uint
	Float
	Complex
	String
	Bool
	Time
	Text // for an [encoding.TextUnmarshaler]
)

// Fold returns a name without its case, spaces and punctuation. A column
// answers to every name that folds as its own does.
func Fold(name string) string { return part.Fold(name) }

// Must returns rows, or ends the process with the error.
func Must[T any](rows []T, err error) []T {
	check(err)
	return rows
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Load reads every row, on all workers. The slice has no spare capacity, and
// is nil if there are no rows.
func (s *Source[T]) Load() ([]T, error) { return s.load(false) }

// LoadPlainly is Load on one thread, from start to end and with no short cuts.
// It defines what Load must give.
func (s *Source[T]) LoadPlainly() ([]T, error) { return s.load(true) }

func (s *Source[T]) load(plain bool) ([]T, error) {
	r, err := s.begin(plain)
	if err != nil {
		return nil, err
	}
	if s.Join != nil {
		return r.joinColumns()
	}
	l := newLedger(r.recipe)
	rows, err := r.collect(0, len(r.paths), l)
	if err == nil {
		err = l.finish()
	}
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// Read passes every row to work, as [chunk.Producer] describes.
func (s *Source[T]) Read(work chunk.Work[T]) { check(s.Scan(work)) }

// Scan is Read, except that it returns an error and lets the process go on.
func (s *Source[T]) Scan(work chunk.Work[T]) error {
	r, err := s.begin(false)
	if err != nil {
		return err
	}
	l := newLedger(r.recipe)
	if err := r.readAll(l, work); err != nil {
		return err
	}
	return l.finish()
}

// Outlines returns the outline of each of the source's files.
func (s *Source[T]) Outlines() ([]Outline, error) {
	paths, err := Expand(s.Variable, s.Files)
	if err != nil {
		return nil, err
	}
	outlines, errs := make([]Outline, len(paths)), make([]error, len(paths))
	pool.Each(len(paths), func(i int) { outlines[i], errs[i] = s.outline(paths[i]) })
	return outlines, cmp.Or(errs...)
}

func (s *Source[T]) outline(path string) (Outline, error) {
	in, err := s.open(path, &part.Want{Size: 1, MaxRecord: cmp.Or(s.MaxRecord, DefaultMaxRecord)})
	if err != nil {
		return Outline{}, err
	}
	defer in.file.Close()
	return in.Outline, nil
}

// An input is an open file.
type input struct {
	*part.Table
	path   string
	file   *part.File
	ending ending // of the parts that have been settled
}

func (s *Source[T]) open(path string, want *part.Want) (*input, error) {
	file, err := part.Open(path, s.Decoders)
	if err != nil {
		return nil, locate(path, 0, err)
	}
	table, err := s.Format.Open(file, want)
	if err != nil {
		file.Close()
		return nil, locate(path, 0, err)
	}
	return &input{Table: table, path: path, file: file}, nil
}

// locate starts an error with its file and, if it has one, its line, which it
// counts from after so many others.
func locate(path string, lines int, err error) error {
	if fault := (*part.Fault)(nil); errors.As(err, &fault) {
		return fmt.Errorf("%s:%d: %w", path, lines+fault.Line+1, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// concat joins blocks of rows on all workers, and frees them as it goes.
func concat[T any](blocks [][]T) []T {
	starts := make([]int, len(blocks)+1)
	for i, block := range blocks {
		starts[i+1] = starts[i] + len(block)
	}
	total := starts[len(blocks)]
	if total == 0 {
		return nil
	}
	if len(blocks) == 1 {
		return slices.Clip(blocks[0])
	}
	rows := make([]T, total)
	pool.Each(len(blocks), func(i int) {
		copy(rows[starts[i]:], blocks[i])
		blocks[i] = nil
	})
	return rows
}
