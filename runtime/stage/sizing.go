package stage

import (
	"math"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// This file chooses the sizes of chunks. Times are in nanoseconds, as floats, since most are rates.
const (
	chunkTime      = 500e3 // long enough to hide the cost of handing out a chunk
	leastChunkTime = 10e3
	chunkText      = 256 << 10 // with its prepared rows, fits a core's cache
	firstText      = 8 << 10

	leastTripTime = 500e3 // of a chunk that may go to another rank
	leastTripText = 128 << 10
	longestTrip   = 50e6
	tripInterval  = 2e6 // between the chunks that come back from all ranks together

	chunkMemory = 1 << 20
	// leastChunkMemory is what a chunk should hold even if fewer then fit the
	// look-ahead: a cursor, and a list for each lane, take tens of kilobytes.
	leastChunkMemory = 128 << 10

	lightRow = 200 // such rows are too alike for one to hold up the window
)

// rates are zero until measured. The first group is per unit of the source.
type rates struct {
	latest  float64 // time, by whichever path ran last
	perUnit float64 // time to prepare
	input   float64 // bytes that a chunk holds
	held    float64 // bytes that prepare makes

	rowTime float64 // of a row, in the latest chunk or stretch
	rowSize float64 // units in a row, in the latest chunk that had one
}

// restart prepares for claims from a restarted source.
//
// A chunk that does not poll cannot be stopped, and the script may be about to
// leave. So until prepare has been measured, chunks are sized by the script's
// own speed or, failing that, have one row.
func (p *pace) restart(loop *Loop, extent source.Extent) {
	p.guess = max(float64(loop.Cost), p.latest, 1)
	switch {
	case p.perUnit > 0 && p.trial.losses == 0:
		p.limit = math.Inf(1)
	case p.unit == source.Bytes:
		// A row has at least a few bytes, and a pipe does not say how many.
		p.guess, p.limit = max(p.latest/4, 1), min(firstText, 4*chunkTime/max(p.rowTime, 1))
	case p.latest == 0:
		p.limit = 1
	default:
		p.limit = 2 * leastChunkTime / p.guess
	}
	if p.unit == source.Weight && extent.Remaining > 0 && !loop.Unbounded {
		// The window must reach the largest rows early, to start them first.
		p.limit = max(p.limit, float64(extent.Remaining)/float64(64*p.settings.Cores))
	}
}

// scale says how many times as large as usual chunks should be.
func (p *pace) scale() float64 {
	if p.abroad > 0 {
		return tripScale
	}
	return 1
}

// size returns the size of the next chunk, which should hold about memory bytes.
func (p *pace) size(unclaimed int64, memory int) int {
	s := p.settings
	if s.Chunk != 0 {
		if p.unit == source.Bytes {
			return s.Chunk
		}
		return max(1, s.Chunk/8)
	}
	if p.block > 0 {
		return int(max(min(float64(p.block), float64(memory)/max(p.input+p.held, 2)), p.rowSize, 8))
	}
	perUnit, scale := p.perUnit, p.scale()
	if perUnit == 0 {
		perUnit = p.guess
	}
	size, least, limit := scale*chunkTime/perUnit, leastChunkTime/perUnit, p.limit
	if p.abroad > 0 {
		// Rank 0 pays as much for a small chunk as for a large one, so chunks grow with the number of workers.
		// It need not wait for another rank's if the script leaves.
		size = max(size, min(float64(p.abroad)*tripInterval, longestTrip)/perUnit)
		if least = leastTripTime / perUnit; p.unit == source.Bytes && p.latest > 0 {
			least, limit = max(least, min(size, leastTripText)), max(limit, leastTripText)
		}
	}
	if unclaimed >= 0 {
		// Chunks shrink towards the end, so that the workers finish together.
		share := float64(unclaimed) / float64(2*(s.Cores+p.abroad))
		if p.perUnit == 0 {
			size = min(size, share/4)
		} else {
			size = min(size, max(share, least))
		}
	}
	size = min(size, limit, float64(memory)/max(p.input+p.held, 1))
	if p.unit == source.Bytes {
		// A chunk that is shorter than a row would mostly be empty.
		size = max(min(size, scale*chunkText), min(p.rowSize, chunkText), 8)
	}
	return int(max(size, 1))
}

// prepared learns from a chunk that holds input bytes.
func (p *pace) prepared(w *work, input int) {
	size, cost := float64(w.size), float64(w.cost)+1
	if p.spent += cost; p.spent > 5e6 {
		heap.Relax()
	}
	if p.unit == source.Bytes {
		if input = w.size; w.rows == 0 { // The rest of the input is the cursor, whatever the size.
			p.limit = max(p.limit, 2*size)
			return
		}
		p.rowSize = size / float64(w.rows)
	}
	blend(&p.input, float64(input)/size)
	rows := float64(max(min(w.limit, w.rows), 1))
	size *= rows / float64(max(w.rows, 1))

	// To guess too little memory is the costly mistake, so that rate rises at once.
	held := float64(w.held) / size
	blend(&p.held, held)
	p.held = max(p.held, held/2)
	if w.last {
		p.held, p.limit = max(p.held, held), size
	} else {
		p.limit = max(p.limit, 4*size)
	}
	if w.limit == 0 {
		return
	}

	if p.unit == source.Weight {
		p.trial.prepared(cost, size)
	} else {
		p.trial.prepared(cost, rows)
	}
	if w.last {
		p.perUnit = 0
	} else if p.perUnit > 0 {
		// One chunk that lost its core for a while says little about the rest.
		cost = min(cost, 8*p.perUnit*size)
	}
	blend(&p.perUnit, cost/size)
	if p.latest = p.perUnit; p.unit == source.Bytes {
		p.latest *= 3 // prepare reads faster than the script
	}
	p.rowTime = cost / rows
}

// blend moves a rate towards a measurement.
func blend(rate *float64, measured float64) {
	if *rate == 0 {
		*rate = measured
	}
	*rate += (measured - *rate) / 4
}
