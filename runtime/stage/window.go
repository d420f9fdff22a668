package stage

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// This file keeps the window, the chunks that are claimed and not yet committed,
// within the look-ahead.
//
// A claim counts a chunk's input, and an estimate of what prepare will make of
// it. A chunk that outgrows its estimate asks for more. If there is none, it
// becomes the horizon: it ends at its current row, nothing after it is prepared,
// and when the commit gets there the window is claimed afresh with better
// estimates. The chunk that the commit is waiting for is never refused, so a row
// of any size gets through, as it does in the script.

const (
	// windowShare is the part of the budget for what the script would hold too,
	// such as the groups being worked on, and for windows that span ranks.
	windowShare = 4

	noHorizon = math.MaxInt64

	// surveyInterval is how long a reading of the live heap is trusted.
	surveyInterval = 10 * time.Millisecond
)

// activeEngines counts the commits in progress, which share the look-ahead.
var activeEngines atomic.Int64

// survey sets the look-ahead. It reads the live heap only if asked, as a
// window seldom gets near the least bound.
func (e *engine) survey(full bool) {
	if e.pace.abroad > 0 {
		e.lookahead.Store(e.settings.Memory / windowShare)
		return
	}
	if now := e.pace.since; full && now-e.surveyed > surveyInterval {
		e.surveyed, e.live = now, max(heap.Live()-2*e.memory.Load(), 0) // The window is not the script's memory.
	}
	// A commit that is left by a panic is never counted out, hence the bound.
	sharers := min(max(activeEngines.Load(), 1), int64(e.settings.Workers))
	e.lookahead.Store(heap.Lookahead(e.live) / sharers)
}

// chunkMemory returns how many bytes a chunk should hold.
func (e *engine) chunkMemory() int {
	lookahead := e.lookahead.Load()
	share := max(lookahead/int64(e.depth), min(leastChunkMemory, lookahead/4))
	return int(min(share, int64(e.pace.scale())*chunkMemory))
}

// claim fills the window.
func (e *engine) claim() {
	first := len(e.window)
	e.survey(2*e.memory.Load() > e.lookahead.Load())
	for !e.exhausted && e.roomy() {
		memory := e.chunkMemory()
		c, status := e.feed.claim(e.pace.size(e.unclaimed, memory), e.wake)
		if c == nil {
			e.exhausted = status == source.Exhausted
			break
		}
		w := &work{engine: e, chunk: c, size: max(c.Size(), 1), bulk: c.bulk(), serial: e.claims, full: 4 * memory}
		w.sure = e.restarted || e.unit != source.Bytes // in text, a start may be a guess
		e.restarted = false
		w.account(c.Memory(), int(min(e.pace.held*float64(w.size), float64(e.lookahead.Load()))))
		if e.loads != nil {
			w.seat = slices.Index(e.loads, slices.Min(e.loads))
			e.loads[w.seat] += w.size
		}
		if e.unclaimed > 0 {
			e.unclaimed = max(0, e.unclaimed-int64(w.size))
		}
		e.claims++
		e.pace.yield.claimed += float64(w.size)
		if e.window = append(e.window, w); len(e.window) == 1 {
			e.await(w) // before a worker can refuse it memory
		}
	}
	if len(e.window) > first {
		e.enqueue(e.window[first:])
	}
}

// roomy reports whether another chunk may be claimed. One always may, however
// large. Rows can differ greatly in cost, so their window is longer while it
// is light: the other workers then get past a slow one.
func (e *engine) roomy() bool {
	n, memory := len(e.window)+len(e.retiring), e.memory.Load()
	switch {
	case e.horizon.Load() != noHorizon:
		return false
	case n == 0:
		return true
	case memory > e.lookahead.Load() || memory+memory/int64(n) > e.settings.Memory/windowShare:
		return false
	case e.unit == source.Bytes:
		// A short chunk gets the buffers of a long one, so their number needs a bound too.
		return n < min(e.depth, max(int(e.lookahead.Load()/leastChunkMemory), 4))
	case e.unit == source.Weight && !e.loop.Unbounded:
		return n < max(256, 8*e.depth)
	case e.unit == source.Rows && e.pace.perUnit > lightRow:
		return n < e.depth || n < 8*e.depth && memory < int64(e.depth)<<18
	}
	return n < e.depth
}

// account sets the bytes that w counts against the window.
func (w *work) account(input, output int) {
	w.engine.memory.Add(int64(input + output - w.input - w.reserved))
	w.input, w.reserved = input, output
}

// grow lets the output of w come to so many bytes, if there is room. The bound
// is looser than that on claims, so that fair estimates seldom meet it.
func (e *engine) grow(w *work, output int) bool {
	// Taking the room first keeps workers that ask at once from all getting the last of it.
	lookahead, before := e.lookahead.Load(), w.reserved
	w.account(w.input, output)
	others := e.memory.Load() - int64(w.input+output)
	if w.task == nil && !w.awaited.Load() && (int64(output) > lookahead || others > lookahead+lookahead/4) {
		w.account(w.input, before)
		return false
	}
	return true
}

func (e *engine) beyondHorizon(w *work) bool { return int64(w.serial) > e.horizon.Load() }

// finished follows up a chunk that was prepared on this rank. The lock is held.
func (e *engine) finished(w *work) {
	// Entries are counted only now, so they may have overrun the window already.
	if w.held > w.reserved && !e.grow(w, w.held) && !w.divisible {
		w.last = true
	}
	w.account(w.chunk.Memory(), w.held)
	if w.divisible && w.limit < w.rows {
		c := w.chunk.rest(w.limit)
		rest := &work{engine: e, chunk: c, size: max(c.Size(), 1), bulk: w.bulk, serial: w.serial, seat: w.seat,
			full: w.full, cuts: w.cuts + 1, homebound: true, rest: w.rest}
		rest.account(c.Memory(), 0)
		w.rest = rest
		e.requeue(rest)
		e.recruit()
	} else if w.last && !e.beyondHorizon(w) {
		e.horizon.Store(int64(w.serial))
		e.queue = slices.DeleteFunc(e.queue, e.beyondHorizon)
	}
}

// pop takes the first chunk out of the window, and puts its rest there.
func (e *engine) pop() {
	w := e.window[0]
	e.retiring = append(e.retiring, w)
	if w.rest != nil {
		e.window[0] = w.rest
	} else {
		e.window = slices.Delete(e.window, 0, 1)
	}
}

// dropWindow gives up all that was claimed. The source must then be restarted.
func (e *engine) dropWindow() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, w := range e.window {
		for ; w != nil; w = w.rest {
			w.dropped.Store(true)
			e.retiring = append(e.retiring, w)
		}
	}
	e.window = slices.Delete(e.window, 0, len(e.window))
	e.queue, e.exhausted = nil, true
	e.horizon.Store(noHorizon)
	if e.dispatcher != nil {
		e.dispatcher.abandon()
	}
	e.recruit()
}

// retire releases the chunks that no worker uses any more.
func (e *engine) retire() {
	e.retiring = slices.DeleteFunc(e.retiring, func(w *work) bool {
		if w.state.Load() == running || w.unapplied.Load() > 0 {
			return false
		}
		for _, c := range e.committers {
			if f, ok := c.(follower); ok {
				f.follow() // while the views of w are valid
			}
		}
		if w.account(0, 0); !e.pinned {
			w.release()
		}
		return true
	})
}
