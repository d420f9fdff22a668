// Package records takes a csv.Reader, and gives the result of its ReadAll as a [Table]: one that can be measured, cut, passed
// over, sorted and written without ever being a [][]string, and that spills past the memory budget.
//
// A table is lines of CSV, checked once and spelt in one way. So it holds no pointers and is no larger than its input, a pass over
// it is an ordinary loop over a csv.Reader, which can have a stage, and writing it is mostly copying. On a cluster, the lines stay on the ranks
// that have read or sorted them.
package records

import (
	"encoding/csv"
	"io"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
)

// A Table stands for a [][]string. Like a slice it is a small value, and its copies and parts share their records, so
// sorting one is seen through the others. The zero Table is empty.
//
// Any number of goroutines may read a table, but none while it is being sorted.
type Table struct {
	all         *sheet
	from, count int
}

// A sheet is the records of one ReadAll.
type sheet struct {
	comma  byte
	fields int         // in each record, or -1 if that varies
	odd    atomic.Bool // some line is not as csv.Writer would have it
	pieces []piece     // replaced by a sort, but never changed
	heads  sync.Map    // from a short Table to its records
}

// Len is len(t).
func (t Table) Len() int { return t.count }

// From is t[low:].
func (t Table) From(low int) Table {
	return Table{t.all, t.from + low, len(make([]struct{}, t.count)[low:])} // That panics as the script would.
}

// Part is t[low:high], where high is at most the length.
func (t Table) Part(low, high int) Table {
	return Table{t.all, t.from + low, len(make([]struct{}, t.count)[low:high])}
}

// At is t[i].
func (t Table) At(i int) []string {
	_ = make([]struct{}, t.count)[i]
	return t.Part(i, i+1).collect()[0]
}

// Head returns the first n records, or all if there are fewer. They are kept, so this is for headers and the like. Unlike At it
// leaves the index an operator, which Go evaluates after the calls and slicings of its statement.
func (t Table) Head(n int) [][]string {
	if t.count = min(t.count, n); t.count == 0 {
		return nil
	}
	head, ok := t.all.heads.Load(t)
	if !ok {
		head, _ = t.all.heads.LoadOrStore(t, t.collect())
	}
	return head.([][]string)
}

// span returns the pieces that have the lines from to to.
func (s *sheet) span(from, to int) (pieces []piece) {
	for _, p := range s.pieces {
		if max(from, 0) < min(to, p.Count) {
			pieces = append(pieces, linesOf(p, max(from, 0), min(to, p.Count)))
		}
		from, to = from-p.Count, to-p.Count
	}
	return pieces
}

// Reader begins a pass. Its only error is io.EOF.
func (t Table) Reader() *csv.Reader {
	text, comma, fields := &text{starts: []int64{0}}, ',', -1
	if t.count > 0 {
		text.pieces, comma, fields = t.all.span(t.from, t.from+t.count), rune(t.all.comma), t.all.fields
	}
	for i, p := range text.pieces {
		text.starts = append(text.starts, text.starts[i]+int64(p.Size))
	}
	r := csv.NewReader(input.Fixed{SectionReader: io.NewSectionReader(text, 0, text.starts[len(text.pieces)]), Away: text.away})
	r.Comma, r.FieldsPerRecord = comma, fields
	return r
}

// A text is the bytes of some pieces, by position.
type text struct {
	pieces []piece
	starts []int64
	recent sync.Pool // of *loaded, since a reader's buffer is smaller than a piece
}

type loaded struct {
	number       int
	data, buffer []byte
}

// away is that of an input.Fixed. A piece ends a line, so it stops with the one that has the last byte.
func (t *text) away(from, to int64) (addresses []stash.Address) {
	const beyond = 16 << 10 // for the rest of the last line
	if from < 0 {
		return nil
	}
	for i := t.pieceAt(from); i < len(t.pieces) && t.starts[i] < to; i++ {
		a, ok := t.pieces[i].Address()
		if !ok {
			return nil
		}
		skipped := max(from-t.starts[i], 0)
		a.From, a.Size = a.From+int(skipped), int(min(t.starts[i+1], to+beyond)-t.starts[i]-skipped)
		addresses = append(addresses, a)
	}
	return addresses
}

func (t *text) pieceAt(at int64) int {
	return sort.Search(len(t.pieces), func(i int) bool { return t.starts[i+1] > at })
}

// ReadAt implements io.ReaderAt.
func (t *text) ReadAt(p []byte, at int64) (n int, err error) {
	last, ok := t.recent.Get().(*loaded)
	if !ok {
		last = &loaded{number: -1}
	}
	defer t.recent.Put(last)
	for i := t.pieceAt(at); n < len(p); i++ {
		if i < len(t.pieces) && last.number != i {
			last.number, last.data = i, t.pieces[i].Read(&last.buffer)
		}
		if i == len(t.pieces) || last.data == nil {
			return n, io.EOF
		}
		n += copy(p[n:], last.data[at+int64(n)-t.starts[i]:])
	}
	return n, nil
}
