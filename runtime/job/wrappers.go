package job

import (
	"sync"
	"time"
)

// Timed returns j with its Process wrapped, to report how long each task took.
// Report is called on workers, but one call at a time.
func (j Job[T, R]) Timed(report func(Task[T], time.Duration)) Job[T, R] {
	var mu sync.Mutex
	process := j.Process
	j.Process = func(task Task[T]) R {
		start := time.Now()
		result := process(task)
		took := time.Since(start)
		mu.Lock()
		defer mu.Unlock()
		report(task, took)
		return result
	}
	return j
}

// WithProgress returns j with its Handle wrapped, to report after each result
// how many there have been.
func (j Job[T, R]) WithProgress(report func(done int)) Job[T, R] {
	handle, done := j.Handle, 0
	j.Handle = func(task Task[T], result R) {
		if handle != nil {
			handle(task, result)
		}
		done++
		report(done)
	}
	return j
}
