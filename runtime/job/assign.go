package job

import (
	"cmp"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// Dynamic returns a job in which each free worker takes the largest value that
// is left. Sizes are in any unit of cost; a nil size makes them all equal.
func Dynamic[T, R any](values []T, size func(T) int64, process func(T) R) Job[T, R] {
	tasks, _ := largestFirst(values, size)
	return listed(tasks, process)
}

// Static returns a job whose values are shared out beforehand: from the largest
// down, each goes to the worker with the least so far.
func Static[T, R any](values []T, size func(T) int64, process func(T) R) Job[T, R] {
	tasks, sizes := largestFirst(values, size)
	loads := make([]int64, Workers())
	for i := range tasks {
		least := slices.Index(loads, slices.Min(loads))
		loads[least] += sizes[tasks[i].Index]
		tasks[i].Seat = 1 + least
	}
	return listed(tasks, process)
}

// Over is [Static] if the platform description says so, and otherwise [Dynamic].
func Over[T, R any](values []T, size func(T) int64, process func(T) R) Job[T, R] {
	if settings.Get().Static {
		return Static(values, size, process)
	}
	return Dynamic(values, size, process)
}

func largestFirst[T any](values []T, size func(T) int64) ([]Task[T], []int64) {
	tasks, sizes := make([]Task[T], len(values)), make([]int64, len(values))
	for i, v := range values {
		tasks[i], sizes[i] = Task[T]{Value: v, Index: i}, 1
		if size != nil {
			sizes[i] = max(size(v), 1)
		}
	}
	slices.SortStableFunc(tasks, func(a, b Task[T]) int { return cmp.Compare(sizes[b.Index], sizes[a.Index]) })
	return tasks, sizes
}

func listed[T, R any](tasks []Task[T], process func(T) R) Job[T, R] {
	return Job[T, R]{
		Next: func() (task Task[T], ok bool) {
			if len(tasks) == 0 {
				return task, false
			}
			task, tasks = tasks[0], tasks[1:]
			return task, true
		},
		Process: func(task Task[T]) R { return process(task.Value) },
	}
}

// Apply returns f of each value, in the values' order, computed in parallel.
func Apply[T, R any](values []T, f func(T) R) []R {
	// Runs of values spread the cost of a task, and leave enough to balance.
	length := max(1, len(values)/(16*Workers()))
	var starts []int
	for start := 0; start < len(values); start += length {
		starts = append(starts, start)
	}
	results := make([]R, len(values))
	Over(starts, nil, func(start int) struct{} {
		for i := start; i < min(start+length, len(values)); i++ {
			results[i] = f(values[i])
		}
		return struct{}{}
	}).Run()
	return results
}
