package normalise

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// A search is a sweep that only keeps what belongs to the row with the least or greatest sum:
//
//	if d < least { best, least = c, d }
//
// Each row that passes the test overwrites all that the one before left, so a row that another beats changes nothing.
// The sweep need only visit the rows that may win, in order, and the script's own test then settles ties and NaN.
type search struct {
	method string // of the runtime, which picks those rows
	first  bool   // the first row passes whatever its sum, so it must be visited too
}

// nearest is the method for the least sum. It computes the sums itself, since it can often do without them.
const nearest = "Nearest"

// findSearch returns the search that the sweep is, or nil.
func (w *sweep) findSearch() *search {
	i := len(w.loop.Body) - 1
	keep := w.loop.Body[i]
	if keep.Op != ir.If || len(keep.Else) > 0 || w.inner != nil && w.Graph.Parent[w.inner] != w.loop {
		return nil
	}
	var found search
	tests := []*ir.Stmt{w.defOf(keep.Args[0])}
	var either *ir.Stmt
	if i > 0 && w.isEither(w.loop.Body[i-1], keep.Args[0]) {
		either, found.first = w.loop.Body[i-1], true
		tests = []*ir.Stmt{either.Else[0], w.defOf(either.Args[0])}
		if !w.onlyAtFirst(tests[1], keep) {
			return nil
		}
	}
	if found.method = w.direction(tests[0], keep); found.method == "" {
		return nil
	}
	for _, s := range slices.Concat(w.loop.Body[:i], keep.Body) {
		if s != w.inner && s != either && !w.skippable(s) || w.Stmts[s] == iteration.State {
			return nil
		}
	}
	// What one turn leaves to the next, or to what follows, is set only by a row that passes, and read only by the test.
	for s := range ir.All(w.loop.Body) {
		for _, v := range s.Defs() {
			carried := w.Outer(v) || w.Graph.LiveAt(w.loop, v)
			if carried && (w.Graph.Parent[s] != keep || s.Op != ir.Copy || slices.ContainsFunc(w.Graph.Uses[v], func(use *ir.Stmt) bool {
				return w.Graph.Inside(use, w.loop) && !slices.Contains(tests, use)
			})) {
				return nil
			}
		}
	}
	return &found
}

// isEither reports whether s sets v to `a || b`, where b is one comparison.
func (w *sweep) isEither(s *ir.Stmt, v ir.Value) bool {
	if s.Op != ir.If || len(s.Body) != 1 || len(s.Else) != 2 || s.Body[0].Op != ir.Copy || s.Else[1].Op != ir.Copy {
		return false
	}
	short, _ := ir.BoolOf(s.Body[0].Args[0])
	return short && ir.Value(s.Body[0].Dst[0]) == v && ir.Value(s.Else[1].Dst[0]) == v && w.Graph.Def(s.Else[1].Args[0]) == s.Else[0]
}

// kept returns what a row that passes assigns to v, or nil unless it does so just once.
func (w *sweep) kept(keep *ir.Stmt, value ir.Value) ir.Value {
	v, _ := value.(*ir.Var)
	defs := slices.DeleteFunc(slices.Clone(w.Graph.Defs[v]), func(s *ir.Stmt) bool { return !w.Graph.Inside(s, w.loop) })
	if len(defs) != 1 || defs[0].Op != ir.Copy || w.Graph.Parent[defs[0]] != keep {
		return nil
	}
	return defs[0].Args[0]
}

// onlyAtFirst reports whether a test can hold for no row but the first: the index is 0, or the best index is negative.
func (w *sweep) onlyAtFirst(test, keep *ir.Stmt) bool {
	if test == nil || test.Op != ir.Binary {
		return false
	}
	index := ir.Value(w.loop.Dst[0])
	n, constant := ir.IntOf(test.Args[1])
	if test.Args[0] == index {
		return constant && test.Tok == token.EQL && n == 0
	}
	return constant && w.kept(keep, test.Args[0]) == index && (test.Tok == token.EQL && n < 0 || test.Tok == token.LSS && n <= 0)
}

// direction returns the runtime's name for the rows that can pass test last, if it compares the sum with the best so far.
func (w *sweep) direction(test, keep *ir.Stmt) string {
	if test == nil || test.Op != ir.Binary || !w.Graph.Inside(test, w.loop) {
		return ""
	}
	less := test.Tok == token.LSS || test.Tok == token.LEQ
	if !less && test.Tok != token.GTR && test.Tok != token.GEQ {
		return ""
	}
	for side, d := range test.Args {
		if w.kept(keep, test.Args[1-side]) == d && w.risesWithSum(d, test) {
			return map[bool]string{true: nearest, false: "Greatest"}[less == (side == 0)]
		}
	}
	return ""
}

// risesWithSum reports whether v, as use sees it, is the finished sum or its square root.
func (w *sweep) risesWithSum(v ir.Value, use *ir.Stmt) bool {
	if v == ir.Value(w.sum) {
		return w.inner == nil || w.Graph.Before(w.inner, use)
	}
	def := w.Graph.Def(v)
	if def == nil || len(def.Args) != 1 {
		return false
	}
	signed := w.term == "Product" || w.term == "RoundedProduct"
	return def.Op == ir.Copy && w.risesWithSum(def.Args[0], def) ||
		library.RoleOf(def) == library.Root && !signed && def.Args[0] == ir.Value(w.sum) && w.risesWithSum(w.sum, def)
}

// skippable reports whether leaving s out for a row that was packed could hide nothing that other rows would not show.
func (w *sweep) skippable(s *ir.Stmt) bool {
	if s.Op == ir.If {
		branches := slices.Concat(s.Body, s.Else)
		return w.uniform(s.Args[0]) && len(branches) == 1 && branches[0].Op == ir.Decline
	}
	if role := library.RoleOf(s); !simplify.Quiet(s) && role != library.Root && role != library.Absolute && role != library.Power {
		return false
	}
	if !simplify.MayPanic(w.Graph, s) || len(s.Dst) == 1 && (w.steady(s.Dst[0]) && w.Graph.Parent[s] == w.loop || w.used[s]) {
		return true
	}
	// Packing the row went by the same pointer or element.
	for t := range w.used {
		if s.Op == ir.Load && t.Place != nil && s.Place.Kind == t.Place.Kind && w.ofRow(t.Place.Root) && w.ofRow(t.Place.Index) &&
			w.same(s.Place.Root, t.Place.Root) && w.same(s.Place.Index, t.Place.Index) &&
			s.Place.ByFields() {
			return true
		}
	}
	return false
}

// uniform reports whether v is the same for all the rows that were packed, which have one length.
func (w *sweep) uniform(v ir.Value) bool {
	def := w.defOf(v)
	return w.steady(v) || def != nil && (def.IsBuiltin("len") && w.isWidth(v) ||
		def.Op == ir.Binary && repeats(def) && w.uniform(def.Args[0]) && w.uniform(def.Args[1]))
}
