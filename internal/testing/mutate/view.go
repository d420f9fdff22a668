package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/testing/source"
)

// focusMark ends the body of the focus, and so goes wherever an edit takes that loop.
const focusMark = "/*focus*/"

// A view is the script as it stands between two steps.
type view struct {
	text    string
	program *script.Program
	file    *script.File
	info    *types.Info

	loop  ast.Stmt // the focus
	body  *ast.BlockStmt
	whole ast.Stmt   // the focus with its label
	path  []ast.Node // the nodes around that, innermost first
}

// load makes text the script, unless it has an error that cannot be mended.
func (m *mutator) load(text string) error {
	p, err := source.Mend(m.parser, text)
	if err != nil {
		return err
	}
	file := p.Main.Files[0]
	m.view = view{text: string(file.Text), program: p, file: file, info: p.Main.Info}
	if at := strings.Index(m.text, focusMark); at >= 0 {
		pos := file.Syntax.FileStart + token.Pos(at)
		path, _ := astutil.PathEnclosingInterval(file.Syntax, pos, pos+token.Pos(len(focusMark))+1)
		path = path[slices.IndexFunc(path, func(n ast.Node) bool { return bodyOf(n) != nil }):]
		m.loop, m.body = path[0].(ast.Stmt), bodyOf(path[0])
		if _, labeled := path[1].(*ast.LabeledStmt); labeled {
			path = path[1:]
		}
		m.whole, m.path = path[0].(ast.Stmt), path[1:]
	}
	return nil
}

// bodyOf returns the body of a loop, or nil for any other node.
func bodyOf(n ast.Node) *ast.BlockStmt {
	switch n := n.(type) {
	case *ast.ForStmt:
		return n.Body
	case *ast.RangeStmt:
		return n.Body
	}
	return nil
}

// chooseFocus marks a loop on one of the lines, or else an outermost one.
func (m *mutator) chooseFocus(lines []int) bool {
	var listed, outermost []*ast.BlockStmt
	ast.Inspect(m.file.Syntax, func(n ast.Node) bool {
		if loop, ok := n.(*ast.RangeStmt); ok && is[*types.Map](m.info.TypeOf(loop.X)) {
			return false
		}
		if body := bodyOf(n); body != nil {
			if slices.Contains(lines, m.program.Fset.Position(n.Pos()).Line) {
				listed = append(listed, body)
			}
			if len(outermost) == 0 || outermost[len(outermost)-1].End() < n.Pos() {
				outermost = append(outermost, body)
			}
		}
		return true
	})
	if listed == nil {
		// Loops that only print a result are the commonest, and the least worth mutating.
		listed = slices.DeleteFunc(slices.Clone(outermost), func(body *ast.BlockStmt) bool { return len(body.List) < 3 })
	}
	if len(listed) == 0 {
		listed = outermost
	}
	body := oneOf(m, listed)
	return body != nil && m.load(source.Apply(m.file, insert(body.Rbrace, "\n"+focusMark))) == nil
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func insert(at token.Pos, text string) source.Edit { return source.Edit{Pos: at, Text: text} }

func replace(n ast.Node, text string) source.Edit {
	return source.Edit{Pos: n.Pos(), End: n.End(), Text: text}
}

func holds(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// declare adds declarations to the package.
func (m *mutator) declare(text string) source.Edit {
	return insert(source.AfterImports(m.file.Syntax), "\n\n"+text+"\n")
}

// spell returns the text from pos to end, after edits within it.
func (m *mutator) spell(pos, end token.Pos, edits ...source.Edit) string {
	text := source.Apply(m.file, edits...)
	return text[pos-m.file.Syntax.FileStart : len(text)-int(m.file.Syntax.FileEnd-end)]
}

func (m *mutator) textOf(n ast.Node) string { return m.spell(n.Pos(), n.End()) }

// typeName may spell what does not compile where it is put; the step is then dropped.
func (m *mutator) typeName(t types.Type) string {
	return types.TypeString(types.Default(t), func(p *types.Package) string {
		if p == m.program.Main.Types {
			return ""
		}
		return p.Name()
	})
}

// isLocal reports whether an object is declared in a function. Fields and methods have no scope.
func (m *mutator) isLocal(o types.Object) bool {
	_, imported := o.(*types.PkgName)
	return !imported && o.Pkg() == m.program.Main.Types && o.Parent() != nil && o.Parent() != o.Pkg().Scope()
}

// names returns the identifiers below a node that use an object, in source order.
func (m *mutator) names(root ast.Node, of func(types.Object) bool) []*ast.Ident {
	var found []*ast.Ident
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok && m.info.Uses[id] != nil && of(m.info.Uses[id]) {
			found = append(found, id)
		}
	}
	return found
}

func (m *mutator) uses(root ast.Node, o types.Object) []*ast.Ident {
	return m.names(root, func(other types.Object) bool { return other == o })
}

// outerVariables returns the local variables that a node uses and does not declare.
// It reports false if the node also uses such a constant or type, which a function elsewhere could not name.
func (m *mutator) outerVariables(n ast.Node) (vars []*types.Var, movable bool) {
	movable = true
	for _, id := range m.names(n, func(o types.Object) bool { return m.isLocal(o) && !holds(n, o.Pos()) }) {
		if v, ok := m.info.Uses[id].(*types.Var); !ok {
			movable = false
		} else if !slices.Contains(vars, v) {
			vars = append(vars, v)
		}
	}
	return vars, movable
}

// function returns the declaration that holds the focus, or nil if that is in a variable's initialiser.
func (m *mutator) function() *ast.FuncDecl {
	decl, _ := m.path[len(m.path)-2].(*ast.FuncDecl)
	return decl
}

func (m *mutator) main() *ast.FuncDecl {
	for _, decl := range m.file.Syntax.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok && decl.Recv == nil && decl.Name.Name == "main" {
			return decl
		}
	}
	return nil
}

// find returns the nodes of a type below root, root included.
func find[N ast.Node](root ast.Node) []N {
	var found []N
	for n := range ast.Preorder(root) {
		if n, ok := n.(N); ok {
			found = append(found, n)
		}
	}
	return found
}
