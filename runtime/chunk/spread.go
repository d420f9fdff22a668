package chunk

import (
	"math/bits"
	"reflect"
	"runtime"
	"sort"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// A spread stands, on rank 0, for groups whose rows are shared out among the
// ranks by shard. Each rank, 0 included, keeps and spills its own in a sink.
// Rank 0 learns only the keys, and only once the groups are read.
type spread[K comparable, T any, C Codec[T]] struct {
	id       int // of the sinks
	exchange *ranks.Exchange
	pending  Buckets[K, T] // what the script has appended since the last parcel
	waiting  int

	mu      sync.Mutex
	stale   atomic.Bool // rows have been added since the directory was made
	keys    []K
	places  map[K]place
	doubled bool // a key is on two ranks
}

type place struct{ rank, count int }

// leastSpreadBytes is the mean size below which a group is not worth a message.
const leastSpreadBytes = 32 << 10

// spreadable reports whether groups of these types can be spread in this job.
func spreadable[K comparable, T any, C Codec[T]]() bool {
	return ranks.Self != nil && wire.Simple[K]() && rowOf[T, C]().Portable
}

// jobLayout gives such groups the same shards on every rank.
func jobLayout[K comparable]() (h hasher[K], width int) {
	h = newHasher[K]()
	if h.salt = 0; !h.integer {
		h.fields = appendFields([]field{}, reflect.TypeFor[K](), 0)
	}
	return h, bits.Len(uint(ranks.Self.Shards() - 1))
}

// A field is a part of a key: a string, or a run of bytes with no padding.
type field struct {
	offset, size uintptr
	text         bool
}

func appendFields(fields []field, t reflect.Type, offset uintptr) []field {
	switch n := len(fields) - 1; {
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			fields = appendFields(fields, t.Field(i).Type, offset+t.Field(i).Offset)
		}
	case t.Kind() == reflect.Array:
		for i := range uintptr(t.Len()) {
			fields = appendFields(fields, t.Elem(), offset+i*t.Elem().Size())
		}
	case t.Kind() != reflect.String && n >= 0 && !fields[n].text && fields[n].offset+fields[n].size == offset:
		fields[n].size += t.Size()
	default:
		fields = append(fields, field{offset, t.Size(), t.Kind() == reflect.String})
	}
	return fields
}

// hashFields is the same in every process, as package maphash is not.
func hashFields[K comparable](fields []field, key K) uint32 {
	var h uint64
	for _, f := range fields {
		if p := unsafe.Add(unsafe.Pointer(&key), f.offset); !f.text {
			h = stage.HashString(h, unsafe.String((*byte)(p), f.size))
		} else {
			h = stage.HashString(h, *(*string)(p))
		}
	}
	return uint32(h >> 16)
}

// maySpread reports whether g is spread, or could be.
func (g *Groups[K, T, C]) maySpread() bool {
	return spreadable[K, T, C]() && !g.homebound && g.parted == nil
}

// offer writes the ID under which each rank is to keep a sink, or 0.
func (g *Groups[K, T, C]) offer(w *wire.Writer) {
	if !g.maySpread() {
		g.sinks = 0
	} else if g.sinks == 0 {
		g.sinks = ranks.Self.NewID()
	}
	w.Int(g.sinks)
}

// accept reads an offer, and reports whether the groups are spread.
func accept[K comparable, T any, C Codec[T]](id int) bool {
	if id != 0 {
		ranks.Self.KeepAs(id, func() ranks.Kept { return &sink[K, T, C]{Groups: NewGroups[K, T, C]()} })
	}
	return id != 0
}

// depart spreads g, once the ranks have its offer. The rows that it has go first.
func (g *Groups[K, T, C]) depart() {
	if g.abroad.Load() != nil || !accept[K, T, C](g.sinks) {
		return
	}
	s := &spread[K, T, C]{id: g.sinks, exchange: ranks.Self.NewExchange(g.sinks)}
	runtime.AddCleanup(s, ranks.Self.Drop, ranks.Ref{Rank: ranks.Everyone, ID: s.id})
	s.pending.reset(g.hasher, g.shift)
	s.stale.Store(true)
	for _, key := range g.Keys() {
		for _, row := range g.Get(key) {
			s.append(key, row)
		}
	}
	for i, old := range g.shards {
		g.shards[i] = newShard[K, T, C](old.floor)
		old.discard()
	}
	g.abroad.Store(s)
}

func (s *spread[K, T, C]) append(key K, value T) {
	*s.pending.Add(0, key) = value
	s.stale.Store(true)
	if s.waiting++; s.waiting >= blockRows[T]() {
		s.postPending()
	}
}

func (s *spread[K, T, C]) postPending() {
	if s.waiting > 0 {
		s.exchange.Add(post(&s.pending, rowOf[T, C](), 0, 1, false))
		s.pending.reset(s.pending.hasher, s.pending.shift)
		s.waiting = 0
	}
}

func (s *spread[K, T, C]) add(p ranks.Parcel) {
	s.postPending()
	s.stale.Store(true)
	s.exchange.Add(p)
}

// within returns the entries of the rows from <= row < to.
func (b *bucket[K, T]) within(from, to int) ([]keyed[K], []T) {
	lo := sort.Search(b.count, func(i int) bool { return int(b.keys[i].row) >= from })
	hi := sort.Search(b.count, func(i int) bool { return int(b.keys[i].row) >= to })
	return b.keys[lo:hi], b.values[lo:hi]
}

// post makes a parcel of some rows' entries. If they stay, all are this rank's share.
func post[K comparable, T any](b *Buckets[K, T], row *wire.Row, from, to int, stay bool) ranks.Parcel {
	out, sizes := make([]wire.Writer, len(ranks.Self.Ranks)), make([]int, len(ranks.Self.Ranks))
	owner := func(shard int) int {
		if stay {
			return ranks.Self.Rank
		}
		return ranks.Self.Owner(shard)
	}
	for shard := range b.buckets {
		if keys, _ := b.buckets[shard].within(from, to); len(keys) > 0 {
			sizes[owner(shard)] += len(keys)*(rowSize[keyed[K]]()+rowSize[T]()) + 48
		}
	}
	for rank, size := range sizes {
		out[rank].Data = wire.Buffer(size)
	}
	for shard := range b.buckets {
		keys, values := b.buckets[shard].within(from, to)
		if w := &out[owner(shard)]; len(keys) > 0 {
			w.Int(shard)
			w.Section(func() {
				wire.PutRows(w, keys)
				wire.PutStored(w, row, values)
			})
		}
	}
	return ranks.Self.Post(out)
}

// absorb appends the entries of shares, in order. Shards take theirs side by side.
func (g *Groups[K, T, C]) absorb(shares [][]byte) {
	sections := ranks.Sections(shares, len(g.shards))
	pool.Each(len(sections), func(i int) {
		if sections[i] == nil {
			return
		}
		var keys []keyed[K]
		var values []T
		for _, section := range sections[i] {
			r := wire.Reader{Data: section}
			g.add(g.shards[i], wire.ViewRows(&r, &keys), wire.ViewStored(&r, &values), nil)
		}
	})
}

// A sink is one rank's share of some groups.
type sink[K comparable, T any, C Codec[T]] struct {
	*Groups[K, T, C]

	// These are for a [shuffler].
	spans   map[int]span
	stopped atomic.Bool
}

// sinkOf returns this rank's sink that has an ID, or nil.
func sinkOf[K comparable, T any, C Codec[T]](id int) *sink[K, T, C] {
	k, _ := ranks.Self.Local(ranks.Ref{Rank: ranks.Self.Rank, ID: id}).(*sink[K, T, C])
	return k
}

// What a sink is asked, besides ranks.Absorbing.
const (
	askDirectory = ranks.Absorbing + 1 + iota
	askGroups
	askMark
	askStop
	askCopy
)

func (k *sink[K, T, C]) Answer(question *wire.Reader, answer *wire.Writer) {
	switch question.Int() {
	case ranks.Absorbing:
		ranks.Self.Collect(wire.GetRows[ranks.Parcel](question, nil), ranks.Self.Rank, k.absorb)
	case askMark:
		k.mark(question)
	case askStop:
		k.stopped.Store(true)
	case askCopy:
		k.copySpan(question)
	case askDirectory:
		keys := k.Keys()
		wire.PutRows(answer, keys)
		for _, key := range keys {
			answer.Int(k.Count(key))
		}
	case askGroups:
		for _, key := range wire.GetRows[K](question, nil) {
			wire.PutStored(answer, rowOf[T, C](), k.Get(key))
		}
	}
}

func (k *sink[K, T, C]) Release() {
	for _, s := range k.shards {
		s.discard()
	}
}

// away returns the spread, ready to be read, or nil if the rows are in g's own shards.
func (g *Groups[K, T, C]) away() *spread[K, T, C] {
	s := g.abroad.Load()
	if s == nil || !s.stale.Load() {
		return s
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stale.Load() {
		// A script that goes on adding to groups after reading them might do so for every row.
		again := s.places != nil
		if rows := s.survey(); again || tooSmall[T](rows, len(s.keys)) {
			g.recall(s)
		}
		s.stale.Store(false)
	}
	return g.abroad.Load()
}

func tooSmall[T any](rows, groups int) bool {
	return rows*rowSize[T]() < groups*leastSpreadBytes && settings.Get().Chunk == 0
}

// survey brings the sinks and the directory up to date, and counts the rows.
func (s *spread[K, T, C]) survey() (rows int) {
	s.postPending()
	s.exchange.Flush()
	s.keys, s.places = nil, map[K]place{}
	ranks.Self.AskAll(s.id, func(q *wire.Writer) { q.Int(askDirectory) }, func(rank int, answer []byte) {
		r, start := wire.Reader{Data: answer}, len(s.keys)
		s.keys = wire.GetRows(&r, s.keys)
		for _, key := range s.keys[start:] {
			s.places[key] = place{rank, r.Int()}
			rows += s.places[key].count
		}
	})
	s.doubled = len(s.places) < len(s.keys)
	return rows
}

// recall brings surveyed groups to rank 0 for good.
func (g *Groups[K, T, C]) recall(s *spread[K, T, C]) {
	var entries []keyed[K]
	var rows []T
	for keys := s.keys; len(keys) > 0; {
		rank, n, size := s.places[keys[0]].rank, 0, 0
		for ; n < len(keys) && s.places[keys[n]].rank == rank && size < 8*maxBlockBytes; n++ {
			size += s.places[keys[n]].count * rowSize[T]()
		}
		r := wire.Reader{Data: s.ask(rank, keys[:n])}
		for _, key := range keys[:n] {
			rows, entries = wire.GetStored(&r, rows[:0]), entries[:0]
			hash := g.hasher.hash(key)
			for range rows {
				entries = append(entries, keyed[K]{key: key, hash: hash})
			}
			g.add(g.shards[hash>>g.shift], entries, rows, nil)
		}
		keys = keys[n:]
	}
	g.abandon(s)
	g.homebound = true
}

func (g *Groups[K, T, C]) abandon(s *spread[K, T, C]) {
	ranks.Self.Drop(ranks.Ref{Rank: ranks.Everyone, ID: s.id})
	g.sinks = 0
	g.abroad.Store(nil)
}

// comeHome prepares g for writers that use its shards directly.
func (g *Groups[K, T, C]) comeHome() {
	if s := g.away(); s != nil {
		g.recall(s)
	}
}

func (s *spread[K, T, C]) ask(rank int, keys []K) []byte {
	defer runtime.KeepAlive(s) // The sinks are dropped with it.
	return ranks.Self.Ask(ranks.Ref{Rank: rank, ID: s.id}, func(q *wire.Writer) {
		q.Int(askGroups)
		wire.PutRows(q, keys)
	})
}

func (s *spread[K, T, C]) get(key K) []T {
	at, ok := s.places[key]
	if !ok {
		return nil
	}
	defer runtime.KeepAlive(s)
	if own, ok := ranks.Self.Local(ranks.Ref{Rank: at.rank, ID: s.id}).(*sink[K, T, C]); ok {
		return own.Get(key)
	}
	answer := s.ask(at.rank, []K{key})
	defer wire.Recycle(answer)
	return wire.GetStored(&wire.Reader{Data: answer}, make([]T, 0, grow.Stepwise[T](0, at.count)))
}

// Rank returns the rank that holds the group of key, or -1 if the groups are not spread.
func (g *Groups[K, T, C]) Rank(key K) int {
	if g != nil {
		if s := g.away(); s != nil {
			return s.places[key].rank
		}
	}
	return -1
}
