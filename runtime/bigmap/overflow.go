package bigmap

import (
	"encoding/binary"
	"reflect"
	"runtime"
	"slices"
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
// in an open group, or has all its rows since it was last absent in a log. A value with slices could grow without bound, so
// its next row takes it out of the partition, and it goes to the log first, as a seed. So do all values once the logs are long.
type overflow[K comparable, V any] struct {
	table  *table[K, V]
	kinds  []rowKind[K, V]
	logs   []log
	groups []group[K, V] // one for each log

	hits, misses int // rows that were committed at once, and that were logged
	evicted      bool

	batchSize int          // bytes
	length    atomic.Int64 // one more than the number of keys in all groups, or 0 if they must be counted
}

// A rowKind stands for one of the loops that fill the map.
type rowKind[K comparable, V any] struct {
	entry reflect.Type // of its rows, which is its alone
	// replay commits the rows of this kind with which data begins, and returns the rest.
	replay func(data []byte, to *Cursor[K, V]) []byte
}

// A log is a series of rows, each of which is a hash, a kind, the length of the key, the key, and the value. The kind
// counts from 1 in the overflow's list, or is sown for a seed.
const sown = 0

func appendRow(data []byte, hash uint32, kind int, key []byte) []byte {
	data = binary.AppendUvarint(binary.LittleEndian.AppendUint32(data, hash), uint64(kind))
	return append(binary.AppendUvarint(data, uint64(len(key))), key...)
}

// cutRow returns the parts of the row at the start of data. The last is all that follows the key.
func cutRow(data []byte) (hash uint32, kind int, key, value []byte) {
	kind, size := length(data[4:])
	n, start := length(data[4+size:])
	start += 4 + size
	return binary.LittleEndian.Uint32(data), kind, data[start : start+n], data[start+n:]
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
// must depend on nothing but its rows and the cursor, and must not keep the map alive. No other may be given for that map
// with the same R. That may hold references only if the table owns its values, and on the same terms.
func Postpone[K comparable, V, R any](f *Filler[K, V], commit func([]stage.Entry[K, R], *Cursor[K, V])) func([]stage.Entry[K, R], int) {
	values := sync.OnceValue(func() *layout { return new(ownedLayout[R]()) })
	f.postponing = true
	return func(rows []stage.Entry[K, R], lane int) {
		c := f.Lane(lane)
		// Another loop may have made the table, and not to own its values.
		if c.overflow == nil && (!f.owns && heap.Held() > allowance()/2 || c.table.value.tree != nil && isShort()) {
			c.overflow = newOverflow(c.table)
		}
		// A range may have replayed a group already, and would miss the change.
		if c.overflow == nil || c.table.ranges.Load() > 0 {
			commit(rows, c)
			return
		}
		o, l, now := c.overflow, values(), rows[:0]
		swells := c.table.value.tree != nil && c.table.value.tree.sliced
		kind := 1 + slices.IndexFunc(o.kinds, func(k rowKind[K, V]) bool { return k.entry == reflect.TypeFor[R]() })
		if kind == 0 {
			kind = len(o.kinds) + 1
			o.kinds = append(o.kinds, rowKind[K, V]{reflect.TypeFor[R](), replayer(kind, l, commit)})
		}
		// No row is committed until all are sorted, so a key's rows that are logged come before those that are not.
		// Nothing else needs the entries.
		for i := range rows {
			row := &rows[i]
			n := o.number(row.Hash)
			if c.locate(row.Hash, row.Key); o.groups[n].open.Load() != nil || c.record != nil && !(swells && o.sow(c, row.Hash)) {
				now = append(now, *row)
			} else if !o.log(c, row.Hash, kind, l, unsafe.Pointer(&row.Value), heavyRow) {
				o.cursor(row.Hash)
				now = append(now, *row)
			}
		}
		o.length.Store(0)
		c.table.postponed.Add(int64(len(rows) - len(now)))
		commit(now, c)
		if o.hits, o.misses = o.hits+len(now), o.misses+len(rows)-len(now); !o.evicted && o.misses > 4*o.hits && c.table.logged.Load() > 2*allowance() {
			o.evict(c)
		}
	}
}

// evict moves the partition's entries to the logs. They have come to be a small share of all, and are not worth the search that
// each row makes for them; and their memory will be needed for replays, which grow with the logs.
func (o *overflow[K, V]) evict(c *Cursor[K, V]) {
	p := c.part
	p.each(func(record []byte, _ bool) bool {
		var key K
		packed, _ := split(record)
		o.table.key.unpackKey(unsafe.Pointer(&key), packed)
		if hash := uint32(o.table.hash(key)); !o.isOpen(hash) {
			if c.locate(hash, key); o.sow(c, hash) {
				o.table.postponed.Add(1)
			}
		}
		return true
	})
	p.tidy(c.tagOf)
	p.resize(min(2*p.count+leastCells, len(p.index)))
	o.evicted = true
}

// log adds a row for the key at which c stands. It fails if the value is a tree that weighs too much, or cannot be packed.
func (o *overflow[K, V]) log(c *Cursor[K, V], hash uint32, kind int, l *layout, value unsafe.Pointer, most int) bool {
	g := &o.logs[o.number(hash)]
	data, ok := c.appendValue(appendRow(g.buffer, hash, kind, c.packed), l, value, most)
	if !ok {
		return false
	}
	if g.buffer, g.rows = data, g.rows+1; len(data) >= o.batchSize {
		o.table.logged.Add(int64(len(data)))
		g.batches, g.buffer = append(g.batches, batch{scratch.Write(data), scratch.Checksum(data)}), data[:0]
		if len(data) > 2*o.batchSize+heavyValue {
			g.buffer = nil
		}
	}
	return true
}

// sow moves the entry at which c stands to its log, and reports whether it could.
func (o *overflow[K, V]) sow(c *Cursor[K, V], hash uint32) bool {
	l, isBoxed := o.table.value, c.record[0]&boxed != 0
	if c.tangled || isBoxed && l.tree == nil {
		return false
	}
	if c.unpack(&c.value, c.record, c.old); isBoxed {
		c.weight = c.weigh(&c.value)
	}
	if c.tangled = !o.log(c, hash, sown, l, unsafe.Pointer(&c.value), hugeValue); !c.tangled {
		c.Store(*new(V), false)
	}
	return !c.tangled
}

// replay commits the rows in some of a log's bytes.
func (o *overflow[K, V]) replay(data []byte, c *Cursor[K, V]) {
	l := o.table.value
	if l.hasViews() {
		data = slices.Clone(data) // A box may keep a view of it.
	}
	for len(data) > 0 {
		hash, kind, packedKey, packed := cutRow(data)
		if kind != sown {
			data = o.kinds[kind-1].replay(data, c)
			continue
		}
		var key K
		var value V
		o.table.key.unpackKey(unsafe.Pointer(&key), packedKey)
		l.unpack(unsafe.Pointer(&value), packed)
		c.locate(hash, key)
		c.Store(value, true)
		data = packed[l.size(packed):]
	}
}

// replayer returns the replay of a kind of row.
func replayer[K comparable, V, R any](kind int, values *layout, commit func([]stage.Entry[K, R], *Cursor[K, V])) func([]byte, *Cursor[K, V]) []byte {
	rooms := sync.Pool{New: func() any { return new([warmRun]stage.Entry[K, R]) }}
	return func(data []byte, c *Cursor[K, V]) []byte {
		rows := rooms.Get().(*[warmRun]stage.Entry[K, R])
		defer rooms.Put(rows)
		var wanted [warmRun]search[K, V]
		for n := warmRun; n == warmRun; {
			for n = 0; n < warmRun && len(data) > 0; n++ {
				hash, found, key, value := cutRow(data)
				if found != kind {
					break
				}
				row := &rows[n]
				row.Hash, data = hash, value[values.size(value):]
				c.table.key.unpackKey(unsafe.Pointer(&row.Key), key)
				values.unpack(unsafe.Pointer(&row.Value), value)
				wanted[n].in, wanted[n].tag = c, tagOf(hash)
			}
			c.warmth = c.table.warm(wanted[:n])
			commit(rows[:n], c)
		}
		return data
	}
}

func groupsOfLane(lanes int) int { return max(groups/lanes, 16) }

func newOverflow[K comparable, V any](t *table[K, V]) *overflow[K, V] {
	n := groupsOfLane(len(t.parts))
	o := &overflow[K, V]{
		table: t, logs: make([]log, n), groups: make([]group[K, V], n),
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
	c = &Cursor[K, V]{table: o.table, part: new(part), isCopy: true}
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
	c.packAll()
	l.opened, c.part.spared = c.part, 0
	g.open.Store(c)
	return c, true
}

// isUntouched reports whether a group has never been replayed.
func (o *overflow[K, V]) isUntouched(n int) bool {
	g := &o.groups[n]
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.replays == 0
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
	if length := o.length.Load(); length > 0 {
		return int(length) - 1
	}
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
	o.length.Store(int64(total) + 1)
	return total
}

// store is for the key that c has just loaded from an open group.
func (o *overflow[K, V]) store(c *Cursor[K, V], value V, present, mayPack bool) {
	before := c.part.count
	if c.store(value, present, mayPack); c.part.count != before && o.length.Load() > 0 {
		o.length.Add(int64(c.part.count - before))
	}
}

// each is visit for all groups. Those that are open come first, and at next to no cost: a script may begin a range for each key
// that it takes out.
func (o *overflow[K, V]) each(yield func(n int, c *Cursor[K, V]) bool) bool {
	var closed []int
	for n := range o.groups {
		if c := o.groups[n].open.Load(); c == nil {
			closed = append(closed, n)
		} else if c.part.count > 0 && !yield(n, c) {
			return false
		}
	}
	return closed == nil || o.visit(closed, yield)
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
