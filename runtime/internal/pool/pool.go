// Package pool holds the workers that all stages, tasks and jobs share.
//
// The pool has one worker fewer than the settings allow, because whoever asks
// for help works too. Help may never come, so the asker must be able to do all
// the work alone; that is why nested use cannot deadlock.
package pool

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// A Request is a standing call for help. Requests are served oldest first.
type Request struct {
	// Work does what there is to do and returns. Workers are numbered from 1.
	Work func(worker int)

	wanted int // guarded by shared.mu; positive while in the queue
}

// spinTime is how long an idle goroutine stays awake. Waking a thread takes
// about as long, and an iterative script comes back sooner.
const spinTime = 50 * time.Microsecond

var shared struct {
	mu       sync.Mutex
	queue    []*Request
	queued   atomic.Bool     // len(queue) > 0, for spinning workers
	wanted   int             // summed over the queue
	busy     int             // workers inside Work
	looking  int             // workers awake and not busy
	lent     int             // places given up by goroutines inside Lend
	started  int             // workers ever made
	sleepers []chan struct{} // the latest, whose cache is warmest, is last
}

// Ask sets the number of further workers that should call r.Work. Zero
// withdraws the request, though a worker may be just about to call Work.
func (r *Request) Ask(workers int) {
	p := &shared
	p.mu.Lock()
	defer p.mu.Unlock()
	r.want(workers)
	rouse()
}

func (r *Request) want(workers int) {
	p := &shared
	if r.wanted == 0 && workers > 0 {
		p.queue = append(p.queue, r)
	} else if r.wanted > 0 && workers == 0 {
		i := slices.Index(p.queue, r)
		p.queue = slices.Delete(p.queue, i, i+1)
	}
	p.wanted += workers - r.wanted
	r.wanted = workers
	p.queued.Store(len(p.queue) > 0)
}

// Busy returns the number of workers that are at work.
func Busy() int {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	return shared.busy
}

// vacancies is the number of workers that may yet become busy.
func vacancies() int {
	return settings.Get().Workers - 1 + shared.lent - shared.busy
}

// rouse wakes or starts as many workers as can be used.
func rouse() {
	p := &shared
	for ; p.looking < min(p.wanted, vacancies()); p.looking++ {
		if n := len(p.sleepers); n > 0 {
			p.sleepers[n-1] <- struct{}{}
			p.sleepers = p.sleepers[:n-1]
		} else {
			p.started++
			go serve(p.started)
		}
	}
}

func serve(worker int) {
	p := &shared
	alarm := make(chan struct{}, 1)
	rested := false
	p.mu.Lock()
	for {
		switch {
		case len(p.queue) > 0 && vacancies() > 0:
			r := p.queue[0]
			r.want(r.wanted - 1)
			p.looking--
			p.busy++
			p.mu.Unlock()
			r.Work(worker)
			p.mu.Lock()
			p.busy--
			p.looking++
			rested = false
		case !rested:
			p.mu.Unlock()
			rested = !Spin(&p.queued)
			p.mu.Lock()
			rested = rested || vacancies() <= 0
		default:
			p.looking--
			p.sleepers = append(p.sleepers, alarm)
			p.mu.Unlock()
			<-alarm
			p.mu.Lock()
		}
	}
}

var spinners atomic.Int32

// Spin waits a moment for flag without sleeping, and reports whether it was
// set. It gives way to any goroutine that can run.
func Spin(flag *atomic.Bool) bool {
	defer spinners.Add(-1)
	if int(spinners.Add(1)) >= settings.Get().Cores {
		return flag.Load()
	}
	for start := stats.Now(); stats.Now()-start < spinTime; runtime.Gosched() {
		for range 500 {
			if flag.Load() {
				return true
			}
		}
	}
	return false
}

// Lend lets one more worker run while the caller is blocked in wait.
func Lend(wait func()) {
	p := &shared
	p.mu.Lock()
	p.lent++
	rouse()
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		p.lent--
		p.mu.Unlock()
	}()
	wait()
}
