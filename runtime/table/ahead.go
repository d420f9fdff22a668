package table

import (
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/chunk"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A parallelRead reads some files on all workers, and commits their parts in order.
//
// A worker takes the next part of the earliest file that nobody else is taking
// a part from. Taking a byte range costs nothing, so workers share one plain
// file. Taking a block of a compressed file means decompressing it, so they
// spread over several such files. Parts that wait for their turn count against
// a budget, which stops all reading but that of the first file.
type parallelRead[T any] struct {
	*reading[T]
	work    chunk.Work[T]
	request pool.Request

	workers   int   // at most, the committing goroutine included
	near, far int64 // budgets: for any file, and for files read side by side

	mu       sync.Mutex
	changed  sync.Cond
	lanes    []*lane // from the file being committed to the last one begun
	active   int     // lanes[:active] have no more parts to take
	next     int     // the first file that has no lane
	end      int
	held     int64 // bytes of rows that wait to be committed
	helping  int
	stopped  bool
	spare    []*worker[T]
	progress progress
}

// A lane is one file's progress.
type lane struct {
	file      int
	in        *input // nil until opened; written only by the worker that has set busy
	busy      bool   // a worker is taking a part
	opened    bool
	exhausted bool
	apart     bool // taking a part is slow
	err       error
	memory    int64 // that its decoder may take, which counts as held
	running   int   // parts being read, which need the file open
	queue     []*slot
}

// A slot is a part's place in the order.
type slot struct {
	outcome
	part     part.Part // nil once it cannot be needed again
	done     bool
	panicked bool
	commit   func()
	bytes    int64
}

// readAhead passes the rows of the files from first up to end to work.
func (r *reading[T]) readAhead(first, end int, to recorder, work chunk.Work[T]) error {
	set := settings.Get()
	c := &parallelRead[T]{reading: r, work: work, next: first, end: end, far: max(set.Memory/24, (set.Memory-128<<20)/8)}
	c.workers = int(min(int64(set.Workers), max(c.far/int64(r.want.Size), 2)))
	if set.Chunk == 0 {
		// A few more workers than cores hide slow reads; many only fill memory.
		c.workers = min(c.workers, set.Cores+(set.Cores+1)/2)
	}
	c.near = min(c.far, int64(c.workers)*8*int64(max(r.want.Size, 32<<10)))
	c.changed.L = &c.mu
	c.request.Work = c.help
	c.progress.begin(r.variable, end-first == len(r.paths) || r.source.Join != nil)
	defer c.stop()

	for range end - first {
		if err := c.commitFile(to); err != nil {
			return err
		}
	}
	return nil
}

// commitFile commits the parts of the first lane, and drops it.
func (c *parallelRead[T]) commitFile(to recorder) error {
	l, s := c.await()
	if l.in != nil {
		to.opened(l.in)
	}
	var at int64
	for lines := 0; s != nil; l, s = c.await() {
		began := stats.Now()
		if s.panicked || s.extent.From != at {
			c.redo(l, s, at)
		}
		if s.part != nil {
			s.part.Release()
		}
		if err := s.settle(to, l.file, l.in, l.in.Lines+lines); err != nil {
			return err
		}
		if s.commit != nil {
			s.commit()
		}
		c.progress.add(&s.outcome, stats.Now()-began)
		at, lines = s.extent.To, lines+s.extent.Lines
	}
	if l.err != nil {
		return l.err
	}
	return l.in.checkEnding()
}

// await returns the first lane and its next part, once that has been read. It
// returns no part, and drops the lane, if there are no more. Meanwhile it works.
func (c *parallelRead[T]) await() (*lane, *slot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		if len(c.lanes) > 0 {
			switch l := c.lanes[0]; {
			case len(l.queue) > 0 && l.queue[0].done:
				s := l.queue[0]
				l.queue[0], l.queue = nil, l.queue[1:]
				c.held -= s.bytes
				c.ask()
				return l, s
			case len(l.queue) == 0 && l.exhausted:
				c.lanes[0], c.lanes = nil, c.lanes[1:]
				c.active = max(c.active-1, 0)
				c.held -= l.memory
				l.close()
				c.ask()
				return l, nil
			}
		}
		if l := c.choose(); l != nil {
			c.advance(l)
		} else {
			c.changed.Wait()
		}
	}
}

// help is the work of the pool's workers.
func (c *parallelRead[T]) help(int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.helping+1 >= c.workers {
		return
	}
	c.helping++
	for l := c.choose(); l != nil; l = c.choose() {
		c.advance(l)
	}
	c.helping--
	c.changed.Broadcast()
}

// ask calls for as many workers as could be of use. The caller holds c.mu.
func (c *parallelRead[T]) ask() {
	if free := c.workers - 1 - c.helping; free > 0 && c.choose() != nil {
		// Those who come ask for more, so few are woken for a small input.
		c.request.Ask(min(free, 2))
	}
}

// choose returns the lane to take a part from, or nil if there is none for
// now. The caller holds c.mu.
func (c *parallelRead[T]) choose() *lane {
	if c.stopped {
		return nil
	}
	for c.active < len(c.lanes) && c.lanes[c.active].exhausted {
		c.active++
	}
	budget := c.near
	for _, l := range c.lanes[c.active:] {
		if l.apart {
			budget = c.far
		}
		switch {
		case l.busy || l.exhausted:
		case l == c.lanes[0] && len(l.queue) <= c.workers, c.held < budget:
			return l
		default:
			return nil
		}
	}
	if c.next == c.end || c.held >= budget && len(c.lanes) > 0 {
		return nil
	}
	c.lanes = append(c.lanes, &lane{file: c.next})
	c.next++
	return c.lanes[len(c.lanes)-1]
}

// overhead is charged for each part, so that the budget also limits how many
// small or empty ones are read ahead.
const overhead = 8 << 10

// advance takes a part from l and reads it. The caller holds c.mu, which is
// released meanwhile.
func (c *parallelRead[T]) advance(l *lane) {
	l.busy = true
	c.ask()
	c.mu.Unlock()
	p, last, err := c.take(l)
	c.mu.Lock()
	if !l.opened && l.in != nil {
		l.memory = l.in.file.Memory
		c.held += l.memory
	}
	l.busy, l.opened, l.exhausted, l.err = false, true, last, err
	defer c.changed.Broadcast()
	if p == nil {
		c.retire(l)
		return
	}
	l.apart = l.in.Parts.Sequential()
	s := &slot{part: p}
	l.queue = append(l.queue, s)
	l.running++
	w := c.borrow()
	c.ask()
	c.changed.Broadcast()
	c.mu.Unlock()

	c.attempt(w, l, s)

	c.mu.Lock()
	c.spare = append(c.spare, w)
	s.done = true
	c.held += s.bytes
	l.running--
	c.retire(l)
}

// take opens the lane's file if need be, and returns its next part.
func (c *parallelRead[T]) take(l *lane) (p part.Part, last bool, err error) {
	if !l.opened {
		if l.in, err = c.open(l.file); err != nil {
			return nil, true, err
		}
	}
	if l.in.Parts != nil {
		p = l.in.Parts.Next()
	}
	return p, p == nil, nil
}

// retire closes a file as soon as no part can need it, since thousands of
// small ones may be waiting for their turn.
func (c *parallelRead[T]) retire(l *lane) {
	if !l.exhausted || l.running > 0 || l == c.lanes[0] {
		return
	}
	for _, s := range l.queue {
		if s.part != nil {
			return
		}
	}
	l.close()
}

func (l *lane) close() {
	if l.in != nil {
		l.in.file.Close()
	}
}

func (c *parallelRead[T]) borrow() *worker[T] {
	if n := len(c.spare); n > 0 {
		w := c.spare[n-1]
		c.spare = c.spare[:n-1]
		return w
	}
	return c.newWorker(c.rows)
}

// attempt reads a part that may not start where it thinks. A panic in the
// script's UnmarshalText must therefore wait for redo.
func (c *parallelRead[T]) attempt(w *worker[T], l *lane, s *slot) {
	func() {
		defer func() { s.panicked = recover() != nil }()
		w.rows = w.rows[:0]
		s.outcome = w.read(l.in, s.part, part.Guess)
	}()
	if s.panicked {
		return
	}
	if s.extent.From == 0 && s.extent.To == 0 && s.err == nil { // It did not guess.
		s.part.Release()
		s.part = nil
	}
	c.hand(w, s)
}

// redo reads a part again from its true start. After a panic it goes row by
// row, so that an earlier row's error comes first.
func (c *parallelRead[T]) redo(l *lane, s *slot, from int64) {
	c.mu.Lock()
	w := c.borrow()
	c.mu.Unlock()
	if s.panicked {
		w = c.newWorker(1)
	}
	w.rows = w.rows[:0]
	s.outcome, s.commit = w.read(l.in, s.part, from), nil
	c.hand(w, s)
	if !s.panicked {
		c.mu.Lock()
		c.spare = append(c.spare, w)
		c.mu.Unlock()
	}
}

// hand gives a part's rows to the consumer's first step.
func (c *parallelRead[T]) hand(w *worker[T], s *slot) {
	s.rows = len(w.rows)
	s.bytes = overhead + int64(s.text+len(s.keys)*int(unsafe.Sizeof(sighting{})))
	if s.err == nil && len(w.rows) > 0 {
		s.bytes += int64(len(w.rows)) * int64(unsafe.Sizeof(w.rows[0]))
		s.commit = c.work(w.rows)
	}
}

// stop sends the workers away. It does not wait for them, since one may be
// blocked on a pipe; closing the files makes their reads fail.
func (c *parallelRead[T]) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
	c.request.Ask(0)
	for _, l := range c.lanes {
		if !l.busy {
			l.close()
		}
	}
	c.progress.end()
}
