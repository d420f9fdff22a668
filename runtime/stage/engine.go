package stage

import (
	"math/bits"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// An engine reads ahead for one run. This file is the part that runs on the
// script's goroutine: it commits chunks in order.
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
	cancelled  func() bool // may be nil
	unit       source.Unit
	depth      int // chunks in flight that keep every worker busy

	window    []*work // claimed and not yet committed, in input order
	retiring  []*work // out of the window, but perhaps still used by a worker
	unclaimed int64   // units, or negative if unknown
	claims    int
	loads     []int // units given to each seat, under static assignment
	restarted bool  // and nothing is claimed yet
	advanced  bool  // the reader has moved since the restart
	exhausted bool  // claim nothing more before a restart

	live     int64         // bytes in the heap, at the last survey
	surveyed time.Duration // when that was
	slowRow  time.Duration // about the longest that the rest of a cut chunk has lately taken

	committing bool
	pinned     bool           // no chunk may be released
	current    source.Segment // of window[0]: committed, but the reader is not yet past it
	dirty      bool           // the pieces need a flush
	regrowth   int            // bytes that appends will copy once more if this commit ends
}

func newEngine(r *Run) *engine {
	s := settings.Get()
	e := &engine{loop: r.loop, settings: s, feed: r.feed, ordered: r.ordered, pace: &r.pace, meter: r.meter, cancelled: r.cancelled}
	e.wake = e.notify
	e.horizon.Store(noHorizon)
	e.patience.Store(int64(basePatience))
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
	e.committing, e.advanced, e.regrowth = true, true, 0
	activeEngines.Add(1)
	if len(e.window) == 0 {
		e.pace.restart(&e.loop, e.restart())
	}
	e.meter.begin()
	e.resume()
	if e.dispatcher != nil {
		e.dispatcher.rouse()
	}
}

// restart makes the next claim begin at the script's reader.
func (e *engine) restart() source.Extent {
	extent := e.feed.Extent()
	e.feed.Restart()
	e.horizon.Store(noHorizon)
	e.restarted, e.advanced = true, false
	e.unit, e.unclaimed, e.exhausted = extent.Unit, extent.Remaining, false
	return extent
}

// next commits one more segment, which an ordered piece may then consume. It
// reports false when the script must run a row itself.
func (e *engine) next() bool {
	if e.current.To > 0 && !e.pass(e.current.To) || e.pace.trial.suspect {
		return false
	}
	for !isCancelled(e.cancelled) {
		// This comes first because it may wait for the lanes, and so use up the news that chunks can be retired.
		if e.dispatcher != nil {
			e.dispatcher.consider()
		}
		e.changed.Store(false)
		e.retire()
		if e.atHorizon() && !e.startOver() {
			return false
		}
		e.claim()
		if len(e.window) == 0 {
			if e.exhausted {
				return false
			}
			e.pace.starved(func() { e.assist(nil) })
			continue
		}
		w := e.window[0]
		if w.state.Load() != prepared {
			e.await(w)
			e.assist(w)
			continue
		}
		e.measure(w)
		switch row, place := w.chunk.Locate(); {
		case place == source.Inside && w.lacks(row):
			if w.rest != nil {
				e.pop()
			} else if !e.startOver() {
				return false
			}
		case place == source.Inside && (w.rank == 0 || w.came(row)):
			return e.commit(w, row)
		case place == source.Inside || place == source.Recut:
			e.redo(w)
		case place == source.Beyond:
			e.pop()
		default:
			e.dropWindow()
			return false
		}
	}
	return false
}

// await tells the worker that has w where the script stands.
func (e *engine) await(w *work) {
	w.reader.Store(e.feed.Position())
	w.awaited.Store(true)
	if e.dispatcher != nil {
		e.dispatcher.hurry(w)
	}
}

// atHorizon reports whether nothing that is left of the window will be prepared.
func (e *engine) atHorizon() bool {
	return e.horizon.Load() != noHorizon && (len(e.window) == 0 || e.beyondHorizon(e.window[0]))
}

// startOver drops a window that cannot reach the next row, and reports whether
// another may be claimed within this commit. If the last restart got nowhere,
// the script runs a row first, so the loop always moves on.
func (e *engine) startOver() bool {
	for _, w := range e.window {
		if w.state.Load() == prepared {
			e.measure(w) // A later chunk may be what filled the window.
		}
	}
	e.dropWindow()
	if !e.advanced {
		e.meter.decline()
	}
	if !e.advanced || e.pace.wantsScript() {
		return false
	}
	e.retire()
	e.restart()
	return true
}

// commit commits the segment that starts at row, if there is one.
func (e *engine) commit(w *work, row int) bool {
	end := w.reach(row)
	if end == row {
		e.meter.decline()
		return false
	}
	for _, c := range e.committers {
		if g, ok := c.(grower); ok && g.outgrown(end-row) {
			e.finishLanes()
			g.grow()
		}
	}
	e.current, e.dirty = w.segment(row, end), true
	for _, part := range w.store.parts {
		part.Commit(e.current)
	}
	e.dispatch(w, e.current, nil)
	if e.ordered != nil && !e.loop.Silent && !e.ordered.idle() {
		e.meter.hide()
	}
	return true
}

// pass moves the script's reader over the current segment, as far as row end.
// It reports whether the commit can go on from there.
func (e *engine) pass(end int) bool {
	w, from := e.window[0], e.current.From
	w.chunk.Advance(from, end)
	rows, whole := float64(end-from), end == e.current.To
	e.current, e.advanced = source.Segment{}, true
	units := rows / float64(w.rows) * float64(w.size)
	e.pace.yield.used += units
	e.meter.count(end-from, units, e.unit, w.rank)
	e.pace.committed(rows/float64(w.limit)*float64(w.cost), e.unclaimed, e.stopCost)
	// A routine probe lets the window run dry, so that no work is lost.
	e.exhausted = e.exhausted || e.pace.wantsScript()
	switch {
	case end == w.rows:
		e.pop()
		return true
	case whole && w.lacks(end):
		return true
	case whole:
		e.meter.decline()
	}
	return false
}

// stopCost estimates the nanoseconds that ending the commit now would add.
func (e *engine) stopCost() float64 {
	cost := float64(e.regrowth)
	for _, c := range e.committers {
		if b, ok := c.(source.Backlogged); ok {
			cost += float64(b.FlushCost())
		}
	}
	return cost
}

// end finishes a commit.
func (e *engine) end() {
	if e.pace.trial.suspect {
		e.dropWindow() // first, so that the pause waits for no more than it must
	}
	if !e.loop.Isolated || e.loop.Unbounded {
		e.pause()
	}
	if e.dispatcher != nil {
		e.dispatcher.rest()
	}
	e.finishLanes()
	e.feed.rest()
	if e.dirty {
		e.pace.trial.exempt = e.stopCost() >= prohibitive
		for _, c := range e.committers {
			c.Flush()
		}
	}
	e.committing, e.dirty = false, false
	activeEngines.Add(-1)
	if e.pace.settle(); e.pace.trial.suspect {
		e.dropWindow()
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
	// Outside a commit, only an isolated stage has prepare code running. That
	// cannot disturb the script, which therefore does not wait for it.
	e.dropWindow()
	if e.committing {
		e.end()
		e.meter.exit()
	}
	e.retire()
}

// measure learns from a prepared chunk, once.
func (e *engine) measure(w *work) {
	if w.measured {
		return
	}
	w.measured = true
	e.pace.prepared(w, w.input)
	e.learnPatience(w)
	e.slowest.Store(max(e.slowest.Load(), int64(e.pace.rowTime)))
}
