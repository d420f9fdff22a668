package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

func withBudget(t *testing.T, memory int64) {
	t.Setenv("GOMEMLIMIT", "")
	t.Cleanup(settings.Override(func(s *settings.Settings) { s.Memory, s.Guessed, s.Chunk = memory, false, 0 }))
	limit, processors := debug.SetMemoryLimit(-1), runtime.GOMAXPROCS(0)
	t.Cleanup(func() {
		debug.SetMemoryLimit(limit)
		runtime.GOMAXPROCS(processors)
	})
}

func TestLookahead(t *testing.T) {
	for _, c := range []struct{ budget, live, want int64 }{{1 << 20, 0, 20}, {1 << 20, 800, 120}, {60, 800, 10}} {
		withBudget(t, c.budget<<20)
		if got := Lookahead(c.live << 20); got != c.want<<20 {
			t.Errorf("%d MiB live under a budget of %d MiB: %d MiB, want %d", c.live, c.budget, got>>20, c.want)
		}
	}
}

func TestASmallBudgetHasFewProcessors(t *testing.T) {
	for budget, want := range map[int64]int{16 << 20: 4, 64 << 20: 8, 1 << 30: 32} {
		withBudget(t, budget)
		runtime.GOMAXPROCS(32)
		if Limit(); runtime.GOMAXPROCS(0) != want {
			t.Errorf("%d processors under %d MiB, want %d", runtime.GOMAXPROCS(0), budget>>20, want)
		}
	}
}

var garbage []byte

// The collector is off, as a stand-in for one that is left behind.
func TestThrottleBoundsGarbageWithFewCollections(t *testing.T) {
	for _, c := range []struct{ kept, most int64 }{{0, 50 << 20}, {100 << 20, 190 << 20}} {
		withBudget(t, 64<<20)
		Limit()
		debug.SetMemoryLimit(1 << 62)
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		kept := make([]byte, c.kept)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		var peak int64
		for range 400 {
			garbage = make([]byte, 1<<20)
			throttle.due.Store(0)
			Throttle()
			peak = max(peak, inUse())
		}
		runtime.ReadMemStats(&after)
		if collections := after.NumGC - before.NumGC; peak > c.most || collections > 20 {
			t.Errorf("with %d MiB kept: a peak of %d MiB, and %d collections", c.kept>>20, peak>>20, collections)
		}
		runtime.KeepAlive(kept)
	}
}

func TestTheLimitGivesWayOnlyToAHeapThatDoesNotFit(t *testing.T) {
	for _, c := range []struct{ live, scanned, want int64 }{{64, 64, 192}, {160, 8, 192}, {150, 56, 195}, {150, 120, 200}, {160, 160, 330}, {800, 0, 950}, {800, 600, 1650}} {
		if got := affordable(192<<20, c.live<<20, c.scanned<<20) >> 20; got != c.want {
			t.Errorf("%d MiB live, %d to scan: a limit of %d MiB, want %d", c.live, c.scanned, got, c.want)
		}
	}
}

func TestAHeapPastTheBudgetIsNotCollectedAgainAndAgain(t *testing.T) {
	withBudget(t, 32<<20)
	Limit()
	kept := make([]*int, 8<<20)
	for tries := 0; debug.SetMemoryLimit(-1) < 128<<20; tries++ {
		if runtime.GC(); tries == 1000 {
			t.Fatal("the limit has not followed the heap")
		}
		time.Sleep(time.Millisecond)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 200 {
		garbage = make([]byte, 1<<20)
	}
	runtime.ReadMemStats(&after)
	if collections := after.NumGC - before.NumGC; collections > 10 {
		t.Errorf("%d collections for three times the live heap in garbage", collections)
	}
	runtime.KeepAlive(kept)
}
