package bigmap

import (
	"encoding/binary"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// An overflow takes the new keys of a partition that is full, so that not even its index grows. Their rows are not committed
// but logged, in order, in many groups. A range or len replays one group at a time, and then drops its entries.
//
// A look-up reads from a sealed copy of the group. Any other use of such a key, or very many look-ups, open its group:
// the entries are replayed once, and stay. So each key is in the partition, or
// in an open group, or has all its rows since it was last absent in a log.
type overflow[K comparable, V any] struct {
	table  *table[K, V]
	replay func(data []byte, to *Cursor[K, V])
	logs   []log
	groups []group[K, V] // one for each log

	batchSize int // bytes
}

type log struct {
	buffer  []byte
	batches []batch
	rows    int
	opened  *part // so that it is released with the rest
}

type batch struct {
	extent scratch.Extent
	sum    uint32
}

type group[K comparable, V any] struct {
	open atomic.Pointer[Cursor[K, V]]

	sealed  atomic.Pointer[sealed]
	sealing sync.Mutex

	mu      sync.Mutex // held during a replay
	replays int
	counted int // the rows that there were when the keys were last counted
	keys    int
}

const (
	// groups is how many a table has. Each must fit the budget alone, and each has a buffer.
	groups = 256
	// mostReplays bounds the work for a script that goes over a map again and again. It must then hold the index.
	mostReplays = 4
)

// Postpone returns the commit for a keyed piece with one map, which may be put off once the budget is nearly used up. So it
// must depend on nothing but its rows and the cursor, and must not keep the map alive. No other may be given for that map.
func Postpone[K comparable, V, R any](f *Filler[K, V], commit func([]stage.Entry[K, R], *Cursor[K, V])) func([]stage.Entry[K, R], int) {
	values := sync.OnceValue(layoutOf[R])
	f.postponing = true
	return func(rows []stage.Entry[K, R], lane int) {
		c := f.Lane(lane)
		if c.overflow == nil && heap.Held() > allowance()/2 {
			c.overflow = newOverflow(c.table, replayer(values(), commit))
		}
		// A range may have replayed a group already, and would miss the change.
		if c.overflow == nil || c.table.ranges.Load() > 0 {
			commit(rows, c)
			return
		}
		// All rows of one key go the same way, since none is committed until all are sorted. Nothing else needs the entries.
		o, l, now := c.overflow, values(), rows[:0]
		for i := range rows {
			row := &rows[i]
			n := o.number(row.Hash)
			if c.locate(row.Hash, row.Key); c.record != nil || o.groups[n].open.Load() != nil {
				now = append(now, *row)
				continue
			}
			g := &o.logs[n]
			g.buffer = binary.AppendUvarint(binary.LittleEndian.AppendUint32(g.buffer, row.Hash), uint64(len(c.packed)))
			g.buffer = l.pack(append(g.buffer, c.packed...), unsafe.Pointer(&row.Value))
			if g.rows++; len(g.buffer) >= o.batchSize {
				c.table.logged.Add(int64(len(g.buffer)))
				g.batches, g.buffer = append(g.batches, batch{scratch.Write(g.buffer), scratch.Checksum(g.buffer)}), g.buffer[:0]
			}
		}
		c.table.postponed.Add(int64(len(rows) - len(now)))
		commit(now, c)
	}
}

// replayer returns the function that commits the rows in some of a log's bytes.
func replayer[K comparable, V, R any](values layout, commit func([]stage.Entry[K, R], *Cursor[K, V])) func([]byte, *Cursor[K, V]) {
	return func(data []byte, c *Cursor[K, V]) {
		if len(values.strings) > 0 {
			data = append([]byte(nil), data...) // A box may keep a view of it.
		}
		rows := make([]stage.Entry[K, R], warmRun)
		var wanted [warmRun]search[K, V]
		for len(data) > 0 {
			n := 0
			for ; n < warmRun && len(data) > 0; n++ {
				row := &rows[n]
				row.Hash = binary.LittleEndian.Uint32(data)
				size, start := length(data[4:])
				c.table.key.unpackKey(unsafe.Pointer(&row.Key), data[4+start:][:size])
				data = data[4+start+size:]
				values.unpack(unsafe.Pointer(&row.Value), data)
				data = data[values.size(data):]
				wanted[n].in, wanted[n].tag = c, tagOf(row.Hash)
			}
			c.warmth = c.table.warm(wanted[:n])
			commit(rows[:n], c)
		}
	}
}

func groupsOfLane(lanes int) int { return max(groups/lanes, 16) }

func newOverflow[K comparable, V any](t *table[K, V], replay func([]byte, *Cursor[K, V])) *overflow[K, V] {
	n := groupsOfLane(len(t.parts))
	o := &overflow[K, V]{
		table: t, replay: replay, logs: make([]log, n), groups: make([]group[K, V], n),
		batchSize: int(min(max(allowance()/16/int64(n*len(t.parts)), 128), 60<<10)),
	}
	runtime.AddCleanup(o, func(logs []log) {
		for i := range logs {
			if logs[i].release(); logs[i].opened != nil {
				logs[i].opened.release()
			}
		}
	}, o.logs)
	return o
}

func (g *log) release() {
	for _, b := range g.batches {
		b.extent.Free()
	}
	g.buffer, g.batches = nil, nil
}

// number returns the group of a hash. It takes the bits on which an index depends least.
func (o *overflow[K, V]) number(hash uint32) int { return int(hash) & (len(o.logs) - 1) }

func (o *overflow[K, V]) isOpen(hash uint32) bool { return o.groups[o.number(hash)].open.Load() != nil }

// entries returns a cursor over a group's entries. Unless the group is now open, they are a copy, which must be released.
func (o *overflow[K, V]) entries(n int, forGood bool) (c *Cursor[K, V], open bool) {
	g, l := &o.groups[n], &o.logs[n]
	if c = g.open.Load(); c != nil {
		return c, true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if c = g.open.Load(); c != nil {
		return c, true
	}
	c = &Cursor[K, V]{table: o.table, part: new(part)}
	c.part.init(o.table.value, int(min(int64(l.rows)*2, allowance()/256)))
	if !forGood { // A copy is soon dropped, and its records are read in no order.
		c.part.spared = allowance() / int64(4*max(settings.Get().Workers, 2))
	}
	var room []byte
	for _, b := range l.batches {
		room = b.extent.Read(room, func(data []byte) bool { return scratch.Checksum(data) == b.sum })
		o.replay(room, c)
	}
	o.replay(l.buffer, c)
	g.counted, g.keys = l.rows, c.part.count
	if g.replays++; !forGood && g.replays <= mostReplays {
		return c, false
	}
	l.release()
	l.opened, c.part.spared = c.part, 0
	g.open.Store(c)
	return c, true
}

// cursor returns the cursor for a key that the partition lacks.
func (o *overflow[K, V]) cursor(hash uint32) *Cursor[K, V] {
	c, _ := o.entries(o.number(hash), true)
	return c
}

// count returns the number of keys in a group, if that is known.
func (o *overflow[K, V]) count(n int) (keys int, known bool) {
	g := &o.groups[n]
	if c := g.open.Load(); c != nil {
		return c.part.count, true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.keys, g.counted == o.logs[n].rows
}

func (o *overflow[K, V]) len() (total int) {
	var unknown []int
	for n := range o.groups {
		if keys, known := o.count(n); known {
			total += keys
		} else {
			unknown = append(unknown, n)
		}
	}
	o.visit(unknown, func(_ int, c *Cursor[K, V]) bool {
		total += c.part.count
		return true
	})
	return total
}

// visit yields the entries of some groups in turn, while other cores replay the next few.
func (o *overflow[K, V]) visit(numbers []int, yield func(n int, c *Cursor[K, V]) bool) bool {
	type replayed struct {
		c    *Cursor[K, V]
		open bool
	}
	var coming []chan replayed
	var current replayed
	drop := func() {
		if current.c != nil && !current.open {
			current.c.part.release()
		}
	}
	defer func() {
		drop()
		for _, result := range coming {
			current = <-result
			drop()
		}
	}()
	for i, n := range numbers {
		drop()
		for next := i + len(coming); next < len(numbers) && len(coming) < min(settings.Get().Cores, 4); next++ {
			result := make(chan replayed, 1)
			coming = append(coming, result)
			go func() {
				c, open := o.entries(numbers[next], false)
				result <- replayed{c, open}
			}()
		}
		if current, coming = <-coming[0], coming[1:]; !yield(n, current.c) {
			return false
		}
	}
	return true
}
