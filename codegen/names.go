package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/script"
)

// path returns the nodes that enclose n, innermost first, starting with n itself.
func (g *generator) path(n ast.Node) []ast.Node {
	_, file := g.Script.FileOf(n.Pos())
	path, _ := astutil.PathEnclosingInterval(file.Syntax, n.Pos(), n.End())
	return path[slices.Index(path, n):]
}

// start returns where a statement starts, with its labels.
func (g *generator) start(s ast.Stmt) token.Pos {
	path := g.path(s)
	for {
		if _, labeled := path[1].(*ast.LabeledStmt); !labeled {
			return path[0].Pos()
		}
		path = path[1:]
	}
}

// local returns a name that appears nowhere in the top-level declaration around n.
func (g *generator) local(n ast.Node, base string) string {
	path := g.path(n)
	decl := path[len(path)-2]
	if g.given[decl] == nil {
		g.given[decl] = map[string]bool{}
		ast.Inspect(decl, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok {
				g.given[decl][id.Name] = true
			}
			return true
		})
	}
	pkg, _ := g.Script.FileOf(n.Pos())
	return unique(base, g.given[decl], func(name string) bool { return pkg.Types.Scope().Lookup(name) != nil })
}

// unique returns a name like base that is neither in used, to which it adds it, nor taken.
func unique(base string, used map[string]bool, taken func(string) bool) string {
	name := base
	for n := 2; used[name] || taken != nil && taken(name); n++ {
		name = fmt.Sprint(base, n)
	}
	used[name] = true
	return name
}

func (w *stageWriter) obstruct(pos token.Pos, format string, words ...string) {
	panic(iteration.Refuse(pos, format, words...))
}

// Object returns how the site refers to an object.
func (s *site) Object(object types.Object) string {
	if name, ok := s.typeNames[object]; ok {
		return name
	}
	name := library.Name{Name: object.Name()}
	if object.Pkg() != nil && object.Pkg() != s.pkg.Types {
		name.Path = object.Pkg().Path()
		if !object.Exported() || object.Parent() != object.Pkg().Scope() || !script.MayImport(s.pkg.Types, name.Path) {
			s.obstruct(s.loop.Pos(), "its parallel form needs %s.%s, which cannot be named here", object.Pkg().Name(), name.Name)
		}
		return s.qualified(name)
	}
	_, found := s.pkg.Types.Scope().LookupParent(name.Name, token.NoPos)
	if s.inPlace {
		_, found = s.Iteration.Scope.LookupParent(name.Name, s.Iteration.Pos)
	}
	if local, ok := object.(*types.TypeName); ok && found != object && object.Pkg() != nil && object.Parent() != object.Pkg().Scope() {
		s.hoist(local)
		object = nil
	}
	if found != object {
		s.obstruct(found.Pos(), "this %s hides another that the parallel form needs", name.Name)
	}
	return name.Name
}

func (s *site) qualified(name library.Name) string {
	if s.inPlace {
		return s.editor.Import(s.Iteration.Pos, name.Path) + "." + name.Name
	}
	return s.editor.ImportIn(s.pkg, stagesFile, name.Path) + "." + name.Name
}

// runtime returns how the site refers to a name in a package of the runtime.
func (s *site) runtime(pkg, name string) string {
	return s.qualified(library.Name{Path: library.Runtime + pkg, Name: name})
}

// hoist moves a type that a function declares to the package, under the same name, so that stages can name it.
func (w *stageWriter) hoist(object *types.TypeName) {
	if w.hoisted[object] {
		return
	}
	clashes := w.imported[object.Name()] || types.Universe.Lookup(object.Name()) != nil || w.pkg.Types.Scope().Lookup(object.Name()) != nil
	for other := range w.hoisted {
		clashes = clashes || other.Pkg() == object.Pkg() && other.Name() == object.Name()
	}
	_, uncovered := object.Parent().Parent().LookupParent(object.Name(), object.Pos())
	if clashes || uncovered != nil || object.Type().(interface{ TypeParams() *types.TypeParamList }).TypeParams().Len() > 0 {
		w.obstruct(object.Pos(), "the type %s cannot be moved out of its function", object.Name())
	}
	w.hoisted[object] = true
	_, file := w.Script.FileOf(object.Pos())
	path, _ := astutil.PathEnclosingInterval(file.Syntax, object.Pos(), object.Pos())
	var node ast.Node = path[1].(*ast.TypeSpec)
	if decl := path[2].(*ast.GenDecl); !decl.Lparen.IsValid() {
		node = decl
	}
	w.take(node, true)
	w.editor.Replace(node.Pos(), node.End(), fmt.Sprintf("// The type %s is declared in %s.\n", object.Name(), stagesFile))
	from := w.Script.Fset.Position(object.Pos())
	sign, meaning := "", object.Type().Underlying()
	if object.IsAlias() {
		sign, meaning = "= ", types.Unalias(object.Type())
	}
	w.editor.Append(w.pkg, stagesFile, fmt.Sprintf("// %s is the type from %s:%d.\ntype %[1]s %[4]s",
		object.Name(), commentText(from.Filename), from.Line, sign+w.method().Type(meaning)))
}

// commentText makes a file's name safe in a comment.
func commentText(name string) string {
	quoted := fmt.Sprintf("%q", name)
	return quoted[1 : len(quoted)-1]
}
