package helpers

import (
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// trustsIterators reports whether, in every context, the range statement never needs the checks that Go adds to it.
// Go panics if an iterator yields after the loop has been left or has ended, or recovers from the body's panic.
func (s *search) trustsIterators(node ast.Node) bool {
	for site := range s.Points.Sites() {
		if site.Stmt.Op != ir.Range || site.Stmt.Node != node {
			continue
		}
		leaves := ir.Any(site.Stmt.Body, func(t *ir.Stmt) bool {
			inner := t.Target != site.Stmt && s.Graph(site.Frame.Func).Inside(t.Target, site.Stmt)
			return t.Op == ir.Return || t.Op == ir.Goto || t.Op == ir.Break && !inner
		})
		if !s.onlyEnters(site) || slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool {
			return len(f.Func.Params) == 0 || s.Points.Summary(f).Recovers || !s.obeys(f, f.Func.Params[len(f.Func.Params)-1], leaves)
		}) {
			return false
		}
	}
	return true
}

// onlyEnters reports whether all that site calls is in the script.
func (s *search) onlyEnters(site pointsto.Site) bool {
	return len(site.Library()) == 0 && s.Points.Own(site).Opaque.Stmt == nil &&
		!slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool { return f.Recursive })
}

// obeys reports whether f does nothing with yield but call it and, if that may return false, then stops.
func (s *search) obeys(f *pointsto.Frame, yield *ir.Var, mayStop bool) bool {
	g := s.Graph(f.Func)
	return !slices.ContainsFunc(g.Uses[yield], func(use *ir.Stmt) bool {
		site := pointsto.Site{Frame: f, Stmt: use}
		if use.Op != ir.Call || use.Mode != ir.Now {
			return true
		}
		for i, arg := range use.Args {
			if arg == ir.Value(yield) && (mayStop || !s.onlyEnters(site) || slices.ContainsFunc(site.Callees(), func(to *pointsto.Frame) bool {
				return to.Func.Variadic || len(to.Func.Params) != len(use.Args) || !s.obeys(to, to.Func.Params[i], false)
			})) {
				return true
			}
		}
		return mayStop && yieldsAgain(g, use, yield)
	})
}

// yieldsAgain reports whether yield may be used after call has returned false.
func yieldsAgain(g *ir.Graph, call *ir.Stmt, yield *ir.Var) bool {
	uses := func(s *ir.Stmt) bool { return slices.Contains(s.Uses(), yield) }
	at := g.Foresee(g.After(call), map[ir.Value]bool{call.Dst[0]: false}, uses)
	again := false
	g.SearchAt([]*ir.Stmt{at}, func(s *ir.Stmt) bool {
		again = again || uses(s)
		return !again
	})
	return again
}
