package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

const (
	// processorMemory is the part of the budget for each of Go's processors. Each
	// has a thread, a collector and caches of its own, whether or not it has work.
	processorMemory = 8 << 20
	leastProcessors = 4

	// ownMemory is about what Go counts against its limit beside the heap, however small that is.
	ownMemory = 8 << 20

	// throttleInterval is the least time between readings of the heap.
	throttleInterval = 250 * time.Microsecond
)

// Limit tells Go's scheduler and collector the budget.
func Limit() {
	// Under a guessed limit, a script that needs more would do little but collect.
	s := settings.Get()
	if s.Guessed || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// The collector's limit is soft, and leaves out the program's code. Workers
	// overshoot it by what they allocate during a collection, which a small budget feels most.
	reserve := max(s.Memory/8+4<<20, min(s.Memory/3, 64<<20))
	limit := max(s.Memory-reserve, 16<<20)
	debug.SetMemoryLimit(limit)
	throttle.limit.Store(limit)
	follow(limit, limit)
	if most := max(s.Memory/processorMemory, leastProcessors); int64(runtime.GOMAXPROCS(0)) > most && s.Chunk == 0 {
		runtime.GOMAXPROCS(int(most))
	}
}

// follow adjusts the limit after the next collection, and each later one. It gives way if the script sets a limit of its own.
func follow(budgeted, last int64) {
	runtime.AddCleanup(new(*int), func(last int64) {
		if debug.SetMemoryLimit(-1) != last {
			return
		}
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(sample)
		limit := affordable(budgeted, int64(sample[0].Value.Uint64()), int64(sample[1].Value.Uint64()))
		if limit != last {
			debug.SetMemoryLimit(limit)
			throttle.limit.Store(limit)
		}
		follow(budgeted, limit)
	}, last)
}

// affordable returns the limit for a heap with so many live bytes, of which so many must be scanned for pointers.
//
// A collection costs about what it scans, and frees only the room between the live heap and the limit. Where that
// room is too small the budget cannot be kept, and trying would take most of the program's time. The heap then gets
// the room that the script's own would have.
func affordable(budgeted, live, scanned int64) int64 {
	needed := live + live/16 // with the allocator's own structures and waste
	if budgeted-needed >= max(scanned/4, live/32) {
		// Go's own memory comes out of the room too. Under a small budget that may leave next to none, so some of the reserve is used.
		return budgeted + min(max(needed+ownMemory+scanned/2-budgeted, 0), budgeted/6, ownMemory)
	}
	return max(budgeted, needed+max(min(2*scanned, live), live/8, leastGarbage))
}

var throttle struct {
	limit atomic.Int64 // 0 if there is none
	due   atomic.Int64 // when to read the heap next
	mu    sync.Mutex   // held while it is read, and collected
	busy  atomic.Bool  // with a collection
	floor int64        // the least that the heap has held since that collection
}

// Throttle is called by workers between chunks. If they have outrun the
// collector, it holds them back for one collection.
//
// Go lets the heap pass its limit rather than spend over half its time on
// collecting, and all that is allocated during a collection survives it. So on
// many cores, or busy ones, garbage can come to several times a small budget.
func Throttle() {
	t := &throttle
	if t.busy.Load() {
		t.mu.Lock()
		defer t.mu.Unlock()
		return
	}
	limit := t.limit.Load()
	if limit == 0 || stats.Now() < time.Duration(t.due.Load()) || !t.mu.TryLock() {
		return
	}
	defer t.mu.Unlock()
	used := inUse()
	if outran(used, t.floor, limit) {
		t.busy.Store(true)
		runtime.GC()
		t.busy.Store(false)
		used = inUse()
		t.floor = used
	}
	t.floor = min(t.floor, used)
	// Far from the limit there is time to spare: few programs allocate 16 MiB in an interval.
	t.due.Store(int64(stats.Now() + throttleInterval*time.Duration(1+max(limit-used, 0)>>24)))
}

// inUse returns the bytes that Go has taken from the system and is using, garbage included.
func inUse() int64 {
	sample := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64() - sample[1].Value.Uint64() - sample[2].Value.Uint64())
}

// outran reports whether a heap that has grown from floor to used must be
// collected now. What the script holds may itself be near the limit, or past it.
// The growth that is allowed then keeps pace with it, so that collections stay few.
func outran(used, floor, limit int64) bool {
	return used > limit && used-floor > max(limit/8, floor-limit)
}
