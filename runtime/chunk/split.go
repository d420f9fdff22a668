package chunk

import (
	"sync"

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
	if deliverAbroad(g, l) {
		return
	}
	m := newMeter()
	defer m.end()
	splitList(g, l, pass, split, m)
}

func splitList[K comparable, T, S any, C Codec[T], D Codec[S]](g *Groups[K, T, C], l List[S, D], pass Pass, split func([]S, *Buckets[K, T]), m *meter) {
	if g != nil {
		g.comeHome()
		if pass == Last && l.consume(func(z *lazy[S], p Producer[S]) { z.count = shuffle(g, p.Read, split, m) }) {
			return
		}
	}
	m.show(l.Len())
	if early, ok := routeOf[S, D]().(*sorter[K, T, C, S, D]); ok {
		early.deliver(g, l, m)
	} else {
		splitLoaded(g, l, pass, split, m)
	}
}

// splitLoaded splits a list that has its rows.
func splitLoaded[K comparable, T, S any, C Codec[T], D Codec[S]](g *Groups[K, T, C], l List[S, D], pass Pass, split func([]S, *Buckets[K, T]), m *meter) {
	switch {
	case g == nil:
		splitIntoNil(g, l, split)
	case pass == Last:
		shuffle(g, l.Drain().produce, split, m)
	default:
		shuffle(g, l.Iter().produce, split, m)
	}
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
	it.queueLoose()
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

// shuffle splits the rows that read produces into g, and counts them.
func shuffle[K comparable, T, S any, C Codec[T]](g *Groups[K, T, C], read func(Work[S]), split func([]S, *Buckets[K, T]), m *meter) (count int) {
	c := newOrderedQueue(g)
	read(func(rows []S) func() {
		c.help()
		batch, n := c.batch(), len(rows)
		split(rows, batch)
		return func() {
			count += n
			c.reserve(n).batch.Store(batch)
			m.add(n, 0)
		}
	})
	c.drain()
	m.add(0, c.ordered())
	return count
}
