package bigmap

import (
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A share is the part of a spread map that one rank owns: a large map of its own, in which the other ranks' lanes are empty.
type share[K comparable, V any] struct {
	mu sync.RWMutex // A chunk that rank 0 has given up may still be looking keys up when the map changes.
	m  Map[K, V]
}

// What a share is asked.
const (
	askValues = iota // for some absent items
	askStore         // some items
	askCopy          // all its entries to an inbox
	askLen
	askBulk
)

// newMap returns an empty map that is large.
func newMap[K comparable, V any](hash func(K) uint64, lanes int, owns bool) Map[K, V] {
	m := Map[K, V]{}
	n := register(m.pointer())
	n.table = newTable[K, V](n, hash, lanes, owns)
	return m
}

// open returns the header of a map that stands for the whole of which s is a part.
func (s *share[K, V]) open(h handle) unsafe.Pointer {
	own := s.m.table()
	m := newMap[K, V](own.hash, len(own.parts), false)
	m.table().spread = &spread{handle: h}
	return m.pointer()
}

func (s *share[K, V]) Release() {}

func (s *share[K, V]) Answer(question *wire.Reader, answer *wire.Writer) {
	t, asked := s.m.table(), question.Int()
	lock := s.mu.RLocker()
	if asked == askStore {
		lock = &s.mu
	}
	lock.Lock()
	defer lock.Unlock()
	switch asked {
	case askValues:
		wanted := question.Bytes()
		answer.Data = wire.Buffer(3 * len(wanted))
		t.eachItem(wanted, func(key K, item []byte) {
			if value, ok := t.lookup(&key, nil, probeWeight); ok {
				answer.Data = t.appendEntry(answer.Data, key, value, true)
			} else {
				answer.Data = append(answer.Data, item...)
			}
		})
	case askStore:
		t.storeItems(question.Bytes())
	case askCopy:
		var to ranks.Ref
		wire.Get(question, &to)
		t.sendItems(s.m, func(uint64) int { return to.Rank }, func(_ int, items []byte) {
			ranks.Self.Ask(to, func(q *wire.Writer) { q.Bytes(items) })
		})
	case askLen:
		answer.Int(t.len())
	case askBulk:
		b := t.bulk()
		answer.Int(b.entries)
		answer.Int(b.bytes)
	}
}

// An inbox takes the items of a copy. Each owner sends its own lanes, so they need no lock.
type inbox func(items []byte)

func (in inbox) Answer(question *wire.Reader, _ *wire.Writer) { in(question.Bytes()) }
func (in inbox) Release()                                     {}

// appendEntry appends an item.
func (t *table[K, V]) appendEntry(data []byte, key K, value V, present bool) []byte {
	var room [64]byte
	tag, packed := tagOf(uint32(t.hash(key))), t.key.key(unsafe.Pointer(&key), room[:])
	if !present {
		return appendItem(data, tag, packed, dead)
	}
	return t.value.pack(appendItem(data, tag, packed, 0), unsafe.Pointer(&value))
}

// eachItem yields the items in data, with views of their keys, once their places in t have been warmed.
func (t *table[K, V]) eachItem(data []byte, yield func(key K, item []byte)) {
	var wanted [warmRun]search[K, V]
	var keys [warmRun]K
	var found [warmRun][]byte
	for len(data) > 0 {
		n := 0
		for ; n < warmRun && len(data) > 0; n++ {
			tag, key, _, size := cutItem(data, t.value)
			t.key.unpackKey(unsafe.Pointer(&keys[n]), key)
			wanted[n].in, wanted[n].tag = &t.cursors[t.lane(t.hash(keys[n]))], tag
			found[n], data = data[:size], data[size:]
		}
		runtime.KeepAlive(t.warm(wanted[:n]))
		for i := range n {
			yield(keys[i], found[i])
		}
	}
}

// storeItems sets the entries of some items, and deletes those of the absent ones.
func (t *table[K, V]) storeItems(data []byte) {
	if len(t.value.strings) > 0 {
		data = slices.Clone(data) // A box may keep a view of it.
	}
	t.eachItem(data, func(key K, item []byte) {
		var value V
		if _, packed := split(item[tagSize:]); !isAbsent(item) {
			t.value.unpack(unsafe.Pointer(&value), packed)
		}
		c, _, _ := t.seek(key)
		c.Store(value, !isAbsent(item))
	})
}

// sendItems passes on all the entries of m, whose table is t, in batches for the ranks that their hashes are for.
func (t *table[K, V]) sendItems(m Map[K, V], rankOf func(hash uint64) int, send func(rank int, items []byte)) {
	batches := make([][]byte, len(ranks.Self.Ranks))
	full := int(min(1<<20, settings.Get().Memory/32/int64(len(batches))))
	t.each(m, true, true, func(key K, value V) bool {
		rank := rankOf(t.hash(key))
		if batches[rank] = t.appendEntry(batches[rank], key, value, true); len(batches[rank]) >= full {
			send(rank, batches[rank])
			batches[rank] = batches[rank][:0]
		}
		return true
	})
	for rank, rest := range batches {
		if len(rest) > 0 {
			send(rank, rest)
		}
	}
}
