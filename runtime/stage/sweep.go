package stage

import (
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

const (
	leastSweep = 300_000 // estimated nanoseconds of work that repay waking the workers
	sweepBlock = 1 << 15 // rows, at most; the script may have to wait for a whole block
)

// Wide reports whether a loop of so many rows, at an estimated cost in nanoseconds each, is worth a [Sweep].
func Wide(rows, cost int) bool { return rows > leastSweep/cost || settings.Forced.Load() }

// A swath is the part of a sweep that one call runs.
type swath struct {
	at    int    // the row that it has come to
	merge func() // nil unless it has got to its end
	_     padding
}

// Sweep runs a counted loop whose rows are too cheap to be prepared and then committed. It shares out the rows that open
// gives, from the first on, and returns the one with which the script must go on.
//
// Run prepares and commits the rows from lo up to hi, in place, and sets *at before each. It returns a function that
// merges its partials, which is called in order on the script's goroutine. It may panic only where the script would,
// and before it has changed anything for that row. Later rows may have been committed by then, so the script, which
// meets the same panic, must not look at them.
func Sweep(first int, open func() Source[Span], run func(lo, hi int, at *int) (merge func())) (next int) {
	s := settings.Get()
	rows, _ := tryOpen(open).(*Indexes)
	if rows == nil || rows.end <= first || s.Workers == 1 && s.Chunk == 0 {
		return first
	}
	n := span(first, rows.end)
	size := min(n/(4*s.Cores)+1, sweepBlock)
	if s.Chunk != 0 {
		size = max(1, s.Chunk/8)
	}
	// The blocks are taken in waves, so that neither their list nor the work past a panic grows with the loop.
	blocks := make([]swath, min((n-1)/size+1, 256*s.Cores))
	for next = first; next < rows.end; {
		lo, count := next, min(span(next, rows.end), len(blocks)*size)
		wave := blocks[:(count-1)/size+1]
		pool.Each(len(wave), func(i int) {
			defer func() { _ = recover() }()
			b := &wave[i]
			b.at, b.merge = lo+i*size, nil
			b.merge = run(b.at, lo+min((i+1)*size, count), &b.at)
		})
		for i := range wave {
			if wave[i].merge == nil {
				return wave[i].at
			}
			wave[i].merge()
		}
		next += count
	}
	return next
}
