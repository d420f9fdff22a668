package analysis

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// SameValue reports whether two operands that one statement of fn computes, in any of the frames, must be equal because they
// are computed alike and without effects. It assumes that nothing else in the statement writes what they read.
func (f *Facts) SameValue(fn *ir.Func, frames []*pointsto.Frame, x, y ir.Value) bool {
	return comparison{f, fn, frames, true}.values(x, y)
}

// SamePlace is SameValue for places.
func (f *Facts) SamePlace(fn *ir.Func, frames []*pointsto.Frame, p, q *ir.Place) bool {
	return comparison{f, fn, frames, true}.places(p, q)
}

// A comparison follows two computations back, step by step.
type comparison struct {
	*Facts
	fn     *ir.Func
	frames []*pointsto.Frame
	// Identical says that references must be to the same memory. Below a value that holds none, equal contents will
	// do: two calls of strings.Fields make two slices, but their first strings are equal.
	identical bool
}

func (c comparison) values(x, y ir.Value) bool {
	if ir.Same(x, y) {
		return true
	}
	flow := c.Graph(c.fn)
	s, t := flow.Def(x), flow.Def(y)
	if s == nil || t == nil || s.Dst[0].Object != nil || t.Dst[0].Object != nil || s.Source != t.Source || len(s.Dst) > 1 {
		return false
	}
	c.identical = c.identical && c.Points.HoldsReference(x.Type())
	mayAllocate := s.Op == ir.Call || s.Op == ir.Builtin || s.Op == ir.Bind || s.Op == ir.Convert && ir.IsSlice(x.Type()) && ir.IsString(s.Args[0].Type())
	if s.Op != ir.Addr && simplify.Allocates(s) || c.identical && mayAllocate {
		return false
	}
	if s.Op != t.Op || s.Tok != t.Tok || s.Name != t.Name || s.Method != t.Method || s.Spread != t.Spread || !slices.Equal(s.Keys, t.Keys) ||
		!types.Identical(x.Type(), y.Type()) || s.Place != nil && !c.places(s.Place, t.Place) {
		return false
	}
	return c.values(s.Callee, t.Callee) && slices.EqualFunc(s.Args, t.Args, c.values) && !slices.ContainsFunc(c.frames, func(frame *pointsto.Frame) bool {
		return c.Points.Effects(pointsto.Site{Frame: frame, Stmt: s}).Exits || c.acts(pointsto.Site{Frame: frame, Stmt: s})
	})
}

func (c comparison) places(p, q *ir.Place) bool {
	return p.Kind == q.Kind && c.values(p.Root, q.Root) && c.values(p.Index, q.Index) &&
		slices.EqualFunc(p.Path, q.Path, func(a, b ir.Step) bool { return a.Number == b.Number && c.values(a.Index, b.Index) })
}

// acts reports whether a statement deals with the outside, or changes memory that it has not allocated.
func (f *Facts) acts(s pointsto.Site) bool {
	e := f.Points.Effects(s)
	return e.World || slices.ContainsFunc(e.Writes, func(w pointsto.Access) bool { return w.Loc.Object.Site.Under(s.Frame) != s.Stmt })
}

// A register is one in one frame.
type register struct {
	frame *pointsto.Frame
	v     ir.Value
}

// passed returns the operand from which a parameter or a captured variable gets its value, if there is just one.
func passed(r register) (from register, ok bool) {
	fn, call := r.frame.Func, r.frame.Caller
	v, _ := r.v.(*ir.Var)
	if i, closures := slices.Index(fn.Free, v), r.frame.Closures(); i >= 0 && len(closures) == 1 {
		return register{closures[0].Site.Frame, closures[0].Site.Stmt.Args[i]}, true
	}
	if i := slices.Index(fn.Params, v); i >= 0 && !r.frame.Again && !fn.Variadic && call.Frame != nil && isNamed(call.Stmt) {
		return register{call.Frame, call.Stmt.Args[i]}, true
	}
	return register{}, false
}

// returned returns the operands that the script's own function returns as the result v of the call at s, or false.
func returned(s pointsto.Site, v *ir.Var) (results []register, ok bool) {
	callees := s.Callees()
	if s.Stmt.Op != ir.Call || !isNamed(s.Stmt) || len(s.Library()) > 0 || len(callees) != 1 || callees[0].Recursive || callees[0].Func.HasDefer {
		return nil, false
	}
	for t := range ir.All(callees[0].Func.Body) {
		if t.Op == ir.Return {
			results = append(results, register{callees[0], t.Args[slices.Index(s.Stmt.Dst, v)]})
		}
	}
	return results, true
}
