// Package heap takes the memory budget and the size of the live heap, and gives
// the garbage collector's settings and the bound on what may be read ahead.
//
// A generated program may peak at 1.5 times the script's memory plus 100 MiB,
// whatever its budget. The collector lets the heap grow to twice what is live,
// so look-ahead counts double: 2*baseLookahead + maxBallast is 80 MiB, and the
// share of the live heap adds a quarter of what the script holds.
package heap

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

const (
	baseLookahead = 24 << 20
	liveShare     = 8
	budgetShare   = 6
	maxBallast    = 32 << 20
)

// Lookahead returns how many bytes may be held for rows that the script has
// not reached, by a program whose live heap is so large.
func Lookahead(live int64) int64 {
	return min(baseLookahead+live/liveShare, settings.Get().Memory/budgetShare)
}

// Live returns the bytes that the last collection found in use. It takes about a microsecond.
func Live() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return max(int64(sample[0].Value.Uint64())-ballast.size.Load(), 0)
}

// Limit tells the collector the budget.
func Limit() {
	// Under a guessed limit, a script that needs more would do little but collect.
	if s := settings.Get(); !s.Guessed && os.Getenv("GOMEMLIMIT") == "" {
		// The collector's limit is soft, and leaves out the program's code. Workers
		// overshoot it by what they allocate during a collection, which a small budget feels most.
		reserve := max(s.Memory/8+4<<20, min(s.Memory/3, 64<<20))
		debug.SetMemoryLimit(max(s.Memory-reserve, 16<<20))
	}
}

var ballast struct {
	once  sync.Once
	bytes []byte
	size  atomic.Int64
}

// Relax makes collections rare while the heap is small. A serial script has
// idle cores to collect on and a stage has none, yet it makes garbage many times
// as fast. Untouched ballast takes no real memory but for the garbage that it
// admits and, unlike a higher GOGC, does not multiply the peak of a large heap.
func Relax() {
	ballast.once.Do(func() {
		if s := settings.Get(); os.Getenv("GOGC") == "" {
			size := min(s.Memory/32, int64(s.Cores)<<24, maxBallast)
			ballast.bytes = make([]byte, size)
			ballast.size.Store(size)
		}
	})
}
