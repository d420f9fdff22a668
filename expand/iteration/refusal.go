package iteration

import (
	"fmt"
	"go/token"
	"runtime"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/plan"
)

// A Refusal says why a loop stays serial, or why a part of it stays in order.
type Refusal struct {
	Reason string
	Pos    token.Pos
	About  string     // the variable that ties the rows together, if it is one; the user is told of each only once
	Fix    *plan.Fix  // what may remove it; the user is told only once that has been tried
	Fault  bool       // it is the compiler's own
	More   []*Refusal // the obstacles that would remain without it
}

// All returns r and its further obstacles. A nil refusal has none.
func (r *Refusal) All() []*Refusal {
	if r == nil {
		return nil
	}
	all := []*Refusal{r}
	for _, more := range r.More {
		all = append(all, more.All()...)
	}
	return all
}

// With returns a copy of r that has further obstacles.
func (r *Refusal) With(more []*Refusal) *Refusal {
	with := *r
	with.More = slices.Concat(r.More, more)
	return &with
}

// Refuse returns a refusal that has no fix.
func Refuse(pos token.Pos, format string, words ...string) *Refusal {
	args := make([]any, len(words))
	for i, w := range words {
		args[i] = w
	}
	return &Refusal{Reason: fmt.Sprintf(format, args...), Pos: pos}
}

// RefuseState returns a refusal whose format names some memory.
func RefuseState(pos token.Pos, format, memory string) *Refusal {
	why := Refuse(pos, format, memory)
	why.About = Variable(memory)
	return why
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
	return &Refusal{Reason: "internal error: " + fmt.Sprintf(format, args...) + "; please report this, with the script", Fault: true}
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
