package stage

import (
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Relay is a [Keyed] whose entries are added, as those of a [Tail] are, by the
// commit of the keyed piece before it. Once every lane has applied a segment of
// that, the entries are put in row order, and go through the lanes again by
// their own keys.
type Relay[K comparable, R, S any] struct {
	Keyed[K, R, S]
	tail Tail[Entry[K, R]]
}

// In returns the piece's tickets in a batch.
func (r *Relay[K, R, S]) In(out *Batch) *Tickets {
	return &source.PartOf(out, r.slot).(*relayPart[K, R, S]).Tickets
}

// Add returns a new zero entry, valid until the lane's next Add.
func (r *Relay[K, R, S]) Add(lane int, ticket int32, hash uint64, key K) *R {
	e := r.tail.Add(lane, ticket)
	// It needs no row, so that field holds the lane of its key.
	e.Key, e.Hash, e.row = key, uint32(hash), int32(int(hash>>56)&(len(r.tail.lanes)-1))
	return &e.Value
}

// Attach implements [Piece].
func (r *Relay[K, R, S]) Attach(s source.Setup) source.Committer {
	r.tail.Init(func([]Entry[K, R]) {}) // The lanes leave nothing for the script's goroutine.
	return &relayCommitter[K, R, S]{r.Keyed.Attach(s).(*keyedCommitter[K, R, S]), r.tail.Attach(s).(*tailCommitter[Entry[K, R]])}
}

type relayCommitter[K comparable, R, S any] struct {
	*keyedCommitter[K, R, S]
	tail *tailCommitter[Entry[K, R]]
}

func (c *relayCommitter[K, R, S]) follow() { c.tail.follow() }

func (c *relayCommitter[K, R, S]) Part(old source.Part) source.Part {
	p := recycled[relayPart[K, R, S]](old)
	p.committer, p.keyed, p.issued = c.tail, c.keyedCommitter, 0
	return p
}

// A relayer is a part whose segments go through the lanes twice.
type relayer interface {
	// relay stands in for Apply. For the last lane to come it may return more work, which every lane must then do.
	relay(lane int) func(lane int)
}

type relayPart[K comparable, R, S any] struct {
	tailPart[Entry[K, R]]
	keyed *keyedCommitter[K, R, S]
}

func (p *relayPart[K, R, S]) relay(lane int) func(lane int) {
	s, keyed := p.gather(lane), p.keyed
	if s == nil {
		return nil
	} else if len(s.sorted) == 0 {
		s.ready.Store(true)
		return nil
	}
	s.dealt = slices.Grow(s.dealt[:0], len(s.added))[:len(s.added)]
	for i := range s.dealt {
		s.dealt[i] = s.dealt[i][:0]
	}
	for i := range s.sorted {
		to := &s.dealt[s.sorted[i].row]
		*to = append(*to, s.sorted[i])
	}
	s.waiting.Store(int32(len(s.dealt)))
	return func(lane int) {
		if keyed.apply(lane, s.dealt[lane]); s.waiting.Add(-1) == 0 {
			s.ready.Store(true)
		}
	}
}
