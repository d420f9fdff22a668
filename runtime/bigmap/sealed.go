package bigmap

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A sealed group is a copy of a group's entries in scratch space, for look-ups. Each piece has those of one range of tags,
// so a key takes one read, and the memory that this needs does not grow with the keys.
type sealed struct {
	*shelf
	rows  int // that the group's log had
	keys  int
	reads atomic.Int64
}

// An item is an entry outside any part: a tag, and then a record. No value is boxed, and a dead record, which has none,
// says that the key is absent.
const tagSize = 4

func appendItem(data []byte, tag uint32, key []byte, flags int) []byte {
	data = binary.AppendUvarint(binary.LittleEndian.AppendUint32(data, tag), uint64(len(key)<<flagBits|flags))
	return append(data, key...)
}

func isAbsent(item []byte) bool { return item[tagSize]&dead != 0 }

// cutItem returns the parts of the item at the start of data, and its length.
func cutItem(data []byte, values *layout) (tag uint32, key, value []byte, size int) {
	key, value = split(data[tagSize:])
	size = len(data) - len(value)
	if isAbsent(data) {
		value = value[:0]
	} else {
		value = value[:values.size(value)]
	}
	return binary.LittleEndian.Uint32(data), key, value, size + len(value)
}

// seal returns a group's entries as they now are, or nil if the group is open.
func (o *overflow[K, V]) seal(n int) *sealed {
	g := &o.groups[n]
	if g.open.Load() != nil {
		return nil
	} else if s := g.sealed.Load(); s != nil && s.rows == o.logs[n].rows {
		return s
	}
	g.sealing.Lock()
	defer g.sealing.Unlock()
	if s := g.sealed.Load(); s != nil && s.rows == o.logs[n].rows {
		return s
	}
	c, open := o.entries(n, false)
	if open {
		return nil
	}
	p, x := c.part, c.part.index
	defer p.release()
	pieces, whole := p.count/16+int(p.boxed/readUnit), true
	pieces = min(pieces, int(allowance()/16/pieceSize/groups)) + 1
	s := &sealed{rows: o.logs[n].rows, keys: p.count}
	s.shelf = newShelf(pieces, func(piece int, data []byte) []byte {
		// The piece's cells lie from the home of its least tag to the first empty cell after that of its greatest.
		i, last := piece*len(x)/pieces, (piece+1)*len(x)/pieces
		for at, most := i, i+len(x); at < most && (at <= last || x[i] != 0); at, i = at+1, x.next(i) {
			if x[i] == 0 || scaled(x[i].tag(), pieces) != piece {
				continue
			}
			var ok bool
			data, ok = c.appendRecord(data, x[i].tag(), p.record(x[i].place()), hugeValue)
			whole = whole && ok
		}
		return data
	})
	if !whole {
		o.entries(n, true)
		return nil
	}
	g.sealed.Store(s)
	return s
}

// appendRecord appends the item for one of c's records. It appends nothing if the value weighs too much, or cannot be packed.
func (c *Cursor[K, V]) appendRecord(data []byte, tag uint32, record []byte, most int) (_ []byte, ok bool) {
	key, value := split(record)
	l, item := c.table.value, appendItem(data, tag, key, 0)
	if record[0]&boxed == 0 {
		return append(item, value[:l.size(value)]...), true
	} else if item, ok = c.appendValue(item, l, unsafe.Pointer(&c.boxes[binary.LittleEndian.Uint32(value)]), most); ok {
		return item, true
	}
	return data, false
}

// readUnit is the number of bytes that take about as long to read and unpack as a read takes to begin.
const readUnit = 2 << 10

// affords books a read for a tag, and reports whether the group had better stay in scratch space.
func (s *sealed) affords(tag uint32, weight int) bool {
	piece := scaled(tag, len(s.pieces))
	cost := weight + int(s.pieces[piece].end-s.start(piece))/readUnit
	// Where there are few keys, several reads of each cost next to nothing. A piece has about as many more as there are for each piece.
	return s.reads.Add(int64(cost)) <= int64(readsOfRecord*(max(s.keys, scriptWeight)+s.size/readUnit*(1+s.keys/len(s.pieces))))
}

var pieceRoom = sync.Pool{New: func() any { return new([]byte) }}

// lookup finds a key that the partition lacks.
func (o *overflow[K, V]) lookup(to *V, hash uint32, key []byte, weight int) (present bool) {
	n, tag, values := o.number(hash), tagOf(hash), o.table.value
	if values.tree != nil { // Opening the group would cost more than one read of each value, to pack them and then read them back.
		weight = min(weight, readsOfRecord-1)
	}
	if s := o.seal(n); s != nil && s.affords(tag, weight) {
		room, piece := pieceRoom.Get().(*[]byte), scaled(tag, len(s.pieces))
		defer pieceRoom.Put(room)
		*room = s.read((*room)[:0], piece, piece+1)
		for data := *room; len(data) > 0; {
			found, name, _, size := cutItem(data, values)
			if found == tag && string(name) == string(key) {
				values.unpackItem(unsafe.Pointer(to), data)
				return true
			}
			data = data[size:]
		}
		return false
	}
	c := o.cursor(hash)
	_, record, packed := c.part.find(tag, key, weight)
	if record != nil {
		c.unpack(to, record, packed)
	}
	return record != nil
}

// unpackItem sets the value at p. Its strings do not keep the item alive.
func (l *layout) unpackItem(p unsafe.Pointer, item []byte) {
	_, value := split(item[tagSize:])
	if l.hasViews() {
		value = slices.Clone(value[:l.size(value)])
	}
	l.unpack(p, value)
}

// Items are items in memory, with an index in which a place is one more than an offset.
type items struct {
	data   []byte
	index  index
	warmth uint64
}

// arrange makes the index, for at most so many items. A key may come more than once, with the same value.
func (f *items) arrange(most int, values *layout) {
	n := most*2 + leastCells
	f.index = slices.Grow(f.index[:0], n)[:n]
	clear(f.index)
	for at := 0; at < len(f.data); {
		tag, key, _, size := cutItem(f.data[at:], values)
		if i, item := f.seek(tag, key); item == nil {
			f.index[i] = cellOf(tag, place(at+1))
		}
		at += size
	}
}

// find returns the bytes from the key's item on, or nil.
func (f *items) find(tag uint32, key []byte) []byte {
	_, item := f.seek(tag, key)
	return item
}

func (f *items) seek(tag uint32, key []byte) (i int, item []byte) {
	x := f.index
	for i = x.home(tag); x[i] != 0; i = x.next(i) {
		if x[i].tag() == tag {
			item = f.data[x[i].place()-1:]
			if name, _ := split(item[tagSize:]); string(name) == string(key) {
				return i, item
			}
		}
	}
	return i, nil
}

// warm loads what searches for some tags will need, as a table's does. It sets the likely item of each, or nil.
func (f *items) warm(tags []uint32, likely [][]byte) (sum uint64) {
	x := f.index
	for _, tag := range tags {
		sum += uint64(x[x.home(tag)])
	}
	for i, tag := range tags {
		likely[i] = nil
		if c := x[x.likely(tag)]; c != 0 {
			likely[i] = f.data[c.place()-1:]
		}
	}
	for _, item := range likely[:len(tags)] {
		if item != nil {
			sum += uint64(item[0] + item[min(len(item), 32)-1])
		}
	}
	return sum
}
