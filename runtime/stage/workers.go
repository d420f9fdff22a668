package stage

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// Type workers is the part of an engine that its workers share. There are two kinds of
// job: preparing a chunk, and applying committed segments to one lane. The
// lock is taken a few times for each job, and never for a row.
type workers struct {
	mu        sync.Mutex
	queue     []*work // chunks to prepare, the next first
	preparing int     // workers inside prepare code
	bulk      int     // of the running chunks
	seats     []bool  // under static assignment, which are taken

	laned   []int // slots of the pieces that use lanes
	lanes   []lane
	behind  []*lane // lanes with segments to apply and no worker, oldest first
	newest  *entry
	pending int // lanes that are behind or running

	request pool.Request
	helpers int // workers inside help
	asked   int // workers asked for that have not come

	// inOrder keeps the script's goroutine to the chunk that it is waiting for.
	inOrder bool

	memory    atomic.Int64 // bytes held by the window and by retiring chunks
	lookahead atomic.Int64 // the bound on that
	horizon   atomic.Int64 // the serial number of the last chunk worth preparing; written under mu
	patience  atomic.Int64 // how long a chunk may go on after its first row
	heapAtCut atomic.Int64 // the live heap when a row was last cut for its size
	slowest   atomic.Int64 // the greatest mean time for a row in any finished chunk

	paused  atomic.Bool // prepare code must not run; written under mu
	changed atomic.Bool // the script's goroutine should look again
	asleep  atomic.Bool
	bell    chan struct{}
}

// An entry is one committed segment in the list that every lane follows.
type entry struct {
	work    *work
	segment source.Segment
	again   func(lane int) // if not nil, what a relayer wants done in place of applying the segment
	serial  int
	next    *entry
}

type lane struct {
	index   int
	applied *entry // the last one
	active  bool   // behind or running
	busy    time.Duration
}

func (e *engine) hire(laned []int, lanes int) {
	e.bell = make(chan struct{}, 1)
	e.request.Work = e.help
	if e.settings.Static {
		e.seats = make([]bool, e.settings.Workers)
	}
	if len(laned) > 0 {
		e.laned, e.lanes, e.newest = laned, make([]lane, lanes), new(entry)
		for i := range e.lanes {
			e.lanes[i] = lane{index: i, applied: e.newest}
		}
	}
}

// notify tells the script's goroutine that something has changed.
func (c *workers) notify() {
	c.changed.Store(true)
	select {
	case c.bell <- struct{}{}:
	default:
	}
}

// sleep waits for notify, and lets another worker run meanwhile.
func (c *workers) sleep() {
	if pool.Spin(&c.changed) {
		return
	}
	c.asleep.Store(true)
	pool.Lend(func() {
		for !c.changed.Load() {
			<-c.bell
		}
	})
	c.asleep.Store(false)
}

// recruit asks for as many workers as there are jobs. The lock is held.
func (e *engine) recruit() {
	jobs, most := len(e.behind), e.settings.Workers-1
	if !e.paused.Load() {
		jobs += len(e.queue)
	}
	if e.inOrder && most > 0 {
		most++ // one stands in for the script's goroutine: see assist
	}
	if want := max(0, min(jobs, most-e.helpers)); want != e.asked {
		e.asked = want
		e.request.Ask(want)
	}
}

func (e *engine) enqueue(claimed []*work) {
	e.mu.Lock()
	defer e.mu.Unlock()
	// The script need not wait for an isolated stage, so nor should it get caught in a long row.
	e.inOrder = e.loop.Unbounded || e.loop.Isolated && e.pace.rowTime > float64(basePatience)
	if e.dispatcher != nil {
		claimed = e.dispatcher.assign(claimed)
	}
	e.queue = slices.DeleteFunc(append(e.queue, claimed...), e.beyondHorizon)
	// Unbounded chunks go in order, or ones that never end could take every worker.
	if e.unit == source.Weight && !e.loop.Unbounded {
		slices.SortStableFunc(e.queue, func(a, b *work) int { return b.size - a.size })
	}
	if e.dispatcher != nil {
		e.dispatcher.deal()
	}
	e.recruit()
}

// redo has a recut chunk prepared again, before any other.
func (e *engine) redo(w *work) {
	e.mu.Lock()
	defer e.mu.Unlock()
	w.state.Store(queued)
	w.homebound, w.rank = true, 0
	w.reader.Store(e.feed.Position())
	w.awaited.Store(true)
	e.queue = slices.Insert(e.queue, 0, w)
}

// dispatch passes a committed segment to the lanes, or more work on it. It is a worker that passes that.
func (e *engine) dispatch(w *work, s source.Segment, again func(lane int)) {
	if e.lanes == nil {
		return
	}
	w.unapplied.Add(int32(len(e.lanes)))
	e.mu.Lock()
	defer e.mu.Unlock()
	e.newest.next = &entry{work: w, segment: s, again: again, serial: e.newest.serial + 1}
	e.newest = e.newest.next
	for i := range e.lanes {
		if l := &e.lanes[i]; !l.active {
			l.active = true
			e.pending++
			e.behind = append(e.behind, l)
		}
	}
	if s.To-s.From > 64 { // fewer rows are applied before a worker could wake
		e.recruit()
	}
}

// help is what a worker from the pool does.
func (e *engine) help(worker int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.helpers++
	e.asked = max(0, e.asked-1)
	for e.doJob(worker, nil) {
		if e.asleep.Load() {
			// With every core busy, the script's goroutine would not wake until
			// the window had run dry.
			e.mu.Unlock()
			runtime.Gosched()
			e.mu.Lock()
		}
	}
	e.helpers--
	if e.asked > 0 {
		e.asked = 0
		e.request.Ask(0)
	}
}

// assist does one job on the script's goroutine, or else waits for a change.
// Of unbounded or slow chunks it prepares only the awaited one: a later one might
// never end, and nothing would be left to commit the rows that show it needless.
func (e *engine) assist(awaited *work) {
	e.meter.aside(e)
	e.mu.Lock()
	worked := e.doJob(0, awaited)
	e.mu.Unlock()
	if !worked {
		e.sleep()
	}
	e.meter.back()
}

// finishLanes returns when every committed segment has been applied.
func (e *engine) finishLanes() {
	e.drain(func() bool { return e.pending == 0 })
}

// pause returns when no prepare code is running, and none will start.
func (e *engine) pause() {
	e.mu.Lock()
	e.paused.Store(true)
	e.recruit()
	e.mu.Unlock()
	e.drain(func() bool { return e.preparing == 0 })
}

func (e *engine) resume() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.paused.Store(false)
	e.recruit()
}

// drain applies lanes, or waits, until done is true under the lock.
func (e *engine) drain(done func() bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if done() {
		return
	}
	e.meter.aside(nil)
	defer e.meter.back()
	for e.changed.Store(false); !done(); e.changed.Store(false) {
		if len(e.behind) > 0 {
			e.apply(0)
			continue
		}
		e.mu.Unlock()
		e.sleep()
		e.mu.Lock()
	}
}

// doJob does one job if there is any. The lock is held, except during the job.
// A lane first gathers a backlog, so that with many lanes each job is still
// worth its turn at the lock.
func (e *engine) doJob(worker int, awaited *work) bool {
	if len(e.behind) > 0 && e.newest.serial-e.behind[0].applied.serial >= e.depth/8 {
		e.apply(worker)
	} else if w := e.take(worker, awaited); w != nil {
		e.prepare(w, worker)
	} else if len(e.behind) > 0 {
		e.apply(worker)
	} else {
		return false
	}
	return true
}

// take removes from the queue the chunk that a worker should prepare, if any.
func (e *engine) take(worker int, awaited *work) *work {
	if len(e.queue) == 0 || e.paused.Load() {
		return nil
	}
	i := 0
	if worker == 0 && e.inOrder {
		i = slices.Index(e.queue, awaited)
	} else if e.seats == nil && e.dispatcher.abstains() {
		i = slices.IndexFunc(e.queue, func(w *work) bool { return w.homebound })
	} else if e.seats != nil {
		// A seat's chunks run one at a time, on its own worker if that has come.
		i = slices.IndexFunc(e.queue, func(w *work) bool { return !e.seats[w.seat] && w.seat == worker%len(e.seats) })
		if i < 0 || e.loop.Unbounded {
			i = slices.IndexFunc(e.queue, func(w *work) bool { return !e.seats[w.seat] })
		}
	}
	if i < 0 {
		return nil
	}
	w := e.queue[i]
	// The chunks that leave an awaited one no room may never end.
	if !e.fits(w) && !(e.loop.Unbounded && w.awaited.Load()) {
		if e.loop.Unbounded || e.seats != nil {
			return nil
		}
		if i = slices.IndexFunc(e.queue, e.fits); i < 0 {
			return nil
		}
		w = e.queue[i]
	}
	e.queue = slices.Delete(e.queue, i, i+1)
	return w
}

func (e *engine) fits(w *work) bool {
	return e.bulk == 0 || int64(e.bulk+w.bulk) <= e.settings.Memory/windowShare
}

func (e *engine) prepare(w *work, worker int) {
	e.bulk += w.bulk
	w.state.Store(running)
	if e.seats != nil {
		e.seats[w.seat] = true
	}
	e.mu.Unlock()
	heap.Throttle()
	start := e.meter.now()
	w.load() // a read may block, so pause does not wait for it
	e.mu.Lock()
	done := false
	if !e.paused.Load() && !w.dropped.Load() {
		e.preparing++
		e.mu.Unlock()
		done = w.prepare()
		e.meter.record(worker, "prepare", start)
		e.mu.Lock()
		e.preparing--
	}
	if e.seats != nil {
		e.seats[w.seat] = false
	}
	if done && !w.dropped.Load() {
		e.finished(w)
	}
	if done || w.dropped.Load() {
		w.state.Store(prepared)
	} else {
		e.requeue(w)
	}
	if w.bulk > 0 {
		e.bulk -= w.bulk
		e.recruit()
	}
	e.notify()
}

// requeue puts back a chunk that was taken but not prepared. The lock is held.
func (e *engine) requeue(w *work) {
	if w.state.Store(queued); e.beyondHorizon(w) {
		return
	}
	i, _ := slices.BinarySearchFunc(e.queue, w, func(a, b *work) int { return a.serial - b.serial })
	e.queue = slices.Insert(e.queue, i, w)
}

// apply brings the lane that has waited longest up to date.
func (e *engine) apply(worker int) {
	l := e.behind[0]
	e.behind = slices.Delete(e.behind, 0, 1)
	at, last := l.applied, e.newest
	e.mu.Unlock()
	start, freed := e.meter.now(), false
	for at != last {
		at = at.next
		e.applyEntry(at, l.index)
		freed = at.work.unapplied.Add(-1) == 0 || freed
	}
	if e.meter != nil {
		l.busy += stats.Now() - start
		e.meter.record(worker, "commit", start)
	}
	e.mu.Lock()
	l.applied = last
	if last != e.newest {
		e.behind = append(e.behind, l)
	} else {
		l.active = false
		e.pending--
	}
	if freed || e.pending == 0 {
		e.notify()
	}
}

// applyEntry does a lane's share of an entry. A relayer's work joins the list in the order of the segments, since the lane
// that passes on one segment's has yet to apply the next.
func (e *engine) applyEntry(at *entry, lane int) {
	if at.again != nil {
		at.again(lane)
		return
	}
	for _, slot := range e.laned {
		part := at.work.store.parts[slot]
		if r, ok := part.(relayer); !ok {
			part.Apply(lane, at.segment)
		} else if again := r.relay(lane); again != nil {
			e.dispatch(at.work, at.segment, again)
			e.notify() // The script's goroutine may be the only one free to help.
		}
	}
}
