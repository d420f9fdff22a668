package scan

import (
	"bytes"
	"math"
	"sort"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/simd"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

const (
	// window is the most bytes indexed at once: with their index, they should
	// stay in the first-level cache while prepare uses them.
	window      = 8 << 10
	windowWords = window / simd.Block
	// markSpacing is the least distance between marks.
	markSpacing = 2 << 10
	unlimited   = math.MaxInt
)

// A cursor is what a chunk needs of Lines, Records or Values.
type cursor interface {
	Next() bool
	Row() int
	state() *walk
	// jump puts the cursor before the row that follows m.
	jump(m mark)
	// span gives the current row's bytes, its end included. Between rows there
	// is only what the standard reader skips.
	span() (start, end int)
	// tally counts something from the chunk's start to pos, which is a row's
	// start or end, that the reader must make up for when it skips bytes.
	tally(pos int) int
	// poison overwrites the cursor's own memory that views may point into.
	poison()
}

// A walk is the state that all cursors have. Rows come in runs: within a run
// Next only counts, which the compiler can inline.
type walk struct {
	at, n int // the current row's place in the run, and the run's length
	first int // the number of the run's first row

	data   []byte
	from   origin
	next   int // where the row before the next run ends
	format format
	marks  []mark

	// declined is nil once the chunk has been prepared. The cursor then serves
	// to find rows, and stops at odd ones too.
	declined *source.Declines
}

// A mark is a place from which a cursor can start again.
type mark struct {
	row   int // the next row
	pos   int // the end of the row before
	tally int
}

func (w *walk) state() *walk { return w }

func (w *walk) poison() {}

// Row returns the number of the current row within its chunk.
func (w *walk) Row() int { return w.first + w.at }

// Near returns how many rows Skip can reach, the current one included.
func (w *walk) Near() int { return w.n - w.at }

// Skip moves on by so many rows, or back.
func (w *walk) Skip(rows int) { w.at += rows }

func (w *walk) begin(data []byte, f format, declined *source.Declines) {
	w.data, w.format, w.declined = data, f, declined
	w.marks = append(w.marks[:0], mark{})
}

func (w *walk) jump(m mark) { w.first, w.at, w.n, w.next = m.row, -1, 0, m.pos }

// endRun leaves an empty run at the next row.
func (w *walk) endRun() { w.first, w.at, w.n = w.first+w.n, 0, 0 }

// markDue reports whether the start of the next run should be marked.
func (w *walk) markDue() bool { return w.next >= w.marks[len(w.marks)-1].pos+markSpacing }

// refuse declines the next row. It reports whether the cursor should stop at
// the row all the same.
func (w *walk) refuse() bool {
	if w.declined == nil {
		w.n = 1
		return true
	}
	w.declined.Add(w.first)
	w.first++
	return false
}

// lastMark returns the last mark that is not after the place sought.
func (w *walk) lastMark(after func(mark) bool) mark {
	return w.marks[sort.Search(len(w.marks), func(i int) bool { return after(w.marks[i]) })-1]
}

// An index holds where the texts of a window start and stop. When each starts
// just after the one before, a single list serves for both.
type index struct {
	text          string // the window
	starts, stops *[window]uint16
	bias          uint16 // added to every start
	lists         [2*window + 2]uint16
}

func (x *index) startList() []uint16 { return x.lists[window+2:] }
func (x *index) stopList() []uint16  { return x.lists[1 : window+2] }

// adjoin indexes texts that are separated by single bytes, and counts them.
func (x *index) adjoin(separators []uint64) int {
	x.lists[0] = math.MaxUint16
	x.starts, x.stops, x.bias = (*[window]uint16)(x.lists[:]), (*[window]uint16)(x.stopList()), 1
	return simd.Positions(x.stopList(), separators)
}

// delimit indexes texts by their first bytes and the bytes after their last,
// and counts those that stop.
func (x *index) delimit(starts, stops []uint64) int {
	x.starts, x.stops, x.bias = (*[window]uint16)(x.startList()), (*[window]uint16)(x.stopList()), 0
	simd.Positions(x.startList(), starts)
	return simd.Positions(x.stopList(), stops)
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// indexAfter returns the position after the first c in data, or -1.
func indexAfter(data []byte, c byte) int {
	if i := bytes.IndexByte(data, c); i >= 0 {
		return i + 1
	}
	return -1
}
