package stage

import "github.com/makeparallel/makeparallel/runtime/internal/settings"

// A Poll lets a task give up, by a panic that the task recovers, before it does
// what the script might never have done: loop for ever, overflow the stack or
// exhaust memory. Any number of goroutines may use one.
type Poll struct {
	task  *Task
	depth int
}

// maxDepth keeps frames of up to 10 kB within Go's limit on a stack.
const maxDepth = 50_000

// Check gives up if the task has been stopped.
func (p Poll) Check() {
	if p.task.cancelled.Load() {
		panic(errAbandoned)
	}
}

// Deeper is Check for the start of a recursive function, which passes the result on.
func (p Poll) Deeper() Poll {
	if p.depth++; p.depth > maxDepth || p.task.cancelled.Load() {
		panic(errAbandoned)
	}
	return p
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Affordable returns n, unless so many elements of the given size would take
// more than a quarter of the memory budget; then the task gives up.
func Affordable[N integer](n N, size int64) N {
	if n > 0 && uint64(n) > uint64(settings.Get().Memory/4/max(size, 1)) {
		panic(errAbandoned)
	}
	return n
}
