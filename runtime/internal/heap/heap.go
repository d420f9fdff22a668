// Package heap takes the memory budget and the size of the live heap, and gives
// the garbage collector's settings and the bound on what may be read ahead.
//
// A generated program may peak at 1.5 times the script's memory plus 100 MiB,
// whatever its budget. The collector lets the heap grow to twice what is live,
// so look-ahead counts double, and its buffers have spare capacity besides. The
// base and the ballast together stay under 100 MiB even so, and the share of the
// live heap adds a quarter of what the script holds.
package heap

import (
	"os"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

const (
	baseLookahead = 20 << 20
	liveShare     = 8
	budgetShare   = 6
	windowOfCore  = 3 << 20 // about how much look-ahead each core fills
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
			// With many cores the look-ahead fills up, and is ballast enough.
			size := max(min(s.Memory/32, int64(s.Cores)<<24, maxBallast-int64(s.Cores-2)*windowOfCore), 0)
			ballast.bytes = make([]byte, size)
			ballast.size.Store(size)
		}
	})
}
