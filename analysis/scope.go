package analysis

import (
	"go/token"
	"go/types"
	"slices"
)

// Finds reports whether the name of an object, written at pos, means that object. With no pos, that is the package's top level.
func (c Naming) Finds(object types.Object, pos token.Pos) bool {
	scope := c.pkg.Scope()
	if inner := scope.Innermost(pos); inner != nil {
		scope = inner
	}
	_, found := scope.LookupParent(object.Name(), pos)
	return found == object
}

// CanNameAt reports whether t can be written at pos just as types.TypeString gives it: no name in it is hidden there.
func (c Naming) CanNameAt(t types.Type, pos token.Pos) bool {
	all := func(ts ...types.Type) bool {
		return !slices.ContainsFunc(ts, func(t types.Type) bool { return !c.CanNameAt(t, pos) })
	}
	switch t := t.(type) {
	case *types.Basic:
		name := types.Universe.Lookup(t.Name())
		return name != nil && c.Finds(name, pos)
	case *types.TypeParam:
		return c.Finds(t.Obj(), pos)
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		imported := t.Obj().Pkg() != nil && t.Obj().Pkg() != c.pkg
		return (imported && c.Sees(t.Obj()) || !imported && c.Finds(t.Obj(), pos)) && all(slices.Collect(t.TypeArgs().Types())...)
	case *types.Map:
		return all(t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		return all(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !c.Sees(f) || !all(f.Type()) })
	}
	return false
}
