package chunk

import (
	"runtime"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A shard holds the groups whose keys have the same top bits of hash. One
// goroutine at a time adds to it.
//
// A group's rows in memory are a chain of pages, cut from slabs that the whole
// shard shares. A spill moves all the shard's rows to scratch and frees the
// slabs. Each spilled record begins with the place of the group's previous one,
// so memory follows the number of keys however often the shard spills.
type shard[K comparable, T any, C Codec[T]] struct {
	slots  []slot // open addressing, at most half full
	groups []group[K, T]
	pages  []page[T]
	active []int32 // the groups that have pages
	slabs  [][]T
	unused []T // the end of the last slab
	pins   []any

	bytes   int64 // of slabs, pages, and what the rows refer to
	charged int64
	floor   int64 // the shard does not spill below this size, however full the budget
	holding *holding
}

type slot struct {
	hash  uint32
	group uint32 // counted from 1
}

type group[K comparable, T any] struct {
	key         K
	tail        []T // the rows in the last page, which is its capacity
	closed      int // rows before the tail, spilled or not
	resident    int // those of them that are in pages
	first, last int32
	spilled     record
}

func (g *group[K, T]) count() int { return g.closed + len(g.tail) }

type page[T any] struct {
	rows []T
	next int32
}

// maxPageBytes keeps the pages that many groups are filling within the processor's cache.
const maxPageBytes = 4 << 10

func newShard[K comparable, T any, C Codec[T]](floor int64) *shard[K, T, C] {
	s := &shard[K, T, C]{slots: make([]slot, 8), floor: floor}
	s.holding = newHolding(s, rowOf[T, C]().Pointers)
	return s
}

// find returns the number of the group of key, or -1.
func (s *shard[K, T, C]) find(hash uint32, key K) int {
	mask := uint32(len(s.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		e := s.slots[i]
		if e.group == 0 || e.hash == hash && s.groups[e.group-1].key == key {
			return int(e.group) - 1
		}
	}
}

// insert makes an empty group for a new key, and returns its number.
func (s *shard[K, T, C]) insert(hash uint32, key K) int {
	s.groups = append(s.groups, group[K, T]{key: key})
	// Small tables are kept sparse, because a second probe is a mispredicted branch.
	if n := len(s.groups); 2*n > len(s.slots) || 8*n > len(s.slots) && len(s.slots) < 8192 {
		old := s.slots
		s.slots = make([]slot, 2*len(old))
		for _, e := range old {
			if e.group != 0 {
				s.place(e)
			}
		}
	}
	s.place(slot{hash, uint32(len(s.groups))})
	return len(s.groups) - 1
}

func (s *shard[K, T, C]) place(e slot) {
	mask := uint32(len(s.slots) - 1)
	i := e.hash & mask
	for s.slots[i].group != 0 {
		i = (i + 1) & mask
	}
	s.slots[i] = e
}

// A keyed is the key of a value on its way to a shard.
type keyed[K comparable] struct {
	key  K
	hash uint32
	row  int32
}

// add appends each value to the group of its key. New keys go through clone, unless it is nil.
// If the shard is full they go to the surplus, unless that is.
func (s *shard[K, T, C]) add(keys []keyed[K], values []T, clone func(K) K, surplus *surplus[K, T]) {
	values = values[:len(keys)]
	passed := 0
	for i := range keys {
		k := &keys[i]
		e := s.slots[k.hash&uint32(len(s.slots)-1)]
		n := int(e.group) - 1
		if n < 0 || e.hash != k.hash || s.groups[n].key != k.key {
			if n = s.find(k.hash, k.key); n < 0 && surplus != nil && s.isFull() {
				surplus.add(k.hash, k.key, values[i])
				passed++
				continue
			} else if n < 0 && clone != nil {
				n = s.insert(k.hash, clone(k.key))
			} else if n < 0 {
				n = s.insert(k.hash, k.key)
			}
		}
		g := &s.groups[n]
		if len(g.tail) == cap(g.tail) {
			s.addPage(n)
		}
		used := len(g.tail)
		g.tail = g.tail[:used+1]
		g.tail[used] = values[i]
	}
	if passed > 0 {
		surplus.flush(keys[0].hash, passed)
	}
}

// addPage gives group n, whose tail is full, a new one. Pages grow with the
// group, so that little is wasted whether groups are large or small.
func (s *shard[K, T, C]) addPage(n int) {
	g, size := &s.groups[n], rowSize[T]()
	g.closed += len(g.tail)
	g.resident += len(g.tail)
	want := max(min(2+g.resident/3, maxPageBytes/size), 1)
	if len(s.unused) == 0 {
		s.unused = s.newSlab(min(max(int(s.bytes)/4/size, 8), blockRows[T]()))
		s.slabs = append(s.slabs, s.unused)
		s.bytes += int64(len(s.unused) * size)
	}
	want = min(want, len(s.unused))
	g.tail, s.unused = s.unused[:0:want], s.unused[want:]

	p := int32(len(s.pages))
	s.pages = append(s.pages, page[T]{rows: g.tail[:want]})
	s.bytes += int64(unsafe.Sizeof(s.pages[0]))
	if g.resident == 0 {
		g.first = p
		s.active = append(s.active, int32(n))
	} else {
		s.pages[g.last].next = p
	}
	g.last = p
}

// newSlab returns room for about n rows. Each row of a batch goes to another page, so among many groups finding
// the page costs more than storing the row, unless the pages are huge. Those are taken only while a spill is far off.
func (s *shard[K, T, C]) newSlab(n int) []T {
	stock, held := stockOf[T](), heap.Held()
	if s.holding.plain && n == blockRows[T]() && held > hugeBytes && !overBudget(8*hugeBytes) {
		return stock.huge.Take(n)
	}
	return stock.take(1, n)
}

// settle charges the shard's growth to the budget, and spills if that is full.
func (s *shard[K, T, C]) settle() {
	if s.bytes > s.floor && overBudget(s.bytes-s.charged) {
		s.spill()
	}
	if s.bytes != s.charged {
		s.charged = s.bytes
		s.holding.charge(s.bytes)
	}
}

// eachPage calls visit with the rows that g has in memory, in order.
func (s *shard[K, T, C]) eachPage(g *group[K, T], visit func([]T)) {
	if len(g.tail) == 0 {
		return
	}
	for p := g.first; p != g.last; p = s.pages[p].next {
		visit(s.pages[p].rows)
	}
	visit(g.tail)
}

func (s *shard[K, T, C]) spill() {
	w := spillWriter[K, T, C]{out: newSpill(&s.pins), row: rowOf[T, C](), holding: s.holding}
	for _, n := range s.active {
		g := &s.groups[n]
		s.eachPage(g, func(rows []T) { w.write(g, rows) })
		g.closed, g.resident, g.tail = g.count(), 0, nil
	}
	w.flush()
	endSpill(w.out)
	s.forgetRows()
}

func (s *shard[K, T, C]) forgetRows() {
	for _, slab := range s.slabs {
		recycle[T, C](slab)
	}
	clear(s.pages)
	s.pages, s.active, s.slabs, s.unused, s.bytes = s.pages[:0], s.active[:0], nil, nil, 0
}

// discard frees a shard that will never be read again.
func (s *shard[K, T, C]) discard() {
	s.forgetRows()
	s.holding.release()
}

// read puts the rows of g in rows, which has that length.
func (s *shard[K, T, C]) read(g *group[K, T], rows []T) {
	end := g.closed - g.resident
	rest := rows[end:]
	s.eachPage(g, func(page []T) { rest = rest[copy(rest, page):] })
	for r := g.spilled; end > 0; {
		start := end - int(r.rows)
		decode[T, C](r, s.pins, rows[start:end], &r, true)
		end = start
	}
	runtime.KeepAlive(s) // Its scratch space is freed with it.
}

// A spillWriter gathers the records of many groups into writes of a good size.
type spillWriter[K comparable, T any, C Codec[T]] struct {
	out     *wire.Writer
	row     *wire.Row
	holding *holding
	// The groups with a record in out. Until flush, their records' offsets are within its data.
	pending []*group[K, T]
}

func (w *spillWriter[K, T, C]) write(g *group[K, T], rows []T) {
	c := w.out
	if n := len(w.pending); n == 0 || w.pending[n-1] != g {
		start := len(c.Data)
		c.Data = append(c.Data, g.spilled.bytes()...)
		g.spilled = record{Extent: scratch.Extent{Offset: int64(start)}}
		w.pending = append(w.pending, g)
	}
	wire.Spill(c, w.row, rows)
	g.spilled.rows += int32(len(rows))
	g.spilled.Size = int64(len(c.Data)) - g.spilled.Offset
	if len(c.Data) >= maxBlockBytes || g.spilled.rows >= maxBlockBytes {
		w.flush()
	}
}

func (w *spillWriter[K, T, C]) flush() {
	if len(w.pending) == 0 {
		return
	}
	data := w.out.Data
	e := w.holding.spill(data)
	for _, g := range w.pending {
		r := &g.spilled
		r.sum = scratch.Checksum(data[r.Offset:][:r.Size])
		r.Offset += e.Offset
		r.File = e.File
	}
	w.out.Data, w.pending = data[:0], w.pending[:0]
}
