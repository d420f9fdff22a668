package stage

import (
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Tail is the piece for what a keyed commit leaves to be done in row order, such
// as adding a new key to a list. Prepare gives each keyed entry a ticket. The
// keyed commit adds entries R, in its lane, under that ticket. Once every lane has
// applied a segment, its entries are committed in the order of their tickets.
//
// Among a run's pieces, it must come after the [Keyed] that adds to it.
type Tail[R any] struct {
	commit func([]R)
	slot   int
	lanes  []tailLane[R]
}

type tailLane[R any] struct {
	added []ticketed[R]   // since the lane was last applied
	at    *tailSegment[R] // the last that it has applied
	_     padding
}

type ticketed[R any] struct {
	value  R
	ticket int32
}

// A tailSegment holds the entries for one committed segment.
type tailSegment[R any] struct {
	added   [][]ticketed[R] // by lane
	waiting atomic.Int32    // lanes that have yet to apply it
	sorted  []R
	dealt   [][]R   // of a relay: the same, by the lanes of their keys
	starts  []int32 // working storage for sort
	ready   atomic.Bool
	next    *tailSegment[R]
}

// Init gives the piece its commit, which runs on the script's goroutine while the
// views in its entries are still valid.
func (t *Tail[R]) Init(commit func(rows []R)) { t.commit = commit }

// In returns the piece's tickets in a batch.
func (t *Tail[R]) In(out *Batch) *Tickets { return &source.PartOf(out, t.slot).(*tailPart[R]).Tickets }

// Tickets numbers the keyed entries of a chunk.
type Tickets struct{ issued int32 }

// Next returns a ticket that is later than all so far.
func (t *Tickets) Next() int32 {
	t.issued++
	return t.issued
}

// Add returns a new zero entry, valid until the lane's next Add.
func (t *Tail[R]) Add(lane int, ticket int32) *R {
	l := &t.lanes[lane]
	l.added = append(l.added, ticketed[R]{ticket: ticket})
	return &l.added[len(l.added)-1].value
}

// Attach implements [Piece].
func (t *Tail[R]) Attach(s source.Setup) source.Committer {
	start := &tailSegment[R]{added: make([][]ticketed[R], s.Lanes)}
	t.slot, t.lanes = s.Slot, make([]tailLane[R], s.Lanes)
	for i := range t.lanes {
		t.lanes[i].at = start
	}
	return &tailCommitter[R]{piece: t, done: start, newest: start}
}

// A follower is a committer that has work for the script's goroutine once the lanes have applied a segment.
type follower interface {
	// follow does that work for all such segments.
	follow()
}

type tailCommitter[R any] struct {
	piece        *Tail[R]
	done, newest *tailSegment[R] // the ends of the list that the lanes follow
	spare        []*tailSegment[R]
}

func (c *tailCommitter[R]) Lanes() int { return len(c.piece.lanes) }
func (c *tailCommitter[R]) Flush()     { c.follow() }

func (c *tailCommitter[R]) follow() {
	for c.done.next != nil && c.done.next.ready.Load() {
		// Every lane has moved on to the next, so nothing looks at this one again.
		c.spare, c.done = append(c.spare, c.done), c.done.next
		if rows := c.done.sorted; len(rows) > 0 {
			c.piece.commit(rows)
		}
	}
}

func (c *tailCommitter[R]) Part(old source.Part) source.Part {
	p := recycled[tailPart[R]](old)
	p.committer, p.issued = c, 0
	return p
}

type tailPart[R any] struct {
	idle
	Tickets
	committer *tailCommitter[R]
	_         padding
}

func (p *tailPart[R]) Commit(source.Segment) {
	c := p.committer
	if len(c.spare) == 0 {
		c.spare = append(c.spare, &tailSegment[R]{added: make([][]ticketed[R], c.Lanes())})
	}
	s := c.spare[len(c.spare)-1]
	s.waiting.Store(int32(c.Lanes()))
	s.ready.Store(false)
	c.spare, s.next = c.spare[:len(c.spare)-1], nil
	c.newest.next, c.newest = s, s
}

func (p *tailPart[R]) Apply(lane int, _ source.Segment) {
	if s := p.gather(lane); s != nil {
		s.ready.Store(true)
	}
}

// gather files what a lane has added under its next segment. For the last lane to come, it returns that segment, sorted.
func (p *tailPart[R]) gather(lane int) *tailSegment[R] {
	l := &p.committer.piece.lanes[lane]
	s := l.at.next
	l.at, l.added, s.added[lane] = s, s.added[lane][:0], l.added
	if s.waiting.Add(-1) > 0 {
		return nil
	}
	s.sort()
	return s
}

func (p *tailPart[R]) Memory() int { return 0 }

// sort is a counting sort. It is stable, and entries with one ticket come from one lane.
func (s *tailSegment[R]) sort() {
	var first, last int32
	n := 0
	for _, added := range s.added {
		if len(added) == 0 {
			continue
		} else if n == 0 || added[0].ticket < first {
			first = added[0].ticket
		}
		last, n = max(last, added[len(added)-1].ticket), n+len(added)
	}
	span := int(last-first) + 2
	s.sorted, s.starts = slices.Grow(s.sorted[:0], n)[:n], slices.Grow(s.starts[:0], span)[:span]
	clear(s.starts)
	for _, added := range s.added {
		for i := range added {
			s.starts[added[i].ticket-first+1]++
		}
	}
	for i := 1; i < span; i++ {
		s.starts[i] += s.starts[i-1]
	}
	for _, added := range s.added {
		for i := range added {
			at := &s.starts[added[i].ticket-first]
			s.sorted[*at] = added[i].value
			*at++
		}
	}
}
