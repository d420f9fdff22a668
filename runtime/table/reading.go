package table

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/table/internal/cell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A recipe is all that a reading knows before it starts, apart from the row
// type. It never changes.
type recipe struct {
	variable string
	paths    []string
	fields   []Field
	missing  []string
	numbers  cell.Numbers
	clocks   []*cell.Clock // by field; nil unless it is a time
	keys     []int         // the fields that split the files
	want     part.Want
	rows     int // in a batch
}

// A reading is a source whose files have been found.
type reading[T any] struct {
	*recipe
	source *Source[T]
}

// partSize keeps a part's text and its rows in the second-level cache.
const partSize = 512 << 10

func (s *Source[T]) begin(plain bool) (*reading[T], error) {
	paths, err := Expand(s.Variable, s.Files)
	if err != nil {
		return nil, err
	}
	return s.beginWith(paths, plain)
}

func (s *Source[T]) beginWith(paths []string, plain bool) (_ *reading[T], err error) {
	r := &recipe{
		variable: s.Variable, paths: paths, fields: s.Fields, missing: s.Missing, rows: part.Rows,
		numbers: cell.Numbers{Decimal: s.Decimal, Thousands: s.Thousands},
		want: part.Want{
			Others: s.Unused, Partial: s.Join != nil, Plain: plain,
			Size: partSize, MaxRecord: cmp.Or(s.MaxRecord, DefaultMaxRecord),
		},
	}
	if !plain {
		set := settings.Get()
		share := max(set.Memory/int64(16*set.Workers), 32<<10)
		r.want.Size = min(cmp.Or(set.Chunk, int(min(share, partSize))), 256<<20)
	}
	if s.AllColumns {
		if r.fields, err = s.allColumns(paths); err != nil {
			return nil, err
		}
		r.want.Others = slices.Clone(s.Unused)
		for _, f := range s.Fields {
			r.want.Others = append(r.want.Others, f.Column)
		}
	}
	r.clocks = make([]*cell.Clock, len(r.fields))
	for i, f := range r.fields {
		r.want.Columns = append(r.want.Columns, f.Column)
		if f.Key {
			r.keys = append(r.keys, i)
		}
		if f.Kind == Time {
			if r.clocks[i], err = cell.NewClock(f.Layout, f.Zone); err != nil {
				return nil, fmt.Errorf("%s: column %s: %w", s.Variable, f.Column, err)
			}
		}
		if f.Kind == Text && plain {
			r.rows = 1 // The script's own code runs, and must do so in row order.
		}
	}
	// A very wide table would otherwise take more room as cells than as text.
	r.rows = min(r.rows, max(64<<10/max(len(r.fields), 1), 8))
	return &reading[T]{r, s}, nil
}

// allColumns makes a field of each column of the first file that has any, or
// of all the files that are joined by columns.
func (s *Source[T]) allColumns(paths []string) ([]Field, error) {
	var fields []Field
	left := slices.Clone(s.Unused) // and, in a join, the columns of earlier files
	for _, path := range paths {
		if !rereadable(path) {
			return nil, fmt.Errorf("%s: cannot be read twice, as finding a matrix's columns takes; save it as a file, or set header: false and list the columns", path)
		}
		outline, err := s.outline(path)
		if err != nil {
			return nil, err
		}
		for _, name := range outline.Names {
			same := func(other string) bool { return other == name || Fold(name) != "" && Fold(other) == Fold(name) }
			f := Field{Column: name, Kind: Float, Bits: 64}
			if i := slices.IndexFunc(s.Fields, func(f Field) bool { return same(f.Column) }); i >= 0 {
				f.Missing = s.Fields[i].Missing
			}
			if !slices.ContainsFunc(left, same) {
				fields = append(fields, f)
			}
		}
		if left = append(left, outline.Names...); outline.Names != nil && s.Join == nil {
			break
		}
	}
	return fields, nil
}

func rereadable(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

func (r *reading[T]) open(file int) (*input, error) {
	in, err := r.source.open(r.paths[file], &r.want)
	if err == nil && r.source.AllColumns && len(in.Names) > len(r.fields)+len(r.source.Unused) {
		in.file.Close()
		return nil, fmt.Errorf("%s: %d columns, but the first file has %d; every file of a matrix needs the same ones", in.path, len(in.Names), len(r.fields)+len(r.source.Unused))
	}
	return in, err
}

// collect returns the rows of the files from first up to end.
func (r *reading[T]) collect(first, end int, to recorder) ([]T, error) {
	if r.want.Plain {
		return r.readPlainly(first, end, to)
	}
	var blocks [][]T
	keep := func(rows []T) func() {
		kept := slices.Clone(rows)
		return func() { blocks = append(blocks, kept) }
	}
	var err error
	if l, ok := to.(*ledger); ok && end-first == len(r.paths) {
		err = r.readAll(l, keep)
	} else {
		err = r.readAhead(first, end, to, keep)
	}
	return concat(blocks), err
}

func (r *reading[T]) readPlainly(first, end int, to recorder) ([]T, error) {
	w := r.newWorker(r.rows)
	for file := first; file < end; file++ {
		if err := r.appendFile(w, file, to); err != nil {
			return nil, err
		}
	}
	if len(w.rows) == 0 {
		return nil, nil
	}
	return slices.Clip(w.rows), nil
}

func (r *reading[T]) appendFile(w *worker[T], file int, to recorder) error {
	in, err := r.open(file)
	if err != nil {
		return err
	}
	defer in.file.Close()
	to.opened(in)
	for lines := in.Lines; in.Parts != nil; {
		p := in.Parts.Next()
		if p == nil {
			break
		}
		out := w.read(in, p, 0)
		p.Release()
		if err := out.settle(to, file, in, lines); err != nil {
			return err
		}
		lines += out.extent.Lines
	}
	return in.checkEnding()
}

// A worker holds the buffers that reading one part takes.
type worker[T any] struct {
	convert func(*Block, []T)
	block   *Block
	keys    keyFinder
	rows    []T
}

func (r *reading[T]) newWorker(rows int) *worker[T] {
	return &worker[T]{convert: r.source.Convert, block: newBlock(r.recipe, rows)}
}

// An outcome is what reading one part showed, besides its rows.
type outcome struct {
	extent part.Extent
	err    error
	keys   []sighting
	seen   []bool // by field, whether any row mentions its column; nil if there are no rows
	ending ending
	rows   int
	text   int // bytes of strings in the rows
}

// read appends a part's rows to w.rows.
func (w *worker[T]) read(in *input, p part.Part, from int64) outcome {
	var out outcome
	b := w.block
	b.input, b.text = in, 0
	w.keys.begin()
	out.extent, out.err = p.Read(from, b.batch, func() error {
		b.reset()
		start, end := len(w.rows), len(w.rows)+b.len
		w.rows = slices.Grow(w.rows, b.len)[:end]
		clear(w.rows[start:])
		w.convert(b, w.rows[start:])
		out.keys = w.keys.find(out.keys, b)
		if out.seen == nil {
			out.seen = make([]bool, len(b.fields))
		}
		for i := range out.seen {
			out.seen[i] = out.seen[i] || !b.batch.Columns[i].Unseen
		}
		last := b.batch.Len - 1
		out.ending = ending{b.totalsLabel(last), b.batch.Lines[last]}
		return b.err
	})
	out.text = b.text
	return out
}

// settle records an outcome that counts, whose part follows so many lines.
func (out *outcome) settle(to recorder, file int, in *input, lines int) error {
	for i := range out.keys {
		out.keys[i].line += lines
	}
	if out.seen != nil {
		in.ending = ending{out.ending.label, lines + out.ending.line}
	}
	if err := to.record(file, out.keys, out.seen); err != nil {
		return err
	}
	if fault, ok := out.err.(*part.Fault); ok && lines+fault.Line == in.Lines && in.Doubt != "" {
		return fmt.Errorf("%w (%s)", locate(in.path, lines, fault), in.Doubt)
	} else if out.err != nil {
		return locate(in.path, lines, out.err)
	}
	return nil
}
