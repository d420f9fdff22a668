package job

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

func withWorkers(t *testing.T, n int, static bool) {
	t.Cleanup(settings.Override(func(s *settings.Settings) { s.Workers, s.Static = n, static }))
}

func upTo(n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = i
	}
	return values
}

func itself(n int) int   { return n }
func sizeOf(n int) int64 { return int64(n) }

func TestApplyKeepsOrderAndNests(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		for _, static := range []bool{false, true} {
			withWorkers(t, workers, static)
			for n, got := range Apply(upTo(70), func(n int) []int { return Apply(upTo(n), itself) }) {
				if !slices.Equal(got, upTo(n)) {
					t.Fatalf("%d workers: result %d is %v", workers, n, got)
				}
			}
		}
	}
}

// Each task waits for all the others, so this ends only if all run at once.
func TestEveryWorkerTakesPart(t *testing.T) {
	for _, static := range []bool{false, true} {
		withWorkers(t, 5, static)
		var all sync.WaitGroup
		all.Add(5)
		if got := Apply(upTo(5), func(n int) int { all.Done(); all.Wait(); return n }); !slices.Equal(got, upTo(5)) {
			t.Errorf("results %v", got)
		}
	}
}

func TestDynamicStartsTheLargestFirst(t *testing.T) {
	withWorkers(t, 1, false)
	var order []int
	Dynamic([]int{2, 9, 4}, sizeOf, itself).Timed(func(task Task[int], _ time.Duration) { order = append(order, task.Index) }).Run()
	if !slices.Equal(order, []int{1, 2, 0}) {
		t.Errorf("tasks ran in the order %v", order)
	}
}

func TestStaticBalancesSeats(t *testing.T) {
	withWorkers(t, 2, false)
	j := Static([]int{3, 8, 1, 4, 2, 2}, sizeOf, itself)
	var seats [3][]int // unguarded, as a seat runs one task at a time
	j.Process = func(task Task[int]) int {
		seats[task.Seat] = append(seats[task.Seat], task.Value)
		return 0
	}
	j.Run()
	if !slices.Equal(seats[1], []int{8, 2}) || !slices.Equal(seats[2], []int{4, 3, 2, 1}) {
		t.Errorf("seats ran %v", seats)
	}
}

func TestResultsGiveRiseToTasks(t *testing.T) {
	withWorkers(t, 3, false)
	todo, leaves := []int{6}, 0
	Job[int, []int]{
		Next: func() (task Task[int], ok bool) {
			if ok = len(todo) > 0; ok {
				task.Value, todo = todo[0], todo[1:]
			}
			return task, ok
		},
		Process: func(task Task[int]) []int { return slices.Repeat([]int{task.Value - 1}, min(task.Value, 1)*2) },
		Handle: func(_ Task[int], children []int) {
			if todo = append(todo, children...); len(children) == 0 {
				leaves++
			}
		},
	}.Run()
	if leaves != 64 {
		t.Errorf("%d leaves, want 64", leaves)
	}
}

func TestFinishedEndsAnEndlessJob(t *testing.T) {
	withWorkers(t, 4, false)
	var running atomic.Int32
	handled := 0
	Job[int, int]{
		Next: func() (Task[int], bool) { return Task[int]{}, true },
		Process: func(Task[int]) int {
			running.Add(1)
			runtime.Gosched()
			return int(running.Add(-1))
		},
		Finished: func() bool { return handled == 100 },
	}.WithProgress(func(done int) { handled = done }).Run()
	if handled != 100 || running.Load() != 0 {
		t.Errorf("%d results handled, and %d tasks still run", handled, running.Load())
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	withWorkers(t, 2, false)
	bad := errors.New("bad")
	for want, fail := range map[error]func(){bad: func() { panic(bad) }, nil: runtime.Goexit} {
		func() {
			defer func() {
				if p, ok := recover().(*Panic); !ok || p.Value != any(want) || len(p.Stack) == 0 {
					t.Errorf("recovered %v, want a Panic of %v", p, want)
				}
			}()
			Apply(upTo(20), func(n int) int {
				if n == 7 {
					fail()
				}
				return n
			})
		}()
	}
}
