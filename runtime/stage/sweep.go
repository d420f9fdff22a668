package stage

import (
	"sync"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

const (
	leastSweep = 300_000 // estimated nanoseconds of work that repay waking the workers
	sweepBlock = 1 << 15 // rows, at most; the script may have to wait for a whole block
)

// A Contest decides, round by round, between a loop's [Sweep] and the script's own turns. The one that was faster runs, and
// the other is timed again now and then, since a busy machine may have slowed it. The zero value begins with the sweep.
type Contest struct {
	mu            sync.Mutex
	swept, serial float64 // nanoseconds for each row, when last timed; 0 if never
	since         float64 // nanoseconds that the winner has run since the other did
}

// The winner runs for so many times as long as a round of the other would take, before that is tried first, and again.
const firstRetry, laterRetry = 4, 32

// A Round is one run of the loop.
type Round struct {
	Sweeps bool

	contest *Contest // nil if it is not timed
	retries bool
	rows    float64
	began   time.Duration
}

// Begin starts a round of so many rows, at an estimated cost in nanoseconds each.
func (c *Contest) Begin(rows, cost int) Round {
	if forced := settings.Forced.Load(); forced || rows <= leastSweep/cost {
		return Round{Sweeps: forced}
	}
	r := c.choose(float64(rows), float64(cost))
	r.began = stats.Now()
	return r
}

func (c *Contest) choose(rows, cost float64) Round {
	c.mu.Lock()
	defer c.mu.Unlock()
	wins, wait := true, firstRetry*cost
	if c.serial > 0 {
		wins, wait = c.swept <= c.serial, laterRetry*max(c.swept, c.serial)
	}
	retries := c.since > wait*rows
	return Round{Sweeps: wins != retries, contest: c, retries: retries, rows: rows}
}

// End follows the loop.
func (r Round) End() {
	if r.contest != nil {
		r.took(float64(stats.Now() - r.began))
	}
}

func (r Round) took(nanoseconds float64) {
	c := r.contest
	c.mu.Lock()
	defer c.mu.Unlock()
	pace := &c.serial
	if r.Sweeps {
		pace = &c.swept
	}
	if c.since += nanoseconds; r.retries || *pace == 0 {
		*pace, c.since = nanoseconds/r.rows, 0
	} else { // One slow round is more likely the machine's fault than the winner's.
		*pace = min(nanoseconds/r.rows, *pace*1.05)
	}
}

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
