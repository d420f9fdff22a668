package stage

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// A history is what earlier runs of a loop have left for the next.
type history struct {
	now    func() time.Duration // the clock behind all decisions; tests replace it
	stores reuse.Pool
	spares [4]reuse.Pool // shared out among the pieces

	// A run works on its own copy of these, so runs side by side may lose each
	// other's measurements. That costs only speed.
	mu    sync.Mutex
	rates rates
	trial trial
	yield yield // of the latest run, so far

	// For the progress line, which spans runs: a script may read many files.
	elapsed, done atomic.Int64

	homebound atomic.Bool  // other ranks have refused the loop, or it did not pay
	fixedSize atomic.Int64 // of the values that they were last sent
	division  atomic.Pointer[division]
}

var histories sync.Map // from Loop.Name to *history

func historyOf(name string) *history {
	h, ok := histories.Load(name)
	if !ok {
		h, _ = histories.LoadOrStore(name, &history{now: stats.Now})
	}
	return h.(*history)
}
