package substitute

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A groups is what is done with the maps of one web.
type groups struct {
	adds   []*use
	visits []*visit
}

// A visit is a loop that reads groups through one slot, one key in each iteration.
type visit struct {
	loop  *ast.RangeStmt
	m     *slot
	over  *use   // the loop's own operand, if that is the map
	reads []*use // otherwise
	// shared says that the reads may be evaluated more than once in an iteration, so that one copy must serve them all.
	shared bool
}

func isAdd(u *use) bool { return u.name == library.OpAdd }

// partsOf returns the text of an add, which is target = append(again, value).
func partsOf(add *use) (target *ast.IndexExpr, again, value ast.Expr) {
	assign := add.node.(*ast.AssignStmt)
	args := ast.Unparen(assign.Rhs[0]).(*ast.CallExpr).Args
	return ast.Unparen(assign.Lhs[0]).(*ast.IndexExpr), args[0], args[1]
}

// classifyIndex is classify for a Lookup or an Update.
func (g *graph) classifyIndex(fn *ir.Func, s *ir.Stmt) (name string, node ast.Node, part bool) {
	if s.Op == ir.Update {
		if g.isAdd(fn, s) {
			name = library.OpAdd
		}
		return name, s.Source, false
	}
	next := g.soleUse(fn, s)
	switch _, assigns := s.Source.(*ast.AssignStmt); {
	case len(s.Dst) == 2 && assigns && len(g.Graph(fn).Uses[s.Dst[0]]) == 0:
		return library.OpHas, s.Node, false
	case len(s.Dst) == 2:
		return library.OpLookup, s.Node, false
	case next != nil && next.IsBuiltin("len"):
		return library.OpCount, next.Node, false
	}
	return library.OpGet, s.Node, g.isAdd(fn, g.soleUse(fn, next)) && g.inAdd[s]
}

// isAdd reports whether s is the Update of m[k] = append(m[k], v), and if so notes the statements of that.
func (g *graph) isAdd(fn *ir.Func, s *ir.Stmt) bool {
	if s == nil || s.Op != ir.Update || !assignsOne(s.Source) {
		return false
	}
	flow := g.Graph(fn)
	grow := flow.Def(s.Args[2])
	if g.soleUse(fn, grow) != s || !grow.IsBuiltin("append") || grow.Spread || len(grow.Node.(*ast.CallExpr).Args) != 2 {
		return false
	}
	get := flow.Def(grow.Args[0])
	if g.soleUse(fn, get) != grow || get.Op != ir.Lookup ||
		!g.SameValue(fn, g.frames[fn], get.Args[0], s.Args[0]) || !g.SameValue(fn, g.frames[fn], get.Args[1], s.Args[1]) {
		return false
	}
	g.inAdd[get], g.inAdd[grow], g.inAdd[s] = true, true, true
	return true
}

// decideGroups chunks each web of maps that something adds to, unless one of its uses forbids that.
func (g *graph) decideGroups() {
	maps := filter(g.slots, func(s *slot) bool { return s.form == library.Groups })
	join(maps, func(*use) bool { return true })
	for _, s := range maps {
		if s.groups != nil {
			continue
		}
		w := new(groups)
		for _, t := range s.web {
			t.groups, w.adds = w, append(w.adds, filter(t.uses, isAdd)...)
		}
		reason := ""
		if len(w.adds) > 0 && g.hasRows(w.adds[0].from) {
			reason = cmp.Or(g.checkMaps(s.web, w), g.checkVisits(w))
		} else {
			w.adds = nil
		}
		for _, t := range s.web {
			t.real, t.reason = reason != "" || w.adds == nil, reason
			t.reported = slices.ContainsFunc(w.adds, func(a *use) bool { return a.from == t })
		}
	}
}

// checkMaps finds the visits of a web, and returns why it must stay a real map, or "".
func (g *graph) checkMaps(web []*slot, w *groups) (reason string) {
	for _, s := range web {
		if s.real {
			return fmt.Sprintf("the type of %s cannot change at %s", s.name(), g.at(s.node.Pos()))
		}
		for _, t := range s.instances {
			if ir.Holds(keyOf(t), func(t types.Type) bool { return ir.IsFloat(t) || ir.IsReference(t) && !ir.IsPointer(t) }) {
				return "its keys can be equal without being alike, as floats can"
			} else if g.Points.HoldsReference(keyOf(t)) {
				return "its keys lead to memory that the script may change"
			}
		}
		for _, in := range s.inputs {
			if !in.made && in.from == nil {
				return fmt.Sprintf("%s is given a map that is not new and empty at %s", s.name(), g.at(in.stmt.Pos))
			} else if in.made && !in.isNil && slices.ContainsFunc(in.sites, g.Recurs) {
				return fmt.Sprintf("%s is made again and again at %s", s.name(), g.at(in.maker.Pos()))
			}
		}
		if len(s.tied) > 1 && !slices.ContainsFunc(connected(s, (*use).hands), func(t *slot) bool { return slices.ContainsFunc(t.uses, isAdd) }) {
			return fmt.Sprintf("it is declared together with %s, which is a real map", s.name())
		}
		for _, u := range s.uses {
			if problem := cmp.Or(u.obstacle, g.checkMapUse(w, u)); problem != "" {
				return fmt.Sprintf("%s %s at %s", s.name(), problem, g.at(u.pos))
			}
		}
	}
	return ""
}

// checkMapUse says what is wrong with u, and adds it to its visit if it has one.
func (g *graph) checkMapUse(w *groups, u *use) (problem string) {
	const whole = "is needed as a real map"
	switch u.name {
	case "":
		if u.stmt.Op == ir.Update && u.into == nil {
			return "has a group replaced"
		} else if u.into == nil {
			return whole
		}
	case library.OpLen, library.OpIsNil, library.OpAdd, library.OpHas, library.OpCount:
	case library.OpGet, library.OpLookup:
		return g.checkRead(w, u)
	case library.OpRange:
		loop := u.node.(*ast.RangeStmt)
		_, labelled := g.parents[loop].(*ast.LabeledStmt)
		if slices.ContainsFunc(u.sites, g.Recurs) || !isBlank(loop.Value) &&
			(g.sharesCells(u) || labelled && (u.result || !g.keepsName(u.from, loop)) || u.typ == nil || !g.canConvertTo(ir.ElemOf(u.typ), loop.Body.Pos())) {
			return whole
		}
		w.visits = append(w.visits, &visit{loop: loop, m: u.from, over: u})
	default: // It goes over all the keys.
		if slices.ContainsFunc(u.sites, g.Recurs) {
			return whole
		}
	}
	return ""
}

// checkRead is checkMapUse for m[k].
func (g *graph) checkRead(w *groups, u *use) (problem string) {
	m := u.from
	fn, loop := g.KeyLoop(u.fn, u.stmt.Args[1])
	if loop == nil || u.result || !m.is(types.PackageVar) && !m.is(types.FieldVar) && m.node.Pos() > loop.Pos {
		return "has a group read outside a loop over the keys"
	}
	if u.typ == nil || !g.canConvertTo(ir.ElemOf(u.typ), u.pos) || u.name == library.OpLookup && isNamed(ir.ElemOf(u.typ)) {
		return "is needed as a real map"
	}
	i := slices.IndexFunc(w.visits, func(v *visit) bool { return v.loop == loop.Node && v.m == m && v.over == nil })
	if i < 0 {
		i, w.visits = len(w.visits), append(w.visits, &visit{loop: loop.Node.(*ast.RangeStmt), m: m})
	}
	v := w.visits[i]
	v.reads = append(v.reads, u)
	v.shared = v.shared || len(v.reads) > 1 || fn != u.fn || g.Graph(fn).LoopOf(u.stmt) != loop
	if v.shared && (!g.keepsName(m, v.loop) || !g.canConvertTo(ir.ElemOf(m.typ), v.loop.Body.Pos()) ||
		slices.ContainsFunc(v.reads, func(u *use) bool { return u.name == library.OpLookup })) {
		return "has a group read more than once"
	}
	return ""
}

// checkVisits returns why the script could tell that the groups which it reads are copies, or would be slow for it, or "".
func (g *graph) checkVisits(w *groups) (reason string) {
	memory, adding := g.memoryOf(w)
	change, changes := g.findChange(memory, adding)
	address, compares := g.TellsFromCopy(memory)
	reading := 0
	for _, v := range w.visits {
		if v.over != nil && isBlank(v.loop.Value) {
			continue
		}
		loop, at := g.ranges[v.loop], g.at(v.loop.Pos())
		replaces := func(in *input) bool {
			return script.Holds(v.loop, in.pos) || v.m.isShared() && g.AnyFollows(in.sites, loop)
		}
		switch reading++; {
		case !g.Once(loop):
			return fmt.Sprintf("the loop at %s may read each group many times", at)
		case slices.ContainsFunc(w.adds, func(a *use) bool { return g.AnyFollows(a.sites, loop) }):
			return fmt.Sprintf("groups are appended to after the loop at %s begins to read them", at)
		case slices.ContainsFunc(v.m.inputs, replaces):
			return fmt.Sprintf("%s may be replaced during the loop at %s", v.m.name(), at)
		case len(loop) == 1 && !g.Distinct(loop[0], changes || compares):
			return fmt.Sprintf("the keys in the loop at %s are not known to differ", at)
		case changes && reading > 1:
			return fmt.Sprintf("a group is changed at %s, and another read could see that", g.at(g.Points.Pos(change)))
		case compares && reading > 1:
			return fmt.Sprintf("the address that is taken at %s may be compared with one from another read", g.at(g.Points.Pos(address)))
		}
	}
	return ""
}

// keepsName reports whether s is a variable that can be named at the top of the loop's body.
func (g *graph) keepsName(s *slot, loop *ast.RangeStmt) bool {
	return s.object != nil && g.From(s.pkg.Types).Finds(s.object, loop.Body.Lbrace)
}

// memoryOf returns the elements of the groups, and the appends that add to them.
func (g *graph) memoryOf(w *groups) (memory []pointsto.Access, adding []*ir.Stmt) {
	for _, a := range w.adds {
		for _, s := range a.sites {
			grow := g.Graph(s.Frame.Func).Def(s.Stmt.Args[2])
			memory, adding = append(memory, g.Points.Own(site{Frame: s.Frame, Stmt: grow}).Writes...), append(adding, grow)
		}
	}
	return memory, adding
}

// findChange returns a statement, other than an add, that may write to a group.
func (g *graph) findChange(memory []pointsto.Access, adding []*ir.Stmt) (site, bool) {
	for _, s := range g.Writers(memory) {
		if !slices.Contains(adding, s.Stmt) {
			return s, true
		}
	}
	return site{}, false
}
