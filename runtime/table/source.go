// Package table fills the variables that a data description names. Generated
// code makes a [Source] from the description and the row type; the formats are
// in packages of their own, so that a program links only those it reads.
//
// However a source is read, its rows come in file order, and of several errors
// the first in that order is the one reported.
package table

import (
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
	// A Decoder undoes a compression. Packages gzip, zstd and bzip2 provide one each.
	Decoder = part.Decoder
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

	Fields     []Field // the columns to convert
	AllColumns bool    // convert each of the first file's columns but the Unused to a float64; Fields only adds detail
	Unused     []Field // columns that some file must have, but that are never converted

	// Convert sets the fields of rows, which are zero, from a block of as many
	// rows. It may be given blocks that turn out not to be rows of the file.
	Convert func(block *Block, rows []T)

	// LeastRows is how many rows a block should have even if they are very wide,
	// for a Convert that has work to do for each column of each block.
	LeastRows int

	// Join, if set, says that the files hold different columns of the same
	// rows. It copies one field, by its index in Fields, between equally long
	// slices. Such a source can only be loaded.
	Join func(field int, to, from []T)

	// Skips has, for each loop over the rows, conditions on which it passes over
	// a row. It is nil unless nothing but these loops can see the rows. A file is
	// not read if its partitions meet a condition of every loop.
	Skips [][]Skip[T]

	once  sync.Once
	parts *parted[T]
}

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
