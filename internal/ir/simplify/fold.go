package simplify

import (
	"go/token"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// fold turns the tests whose outcome is known into copies of it.
func fold(g *ir.Graph) (changed bool) {
	for _, s := range g.Stmts {
		if outcome, known := outcomeOf(g, s); known {
			Decide(s, outcome)
			changed = true
		}
	}
	return changed
}

// Decide replaces the test s by its outcome.
func Decide(s *ir.Stmt, outcome bool) {
	*s = *s.Derive(ir.Copy, s.Dst[0], &ir.Const{Typ: s.Dst[0].Typ, Val: ir.Bool(outcome).Val})
}

func outcomeOf(g *ir.Graph, s *ir.Stmt) (outcome, known bool) {
	switch {
	case s.Op == ir.Unary && s.Tok == token.NOT:
		b, ok := ir.BoolOf(s.Args[0])
		return !b, ok
	case s.Op == ir.Binary && (s.Tok == token.EQL || s.Tok == token.NEQ):
		equal, known := equality(g, s.Args[0], s.Args[1])
		return equal == (s.Tok == token.EQL), known
	case library.RoleOf(s) == library.IsError && s.Mode == ir.Now:
		return equality(g, s.Args[0], s.Args[1])
	}
	return false, false
}

func equality(g *ir.Graph, x, y ir.Value) (equal, known bool) {
	a, aKnown := ir.BoolOf(x)
	b, bKnown := ir.BoolOf(y)
	switch {
	case aKnown && bKnown:
		return a == b, true
	case !ir.IsError(x.Type()):
		return false, false
	case ir.IsZero(x) && ir.IsZero(y):
		return true, true
	}
	return false, ir.IsZero(x) && isEndOfFile(g.Def(y)) || ir.IsZero(y) && isEndOfFile(g.Def(x))
}

func isEndOfFile(def *ir.Stmt) bool {
	if def == nil || def.Op != ir.Load {
		return false
	}
	v, ok := def.Place.Root.(*ir.Var)
	return ok && v.Global && library.EOF.Names(v.Object)
}
