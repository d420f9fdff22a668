package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/codegen/goprint"
	"github.com/makeparallel/makeparallel/expand/iteration"
)

// start returns where a statement starts, with its labels.
func (g *generator) start(s ast.Stmt) token.Pos {
	path := g.Script.Path(s)
	for {
		if _, labeled := path[1].(*ast.LabeledStmt); !labeled {
			return path[0].Pos()
		}
		path = path[1:]
	}
}

// local returns a name that appears nowhere in the top-level declaration around n.
func (g *generator) local(n ast.Node, base string) string {
	path := g.Script.Path(n)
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

// Object returns how the site refers to an object. Package naming has made sure that it can. Should that have missed a
// name, it might compile with another meaning, so each is asserted here.
func (s *site) Object(object types.Object) string {
	if name, ok := s.typeNames[object]; ok {
		return name
	}
	c, pos := s.Iteration, token.NoPos
	if s.inPlace {
		pos = c.Pos
	}
	switch {
	case c.CanRefer(object, pos):
	case c.IsLocalType(object) && c.CanHoist(object) && c.Lookup(object.Name(), pos) == nil:
		s.hoist(object.(*types.TypeName))
	default:
		panic(iteration.Internal("%s cannot be named", object.Name()))
	}
	if object.Pkg() != nil && object.Pkg() != s.pkg.Types {
		return s.qualified(library.Name{Path: object.Pkg().Path(), Name: object.Name()})
	}
	return object.Name()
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
	sign := map[bool]string{true: "= "}[object.IsAlias()]
	w.editor.Append(w.pkg, stagesFile, fmt.Sprintf("// %s is the type from %s:%d.\ntype %[1]s %[4]s",
		object.Name(), commentText(from.Filename), from.Line, sign+w.method().Type(goprint.Meaning(object))))
}

// commentText makes a file's name safe in a comment.
func commentText(name string) string {
	quoted := fmt.Sprintf("%q", name)
	return quoted[1 : len(quoted)-1]
}
