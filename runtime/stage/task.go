package stage

import (
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

const (
	worthwhile  = 50 * time.Microsecond // the least overlap that repays a task
	maxMisses   = 16                    // so a site is tried at least once in 8192 times
	heapCheckIn = 5 * time.Millisecond
)

// A Site is a place in the script where tasks start. It remembers whether they
// paid, so that a place which is reached often with little to do costs little.
type Site struct {
	misses, skip atomic.Int32
}

// Begin returns an empty set of tasks, or nil if none should start this time.
func (s *Site) Begin() *Tasks {
	if !settings.Forced.Load() {
		if s.skip.Load() > 0 {
			s.skip.Add(-1)
			return nil
		}
		misses := min(s.misses.Load()+1, maxMisses) // until a task proves otherwise
		s.misses.Store(misses)
		s.skip.Store(1 << misses >> 3)
		if settings.Get().Workers == 1 && ranks.Job == nil {
			return nil
		}
	}
	g := &Tasks{site: s}
	g.request.Work = g.work
	return g
}

// Tasks are computations without effects that run ahead of the statements that
// need them. Each free worker takes the first that is ready, so the order in
// which they are added is their priority.
type Tasks struct {
	site    *Site
	request pool.Request
	mu      sync.Mutex
	list    []*Task
}

// A Task is one of them.
type Task struct {
	group   *Tasks
	name    string
	compute func(Poll)
	after   []*Task
	done    chan struct{}

	errand   *Errand // nil unless another rank may run it
	rank, id int     // once one does

	taken, succeeded bool // guarded by group.mu
	start, end       time.Duration

	cancelled atomic.Bool
	awaited   atomic.Bool // the script has reached its statement
}

// Go adds a task, which is ready once those it comes after have succeeded.
func (g *Tasks) Go(name string, compute func(Poll), after ...*Task) *Task {
	return g.add(&Task{name: name, compute: compute, after: after})
}

func (g *Tasks) add(t *Task) *Task {
	t.group, t.done = g, make(chan struct{})
	g.mu.Lock()
	defer g.mu.Unlock()
	g.list = append(g.list, t)
	g.offer()
	return t
}

func (t *Task) ready() bool {
	return !t.taken && !slices.ContainsFunc(t.after, func(u *Task) bool { return !u.succeeded })
}

// offer finds a rank, or asks for a worker, for each task that is ready. The caller holds g.mu.
func (g *Tasks) offer() {
	ready := 0
	for _, t := range g.list {
		if t.ready() && !t.depart() {
			ready++
		}
	}
	g.request.Ask(ready)
}

func (g *Tasks) work(worker int) {
	g.mu.Lock()
	i := slices.IndexFunc(g.list, (*Task).ready)
	if i < 0 {
		g.mu.Unlock()
		return
	}
	t := g.list[i]
	t.taken = true
	g.mu.Unlock()
	t.run(worker)
}

func (t *Task) run(worker int) {
	t.start = stats.Now()
	committing.Add(1)
	runningTasks.Add(1)
	time.AfterFunc(heapCheckIn, t.checkHeap)
	returned := false
	defer func() {
		_ = recover() // The script meets the same panic itself, if it gets that far.
		runningTasks.Add(-1)
		committing.Add(-1)
		t.end = stats.Now()
		if file := stats.Report.Load(); file != nil && returned {
			file.Add(t.name, stats.Totals{Runs: 1, Wall: t.end - t.start}, true)
			file.Record(t.name, stats.Span{Worker: worker, Kind: "task", Start: t.start, End: t.end})
			_ = file.Save() // as in meter.save
		}
		t.group.mu.Lock()
		defer t.group.mu.Unlock()
		t.succeeded = returned
		t.group.offer()
		close(t.done)
	}()
	t.compute(Poll{task: t})
	returned = true
}

// checkHeap gives up a task that the script may never need once memory is short.
func (t *Task) checkHeap() {
	select {
	case <-t.done:
		return
	default:
	}
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	switch {
	case t.awaited.Load():
	case heap[0].Value.Uint64() > uint64(settings.Get().Memory/2):
		t.cancelled.Store(true)
	default:
		time.AfterFunc(heapCheckIn, t.checkHeap)
	}
}

// Wait reports whether the task ran to its end. If not, because it panicked,
// gave up or had not begun, the script must run its own statement. While Wait
// blocks, another worker takes the caller's place.
func (t *Task) Wait() bool {
	t.awaited.Store(true)
	reached := stats.Now()
	// Tests and statistics want every task run as one.
	t.settle(settings.Forced.Load() || stats.Report.Load() != nil)
	if t.succeeded && min(t.end, reached)-t.start >= worthwhile {
		t.group.site.misses.Store(0)
		t.group.site.skip.Store(0)
	}
	return t.succeeded
}

// settle returns when the task is over. One that has not begun is run now, or never.
func (t *Task) settle(run bool) {
	g := t.group
	g.mu.Lock()
	taken, ready := t.taken, t.ready()
	t.taken = true
	g.offer()
	g.mu.Unlock()
	switch {
	case taken:
		select {
		case <-t.done:
		default:
			pool.Lend(func() { <-t.done })
		}
	case run && ready:
		t.run(0)
	default:
		close(t.done)
	}
}

// Stop ends the tasks that the script has not waited for, each at its next
// poll, and waits for that. It may be called again, and on nil.
func (g *Tasks) Stop() {
	if g == nil {
		return
	}
	for _, t := range g.list {
		t.cancelled.Store(true)
	}
	for _, t := range slices.Backward(g.list) {
		t.settle(false)
	}
}
