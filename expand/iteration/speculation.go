package iteration

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// Prepare does work that the script might not: on rows after the one that ends the loop, and on both sides of a test of
// state. Such work has no effect, but it could still cost more than the script, never end, or exhaust memory.
// So it must be earned:
//
//   - Any row may come after an exit. Work on it must be bounded by the row's size, or be guarded: each loop polls,
//     and each size is checked before it is allocated. Helpers are copied for that. What cannot be stays in the commit.
//   - Work behind a test of state stays behind it, unless it is bounded, cheap and allocates little.

// What work behind a test of state may cost, in nanoseconds and bytes. A branch may hardly ever be taken, as when a key
// is new. What follows a test that skips the row is usually reached.
const (
	branchCost      = 250
	remainderCost   = 2500
	speculatedBytes = 1024
)

// Guards say what prepare must do to run a statement on a row that the script may not reach.
type Guards struct {
	Poll     bool              // the loop lets the runtime abandon the row in each turn
	Sizes    []analysis.Demand // the row is declined if one is too large
	Redirect bool              // the call goes to a guarded copy of its function
}

// A Helper is a function of which prepare calls a guarded copy.
type Helper struct {
	Func      *ir.Func
	Guards    map[*ir.Stmt]Guards
	Recursive bool
}

// GuardsOf returns the guards for s and the helpers that these need, at any depth. It reports false if some work can
// neither be bounded nor guarded.
func (c *Iteration) GuardsOf(s *ir.Stmt) (guards Guards, helpers []*Helper, ok bool) {
	g := &guarder{Iteration: c, seen: map[*pointsto.Frame]bool{}}
	guards, ok = g.guard(c.Code(), s)
	return guards, g.helpers, ok
}

type guarder struct {
	*Iteration
	seen    map[*pointsto.Frame]bool
	helpers []*Helper
}

func (g *guarder) guard(code analysis.Code, s *ir.Stmt) (guards Guards, ok bool) {
	switch own := code.OwnBound(s); {
	case own.Sure():
	case s.IsLoop():
		guards.Poll = true
	case own.Ending == analysis.Unproved || own.Steep && !s.IsBuiltin("make"):
		return guards, false
	default:
		for _, d := range code.Demands(s) {
			if code.Modest(d.Count).Sure() {
				continue
			} else if !ir.Is(d.Count.Type(), types.IsInteger) {
				return guards, false
			}
			guards.Sizes = append(guards.Sizes, d)
		}
	}
	if code.CallBound(s).Sure() {
		return guards, true
	}
	callees := pointsto.Site{Frame: code.Frame, Stmt: s}.Callees()
	ref, named := s.Callee.(*ir.FuncRef)
	if s.Op != ir.Call || !named || len(callees) != 1 || g.Program.Func(ref) != callees[0].Func {
		return guards, false
	}
	guards.Redirect = true
	return guards, g.copy(callees[0])
}

// copy finds the guards for a function as one frame runs it. One copy serves all frames, so it has the guards of each.
func (g *guarder) copy(frame *pointsto.Frame) bool {
	if g.seen[frame] {
		return true
	}
	g.seen[frame] = true
	if !g.CanCopy(frame.Func) {
		return false
	}
	i := slices.IndexFunc(g.helpers, func(h *Helper) bool { return h.Func == frame.Func })
	if i < 0 {
		i, g.helpers = len(g.helpers), append(g.helpers, &Helper{Func: frame.Func, Guards: map[*ir.Stmt]Guards{}})
	}
	h, code := g.helpers[i], g.Program.In(frame)
	h.Recursive = h.Recursive || frame.Recursive
	for _, s := range code.Flow.Stmts {
		guards, ok := g.guard(code, s)
		if !ok {
			return false
		}
		h.Guards[s] = h.Guards[s].And(guards)
	}
	return true
}

// And returns guards that do all that either does.
func (g Guards) And(other Guards) Guards {
	g.Poll, g.Redirect = g.Poll || other.Poll, g.Redirect || other.Redirect
	for _, d := range other.Sizes {
		if !slices.Contains(g.Sizes, d) {
			g.Sizes = append(g.Sizes, d)
		}
	}
	return g
}

// unbounded returns why s cannot be run on a row that the script may not reach, or nil.
func (b *binder) unbounded(s *ir.Stmt) *Refusal {
	if b.Stmts[s] != Row {
		return nil
	}
	if _, _, ok := b.GuardsOf(s); ok {
		return nil
	}
	why := Refuse(s.Pos, "%s is not proved to end, in reasonable time and memory, on every row", b.SpellWork(s))
	why.Fix = b.vouching(b.Site(s))
	return why
}

// hoistable reports whether a statement with fixed operands may run when the stage opens, where nothing can guard it.
// The script may never run it, so unless every turn does, it must be sure to be short.
func (b *binder) hoistable(s *ir.Stmt) bool {
	code := b.Code()
	everyTurn := !b.Graph.Reaches(b.Graph.Entry, b.Graph.Exit, s)
	return code.Bound(s).Ending == analysis.Bounded && (everyTurn || len(code.Demands(s)) == 0 || code.Allocation(s) <= speculatedBytes)
}

// unearned returns the test of state that s must stay behind, or nil.
func (b *binder) unearned(s *ir.Stmt) *Refusal {
	code := b.Code()
	if s.Op != ir.Call && !s.IsLoop() && s.Op != ir.New && !s.IsBuiltin("make") {
		return nil
	}
	regions := b.Regions(s)
	if len(regions) == 0 {
		// State may also end the loop earlier in this turn, and be all that keeps the script from a row that never ends.
		if code.Bound(s).Ending == analysis.Unproved {
			return b.earlierExit(s)
		}
		return nil
	}
	cost, limit := 0.0, float64(remainderCost)
	for t := range ir.All([]*ir.Stmt{s}) {
		cost += b.Cost(t) / code.Repeats(s)
	}
	if slices.ContainsFunc(regions, func(r Region) bool { return r.Stmt.Op == ir.If }) {
		limit = branchCost
	}
	if cost > limit || code.Allocation(s) > speculatedBytes || code.Guessed(s) || code.Bound(s).Ending != analysis.Bounded {
		return b.Why[b.Controller(regions[0])]
	}
	return nil
}

// earlierExit returns what may leave the loop or panic, by state, before s is reached in this turn or while it runs, or nil.
func (b *binder) earlierExit(s *ir.Stmt) *Refusal {
	var roots []*ir.Var
	for _, t := range b.Graph.Stmts {
		if b.Why[t] == nil || !b.Graph.Before(t, s) && (t == s || !b.Graph.Inside(t, s)) || t.Ends() && !b.Speculated(t) {
			continue
		}
		root := b.onlyNilPanics(t)
		if b.Leaves(t) || b.Effects(t).Exits || t.Exits || root == nil && b.MayPanic(t) && !b.onlyLogs(t) {
			return b.Why[t]
		} else if root != nil && b.MayPanic(t) {
			roots = append(roots, root)
		}
	}
	for _, root := range roots {
		if !slices.Contains(b.NonNil, root) {
			b.NonNil = append(b.NonNil, root)
		}
	}
	return nil
}

// onlyNilPanics returns the fixed pointer or map through which s goes, if s cannot panic unless that is nil; or nil.
func (b *binder) onlyNilPanics(s *ir.Stmt) *ir.Var {
	var root ir.Value
	switch {
	case s.Op == ir.Update && !simplify.MayNotHash(s.Args[1].Type()):
		root = s.Args[0]
	case s.Place != nil && s.Place.Kind == ir.Deref && !slices.ContainsFunc(s.Place.Path, func(step ir.Step) bool { return !simplify.StepSafe(b.Graph, step) }):
		root = s.Place.Root
	}
	if v, ok := root.(*ir.Var); ok && !v.Global && b.TimeOf(v) == Fixed {
		return v
	}
	return nil
}

// onlyLogs reports whether s is a library's print or log, which recovers from a panic in formatting.
func (b *binder) onlyLogs(s *ir.Stmt) bool {
	spec := library.Of(s)
	return spec != nil && (spec.May(library.Logs) || spec.Role == library.Fprint) && len(b.Site(s).Callees()) == 0
}
