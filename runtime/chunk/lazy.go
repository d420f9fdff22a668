package chunk

import (
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// Lazy returns a list of p's rows, without reading them yet. [List.Drain] and
// [Split] take the rows as they are produced; every other use loads them first.
//
// Bad data ends the process only when it is reached. So a script that must seem
// to have loaded everything first may have no visible effect until the list is
// loaded, or the pass is over.
func Lazy[T any, C Codec[T]](p Producer[T]) List[T, C] {
	return List[T, C]{log: &log[T]{lazy: &lazy[T]{producer: p}}}
}

type lazy[T any] struct {
	mu       sync.Mutex
	producer Producer[T] // nil once reading has begun
	feed     *feed[T]    // set if a pass is taking the rows
	loaded   log[T]      // stays empty if a pass takes the rows
	count    int
}

// Loaded returns l, once every row of it has been read and found good.
func (l List[T, C]) Loaded() List[T, C] {
	if l.log == nil || l.log.lazy == nil {
		return l
	}
	return load[T, C](l.log.lazy)
}

func load[T any, C Codec[T]](z *lazy[T]) List[T, C] {
	if ranks.Job != nil {
		List[T, C]{log: &log[T]{lazy: z}}.loadSpread()
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	if p := z.producer; p != nil {
		z.producer = nil
		l := List[T, C]{log: &z.loaded}
		p.Read(func(rows []T) func() {
			if len(rows) < leastBlockRows {
				rows = append([]T(nil), rows...)
				return func() { l = l.extend(rows) }
			}
			b := newBlock[T, C](rows, false)
			return func() { l = l.adopt(b) }
		})
		z.count, z.loaded.capacity = l.count, l.count
	}
	if z.feed != nil {
		z.count, z.feed = z.feed.finish(keeping), nil
	}
	return List[T, C]{&z.loaded, z.count}
}

// Skip reads what is left of a lazy list, and drops it: bad data ends the
// process, as it would have. Afterwards only Len may be used, and a pass that
// has begun may not go on.
func (l List[T, C]) Skip() {
	if l.log == nil || l.log.lazy == nil {
		return
	}
	z := l.log.lazy
	z.mu.Lock()
	defer z.mu.Unlock()
	if p := z.producer; p != nil {
		z.producer, z.feed = nil, startFeed[T, C](p, dropping)
	}
	if z.feed != nil {
		z.count, z.feed = z.feed.finish(dropping), nil
	}
}

// consume calls pass with the producer of a list that has not been read, and
// reports whether there was one.
func (l List[T, C]) consume(pass func(*lazy[T], Producer[T])) bool {
	if l.log == nil || l.log.lazy == nil {
		return false
	}
	z := l.log.lazy
	z.mu.Lock()
	defer z.mu.Unlock()
	p := z.producer
	if z.producer = nil; p != nil {
		pass(z, p)
	}
	return p != nil
}

// A feed carries blocks from a producer, on its own goroutine, to a pass. The
// producer waits when it is far enough ahead.
type feed[T any] struct {
	mu      sync.Mutex
	changed sync.Cond
	queue   []*block[T]
	count   int    // rows produced so far
	wake    func() // called once, at the next change
	flow    flow
	done    bool
}

// A flow says what becomes of rows that the pass is not ready for.
type flow uint8

const (
	waiting flow = iota
	keeping
	dropping
)

func startFeed[T any, C Codec[T]](p Producer[T], how flow) *feed[T] {
	f := &feed[T]{flow: how}
	f.changed.L = &f.mu
	go func() {
		p.Read(func(rows []T) func() {
			if len(rows) == 0 {
				return func() {}
			}
			b := feedBlock[T, C](f, rows)
			return func() { f.put(b) }
		})
		f.put(nil)
	}()
	return f
}

// feedBlock copies rows. They spill only if the queue has no bound.
func feedBlock[T any, C Codec[T]](f *feed[T], rows []T) *block[T] {
	f.mu.Lock()
	how := f.flow
	f.mu.Unlock()
	switch how {
	case keeping:
		return newBlock[T, C](rows, false)
	case dropping:
		return &block[T]{count: len(rows)}
	}
	own := stockOf[T]().take(len(rows), len(rows)+len(rows)/8)
	return emptyBlock[T, C](rows).hold(append(own[:0], rows...))
}

// put adds a block, or with nil marks the end.
func (f *feed[T]) put(b *block[T]) {
	f.mu.Lock()
	for b != nil && f.flow == waiting && len(f.queue) >= 2*settings.Get().Workers+2 {
		f.changed.Wait()
	}
	if f.done = b == nil; b != nil {
		f.count += b.count
		if b.uses = 1; f.flow != dropping {
			f.queue = append(f.queue, b)
		}
	}
	wake := f.wake
	f.wake = nil
	f.changed.Broadcast()
	f.mu.Unlock()
	if wake != nil {
		wake()
	}
}

// take returns the next block, or nil at the end. Given a wake function, it
// does not wait for a block but reports that one is pending.
func (f *feed[T]) take(wake func()) (b *block[T], pending bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.queue) == 0 {
		if f.done {
			return nil, false
		}
		if wake != nil {
			f.wake = wake
			return nil, true
		}
		pool.Lend(f.changed.Wait)
	}
	b, f.queue[0] = f.queue[0], nil
	f.queue = f.queue[1:]
	f.changed.Broadcast()
	return b, false
}

// finish waits for the producer to end, and returns the number of rows.
func (f *feed[T]) finish(how flow) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.flow = how
	f.changed.Broadcast()
	for !f.done {
		f.changed.Wait()
	}
	return f.count
}
