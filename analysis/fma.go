package analysis

import (
	"go/constant"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Some Go compilers round x*y + z once, as a fused multiply-add, even across statements and inlined calls. Moving the
// product away from the sum would then change the result. This file says where such a pair may be.

// inlineLimit is a number of statements, copies and blocks aside, that no function which Go inlines exceeds.
const inlineLimit = 90

// callCost is what the Go compiler charges for a call that it does not inline.
const callCost = 57

// MayInline reports whether the Go compiler might inline fn. It has a far larger budget for function literals.
func MayInline(fn *ir.Func) bool {
	size := 0
	for s := range ir.All(fn.Body) {
		if s.Op != ir.Copy && s.Op != ir.Block && s.Op != ir.Label && !s.Implicit {
			size++
		}
		if library.Of(s).Is(library.Outlined) {
			size += callCost
		}
	}
	return !fn.HasDefer && (size <= inlineLimit || fn.Parent != nil)
}

// IsProduct reports whether the Go compiler might fuse the result of a statement with a sum that uses it.
func (p *Facts) IsProduct(site pointsto.Site) bool { return p.isProduct(site, 0) }

// Depth counts the calls already followed.
func (p *Facts) isProduct(site pointsto.Site, depth int) bool {
	s := site.Stmt
	if !slices.ContainsFunc(s.Dst, func(v *ir.Var) bool { return ir.Holds(v.Typ, ir.IsFloat) }) {
		return false
	}
	switch s.Op {
	case ir.Binary:
		c, isConstant := s.Args[1].(*ir.Const)
		return s.Tok == token.MUL || s.Tok == token.QUO && isConstant && powerOfTwo(c)
	case ir.Call:
		return mayAny(site, library.Product) || slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool {
			return MayInline(f.Func) && (depth > 8 || p.returnsProduct(f, depth+1))
		})
	}
	return false
}

// powerOfTwo reports whether the compiler turns a division by c into a product.
func powerOfTwo(c *ir.Const) bool {
	if c.Val == nil || c.Val.Kind() == constant.Complex {
		return true
	}
	f, _ := constant.Float64Val(constant.ToFloat(c.Val))
	for f = max(f, -f); f > 1; f /= 2 {
	}
	for ; f < 1 && f > 0; f *= 2 {
	}
	return f == 1
}

// ReturnsProduct reports whether a product may reach a result of f unrounded.
func (p *Facts) ReturnsProduct(f *pointsto.Frame) bool { return p.returnsProduct(f, 0) }

func (p *Facts) returnsProduct(f *pointsto.Frame, depth int) bool {
	g := p.Graph(f.Func)
	return slices.ContainsFunc(g.Stmts, func(s *ir.Stmt) bool {
		return s.Op == ir.Return && slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool { return p.mayHoldProduct(f, v, depth) })
	})
}

// MayHoldProduct reports whether a product that f computes may reach its register v unrounded.
func (p *Facts) MayHoldProduct(f *pointsto.Frame, v *ir.Var) bool { return p.mayHoldProduct(f, v, 0) }

func (p *Facts) mayHoldProduct(f *pointsto.Frame, v *ir.Var, depth int) bool {
	g := p.Graph(f.Func)
	seen := map[*ir.Var]bool{}
	var holds func(v *ir.Var) bool
	holds = func(v *ir.Var) bool {
		if seen[v] || !ir.Holds(v.Typ, ir.IsFloat) && !v.Cell {
			return false
		}
		seen[v] = true
		stored := func(s *ir.Stmt) bool {
			return s.Op == ir.Store && s.Place.Root == ir.Value(v) && slices.ContainsFunc(s.Uses(), holds)
		}
		return slices.ContainsFunc(g.Uses[v], stored) || slices.ContainsFunc(g.Defs[v], func(s *ir.Stmt) bool {
			return p.isProduct(pointsto.Site{Frame: f, Stmt: s}, depth) || Carries(s) && slices.ContainsFunc(s.Uses(), holds)
		})
	}
	return holds(v)
}

// Carries reports whether s may pass a float on without rounding it.
func Carries(s *ir.Stmt) bool {
	switch s.Op {
	case ir.Copy, ir.Unary, ir.Literal, ir.Load, ir.Store, ir.New, ir.Addr, ir.Assert:
		return true
	case ir.Convert:
		return !ir.IsFloat(s.Dst[0].Typ)
	case ir.Call:
		return library.Of(s) == nil
	}
	return false
}

// IsSum reports whether a statement is a float sum, or a call that the Go compiler may inline and that may have one.
func IsSum(site pointsto.Site) bool {
	s := site.Stmt
	if s.Op == ir.Binary {
		return (s.Tok == token.ADD || s.Tok == token.SUB) && ir.IsFloat(s.Dst[0].Typ)
	}
	return s.Op == ir.Call && (mayAny(site, library.Adds) || library.Of(s) == nil && slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool {
		return MayInline(f.Func)
	}))
}

// mayAny reports whether a statement calls a library's function that has the hazard, or one that is opaque.
func mayAny(site pointsto.Site, h library.Hazard) bool {
	return site.WhyOpaque() != "" || slices.ContainsFunc(site.Library(), func(spec *library.Func) bool { return spec.May(h) })
}
