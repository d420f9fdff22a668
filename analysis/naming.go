package analysis

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/script"
)

// Naming answers what code that is written in one package can spell.
type Naming struct {
	*lower.Program
	pkg *types.Package
}

// From returns what can be named at the top level of a package.
func (f *Facts) From(pkg *types.Package) Naming { return Naming{f.Program, pkg} }

// CanCopy reports whether the body of fn can be written out again there.
func (c Naming) CanCopy(fn *ir.Func) bool {
	return c.Owns(fn.Package) && !fn.HasDefer && !fn.HasGoto && c.canEmitFunc(fn)
}

func (c Naming) canEmitFunc(fn *ir.Func) bool {
	return !slices.ContainsFunc(fn.Params, func(v *ir.Var) bool { return !c.CanName(v.Typ) }) &&
		!slices.ContainsFunc(fn.Results, func(t types.Type) bool { return !c.CanName(t) }) &&
		!ir.Any(fn.Body, func(s *ir.Stmt) bool { return !c.CanEmit(s) })
}

// CanEmit reports whether s, apart from the statements nested in it, can be written out again there.
func (c Naming) CanEmit(s *ir.Stmt) bool {
	if s.Mode != ir.Now || s.IsBuiltin(ir.Select, ir.Unknown, "recover") || s.Method != nil && !c.Sees(s.Method) {
		return false
	}
	if s.Op == ir.Closure && (s.Func.HasDefer || s.Func.HasGoto || !c.canEmitFunc(s.Func)) {
		return false
	}
	if s.Place != nil && slices.ContainsFunc(s.Place.Path, func(step ir.Step) bool { return step.Field != nil && !c.Sees(step.Field) }) {
		return false
	}
	if s.Op == ir.Literal {
		if t, ok := s.Dst[0].Typ.Underlying().(*types.Struct); ok && slices.ContainsFunc(s.Keys, func(i int) bool { return !c.Sees(t.Field(i)) }) {
			return false
		}
	}
	for _, operand := range s.Operands() {
		switch v := (*operand).(type) {
		case *ir.Var:
			if v.Global && !c.Sees(v.Object) {
				return false
			}
		case *ir.FuncRef:
			if !c.Sees(v.Object) || slices.ContainsFunc(v.TypeArgs, func(t types.Type) bool { return !c.CanName(t) }) {
				return false
			}
		}
	}
	return true
}

// Sees reports whether the name of an object may be written there.
func (c Naming) Sees(object types.Object) bool {
	pkg := object.Pkg()
	return pkg == nil || pkg == c.pkg || object.Exported() && pkg != c.Script.Main.Types &&
		(object.Parent() == nil || script.MayImport(c.pkg, pkg.Path())) // A field or method needs no import.
}

// Finds reports whether the name of an object, written at pos, means that object. With no pos, that is the package's top level.
func (c Naming) Finds(object types.Object, pos token.Pos) bool {
	return c.Lookup(object.Name(), pos) == object
}

// Lookup returns what a name means at pos, or nil.
func (c Naming) Lookup(name string, pos token.Pos) types.Object {
	_, found := cmp.Or(c.pkg.Scope().Innermost(pos), c.pkg.Scope()).LookupParent(name, pos)
	return found
}

// CanRefer reports whether a predeclared name, or one that a scope declares, can be written at pos: as it is, or after its package's.
func (c Naming) CanRefer(object types.Object, pos token.Pos) bool {
	if pkg := object.Pkg(); pkg != nil && pkg != c.pkg {
		return object.Parent() == pkg.Scope() && c.Sees(object)
	}
	return c.Finds(object, pos)
}

// IsLocalType reports whether an object is a type that one of the package's functions declares.
func (c Naming) IsLocalType(object types.Object) bool {
	_, isType := object.(*types.TypeName)
	return isType && object.Pkg() == c.pkg && object.Parent() != nil && object.Parent() != c.pkg.Scope()
}

// CanHoist reports whether a local type can be declared at the top level instead, and no name then change its meaning.
func (c Naming) CanHoist(local types.Object) bool {
	name := local.Name()
	if generic, ok := local.Type().(interface{ TypeParams() *types.TypeParamList }); !ok || generic.TypeParams().Len() > 0 {
		return false
	}
	for file := range c.pkg.Scope().Children() {
		if file.Lookup(name) != nil {
			return false
		}
	}
	_, uncovered := local.Parent().Parent().LookupParent(name, local.Pos())
	return uncovered == nil && c.Lookup(name, token.NoPos) == nil
}

// CanNameAt reports whether t can be written at pos just as types.TypeString gives it: no name in it is hidden there.
func (c Naming) CanNameAt(t types.Type, pos token.Pos) bool {
	return c.canName(t, false, func(object types.Object) bool { return c.CanRefer(object, pos) })
}

// CanName reports whether t can be written at the top level, without its aliases, once any local types in it have been moved there.
func (c Naming) CanName(t types.Type) bool {
	return c.canName(t, true, func(object types.Object) bool {
		_, generic := object.Type().(*types.TypeParam)
		return c.Sees(object) && object.Parent() != nil && !generic
	})
}

// canName reports whether all the names in t will do, and whether its fields and methods can be seen.
func (c Naming) canName(t types.Type, unalias bool, willDo func(types.Object) bool) bool {
	if unalias {
		t = types.Unalias(t)
	}
	var parts []types.Type
	ok := true
	member := func(object types.Object) { parts, ok = append(parts, object.Type()), ok && c.Sees(object) }
	switch t := t.(type) {
	case *types.Basic:
		return types.Universe.Lookup(t.Name()) != nil && willDo(types.Universe.Lookup(t.Name()))
	case *types.TypeParam:
		return willDo(t.Obj())
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		parts, ok = slices.Collect(t.TypeArgs().Types()), willDo(t.Obj())
	case *types.Struct:
		for field := range t.Fields() {
			member(field)
		}
	case *types.Interface:
		parts = slices.Collect(t.EmbeddedTypes())
		for method := range t.ExplicitMethods() {
			member(method)
		}
	default:
		parts = slices.Concat(PartsOf(t), passedBy(t))
	}
	return ok && !slices.ContainsFunc(parts, func(part types.Type) bool { return !c.canName(part, unalias, willDo) })
}
