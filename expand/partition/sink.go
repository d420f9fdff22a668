package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// sinkValues moves into the commit the values that only it uses and that are cheaper to make there than to send:
// constants, boxes, and what is allocated for a branch that state may not take.
func (e *expander) sinkValues() {
	for changed := true; changed; {
		changed = false
		for _, s := range slices.Backward(e.Graph.Stmts) {
			if e.Stmts[s] == iteration.Row && len(s.Dst) == 1 && e.cheapInCommit(s) && len(e.Graph.Uses[s.Dst[0]]) > 0 &&
				!slices.ContainsFunc(e.Graph.Uses[s.Dst[0]], func(use *ir.Stmt) bool { return !e.committed(use) && !e.Sunk[use] }) {
				e.Sunk[s], changed = true, true
			}
		}
		if changed {
			e.Bind()
		}
	}
}

func (e *expander) cheapInCommit(s *ir.Stmt) bool {
	if e.MayPanic(s) || e.Graph.Def(s.Dst[0]) != s || e.isKey(s.Dst[0]) {
		return false
	}
	switch s.Op {
	case ir.Copy:
		return len(s.Uses()) == 0
	case ir.Convert:
		return s.Implicit
	case ir.Closure:
		return true
	case ir.Literal:
		use := e.Graph.Uses[s.Dst[0]]
		if ir.IsSlice(s.Dst[0].Typ) && len(use) == 1 && use[0].Op == ir.Call {
			return true
		}
	case ir.New:
		return e.Speculated(s) || ir.IsZero(s.Args[0])
	}
	return e.Speculated(s) && (s.Op == ir.Literal || s.IsBuiltin("make"))
}

func (e *expander) isKey(v *ir.Var) bool {
	return slices.ContainsFunc(e.Graph.Uses[v], func(s *ir.Stmt) bool { _, key := tableAccess(s); return key == ir.Value(v) })
}

// sinkLoops moves into the commit the inner loops that prepare could do next to nothing for.
func (e *expander) sinkLoops() (changed bool) {
	for _, p := range e.pieces {
		for _, s := range p.stmts {
			loop := e.Graph.LoopOf(s)
			if loop == nil || e.committed(loop) || p.Kind != stage.Ordered && e.Graph.Inside(p.entry, loop) && p.entry != loop {
				continue
			}
			if !ir.Any(loop.Body, func(t *ir.Stmt) bool { return e.worthPreparing(t, loop) }) {
				e.Sunk[loop], changed = true, true
			}
		}
	}
	if changed {
		e.Bind()
	}
	return changed
}

// worthPreparing reports whether s, in an inner loop, is costly, or is needed by what prepare does after the loop.
func (e *expander) worthPreparing(s, loop *ir.Stmt) bool {
	if e.Stmts[s] != iteration.Row {
		return false
	}
	leaves := s.Op == ir.Break && !e.Graph.Inside(s.Target, loop)
	return s.Op == ir.Call || s.Op == ir.Row || s.Op == ir.Decline || s.Op == ir.Lookup || s.IsLoop() || leaves || len(e.Effects(s).Writes) > 0 ||
		slices.ContainsFunc(s.Defs(), func(v *ir.Var) bool {
			return slices.ContainsFunc(e.Graph.Uses[v], func(use *ir.Stmt) bool { return !e.Graph.Inside(use, loop) })
		})
}
