package oracle

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"time"
)

// These limits catch work that the script would not have done. They are far too wide to measure speed: under the tests'
// settings a chunk may hold one row, and its fixed costs are then most of a run's.
const (
	// Of either program.
	addressSpace = 4 << 30
	mostOutput   = 64 << 20 // in any one file or stream

	// The generated program may use so many times what the script did, and so much more.
	timeFactor, timeSlack           = 10, 2 * time.Second
	allocatedFactor, allocatedSlack = 10, 100 << 20
	heapFactor, heapSlack           = 1.5, 100 << 20
)

var outOfMemory = regexp.MustCompile(`(?m)^fatal error: .*(out of memory|cannot allocate memory)`)

// A CostError says that a program took too much processor time, or made too much garbage.
// That may be the fixed costs of stages and chunks, if a test has forced too many on it.
type CostError struct{ error }

// A usage is what a run cost. Its sizes are 0 if it did not leave main by a return or a panic.
type usage struct {
	time      time.Duration // of the processors, so that other load hardly changes it
	allocated int64         // in all
	heap      int64         // at its greatest
}

func usageOf(state *os.ProcessState, report string) usage {
	u := usage{time: state.UserTime() + state.SystemTime()}
	text, _ := os.ReadFile(report)
	_, _ = fmt.Sscan(string(text), &u.allocated, &u.heap)
	return u
}

// limits returns the value of limitsVariable. The race detector and an emulator reserve far more addresses than they use.
func (b *Build) limits(processorTime time.Duration) string {
	space := int64(addressSpace)
	if b.machine.Race || b.machine.Emulator != "" {
		space = 0
	}
	return fmt.Sprint(math.Ceil(processorTime.Seconds()), space, mostOutput)
}

// timeFor returns the limit on a generated program's processor time.
func (b *Build) timeFor(script usage) time.Duration {
	if b.machine.Race || b.machine.Emulator != "" {
		return timeFactor * (script.time + timeSlack)
	}
	return timeFactor*script.time + timeSlack
}

// within returns an error if a generated program allocated far more than its script.
func (u usage) within(script usage) error {
	switch {
	case script.heap == 0:
	case u.allocated > allocatedFactor*script.allocated+allocatedSlack:
		return &CostError{fmt.Errorf("it allocates %d MiB in all, and the script %d MiB", u.allocated>>20, script.allocated>>20)}
	case float64(u.heap) > heapFactor*float64(script.heap)+heapSlack:
		return fmt.Errorf("it allocates a heap of %d MiB, and the script one of %d MiB", u.heap>>20, script.heap>>20)
	}
	return nil
}
