package stage

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/poison"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A work is one claimed chunk on its way through a stage. While it is running
// it belongs to a worker, and otherwise to the script's goroutine.
type work struct {
	engine *engine
	chunk  chunk
	size   int // in the source's units
	bulk   int // bytes that it needs only while running
	seat   int // under static assignment
	serial int // counts the run's claims

	input, reserved int // bytes counted against the window, for the chunk and for its store
	full            int // bytes in the store beyond which it takes no further row

	rest *work // the rows that a cut left unprepared; written under engine.mu
	cuts int   // how many led to this chunk

	rank      int         // that prepared it
	homebound bool        // it must be prepared on rank 0
	hurried   bool        // another rank has been told that it is awaited
	sure      bool        // once it is awaited there, the script is sure to run its first row
	task      *ranks.Task // nil on rank 0

	state     atomic.Int32 // written under engine.mu
	dropped   atomic.Bool  // its rows will never be committed
	awaited   atomic.Bool  // the commit can do nothing without it
	reader    atomic.Int64 // where the script stands, once it is awaited
	unapplied atomic.Int32 // lanes times segments still to be applied

	loaded    bool
	store     *store
	declined  source.Declines
	rows      int           // in the chunk
	limit     int           // rows from here on are not prepared
	divisible bool          // those rows should become a chunk of their own
	last      bool          // no later chunk should be prepared
	cost      time.Duration // of the rows before the limit
	wasted    time.Duration // on the row at the limit
	held      int           // bytes in the store
	measured  bool          // the figures above have reached the pace

	watch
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

// maxSealed bounds the partial results of a chunk that is full of declines.
// Further segments are sealed when, and if, they are reached.
const maxSealed = 64

func (w *work) load() {
	if w.loaded {
		return
	}
	start := w.engine.pace.history.now()
	w.declined.Rows = w.declined.Rows[:0]
	w.chunk.load(&w.declined)
	w.loaded, w.cost = true, w.engine.pace.history.now()-start
}

// prepare fills the store and seals it. It reports false if it was interrupted,
// and must start afresh.
func (w *work) prepare() bool {
	if ranks.Job != nil {
		speculating.Add(1)
		defer speculating.Add(-1)
	}
	start := w.engine.pace.history.now()
	w.openStore()
	w.loaded, w.limit, w.divisible, w.last, w.wasted, w.watch = false, math.MaxInt, false, false, 0, newWatch()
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
		w.held += part.Memory() * 3 / 2 // with the spare capacity of lists that grow by doubling
	}
	w.held = max(w.held, w.peak)
	w.cost += w.engine.pace.history.now() - start - w.wasted
	return true
}

// attempt reports whether prepare returned without a panic.
func (w *work) attempt() (returned bool) {
	defer func() {
		if p := recover(); w.task != nil && wire.IsRefusal(p) { // It is no fault of the row's.
			panic(p)
		}
	}()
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

// lacks reports whether prepare stopped short of a row that the stage might yet commit.
func (w *work) lacks(row int) bool {
	_, declined := slices.BinarySearch(w.declined.Rows, row)
	return row >= w.limit && !declined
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
	s := w.store
	if w.store = nil; s == nil {
		return
	}
	if poison.On() {
		source.Poison(&s.batch)
	}
	// Old entries keep alive whatever they refer to, until they are overwritten.
	large := source.Held(&s.batch) > w.full
	if source.Open(&s.batch, nil, nil); !large || ranks.Job != nil { // Parts must drop what they left on other ranks.
		w.engine.pace.history.stores.Put(s)
	}
}
