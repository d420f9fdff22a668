package consteval

import (
	"go/constant"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An activation is one run of a function.
//
// There is one state, not one for each path. Where paths may join, all that the code they pass through may write is
// forgotten, so it does not matter which of them the state has followed.
type activation struct {
	*machine
	frame     *pointsto.Frame
	depth     int
	registers map[*ir.Var]value
	results   []value
	past      *past // nil while the program runs
	// pending holds the targets, nil for the function's end, of the jumps that may have been taken under unknown control.
	pending map[*ir.Stmt]bool
}

// An outcome says how the path that was followed left a statement.
type outcome struct {
	stopped bool     // it does not go on to the next statement
	jumped  bool     // since it went to the end of target
	target  *ir.Stmt // nil for the function
}

func (m *machine) activate(f *pointsto.Frame, depth int) *activation {
	return &activation{machine: m, frame: f, depth: depth, registers: map[*ir.Var]value{}, pending: map[*ir.Stmt]bool{}}
}

func (a *activation) site(s *ir.Stmt) pointsto.Site { return pointsto.Site{Frame: a.frame, Stmt: s} }

func (a *activation) list(list []*ir.Stmt) outcome {
	for _, s := range list {
		if o := a.stmt(s); o.stopped {
			return o
		}
	}
	return outcome{}
}

func (a *activation) stmt(s *ir.Stmt) outcome {
	a.steps++
	switch s.Op {
	case ir.If:
		return a.branch(s)
	case ir.Block:
		return a.leave(s, a.list(s.Body))
	case ir.Loop, ir.Range:
		a.enter(s)
		return a.leave(s, a.loop(s))
	case ir.Break:
		return outcome{true, true, s.Target}
	case ir.Return:
		a.results = a.all(s.Args)
		return outcome{true, true, nil}
	case ir.Label:
	default:
		if !a.execute(s) {
			a.skip(s)
		}
	}
	return outcome{stopped: s.Exits}
}

// skip accounts for what s itself may do, without running it.
func (a *activation) skip(s *ir.Stmt) {
	a.forget(s)
	for work := slices.Clone(a.site(s).Callees()); len(work) > 0; work = work[1:] {
		if f := work[0]; !a.skipped[f] {
			a.skipped[f] = true
			for t := range ir.All(f.Func.Body) {
				work = append(work, pointsto.Site{Frame: f, Stmt: t}.Callees()...)
			}
		}
	}
}

// maybe notes that the path which ended in o may or may not have been the real one.
func (a *activation) maybe(o outcome) {
	if o.jumped {
		a.pending[o.target] = true
	}
}

func (a *activation) branch(s *ir.Stmt) outcome {
	if c, ok := a.get(s.Args[0]).(scalar); ok && constant.BoolVal(c.Value) {
		return a.list(s.Body)
	} else if ok {
		return a.list(s.Else)
	}
	first := a.list(s.Body)
	a.maybe(first)
	a.forget(s.Body...)
	second := a.list(s.Else)
	a.maybe(second)
	if !first.stopped {
		a.forget(s)
	}
	return outcome{stopped: first.stopped && second.stopped}
}

// leave joins the paths that reach the end of s.
func (a *activation) leave(s *ir.Stmt, o outcome) outcome {
	if o.jumped && o.target == s {
		o = outcome{}
	}
	if !a.pending[s] {
		return o
	}
	delete(a.pending, s)
	a.maybe(o)
	a.forget(s)
	return outcome{}
}

// loop runs turn after turn while it is known that there is another. Then one turn stands for all that are left.
func (a *activation) loop(s *ir.Stmt) outcome {
	count, counted := maxTurns+1, s.Op == ir.Loop
	if s.Op == ir.Range {
		count, counted = a.turns(s.Args[0])
	}
	for i := 0; counted && i < maxTurns && a.steps < maxSteps; i++ {
		if i >= count {
			return outcome{}
		}
		a.set(s.Dst, []value{integer(i)})
		before := len(a.pending)
		if o := a.list(s.Body); o.stopped {
			return o
		}
		counted = len(a.pending) == before
	}
	a.skip(s)
	a.maybe(a.list(s.Body))
	if s.Op == ir.Range {
		a.pending[s] = true
	}
	return outcome{stopped: true}
}

// turns returns how many turns a range over an integer or a slice has.
func (a *activation) turns(over ir.Value) (int, bool) {
	switch v := a.get(over).(type) {
	case slice:
		return v.length, true
	case null:
		return 0, !ir.IsFunc(over.Type())
	default:
		return intOf(v)
	}
}

// call runs a function of the script, if it is known which.
func (a *activation) call(s *ir.Stmt) bool {
	callee, _ := a.get(s.Callee).(function)
	frames := a.site(s).Callees()
	i := slices.IndexFunc(frames, func(f *pointsto.Frame) bool { return f.Func == callee.fn })
	if i < 0 || callee.fn.HasGoto || a.depth > maxDepth || a.steps > maxSteps {
		return false
	}
	fn, b, args := callee.fn, a.activate(frames[i], a.depth+1), a.all(s.Args)
	if last := len(fn.Params) - 1; fn.Variadic && !s.Spread {
		var pack value = null{}
		if len(args) > last {
			pack = a.array(b.frame, fn.Params[last], slices.Clone(args[last:]))
		}
		args = append(args[:last], pack)
	}
	b.set(fn.Params, args)
	b.set(fn.Free, callee.captured)
	b.list(fn.Body)
	if b.pending[nil] || fn.HasDefer {
		b.results = nil
		b.forget(fn.Body...)
	}
	a.set(s.Dst, b.results)
	return true
}
