package tasks

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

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
			return func(v *ir.Var) bool { return b.holdsProduct(frame, v, at, 0) && mayAdd(b.graph, v, 0) }
		}
		if slices.ContainsFunc(entering, fuses(first)) || slices.ContainsFunc(t.results, fuses(b.graph.After(last))) ||
			slices.ContainsFunc(pointsto.Site{Frame: frame, Stmt: last}.Callees(), b.inliningMatters) {
			return false
		}
	}
	return true
}

// inliningMatters reports whether rounding may depend on whether Go inlines the frame's function into its caller.
func (f *finder) inliningMatters(frame *pointsto.Frame) bool {
	call := frame.Caller
	if call.Frame == nil || call.Stmt.Op != ir.Call || !analysis.MayInline(frame.Func) || library.Of(call.Stmt) != nil {
		return false
	}
	for i, arg := range call.Stmt.Args {
		if v, ok := arg.(*ir.Var); ok && i < len(frame.Func.Params) && f.holdsProduct(call.Frame, v, call.Stmt, 0) &&
			mayAdd(f.Graph(frame.Func), frame.Func.Params[i], 0) {
			return true
		}
	}
	return f.returnsProduct(frame, 0) && slices.ContainsFunc(call.Stmt.Dst, func(v *ir.Var) bool { return mayAdd(f.Graph(call.Frame.Func), v, 0) })
}

const maxChain = 8

func (f *finder) returnsProduct(frame *pointsto.Frame, depth int) bool {
	return ir.Any(frame.Func.Body, func(s *ir.Stmt) bool {
		return s.Op == ir.Return && slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool { return f.holdsProduct(frame, v, s, depth) })
	})
}

// holdsProduct reports whether v may be a product that has not been rounded when the statement at runs.
// A value that a loop leaves has been, unless it is the only one that can come out of the loop.
func (f *finder) holdsProduct(frame *pointsto.Frame, v *ir.Var, at *ir.Stmt, depth int) bool {
	if !f.MayHoldProduct(frame, v) {
		return false
	}
	g := f.Graph(frame.Func)
	return depth > maxChain || !ir.IsFloat(v.Typ) || slices.ContainsFunc(g.Defs[v], func(def *ir.Stmt) bool {
		site := pointsto.Site{Frame: frame, Stmt: def}
		if loop := g.LoopOf(def); loop != nil && !g.Inside(at, loop) && g.Reaches(loop, at, def) {
			return false
		}
		switch {
		case def.Op == ir.Copy:
			return slices.ContainsFunc(def.Uses(), func(u *ir.Var) bool { return f.holdsProduct(frame, u, def, depth+1) })
		case def.Op == ir.Call && len(site.Library()) == 0:
			return slices.ContainsFunc(def.Uses(), func(u *ir.Var) bool { return f.holdsProduct(frame, u, def, depth+1) }) ||
				slices.ContainsFunc(site.Callees(), func(c *pointsto.Frame) bool { return analysis.MayInline(c.Func) && f.returnsProduct(c, depth+1) })
		}
		return f.IsProduct(site) || analysis.Carries(def)
	})
}

// mayAdd reports whether the value of v may go on to a sum as it is.
func mayAdd(g *ir.Graph, v *ir.Var, depth int) bool {
	return depth > maxChain || slices.ContainsFunc(g.Uses[v], func(s *ir.Stmt) bool {
		switch s.Op {
		case ir.Binary:
			return s.Tok == token.ADD || s.Tok == token.SUB
		case ir.Copy, ir.Unary, ir.Convert:
			return analysis.Carries(s) && mayAdd(g, s.Dst[0], depth+1)
		case ir.Call:
			return library.Of(s) == nil
		}
		return true
	})
}
