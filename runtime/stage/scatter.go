package stage

import "github.com/makeparallel/makeparallel/runtime/internal/source"

// Scatter is the piece whose commits for different rows touch different memory,
// as out[i] = x does.
type Scatter[R any] struct {
	commit func([]R)
	slot   int
	filler scatterFiller[R] // nil unless the rows may stay on other ranks
}

// Init gives the piece its commit, which may not panic. It runs on any worker,
// in any order, once the script is sure to reach the rows.
func (s *Scatter[R]) Init(commit func(rows []R)) { s.commit = commit }

// In returns the piece's entries in a batch.
func (s *Scatter[R]) In(out *Batch) *Rows[R] {
	return &source.PartOf(out, s.slot).(*scatterPart[R]).Rows
}

// Attach implements [Piece].
func (s *Scatter[R]) Attach(setup source.Setup) source.Committer {
	s.slot = setup.Slot
	return &scatterCommitter[R]{piece: s, lanes: setup.Lanes}
}

type scatterCommitter[R any] struct {
	idle
	piece *Scatter[R]
	lanes int
	turn  int // chunks go to the lanes in turn
}

func (c *scatterCommitter[R]) Lanes() int { return c.lanes }

func (c *scatterCommitter[R]) Part(old source.Part) source.Part {
	p := recycled[scatterPart[R]](old)
	p.committer, p.lane, p.stowed = c, -1, nil
	p.reset()
	return p
}

type scatterPart[R any] struct {
	idle
	Rows[R]
	committer *scatterCommitter[R]
	lane      int
	stowed    []stowage // by segment
	_         padding
}

func (p *scatterPart[R]) Commit(s source.Segment) {
	if c := p.committer; c.piece.filler != nil {
		p.fill(s)
	} else if p.lane < 0 {
		p.lane, c.turn = c.turn, (c.turn+1)%c.lanes
	}
}

func (p *scatterPart[R]) Apply(lane int, s source.Segment) {
	if lane != p.lane {
		return
	}
	if rows := p.within(s); len(rows) > 0 {
		p.committer.piece.commit(rows)
	}
}

func (p *scatterPart[R]) Memory() int { return p.memory() }
