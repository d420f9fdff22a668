package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// HidesCapacity reports whether the script cannot tell by what steps its slices of a struct type grow, which depends
// on the struct's size. If it may, pos is where. There are three ways to tell:
//
//  1. Call cap.
//  2. Slice beyond the length of an array whose size was rounded up.
//  3. Grow a slice while something else refers to its array. A later write shows whether the two still share it.
//
// The third is ruled out if every append puts its result back where its operand came from, and no statement that
// could leave a second reference to that array, a loan, can run before it.
func (f *Facts) HidesCapacity(row *types.Struct) (pos token.Pos, hides bool) {
	c := &capacity{Facts: f, row: row, loans: map[*pointsto.Object][]pointsto.Site{}}
	if f.Unsafe != nil {
		return f.Unsafe.Pos(), false
	}
	var growths []pointsto.Site
	for site := range f.Points.Sites() {
		at, s := c.at(site), site.Stmt
		switch {
		case s.IsBuiltin("cap") && c.isRows(s.Args[0].Type()),
			s.Op == ir.Slice && c.isRows(s.Args[0].Type()) && !at.staysWithin() && slices.ContainsFunc(at.arrays(s.Args[0]), rounded):
			return f.Points.Pos(site), false
		case !at.grows(s) || at.fresh(s.Args[0]):
		case at.putBack(s) == nil:
			return f.Points.Pos(site), false
		default:
			growths = append(growths, site)
		}
		at.noteLoans()
	}
	for _, site := range growths {
		at := c.at(site)
		renewals := at.renewals()
		precedes := func(loan pointsto.Site) bool {
			during := loan != site && site.Under(loan.Frame) == loan.Stmt // The loan is to a call, which grows the slice.
			return during && renewals == nil || f.Points.MayFollow(site, loan, renewals...)
		}
		for _, array := range at.arrays(site.Stmt.Args[0]) {
			if slices.ContainsFunc(c.loans[array], precedes) {
				return f.Points.Pos(site), false
			}
		}
	}
	return token.NoPos, true
}

type capacity struct {
	*Facts
	row   *types.Struct
	loans map[*pointsto.Object][]pointsto.Site
}

func (c *capacity) isRows(t types.Type) bool { return ir.IsSlice(t) && holds(ir.ElemOf(t), c.row) }

// A capacitySite is one statement, with the control flow of its function.
type capacitySite struct {
	*capacity
	pointsto.Site
	flow *ir.Graph
}

func (c *capacity) at(site pointsto.Site) capacitySite {
	return capacitySite{c, site, c.Graph(site.Frame.Func)}
}

// arrays returns the objects that the references in v point into.
func (at capacitySite) arrays(v ir.Value) (objects []*pointsto.Object) {
	for _, l := range at.Frame.PointsTo(v) {
		objects = append(objects, l.Object)
	}
	return objects
}

// rounded reports whether an array may be longer than its maker asked for.
func rounded(array *pointsto.Object) bool {
	s := array.Site.Stmt
	return s == nil || s.IsBuiltin("append") || s.Op != ir.Builtin && s.Op != ir.Literal && s.Op != ir.New && !callsRuntime(s)
}

// callsRuntime reports whether s loads a source. Its rows have no spare capacity, and nothing else refers to them.
func callsRuntime(s *ir.Stmt) bool {
	ref, ok := s.Callee.(*ir.FuncRef)
	return ok && s.Op == ir.Call && library.InRuntime(ref.Object)
}

// staysWithin reports whether the bounds of a slice expression are at most its operand's length.
func (at capacitySite) staysWithin() bool {
	var within func(bound ir.Value) bool
	within = func(bound ir.Value) bool {
		if n, ok := ir.IntOf(bound); ok || bound == nil {
			return n == 0
		}
		switch def := at.temporary(bound); {
		case def == nil:
		case def.IsBuiltin("len"):
			return at.same(def.Args[0], at.Stmt.Args[0])
		case def.IsBuiltin("min"):
			return slices.ContainsFunc(def.Args, within)
		case def.Op == ir.Binary && (def.Tok == token.SUB || def.Tok == token.QUO):
			n, _ := ir.IntOf(def.Args[1])
			return n > 0 && within(def.Args[0])
		}
		return false
	}
	return !slices.ContainsFunc(at.Stmt.Args[2:], func(bound ir.Value) bool { return !within(bound) })
}

// grows reports whether s is an append to a slice of rows, or a library's equivalent.
func (at capacitySite) grows(s *ir.Stmt) bool {
	if len(s.Args) == 0 || len(s.Dst) == 0 || !at.isRows(s.Args[0].Type()) {
		return false
	}
	return s.IsBuiltin("append") || slices.ContainsFunc(pointsto.Site{Frame: at.Frame, Stmt: s}.Library(), func(spec *library.Func) bool {
		return spec.Writes.Has(0) && (spec.May(library.Keeps) || spec.Sized != 0)
	})
}

// temporary returns the definition of v, if v is no variable of the script's and so lasts for one statement of it.
func (at capacitySite) temporary(v ir.Value) *ir.Stmt {
	if r, ok := v.(*ir.Var); ok && r.Name == "" {
		return at.flow.Def(r)
	}
	return nil
}

// fresh reports whether nothing but v refers to any array of rows that v leads to.
func (at capacitySite) fresh(v ir.Value) bool {
	r, isVar := v.(*ir.Var)
	if !isVar || !at.Points.HoldsReference(r.Typ) {
		return true
	}
	def := at.temporary(r)
	switch {
	case def == nil || len(at.flow.Uses[r]) > 1:
		return false
	case def.IsBuiltin("make") || callsRuntime(def):
		return true
	case def.Op == ir.Literal && at.isRows(r.Typ) || library.Of(def).Is(library.New) && at.isRows(r.Typ):
		return !at.nests()
	case def.Op == ir.Literal || def.Op == ir.New || def.Op == ir.Convert:
		return !slices.ContainsFunc(def.Args, func(arg ir.Value) bool { return !at.fresh(arg) })
	}
	return at.grows(def) && at.fresh(def.Args[0]) && !at.nests()
}

// nests reports whether a row can itself lead to rows.
func (c *capacity) nests() bool {
	return leadsTo(c.row, func(t types.Type) bool {
		return ir.IsReference(t) && (ir.ElemOf(t) == nil || holds(ir.ElemOf(t), c.row))
	})
}

// putBack returns the statement that puts the result of a growth where its first operand came from, or nil.
func (at capacitySite) putBack(growth *ir.Stmt) *ir.Stmt {
	uses := at.flow.Uses[growth.Dst[0]]
	if len(uses) != 1 {
		return nil
	}
	put, got := uses[0], at.temporary(growth.Args[0])
	if assignsSeveral(at.flow, put) {
		return nil
	}
	switch {
	case put.Op == ir.Copy && ir.Value(put.Dst[0]) == growth.Args[0],
		got != nil && got.Op == ir.Load && put.Op == ir.Store && at.samePlace(got, put),
		got != nil && got.Op == ir.Lookup && put.Op == ir.Update && at.same(got.Args[0], put.Args[0]) && at.same(got.Args[1], put.Args[1]):
		return put
	}
	return nil
}

// assignsSeveral reports whether another assignment is part of the same statement of the script, and might come between.
func assignsSeveral(flow *ir.Graph, put *ir.Stmt) bool {
	return slices.ContainsFunc(flow.Stmts, func(s *ir.Stmt) bool {
		return s != put && s.Source == put.Source && (s.Op == ir.Store || s.Op == ir.Update || s.Op == ir.Copy && s.Dst[0].Name != "")
	})
}

// same reports whether two operands of one statement of the script have the same value.
func (at capacitySite) same(x, y ir.Value) bool {
	return ir.Same(x, y) || at.SameValue(at.Frame.Func, []*pointsto.Frame{at.Frame}, x, y) && at.quiet(at.flow.Def(x).Source)
}

// samePlace reports whether a store goes where a load of the same statement of the script came from.
func (at capacitySite) samePlace(load, store *ir.Stmt) bool {
	return load.Place.Same(store.Place) ||
		at.SamePlace(at.Frame.Func, []*pointsto.Frame{at.Frame}, load.Place, store.Place) && at.quiet(load.Source)
}

// quiet reports whether the calls in a statement of the script, growths aside, change only what they allocate.
func (at capacitySite) quiet(source ast.Node) bool {
	return !slices.ContainsFunc(at.flow.Stmts, func(s *ir.Stmt) bool {
		return s.Source == source && (s.Op == ir.Call || s.IsBuiltin(ir.Receive, "copy")) && !at.grows(s) &&
			at.acts(pointsto.Site{Frame: at.Frame, Stmt: s})
	})
}

// noteLoans notes the arrays to which the statement may leave one more reference.
func (at capacitySite) noteLoans() {
	s := at.Stmt
	if s.Op == ir.Load || s.Op == ir.Lookup || s.Op == ir.Binary || s.IsBuiltin("len", "delete", "clear") || callsRuntime(s) {
		return // What is loaded is in a temporary, whose uses are judged in their turn.
	}
	operands := s.Args
	switch {
	case s.Op == ir.Addr:
		operands = []ir.Value{s.Place.Root}
	case s.Op == ir.Update || at.grows(s):
		operands = s.Args[1:]
	}
	// Builtins and libraries may copy the slices inside what they are given.
	deep := s.Op == ir.Builtin || len(at.Library()) > 0 || at.Points.Own(at.Site).Opaque.Stmt != nil
	for i, v := range operands {
		if v == nil || at.fresh(v) {
			continue
		}
		if def := at.temporary(v); def != nil && at.grows(def) && at.putBack(def) == s {
			continue
		}
		locs := at.Frame.PointsTo(v)
		if copied := s.IsBuiltin("copy") || s.IsBuiltin("append") && s.Spread && i == len(operands)-1; copied {
			var inside []*pointsto.Loc
			for _, l := range locs {
				inside = append(inside, at.Points.Contents(l)...)
			}
			locs = inside
		}
		if deep {
			locs = at.Points.Reach(locs)
		}
		for _, l := range locs {
			if loans := at.loans[l.Object]; len(loans) == 0 || loans[len(loans)-1] != at.Site {
				at.loans[l.Object] = append(loans, at.Site)
			}
		}
	}
}

// renewals returns the declaration of the variable that holds the slice which the statement grows, if that gives it
// fresh memory. A loan from before then is of another array.
func (at capacitySite) renewals() []pointsto.Site {
	holder, direct := at.Stmt.Args[0], true
	if got := at.temporary(holder); got != nil && got.Op == ir.Load {
		holder, direct = got.Place.Root, got.Place.Kind == ir.Local
	} else if got != nil && got.Op == ir.Lookup {
		holder, direct = got.Args[0], false
	}
	r, _ := holder.(*ir.Var)
	defs := at.flow.Defs[r]
	// A pointer or a map that is assigned again may come to be an older one, with no loan of the slice.
	if len(defs) == 0 || !direct && len(defs) > 1 || slices.Contains(at.Frame.Func.Params, r) {
		return nil
	}
	if first := defs[0]; (first.Op == ir.Copy || first.Op == ir.New) && at.fresh(first.Args[0]) && at.flow.Dominates(first, at.Stmt) {
		return []pointsto.Site{{Frame: at.Frame, Stmt: first}}
	}
	return nil
}
