package relocate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/script"
)

// showsPath finds a call that may see the import path of a displaced package. A type's name has only its package's name, but
// that of a generic type has the paths of its arguments, and some functions ask for the path itself.
func showsPath(loaded *script.Program, displaced []string) *Obstacle {
	isDisplaced := func(t *types.Named) bool {
		return t.Obj().Pkg() != nil && slices.Contains(displaced, t.Obj().Pkg().Path())
	}
	spellsPath := func(t *types.Named) bool {
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), func(arg types.Type) bool { return mentions(arg, false, isDisplaced) })
	}
	for _, pkg := range loaded.Packages {
		for _, file := range pkg.Files {
			for n := range ast.Preorder(file.Syntax) {
				call, ok := n.(*ast.CallExpr)
				if !ok {
					continue
				}
				callee, ok := typeutil.Callee(pkg.Info, call).(*types.Func)
				if !ok || callee.Pkg() == nil || loaded.Package(callee.Pkg().Path()) != nil {
					continue
				}
				shows, params := library.PackagePath.Names(callee), callee.Signature().Params()
				for i, arg := range call.Args {
					t, param := pkg.Info.TypeOf(arg), params.At(min(i, params.Len()-1)).Type()
					if list, ok := param.(*types.Slice); ok && callee.Signature().Variadic() {
						param = list.Elem()
					}
					if library.RegisterGob.Names(callee) {
						named, _ := types.Unalias(t).(*types.Named)
						shows = types.IsInterface(t) || named != nil && isDisplaced(named)
					}
					reflected, _ := types.Unalias(param).(*types.Interface)
					shows = shows || reflected != nil && reflected.Empty() && mentions(t, true, spellsPath)
				}
				if shows {
					return &Obstacle{call.Pos(), fmt.Sprintf("%s might show another import path", library.Spell(callee))}
				}
			}
		}
	}
	return nil
}

// mentions reports whether a type is spelt with a named one that passes the test or, if deep, is defined by one.
func mentions(t types.Type, deep bool, test func(*types.Named) bool) bool {
	var seen typeutil.Map
	var visit func(t types.Type) bool
	visit = func(t types.Type) bool {
		if seen.Set(t, true) != nil {
			return false
		}
		switch t := types.Unalias(t).(type) {
		case *types.Named:
			return test(t) || slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), visit) || deep && visit(t.Underlying())
		case *types.Struct:
			return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return visit(f.Type()) })
		case *types.Map:
			return visit(t.Key()) || visit(t.Elem())
		case interface{ Elem() types.Type }:
			return visit(t.Elem())
		}
		return false
	}
	return visit(t)
}
