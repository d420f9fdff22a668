package source

import (
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Portable chunk can be prepared by another rank. Both methods run on any
// goroutine, as Load does, and may refuse.
type Portable interface {
	// Depart writes what the cursor's Arrive needs. It reports whether the other
	// rank will read the rows from a file itself.
	Depart(*wire.Writer) (shared bool)

	// Return reads the visitor's report, which takes the place of Load and Finish.
	Return(*wire.Reader)
}

// An Arriving cursor type can take a chunk that has departed from rank 0.
type Arriving[C any] interface {
	Arrive(*ranks.Visit, *ranks.Task) Visitor[C]
}

// A Visitor is a chunk on another rank. It is never located or advanced over.
type Visitor[C any] interface {
	Chunk[C]
	// Report is called after Finish.
	Report(*wire.Writer)
}

// A Parcel is a [Part] that can be filled on one rank and committed on rank 0.
// No other segments are sealed there than those that came with it.
type Parcel interface {
	// Pack writes a part whose segments have been sealed.
	Pack(w *wire.Writer, sealed []Segment)
	// Unpack fills an empty part, and leaves those segments sealed.
	Unpack(r *wire.Reader, sealed []Segment)
}

// A Placed chunk is best prepared on one rank, where its data lies.
type Placed interface {
	// Rank is called straight after Claim. It is negative if any rank will do.
	Rank() int
}

// An Envoy is a [Committer] whose state can be spread over the ranks.
type Envoy interface {
	// Offer writes what Accept needs, and Depart is called if that is sent. Both run
	// on the script's goroutine, while no Apply does.
	Offer(*wire.Writer)
	Depart()
	// Accept is called on each of the other ranks.
	Accept(*wire.Reader)
}
