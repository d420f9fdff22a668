package stage

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// A work is one claimed chunk on its way through a stage. While it is running
// it belongs to a worker, and otherwise to the script's goroutine.
type work struct {
	engine *engine
	chunk  chunk
	size   int // in the source's units
	memory int // bytes counted against the window
	bulk   int // further bytes that it needs while running
	seat   int // under static assignment
	serial int // counts the run's claims

	rank      int         // that prepared it
	homebound bool        // it must be prepared on rank 0
	task      *ranks.Task // nil on rank 0

	state     atomic.Int32 // written under engine.mu
	dropped   atomic.Bool  // its rows will never be committed
	awaited   atomic.Bool  // the commit can do nothing without it
	unapplied atomic.Int32 // lanes times segments still to be applied
	sure      bool         // once it is awaited, the script is sure to run its first row

	loaded   bool
	store    *store
	declined source.Declines
	rows     int // in the chunk
	limit    int // rows from here on are not prepared
	cost     time.Duration
	held     int  // bytes in the store
	measured bool // the figures above have reached the pace

	interrupted bool
	slowRow     int // the row that Check last saw, since slowSince
	slowSince   time.Duration
}

const (
	queued int32 = iota
	running
	prepared
)

// A store is the reusable memory that prepare fills.
type store struct {
	batch    Batch
	parts    []source.Part
	segments []source.Segment // those sealed so far
}

// patience is how long an unbounded row may hold up the rows before it, unless
// rows that did end have been about as slow.
const patience = 200 * time.Millisecond

// maxSealed bounds the partial results of a chunk that is full of declines.
// Further segments are sealed when, and if, they are reached.
const maxSealed = 64

var errAbandoned = errors.New("makeparallel: row abandoned")

// Decline implements source.Owner.
func (w *work) Decline() { w.declined.Add(max(w.chunk.Row(), 0)) }

// Check implements source.Owner. It records its verdict before it panics,
// since the script's own code might recover.
func (w *work) Check() (polls int) {
	e := w.engine
	if w.task != nil {
		w.dropped.Store(w.task.Cancelled.Load())
		w.awaited.Store(w.task.Hurried.Load())
	}
	if w.dropped.Load() || e.paused.Load() {
		w.interrupted = true
	}
	if w.interrupted || w.limit != math.MaxInt {
		panic(errAbandoned)
	}
	if !e.loop.Unbounded || !w.awaited.Load() {
		return 128
	}
	row, now := w.chunk.Row(), stats.Now()
	if row != w.slowRow {
		w.slowRow, w.slowSince = row, now
	} else if (row > 0 || !w.sure) && now-w.slowSince > max(patience, 8*time.Duration(e.slowest.Load())) {
		w.limit = max(row, 0)
		panic(errAbandoned)
	}
	return 128
}

// Reserve implements source.Owner.
func (w *work) Reserve(held, more int) (granted int) {
	s := w.engine.settings
	if int64(more) > min(16<<20, s.Memory/16/int64(s.Cores)) {
		w.Decline()
		panic(errAbandoned)
	}
	if row := w.chunk.Row(); held > 4*chunkMemory && row > 0 {
		w.limit = min(w.limit, row)
		panic(errAbandoned)
	}
	return held + 64<<10
}

func (w *work) load() {
	if w.loaded {
		return
	}
	start := stats.Now()
	w.declined.Rows = w.declined.Rows[:0]
	w.chunk.load(&w.declined)
	w.loaded, w.cost = true, stats.Now()-start
}

// prepare fills the store and seals it. It reports false if it was interrupted,
// and must start afresh.
func (w *work) prepare() bool {
	if ranks.Job != nil {
		speculating.Add(1)
		defer speculating.Add(-1)
	}
	start := stats.Now()
	w.openStore()
	w.loaded, w.interrupted, w.limit, w.slowRow = false, false, math.MaxInt, math.MinInt
	for {
		before := w.chunk.Row()
		if w.attempt() || w.interrupted || w.limit != math.MaxInt {
			break
		}
		if w.chunk.Row() == before {
			w.limit = before + 1 // it would panic again, whatever the row
			break
		}
		w.Decline()
	}
	if w.interrupted {
		return false
	}
	w.rows = w.chunk.Finish()
	w.limit = min(w.limit, w.rows)
	w.declineAtRandom()
	slices.Sort(w.declined.Rows)
	for row := 0; row < w.limit && len(w.store.segments) < maxSealed; row++ {
		if end := w.reach(row); end > row {
			w.seal(row, end)
			row = end
		}
	}
	w.held = source.Held(&w.store.batch)
	for _, part := range w.store.parts {
		w.held += part.Memory()
	}
	w.cost += stats.Now() - start
	return true
}

// attempt reports whether prepare returned without a panic.
func (w *work) attempt() (returned bool) {
	defer func() { _ = recover() }()
	w.chunk.prepare(&w.store.batch)
	return true
}

func (w *work) openStore() {
	e := w.engine
	if w.store == nil {
		w.store, _ = e.pace.history.stores.Get().(*store)
	}
	if w.store == nil || len(w.store.parts) != len(e.committers) {
		w.store = &store{parts: make([]source.Part, len(e.committers))}
	}
	s := w.store
	for i, c := range e.committers {
		s.parts[i] = c.Part(s.parts[i])
	}
	s.segments = s.segments[:0]
	source.Open(&s.batch, w, s.parts)
}

// declineAtRandom serves MAKEPARALLEL_TEST_DECLINE.
func (w *work) declineAtRandom() {
	s := w.engine.settings
	if s.DeclineRate == 0 {
		return
	}
	seed := HashInt(HashInt(0, s.DeclineSeed), uint64(w.serial))
	for row := range w.limit {
		if float64(HashInt(HashInt(seed, uint64(row)), 0)>>11) < s.DeclineRate*(1<<53) {
			w.declined.Rows = append(w.declined.Rows, row)
		}
	}
}

// reach returns the first row, from row on, that cannot be committed.
func (w *work) reach(row int) int {
	end := w.limit
	if i, _ := slices.BinarySearch(w.declined.Rows, row); i < len(w.declined.Rows) {
		end = min(end, w.declined.Rows[i])
	}
	return max(row, end)
}

// segment returns the sealed segment with the given bounds.
func (w *work) segment(from, to int) source.Segment {
	sealed := w.store.segments
	for _, s := range sealed[:min(len(sealed), maxSealed)] {
		if s.From == from {
			return s
		}
	}
	return w.seal(from, to)
}

func (w *work) seal(from, to int) source.Segment {
	s := source.Segment{Index: len(w.store.segments), From: from, To: to}
	w.store.segments = append(w.store.segments, s)
	for _, part := range w.store.parts {
		part.Seal(s)
	}
	return s
}

func (w *work) release() {
	w.chunk.Release()
	if w.store != nil {
		source.Open(&w.store.batch, nil, nil)
		w.engine.pace.history.stores.Put(w.store)
		w.store = nil
	}
}
