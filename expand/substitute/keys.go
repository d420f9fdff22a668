package substitute

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// isDistinct reports whether a loop over e meets no key twice. If that need not be exact, a slice of such keys will
// do, though it could reach into spare capacity. The objects in seen are being asked about already.
func (g *graph) isDistinct(e ast.Expr, exact bool, seen []types.Object) bool {
	e = ast.Unparen(e)
	if t := g.info.TypeOf(e); ir.IsMap(t) || ir.Is(t, types.IsInteger) {
		return true
	}
	if slice, ok := e.(*ast.SliceExpr); ok {
		return !exact && g.isDistinct(slice.X, exact, seen)
	}
	if v := g.variable(e); v != nil {
		return slices.Contains(seen, types.Object(v)) || g.holdsDistinct(v, exact, append(seen, v))
	}
	call, fn := g.callee(e)
	switch {
	case fn == nil || slices.Contains(seen, types.Object(fn)):
		return false
	case library.MapKeys.Names(fn):
		return true
	case library.Gathers(fn):
		return g.isDistinct(call.Args[0], exact, seen)
	}
	decl := g.funcs[fn.Origin()]
	return decl != nil && !holds(decl.Body, func(*ast.DeferStmt) bool { return true }) && !holds(decl.Body, func(s *ast.ReturnStmt) bool {
		return g.function(s) == decl && (len(s.Results) != 1 || !g.isDistinct(s.Results[0], exact, append(seen, fn)))
	})
}

// holdsDistinct reports whether a local slice only ever holds different keys, in whatever order.
func (g *graph) holdsDistinct(v *types.Var, exact bool, seen []types.Object) bool {
	i := slices.IndexFunc(g.nodes, func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && g.info.Defs[id] == v
	})
	if v.Kind() != types.LocalVar || i < 0 || !ir.IsSlice(v.Type()) || hasGoto(g.function(g.nodes[i])) {
		return false
	}
	declared := g.nodes[i].(*ast.Ident)
	gathered, filled := 0, false
	for _, id := range append([]*ast.Ident{declared}, g.mentions[v]...) {
		if id != declared && !g.isTarget(id) {
			if !g.keepsDistinct(id, exact) {
				return false
			}
			continue
		}
		value, known := g.valueOf(id)
		switch call := g.builtin(value, "append"); {
		case !known:
			return false
		case value == nil || g.isEmpty(value):
		case call != nil && g.gathersKeys(call, declared):
			gathered++
		case g.isDistinct(value, exact, seen):
			_, shortened := value.(*ast.SliceExpr)
			filled = filled || !shortened
		default:
			return false
		}
	}
	return gathered == 0 || gathered == 1 && !filled
}

// valueOf returns what is assigned to id: nil for the zero value.
func (g *graph) valueOf(id *ast.Ident) (value ast.Expr, known bool) {
	switch parent := g.parents[id].(type) {
	case *ast.ValueSpec:
		if len(parent.Values) == len(parent.Names) {
			return ast.Unparen(parent.Values[slices.Index(parent.Names, id)]), true
		}
		return nil, parent.Values == nil
	case *ast.AssignStmt:
		if len(parent.Lhs) == len(parent.Rhs) {
			return ast.Unparen(parent.Rhs[slices.Index(parent.Lhs, ast.Expr(id))]), true
		}
	}
	return nil, false
}

// gathersKeys reports whether call appends the key of a loop over a map, in a loop that runs once in the life of the
// declared variable and does not change any map.
func (g *graph) gathersKeys(call *ast.CallExpr, declared *ast.Ident) bool {
	if len(call.Args) != 2 || call.Ellipsis.IsValid() || g.variable(call.Args[0]) != g.variable(declared) {
		return false
	}
	loop := g.keyLoop(call.Args[1])
	if loop == nil || g.loop(call) != loop || !ir.IsMap(g.info.TypeOf(loop.X)) || within(declared, loop) ||
		g.loop(loop) != g.loop(declared) || g.function(loop) != g.function(declared) {
		return false
	}
	// A key that is deleted and put back may come twice.
	return !slices.ContainsFunc(g.byNode[loop], func(s site) bool {
		return ir.Any(s.Stmt.Body, func(t *ir.Stmt) bool {
			return g.Overlaps(g.Own(s).Reads, g.Effects(site{Frame: s.Frame, Stmt: t}).Writes)
		})
	})
}

// keepsDistinct reports whether this read of a slice can at most reorder it.
func (g *graph) keepsDistinct(id *ast.Ident, exact bool) bool {
	whole, parent := g.context(id)
	switch parent := parent.(type) {
	case *ast.RangeStmt:
		return true
	case *ast.ReturnStmt:
		return !g.isShared(g.variable(id)) || g.isOnlyCompared(g.variable(id))
	case *ast.SliceExpr:
		return !exact
	case *ast.IndexExpr:
		return !g.isModified(parent)
	case *ast.CallExpr:
		if g.builtin(parent, "len") != nil {
			return true
		}
		if g.builtin(parent, "append") != nil {
			_, outer := g.context(parent)
			assign, ok := outer.(*ast.AssignStmt)
			return parent.Args[0] != whole || ok && len(assign.Lhs) == 1 && g.variable(assign.Lhs[0]) == g.variable(id)
		}
		if _, fn := g.callee(parent); fn != nil {
			if library.Permutes(fn) {
				return !exact || !g.isRangedAround(parent, g.variable(id))
			}
			f := library.Describe(fn, "")
			return f != nil && f.Writes|f.Uses|f.Fills == 0 && !f.May(library.Keeps) &&
				(f.Is(library.Fresh) || ir.IsString(g.info.TypeOf(parent)))
		}
	}
	return false
}

// isOnlyCompared reports whether every closure that captures v is an argument of a call that sorts.
func (g *graph) isOnlyCompared(v *types.Var) bool {
	return !slices.ContainsFunc(g.mentions[v], func(id *ast.Ident) bool {
		_, fn := g.callee(g.parents[g.function(id)])
		return g.isCaptured(id) && !library.Permutes(fn)
	})
}

// isRangedAround reports whether n may run during a loop over v. Reordering v then could bring a key round again.
func (g *graph) isRangedAround(n ast.Node, v *types.Var) bool {
	return g.function(n).Pos() > v.Pos() || slices.ContainsFunc(g.mentions[v], func(id *ast.Ident) bool {
		_, parent := g.context(id)
		loop, ok := parent.(*ast.RangeStmt)
		return ok && within(n, loop)
	})
}

// isModified reports whether the element e, or a part of it, may be written through this mention.
func (g *graph) isModified(e ast.Expr) bool {
	whole, parent := g.context(e)
	switch parent := parent.(type) {
	case *ast.SelectorExpr:
		if sel := g.info.Selections[parent]; sel.Kind() != types.FieldVal {
			return isPointer(sel.Obj().(*types.Func).Signature().Recv().Type())
		}
		return g.isModified(parent)
	case *ast.IndexExpr:
		return parent.X == whole && g.isModified(parent)
	case *ast.SliceExpr:
		return parent.X == whole && !ir.IsString(g.info.TypeOf(e))
	}
	return g.isTarget(e) || g.isAddressed(e)
}
