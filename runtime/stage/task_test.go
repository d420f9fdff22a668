package stage

import (
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// begun returns a task that a worker is running.
func begun(compute func(*Batch)) *Task {
	started := make(chan struct{})
	task := Go(func(poll *Batch) {
		close(started)
		compute(poll)
	})
	<-started
	return task
}

func TestTaskOutcomes(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers = 2 })
	result := 0
	if task := begun(func(*Batch) { result = 7 }); !task.Wait() || result != 7 || !task.Wait() {
		t.Error("a good task failed")
	}
	if begun(func(*Batch) { panic("bad") }).Wait() {
		t.Error("a task that panicked succeeded")
	}
	if begun((*Batch).Decline).Wait() {
		t.Error("a task that declined succeeded")
	}
	endless := begun(func(poll *Batch) {
		defer func() { _ = recover() }() // as the script's own code might
		for {
			poll.Poll()
		}
	})
	if endless.Cancel(); endless.Wait() {
		t.Error("a cancelled task succeeded")
	}
}

func TestTaskWithNoWorkerIsLeftToTheScript(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers = 1 })
	if Go(func(*Batch) { t.Error("the task ran") }).Wait() {
		t.Error("Wait reports success")
	}
}

func TestWaitingLetsTheNextTaskRun(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers = 2 })
	handed := make(chan struct{})
	first := begun(func(*Batch) { <-handed })
	second := Go(func(*Batch) { close(handed) })
	if !first.Wait() || !second.Wait() {
		t.Error("a task failed")
	}
}
