package stage

import (
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// A Task is a computation without effects, started ahead of the statement that
// needs it.
type Task struct {
	compute   func(*Batch)
	request   pool.Request
	taken     atomic.Bool // by a worker, or by Wait or Cancel before any came
	cancelled atomic.Bool
	done      chan struct{}
	failed    bool
}

// Go offers compute to the pool. Tasks start in the order offered. Compute calls
// poll.Poll in loops that may never end, and may give up by poll.Decline.
func Go(compute func(poll *Batch)) *Task {
	t := &Task{compute: compute, done: make(chan struct{})}
	t.request.Work = func(worker int) {
		if t.taken.CompareAndSwap(false, true) {
			t.run(worker)
		}
	}
	t.request.Ask(1)
	return t
}

func (t *Task) run(worker int) {
	file, start := stats.Report.Load(), stats.Now()
	committing.Add(1)
	returned := false
	defer func() {
		_ = recover()
		t.failed = t.failed || !returned
		committing.Add(-1)
		if file != nil {
			file.Record("", stats.Span{Worker: worker, Kind: "task", Start: start, End: stats.Now()})
			_ = file.Save() // as in meter.save
		}
		close(t.done)
	}()
	var poll Batch
	source.Open(&poll, taskOwner{t}, nil)
	t.compute(&poll)
	returned = true
}

// Wait reports whether the task ran to its end. If not, because it panicked,
// was cancelled or had not begun, the script must run its own statement. While
// Wait blocks, another worker takes the caller's place. A nil task never ran.
func (t *Task) Wait() bool {
	if t == nil {
		return false
	}
	if t.taken.CompareAndSwap(false, true) {
		t.request.Ask(0)
		if settings.Forced.Load() && !t.cancelled.Load() {
			t.run(0)
		} else {
			t.failed = true
			close(t.done)
		}
	}
	select {
	case <-t.done:
	default:
		pool.Lend(func() { <-t.done })
	}
	return !t.failed
}

// Cancel stops the task at its next Poll, and waits for that. It may be called
// again, after Wait, and on a nil task.
func (t *Task) Cancel() {
	if t != nil {
		t.cancelled.Store(true)
		t.Wait()
	}
}

type taskOwner struct{ task *Task }

func (o taskOwner) Decline() { o.task.failed = true }

func (o taskOwner) Check() {
	if o.task.cancelled.Load() {
		o.task.failed = true
		panic(errAbandoned)
	}
}
