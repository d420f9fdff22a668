package substitute

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// hasRows reports whether the elements of s are, in every instance, worth spilling: all that they hold is numbers, strings
// and times, or in a struct a pointer to one, which is how a described source keeps a missing value.
// Bytes are text, not rows.
func (g *graph) hasRows(s *slot) bool {
	return !slices.ContainsFunc(s.instances, func(t types.Type) bool {
		row := rowOf(t)
		return ir.IsPointer(row) || !g.isValue(row) || types.Identical(row.Underlying(), types.Typ[types.Byte])
	})
}

func (g *graph) isValue(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return g.isValue(u.Elem())
	case *types.Struct:
		return library.Time.IsType(t) || !slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return !g.isValue(f.Type()) })
	case *types.Pointer: // If nothing changes what it points to, later passes can treat that as a part of the row.
		_, isBasic := u.Elem().Underlying().(*types.Basic)
		return (isBasic || library.Time.IsType(u.Elem())) && !g.UsageOf(u).Changed
	}
	return !ir.IsReference(t)
}

// mayCopy reports whether t, a part of a row, is a time or a pointer that the script cannot tell from an equal one.
func (g *graph) mayCopy(t, row types.Type) bool {
	if !ir.IsPointer(t) {
		return library.Time.IsType(t) && g.IgnoresZoneAddresses()
	}
	elem := ir.ElemOf(t)
	return (isPlain(elem) || ir.IsString(elem) || g.mayCopy(elem, row) && !ir.IsPointer(elem)) &&
		!isNamed(t) && !g.UsageOf(row).Inspected && !g.UsageOf(t).Compared
}

func isPlain(t types.Type) bool {
	return !ir.Holds(t, func(t types.Type) bool { return ir.IsString(t) || ir.IsReference(t) })
}

func isNamed(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.Named)
	return ok
}

// canTakeApart reports whether code at the top of a package can name the struct t and reach all its parts.
func (g *graph) canTakeApart(pkg *types.Package, t types.Type) bool {
	naming := g.From(pkg)
	var closed func(types.Type) bool
	closed = func(t types.Type) bool {
		s, isStruct := t.Underlying().(*types.Struct)
		if !isStruct {
			_, isArray := t.Underlying().(*types.Array)
			return isArray
		}
		return slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool {
			return f.Name() == "_" || !naming.Sees(f) || !isPlain(f.Type()) && !library.Time.IsType(f.Type()) && closed(f.Type())
		})
	}
	return naming.CanNameAt(t, token.NoPos) && !closed(t)
}

// usedFields returns the fields of the rows of s that the script can see, and whether that is all of them.
// It returns none and true if the rows cannot be coded field by field.
func (g *graph) usedFields(s *slot) (used []*types.Var, all bool) {
	t := rowOf(s.typ)
	row, ok := t.Underlying().(*types.Struct)
	if !ok || library.Time.IsType(t) || s.meetsGenerics() || !g.canTakeApart(s.pkg.Types, t) {
		return nil, true
	}
	use := g.FieldsUsed(t)
	used = filter(slices.Collect(row.Fields()), use.Reads)
	return used, len(used) == row.NumFields()
}

// meetsGenerics reports whether the value of s may be in a slot whose text serves several types of row. That can spell
// only the codec which serves them all.
func (s *slot) meetsGenerics() bool {
	return slices.ContainsFunc(s.web, func(t *slot) bool {
		return slices.ContainsFunc(t.instances, func(instance types.Type) bool { return !types.Identical(rowOf(instance), rowOf(t.typ)) })
	})
}
