package normalise

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// spreadResults undoes two ways in which a search or a helper hands on its outcome, so that each path shows what it does.
func (b *builder) spreadResults() *iteration.Refusal {
	for slices.ContainsFunc(b.Graph.Stmts, b.signToFlag) || slices.ContainsFunc(b.Graph.Stmts, b.assignInBranches) {
		b.Tidy()
	}
	return nil
}

// signToFlag replaces the position that s defines by a flag, if all that is asked of it is whether there is one.
//
//	at = -1; ... at = i; ... if at < 0        found = false; ... found = true; ... if !found
func (b *builder) signToFlag(s *ir.Stmt) bool {
	if len(s.Dst) != 1 || s.Dst[0].Typ != intType || b.Outer(s.Dst[0]) {
		return false
	}
	at, g := s.Dst[0], b.Graph
	found := &ir.Var{Name: "found", Typ: types.Typ[types.Bool]}
	replaced, spelt := map[*ir.Stmt][]*ir.Stmt{}, true
	for _, use := range g.Uses[at] {
		ifFound, ok := testsSign(use, at)
		if !ok {
			return false
		}
		test := use.Derive(ir.Copy, use.Dst[0], found)
		if !ifFound {
			test.Op, test.Tok = ir.Unary, token.NOT
		}
		replaced[use], spelt = []*ir.Stmt{test}, spelt && use.Tok == token.GEQ
	}
	for _, def := range g.Defs[at] {
		if library.RoleOf(def) == library.IndexOf && def.Mode == ir.Now {
			search := def.Shallow()
			search.Dst[0] = &ir.Var{Typ: intType}
			test := def.Derive(ir.Binary, found, search.Dst[0], ir.Int(0))
			test.Tok, replaced[def] = token.GEQ, []*ir.Stmt{search, test}
			continue
		} else if def.Op != ir.Copy {
			return false
		}
		n, isConstant := ir.IntOf(def.Args[0])
		loop := g.Def(def.Args[0])
		if isConstant && n < -1 || !isConstant && (loop == nil || loop.Op != ir.Range || !ir.IsSlice(loop.Args[0].Type())) {
			return false
		}
		replaced[def], spelt = []*ir.Stmt{def.Derive(ir.Copy, found, ir.Bool(n >= 0))}, false
	}
	if spelt { // It is a search, in the form that this would give it.
		return false
	}
	b.Body = ir.Replace(b.Body, replaced)
	return true
}

// testsSign reports whether s has one outcome if at is -1, and the other if it is any position. It returns the latter.
func testsSign(s *ir.Stmt, at *ir.Var) (ifFound, ok bool) {
	if s.Op != ir.Binary || s.Args[0] != ir.Value(at) || s.Dst[0].Typ != types.Typ[types.Bool] {
		return false, false
	}
	limit, ok := ir.IntOf(s.Args[1])
	if !ok || limit > 0 {
		return false, false
	}
	outcome := func(n int64) bool { return constant.Compare(constant.MakeInt64(n), s.Tok, constant.MakeInt64(limit)) }
	return outcome(0), outcome(0) == outcome(1) && outcome(0) != outcome(-1)
}

// assignInBranches moves the assignment s to the branches that make its value, if one of them gives back the old one.
//
//	if m > v { t = m } else { t = v }; m = t        if m > v { } else { m = v }
func (b *builder) assignInBranches(s *ir.Stmt) bool {
	if s.Op != ir.Store && (s.Op != ir.Copy || !b.Outer(s.Dst[0])) {
		return false
	}
	g := b.Graph
	t, _ := s.Args[0].(*ir.Var)
	if t == nil || b.Outer(t) || len(g.Defs[t]) < 2 || len(g.Uses[t]) != 1 || slices.ContainsFunc(g.Defs[t], func(def *ir.Stmt) bool {
		next := g.After(def)
		for next != nil && next.Op == ir.Break {
			next = g.After(next.Target)
		}
		return def.Op != ir.Copy || next != s
	}) {
		return false
	}
	idle := slices.DeleteFunc(slices.Clone(g.Defs[t]), func(def *ir.Stmt) bool {
		old := def.Args[0]
		return !b.readsTarget(old, s) || s.Op == ir.Store && !b.stillHoldsAt(def, g.Def(old), g.Def(old), old)
	})
	if len(idle) == 0 {
		return false
	}
	b.Body = ir.Rewrite(b.Body, func(def *ir.Stmt) []*ir.Stmt {
		if def == s || slices.Contains(idle, def) {
			return nil
		} else if !slices.Contains(g.Defs[t], def) {
			return []*ir.Stmt{def}
		}
		assignment := s.Shallow()
		assignment.Args[0], b.kept[assignment] = def.Args[0], b.kept[s]
		return []*ir.Stmt{assignment}
	})
	return true
}

// readsTarget reports whether v is the variable that the statement set assigns to, or was loaded from its place.
func (b *builder) readsTarget(v ir.Value, set *ir.Stmt) bool {
	if set.Op == ir.Copy {
		return v == ir.Value(set.Dst[0])
	}
	load := b.Graph.Def(v)
	return set.Op == ir.Store && load != nil && load.Op == ir.Load && load.Place.Same(set.Place)
}

// updates reports whether the call s is given a variable, and its result goes back there, as in `m = larger(m, v)`.
func (b *builder) updates(s *ir.Stmt) bool {
	return len(s.Dst) == 1 && slices.ContainsFunc(b.Graph.Uses[s.Dst[0]], func(set *ir.Stmt) bool {
		return slices.ContainsFunc(s.Args, func(v ir.Value) bool { return b.readsTarget(v, set) })
	})
}

// onlyPicks reports whether fn does nothing but compare its arguments and return one of them.
func onlyPicks(fn *ir.Func) bool {
	return !ir.Any(fn.Body, func(s *ir.Stmt) bool {
		return !slices.Contains([]ir.Op{ir.Copy, ir.If, ir.Block, ir.Break, ir.Label, ir.Return}, s.Op) && analysis.Comparison(s) == token.ILLEGAL
	})
}
