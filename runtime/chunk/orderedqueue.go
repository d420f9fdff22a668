package chunk

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// An orderedQueue takes batches to the shards in input order. It has no goroutines:
// whoever is about to make a batch first moves the earlier ones along.
type orderedQueue[K comparable, T any, C Codec[T]] struct {
	groups *Groups[K, T, C]
	lanes  []lane[K, T]
	last   *link[K, T]
	idle   reuse.Pool // of *Buckets[K, T]

	// What has been committed, but not yet taken by every shard.
	backlog, backlogRows atomic.Int64
}

type lane[K comparable, T any] struct {
	mu   sync.Mutex
	done *link[K, T]   // the last batch that the shard has taken
	busy time.Duration // measured only for the statistics file
}

// A link is a place in the order. The shards do not pass it until it has its batch.
type link[K comparable, T any] struct {
	batch   atomic.Pointer[Buckets[K, T]]
	rows    int64
	waiting atomic.Int32 // shards that have not taken the batch
	next    atomic.Pointer[link[K, T]]
}

func newOrderedQueue[K comparable, T any, C Codec[T]](g *Groups[K, T, C]) *orderedQueue[K, T, C] {
	c := &orderedQueue[K, T, C]{groups: g, lanes: make([]lane[K, T], len(g.shards)), last: new(link[K, T])}
	for i := range c.lanes {
		c.lanes[i].done = c.last
	}
	return c
}

// batch returns an empty batch.
func (c *orderedQueue[K, T, C]) batch() *Buckets[K, T] {
	batch, ok := c.idle.Get().(*Buckets[K, T])
	if !ok {
		batch = new(Buckets[K, T])
	}
	batch.reset(c.groups.hasher, c.groups.shift)
	return batch
}

// reserve gives the next place in the order to so many rows. One goroutine at a time calls it.
func (c *orderedQueue[K, T, C]) reserve(rows int) *link[K, T] {
	next := &link[K, T]{rows: int64(rows)}
	next.waiting.Store(int32(len(c.lanes)))
	c.backlog.Add(1)
	c.backlogRows.Add(next.rows)
	c.last.next.Store(next)
	c.last = next
	return next
}

// behind reports whether the batches on their way are as many as memory allows.
func (c *orderedQueue[K, T, C]) behind() bool {
	bytes := c.backlogRows.Load() * int64(rowSize[T]()+rowSize[keyed[K]]())
	return c.backlog.Load() > int64(8*settings.Get().Workers) || bytes > max(allowance()/8, 4*maxBlockBytes)
}

// help serves the shards that nobody else is serving. If one is far behind, as
// when it spills, help waits for it, which bounds the batches in memory.
func (c *orderedQueue[K, T, C]) help() {
	heap.Throttle()
	// A shard's groups move to the cache of the core that serves it, which is worth doing only for several batches.
	const worthServing = 8
	for i := range c.lanes {
		if c.backlog.Load() >= worthServing && c.lanes[i].mu.TryLock() {
			c.advance(i)
			c.lanes[i].mu.Unlock()
		}
	}
	for i := 0; i < len(c.lanes) && c.behind(); i++ {
		c.serve(i)
	}
}

// drain delivers every batch. None may be missing.
func (c *orderedQueue[K, T, C]) drain() { pool.Each(len(c.lanes), c.serve) }

func (c *orderedQueue[K, T, C]) serve(i int) {
	c.lanes[i].mu.Lock()
	defer c.lanes[i].mu.Unlock()
	c.advance(i)
}

// advance gives shard i every batch that is ready for it.
func (c *orderedQueue[K, T, C]) advance(i int) {
	l := &c.lanes[i]
	if stats.Report.Load() != nil {
		defer func(began time.Duration) { l.busy += stats.Now() - began }(stats.Now())
	}
	for next := l.done.next.Load(); next != nil; next = next.next.Load() {
		batch := next.batch.Load()
		if batch == nil {
			return
		}
		keys, values := batch.buckets[i].used()
		c.groups.add(c.groups.shards[i], keys, values, nil)
		l.done = next
		if next.waiting.Add(-1) == 0 {
			c.idle.Put(batch)
			c.backlog.Add(-1)
			c.backlogRows.Add(-next.rows)
		}
	}
}

// ordered returns the time by which the busiest shard has outlasted all the
// others together: a dominant key is work for one thread, however many there are.
func (c *orderedQueue[K, T, C]) ordered() time.Duration {
	var most, sum time.Duration
	for i := range c.lanes {
		l := &c.lanes[i]
		l.mu.Lock()
		most, sum = max(most, l.busy), sum+l.busy
		l.mu.Unlock()
	}
	return max(0, most-(sum-most))
}
