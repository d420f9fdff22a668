package iteration

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Demands returns the operands of s that say how much to allocate, and that a row could make enormous.
// Running out of memory is not a panic, so prepare must not try it for a row on which the script would not.
func (c *Iteration) Demands(s *ir.Stmt) []ir.Value {
	return demands(c.Graph, s, func(v *ir.Var) bool { return c.TimeOf(v) == Fixed })
}

func demands(g *ir.Graph, s *ir.Stmt, trusted func(*ir.Var) bool) []ir.Value {
	var sizes []ir.Value
	if s.IsBuiltin("make") {
		sizes = s.Args
	} else if library.Of(s).Is(library.Sized) {
		sizes = s.Args[1:2]
	}
	return slices.DeleteFunc(slices.Clone(sizes), func(v ir.Value) bool { return sized(g, v, trusted, 0) })
}

// callsGreedy reports whether site calls a function that has such an operand.
func (p *Program) callsGreedy(site pointsto.Site, seen map[*pointsto.Frame]bool) bool {
	return slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool {
		if seen[f] {
			return false
		}
		seen[f] = true
		return ir.Any(f.Func.Body, func(s *ir.Stmt) bool {
			return len(demands(p.Graph(f.Func), s, func(*ir.Var) bool { return false })) > 0 || p.callsGreedy(pointsto.Site{Frame: f, Stmt: s}, seen)
		})
	})
}
