package bigmap

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A spread says that a table's entries are in the shares of a cluster's ranks, and that the table itself has none.
//
// Prepare asks the owners for all of a chunk's keys at once. Any other use costs a trip for each key, so once the trips have
// taken as long as a copy would, the table is filled with a copy. On rank 0, changing that ends the spread.
type spread struct {
	handle
	length  atomic.Int64 // one more than the number of keys, or 0 if they have not been counted
	trips   atomic.Int64
	copied  atomic.Bool
	copying sync.Mutex
}

// A handle is what travels in place of a map that is spread.
type handle struct {
	id      int // of each rank's share
	version int // counts changes, so that a rank does not go on with an old copy
	bulk
}

// bulk estimates the size of a table. A key that has been logged many times counts as many.
type bulk struct{ entries, bytes int }

const (
	// entriesOfTrip are copied in about the time of one question and its answer.
	entriesOfTrip = 8 << 10
	leastTrips    = 16
	// commitTrips are what it takes to end a commit on the ranks, and begin the next.
	commitTrips = 4
	// copyShare is the part of its budget that another rank may give to a copy.
	copyShare = 4
)

// isAway reports whether the entries must be sought on their owners.
func (t *table[K, V]) isAway() bool { return t.spread != nil && !t.spread.copied.Load() }

// affords books some trips, and reports whether the entries are away and had better stay so.
func (t *table[K, V]) affords(trips int) bool {
	return t.isAway() && t.spread.trips.Add(int64(trips)) <= int64(leastTrips+t.spread.entries/entriesOfTrip)
}

func (t *table[K, V]) owner(hash uint64) int { return ranks.Self.Owner(t.lane(hash)) }

// askOwner puts a question about some items to one rank's share.
func (s *spread) askOwner(rank, question int, items []byte) []byte {
	defer runtime.KeepAlive(s)
	return ranks.Self.Ask(ranks.Ref{Rank: rank, ID: s.id}, func(q *wire.Writer) {
		q.Int(question)
		q.Bytes(items)
	})
}

// askOwners puts one question to the share of each rank that has keys.
func (s *spread) askOwners(question func(*wire.Writer), answered func(*wire.Reader)) {
	defer runtime.KeepAlive(s)
	ranks.Self.AskEach(s.id, func(rank int, q *wire.Writer) bool {
		question(q)
		return rank >= ranks.Self.FirstWorking()
	}, func(_ int, answer []byte) { answered(&wire.Reader{Data: answer}) })
}

// fetch fills the table with a copy of its entries, if they are away. Many goroutines may call it at once.
func (t *table[K, V]) fetch() {
	s := t.spread
	if !t.isAway() {
		return
	} else if ranks.Serving && int64(s.bytes) > settings.Get().Memory/copyShare {
		wire.Refuse("it looks up keys that cannot be foreseen, in a map that is too large to copy")
	}
	s.copying.Lock()
	defer s.copying.Unlock()
	if s.copied.Load() {
		return
	}
	to := ranks.Self.Keep(inbox(t.storeItems))
	defer ranks.Self.Drop(to)
	s.askOwners(func(q *wire.Writer) {
		q.Int(askCopy)
		wire.Put(q, &to)
	}, func(*wire.Reader) {})
	s.copied.Store(true)
}

// recall makes the table an ordinary one, with all its entries.
func (t *table[K, V]) recall() {
	t.fetch()
	t.dropShares()
}

func (t *table[K, V]) dropShares() {
	if t.spread != nil && !ranks.Serving {
		ranks.Self.Drop(ranks.Ref{Rank: ranks.Everyone, ID: t.spread.id})
	}
	t.spread = nil
}

// itemAway returns the item of a key in a table that is away: one of the answers that were gathered for a chunk, if it is among them.
// It returns nil if it has fetched a copy instead.
func (t *table[K, V]) itemAway(hash uint64, key []byte, answers *items) (item []byte) {
	tag := tagOf(uint32(hash))
	if answers != nil {
		item = answers.find(tag, key)
	}
	if item == nil && t.affords(1) {
		item = t.spread.askOwner(t.owner(hash), askValues, appendItem(nil, tag, key, dead))
	} else if item == nil {
		t.fetch()
	}
	return item
}

func (s *spread) len() int {
	if s.length.Load() == 0 {
		n := 1
		s.askOwners(func(q *wire.Writer) { q.Int(askLen) }, func(r *wire.Reader) { n += r.Int() })
		s.length.Store(int64(n))
	}
	return int(s.length.Load()) - 1
}

func (s *spread) changed() {
	s.version++
	s.length.Store(0)
}

// storeAway sets or deletes an entry of a table that is spread.
func (t *table[K, V]) storeAway(key K, value V, present bool) {
	if ranks.Serving || !t.affords(1) {
		t.recall()
		c, _, _ := t.seek(key)
		c.Store(value, present)
		return
	}
	t.spread.changed()
	t.spread.askOwner(t.owner(t.hash(key)), askStore, t.appendEntry(nil, key, value, present))
}

// NewGatheringProbe is [NewProbe] for a stage that runs on a cluster. If the map is spread, it fetches what the chunk will look up.
func NewGatheringProbe[K comparable, V, C any](out *source.Batch, j *Join, m map[K]V, rows *C, keys ...Key[K, C]) Probe[K, V] {
	p := NewProbe(j, m, rows, keys...)
	if chunk, ok := any(rows).(source.Previewing[C]); ok && len(keys) > 0 && p.table != nil && p.table.isAway() {
		p.answers = source.Once(out, p.table.spread, func() *items { return gather(p.table, out, chunk, keys) })
	}
	return p
}

// gather returns an item for each key that a chunk's rows would look up.
func gather[K comparable, V, C any](t *table[K, V], out *source.Batch, chunk source.Previewing[C], keys []Key[K, C]) *items {
	byOwner, asked := make([][]byte, len(ranks.Self.Ranks)), 0
	var room [64]byte
	chunk.Preview(func(rows *C) {
		eachKey(t, rows, keys, func(hash uint64, key K) {
			list := &byOwner[t.owner(hash)]
			*list = appendItem(*list, tagOf(uint32(hash)), t.key.key(unsafe.Pointer(&key), room[:]), dead)
			asked++
		})
	})
	found, size := new(items), 0
	source.Await(out, func() {
		ranks.Self.AskEach(t.spread.id, func(rank int, q *wire.Writer) bool {
			q.Int(askValues)
			q.Bytes(byOwner[rank])
			return byOwner[rank] != nil
		}, func(rank int, answer []byte) { byOwner[rank], size = answer, size+len(answer) })
	})
	found.data = make([]byte, 0, size)
	for _, answer := range byOwner {
		found.data = append(found.data, answer...)
		wire.Recycle(answer)
	}
	found.arrange(asked, t.value)
	return found
}

// IsAway reports whether the map's entries are on the ranks that own them.
func (f *Filler[K, V]) IsAway() bool { return f.m.table() != nil && f.m.table().isAway() }

// MayLeave reports whether the map can and should be filled on the ranks, in a commit that has had so many rows.
func (f *Filler[K, V]) MayLeave(lanes, rows int) bool {
	t, entries := f.m.table(), len(f.m)
	if f.IsAway() {
		return len(t.parts) == lanes && t.affords(commitTrips)
	} else if t != nil {
		entries = t.bulk().entries
	}
	// Entries are moved by one core, so the loop must have had rows enough to repay that.
	return rows >= entries/4 && f.Adopt(lanes) && f.table.ranges.Load() == 0
}

// ShareID returns the ID under which the ranks are to keep their shares.
func (f *Filler[K, V]) ShareID() int {
	if f.IsAway() {
		return f.m.table().spread.id
	}
	return ranks.Job.NewID()
}

// Settle points the lanes to this rank's share, which it makes if need be. The result must be held while they run.
func (f *Filler[K, V]) Settle(id, lanes int) sync.Locker {
	ranks.Self.KeepAs(id, func() ranks.Kept { return &share[K, V]{m: newMap[K, V](f.hash, lanes, false)} })
	s := ranks.Self.Local(ranks.Ref{Rank: ranks.Self.Rank, ID: id}).(*share[K, V])
	f.table = s.m.table()
	return &s.mu
}

// Leave moves the entries to the shares, once every rank has settled, unless they are there.
func (f *Filler[K, V]) Leave(id int) {
	t := f.m.table()
	if t.isAway() {
		t.spread.changed()
		return
	}
	s := &spread{handle: handle{id: id}}
	runtime.AddCleanup(s, ranks.Job.Drop, ranks.Ref{Rank: ranks.Everyone, ID: id})
	t.sendItems(f.m, t.owner, func(rank int, items []byte) { s.askOwner(rank, askStore, items) })
	t.retire()
	empty := newTable[K, V](t.name, t.hash, len(t.parts), false)
	empty.spread, t.name.table = s, empty
}

// Return ends a commit on the ranks. It brings the entries to rank 0 if they are fewer than so many.
func (f *Filler[K, V]) Return(many int) {
	f.table = f.m.table()
	s := f.table.spread
	s.bulk = bulk{}
	s.askOwners(func(q *wire.Writer) { q.Int(askBulk) }, func(r *wire.Reader) { s.bulk = bulk{s.entries + r.Int(), s.bytes + r.Int()} })
	if s.entries < many {
		f.table.recall()
	}
}

func (t *table[K, V]) bulk() bulk {
	b := bulk{int(t.postponed.Load()), int(t.logged.Load())}
	for i := range t.parts {
		p := &t.parts[i]
		b.entries, b.bytes = b.entries+p.count, b.bytes+len(p.index)*cellSize
		for n := range p.pages {
			b.bytes += p.pages[n].size()
		}
	}
	return b
}

// A travelling map implements wire.LargeMap.
type travelling[K comparable, V any] struct{ m Map[K, V] }

func (t *table[K, V]) travelling(header unsafe.Pointer) wire.LargeMap {
	return travelling[K, V]{*(*Map[K, V])(unsafe.Pointer(&header))}
}

func (v travelling[K, V]) Handle(w *wire.Writer) bool {
	s := v.m.table().spread
	if s != nil {
		w.Int(wire.ByHandle)
		wire.Put(w, &s.handle)
	}
	return s != nil
}

func (v travelling[K, V]) Entries(w *wire.Writer, put func(key, value unsafe.Pointer)) {
	t := v.m.table()
	b := t.bulk
	if t.spread != nil {
		b = func() bulk { return t.spread.bulk }
	}
	if w.Limit > 0 && b().bytes > 2*w.Limit { // That saves going over them, which may mean replaying or fetching them.
		wire.Refuse("its values take more than %d bytes", w.Limit)
	}
	w.Int(t.len())
	var key K
	var value V
	for key, value = range All(v.m) {
		put(unsafe.Pointer(&key), unsafe.Pointer(&value))
	}
}

func init() {
	wire.FindLarge = func(header unsafe.Pointer) wire.LargeMap {
		if n := nameOf(uintptr(header)); n != nil && n.table != nil {
			return n.table.(interface {
				travelling(unsafe.Pointer) wire.LargeMap
			}).travelling(header)
		}
		return nil
	}
	wire.OpenHandle = func(r *wire.Reader) unsafe.Pointer {
		var h handle
		wire.Get(r, &h)
		return ranks.Self.Local(ranks.Ref{Rank: ranks.Self.Rank, ID: h.id}).(interface{ open(handle) unsafe.Pointer }).open(h)
	}
}
