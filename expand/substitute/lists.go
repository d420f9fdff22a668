package substitute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// decideLists starts with every slice chunked, and makes slots real until no rule is broken.
func (g *graph) decideLists() {
	lists := filter(g.slots, func(s *slot) bool { return s.form == library.List && !s.real })
	large := g.large(lists)
	g.findSorts(filter(lists, func(s *slot) bool { return large[s] }))
	for s := range large {
		s.reported = s.source != nil || slices.ContainsFunc(s.uses, func(u *use) bool { return u.selfAppend || u.name == library.OpRange })
	}
	for _, s := range lists {
		for _, u := range s.uses {
			u.last = g.isLast(u)
		}
	}
	// The later rules are asked only of lists that have passed the earlier ones, so that each reason given is the first.
	g.checkSize(lists)
	rules := []func([]*slot) bool{g.checkInputs, g.checkSize, g.checkUses, g.checkHolders, g.checkCopies, g.checkGain}
	for slices.ContainsFunc(rules, func(rule func([]*slot) bool) bool { return rule(lists) }) {
	}
	lists = filter(lists, func(s *slot) bool { return !s.real })
	join(lists, (*use).passes)
	for _, s := range lists {
		if !mayShareBlocks(s) && !isCopied(s) {
			for _, u := range s.uses {
				u.drains = u.name == library.OpRange && u.moves()
			}
		}
	}
}

// realFrom makes s a real slice at pos: from the statement that holds pos, if s is a local variable declared in the same
// list of statements, and otherwise throughout.
func (g *graph) realFrom(s *slot, pos token.Pos, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	var list []ast.Stmt
	if s.is(types.ParamVar) {
		list = s.decl.Body.List
	} else if s.is(types.LocalVar) {
		_, list = g.listed(s.node)
	}
	cut := holding(list, pos)
	if cut == nil || cut.Pos() <= s.node.Pos() || !g.canCut(s, cut.Pos()) {
		s.refuse(reason)
		return
	}
	s.cut, s.reason = cut, reason
}

// canCut reports whether one variable can be replaced by a list before pos and a slice from there on.
func (g *graph) canCut(s *slot, pos token.Pos) bool {
	return !g.jumps[g.function(s.node)] && g.canConvertTo(s.typ, pos) &&
		slices.ContainsFunc(s.uses, func(u *use) bool { return u.pos >= pos }) &&
		!slices.ContainsFunc(s.captures, func(closure *ir.Stmt) bool { return closure.Pos < pos })
}

// checkSize makes real the slices that do not grow with the input.
func (g *graph) checkSize(lists []*slot) (changed bool) {
	large := g.large(lists)
	for _, s := range lists {
		if !s.real && !large[s] {
			s.refuse(s.reason)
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
				} else if u.name == library.OpRange && u.chunked() {
					passes[u.node] = true
				}
			}
		}
		for _, s := range lists {
			if !s.real && !large[s] && g.isFilled(s, passes) {
				large[s] = true
			}
		}
	}
	return large
}

// isFilled reports whether s is described, or is appended to by a reader's loop or by one of passes, and only grows while
// that runs.
func (g *graph) isFilled(s *slot, passes map[ast.Node]bool) bool {
	for _, u := range s.uses {
		if !u.chunked() || !u.selfAppend {
			continue
		}
		for _, at := range u.reads {
			for loop := range g.LoopsAround(at) {
				if n := loop.Stmt.Node; (g.readers[n] || passes[n]) && g.outlives(s, at, loop) && !g.isBatch(s, loop) {
					return true
				}
			}
		}
	}
	return s.source != nil
}

// outlives reports whether the statement read finds s in the same variable in all iterations of the loop.
func (g *graph) outlives(s *slot, read, loop site) bool {
	precedes := func(declaration ast.Node) bool {
		return g.function(declaration) == loop.Frame.Func.Syntax && declaration.Pos() < loop.Stmt.Pos
	}
	if !s.is(types.FieldVar) {
		isSole := s.captures != nil && !slices.ContainsFunc(s.captures, func(closure *ir.Stmt) bool { return !g.Once(g.closures[closure]) })
		return s.is(types.PackageVar) || isSole || precedes(s.node)
	}
	// There may be a struct for each key, with a small slice in it. So it must be a variable of its own, or be made once.
	p := read.Stmt.Place
	root, _ := p.Root.(*ir.Var)
	if root == nil || p.Kind == ir.Elem || !p.ByFields() {
		return false
	}
	if p.Kind == ir.Local {
		return root.Object != nil && g.declared[root.Object.Pos()] != nil && precedes(g.declared[root.Object.Pos()])
	}
	for _, a := range read.Frame.Pointees(root) {
		if made := a.Loc.Object.Site; made.Frame != nil && (made.Stmt.Op != ir.New || g.Recurs(made)) {
			return false
		}
	}
	return true
}

// isBatch reports whether the loop that fills s also uses it up. Such a slice stays small.
func (g *graph) isBatch(s *slot, loop site) bool {
	return slices.ContainsFunc(s.inputs, func(in *input) bool {
		return (in.from == nil || in.from.from.object != nil) && slices.ContainsFunc(in.sites, func(at site) bool { return g.During(at, loop) })
	})
}

// isLast reports whether no other use of the slot, except len, can see the rows that u does.
func (g *graph) isLast(u *use) bool {
	s := u.from
	if u.result { // A result is its caller's own, unless a closure has kept its variable.
		return !s.isShared()
	}
	others := filter(s.uses, func(v *use) bool { return v != u && v.name != library.OpLen && !v.result })
	meets := func(v *use) bool {
		return v.stmt.Source == u.stmt.Source || v.name == library.OpRange && script.Holds(v.node, u.pos)
	}
	switch {
	case u.selfAppend:
		return true
	case s.is(types.ResultVar):
		return u.hands() && u.into.to == s
	case len(u.reads) == 0 || slices.ContainsFunc(others, meets):
		return false
	}
	read := u.reads[0]
	flow := g.Graph(read.Frame.Func)
	if u.register != nil && !s.isShared() {
		return !isLive(flow, read.Stmt, u.register)
	}
	// The variable is in memory, but a return still ends the life of one that no closure has captured yet.
	if u.returns() && !s.is(types.FieldVar) && !s.is(types.PackageVar) && g.function(s.node) == read.Frame.Func.Syntax &&
		!slices.ContainsFunc(s.captures, func(closure *ir.Stmt) bool { return flow.Reaches(closure, u.stmt, nil) }) {
		return true
	}
	// This covers a field in all the structs that have it.
	return g.Once(u.reads) && !slices.ContainsFunc(others, func(v *use) bool { return g.AnyFollows(v.sites, u.reads) })
}

// isLive reports whether the rows in a register can be read after the statement read has read them.
func isLive(flow *ir.Graph, read *ir.Stmt, register *ir.Var) (live bool) {
	flow.Search(read, func(s *ir.Stmt) bool {
		live = live || slices.Contains(s.Uses(), register) && !s.IsBuiltin("len")
		return !live && !slices.Contains(s.Dst, register)
	})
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
				g.realFrom(s, u.pos, "%s %s at %s", s.name(), problem, g.at(u.pos))
				changed = true
			}
		}
	}
	return changed
}

func (g *graph) problem(u *use) string {
	switch ranged := u.name == library.OpRange; {
	case u.obstacle != "":
		return u.obstacle
	case u.collects() && (!u.moves() || u.packed || u.expr == nil || !g.canConvertTo(u.typ, u.pos)):
		return "is needed as a real slice"
	case isSort(u) && !g.gainsBySorting(u):
		return "is needed as a real slice"
	case ranged && g.sharesCells(u):
		return "is ranged over with a variable that outlives its iteration"
	case (ranged || u.passes() && u.hands()) && !u.last && g.isInnerWork(u):
		return "is passed over again and again"
	}
	return ""
}

// sharesCells reports whether the script could tell if each iteration of a range had variables of its own.
func (g *graph) sharesCells(u *use) bool {
	return g.SharesLoopVariables(u.node.Pos()) && ir.Any(u.fn.Body, func(s *ir.Stmt) bool {
		return s.Op == ir.New && s.Source == u.node && s.Dst[0].Cell
	})
}

// isInnerWork reports whether u may run as often as there are rows, when starting a pass would cost too much.
// A loop that only counts rounds is no such reason.
func (g *graph) isInnerWork(u *use) bool {
	return slices.ContainsFunc(u.reads, func(at site) bool {
		rounds := 0
		for loop := range g.LoopsAround(at) {
			if loop.Frame == at.Frame && !u.from.is(types.FieldVar) && !g.outlives(u.from, at, loop) {
				return false
			}
			overData := loop.Stmt.Op == ir.Range && !ir.Is(loop.Stmt.Args[0].Type(), types.IsInteger)
			if rounds++; overData || rounds > 1 || g.readers[loop.Stmt.Node] {
				return true
			}
		}
		return at.Frame.Again
	})
}

// checkInputs makes a list real where it is given a real slice.
func (g *graph) checkInputs(lists []*slot) (changed bool) {
	for _, s := range lists {
		for _, in := range s.inputs {
			if !in.chunked() || in.made || in.from != nil && in.from.chunked() {
				continue
			}
			if changed = true; in.from != nil && in.from.from.reason != "" {
				g.realFrom(s, in.pos, "%s", in.from.from.reason)
			} else {
				g.realFrom(s, in.pos, "%s is given a real slice at %s", s.name(), g.at(in.stmt.Pos))
			}
		}
	}
	for _, s := range lists {
		if i := slices.IndexFunc(s.tied, func(t *slot) bool { return t.real }); i >= 0 && !s.real {
			s.refuse(fmt.Sprintf("it is declared together with %s, which is a real slice", s.tied[i].name()))
			changed = true
		}
	}
	return changed
}

// checkHolders makes a field real if it is appended to after its struct may have been copied. The two slices would share
// their spare capacity.
func (g *graph) checkHolders(lists []*slot) (changed bool) {
	for _, s := range lists {
		for _, holder := range s.holders {
			for _, copied := range g.UsageOf(holder).Copies {
				if !s.real && slices.ContainsFunc(s.uses, func(u *use) bool { return u.selfAppend && g.AnyFollows(u.sites, []site{copied}) }) {
					s.refuse(fmt.Sprintf("%s is appended to after its struct is copied at %s", s.name(), g.at(copied.Stmt.Pos)))
					changed = true
				}
			}
		}
	}
	return changed
}

// isCopy reports whether u hands a list over while the original is still needed.
func (u *use) isCopy() bool { return u.handsList() && !u.moves() }

// downstream returns the slots that the list handed over by u can reach.
func downstream(u *use) []*slot {
	return reach(u.into.to, func(s *slot) (next []*slot) {
		for _, v := range filter(s.uses, (*use).handsList) {
			next = append(next, v.into.to)
		}
		return next
	})
}

// isLoan reports whether the copy that u makes is gone before the original is used again.
func (u *use) isLoan() bool {
	to := u.into.to
	return !u.result && (to.is(types.ParamVar) || to.is(types.RecvVar)) && !u.from.isShared() &&
		!slices.ContainsFunc(downstream(u), func(s *slot) bool { return s.object == nil || s.is(types.ResultVar) || s.isShared() })
}

// isCopied reports whether s may hold a copy of a list that is still needed elsewhere.
func isCopied(s *slot) bool {
	return slices.ContainsFunc(s.web, func(t *slot) bool {
		return slices.ContainsFunc(t.uses, func(u *use) bool { return u.isCopy() && slices.Contains(downstream(u), s) })
	})
}

// checkCopies makes a list real where a copy of it could be seen to share its elements or spare capacity.
func (g *graph) checkCopies(lists []*slot) bool {
	isCollected := func(s *slot) bool {
		return s.cut != nil || slices.ContainsFunc(s.uses, func(u *use) bool { return u.chunked() && (u.collects() || isSort(u)) })
	}
	for _, s := range lists {
		for _, u := range filter(s.uses, (*use).isCopy) {
			reached := downstream(u)
			appended := slices.ContainsFunc(reached, func(t *slot) bool { return t.object == nil })
			if !u.isLoan() {
				reached = connected(s, (*use).handsList)
			}
			if appended || slices.ContainsFunc(reached, isCollected) {
				g.realFrom(s, u.pos, "%s shares its elements with a copy made at %s", s.name(), g.at(u.pos))
				return true
			}
		}
	}
	return false
}

// mayShareBlocks reports whether some list may hold blocks of s after the last use of s.
func mayShareBlocks(s *slot) bool {
	return slices.ContainsFunc(s.web, func(t *slot) bool {
		return slices.ContainsFunc(t.uses, func(u *use) bool {
			return u.isCopy() && !u.isLoan() || u.name == library.OpConcat && u.passes() && (!u.moves() || isCopied(t))
		})
	})
}

// checkGain makes real the lists that would only be measured or collected. They are collected a step earlier.
func (g *graph) checkGain(lists []*slot) (changed bool) {
	for _, s := range lists {
		gains := slices.ContainsFunc(s.uses, func(u *use) bool {
			return u.passes() && u.into.to != s || u.name == library.OpRange && u.chunked()
		})
		if !s.real && s.object != nil && !gains {
			if i := slices.IndexFunc(s.uses, (*use).collects); i >= 0 && s.reason == "" {
				s.reason = fmt.Sprintf("%s is needed as a real slice at %s", s.name(), g.at(s.uses[i].pos))
			}
			s.refuse(s.reason)
			changed = true
		}
	}
	return changed
}
