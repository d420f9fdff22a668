package bigmap

import (
	"encoding/binary"
	"math"
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A record is a number, the key, and the value. The number is the key's length above two flags.
const (
	dead      = 1 << iota
	boxed     // in place of the value is the number of a box that holds it
	flagBits  = iota
	boxNumber = 4 // bytes
)

// split returns the key of the record at the start of data, and all that follows that.
func split(data []byte) (key, value []byte) {
	n, start := length(data)
	end := start + n>>flagBits
	return data[start:end], data[end:]
}

// A part holds the entries of one partition, as bytes. Its index stays in memory, and its pages form a log: a record is
// added at the tail, the oldest pages spill, and a record that cannot be changed where it lies dies and is added again.
// So the keys that are changed most stay in memory.
type part struct {
	index  index
	pages  []page // by number; there is no page 0
	value  *layout
	count  int
	buried int // dead records
	missed int // changes, by the script's own code, of records that had spilled

	tail   int    // the page that is being filled, or 0
	queue  []int  // those that are in memory, the oldest first; a number may be out of date
	vacant []int  // numbers that can be used again
	wasted []int  // pages that are mostly dead, to be emptied
	slab   []byte // from which the next pages are cut

	// While a range is under way, pages keep their numbers and their dead, and moved says where each record went.
	ranges atomic.Int32
	moved  map[place]place
	// first is a place before which all records are dead. A script may begin a range for each key that it takes out.
	first atomic.Uint64

	held   atomic.Int64 // bytes counted against the budget
	boxed  int64        // and those of owned values, which the collector must scan
	spared int64        // bytes that it may hold however full the budget is
	_      [128]byte    // Parts are written side by side.
}

const (
	cellSize   = 8
	leastCells = 16
	leastPage  = 256
	fullPage   = 1 << offsetBits
	// slabSize is large enough for huge pages, which are much quicker both to fill and to probe. A string keeps its
	// whole slab alive, so slabs are used only by parts, and under budgets, that are many times as large.
	slabSize = 8 << 20
)

// allowance is the part of the budget that all that is held may fill before maps spill. Theirs is memory that
// costs the collector nothing, so it needs little room beside it.
func allowance() int64 {
	budget := settings.Get().Memory
	return max(budget/3, budget*3/4-32<<20)
}

func (p *part) init(value *layout, cells int) {
	p.index, p.pages, p.value = make(index, max(cells, leastCells)), make([]page, 1), value
	p.hold(len(p.index) * cellSize)
}

func (p *part) hold(bytes int) {
	p.held.Add(int64(bytes))
	heap.Hold(int64(bytes), true)
}

func (p *part) holdBoxed(bytes int) {
	p.boxed += int64(bytes)
	heap.Hold(int64(bytes), false)
}

// release gives back all that the part has been charged. Nothing may use it afterwards.
func (p *part) release() {
	p.hold(-int(p.held.Load()))
	p.holdBoxed(-int(p.boxed))
	for _, g := range p.pages {
		if g.spilled != nil {
			g.spilled.extent.Free()
		}
	}
}

func (p *part) recordSize(data []byte) int {
	_, value := split(data)
	if data[0]&boxed != 0 {
		return len(data) - len(value) + boxNumber
	}
	return len(data) - len(value) + p.value.size(value)
}

// record returns bytes that start with the record at a place.
func (p *part) record(at place) []byte {
	g := &p.pages[at.page()]
	if g.data == nil {
		return p.fetch(g, at.offset(), probeWeight)
	}
	return g.data[at.offset():]
}

// find returns the key's cell, its record, and the part of that after the key. If it has none, it returns the empty cell where it belongs.
func (p *part) find(tag uint32, key []byte, weight int) (i int, record, value []byte) {
	x := p.index
	for i = x.home(tag); x[i] != 0; i = x.next(i) {
		if x[i].tag() != tag {
			continue
		}
		at := x[i].place()
		if record = p.pages[at.page()].data; record != nil {
			record = record[at.offset():]
		} else {
			record = p.fetch(&p.pages[at.page()], at.offset(), weight)
		}
		if n, start := length(record); n>>flagBits == len(key) && string(record[start:start+len(key)]) == string(key) {
			return i, record, record[start+len(key):]
		}
	}
	return i, nil, nil
}

// likely returns the bytes of the record that find is likely to return, or nil if there is none in memory. It does not read them.
func (p *part) likely(tag uint32) []byte {
	at := p.index[p.index.likely(tag)].place()
	g := &p.pages[at.page()]
	if g.data == nil {
		return nil
	}
	return g.data[at.offset():min(at.offset()+int(g.longest), len(g.data))]
}

// add writes a new record, and returns its place.
func (p *part) add(key, value []byte, flags int) place {
	head := uint64(len(key)<<flagBits | flags)
	g := &p.pages[p.tail]
	if most := binary.MaxVarintLen64 + len(key) + len(value); cap(g.data)-len(g.data) < most {
		g = p.turnPage(most)
	}
	start := len(g.data)
	data := append(append(binary.AppendUvarint(g.data, head), key...), value...)
	g.data = g.data[:len(data)]
	g.records++
	g.longest = max(g.longest, int32(min(len(data)-start, fullPage)))
	at := placeOf(p.tail, start)
	if at < place(p.first.Load()) {
		p.first.Store(uint64(at))
	}
	return at
}

// turnPage makes a new tail with room for so many bytes. A page that is larger than usual has room for no second record.
func (p *part) turnPage(least int) *page {
	old := p.tail
	if n := len(p.vacant) - 1; n >= 0 && p.ranges.Load() == 0 {
		p.tail, p.vacant = p.vacant[n], p.vacant[:n]
	} else if p.tail, p.pages = len(p.pages), append(p.pages, page{}); p.tail >= 1<<(placeBits-offsetBits) {
		scratch.Fail("a map has more than 64 GiB in one partition; raise MAKEPARALLEL_WORKERS, or divide the input")
	}
	if old != 0 {
		p.queue = append(p.queue, old)
		p.review(old, 0)
	}
	size := leastPage << min(len(p.pages)/4, offsetBits-8)
	p.makeRoom(max(size, least))
	g := &p.pages[p.tail]
	if least > size || len(p.pages) < slabSize/fullPage/2 || settings.Get().Memory < 32*slabSize*int64(settings.Get().Cores) {
		g.data = make([]byte, 0, max(size, least))
	} else {
		if len(p.slab) == 0 {
			p.slab = grow.Make[byte](slabSize, slabSize)
		}
		g.data, p.slab = p.slab[:0:size], p.slab[size:]
	}
	p.hold(cap(g.data))
	return g
}

// makeRoom spills the oldest pages until so many more bytes fit the allowance.
func (p *part) makeRoom(bytes int) {
	for ; len(p.queue) > 0 && heap.Held()+int64(bytes) > allowance() && p.held.Load() > p.spared; p.queue = p.queue[1:] {
		if g := &p.pages[p.queue[0]]; g.data != nil && p.queue[0] != p.tail {
			p.hold(-cap(g.data))
			g.spill()
		}
	}
}

// changing is told that the script's own code is about to change the entry in cell i. Each change of a record that has spilled takes
// many times as long as the script's would, so once there have been more than one pass would make, the part spills no more.
func (p *part) changing(i int) {
	if p.pages[p.index[i].place().page()].spilled != nil {
		if p.missed++; p.missed > p.count {
			p.spared = math.MaxInt64
		}
	}
}

// insert fills the empty cell i with a new record.
func (p *part) insert(i int, tag uint32, at place) {
	p.index[i] = cellOf(tag, at)
	if p.count++; p.count > len(p.index)*5/8 {
		p.grow()
	}
}

// grow lengthens the index if it must. Where memory is short, it is let get fuller and grows by less.
func (p *part) grow() {
	n := 2 * len(p.index)
	if heap.Held()+int64(n*cellSize) > allowance()/2 {
		if n = len(p.index) * 11 / 8; p.count < len(p.index)*13/16 {
			return
		}
	}
	p.makeRoom(n * cellSize)
	p.resize(n)
}

func (p *part) resize(n int) {
	p.hold((n - len(p.index)) * cellSize)
	p.index = p.index.resized(n)
}

// bury marks the record at a place as dead.
func (p *part) bury(at place, record []byte) {
	g := &p.pages[at.page()]
	if g.spilled != nil {
		g.spilled.bury(at.offset())
	} else {
		g.data[at.offset()] |= dead
	}
	p.buried++
	before := g.wasted
	if g.wasted += p.recordSize(record); at.page() != p.tail {
		p.review(at.page(), before)
	}
}

// review lists a page for emptying if its waste has just passed half of it.
func (p *part) review(number, wastedBefore int) {
	if g := &p.pages[number]; wastedBefore <= g.size()/2 && g.wasted > g.size()/2 {
		p.wasted = append(p.wasted, number)
	}
}

// replace gives cell i a new record in place of its old one.
func (p *part) replace(i int, old []byte, to place) {
	from := p.index[i].place()
	p.index[i] = cellOf(p.index[i].tag(), to)
	p.bury(from, old)
	if p.ranges.Load() == 0 {
		p.moved = nil
		return
	}
	if p.moved == nil {
		p.moved = map[place]place{}
	}
	p.moved[from] = to
}

// remove deletes the entry in cell i.
func (p *part) remove(i int, record []byte) {
	p.bury(p.index[i].place(), record)
	p.index.remove(i)
	p.count--
}

// contents returns the bytes of a page. If it has spilled, they are in room.
func (p *part) contents(number int, room *[]byte) []byte {
	s := p.pages[number].spilled
	if s == nil {
		return p.pages[number].data
	} else if data := s.recalled.Load(); data != nil {
		return *data
	}
	*room = s.read(0, len(s.sums), *room)
	return *room
}

func (p *part) isDead(at place, record []byte) bool {
	s := p.pages[at.page()].spilled
	return record[0]&dead != 0 || s != nil && s.hasDied(at.offset())
}

// tidy moves the live records out of the pages that are mostly dead, and gives those up.
func (p *part) tidy(tag func(key []byte) uint32) {
	var room []byte
	for len(p.wasted) > 0 && p.ranges.Load() == 0 {
		number := p.wasted[len(p.wasted)-1]
		p.wasted, p.moved = p.wasted[:len(p.wasted)-1], nil
		data := p.contents(number, &room)
		for offset, size := 0, 0; offset < len(data); offset += size {
			size = p.recordSize(data[offset:])
			if record, at := data[offset:offset+size], placeOf(number, offset); !p.isDead(at, record) {
				key, value := split(record)
				old := cellOf(tag(key), at)
				i := p.index.home(old.tag())
				for p.index[i] != old {
					i = p.index.next(i)
				}
				p.index[i] = cellOf(old.tag(), p.add(key, value, int(record[0]&boxed)))
			} else {
				p.buried--
			}
		}
		g := &p.pages[number]
		if p.hold(-cap(g.data)); g.spilled != nil {
			if g.spilled.extent.Free(); g.spilled.recalled.Load() != nil {
				p.hold(-cap(*g.spilled.recalled.Load()))
			}
		}
		*g, p.vacant = page{}, append(p.vacant, number)
		if len(p.queue) > 2*len(p.pages) {
			slices.Sort(p.queue)
			p.queue = slices.Compact(p.queue)
		}
	}
}

// each yields the record of each entry that the part has when it begins, once, unless that is deleted first. The part may
// be changed meanwhile. Lasting says whether the record's bytes stay as they are after yield returns.
func (p *part) each(yield func(record []byte, lasting bool) bool) bool {
	if p.count == 0 {
		return true
	}
	p.ranges.Add(1)
	defer p.ranges.Add(-1)
	pages, tail, tailSize := len(p.pages), p.tail, p.pages[p.tail].size()
	isNew := func(at place) bool { return at.page() >= pages || at.page() == tail && at.offset() >= tailSize }
	var room []byte
	first, yielded := place(p.first.Load()), false
	for number, offset := max(first.page(), 1), first.offset(); number < pages; number, offset = number+1, 0 {
		g := &p.pages[number]
		data, spilled := p.contents(number, &room), g.spilled != nil
		if number == tail {
			data = data[:tailSize]
		}
		for size := 0; offset < len(data); offset += size {
			record, at := data[offset:], placeOf(number, offset)
			size = p.recordSize(record)
			lasting := !spilled
			if p.isDead(at, record) {
				// If it moved before this range began, the range comes to its new place anyway.
				if at = p.moved[at]; at == 0 || !isNew(at) {
					continue
				}
				for p.moved[at] != 0 {
					at = p.moved[at]
				}
				if record, lasting = p.record(at), true; p.isDead(at, record) {
					continue
				}
			} else if spilled {
				record = record[:size]
			}
			if !yielded {
				p.first.Store(uint64(at))
			}
			if yielded = true; !yield(record, lasting) {
				if g = &p.pages[number]; g.spilled != nil { // The next range is likely to begin and end here too.
					p.recalls(g, int(g.records))
				}
				return false
			}
		}
	}
	return true
}
