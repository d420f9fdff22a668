package stage

import (
	"fmt"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// An Errand is what a task needs to run on another rank.
type Errand struct {
	Guest   string
	In, Out []any // pointers to all that it reads, and to its results
}

// GoAbroad is [Tasks.Go] for a task that any rank with a free worker may run.
func (g *Tasks) GoAbroad(e Errand, name string, compute func(Poll), after ...*Task) *Task {
	t := &Task{name: name, compute: compute, after: after}
	if ranks.Job != nil && !historyOf(e.Guest).homebound.Load() {
		t.errand = &e
	}
	return g.add(t)
}

// errands counts the tasks on each rank.
var errands struct {
	sync.Mutex
	on map[int]int
}

// engage takes a worker on the rank that has the most to spare. It returns 0 if none has one.
func engage() (best int) {
	errands.Lock()
	defer errands.Unlock()
	most := 0
	for rank, r := range ranks.Job.Ranks {
		if spare := r.Workers - errands.on[rank]; rank > 0 && spare > most {
			best, most = rank, spare
		}
	}
	if errands.on == nil {
		errands.on = map[int]int{}
	}
	errands.on[best]++
	return best
}

func disengage(rank int) {
	errands.Lock()
	defer errands.Unlock()
	errands.on[rank]--
}

// depart reports whether another rank has taken a task that is ready. The caller holds its group's lock.
func (t *Task) depart() bool {
	if t.errand == nil || t.cancelled.Load() {
		return false
	}
	if t.rank = engage(); t.rank == 0 {
		return false
	}
	here := t.compute
	t.taken, t.id, t.compute = true, ranks.Job.NewID(), func(p Poll) { t.travel(p, here) }
	go t.run(0)
	return true
}

// travel runs the task on its rank, or here if its values cannot be sent. Like the task itself, it gives up by a panic.
func (t *Task) travel(p Poll, here func(Poll)) {
	e, start := t.errand, stats.Now()
	originals := make([][]unsafe.Pointer, 2) // of what the values refer to, and of the values themselves
	values := wire.Writer{Limit: int(ranks.Job.Ranks[t.rank].Memory / windowShare), Originals: &originals[0]}
	if err := wire.Try(func() {
		for _, v := range e.In {
			values.Value(v)
			originals[1] = append(originals[1], reflect.ValueOf(v).UnsafePointer())
		}
	}); err != nil {
		disengage(t.rank)
		t.stay("its values are not sent: " + err.Error())
		here(p)
		return
	}
	toll, answered := stats.Now()-start, make(chan struct{})
	var reply []byte
	var err error
	go func() {
		defer close(answered)
		defer disengage(t.rank)
		reply, err = t.ask(false, values.Data)
	}()
	for waiting := true; waiting; {
		select {
		case <-answered:
			waiting = false
		case <-time.After(heapCheckIn):
			if t.cancelled.Load() {
				go t.ask(true, nil)
				panic(errAbandoned)
			}
		}
	}
	if err != nil {
		t.stay(fmt.Sprintf("on rank %d, %v", t.rank, err))
		panic(errAbandoned)
	}
	in := wire.Reader{Data: reply, Originals: originals}
	busy := time.Duration(in.Int())
	for _, v := range e.Out {
		in.Value(v)
	}
	if file := stats.Report.Load(); file != nil {
		file.AddAway(t.rank, t.name, stats.Away{Runs: 1, Received: int64(len(values.Data)), Sent: int64(len(reply)), Busy: busy})
	}
	if busy < leastTrip+4*toll && !settings.Forced.Load() {
		t.stay("it is over too soon to repay its messages")
	}
}

// ask has the task's rank start it, and returns the results, or has that rank stop it.
func (t *Task) ask(stop bool, values []byte) ([]byte, error) {
	return ranks.Job.Errand(t.rank, t.errand.Guest, func(w *wire.Writer) {
		w.Int(t.id)
		wire.Put(w, &stop)
		w.Bytes(values)
	})
}

// stay keeps the task on rank 0 from now on.
func (t *Task) stay(reason string) {
	historyOf(t.errand.Guest).homebound.Store(true)
	if file := stats.Report.Load(); file != nil {
		file.Keep(t.name, reason)
	}
}

// hosted holds each *Task on this rank by its ID. A request to stop one may come before it does.
var hosted sync.Map

// HostTask is the guest for an errand, whose pointers lead to variables that are new, and are those of compute.
func HostTask(e Errand, compute func(Poll)) *Guest {
	return &Guest{Name: e.Guest, Do: func(in *wire.Reader, out *wire.Writer) {
		var stop bool
		id := in.Int()
		found, _ := hosted.LoadOrStore(id, &Task{done: make(chan struct{})})
		t := found.(*Task)
		if wire.Get(in, &stop); stop {
			t.cancelled.Store(true)
			return
		}
		defer hosted.Delete(id)
		defer close(t.done)

		out.Copies, out.Traced = make([]wire.Spans, 2), 2
		values := wire.Reader{Data: in.Bytes(), Made: &out.Copies[0]}
		for i, v := range e.In {
			values.Value(v)
			out.Copies[1].Add(reflect.ValueOf(v).UnsafePointer(), reflect.TypeOf(v).Elem().Size(), i)
		}
		out.Copies[0].Sort()
		out.Copies[1].Sort()

		start := stats.Now()
		time.AfterFunc(heapCheckIn, t.checkHeap)
		compute(Poll{task: t})
		out.Int(int(stats.Now() - start))
		for _, v := range e.Out {
			out.Value(v)
		}
	}}
}
