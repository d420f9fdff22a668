package substitute

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// decideLists starts with every slice chunked, and makes slots real until no rule is broken.
func (g *graph) decideLists() {
	lists := slices.DeleteFunc(slices.Clone(g.slots), (*slot).isMap)
	for s := range g.large(lists) {
		s.reported = s.source != nil || slices.ContainsFunc(s.uses, func(u *use) bool { return g.isSelfAppend(u) || u.kind == ranged })
	}
	for _, s := range lists {
		for _, u := range s.uses {
			u.last = g.isLast(u)
		}
	}
	// The later rules are asked only of lists that have passed the earlier ones, so that each reason given is the first.
	g.checkSize(lists)
	rules := []func([]*slot) bool{g.checkInputs, g.checkSize, g.checkUses, g.checkCopies, g.checkGain}
	for slices.ContainsFunc(rules, func(rule func([]*slot) bool) bool { return rule(lists) }) {
	}
	for _, s := range lists {
		if !s.real && !g.mayShareBlocks(s) {
			for _, u := range s.uses {
				u.drains = u.kind == ranged && g.moves(u) && g.copyInto(s) == nil
			}
		}
	}
}

// collects reports whether the use, of a list, needs a real slice.
func (u *use) collects() bool { return u.kind == general || u.into != nil && !u.into.chunked() }

// passes reports whether the use gives a list, or its blocks, to another list.
func (u *use) passes() bool { return u.into != nil && u.chunked() && u.into.chunked() }

// moves reports whether the use can take the list's rows for itself.
func (g *graph) moves(u *use) bool {
	return u.last && (u.from.cut == nil || g.isSelfAppend(u) || enclosing[*ast.ReturnStmt](g.syntax, u.expr) != nil)
}

func (g *graph) refuse(s *slot, reason string) {
	s.real, s.cut, s.reason = true, nil, reason
}

// realFrom makes s a real slice at n: from the statement that holds n, if s is a local variable declared in the same
// list of statements, and otherwise throughout.
func (g *graph) realFrom(s *slot, n ast.Node, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	var list []ast.Stmt
	switch {
	case s.object == nil:
	case s.object.Kind() == types.ParamVar:
		list = g.function(s.node).(*ast.FuncDecl).Body.List
	case s.object.Kind() == types.LocalVar:
		list = statements(g.parents[enclosing[ast.Stmt](g.syntax, s.node)])
	}
	i := slices.IndexFunc(list, func(stmt ast.Stmt) bool { return within(n, stmt) && stmt.Pos() > s.node.Pos() })
	if i < 0 || hasGoto(g.function(s.node)) || !g.canCut(s, list[i]) {
		g.refuse(s, reason)
		return
	}
	s.cut, s.reason = list[i], reason
}

// canCut reports whether one variable can be replaced by a list before cut and a slice from there on.
func (g *graph) canCut(s *slot, cut ast.Stmt) bool {
	return slices.ContainsFunc(s.uses, func(u *use) bool { return u.expr.Pos() >= cut.Pos() }) &&
		!slices.ContainsFunc(g.mentions[s.object], func(id *ast.Ident) bool {
			return id.Pos() < cut.Pos() && g.isCaptured(id)
		})
}

// checkSize makes real the slices that do not grow with the input.
func (g *graph) checkSize(lists []*slot) (changed bool) {
	large := g.large(lists)
	for _, s := range lists {
		if !s.real && !large[s] {
			g.refuse(s, s.reason)
			changed = true
		}
	}
	return changed
}

// large returns the lists that are filled from a reader, a described source or another such list.
func (g *graph) large(lists []*slot) map[*slot]bool {
	large := map[*slot]bool{}
	for size := -1; size != len(large); {
		size = len(large)
		passes := map[ast.Node]bool{}
		for s := range large {
			for _, u := range s.uses {
				if u.passes() {
					large[u.into.to] = true
				} else if u.kind == ranged && u.chunked() {
					passes[u.node] = true
				}
			}
		}
		for _, s := range lists {
			if !s.real && (s.source != nil || g.isFilled(s, passes)) {
				large[s] = true
			}
		}
	}
	return large
}

// isFilled reports whether s is appended to by a reader's loop, or by one of passes, and only grows while that runs.
func (g *graph) isFilled(s *slot, passes map[ast.Node]bool) bool {
	for _, u := range s.uses {
		if !u.chunked() || !g.isSelfAppend(u) {
			continue
		}
		for _, at := range g.firstSites(u.expr) {
			for loop := range g.loops(at) {
				if n := loop.Stmt.Node; (g.readers[n] || passes[n]) && g.outlives(s, n) && !g.isBatch(s, n) {
					return true
				}
			}
		}
	}
	return false
}

// outlives reports whether all iterations of the loop see the same variable s.
func (g *graph) outlives(s *slot, loop ast.Node) bool {
	if g.isShared(s.object) && g.once(g.firstSites(s.node)) {
		return true
	}
	return g.function(s.node) == g.function(loop) && s.node.Pos() < loop.Pos()
}

// isBatch reports whether the loop that fills s also uses it up. Such a slice stays small.
func (g *graph) isBatch(s *slot, loop ast.Node) bool {
	return slices.ContainsFunc(s.inputs, func(in *input) bool {
		return within(in.target, loop) && g.builtin(in.value, "append") == nil
	})
}

// isSelfAppend reports whether u is the x on the right of x = append(x, ...).
func (g *graph) isSelfAppend(u *use) bool {
	if u.kind != handed || u.into.to.object != nil || len(u.into.to.uses) != 1 {
		return false
	}
	result := u.into.to.uses[0]
	assign, ok := g.parents[result.expr].(*ast.AssignStmt)
	return ok && len(assign.Lhs) == 1 && result.kind == handed && result.into.to == u.from
}

// isLast reports whether no other use of the slot, except len, can see the rows that u does.
func (g *graph) isLast(u *use) bool {
	s := u.from
	if _, isName := u.expr.(*ast.Ident); !isName {
		// A result is its caller's own, unless a closure has kept its variable.
		return s.object == nil || !g.isShared(s.object)
	}
	others := slices.DeleteFunc(slices.Clone(s.uses), func(v *use) bool {
		_, isName := v.expr.(*ast.Ident)
		return v == u || v.kind == measured || !isName
	})
	switch {
	case g.isSelfAppend(u):
		return true
	case s.object.Kind() == types.ResultVar:
		return u.kind == handed && u.into.to == s
	case slices.ContainsFunc(others, func(v *use) bool { return v.kind == ranged && within(u.expr, v.node) }):
		return false
	}
	sites := g.sitesOf(u.expr)
	if len(sites) == 0 {
		return false
	}
	if slices.ContainsFunc(others, func(v *use) bool { return slices.Contains(g.sitesOf(v.expr), sites[0]) }) {
		return false
	}
	if register := g.register(sites[0], s.object); register != nil && !g.isShared(s.object) {
		return !g.isLive(register, sites)
	}
	// The variable is in memory, but a return still ends the life of one that no closure has captured yet.
	if enclosing[*ast.ReturnStmt](g.syntax, u.expr) != nil && s.object.Kind() != types.PackageVar && !hasGoto(g.function(s.node)) &&
		!slices.ContainsFunc(g.mentions[s.object], func(id *ast.Ident) bool {
			return g.isCaptured(id) && (id.Pos() < u.expr.End() || g.outerLoop(u.expr, s) != nil && within(id, g.outerLoop(u.expr, s)))
		}) {
		return true
	}
	first := g.firstSites(u.expr)
	return g.once(first) && !slices.ContainsFunc(others, func(v *use) bool { return g.mayFollow(g.sitesOf(v.expr), first) })
}

// outerLoop returns the outermost loop around n that s was declared before, or nil.
func (g *graph) outerLoop(n ast.Node, s *slot) (outer ast.Node) {
	for loop := g.loop(n); loop != nil && s.node.Pos() < loop.Pos(); loop = g.loop(loop) {
		outer = loop
	}
	return outer
}

// isLive reports whether the rows in a register can be read after the statement that sites lower has read them.
func (g *graph) isLive(register *ir.Var, sites []site) bool {
	reads := func(s *ir.Stmt) bool { return slices.Contains(s.Uses(), register) && !s.IsBuiltin("len") }
	i := slices.IndexFunc(sites, func(s site) bool { return s.Frame == sites[0].Frame && reads(s.Stmt) })
	live := i < 0
	if !live {
		g.flow(sites[i]).Search(sites[i].Stmt, func(s *ir.Stmt) bool {
			live = live || reads(s)
			return !live && !slices.Contains(s.Dst, register)
		})
	}
	return live
}

// checkUses makes a list real where it is used in a way that a list cannot be.
func (g *graph) checkUses(lists []*slot) (changed bool) {
	for _, s := range lists {
		for _, u := range s.uses {
			if !u.chunked() {
				continue
			}
			if problem := g.problem(u); problem != "" {
				g.realFrom(s, u.expr, "%s %s at %s", s.name(), problem, g.at(u.expr.Pos()))
				changed = true
			}
		}
	}
	return changed
}

func (g *graph) problem(u *use) string {
	_, isName := u.expr.(*ast.Ident)
	switch {
	case g.options.Untouched(u.expr.Pos()):
		return "is used by code marked serial"
	case isName && g.isShared(u.from.object) && slices.ContainsFunc(g.sitesOf(u.expr), g.isConcurrent):
		return "may be used by another goroutine"
	case isName && g.isDisturbed(u.expr):
		return "is changed in the middle of the statement"
	case g.isAddressed(u.expr) || g.isTarget(u.expr):
		return "is changed indirectly"
	case u.collects() && (!g.moves(u) || u.into != nil && u.kind == handed && u.into.value == nil):
		return "is needed as a real slice"
	case u.kind == ranged && g.sharesCells(u.node.(*ast.RangeStmt)):
		return "is ranged over with a variable that outlives its iteration"
	case (u.kind == ranged || u.passes()) && !u.last && g.isInnerWork(u):
		return "is passed over again and again"
	}
	return ""
}

// sharesCells reports whether the script could tell if each iteration had variables of its own.
func (g *graph) sharesCells(loop *ast.RangeStmt) bool {
	return g.Program.SharesLoopVariables(loop.Pos()) && slices.ContainsFunc([]ast.Expr{loop.Key, loop.Value}, func(e ast.Expr) bool {
		v := g.variable(e)
		return v != nil && slices.ContainsFunc(g.byNode[loop], func(s site) bool {
			return ir.Any(s.Frame.Func.Body, func(t *ir.Stmt) bool { return t.Op == ir.New && t.Dst[0].Object == v })
		})
	})
}

// isInnerWork reports whether u may run as often as there are rows, when starting a pass would cost too much.
// A loop that only counts rounds is no such reason.
func (g *graph) isInnerWork(u *use) bool {
	return slices.ContainsFunc(g.firstSites(u.expr), func(at site) bool {
		rounds := 0
		for loop := range g.loops(at) {
			if !g.outlives(u.from, loop.Stmt.Node) && loop.Frame == at.Frame {
				return false
			}
			overData := loop.Stmt.Op == ir.Range && !ir.Is(loop.Stmt.Args[0].Type(), types.IsInteger)
			if rounds++; overData || rounds > 1 || g.readers[loop.Stmt.Node] {
				return u.kind != spread
			}
		}
		return at.Frame.Again
	})
}

// checkInputs makes a list real where it is given a real slice.
func (g *graph) checkInputs(lists []*slot) (changed bool) {
	for _, s := range lists {
		for _, in := range s.inputs {
			if in.chunked() && !in.made && (in.from == nil || !in.from.chunked()) {
				pos := in.target.Pos()
				if in.value != nil {
					pos = in.value.Pos()
				}
				if in.from != nil && in.from.from.reason != "" {
					g.realFrom(s, in.target, "%s", in.from.from.reason)
				} else {
					g.realFrom(s, in.target, "%s is given a real slice at %s", s.name(), g.at(pos))
				}
				changed = true
			}
		}
	}
	for _, tie := range g.ties {
		if a, b := tie[0], tie[1]; !a.isMap() && a.real != b.real {
			if a.real {
				a, b = b, a
			}
			g.refuse(a, fmt.Sprintf("it is declared together with %s, which is a real slice", b.name()))
			changed = true
		}
	}
	return changed
}

// isCopy reports whether u hands a list over while the original is still needed.
func (g *graph) isCopy(u *use) bool { return u.kind == handed && u.passes() && !g.moves(u) }

// downstream returns the slots that the list handed over by u can reach.
func (g *graph) downstream(u *use) []*slot {
	found := []*slot{u.into.to}
	for i := 0; i < len(found); i++ {
		for _, v := range found[i].uses {
			if v.kind == handed && v.passes() && !slices.Contains(found, v.into.to) {
				found = append(found, v.into.to)
			}
		}
	}
	return found
}

// isLoan reports whether the copy that u makes is gone before the original is used again.
func (g *graph) isLoan(u *use) bool {
	to := u.into.to.object
	if _, isName := u.expr.(*ast.Ident); !isName || to == nil || to.Kind() != types.ParamVar || g.isShared(u.from.object) {
		return false
	}
	return !slices.ContainsFunc(g.downstream(u), func(s *slot) bool {
		return s.object == nil || s.object.Kind() == types.ResultVar || g.isShared(s.object)
	})
}

// copyInto returns a use by which s may hold a copy of a list that is still needed elsewhere, or nil.
func (g *graph) copyInto(s *slot) *use {
	for _, t := range g.connected(s, (*use).passes) {
		for _, u := range t.uses {
			if g.isCopy(u) && slices.Contains(g.downstream(u), s) {
				return u
			}
		}
	}
	return nil
}

// checkCopies makes a list real where a copy of it could be seen to share its elements or spare capacity.
func (g *graph) checkCopies(lists []*slot) bool {
	isCollected := func(s *slot) bool {
		return s.cut != nil || slices.ContainsFunc(s.uses, func(u *use) bool { return u.chunked() && u.collects() })
	}
	for _, s := range lists {
		for _, u := range s.uses {
			if !g.isCopy(u) {
				continue
			}
			reached := g.downstream(u)
			appended := slices.ContainsFunc(reached, func(t *slot) bool { return t.object == nil })
			if !g.isLoan(u) {
				reached = g.connected(s, func(v *use) bool { return v.kind == handed && v.passes() })
			}
			if appended || slices.ContainsFunc(reached, isCollected) {
				g.realFrom(s, u.expr, "%s shares its elements with a copy made at %s", s.name(), g.at(u.expr.Pos()))
				return true
			}
		}
	}
	return false
}

// mayShareBlocks reports whether some list may hold blocks of s after the last use of s.
func (g *graph) mayShareBlocks(s *slot) bool {
	return slices.ContainsFunc(g.connected(s, (*use).passes), func(t *slot) bool {
		return slices.ContainsFunc(t.uses, func(u *use) bool {
			return g.isCopy(u) && !g.isLoan(u) || u.kind == spread && u.passes() && (!g.moves(u) || g.copyInto(t) != nil)
		})
	})
}

// checkGain makes real the lists that would only be measured or collected. They are collected a step earlier.
func (g *graph) checkGain(lists []*slot) (changed bool) {
	for _, s := range lists {
		gains := slices.ContainsFunc(s.uses, func(u *use) bool {
			return u.passes() && u.into.to != s || u.kind == ranged && u.chunked()
		})
		if !s.real && s.object != nil && !gains {
			if i := slices.IndexFunc(s.uses, (*use).collects); i >= 0 && s.reason == "" {
				s.reason = fmt.Sprintf("%s is needed as a real slice at %s", s.name(), g.at(s.uses[i].expr.Pos()))
			}
			g.refuse(s, s.reason)
			changed = true
		}
	}
	return changed
}
