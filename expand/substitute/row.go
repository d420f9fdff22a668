package substitute

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// isRow reports whether values of type t are worth spilling: all that they hold is numbers, strings and times, or
// in a struct a pointer to one, which is how a described source keeps a missing value.
// Bytes are text, not rows.
func (g *graph) isRow(t types.Type) bool {
	return !isPointer(t) && g.isValue(t) && !types.Identical(t.Underlying(), types.Typ[types.Byte])
}

func (g *graph) isValue(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return g.isValue(u.Elem())
	case *types.Struct:
		return library.Time.IsType(t) || !slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return !g.isValue(f.Type()) })
	case *types.Pointer:
		_, isBasic := u.Elem().Underlying().(*types.Basic)
		return (isBasic || library.Time.IsType(u.Elem())) && g.isConstant(u)
	}
	return !ir.IsReference(t)
}

// isConstant reports whether the user's code never makes a pointer of this type, writes through one, or lets one go
// where it cannot be followed. Later phases can then treat what it points to as a part of the row.
func (g *graph) isConstant(pointer *types.Pointer) bool {
	is := func(v ir.Value) bool { return v != nil && types.Identical(v.Type().Underlying(), pointer) }
	isCell := func(v ir.Value) bool { register, ok := v.(*ir.Var); return ok && register.Cell }
	for at := range g.Sites() {
		s := at.Stmt
		if _, file := g.program.FileOf(s.Pos); file != nil && file.Added {
			continue
		}
		switch {
		case s.Op == ir.Store && s.Place.Kind == ir.Deref && is(s.Place.Root) && !isCell(s.Place.Root),
			s.Op == ir.Addr && is(s.Dst[0]),
			s.Op != ir.Closure && slices.ContainsFunc(s.Args, func(v ir.Value) bool { return is(v) && isCell(v) }),
			(s.Op == ir.Convert || s.Op == ir.Call && at.Callees() == nil) && slices.ContainsFunc(s.Args, is):
			return false
		}
	}
	return true
}

// hasIdentity reports whether the script could tell a pointer in a row from a pointer to a copy.
func (g *graph) hasIdentity(pointer, row types.Type) bool {
	has := func(v ir.Value) bool {
		return v != nil && ir.Holds(v.Type(), func(t types.Type) bool { return types.Identical(t.Underlying(), pointer.Underlying()) })
	}
	if _, unnamed := types.Unalias(pointer).(*types.Pointer); !unnamed || g.isSeenWhole(row.Underlying().(*types.Struct)) {
		return true
	}
	for at := range g.Sites() {
		switch s := at.Stmt; s.Op {
		case ir.Binary:
			if has(s.Args[0]) && !ir.IsZero(s.Args[0]) && !ir.IsZero(s.Args[1]) {
				return true
			}
		case ir.Lookup, ir.Update:
			if has(s.Args[1]) {
				return true
			}
		}
	}
	return false
}

func isPlain(t types.Type) bool {
	return !ir.Holds(t, func(t types.Type) bool { return ir.IsString(t) || ir.IsReference(t) })
}

// canTakeApart reports whether code at the top of the package can name t and reach all its parts.
func (g *graph) canTakeApart(t types.Type) bool {
	var open func(types.Type) bool
	open = func(t types.Type) bool {
		if isPlain(t) || library.Time.IsType(t) {
			return true
		}
		s, isStruct := t.Underlying().(*types.Struct)
		if !isStruct {
			_, isArray := t.Underlying().(*types.Array)
			return !isArray
		}
		return !slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool {
			return f.Name() == "_" || !f.Exported() && f.Pkg() != g.pkg.Types || !open(f.Type())
		})
	}
	if s, ok := t.Underlying().(*types.Struct); ok && isPlain(t) {
		for f := range s.Fields() {
			if f.Name() == "_" || !f.Exported() && f.Pkg() != g.pkg.Types {
				return false
			}
		}
	}
	return g.canSpell(t, token.NoPos) && open(t)
}

// usedFields returns the fields of a struct that the script can see, and whether that is all of them.
func (g *graph) usedFields(t types.Type) (used []*types.Var, all bool) {
	s, ok := t.Underlying().(*types.Struct)
	if !ok || library.Time.IsType(t) || !g.canTakeApart(t) {
		return nil, true
	}
	fields := slices.Collect(s.Fields())
	if g.isSeenWhole(s) || g.isSpeltAgain(s) {
		return fields, true
	}
	used = slices.DeleteFunc(fields, func(f *types.Var) bool { return !g.isRead(f) })
	return used, len(used) == s.NumFields()
}

// isSpeltAgain reports whether the user has written another struct type like row. Values may pass between the two with no
// conversion, and then be read by the other's fields.
func (g *graph) isSpeltAgain(row *types.Struct) bool {
	return slices.ContainsFunc(g.program.Packages, func(pkg *script.Package) bool {
		return pkg.Own && slices.ContainsFunc(pkg.Files, func(file *script.File) bool {
			return !file.Added && holds(file.Syntax, func(n *ast.StructType) bool {
				other, ok := pkg.Info.TypeOf(n).(*types.Struct)
				return ok && other != row && types.Identical(other, row)
			})
		})
	})
}

func (g *graph) isRead(field *types.Var) bool {
	isField := func(step ir.Step) bool { return step.Field != nil && step.Field.Pos() == field.Pos() }
	for s := range g.Sites() {
		if p := s.Stmt.Place; p != nil && s.Stmt.Op != ir.Store && slices.ContainsFunc(p.Path, isField) {
			return true
		}
	}
	// The syntax has the last word, in case the lowering has left a selection out.
	return slices.ContainsFunc(g.mentions[field], func(id *ast.Ident) bool {
		x, isSelected := g.parents[id].(*ast.SelectorExpr)
		return isSelected && !g.isTarget(x)
	})
}

// isSeenWhole reports whether a value that leads to the struct is compared, converted, or given to code that has no
// source, any of which may look at all its fields.
func (g *graph) isSeenWhole(row *types.Struct) bool {
	leads := func(v ir.Value) bool { return v != nil && leadsTo(v.Type(), row, map[types.Type]bool{}) }
	for at := range g.Sites() {
		switch s := at.Stmt; s.Op {
		case ir.Binary:
			if leads(s.Args[0]) && !ir.IsReference(s.Args[0].Type()) {
				return true
			}
		case ir.Convert:
			if leads(s.Args[0]) && !g.isOnlySorted(at) {
				return true
			}
		case ir.Lookup, ir.Update:
			if leads(s.Args[1]) {
				return true
			}
		case ir.Literal:
			if m, ok := s.Dst[0].Typ.Underlying().(*types.Map); ok && leads(ir.Zero(m.Key())) {
				return true
			}
		case ir.Call, ir.Bind:
			ref, _ := s.Callee.(*ir.FuncRef)
			hasSource := ref != nil && library.Of(s) == nil && g.Program.Func(ref) != nil || ref == nil && at.Library() == nil && g.Own(at).Opaque.Stmt == nil
			// Sorting moves rows, and the runtime fills them, without looking inside.
			isBlind := ref != nil && (library.Permutes(ref.Object) || strings.HasPrefix(ref.Object.Pkg().Path(), library.Runtime))
			if !hasSource && !isBlind && slices.ContainsFunc(s.Args, leads) {
				return true
			}
		}
	}
	return false
}

// isOnlySorted reports whether the result of a conversion is just passed to a function that sorts it.
func (g *graph) isOnlySorted(at site) bool {
	v := at.Stmt.Dst[0]
	return v.Object == nil && !slices.ContainsFunc(g.flow(at).Uses[v], func(s *ir.Stmt) bool {
		ref, ok := s.Callee.(*ir.FuncRef)
		return !ok || !library.Permutes(ref.Object)
	})
}

func leadsTo(t types.Type, row *types.Struct, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	var parts []types.Type
	switch u := t.Underlying().(type) {
	case *types.Struct:
		if types.IdenticalIgnoreTags(u, row) {
			return true
		}
		for f := range u.Fields() {
			parts = append(parts, f.Type())
		}
	case *types.Map:
		parts = []types.Type{u.Key(), u.Elem()}
	case *types.Signature:
		for v := range u.Params().Variables() {
			parts = append(parts, v.Type())
		}
		for v := range u.Results().Variables() {
			parts = append(parts, v.Type())
		}
	case interface{ Elem() types.Type }:
		parts = []types.Type{u.Elem()}
	}
	return slices.ContainsFunc(parts, func(t types.Type) bool { return leadsTo(t, row, seen) })
}
