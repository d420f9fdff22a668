package stage

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// Spread lets the ranks share out the keys. State points to all that the commit
// reads besides its entries, and it must change nothing but its slots.
func (k *Keyed[K, R, S]) Spread(state ...any) {
	if ranks.Self != nil && wire.Simple[K]() && wire.Simple[R]() && wire.Simple[S]() {
		k.state = append([]any{}, state...)
	}
}

// A shuffle is the state of a keyed piece whose lanes can be shared out among
// the ranks. Entries then go straight from the rank that prepared them to the one
// that has their lane, and only the slots come to rank 0, at the next flush. For tables, see [Emigrant].
//
// The script may change its state whenever it runs, so each time that it has, the
// lanes start out on rank 0. They leave once that repays sending the state.
type shuffle struct {
	sinks     int // their ID; 0 if the lanes cannot leave
	exchange  *ranks.Exchange
	away      atomic.Bool // on other ranks, as rank 0 last said
	committed int         // bytes of entries since the last flush
	threshold int
	shares    []sync.Locker // this rank's, of the piece's tables
}

const (
	// leastShuffle is the bytes of entries that repay leaving.
	leastShuffle = 2 << 20
	// stateShare is how many times as large as the state they must be, too.
	stateShare = 4
)

// What a sink is asked, besides ranks.Absorbing.
const (
	askLoad = ranks.Absorbing + 1 + iota
	askSlots
)

// A roamer is a committer that moves between rank 0 and the others during a commit.
type roamer interface {
	// restless reports whether leave should be called, once no lane is running.
	restless() bool
	leave()
	// expect counts so many rows as if they had been committed.
	expect(rows int)
	// where is set on other ranks as it is on rank 0, with each chunk.
	where() *atomic.Bool
}

func (c *keyedCommitter[K, R, S]) where() *atomic.Bool { return &c.away }

// Offer keeps the lanes on rank 0 in a job of two, where a shuffle would send it no less.
func (c *keyedCommitter[K, R, S]) Offer(w *wire.Writer) {
	if c.sinks == 0 && c.piece.state != nil && (len(ranks.Job.Ranks) > 2 || settings.Forced.Load()) {
		c.sinks = ranks.Job.NewID()
	}
	w.Int(c.sinks)
}

func (c *keyedCommitter[K, R, S]) Depart() {
	if c.sinks != 0 && c.exchange == nil {
		c.exchange = ranks.Job.NewExchange(c.sinks)
		runtime.AddCleanup(c.exchange, ranks.Job.Drop, ranks.Ref{Rank: ranks.Everyone, ID: c.sinks})
		if !settings.Forced.Load() {
			c.threshold = leastShuffle
		}
	}
}

func (c *keyedCommitter[K, R, S]) Accept(r *wire.Reader) {
	if id := r.Int(); id != 0 {
		ranks.Self.KeepAs(id, func() ranks.Kept { return c })
	}
}

func (c *keyedCommitter[K, R, S]) restless() bool {
	return c.exchange != nil && !c.away.Load() && c.committed > c.threshold
}

func (c *keyedCommitter[K, R, S]) leave() {
	committed := c.committed
	c.Flush()
	state := wire.Writer{Limit: min(max(committed/stateShare, 64<<10), int(settings.Get().Memory/windowShare))}
	var ids []int
	fits := wire.Try(func() {
		for _, v := range c.piece.state {
			state.Value(v)
		}
	}) == nil
	if fits {
		ids, fits = c.shareIDs(committed / sizeOf[Entry[K, R]]())
	}
	if !fits {
		c.committed, c.threshold = committed, max(c.threshold, 4*committed)
		return
	}
	ranks.Job.KeepAs(c.sinks, func() ranks.Kept { return c })
	ranks.Job.AskOthers(c.sinks, func(q *wire.Writer) {
		q.Int(askLoad)
		q.Bytes(state.Data)
		wire.PutRows(q, ids)
	}, nil)
	c.settle(ids)
	for i, t := range c.piece.tables {
		t.Leave(ids[i])
	}
	c.away.Store(true)
}

// comeBack stores the slots of the other ranks.
func (c *keyedCommitter[K, R, S]) comeBack() {
	c.exchange.Flush()
	if c.piece.tables == nil {
		ranks.Job.AskOthers(c.sinks, func(q *wire.Writer) { q.Int(askSlots) }, c.storeSlots)
	}
	for _, t := range c.piece.tables {
		t.Return(manyKeys())
	}
	ranks.Job.Drop(ranks.Ref{ID: c.sinks}) // or the run would never be garbage
	c.away.Store(false)
}

func (c *keyedCommitter[K, R, S]) storeSlots(_ int, answer []byte) {
	r := wire.Reader{Data: answer}
	if m := c.piece.model; m != nil {
		m.take(&r)
	}
	for len(r.Data) > 0 {
		found := wire.GetRows[keySlot[K, S]](&r, nil)
		for i := range found {
			c.piece.store(found[i].key, &found[i].state)
		}
	}
}

func (c *keyedCommitter[K, R, S]) Release() {}

func (c *keyedCommitter[K, R, S]) Answer(question *wire.Reader, answer *wire.Writer) {
	switch question.Int() {
	case ranks.Absorbing:
		ranks.Self.Collect(wire.GetRows[ranks.Parcel](question, nil), ranks.Self.Rank, c.absorb)
	case askLoad:
		state := wire.Reader{Data: question.Bytes()}
		for _, v := range c.piece.state {
			state.Value(v)
		}
		c.settle(wire.GetRows[int](question, nil))
		if m := c.piece.model; m != nil {
			m.touched = make([]bool, len(m.rows))
		}
	case askSlots:
		if m := c.piece.model; m != nil {
			m.give(answer)
			return
		}
		for lane, slots := range c.slots {
			if c.slots[lane] = nil; slots != nil {
				wire.PutRows(answer, slots.slots)
			}
		}
	}
}

func (c *keyedCommitter[K, R, S]) absorb(shares [][]byte) {
	sections := ranks.Sections(shares, len(c.slots))
	for _, own := range c.shares {
		own.Lock()
		defer own.Unlock()
	}
	pool.Each(len(sections), func(lane int) { c.applySections(lane, sections[lane]) })
}

// applySections commits the entries that have been posted for a lane.
func (c *keyedCommitter[K, R, S]) applySections(lane int, sections [][]byte) {
	var rows []Entry[K, R]
	for _, section := range sections {
		if m := c.piece.model; m != nil {
			m.addAll(section)
		} else {
			rows = wire.GetRows(&wire.Reader{Data: section}, rows[:0])
			c.apply(lane, rows)
		}
	}
}

// A posting is the entries of one segment, on the rank that prepared them.
type posting struct {
	ranks.Parcel
	taken   bool
	fetched [][][]byte // the sections, by lane, if the lanes have come back to rank 0
}

func (p *keyedPart[K, R, S]) post(s source.Segment) ranks.Parcel {
	out, sizes, m := make([]wire.Writer, len(ranks.Self.Ranks)), make([]int, len(ranks.Self.Ranks)), p.committer.piece.model
	for lane, rows := range p.lanes {
		if rows = entriesWithin(rows, s); len(rows) > 0 {
			each := sizeOf[Entry[K, R]]()
			if m != nil {
				each = m.entrySize(&rows[0])
			}
			sizes[ranks.Self.Owner(lane)] += min(len(rows)*each, tripScale*chunkMemory) + 32
		}
	}
	for rank, size := range sizes {
		out[rank].Data = wire.Buffer(size)
	}
	for lane, rows := range p.lanes {
		if rows = entriesWithin(rows, s); len(rows) > 0 {
			w := &out[ranks.Self.Owner(lane)]
			w.Int(lane)
			w.Section(func() {
				if m != nil {
					m.encode(w, rows)
				} else {
					wire.PutRows(w, rows)
				}
			})
		}
	}
	return ranks.Self.Post(out)
}

func (p *keyedPart[K, R, S]) Pack(w *wire.Writer, sealed []source.Segment) {
	away := p.committer.away.Load()
	if wire.Put(w, &away); away {
		for _, s := range sealed {
			parcel := p.post(s)
			wire.Put(w, &parcel)
		}
		return
	}
	for _, lane := range p.lanes {
		wire.PutRows(w, lane)
	}
}

func (p *keyedPart[K, R, S]) Unpack(r *wire.Reader, sealed []source.Segment) {
	var away bool
	if wire.Get(r, &away); away {
		p.postings = make([]posting, len(sealed))
		for i := range p.postings {
			wire.Get(r, &p.postings[i].Parcel)
		}
		return
	}
	for i := range p.lanes {
		p.lanes[i] = wire.GetRows(r, p.lanes[i])
	}
}

// Commit leaves the work to Apply, unless the lanes are away.
func (p *keyedPart[K, R, S]) Commit(s source.Segment) {
	switch c := p.committer; {
	case c.exchange == nil:
	case c.away.Load() && p.postings == nil:
		c.exchange.Add(p.post(s))
	case c.away.Load():
		p.postings[s.Index].taken = true
		c.exchange.Add(p.postings[s.Index].Parcel)
	case p.postings == nil:
		c.committed += (s.To - s.From) * sizeOf[Entry[K, R]]()
	default:
		own := &p.postings[s.Index]
		own.fetched = make([][][]byte, len(p.lanes))
		ranks.Job.Fetch(own.Parcel, func(lane int, section *wire.Reader) { own.fetched[lane] = [][]byte{slices.Clone(section.Data)} })
		c.committed += own.Size
	}
}

func (p *keyedPart[K, R, S]) dropPostings() {
	for _, own := range p.postings {
		if !own.taken {
			ranks.Self.Drop(own.Ref)
		}
	}
	p.postings = nil
}
