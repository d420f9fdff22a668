package stage

import (
	"errors"
	"math"
	"runtime"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
)

// This file makes a work the source.Owner of its batch: it decides when prepare
// must stop before the end of its chunk. It runs inside prepare, on a worker.
//
// Any row but the one at the script's reader may lie past an exit, and the
// script cannot take that exit until the rows before it are committed. So a
// chunk that runs long, or grows large, is cut short at its current row:
//
//	before:  | 0 1 2 3 4 5 6 7 |      row 3 is slow
//	after:   | 0 1 2 | 3 4 5 6 7 |    rows 0 to 2 can be committed
//
// The rest is a new chunk, whose first row is free to take any time: nothing
// waits for it until the script is sure to run it.

const (
	// basePatience is how long a chunk may go on after its first row. It is four
	// times what a chunk is meant to take.
	basePatience = 2 * time.Millisecond

	// remotePatience is how long a row on another rank may hold up the rows before
	// it, unless rows that did end have been about as slow. A cut there costs the
	// whole window, since the rest of the chunk is claimed again.
	remotePatience = 200 * time.Millisecond

	// maxCuts is how often one claim is cut before its size, and not some row, gets the blame.
	maxCuts = 4

	// Check aims to be called this often, which hides the cost of reading the clock.
	checkInterval = 20 * time.Microsecond
	maxPolls      = 256

	// maxSpeculative bounds one allocation for a row that the script may never reach.
	maxSpeculative = 32 << 20
)

var errAbandoned = errors.New("makeparallel: row abandoned")

// A watch is what Check and Reserve remember during one attempt at a chunk.
type watch struct {
	interrupted bool // the attempt is void, and the chunk is to be prepared again
	polls       int
	checked     time.Duration // when Check was last called

	row      int           // the one that Check last saw
	rowSince time.Duration // when it first saw that row
	running  time.Duration // when it first saw a row after the chunk's first
	yielded  time.Duration // when this worker last gave way
	heap     int64         // live when the row turned out slow, or -1

	peak    int // the most bytes that the batch has needed
	fullRow int // the row that made it too large, or math.MaxInt
}

func newWatch() watch { return watch{row: math.MinInt, fullRow: math.MaxInt} }

// Decline implements source.Owner.
func (w *work) Decline() { w.declined.Add(max(w.chunk.Row(), 0)) }

// Await implements source.Owner.
func (w *work) Await(wait func()) {
	start := w.engine.pace.history.now()
	wait()
	w.cost -= w.engine.pace.history.now() - start
}

// obey abandons the row if the chunk is no longer wanted, or has been cut: the
// script's own code may have recovered from the first panic.
func (w *work) obey() {
	e := w.engine
	if w.task != nil {
		w.dropped.Store(w.task.Cancelled.Load())
		w.awaited.Store(w.task.Hurried.Load())
	}
	// Without a pause, a stage's bounded work is worth keeping.
	if w.dropped.Load() || e.paused.Load() && e.loop.Unbounded || e.beyondHorizon(w) {
		w.interrupted = true
	}
	if w.interrupted || w.limit != math.MaxInt {
		panic(errAbandoned)
	}
}

// cut ends the chunk before row. If last is set, or there have been too many
// cuts, the rest is not worth a chunk: the rates behind the window were wrong.
func (w *work) cut(row int, last bool) {
	w.limit = max(row, 0)
	w.last = last || row <= 0 || w.cuts >= maxCuts && w.engine.settings.Chunk == 0
	w.divisible = !w.last && w.task == nil
	panic(errAbandoned)
}

// Check implements source.Owner.
func (w *work) Check() (polls int) {
	w.obey()
	e := w.engine
	row, now := w.chunk.Row(), e.pace.history.now()
	if now-w.checked < checkInterval {
		w.polls = min(4*w.polls+1, maxPolls)
	} else {
		w.polls /= 4
	}
	if w.checked = now; row != w.row {
		if w.row <= 0 {
			w.running = now
		}
		w.row, w.rowSince, w.yielded, w.heap = row, now, now, -1
	}
	if w.task != nil {
		if w.awaited.Load() && (row > 0 || !w.sure) && now-w.rowSince > max(remotePatience, 8*time.Duration(e.slowest.Load())) {
			w.cut(row, true)
		}
		return w.polls
	}
	switch {
	case now-w.running <= time.Duration(e.patience.Load()):
	case row > 0:
		w.wasted = now - w.rowSince
		w.cut(row, false)
	case !w.awaited.Load():
		w.idle(now)
	case w.reader.Load() != w.chunk.Start():
		w.cut(0, true) // A wrong guess at where a row starts, or a row that the script has skipped.
	}
	return w.polls
}

// idle is called while a slow first row runs that the script may never reach.
// Nothing waits for it, but it must not take the script's core or its memory.
func (w *work) idle(now time.Duration) {
	if now-w.yielded < time.Millisecond {
		return
	}
	w.yielded = now
	runtime.Gosched()
	e, live := w.engine, heap.Live()
	if w.heap < 0 {
		w.heap = live
	}
	// Rows may really need that much. So each cut raises the bar, and there are few.
	if live > 2*max(w.heap, e.heapAtCut.Load())+e.lookahead.Load() {
		e.heapAtCut.Store(live)
		w.cut(0, true)
	}
}

// Reserve implements source.Owner.
func (w *work) Reserve(held, more int) (granted int) {
	w.obey()
	e, row := w.engine, w.chunk.Row()
	if int64(more) > min(maxSpeculative, e.settings.Memory/8) {
		w.Decline()
		panic(errAbandoned)
	}
	if row > w.fullRow {
		w.cut(row, false)
	}
	// A declined row may be the one at which the script leaves. Large work waits until it is known not to be.
	if more >= largeAllocation && w.task == nil && len(w.declined.Rows) > 0 {
		w.cut(row, true)
	}
	need := held + more
	w.peak = max(w.peak, need)
	// A little extra keeps a growing chunk from coming back for each row.
	if need > w.reserved && !e.grow(w, need+min(need/4, chunkMemory/4)+4<<10) {
		w.cut(row, true)
	}
	if held > w.full {
		w.fullRow = min(w.fullRow, row)
		return held // so that the next row to hold anything asks
	}
	return min(w.reserved, w.full)
}

// largeAllocation is the size from which a row takes far longer to prepare than a chunk takes to start again.
const largeAllocation = 1 << 20

// learnPatience is called on the script's goroutine for each prepared chunk.
// Each cut throws away up to the patience, so that is best either short, or
// longer than the slow rows. The script may have to wait that long at its exit,
// so the long one must be a small share of the time that the loop has taken.
func (e *engine) learnPatience(w *work) {
	if w.cuts > 0 {
		e.slowRow = max(w.cost, e.slowRow-e.slowRow/8)
	}
	patience := time.Duration(e.pace.scale()) * basePatience
	if long := patience + e.slowRow*3/2; long <= time.Duration(e.pace.spent/16) {
		patience = long
	}
	e.patience.Store(int64(patience))
}
