package source

import (
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
)

// A Piece is one part of a stage's commit. Prepare adds entries to the piece's
// [Part] of a batch, each marked with its row. Nothing is taken back when a row
// is declined: the row just belongs to no [Segment].
type Piece interface {
	// Attach is called once, before the stage's first chunk. A stage that stays
	// serial never calls it.
	Attach(Setup) Committer
}

// Setup is what a piece learns about its stage.
type Setup struct {
	Slot  int // the argument for PartOf
	Lanes int // a power of two: how many lanes would keep the workers busy

	// Spare outlives the run, for memory that the next run can use. What comes
	// out may be another piece's, so its type must be checked.
	Spare *reuse.Pool
}

// A Committer is an attached piece.
type Committer interface {
	// Part returns empty storage for one batch. It is called on any worker.
	// Old is nil, or a part that is no longer in use and should be emptied and
	// returned if its type fits; it may come from an earlier run of the loop.
	Part(old Part) Part

	// Lanes is the number of lanes for Part.Apply: 0, or Setup.Lanes.
	Lanes() int

	// Flush is called on the script's goroutine before the script goes on, if
	// anything was committed since the last call, and once every Apply is done.
	Flush()
}

// A Backlogged [Committer] has put off work until its next Flush.
type Backlogged interface {
	// FlushCost estimates that work. It may be called while lanes are applied.
	FlushCost() time.Duration
}

// A Viewed [Part] lends its memory to the script's code.
type Viewed interface {
	// Poison overwrites that memory. It is called in tests, on release.
	Poison()
}

// A Part holds what prepare gave to one piece for one chunk. Views in it are
// valid until the last of its segments is committed and applied.
type Part interface {
	// Seal does the work on a segment that needs no order, normally on the
	// worker that has just prepared it. It must have no effect outside the part
	// and must leave the entries usable, because the segment may never be
	// committed, or its tail may be sealed again as a new segment.
	Seal(Segment)

	// Commit is called on the script's goroutine, in input order, for sealed
	// segments that the script is sure to reach. No row is committed twice.
	Commit(Segment)

	// Apply is called after Commit, once for each lane, on any worker. A lane
	// gets its segments one at a time, in input order; lanes run side by side,
	// and beside Seal and Commit of later segments.
	Apply(lane int, s Segment)

	// Memory is about how many bytes the part's entries take, after sealing. The
	// sizes of chunks follow from it, so it leaves out spare capacity.
	Memory() int
}

// A Segment is the rows From <= row < To of a chunk; none of them is declined.
type Segment struct {
	Index    int // counts the calls of Seal on a part, from 0
	From, To int
}

// Within returns the bounds of the entries that belong to s, given each
// entry's row in ascending order.
func (s Segment) Within(rows []int32) (lo, hi int) {
	return firstFrom(rows, s.From), firstFrom(rows, s.To)
}

func firstFrom(rows []int32, row int) int {
	lo, hi := 0, len(rows)
	if hi == 0 || int(rows[0]) >= row {
		return 0
	}
	if int(rows[hi-1]) < row {
		return hi
	}
	for lo < hi {
		if mid := (lo + hi) / 2; int(rows[mid]) < row {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}
