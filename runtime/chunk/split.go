package chunk

import (
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A Pass says whether a list is needed after [Split].
type Pass bool

const (
	// Keep leaves the list whole.
	Keep Pass = false
	// Last uses the list up, as [List.Drain] does.
	Last Pass = true
)

// Split runs a loop that does nothing but append the rows of l, or values made
// from them, to groups. The loop's body is split, which is given some rows and
// adds to out with any row number. It must always return, have no other effect,
// and depend on nothing that changes.
//
// On the Last pass over a lazy list, each block is split by the worker that
// produced it, and the list is never held.
func Split[K comparable, T, S any, C Codec[T], D Codec[S]](g *Groups[K, T, C], l List[S, D], pass Pass, split func(rows []S, out *Buckets[K, T])) {
	if g == nil {
		splitIntoNil(g, l, split)
		return
	}
	g.comeHome()
	if pass == Last && l.consume(func(z *lazy[S], p Producer[S]) { z.count = shuffle(g, p.Read, split) }) {
		return
	}
	it := l.Iter
	if pass == Last {
		it = l.Drain
	}
	shuffle(g, it().produce, split)
}

// splitIntoNil panics, as the script does, if any row is to be appended.
func splitIntoNil[K comparable, T, S any, C Codec[T], D Codec[S]](g *Groups[K, T, C], l List[S, D], split func([]S, *Buckets[K, T])) {
	var out Buckets[K, T]
	out.reset(newHasher[K](), 32)
	for it := l.Iter(); it.Next(); {
		split([]S{it.Value()}, &out)
		if keys, values := out.buckets[0].used(); len(keys) > 0 {
			g.Append(keys[0].key, values[0])
		}
	}
}

// produce is [Producer.Read] for a new pass over a loaded list.
func (it *Iterator[T, C]) produce(work Work[T]) {
	var mu sync.Mutex
	moved := sync.NewCond(&mu)
	commits, next := make([]func(), len(it.waiting)), 0
	pool.Each(len(it.waiting), func(i int) {
		mu.Lock()
		for i > next+4*settings.Get().Workers {
			moved.Wait()
		}
		mu.Unlock()

		n := &loan[T]{block: it.waiting[i], users: 1}
		commit := work(loanRows[T, C](n))

		mu.Lock()
		defer mu.Unlock()
		it.leave(n)
		for commits[i] = commit; next < len(commits) && commits[next] != nil; next++ {
			commits[next]()
			commits[next] = nil
		}
		moved.Broadcast()
	})
}

// A conveyor takes batches to the shards in input order. It has no goroutines:
// whoever is about to make a batch first moves the earlier ones along.
type conveyor[K comparable, T any, C Codec[T]] struct {
	groups  *Groups[K, T, C]
	lanes   []lane[K, T]
	last    *link[K, T]
	backlog atomic.Int64 // batches committed, but not yet taken by every shard
	idle    sync.Pool    // of *Buckets[K, T]
}

type lane[K comparable, T any] struct {
	mu   sync.Mutex
	done *link[K, T] // the last batch that the shard has taken
}

type link[K comparable, T any] struct {
	batch   *Buckets[K, T]
	waiting atomic.Int32 // shards that have not taken the batch
	next    atomic.Pointer[link[K, T]]
}

// shuffle splits the rows that read produces into g, and counts them.
func shuffle[K comparable, T, S any, C Codec[T]](g *Groups[K, T, C], read func(Work[S]), split func([]S, *Buckets[K, T])) (count int) {
	c := &conveyor[K, T, C]{groups: g, lanes: make([]lane[K, T], len(g.shards)), last: new(link[K, T])}
	for i := range c.lanes {
		c.lanes[i].done = c.last
	}
	read(func(rows []S) func() {
		c.help()
		batch, ok := c.idle.Get().(*Buckets[K, T])
		if !ok {
			batch = new(Buckets[K, T])
		}
		batch.reset(g.hasher, g.shift)
		split(rows, batch)
		n := len(rows)
		return func() {
			count += n
			c.commit(batch)
		}
	})
	pool.Each(len(c.lanes), c.advance)
	return count
}

func (c *conveyor[K, T, C]) commit(batch *Buckets[K, T]) {
	next := &link[K, T]{batch: batch}
	next.waiting.Store(int32(len(c.lanes)))
	c.backlog.Add(1)
	c.last.next.Store(next)
	c.last = next
}

// help serves the shards that nobody else is serving. If one is far behind, as
// when it spills, help waits for it, which bounds the batches in memory.
func (c *conveyor[K, T, C]) help() {
	for i := range c.lanes {
		if c.backlog.Load() > 0 && c.lanes[i].mu.TryLock() {
			c.advance(i)
			c.lanes[i].mu.Unlock()
		}
	}
	for i := 0; i < len(c.lanes) && c.backlog.Load() > int64(8*settings.Get().Workers); i++ {
		c.lanes[i].mu.Lock()
		c.advance(i)
		c.lanes[i].mu.Unlock()
	}
}

// advance gives shard i every batch committed so far.
func (c *conveyor[K, T, C]) advance(i int) {
	l := &c.lanes[i]
	for next := l.done.next.Load(); next != nil; next = next.next.Load() {
		keys, values := next.batch.buckets[i].used()
		c.groups.add(c.groups.shards[i], keys, values, nil)
		l.done = next
		if next.waiting.Add(-1) == 0 {
			c.idle.Put(next.batch)
			c.backlog.Add(-1)
		}
	}
}
