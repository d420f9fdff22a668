package iteration

import (
	"fmt"
	"runtime"
	"strings"
)

// Fault starts the reason for a refusal that is the compiler's own fault.
const Fault = "internal error"

// Guard runs one step of the work on a loop. A fault in the compiler then costs only that loop's speed:
// it becomes a refusal that names the place of the fault.
func Guard(step func() *Refusal) (refusal *Refusal) {
	defer func() {
		if fault := recover(); fault != nil {
			refusal = &Refusal{Reason: fmt.Sprintf("%s: %v, in %s", Fault, fault, faulty()), Remedy: "please report this, with the script"}
		}
	}()
	return step()
}

// faulty returns the innermost functions of the compiler that a panic in progress has passed.
func faulty() string {
	pcs := make([]uintptr, 16)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	var places []string
	for frame, more := frames.Next(); more && len(places) < 3; frame, more = frames.Next() {
		if strings.Contains(frame.Function, "makeparallel") {
			places = append(places, fmt.Sprintf("%s:%d", frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], frame.Line))
		}
	}
	return strings.Join(places, " from ")
}
