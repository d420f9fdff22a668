package stage

import (
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// begun returns a task that a worker is running.
func begun(g *Tasks, compute func(Poll)) *Task {
	started := make(chan struct{})
	task := g.Go("task", func(poll Poll) {
		close(started)
		compute(poll)
	})
	<-started
	return task
}

func twoWorkers(t *testing.T) *Tasks {
	with(t, func(s *settings.Settings) { s.Workers, s.Memory = 2, 64<<20 })
	return new(Site).Begin()
}

func descend(poll Poll, n int) int {
	if n == 0 {
		return 0
	}
	return descend(poll.Deeper(), n-1) + 1
}

func TestTaskOutcomes(t *testing.T) {
	g := twoWorkers(t)
	result := 0
	if task := begun(g, func(Poll) { result = Affordable(7, 8) }); !task.Wait() || result != 7 || !task.Wait() {
		t.Error("a good task failed")
	}
	for name, compute := range map[string]func(Poll){
		"panics":            func(Poll) { panic("bad") },
		"recurses for ever": func(poll Poll) { descend(poll, -1) },
		"is too large":      func(Poll) { _ = make([]int64, Affordable(1<<30, 8)) },
	} {
		if begun(g, compute).Wait() {
			t.Errorf("a task that %s succeeded", name)
		}
	}
	endless := begun(g, func(poll Poll) {
		for {
			poll.Check()
		}
	})
	waiting := g.Go("waiting", func(Poll) { t.Error("a task ran after one that failed") }, endless)
	if g.Stop(); endless.Wait() || waiting.Wait() {
		t.Error("a stopped task succeeded")
	}
}

func TestTaskGivesUpWhenMemoryIsShort(t *testing.T) {
	task := begun(twoWorkers(t), func(poll Poll) {
		held := make([]byte, 40<<20)
		for ; ; held[0]++ {
			poll.Check()
		}
	})
	if <-task.done; task.Wait() {
		t.Error("the task succeeded")
	}
}

func TestTasksStartInOrderOnceReady(t *testing.T) {
	g := twoWorkers(t)
	release, order := make(chan struct{}), ""
	first := begun(g, func(Poll) { <-release })
	g.Go("a", func(Poll) { order += "a" }, first)
	untaken := g.Go("b", func(Poll) { order += "b" })
	g.Go("c", func(Poll) { order += "c" }, untaken)
	last := g.Go("d", func(Poll) { order += "d" })
	if untaken.Wait() {
		t.Error("a task that no worker was free for succeeded")
	}
	close(release)
	if <-last.done; order != "ad" {
		t.Errorf("tasks ran in the order %q", order)
	}
}

func TestWaitingLetsTheNextTaskRun(t *testing.T) {
	g := twoWorkers(t)
	handed := make(chan struct{})
	first := begun(g, func(Poll) { <-handed })
	second := g.Go("second", func(Poll) { close(handed) })
	if !first.Wait() || !second.Wait() {
		t.Error("a task failed")
	}
}

func TestSiteThatNeverPaysIsRarelyTried(t *testing.T) {
	twoWorkers(t)
	var site Site
	tried := 0
	for range 100_000 {
		if site.Begin() != nil {
			tried++
		}
	}
	if tried < 10 || tried > 40 {
		t.Errorf("tried %d times", tried)
	}
}
