package analysis

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file says whether a product may meet a sum across a call, or across a place at which code is to be cut.

// InliningMatters reports whether rounding may depend on whether Go inlines the frame's function into its caller.
func (f *Facts) InliningMatters(frame *pointsto.Frame) bool {
	call := frame.Caller
	if call.Frame == nil || call.Stmt.Op != ir.Call || !MayInline(frame.Func) || library.Of(call.Stmt) != nil {
		return false
	}
	for i, arg := range call.Stmt.Args {
		if v, ok := arg.(*ir.Var); ok && i < len(frame.Func.Params) && f.holdsProduct(call.Frame, v, call.Stmt, 0) &&
			mayAdd(f.Graph(frame.Func), frame.Func.Params[i], 0) {
			return true
		}
	}
	return f.handsBackProduct(frame, 0) && slices.ContainsFunc(call.Stmt.Dst, func(v *ir.Var) bool { return mayAdd(f.Graph(call.Frame.Func), v, 0) })
}

const maxChain = 8

func (f *Facts) handsBackProduct(frame *pointsto.Frame, depth int) bool {
	return ir.Any(frame.Func.Body, func(s *ir.Stmt) bool {
		return s.Op == ir.Return && slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool { return f.holdsProduct(frame, v, s, depth) })
	})
}

// holdsProduct reports whether v may be a product that has not been rounded when the statement at runs.
// A value that a loop leaves has been, unless it is the only one that can come out of the loop.
func (f *Facts) holdsProduct(frame *pointsto.Frame, v *ir.Var, at *ir.Stmt, depth int) bool {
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
				slices.ContainsFunc(site.Callees(), func(c *pointsto.Frame) bool { return MayInline(c.Func) && f.handsBackProduct(c, depth+1) })
		}
		return f.IsProduct(site) || Carries(def)
	})
}

// mayAdd reports whether the value of v may go on to a sum as it is.
func mayAdd(g *ir.Graph, v *ir.Var, depth int) bool {
	return depth > maxChain || slices.ContainsFunc(g.Uses[v], func(s *ir.Stmt) bool {
		switch s.Op {
		case ir.Binary:
			return s.Tok == token.ADD || s.Tok == token.SUB
		case ir.Copy, ir.Unary, ir.Convert:
			return Carries(s) && mayAdd(g, s.Dst[0], depth+1)
		case ir.Call:
			return library.Of(s) == nil
		}
		return true
	})
}

// MayFuse reports whether v may be a product that has not been rounded when the statement at runs, and go on to a sum.
func (f *Facts) MayFuse(frame *pointsto.Frame, v *ir.Var, at *ir.Stmt) bool {
	return f.holdsProduct(frame, v, at, 0) && mayAdd(f.Graph(frame.Func), v, 0)
}

// ReceivesProduct reports whether f may be passed a product that it then adds.
func (p *Facts) ReceivesProduct(f *pointsto.Frame) bool {
	call, g := f.Caller, p.Graph(f.Func)
	if call.Frame == nil || call.Stmt.Op != ir.Call {
		return false
	}
	for i, arg := range call.Stmt.Args[:min(len(call.Stmt.Args), len(f.Func.Params))] {
		if v, ok := arg.(*ir.Var); ok && p.MayHoldProduct(call.Frame, v) &&
			slices.ContainsFunc(g.Uses[f.Func.Params[i]], func(s *ir.Stmt) bool {
				return Carries(s) || s.Op == ir.Binary && IsSum(pointsto.Site{Frame: f, Stmt: s})
			}) {
			return true
		}
	}
	return false
}
