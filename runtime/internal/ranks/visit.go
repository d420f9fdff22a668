package ranks

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Guest is a stage, a source or a job's function, as a rank other than 0 runs it.
type Guest struct {
	Name   string
	Values []any // pointers to where the fixed values go

	// Open is called before the values are there. Work then answers each request,
	// on its own goroutine, and reports false if it was cancelled.
	Open func(setup *wire.Reader, v *Visit) (work func(*Task) bool)
	// Do takes the place of Open in a guest that is sent errands.
	Do func(request *wire.Reader, reply *wire.Writer)
}

// A Visit is a session on one of the other ranks.
type Visit struct {
	// Eager, set by Open, starts every request at once, whatever the number of
	// workers. It is for requests that may never end.
	Eager bool

	world  *World
	id     int
	ready  chan struct{} // closed once the next four are set
	work   func(*Task) bool
	err    error
	copies []wire.Spans
	files  files

	tasks  map[int]*Task // guarded by World.mu
	active sync.WaitGroup
}

// A Task is one request.
type Task struct {
	In  *wire.Reader
	Out *wire.Writer

	Cancelled, Hurried atomic.Bool
	call               int
}

// server is the part of a world that only the other ranks use.
type server struct {
	visits  map[int]*Visit
	opened  chan struct{} // the ready of the latest visit
	leaving []*Visit      // closed, but perhaps still reading their values
	free    int           // workers
	waiting []int         // calls that need one, in order of arrival
	vacancy sync.Cond
	arrival sync.Cond // of an opening

	// Visits are opened one at a time, and only that touches these.
	received map[valueKey]*value
	lender   atomic.Int64 // the session whose values are in place
}

// A value is a fixed value, kept for the guest's next session.
type value struct {
	copy reflect.Value
	made wire.Spans
	err  error
}

// serve takes a message from rank 0. The lock is held.
func (w *World) serve(m Message) {
	v := w.visits[m.Session]
	switch {
	case m.Kind == opening:
		v = &Visit{world: w, id: m.Session, ready: make(chan struct{}), tasks: map[int]*Task{}}
		go v.open(m.Body, w.opened, w.leaving)
		w.visits[v.id], w.opened, w.leaving = v, v.ready, nil
		w.latest.Store(int64(v.id))
		w.arrival.Broadcast()
	case v == nil && m.Kind == request:
		m.Kind, m.Body = refusal, nil
		w.send(m)
	case v == nil:
	case m.Kind == closing:
		for _, t := range v.tasks {
			t.Cancelled.Store(true)
		}
		delete(w.visits, v.id)
		w.leaving = append(w.leaving, v)
		go func() {
			<-v.ready
			v.active.Wait()
			v.files.close()
		}()
	case m.Kind == request:
		t := &Task{In: &wire.Reader{Data: m.Body}, Out: &wire.Writer{Results: true}, call: m.Call}
		v.tasks[m.Call] = t
		v.active.Add(1)
		go v.run(t, m)
	case v.tasks[m.Call] == nil:
	case m.Kind == hurrying:
		v.tasks[m.Call].Hurried.Store(true)
	case m.Kind == cancelling:
		v.tasks[m.Call].Cancelled.Store(true)
	}
}

func (v *Visit) open(body []byte, previous chan struct{}, leaving []*Visit) {
	defer close(v.ready)
	if previous != nil {
		<-previous
	}
	for _, old := range leaving {
		old.active.Wait()
	}
	w, in := v.world, &wire.Reader{Data: body}
	guest, setup := w.Guest(string(in.Bytes())), &wire.Reader{Data: in.Bytes()}
	v.err = cmp.Or(wire.Try(func() { v.work = guest.Open(setup, v) }), wire.Try(func() { v.receive(guest, in) }))
	wire.Recycle(body)
}

// receive puts the fixed values in place. It keeps each one even if another is
// refused, since rank 0 will not send it again.
func (v *Visit) receive(guest *Guest, in *wire.Reader) {
	w := v.world
	var forget, held bool
	if wire.Get(in, &forget); forget {
		clear(w.received)
	}
	var failed error
	var places wire.Spans
	for i, pointer := range guest.Values {
		key, place := valueKey{guest.Name, i}, reflect.ValueOf(pointer)
		if wire.Get(in, &held); !held {
			got := &value{copy: reflect.New(place.Type().Elem())}
			r := wire.Reader{Data: in.Bytes(), Made: &got.made, Ask: w.ask}
			got.err = wire.Try(func() { r.Value(got.copy.Interface()) })
			got.made.Sort()
			w.received[key] = got
		}
		got := w.received[key]
		if got.err != nil {
			failed = got.err
		}
		place.Elem().Set(got.copy.Elem())
		places.Add(place.UnsafePointer(), place.Type().Elem().Size(), i)
		v.copies = append(v.copies, got.made)
		w.lender.Store(int64(v.id))
	}
	places.Sort()
	v.copies = slices.Clip(append(v.copies, places))
	if failed != nil {
		wire.Refuse("%v", failed)
	}
}

func (v *Visit) run(t *Task, m Message) {
	w := v.world
	defer v.active.Done()
	<-v.ready
	w.occupy(t.call, v.Eager)
	t.Out.Copies, t.Out.Traced = v.copies, len(v.copies)
	w.respond(m, t.Out, func() bool {
		if v.err != nil {
			wire.Refuse("%v", v.err)
		}
		return !t.Cancelled.Load() && v.work(t)
	})
	w.mu.Lock()
	delete(v.tasks, t.call)
	w.mu.Unlock()
	w.vacate()
}

// occupy takes a worker's place. The earliest call gets the next that is free.
func (w *World) occupy(call int, eager bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = append(w.waiting, call)
	for !eager && (w.free <= 0 || slices.Min(w.waiting) != call) {
		w.vacancy.Wait()
	}
	i := slices.Index(w.waiting, call)
	w.waiting = slices.Delete(w.waiting, i, i+1)
	if w.free--; w.free > 0 {
		w.vacancy.Broadcast()
	}
}

func (w *World) vacate() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.free++
	w.vacancy.Broadcast()
}

// ask lets another request run until the answer comes. If none does, it panics,
// which leaves the row to the script.
func (w *World) ask(lender int, write func(*wire.Writer), read func(*wire.Reader)) {
	var out wire.Writer
	out.Int(lender)
	write(&out)
	body, err := w.await(w.call(Message{Kind: question, Session: int(w.lender.Load()), Body: out.Data}))
	if err != nil {
		panic(err)
	}
	read(&wire.Reader{Data: body})
	wire.Recycle(body)
}
