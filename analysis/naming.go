package analysis

import (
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

// CanName reports whether t can be written there, once any local types in it have been moved there.
func (c Naming) CanName(t types.Type) bool {
	all := func(ts ...types.Type) bool {
		return !slices.ContainsFunc(ts, func(t types.Type) bool { return !c.CanName(t) })
	}
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return c.Sees(t.Obj()) && t.Obj().Parent() != nil && all(slices.Collect(t.TypeArgs().Types())...)
	case *types.Map:
		return all(t.Key(), t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !c.Sees(f) || !all(f.Type()) })
	case *types.Tuple:
		return !slices.ContainsFunc(slices.Collect(t.Variables()), func(v *types.Var) bool { return !all(v.Type()) })
	case *types.Signature:
		return all(t.Params(), t.Results())
	case *types.TypeParam:
		return false
	case interface{ Elem() types.Type }:
		return all(t.Elem())
	}
	return true
}
