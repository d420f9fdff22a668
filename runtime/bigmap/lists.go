package bigmap

import (
	"iter"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// Lists is a map of slices that are only appended to, for the runtime's own use. All of it can spill, keys included.
// Lanes may be added to side by side. Any number of goroutines may read, but none while one adds.
type Lists[K comparable, T any] struct {
	filler  Filler[K, []T]
	commit  func([]stage.Entry[K, T], int)
	waiting []waitingRows[K, T] // for each lane
}

type waitingRows[K comparable, T any] struct {
	rows []stage.Entry[K, T]
	_    [128]byte
}

// NewLists returns empty lists, or nil if K or T holds references. The top byte of a key's hash is its lane, of which there is
// a power of two. The hash function must not keep the lists alive.
func NewLists[K comparable, T any](hash func(K) uint64, lanes int) *Lists[K, T] {
	if !imitate.Allowed || layoutOf[K]().pointers || layoutOf[T]().pointers {
		return nil
	}
	l := &Lists[K, T]{waiting: make([]waitingRows[K, T], lanes)}
	m := newMap[K, []T](hash, lanes, true)
	l.filler.m, l.filler.hash, l.filler.table, l.filler.owns = m, hash, m.table(), true
	l.commit = Postpone(&l.filler, appendRows[K, T])
	return l
}

func appendRows[K comparable, T any](rows []stage.Entry[K, T], c *Cursor[K, []T]) {
	for i := range rows {
		list, _ := c.Load(rows[i].Hash, rows[i].Key)
		c.Store(append(list, rows[i].Value), true)
	}
}

// Add appends a value to a key's list by the next Flush of its lane, until which the key's strings must last.
func (l *Lists[K, T]) Add(hash uint64, key K, value T) {
	w := &l.waiting[l.filler.table.lane(hash)]
	if w.rows = append(w.rows, stage.Entry[K, T]{Key: key, Hash: uint32(hash), Value: value}); len(w.rows) == warmRun {
		l.Flush(l.filler.table.lane(hash))
	}
}

// Flush ends a series of Adds to one lane.
func (l *Lists[K, T]) Flush(lane int) {
	if w := &l.waiting[lane]; len(w.rows) > 0 {
		if c := l.filler.Lane(lane); c.overflow == nil { // Lists are for when memory is already short.
			c.overflow = newOverflow(c.table)
		}
		l.commit(w.rows, lane)
		clear(w.rows)
		w.rows = w.rows[:0]
	}
}

// Get returns a key's list, which must not be changed.
func (l *Lists[K, T]) Get(key K) []T {
	list, _ := l.filler.table.lookup(&key, nil, probeWeight)
	return list
}

// Len returns the number of keys.
func (l *Lists[K, T]) Len() int { return l.filler.table.len() }

// Keys yields the keys.
func (l *Lists[K, T]) Keys() iter.Seq[K] { return Keys(l.filler.m) }

// All yields the keys with their lists, which must not be changed.
func (l *Lists[K, T]) All() iter.Seq2[K, []T] { return All(l.filler.m) }
