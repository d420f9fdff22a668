package substitute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A groupWeb is the slots that one map of groups passes through, with its uses sorted by kind.
type groupWeb struct {
	slots  []*slot
	adds   []*add
	counts []*ast.CallExpr  // len(m[k])
	tests  []*ast.IndexExpr // _, ok = m[k]
	keys   []*ast.CallExpr  // maps.Keys(m)
	visits []*visit
}

// An add is m[key] = append(m[key], value).
type add struct {
	stmt       *ast.AssignStmt
	target     *ast.IndexExpr
	call       *ast.CallExpr
	key, value ast.Expr
	loop       *ast.RangeStmt // the innermost loop around it, if that is a range
}

// A visit is a loop that reads groups through one variable, one key in each iteration.
type visit struct {
	loop  *ast.RangeStmt
	m     *slot
	reads []*ast.IndexExpr // none if the loop is over the map itself
}

func (g *graph) decideGroups() {
	for _, s := range g.slots {
		if !s.isMap() || s.web != nil {
			continue
		}
		w := &groupWeb{slots: g.connected(s, func(*use) bool { return true })}
		for _, t := range w.slots {
			t.web = w
		}
		reason := g.checkGroups(w)
		for _, t := range w.slots {
			t.real, t.reason = reason != "" || len(w.adds) == 0, reason
			t.reported = slices.ContainsFunc(t.uses, func(u *use) bool {
				return slices.ContainsFunc(w.adds, func(a *add) bool { return within(u.expr, a.target.X) })
			})
		}
	}
	for changed := true; changed; {
		changed = false
		for _, tie := range g.ties {
			if a, b := tie[0], tie[1]; a.isMap() && a.real != b.real {
				if changed = true; a.real {
					a, b = b, a
				}
				for _, s := range a.web.slots {
					g.refuse(s, fmt.Sprintf("%s is declared together with %s, which is a real map", a.name(), b.name()))
				}
			}
		}
	}
}

// checkGroups sorts the uses of w, and returns why it must stay a real map, or "".
func (g *graph) checkGroups(w *groupWeb) (reason string) {
	object := func(format string, args ...any) {
		if reason == "" {
			reason = fmt.Sprintf(format, args...)
		}
	}
	for _, s := range w.slots {
		if s.real {
			object("the type of %s cannot change at %s", s.name(), g.at(s.node.Pos()))
		}
		if ir.Holds(s.typ.Underlying().(*types.Map).Key(), func(t types.Type) bool {
			return ir.IsFloat(t) || ir.IsReference(t) && !isPointer(t)
		}) {
			object("its keys can be equal without being alike, as floats can")
		} else if g.HoldsReference(keyType(s)) {
			object("its keys lead to memory that the script may change")
		}
		for _, in := range s.inputs {
			if !in.made && in.from == nil {
				object("%s is given a map that is not new and empty at %s", s.name(), g.at(in.target.Pos()))
			} else if in.made && !g.info.Types[in.value].IsNil() && slices.ContainsFunc(g.firstSites(in.value), g.repeats) {
				object("%s is made again and again at %s", s.name(), g.at(in.value.Pos()))
			}
		}
		for _, u := range s.uses {
			if problem := g.sortUse(w, u); problem != "" {
				object("%s %s at %s", s.name(), problem, g.at(u.expr.Pos()))
			}
		}
	}
	change, changes := g.findChange(w)
	reading := 0
	for _, v := range w.visits {
		loop, at := g.byNode[v.loop], g.at(v.loop.Pos())
		if v.reads == nil && isBlank(v.loop.Value) {
			continue
		}
		switch reading++; {
		case !g.once(loop):
			object("the loop at %s may read each group many times", at)
		case slices.ContainsFunc(w.adds, func(a *add) bool { return g.mayFollow(g.sitesOf(a.stmt), loop) }):
			object("groups are appended to after the loop at %s begins to read them", at)
		case slices.ContainsFunc(v.m.inputs, func(in *input) bool { return g.changesDuring(in, v.loop) }):
			object("%s may be replaced during the loop at %s", v.m.name(), at)
		case !g.isDistinct(v.loop.X, changes, nil):
			object("the keys in the loop at %s are not known to differ", at)
		case changes && reading > 1:
			object("a group is changed at %s, and another read could see that", g.at(g.Pos(change)))
		}
	}
	return reason
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

func (g *graph) changesDuring(in *input, loop *ast.RangeStmt) bool {
	if g.isShared(in.to.object) && in.target != in.to.node {
		return g.mayFollow(g.sitesOf(in.target), g.byNode[loop])
	}
	return within(in.target, loop)
}

// sortUse adds u to the web's lists, or says what is wrong with it.
func (g *graph) sortUse(w *groupWeb, u *use) (problem string) {
	sites := g.sitesOf(u.expr)
	whole, parent := g.context(u.expr)
	_, isName := u.expr.(*ast.Ident)
	switch {
	case g.options.Untouched(u.expr.Pos()):
		return "is used by code marked serial"
	case slices.ContainsFunc(sites, g.isConcurrent):
		return "may be used by another goroutine"
	case u.kind == handed || u.kind == discarded:
		return ""
	case u.kind == measured:
		if g.isDisturbed(u.node.(ast.Expr)) {
			return "is changed in the middle of the statement"
		}
		return ""
	}
	isOften := slices.ContainsFunc(g.firstSites(u.expr), g.repeats)
	switch parent := parent.(type) {
	case *ast.BinaryExpr: // A map can be compared only with nil, as a pointer can.
		return ""
	case *ast.RangeStmt:
		key := g.variable(parent.Key)
		hidden := key != nil && isName && key.Name() == u.from.name()
		if u.kind == ranged && !isOften && (isBlank(parent.Value) || isName && !hidden && !g.sharesCells(parent)) {
			w.visits = append(w.visits, &visit{loop: parent, m: u.from})
			return ""
		}
	case *ast.CallExpr:
		if _, fn := g.callee(parent); fn != nil && library.MapKeys.Names(fn) && !isOften {
			w.keys = append(w.keys, parent)
			return ""
		}
	case *ast.IndexExpr:
		if parent.X == whole && isName {
			return g.sortIndex(w, u.from, parent)
		}
	}
	return "is needed as a real map"
}

func (g *graph) sortIndex(w *groupWeb, m *slot, index *ast.IndexExpr) (problem string) {
	whole, parent := g.context(index)
	if g.isDisturbed(index) {
		return "is changed in the middle of the statement"
	}
	if assign, ok := enclosing[ast.Stmt](g.syntax, index).(*ast.AssignStmt); ok {
		a := g.asAdd(assign)
		switch {
		case a != nil && a.target == index:
			w.adds = append(w.adds, a)
			return ""
		case a != nil && a.call.Args[0] == whole:
			return ""
		case g.isTarget(index):
			return "has a group replaced"
		case parent == assign && len(assign.Lhs) == 2 && len(assign.Rhs) == 1 && isBlank(assign.Lhs[0]):
			w.tests = append(w.tests, index)
			return ""
		}
	}
	if call := g.builtin(parent, "len"); call != nil {
		w.counts = append(w.counts, call)
		return ""
	}
	loop := g.keyLoop(index.Index)
	if loop == nil || g.isTarget(index) || m.node.Pos() > loop.Pos() && m.object.Kind() != types.PackageVar {
		return "has a group read outside a loop over the keys"
	}
	i := slices.IndexFunc(w.visits, func(v *visit) bool { return v.loop == loop && v.m == m && v.reads != nil })
	if i < 0 {
		i, w.visits = len(w.visits), append(w.visits, &visit{loop: loop, m: m})
	}
	v := w.visits[i]
	v.reads = append(v.reads, index)
	if g.sharesGroup(v) && (!g.namesAgree(v) || slices.ContainsFunc(v.reads, g.isCommaOK)) {
		return "has a group read more than once"
	}
	return ""
}

// sharesGroup reports whether the loop may evaluate its reads more than once in an iteration.
func (g *graph) sharesGroup(v *visit) bool { return len(v.reads) > 1 || g.loop(v.reads[0]) != v.loop }

// namesAgree reports whether the map has its name at the top of the loop's body.
func (g *graph) namesAgree(v *visit) bool {
	_, found := g.info.Scopes[v.loop].LookupParent(v.m.name(), token.NoPos)
	return found == v.m.object
}

func (g *graph) isCommaOK(index *ast.IndexExpr) bool {
	_, ok := g.info.TypeOf(index).(*types.Tuple)
	return ok
}

func (g *graph) asAdd(assign *ast.AssignStmt) *add {
	target, ok := assign.Lhs[0].(*ast.IndexExpr)
	call, _ := assign.Rhs[0].(*ast.CallExpr)
	if !ok || len(assign.Lhs) != 1 || call == nil || g.builtin(call, "append") == nil || len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return nil
	}
	if g.text(target) != g.text(call.Args[0]) || !g.isPure(target) {
		return nil
	}
	loop, _ := g.loop(assign).(*ast.RangeStmt)
	return &add{assign, target, call, target.Index, call.Args[1], loop}
}

// keyLoop returns the loop that gives key its values, if key is a variable that nothing else changes.
func (g *graph) keyLoop(key ast.Expr) *ast.RangeStmt {
	v := g.variable(key)
	for n := ast.Node(key); n != nil && v != nil; n = g.parents[n] {
		if loop, ok := n.(*ast.RangeStmt); ok && loop.Tok == token.DEFINE {
			item := loop.Key
			if ir.IsSlice(g.info.TypeOf(loop.X)) {
				item = loop.Value
			}
			if g.variable(item) == v && g.isFixed(v, loop) {
				return loop
			}
		}
	}
	return nil
}

// findChange returns a statement, other than the web's appends, that may write to a group.
func (g *graph) findChange(w *groupWeb) (site, bool) {
	var groups []pointsto.Access
	for _, a := range w.adds {
		for _, s := range g.byNode[a.call] {
			groups = append(groups, g.Own(s).Writes...)
		}
	}
	for s := range g.Sites() {
		isAdd := slices.ContainsFunc(w.adds, func(a *add) bool { return s.Stmt.Node == a.call })
		if !isAdd && g.Overlaps(groups, g.Own(s).Writes) {
			return s, true
		}
	}
	return site{}, false
}
