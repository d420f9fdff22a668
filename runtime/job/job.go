// Package job is a manager and worker loop with four replaceable parts, for
// programs that are parallel by hand. It shares its workers and its settings
// with generated code, so the two may nest. A job that is given a list of [Team]s
// keeps to those workers, and on a cluster runs across ranks.
package job

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A Task is one piece of a job.
type Task[T any] struct {
	Value T
	// Index is for the job's own use. The jobs of this package set it to the
	// value's position in their list.
	Index int
	// Seat is 0 if any free worker may take the task. Tasks with the same other
	// seat run one at a time, in order, as if they had a worker to themselves.
	Seat int
}

// A Job turns tasks into results R. Process runs on workers. The other parts run
// on the goroutine that called Run, so what they share needs no lock.
type Job[T, R any] struct {
	// Next gives the next task, if there is one for now. It is asked again after
	// each result, so results may give rise to tasks.
	Next func() (Task[T], bool)
	// Process does a task.
	Process func(Task[T]) R
	// Handle takes each result, in the order of completion. It may be nil.
	Handle func(Task[T], R)
	// Finished is asked at the start and after each result, and ends the job
	// early by returning true. It may be nil.
	Finished func() bool
}

// A Panic is what Run panics with when Process has panicked.
type Panic struct {
	Value any    // the argument of the original panic; nil after runtime.Goexit
	Stack []byte // of the worker
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Workers returns the number of tasks that can run at once.
func Workers() int { return settings.Get().Workers }

// maxSeated bounds the look-ahead for tasks with seats. It is long, since a
// free seat's next task may be far down the list.
const maxSeated = 1 << 16

// Run runs the job until Finished says so, or until Next has no task and none
// is in progress. However it ends, no Process is then running; results that come
// after Finished or a panic are dropped.
func (j Job[T, R]) Run() {
	m := &manager[T, R]{process: j.Process, seats: map[int][]Task[T]{}}
	m.changed.L = &m.mu
	m.request.Work = m.work
	defer m.stop()
	free, seated := 0, 0 // tasks given out and not yet handled
	for j.Finished == nil || !j.Finished() {
		for free < 4*Workers() && seated < maxSeated {
			task, ok := j.Next()
			if !ok {
				break
			}
			if task.Seat == 0 {
				free++
			} else {
				seated++
			}
			m.submit(task)
		}
		if free+seated == 0 {
			return
		}
		o := m.receive()
		if o.panic != nil {
			panic(o.panic)
		}
		if o.task.Seat == 0 {
			free--
		} else {
			seated--
		}
		if j.Handle != nil {
			j.Handle(o.task, o.result)
		}
	}
}

type outcome[T, R any] struct {
	task   Task[T]
	result R
	panic  *Panic
}

// A manager does no task itself, since the workers would starve during a long
// one. It lends its place to a worker whenever it waits.
type manager[T, R any] struct {
	process func(Task[T]) R
	request pool.Request

	mu      sync.Mutex
	changed sync.Cond
	ready   []Task[T]
	seats   map[int][]Task[T] // for each seat in use, the tasks that wait for it
	running int
	done    []outcome[T, R]
}

func (m *manager[T, R]) submit(task Task[T]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if task.Seat != 0 {
		if waiting, taken := m.seats[task.Seat]; taken {
			m.seats[task.Seat] = append(waiting, task)
			return
		}
		m.seats[task.Seat] = nil
	}
	m.ready = append(m.ready, task)
	m.request.Ask(len(m.ready))
}

func (m *manager[T, R]) work(int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.ready) > 0 {
		task := m.ready[0]
		m.ready = m.ready[1:]
		m.running++
		m.mu.Unlock()
		o := m.attempt(task)
		m.mu.Lock()
		m.running--
		m.done = append(m.done, o)
		m.changed.Signal()
		if waiting := m.seats[task.Seat]; len(waiting) > 0 {
			m.ready, m.seats[task.Seat] = slices.Insert(m.ready, 0, waiting[0]), waiting[1:]
		} else {
			delete(m.seats, task.Seat)
		}
		m.mu.Unlock()
		runtime.Gosched() // the manager may have no other core to run on
		m.mu.Lock()
	}
}

// attempt gives each task a goroutine, so that runtime.Goexit, as from t.Fatal,
// cannot take a worker from the pool.
func (m *manager[T, R]) attempt(task Task[T]) outcome[T, R] {
	o, over := outcome[T, R]{task: task}, make(chan struct{})
	go func() {
		returned := false
		defer func() {
			if !returned {
				o.panic = &Panic{Value: recover(), Stack: debug.Stack()}
			}
			close(over)
		}()
		o.result = m.process(task)
		returned = true
	}()
	<-over
	return o
}

func (m *manager[T, R]) receive() outcome[T, R] {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.done) == 0 {
		pool.Lend(m.changed.Wait)
	}
	o := m.done[0]
	m.done = m.done[1:]
	return o
}

func (m *manager[T, R]) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ready, m.seats = nil, nil
	m.request.Ask(0)
	for m.running > 0 {
		pool.Lend(m.changed.Wait)
	}
}
