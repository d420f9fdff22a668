package iteration

import (
	"fmt"
	"go/token"
	"runtime"
	"strings"
)

// A Refusal says why a loop stays serial.
type Refusal struct {
	Reason string
	Pos    token.Pos
	Remedy string
	Fault  bool // it is the compiler's own
}

// Refuse returns a refusal that has no remedy.
func Refuse(pos token.Pos, format string, words ...string) *Refusal {
	args := make([]any, len(words))
	for i, w := range words {
		args[i] = w
	}
	return &Refusal{Reason: fmt.Sprintf(format, args...), Pos: pos}
}

// Guard runs one step of the work on a loop. A fault in the compiler then costs only that loop's speed:
// it becomes a refusal that names the place of the fault. The step may also give up by panicking with a refusal.
func Guard(step func() *Refusal) (refusal *Refusal) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *Refusal:
			refusal = fault
		default:
			refusal = Internal("%v, in %s", fault, faulty())
		}
	}()
	return step()
}

// Internal returns the refusal for a fault in the compiler.
func Internal(format string, args ...any) *Refusal {
	return &Refusal{Reason: "internal error: " + fmt.Sprintf(format, args...), Remedy: "please report this, with the script", Fault: true}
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
