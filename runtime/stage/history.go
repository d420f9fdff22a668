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
		h, _ = histories.LoadOrStore(name, &history{now: runningTime})
	}
	return h.(*history)
}

// invested is the time that [Invest] has taken. While that runs, it is the complement of the time at which the clock stands.
var (
	invested  atomic.Int64
	investing sync.Mutex
)

// Invest does work for many chunks to come, while the stages' clock stands still. Booked to the one chunk that happened to
// ask for it, such work would seem a great loss, and the stage would give way to the script just when it had been paid for.
func Invest(work func()) {
	investing.Lock()
	defer investing.Unlock()
	stopped := runningTime()
	invested.Store(^int64(stopped))
	defer func() { invested.Store(int64(stats.Now() - stopped)) }()
	work()
}

// runningTime returns the time since the program began, less what has been invested.
func runningTime() time.Duration {
	for {
		lost := invested.Load()
		if lost < 0 {
			return time.Duration(^lost)
		} else if now := stats.Now(); invested.Load() == lost {
			return now - time.Duration(lost)
		}
	}
}
