package table

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/table/internal/cell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A recipe is all that a reading knows before it starts, apart from the row
// type. Only what it notes for the final checks changes afterwards.
type recipe struct {
	variable string
	paths    []string          // of the files to read, as their patterns matched them
	matched  []string          // the same, with those that are ruled out
	places   map[string]string // where to open each, if that is elsewhere

	fields      []*conversion
	conversions []*conversion // the fields and all their items
	keys        []int         // the fields that split the files
	want        part.Want
	rows        int // in a batch

	matrix, joined bool
	wanted         *names.Set      // the fields' names, then the unused ones
	folderKeys     []string        // by name, the key of its partition, or ""
	forced         []bool          // by name, whether the description says that it is a partition
	foldedNames    func() []string // of the fields, sorted
	matching       *matching       // nil if each file must decide

	mentions mentions
	keyed    atomic.Bool // the files' rows name their own columns
}

// A reading is a source whose files have been found.
type reading[T any] struct {
	*recipe
	source *Source[T]
	stored *wire.Row // how rows that stay on the ranks are kept; nil if they come to rank 0
}

// partSize keeps a part's text and its rows in the second-level cache.
const partSize = 512 << 10

func (s *Source[T]) begin(plain bool) (*reading[T], error) {
	paths, err := Expand(s.Variable, s.Files)
	if err != nil {
		return nil, err
	}
	r := s.newReading(nil, plain)
	return r, r.plan(paths)
}

func (s *Source[T]) newReading(places map[string]string, plain bool) *reading[T] {
	r := &recipe{
		variable: s.Variable, places: places, rows: part.Rows, matrix: s.AllColumns, joined: s.Join != nil,
		want:     part.Want{Plain: plain, Size: partSize, MaxRecord: cmp.Or(s.MaxRecord, DefaultMaxRecord)},
		mentions: mentions{all: map[mention]bool{}},
	}
	if !plain {
		set := settings.Get()
		// Rows, and their copies on the way to groups, can take several times the room of their text.
		share := max(heap.Lookahead(0)/int64(16*set.Workers), 32<<10)
		r.want.Size = min(cmp.Or(set.Chunk, int(min(share, partSize))), 256<<20)
	}
	return &reading[T]{recipe: r, source: s}
}

// plan completes the recipe for the files that the patterns match.
func (r *reading[T]) plan(paths []string) (err error) {
	s := r.source
	fields, unused := s.Fields, s.Unused
	if s.AllColumns {
		if fields, unused, err = r.allColumns(paths); err != nil {
			return err
		}
	}
	for i := range fields {
		f := &fields[i]
		numbers := cmp.Or(cell.Numbers{Decimal: f.Decimal, Thousands: f.Thousands}, cell.Numbers{Decimal: s.Decimal, Thousands: s.Thousands})
		c, err := r.prepare(f, f, f.Name, slices.Concat(s.Missing, f.Missing), numbers)
		if err != nil {
			return err
		}
		if r.fields = append(r.fields, c); f.Key {
			r.keys = append(r.keys, i)
		}
	}
	if r.want.Plain && slices.ContainsFunc(r.conversions, func(c *conversion) bool { return c.Kind == Text }) {
		r.rows = 1 // The script's own code runs, and must do so in row order.
	}
	// A very wide table would otherwise take more room as cells than as text.
	r.rows = min(r.rows, max(64<<10/max(len(r.fields), 1), 8, s.LeastRows))
	const cellBytes = 6 // A guess that only affects speed.
	r.want.Size = max(r.want.Size, min(s.LeastRows*len(r.fields)*cellBytes, 8*partSize))

	r.matched, r.wanted = paths, nameSet(fields, unused)
	r.folderKeys = make([]string, len(r.wanted.Names))
	if !r.matrix && !r.joined {
		r.folderKeys = partitionKeys(r.wanted, paths)
	}
	var inFiles []Field
	for i, f := range slices.Concat(fields, unused) {
		if r.forced = append(r.forced, f.Partition); r.folderKeys[i] == "" && f.Partition {
			return fmt.Errorf("%s: no file is in a folder named %s=VALUE; correct the column's name or files, or remove partition", s.Variable, f.wanted().Text)
		} else if r.folderKeys[i] == "" {
			inFiles = append(inFiles, f)
		}
	}
	if inFiles != nil {
		r.want.Names = nameSet(inFiles)
	}
	r.foldedNames = sync.OnceValue(func() (folded []string) {
		for _, c := range r.fields {
			folded = append(folded, Fold(c.wanted().Text))
		}
		return slices.Sorted(slices.Values(folded))
	})
	return r.survey(paths)
}

func rereadable(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

// locate returns where to open a file.
func (r *recipe) locate(path string) string { return cmp.Or(r.places[path], path) }

// An input is an open file.
type input struct {
	*part.Table
	Parts   part.Parts // nil if there are no rows
	path    string
	file    *part.File
	origins []origin // by field
	ending  ending   // of the parts that have been settled
}

func (r *reading[T]) openWith(path string, want part.Want) (*input, error) {
	file, err := part.Open(r.locate(path), r.source.Decoders)
	if err != nil {
		return nil, locate(path, 0, err)
	}
	table, err := r.source.Format.Open(file, &want)
	if err != nil {
		file.Close()
		return nil, locate(path, 0, err)
	}
	return &input{Table: table, path: path, file: file}, nil
}

func (r *reading[T]) outline(path string) (Outline, error) {
	want := r.want
	want.Outline = true
	in, err := r.openWith(path, want)
	if err != nil {
		return Outline{}, err
	}
	in.file.Close()
	return in.Outline, nil
}

// open readies a file for reading its rows.
func (r *reading[T]) open(file int) (*input, error) {
	want, m := r.want, r.matching
	want.Outline = m == nil || r.joined
	in, err := r.openWith(r.paths[file], want)
	if err != nil || in.Select == nil {
		return in, err
	}
	if r.keyed.Store(in.Keyed); m == nil {
		m, err = r.matchAlone(in)
	}
	var selection part.Selection
	if err == nil {
		selection, err = m.selection(in)
	}
	if err != nil {
		in.file.Close()
		return nil, err
	}
	in.Parts = in.Select(selection)
	return in, nil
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
	return &worker[T]{convert: r.source.Convert, block: newBlock(r.recipe, r.fields, rows)}
}

// An outcome is what reading one part showed, besides its rows.
type outcome struct {
	extent part.Extent
	err    error
	keys   []sighting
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
		last := b.batch.Len - 1
		out.ending = ending{true, b.totalsLabel(last), b.batch.Lines[last]}
		return b.err
	})
	if out.text = b.text; out.ending.known {
		b.mentions.add(mention{id: anyRow})
	}
	return out
}

// settle records an outcome that counts, whose part follows so many lines.
func (out *outcome) settle(to recorder, file int, in *input, lines int) error {
	for i := range out.keys {
		out.keys[i].line += lines
	}
	if out.ending.known {
		in.ending = ending{true, out.ending.label, lines + out.ending.line}
	}
	if err := to.record(file, out.keys); err != nil {
		return err
	}
	if fault, ok := out.err.(*part.Fault); ok && lines+fault.Line == in.Lines && fault.Key == "" && in.Doubt != nil && in.Doubt() != "" {
		return fmt.Errorf("%w (%s)", locate(in.path, lines, fault), in.Doubt())
	} else if out.err != nil {
		return locate(in.path, lines, out.err)
	}
	return nil
}
