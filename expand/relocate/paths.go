package relocate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// showsPath finds a statement that may show the import path of a displaced package. A type's name has only its package's name, but
// that of a generic type has the paths of its arguments, as does a function's. And some functions ask for the path itself.
func showsPath(facts *analysis.Facts, displaced []string) *Obstacle {
	isDisplaced := func(t types.Type) bool {
		n, ok := types.Unalias(t).(*types.Named)
		return ok && n.Obj().Pkg() != nil && slices.Contains(displaced, n.Obj().Pkg().Path())
	}
	var harmless typeutil.Map
	spellsPath := func(t types.Type) bool {
		return mentions(t, true, &harmless, func(part types.Type) bool {
			n, ok := part.(*types.Named)
			return ok && slices.ContainsFunc(slices.Collect(n.TypeArgs().Types()), func(arg types.Type) bool { return mentions(arg, false, new(typeutil.Map), isDisplaced) })
		})
	}
	addsSource := named(facts.Script, func(object types.Object) bool { return object.Name() == library.AddSource }).IsValid()
	opened := openedInterfaces(facts)
	for site := range facts.Points.Sites() {
		s, what := site.Stmt, ""
		switch ref, _ := s.Callee.(*ir.FuncRef); {
		case s.Op == ir.Convert && types.IsInterface(s.Dst[0].Typ) && opened.At(s.Dst[0].Typ) != nil && spellsPath(s.Args[0].Type()),
			s.Op == ir.Assert && len(s.Dst) == 1 && spellsPath(s.Dst[0].Typ):
			what = "the name of a generic type"
		case s.Op != ir.Call:
		case addsSource && library.Of(s) != nil && library.Of(s).May(library.Sourced):
			if pkg, _ := facts.Script.FileOf(s.Pos); pkg != nil && slices.Contains(displaced, pkg.Types.Path()) {
				what = "a log line's source"
			}
		case ref == nil:
		case library.TypeFor.Names(ref.Object) && spellsPath(ref.TypeArgs[0]):
			what = library.Spell(ref.Object)
		case library.RegisterGob.Names(ref.Object):
			t := s.Args[0].Type()
			if box := facts.Graph(site.Frame.Func).Def(s.Args[0]); box != nil && box.Op == ir.Convert {
				t = box.Args[0].Type()
			}
			if types.IsInterface(t) || isDisplaced(t) {
				what = library.Spell(ref.Object)
			}
		}
		if what != "" {
			return &Obstacle{facts.Points.Pos(site), fmt.Sprintf("%s might show another import path", what)}
		}
	}
	if pos := named(facts.Script, library.PackagePath.Names); pos.IsValid() {
		return &Obstacle{pos, "PkgPath might show another import path"}
	}
	return nil
}

// openedInterfaces returns a set with each interface whose dynamic type the script may show. Reflection starts from an empty
// interface, and goes on through all that that holds. A failed assertion names what any interface holds.
func openedInterfaces(facts *analysis.Facts) *typeutil.Map {
	opened := new(typeutil.Map)
	open := func(t types.Type) { mentions(t, true, opened, func(types.Type) bool { return false }) }
	for before := -1; opened.Len() != before; {
		before = opened.Len()
		for site := range facts.Points.Sites() {
			switch s := site.Stmt; {
			case s.Op == ir.Assert && len(s.Dst) == 1:
				open(s.Args[0].Type())
			case s.Op == ir.Assert && opened.At(s.Dst[0].Typ) != nil && types.IsInterface(s.Dst[0].Typ):
				open(s.Args[0].Type())
			case s.Op == ir.Convert:
				if box, ok := s.Dst[0].Typ.Underlying().(*types.Interface); ok && (box.Empty() || opened.At(s.Dst[0].Typ) != nil) {
					open(s.Dst[0].Typ)
					open(s.Args[0].Type())
				}
			}
		}
	}
	return opened
}

// named returns the first place where the script names an object that passes the test.
func named(p *script.Program, test func(types.Object) bool) token.Pos {
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			for n := range ast.Preorder(file.Syntax) {
				if id, ok := n.(*ast.Ident); ok && pkg.Info.Uses[id] != nil && test(pkg.Info.Uses[id]) {
					return id.Pos()
				}
			}
		}
	}
	return token.NoPos
}

// embedsSource finds a package whose copy would embed other files than it does.
func embedsSource(loaded *script.Program, displaced []string) *Obstacle {
	for _, path := range displaced {
		pkg := loaded.Package(path)
		for _, file := range pkg.Files {
			if slices.Contains(pkg.Assets, file.Name) {
				return &Obstacle{file.Syntax.Package, fmt.Sprintf("package %s would embed other source files", pkg.Types.Name())}
			}
		}
	}
	return nil
}

// mentions reports whether a type is spelt with one that passes the test or, if deep, is defined by one.
// It passes over the types that it has seen, and adds to those.
func mentions(t types.Type, deep bool, seen *typeutil.Map, test func(types.Type) bool) bool {
	var visit func(t types.Type) bool
	visit = func(t types.Type) bool {
		if seen.Set(t, true) != nil {
			return false
		} else if test(types.Unalias(t)) {
			return true
		}
		switch t := types.Unalias(t).(type) {
		case *types.Named:
			return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), visit) || deep && visit(t.Underlying())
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
