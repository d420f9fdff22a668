package tasks

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A task is a unit that starts before the script reaches it.
type task struct {
	*unit
	name      string
	at, start int       // the step that holds it, and the one before which it starts
	prelude   []feeder  // in the script's order
	inputs    []*ir.Var // as they are at the start
	results   []*ir.Var // a call's, or the variables that a loop sets
	cost      float64
	measured  bool
	rank      float64 // the cost of the longest chain of tasks that it begins
	polls     polls
	watched   bool // after a panic, the script may go on or change what it reads

	names taskNames
}

// A feeder is a step between a task's start and its statement that the task depends on.
// The task repeats a cheap one. It waits for one that is a task too, and takes some of its results.
type feeder struct {
	*step
	after *task
	gives []*ir.Var
	from  []int // for each that another task gives, which of its results that is
}

// A group is the tasks that start at one place, in order of priority.
type group struct {
	*block
	start int
	tasks []*task
}

// findTasks starts each costly unit as early as pays, and orders those that start together by their critical paths.
func (b *block) findTasks() {
	var groups []*group
	for at, st := range b.steps {
		for i, u := range st.units {
			if u.task = b.hoist(at, i); u.task == nil {
				continue
			}
			k := slices.IndexFunc(groups, func(g *group) bool { return g.start == u.task.start })
			if k < 0 {
				k, groups = len(groups), append(groups, &group{block: b, start: u.task.start})
			}
			groups[k].tasks = append(groups[k].tasks, u.task)
			b.polls.add(u.task.polls)
			for _, lifted := range st.units[:i+1] {
				b.moved = append(b.moved, lifted.syntax)
			}
		}
	}
	for _, g := range groups {
		for _, t := range slices.Backward(g.tasks) {
			t.rank += t.cost
			for _, f := range t.prelude {
				if f.after != nil {
					f.after.rank = max(f.after.rank, t.rank)
				}
			}
		}
		slices.SortStableFunc(g.tasks, func(t, u *task) int { return cmp.Compare(u.rank, t.rank) })
	}
	b.groups = append(b.groups, groups...)
}

// hoist follows the dependences of a unit back through the block, and returns the task that starts before the earliest
// costly step that it can run beside, or nil.
func (b *block) hoist(at, i int) *task {
	u := b.steps[at].units[i]
	t := task{unit: u, name: b.nameOf(u), at: at, start: at, inputs: outer(variables(u.stmts, uses, defs), u.syntax)}
	if !b.estimate(&t) {
		return nil
	}
	var options []task
	if slices.ContainsFunc(b.steps[at].units[:i], func(u *unit) bool { return b.costly(b.workOf(u.stmts, false)) }) {
		options = append(options, t)
	}
	floor := -1 // where the tasks that it waits for start
	beside := false
	for t.start > max(floor, 0) {
		st := b.steps[t.start-1]
		gives := slices.DeleteFunc(st.sets(), func(v *ir.Var) bool { return !slices.Contains(t.inputs, v) })
		if len(gives) == 0 {
			if !b.crossable(st) {
				break
			}
			beside = b.costly(b.workOf(st.stmts, false)) || beside && floor >= 0
		} else {
			f, ok := b.feederOf(st, gives)
			if !ok || f.after != nil && floor >= 0 && f.after.start != floor {
				break
			}
			if f.after != nil {
				floor = f.after.start
			}
			t.feed(f)
			beside = beside && floor >= 0
		}
		if t.start--; beside && (floor < 0 || floor == t.start) {
			options = append(options, t)
		}
	}
	for _, option := range slices.Backward(options) {
		if b.check(&option) {
			return &option
		}
	}
	return nil
}

// feed puts f before the task's other feeders. Earlier copies of the task are left as they were.
func (t *task) feed(f feeder) {
	t.prelude = append([]feeder{f}, t.prelude...)
	t.inputs = slices.DeleteFunc(slices.Clone(t.inputs), func(v *ir.Var) bool { return slices.Contains(f.declares(), v) })
	if f.after == nil {
		for _, v := range outer(variables(f.stmts, uses, defs), f.syntax) {
			if !slices.Contains(t.inputs, v) {
				t.inputs = append(t.inputs, v)
			}
		}
	}
}

// declares returns the variables whose values in the task begin with f.
func (f feeder) declares() []*ir.Var {
	if f.after != nil {
		return f.gives
	}
	return slices.DeleteFunc(variables(f.stmts, defs), func(v *ir.Var) bool { return !script.Holds(f.syntax, v.Object.Pos()) })
}

// crossable reports whether a task may be running during the step, if they touch no common memory.
func (b *block) crossable(st *step) bool {
	e := st.effects
	return !e.Syncs && !e.Yields && !e.Adjusts && e.Opaque.Stmt == nil && !(e.World && b.Spawns()) && !ir.Any(st.stmts, postponed) &&
		!slices.ContainsFunc(b.leaves(st.stmts), func(s *ir.Stmt) bool { return s.Node == nil })
}

// feederOf returns the step as the source of some variables, if a task can have them without the script.
func (b *block) feederOf(st *step, gives []*ir.Var) (feeder, bool) {
	f := feeder{step: st, gives: gives}
	if len(st.units) == 1 && st.units[0].task != nil {
		f.after = st.units[0].task
		results := f.after.results
		if f.after.call != nil {
			results = b.assigned(st, f.after.call)
		}
		for _, v := range gives {
			f.from = append(f.from, slices.Index(results, v))
		}
		return f, !slices.Contains(f.from, -1)
	}
	set := variables(st.stmts, defs)
	switch syntax := st.syntax.(type) {
	case *ast.AssignStmt:
		if syntax.Tok == token.DEFINE && len(f.declares()) != len(set) {
			return f, false // Elsewhere, it would declare them all.
		}
	case *ast.DeclStmt, *ast.IncDecStmt:
	default:
		return f, false
	}
	return f, !slices.ContainsFunc(set, func(v *ir.Var) bool { return v.Cell }) && !b.costly(b.workOf(st.stmts, false)) && b.pure(st.stmts)
}

// assigned returns the variable that takes each result of the call, if the step does nothing else.
func (b *block) assigned(st *step, call *ir.Stmt) []*ir.Var {
	vars := make([]*ir.Var, len(call.Dst))
	for _, s := range st.stmts[slices.Index(st.stmts, call)+1:] {
		if s.Op != ir.Copy {
			return nil
		}
		from, _ := s.Args[0].(*ir.Var)
		if i := slices.Index(call.Dst, from); i >= 0 && types.Identical(s.Dst[0].Typ, from.Typ) {
			vars[i] = s.Dst[0]
		} else if i := slices.Index(vars, from); from != nil && from.Object == nil && i >= 0 {
			vars[i] = s.Dst[0]
		} else {
			return nil
		}
	}
	return vars
}

// check reports whether the task is sound, and completes it.
func (b *block) check(t *task) bool {
	pos := b.steps[t.start].syntax.Pos()
	var stmts []*ir.Stmt
	var provided []*ir.Var
	for _, f := range t.prelude {
		if f.after == nil {
			if stmts = append(stmts, f.stmts...); !b.resolves(f.syntax, pos, provided) {
				return false
			}
		}
		for _, v := range f.declares() {
			if slices.ContainsFunc(provided, func(w *ir.Var) bool { return w != v && w.Name == v.Name }) {
				return false
			}
			provided = append(provided, v)
		}
	}
	stmts = append(stmts, t.stmts...)
	if !b.resolves(t.syntax, pos, provided) || !b.findResults(t) || !b.pure(stmts) || !b.roundsAlike(t) ||
		slices.ContainsFunc(t.results, func(v *ir.Var) bool { return !b.names().CanNameAt(v.Typ, pos) }) {
		return false
	}
	reads, stoppable := b.effects(stmts).Reads, false
	for _, st := range b.crossed(t) {
		if b.Points.Overlaps(reads, st.effects.Writes) {
			return false
		}
		stoppable = stoppable || len(b.leaves(st.stmts)) > 0 || st.effects.Exits || ir.Any(st.stmts, func(s *ir.Stmt) bool { return s.Exits })
	}
	t.watched = b.Deferred.Recovers || b.Points.Overlaps(reads, b.Deferred.Writes)
	if t.watched && b.graph.LoopOf(t.stmts[0]) != nil {
		return false // A deferred stop would pile up, and could come after the script's own deferred calls.
	}
	var ok bool
	t.polls, ok = b.pollsOf(stmts, stoppable || t.watched)
	return ok
}

// crossed returns the steps that the script runs beside the task, apart from its feeders.
func (b *block) crossed(t *task) []*step {
	return slices.DeleteFunc(slices.Clone(b.steps[t.start:t.at]), func(st *step) bool {
		return slices.ContainsFunc(t.prelude, func(f feeder) bool { return f.step == st })
	})
}

// findResults sets the task's results. Memory that a feeder allocates exists twice, in the task and in the script, so the
// task's must take the place of the script's before anything else has seen that.
func (b *block) findResults(t *task) bool {
	var twice []*ir.Var
	for _, f := range t.prelude {
		if f.after == nil && (len(twice) > 0 || ir.Any(f.stmts, b.mayAllocate)) {
			twice = append(twice, slices.DeleteFunc(variables(f.stmts, defs), func(v *ir.Var) bool { return !b.Points.HoldsReference(v.Typ) })...)
		}
	}
	if t.call != nil {
		t.results = t.call.Dst
		return len(twice) == 0
	}
	t.results = outer(variables(t.stmts, defs), t.syntax)
	for _, v := range twice {
		if !slices.Contains(t.results, v) {
			t.results = append(t.results, v)
		}
	}
	for _, st := range b.steps[t.start:t.at] {
		repeated := slices.ContainsFunc(t.prelude, func(f feeder) bool { return f.step == st && f.after == nil })
		if !repeated && slices.ContainsFunc(variables(st.stmts, uses, defs), func(v *ir.Var) bool { return slices.Contains(twice, v) }) {
			return false
		}
	}
	return len(t.results) > 0 && !slices.ContainsFunc(t.results, func(v *ir.Var) bool { return !b.names().Finds(v.Object, t.syntax.Pos()) })
}

func (b *block) mayAllocate(s *ir.Stmt) bool {
	return slices.ContainsFunc(s.Dst, func(v *ir.Var) bool { return b.Points.HoldsReference(v.Typ) }) &&
		(simplify.Allocates(s) && s.Op != ir.Addr || s.Op == ir.Call || s.Op == ir.Builtin || s.Op == ir.Convert)
}

// inTask reports whether the frame may run in a task, which recovers from any panic.
func (f *finder) inTask(frame *pointsto.Frame) bool {
	call := frame.Caller
	return call.Frame != nil && (f.inTask(call.Frame) || slices.ContainsFunc(f.moved, func(n ast.Node) bool { return script.Holds(n, call.Stmt.Pos) }))
}

// roundsAlike reports whether no float product passes into or out of the task on its way to a sum.
// Some Go compilers round the two as one, which they could no longer do.
func (b *block) roundsAlike(t *task) bool {
	first, last := t.stmts[0], t.stmts[len(t.stmts)-1]
	entering := slices.Clone(t.inputs)
	for _, f := range t.prelude {
		entering = append(entering, f.gives...)
	}
	for _, frame := range b.frames {
		fuses := func(at *ir.Stmt) func(*ir.Var) bool {
			return func(v *ir.Var) bool { return b.MayFuse(frame, v, at) }
		}
		if slices.ContainsFunc(entering, fuses(first)) || slices.ContainsFunc(t.results, fuses(b.graph.After(last))) ||
			slices.ContainsFunc(pointsto.Site{Frame: frame, Stmt: last}.Callees(), b.InliningMatters) {
			return false
		}
	}
	return true
}
