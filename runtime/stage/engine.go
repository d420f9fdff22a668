package stage

import (
	"math/bits"
	"slices"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// An engine reads ahead for one run. This file is the part that runs on the
// script's goroutine: it claims chunks, and commits them in order.
type engine struct {
	workers // what is shared with the workers

	// These do not change.
	loop       Loop
	settings   *settings.Settings
	feed       feed
	committers []source.Committer
	ordered    consumer
	pace       *pace
	meter      *meter
	dispatcher *dispatcher // may be nil
	wake       func()
	unit       source.Unit
	depth      int // chunks in flight that keep every worker busy

	window    []*work // claimed and not yet committed, in input order
	retiring  []*work // out of the window, but perhaps still used by a worker
	memory    int     // held by both
	unclaimed int64   // units, or negative if unknown
	claims    int
	loads     []int // units given to each seat, under static assignment
	restarted bool  // and nothing is claimed yet
	exhausted bool  // claim nothing more before a restart

	committing bool
	current    source.Segment // of window[0]: committed, but the reader is not yet past it
	dirty      bool           // the pieces need a flush
	used       time.Duration  // the preparation that this commit has used
}

func newEngine(r *Run) *engine {
	s := settings.Get()
	e := &engine{loop: r.loop, settings: s, feed: r.feed, ordered: r.ordered, pace: &r.pace, meter: r.meter}
	e.wake = e.notify
	// Workers beyond the cores gain nothing from more chunks or lanes, and
	// would only push them out of the caches. Tests want them all the same.
	width := s.Cores
	if s.Chunk != 0 {
		width = s.Workers
	}
	e.depth = 4 * width
	lanes := min(1<<bits.Len(uint(2*width-1)), 128)
	if width == 1 {
		lanes = 1
	}
	if r.traveller != nil {
		lanes = max(lanes, min(ranks.Job.Shards(), 256))
	}
	laned := make([]int, 0, len(r.pieces))
	for slot, p := range r.pieces {
		spares := &r.pace.history.spares
		c := p.Attach(source.Setup{Slot: slot, Lanes: lanes, Spare: &spares[slot%len(spares)]})
		e.committers = append(e.committers, c)
		if c.Lanes() > 0 {
			laned = append(laned, slot)
		}
	}
	e.hire(laned, lanes)
	e.dispatcher = newDispatcher(e, r.traveller, lanes)
	if s.Static {
		e.loads = make([]int, s.Workers)
	}
	return e
}

// begin starts a commit.
func (e *engine) begin() {
	e.committing, e.used = true, 0
	if len(e.window) == 0 {
		extent := e.feed.Extent()
		e.feed.Restart()
		e.restarted = true
		e.unit, e.unclaimed, e.exhausted = extent.Unit, extent.Remaining, false
		e.pace.restart(&e.loop, extent, e.settings)
	}
	e.pace.resume()
	e.meter.begin()
	e.resume()
	if e.dispatcher != nil {
		e.dispatcher.rouse()
	}
}

// next commits one more segment, which an ordered piece may then consume. It
// reports false when the script must run a row itself.
func (e *engine) next() bool {
	if e.current.To > 0 && !e.pass(e.current.To) {
		return false
	}
	for {
		e.changed.Store(false)
		e.retire()
		if e.dispatcher != nil {
			e.dispatcher.consider()
		}
		e.claim()
		if len(e.window) == 0 {
			if e.exhausted {
				return false
			}
			e.assist(nil)
			continue
		}
		w := e.window[0]
		if w.state.Load() != prepared {
			if !w.awaited.Swap(true) && e.dispatcher != nil {
				e.dispatcher.hurry(w)
			}
			e.assist(w)
			continue
		}
		e.measure(w)
		switch row, place := w.chunk.Locate(); place {
		case source.Inside:
			if w.rank == 0 || w.came(row) {
				return e.commit(w, row)
			}
			e.redo(w)
		case source.Beyond:
			e.pop()
		case source.Recut:
			e.redo(w)
		default:
			e.dropWindow()
			return false
		}
	}
}

// commit commits the segment that starts at row, if there is one.
func (e *engine) commit(w *work, row int) bool {
	end := w.reach(row)
	if end == row {
		e.decline(w, row)
		return false
	}
	e.current, e.dirty = w.segment(row, end), true
	for _, part := range w.store.parts {
		part.Commit(e.current)
	}
	e.dispatch(w, e.current)
	if e.ordered != nil && !e.loop.Silent {
		e.meter.hide()
	}
	return true
}

// pass moves the script's reader over the current segment, as far as row end.
// It reports whether that finished the chunk.
func (e *engine) pass(end int) bool {
	w, from := e.window[0], e.current.From
	w.chunk.Advance(from, end)
	share := float64(end-from) / float64(w.rows)
	e.used += time.Duration(share * float64(w.cost))
	e.meter.count(end-from, share*float64(w.size), e.unit, w.rank)
	if !e.pace.committed(share * float64(w.size)) {
		e.exhausted = true
	}
	whole := end == e.current.To
	e.current = source.Segment{}
	if end == w.rows {
		e.pop()
		return true
	}
	if whole {
		e.decline(w, end)
	}
	return false
}

// decline hands a row to the script. If prepare gave up before that row, the
// rest of the chunk is missing, and must be claimed again.
func (e *engine) decline(w *work, row int) {
	e.meter.decline()
	if row >= w.limit {
		e.dropWindow()
	}
}

// end finishes a commit.
func (e *engine) end() {
	// Waiting for prepare is no toll, since its work is kept.
	if !e.loop.Isolated || e.loop.Unbounded {
		e.pause()
	}
	if e.dispatcher != nil {
		e.dispatcher.rest()
	}
	start := stats.Now()
	e.finishLanes()
	if e.dirty {
		for _, c := range e.committers {
			c.Flush()
		}
	}
	e.committing, e.dirty = false, false
	if !e.pace.settle(e.used, stats.Now()-start) {
		e.dropWindow()
	}
	if e.loop.Unbounded {
		for _, w := range e.window {
			w.sure = false // no prepare code is running
		}
	}
	e.retire()
	e.meter.end(e.lanes)
}

// leave ends the run, in a commit or between two.
func (e *engine) leave() {
	if e.current.To > 0 {
		end := e.current.To
		if e.ordered != nil {
			end = e.ordered.stop() + 1
		}
		e.pass(end)
	}
	e.dropWindow()
	if e.committing {
		e.end()
		e.meter.exit()
	}
	e.pause()
	e.retire()
}

// claim fills the window.
func (e *engine) claim() {
	first := len(e.window)
	for !e.exhausted && e.roomy() {
		c, status := e.feed.claim(e.pace.size(e.unclaimed, e.depth), e.wake)
		if c == nil {
			e.exhausted = status == source.Exhausted
			break
		}
		w := &work{engine: e, chunk: c, size: max(c.Size(), 1), bulk: c.bulk(), serial: e.claims}
		w.sure = e.restarted || e.unit != source.Bytes // in text, a start may be a guess
		e.restarted = false
		w.memory = c.Memory() + e.pace.output(w.size)
		if e.loads != nil {
			w.seat = slices.Index(e.loads, slices.Min(e.loads))
			e.loads[w.seat] += w.size
		}
		if e.unclaimed > 0 {
			e.unclaimed = max(0, e.unclaimed-int64(w.size))
		}
		e.claims++
		e.memory += w.memory
		e.window = append(e.window, w)
	}
	if len(e.window) > first {
		e.enqueue(e.window[first:])
	}
}

// roomy reports whether another chunk may be claimed. One always may, however
// large. Rows can differ greatly in cost, so their window is longer while it
// is light: the other workers then get past a slow one.
func (e *engine) roomy() bool {
	n := len(e.window) + len(e.retiring)
	switch {
	case n == 0:
		return true
	case int64(e.memory+e.memory/n) > e.settings.Memory/windowShare:
		return false
	case e.unit == source.Weight && !e.loop.Unbounded:
		return n < max(256, 8*e.depth)
	case e.unit == source.Rows && e.pace.perUnit > lightRow:
		return n < e.depth || n < 8*e.depth && e.memory < e.depth<<18
	}
	return n < e.depth
}

// measure learns from a prepared chunk, once.
func (e *engine) measure(w *work) {
	if w.measured {
		return
	}
	w.measured = true
	input := w.chunk.Memory()
	e.memory += input + w.held - w.memory
	w.memory = input + w.held
	e.pace.prepared(w, input)
	e.slowest.Store(max(e.slowest.Load(), int64(e.pace.rowTime)))
}

func (e *engine) pop() {
	e.retiring = append(e.retiring, e.window[0])
	e.window = slices.Delete(e.window, 0, 1)
}

// dropWindow gives up all that was claimed. The next commit restarts the source.
func (e *engine) dropWindow() {
	e.drop(e.window)
	e.retiring = append(e.retiring, e.window...)
	e.window = slices.Delete(e.window, 0, len(e.window))
	e.exhausted = true
}

// retire releases the chunks that no worker uses any more.
func (e *engine) retire() {
	e.retiring = slices.DeleteFunc(e.retiring, func(w *work) bool {
		if w.state.Load() == running || w.unapplied.Load() > 0 {
			return false
		}
		e.memory -= w.memory
		w.release()
		return true
	})
}
