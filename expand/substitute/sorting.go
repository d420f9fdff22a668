package substitute

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/sorts"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A list or a table is sorted by the keys of the comparator. The runtime is given the script's own statement as well, for when
// they fail or are not needed. That keeps its text, because a real slice hides the variable there.
//
//	sort.Slice(rows, less)        rows = rows.Sort(keys, func(rows []row) { sort.Slice(rows, less) })

// sortOf returns the sort, a statement of its own, that s is or converts the slice for. Otherwise it returns nil.
func (g *graph) sortOf(fn *ir.Func, s *ir.Stmt) *ir.Stmt {
	if s.Op == ir.Convert {
		s = g.soleUse(fn, s)
	}
	if s == nil {
		return nil
	}
	statement, _ := s.Source.(*ast.ExprStmt)
	if _, ok := library.SortOf(s); !ok || statement == nil || statement.X != s.Node {
		return nil
	}
	return s
}

func sortName(call *ir.Stmt) string {
	if sort, _ := library.SortOf(call); sort.Stable {
		return library.OpStable
	}
	return library.OpSort
}

func isSort(u *use) bool { return u.name == library.OpSort || u.name == library.OpStable }

// detach takes out the uses of the variable that the statement of the sort u has, other than u. It fails, and completes
// "the comparator", if there are no keys or if one of the given uses would see the rows while they are being sorted.
func (g *graph) detach(u *use, variable *slot, from int64, uses []*use) (why string) {
	call := g.sortOf(u.fn, u.stmt)
	if _, why := sorts.Detached(g.Facts, g.Script.Edit(), u.fn, call, variable.object, from); why != "" {
		return why
	}
	for _, v := range uses {
		inside := script.Holds(call.Source, v.pos)
		runs := slices.ContainsFunc(v.sites, func(s site) bool {
			return slices.ContainsFunc(g.sitesOf(u.fn, call), func(sort site) bool { return g.During(s, sort) })
		})
		if inside && v != u && v.from != variable || runs && !inside {
			return "looks at " + v.from.name()
		}
	}
	variable.uses = filter(variable.uses, func(v *use) bool { return v == u || !script.Holds(call.Source, v.pos) })
	if variable.captures = filter(variable.captures, func(closure *ir.Stmt) bool { return !script.Holds(call.Source, closure.Pos) }); len(variable.captures) == 0 {
		variable.captures = nil
	}
	return ""
}

// findSorts names the uses that sort a list, if they can do so without collecting it.
func (g *graph) findSorts(lists []*slot) {
	for _, s := range lists {
		if g.options.Cluster || isNamed(s.typ) || !s.is(types.LocalVar) && !s.is(types.ParamVar) && !s.is(types.PackageVar) {
			continue
		}
		for _, u := range s.uses {
			call := g.sortOf(u.fn, u.stmt)
			if call == nil || u.result || u.into != nil || u.obstacle != "" || len(u.sites) != 1 || g.Recurs(u.sites[0]) {
				continue
			}
			// The variable gets its new list only if the sort returns, so nothing may look at it after a panic.
			moved := g.Points.Effects(site{Frame: u.sites[0].Frame, Stmt: call}).Writes
			seen := g.Deferred.Recovers || g.Points.Overlaps(g.Deferred.Reads, moved)
			if _, list := g.listed(call.Source); !seen && holding(list, call.Pos) == call.Source && g.detach(u, s, 0, usesOf(lists)) == "" {
				u.name, u.node = sortName(call), call.Source
			}
		}
	}
}

// gainsBySorting reports whether the list that u sorts is passed over afterwards, and is not collected anyway.
func (g *graph) gainsBySorting(u *use) bool {
	later := filter(u.from.uses, func(v *use) bool { return g.AnyFollows(v.sites, u.sites) })
	return u.from.cut == nil && !slices.ContainsFunc(later, (*use).collects) && slices.ContainsFunc(later, func(v *use) bool {
		return v.name == library.OpRange || v.passes() && !v.selfAppend
	})
}

// sort writes the call for a sort of a variable from an index on. Before and first precede the call and its keys.
func (w *writer) sort(u *use, variable *slot, from int64, before, first string) {
	keys, _ := sorts.Detached(w.Facts, w.editor, u.fn, w.sortOf(u.fn, u.stmt), variable.object, from)
	name, pos := variable.name(), u.node.Pos()
	w.insert(pos, "%s%s.%s(%s%s, func(%s %s) {\n", before, name, u.form.Operations[u.name].Method, first, keys, name, w.spell(variable.typ, pos))
	w.insert(u.node.End(), "\n})")
}
