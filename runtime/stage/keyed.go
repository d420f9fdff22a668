package stage

import (
	"slices"
	"sort"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Keyed is the piece for state that is reached only through a key K. Keys are
// partitioned by hash, and each partition commits its entries R in row order,
// so even float sums are exact. A slot S holds one key's state meanwhile.
type Keyed[K comparable, R, S any] struct {
	commit func([]Entry[K, R], *Slots[K, S])
	store  func(K, *S)
	clone  func(K) K
	slot   int
	state  []any        // nil unless the ranks may share out the keys
	model  *model[K, R] // nil unless that state is a matrix

	commitLarge func([]Entry[K, R], int)
	tables      []Table // nil unless they may stay in partitions
}

// An Entry is one prepared update of a key's state.
type Entry[K comparable, R any] struct {
	Value R
	Key   K      // may be a view of the input
	Hash  uint32 // for Slots.Find
	row   int32
}

// Init gives the piece its functions, none of which may panic.
//
// Commit runs on any worker, over entries of one partition; partitions run side
// by side. Store runs on the script's goroutine, while no commit does, for each
// slot found since the script last ran; the slot is then forgotten. Clone copies
// a key out of the input, and is nil if keys hold no views.
func (k *Keyed[K, R, S]) Init(commit func(rows []Entry[K, R], slots *Slots[K, S]), store func(key K, slot *S), clone func(K) K) {
	k.commit, k.store, k.clone = commit, store, clone
}

// In returns the piece's entries in a batch.
func (k *Keyed[K, R, S]) In(out *Batch) *Entries[K, R] {
	return &source.PartOf(out, k.slot).(*keyedPart[K, R, S]).Entries
}

// Entries is where prepare adds the entries of a Keyed.
type Entries[K comparable, R any] struct {
	lanes [][]Entry[K, R] // a power of two of them
}

// Add returns a new zero entry for a row, valid until the next Add. Rows must
// come in ascending order, and equal keys must have equal hashes.
func (e *Entries[K, R]) Add(row int, hash uint64, key K) *R {
	lane := &e.lanes[int(hash>>56)&(len(e.lanes)-1)]
	// A literal would be built on the stack in small stores and copied in wide loads, which must wait for them.
	*lane = append(*lane, Entry[K, R]{})
	entry := &(*lane)[len(*lane)-1]
	entry.Key, entry.Hash, entry.row = key, uint32(hash), int32(row)
	return &entry.Value
}

// Attach implements [Piece].
func (k *Keyed[K, R, S]) Attach(s source.Setup) source.Committer {
	k.slot = s.Slot
	return &keyedCommitter[K, R, S]{piece: k, slots: make([]*Slots[K, S], s.Lanes), spare: s.Spare}
}

type keyedCommitter[K comparable, R, S any] struct {
	piece  *Keyed[K, R, S]
	slots  []*Slots[K, S] // by lane; nil if unused since the last flush
	spare  *reuse.Pool
	found  atomic.Int64 // slots in use
	rows   int          // committed, ever
	growth growth
	shuffle
}

func (c *keyedCommitter[K, R, S]) Lanes() int { return len(c.slots) }

// slotCost is about what it takes to store a slot in a large map, and load it again.
const slotCost = 200 * time.Nanosecond

func (c *keyedCommitter[K, R, S]) FlushCost() time.Duration {
	if c.growth.large && slices.ContainsFunc(c.piece.tables, Table.Postpones) {
		return prohibitive
	}
	return time.Duration(c.found.Load()) * slotCost
}

func (c *keyedCommitter[K, R, S]) Flush() {
	c.found.Store(0)
	if c.committed = 0; c.away.Load() {
		c.comeBack()
	}
	c.growth = growth{}
	for lane, slots := range c.slots {
		if slots != nil {
			slots.flush(c.piece.store)
			c.spare.Put(slots)
			c.slots[lane] = nil
		}
	}
}

func (c *keyedCommitter[K, R, S]) slotsOf(lane int) *Slots[K, S] {
	if c.slots[lane] == nil {
		slots, ok := c.spare.Get().(*Slots[K, S])
		if !ok {
			slots = new(Slots[K, S])
		}
		slots.clone, slots.lane = c.piece.clone, lane
		c.slots[lane] = slots.ready()
	}
	return c.slots[lane]
}

func (c *keyedCommitter[K, R, S]) Part(old source.Part) source.Part {
	p := recycled[keyedPart[K, R, S]](old)
	p.committer = c
	p.dropPostings()
	if n := len(c.slots); len(p.lanes) != n {
		p.lanes = make([][]Entry[K, R], n, n+6) // the spare room is padding
	}
	for i := range p.lanes {
		p.lanes[i] = reclaim(p.lanes[i])
	}
	return p
}

type keyedPart[K comparable, R, S any] struct {
	idle
	Entries[K, R]
	committer *keyedCommitter[K, R, S]
	postings  []posting // by segment, if the entries have stayed on another rank
}

func (p *keyedPart[K, R, S]) Apply(lane int, s source.Segment) {
	switch {
	case p.committer.away.Load():
	case p.postings != nil:
		p.committer.applySections(lane, p.postings[s.Index].fetched[lane])
	default:
		p.committer.apply(lane, entriesWithin(p.lanes[lane], s))
	}
}

func entriesWithin[K comparable, R any](rows []Entry[K, R], s source.Segment) []Entry[K, R] {
	if n := len(rows); n > 0 && int(rows[n-1].row) >= s.To {
		rows = rows[:sort.Search(n, func(i int) bool { return int(rows[i].row) >= s.To })]
	}
	if n := len(rows); n > 0 && int(rows[0].row) < s.From {
		rows = rows[sort.Search(n, func(i int) bool { return int(rows[i].row) >= s.From }):]
	}
	return rows
}

func (c *keyedCommitter[K, R, S]) apply(lane int, rows []Entry[K, R]) {
	if c.growth.large {
		c.applyLarge(lane, rows)
		return
	}
	for len(rows) > 0 {
		n, slots := len(rows), c.slotsOf(lane)
		if slots.cold() {
			var hashes [warmRun]uint32
			n = min(n, warmRun)
			for i := range n {
				hashes[i] = rows[i].Hash
			}
			slots.warm(hashes[:n])
		}
		before := len(slots.slots)
		if c.piece.commit(rows[:n], slots); len(slots.slots) > before {
			c.found.Add(int64(len(slots.slots) - before))
		}
		rows = rows[n:]
	}
}

func (p *keyedPart[K, R, S]) Poison() {
	for _, lane := range p.lanes {
		clear(lane)
	}
}

func (p *keyedPart[K, R, S]) Memory() int {
	n := 0
	for _, lane := range p.lanes {
		n += len(lane)
	}
	return n * sizeOf[Entry[K, R]]()
}
