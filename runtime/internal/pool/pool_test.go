package pool

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

func TestEachNests(t *testing.T) {
	for _, workers := range []int{1, 2, 9} {
		restore := settings.Override(func(s *settings.Settings) { s.Workers = workers })
		var counts [20][20]int
		Each(20, func(i int) { Each(i, func(j int) { counts[i][j]++ }) })
		restore()
		for i := range counts {
			for j, n := range counts[i] {
				if (n == 1) != (j < i) || n > 1 {
					t.Fatalf("%d workers: call %d,%d ran %d times", workers, i, j, n)
				}
			}
		}
	}
}

func TestWorkersAreBounded(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers = 3 })()
	var running, excess atomic.Int32
	Each(2000, func(int) {
		if running.Add(1) > 3 {
			excess.Add(1)
		}
		runtime.Gosched()
		running.Add(-1)
	})
	if excess.Load() > 0 {
		t.Errorf("%d calls began with 3 already running", excess.Load())
	}
}

func TestRequestsAreServedInOrderOnALentPlace(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers = 1 })()
	served := make(chan int, 3)
	var requests [3]Request
	for i := range requests {
		requests[i].Work = func(int) { served <- i }
		requests[i].Ask(1)
	}
	requests[0].Ask(0)
	Lend(func() {
		if first, second := <-served, <-served; first != 1 || second != 2 {
			t.Errorf("served %d and %d, want 1 and 2", first, second)
		}
	})
}
