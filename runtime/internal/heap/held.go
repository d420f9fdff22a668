package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

const (
	// largeHeap is how many bytes of rows must be held before the heap is tuned.
	largeHeap = 16 << 20
	// leastGarbage keeps collections from being too frequent.
	leastGarbage = 16 << 20
)

// heldPlain is the part of held that has no pointers, and costs the collector nothing.
var heldPlain atomic.Int64

// held is the number of bytes in memory of all the runtime's lists, groups and maps.
var held atomic.Int64

// Held returns the sum of all that Hold was given.
func Held() int64 { return held.Load() }

// Hold counts so many more bytes, or fewer, against the budget. Plain ones have no pointers.
func Hold(bytes int64, plain bool) {
	if held.Add(bytes); plain && heldPlain.Add(bytes) > largeHeap {
		pacing.Do(startPacing)
	}
}

var pacing sync.Once

func startPacing() {
	if os.Getenv("GOGC") == "" {
		pace(100)
	}
}

// pace stops plain rows from counting towards the garbage that may pile up, and
// runs again after each collection. By default a heap full of rows would double
// before it was collected, and touching a new page costs more than parsing the
// rows that would fill it. Pace gives way if the script sets a percentage of its own.
func pace(last int) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64()) + 1
	percent := int(min(max(100*(live-heldPlain.Load()+leastGarbage)/live, 5), 100))
	if old := debug.SetGCPercent(percent); old != last {
		debug.SetGCPercent(old)
		return
	}
	runtime.AddCleanup(new(*int), pace, percent)
}
