// Package stage runs a script's loop ahead of the script, on every core.
// Generated code calls it; scripts do not.
//
// A stage cuts its [Source] into chunks. Prepare turns each chunk into a [Batch]
// on any worker, with no effect. The stage's pieces ([Ordered], [Keyed], [Reduce],
// [Scatter], [Tail]) then commit the prepared rows to the script's state. The script's
// own loop stays as the slow path, and runs every row that is not committed:
//
//	for {
//		if run.Ready() {
//			run.Commit()
//		}
//		if !lines.Scan() {
//			break
//		}
//		// the script's body, as written
//	}
//
// A run needs no stopping: one that is no longer used is garbage.
package stage

import (
	"math"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Version1 is named by generated code, which thus fails to compile against a
// runtime that is too old.
const Version1 = true

// A Source cuts input into chunks, whose rows are read through a cursor C.
type Source[C any] = source.Source[C]

// A Batch receives what prepare makes of one chunk.
type Batch = source.Batch

// A Piece is one part of a stage's commit.
type Piece = source.Piece

// A Loop is what the compiler knows about a loop.
type Loop struct {
	Name string // its position; what is measured is remembered under this name
	Cost int    // estimated nanoseconds per row
	Gate *Gate  // may be nil

	// Isolated says that prepare reads no memory that the script can write, so
	// that it may go on while the script runs a declined row.
	Isolated bool
	// Unbounded says that prepare may never end on a row that the script would
	// not reach. It must call Batch.Poll in such loops. A bounded prepare may
	// poll too, so that the script need not wait for it at an exit.
	Unbounded bool
	// Silent says that the ordered commit prints nothing, so that a progress
	// line may stay up while it runs.
	Silent bool
}

// A Run is one execution of a loop. It belongs to the goroutine that started it.
type Run struct {
	wait    int // rows that the script runs before the next commit
	commits int // how many have begun
	loop    Loop
	feed    feed // nil if the run is inert
	pieces  []Piece
	ordered consumer // nil without an ordered piece
	pace    pace
	meter   *meter  // nil unless statistics or progress are wanted
	engine  *engine // nil until the run first reads ahead

	cancelled func() bool // nil unless the loop polls a context
	lag       Lag         // nil unless the ordered commit compresses
	traveller Traveller   // nil unless other ranks may prepare chunks
}

// Worth reports whether a loop of so many rows, at an estimated cost in
// nanoseconds each, could repay starting a stage.
func Worth(rows, cost int) bool {
	return rows > 1 && rows > 20_000/(cost+1) || settings.Forced.Load()
}

// Start begins a run. Open evaluates the entry guards; if it returns nil or
// panics, the run is inert and the script's loop does everything. At most one
// piece may be an Ordered.
func Start[C any](loop Loop, open func() Source[C], prepare func(rows *C, out *Batch), pieces ...Piece) *Run {
	r := &Run{wait: math.MaxInt, loop: loop, pieces: pieces}
	for _, p := range pieces {
		if c, ok := p.(consumer); ok {
			r.ordered = c
			c.bind(r)
		}
	}
	if src := tryOpen(open); src != nil {
		if s, ok := src.(source.Interrupting); ok {
			s.OnInterrupt(r.interrupt)
		}
		r.wait = 0
		r.feed = &typedFeed[C]{src, prepare}
		r.pace.history = historyOf(loop.Name)
		r.meter = newMeter(loop.Name, r.pace.history)
	}
	return r
}

func tryOpen[C any](open func() Source[C]) Source[C] {
	// The script meets the same panic itself, if it gets that far.
	defer func() { _ = recover() }()
	return open()
}

// Ready reports whether to commit before the script reads its next row. It is
// called once for each such row, and is false for a nil run.
func (r *Run) Ready() bool {
	if r == nil {
		return false
	}
	r.wait--
	return r.wait < 0
}

// Commit applies prepared rows up to the next declined row or the end of the
// input; it may apply none. On return, the script's state and reader are as the
// serial script would have them. A run with an ordered piece commits through
// [Ordered.Next] instead.
func (r *Run) Commit() {
	for r.step() {
	}
}

// step commits one segment, beginning a commit if need be. It reports false
// when the commit is over.
func (r *Run) step() bool {
	if r == nil || r.feed == nil {
		return false
	}
	if r.engine == nil || !r.engine.committing {
		if r.engine == nil || len(r.engine.window) == 0 {
			if rows := r.pace.stretch(&r.loop, r.feed); rows > 0 {
				r.wait = rows - 1
				r.meter.exit()
				return false
			}
		}
		if r.pace.resume(); r.engine == nil {
			r.engine = newEngine(r)
		}
		r.commits++
		r.engine.begin()
	}
	r.resumeLag()
	if r.engine.next() {
		return true
	}
	r.settleLag()
	r.engine.end()
	r.wait = 0
	r.meter.exit()
	if isCancelled(r.cancelled) {
		r.Leave()
	}
	return false
}

// Leave ends the run, from within an ordered commit or after one. It waits for
// prepare code, unless that is isolated, but not for a read. It leaves the source
// just after the current row. It may be called again, and on a nil run.
func (r *Run) Leave() {
	if r == nil || r.feed == nil {
		return
	}
	if r.engine != nil {
		r.settleLag()
		r.engine.leave()
	}
	r.wait, r.feed, r.engine = math.MaxInt, nil, nil
}

// interrupt is Leave in the middle of a row, whose commit may still use its entry and its chunk.
func (r *Run) interrupt() {
	if r.engine != nil {
		r.engine.pinned = true
	}
	r.Leave()
}
