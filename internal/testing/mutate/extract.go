package mutate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/testing/source"
)

// helpers are the ways to declare and call a function. The declaration and the callee are separated by " ⇒ ".
var helpers = []string{
	"function: func helper#$F ⇒ helper#",
	"function: func helper#$F ⇒ helper#",
	"method: type helper# struct{}\n\nfunc («¦*»helper#) run$F ⇒ new(helper#).run",
	"interface: type helper# struct{}\n\nfunc (helper#) run$F\n\nvar chosen# interface{ run$S } = helper#{} ⇒ chosen#.run",
	"method value: type helper# struct{}\n\nfunc (helper#) run$F\n\nvar bound# = helper#{}.run ⇒ bound#",
	"function value: var helper# = func$F ⇒ helper#",
	"generic function: func helper#[_ any]$F ⇒ helper#[int]",
	"closure:  ⇒ func$F",
}

// A span is a node made of consecutive statements.
type span []ast.Stmt

func (s span) block() *ast.BlockStmt {
	return &ast.BlockStmt{Lbrace: s[0].Pos(), List: s, Rbrace: s[len(s)-1].End() - 1}
}

// extract moves a node into a helper, where it stands for $B in body. Each variable that it shares with its function
// is passed by value if that is surely the same, and otherwise by its address.
func (m *mutator) extract(n ast.Node, results, body string) []source.Edit {
	vars, movable := m.outerVariables(n)
	if !movable || m.names(n, func(o types.Object) bool { return o == types.Universe.Lookup("recover") }) != nil {
		return nil
	}
	var params, args []string
	var edits []source.Edit
	for _, v := range vars {
		if m.isOnlyRead(v) && m.chance(85) {
			params, args = append(params, v.Name()+" "+m.typeName(v.Type())), append(args, v.Name())
			continue
		}
		params, args = append(params, v.Name()+" *"+m.typeName(v.Type())), append(args, "&"+v.Name())
		for _, id := range m.uses(n, v) {
			edits = append(edits, replace(id, "(*"+id.Name+")"))
		}
	}
	signature := fmt.Sprintf("(%s) %s", strings.Join(params, ", "), results)
	function := signature + " {\n" + strings.Replace(body, "$B", m.spell(n.Pos(), n.End(), edits...), 1) + "\n}"
	declaration, callee, _ := strings.Cut(m.form(helpers...), " ⇒ ")
	return []source.Edit{
		m.declare(m.expand(declaration, "$F", function, "$S", signature)),
		replace(n, m.expand(callee, "$F", function)+"("+strings.Join(args, ", ")+")"),
	}
}

// isOnlyRead reports whether a variable keeps its first value: it is never assigned, and has no part whose address could be taken.
func (m *mutator) isOnlyRead(v *types.Var) bool {
	if !hasNoParts(v.Type()) || v.Kind() == types.ResultVar {
		return false
	}
	var targets []ast.Expr
	for n := range ast.Preorder(m.file.Syntax) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			targets = append(targets, n.Lhs...)
		case *ast.IncDecStmt:
			targets = append(targets, n.X)
		case *ast.RangeStmt:
			targets = append(targets, n.Key, n.Value)
		}
	}
	return !m.isAddressed(v) && !slices.ContainsFunc(targets, func(e ast.Expr) bool { return m.denotes(e, v) })
}

// hasNoParts reports whether only & can take the address of a variable of the type, or of anything in it.
func hasNoParts(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return !is[*types.Struct](t) && !is[*types.Array](t) && (!ok || named.NumMethods() == 0)
}

func (m *mutator) isAddressed(v *types.Var) bool {
	return slices.ContainsFunc(find[*ast.UnaryExpr](m.file.Syntax), func(e *ast.UnaryExpr) bool { return e.Op == token.AND && m.denotes(e.X, v) })
}

func (m *mutator) denotes(e ast.Expr, v *types.Var) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return ok && m.info.Uses[id] == v
}

func extractExpression(m *mutator) []source.Edit {
	e := oneOf(m, m.wholeExpressions(m.loop))
	if e == nil {
		return nil
	}
	tuple, ok := m.info.TypeOf(e).(*types.Tuple)
	if !ok {
		return m.extract(e, m.typeName(m.info.TypeOf(e)), "return $B")
	} else if tuple.Len() == 0 {
		return m.extract(e, "", "$B")
	}
	var results []string
	for v := range tuple.Variables() {
		results = append(results, m.typeName(v.Type()))
	}
	return m.extract(e, "("+strings.Join(results, ", ")+")", "return $B")
}

func extractStatements(m *mutator) []source.Edit {
	lists := []ast.Node{m.body}
	for n := range ast.Preorder(m.body) {
		if script.Statements(n) != nil {
			lists = append(lists, n)
		}
	}
	list := script.Statements(oneOf(m, lists))
	if len(list) == 0 {
		return nil
	}
	from := m.IntN(len(list))
	return m.extractSpan(list[from : from+1+m.IntN(len(list)-from)])
}

func extractLoop(m *mutator) []source.Edit { return m.extractSpan(span{m.whole}) }

func (m *mutator) extractSpan(s span) []source.Edit {
	block := s.block()
	if m.declaresForLater(block) || leaves(block) {
		return nil
	}
	return m.extract(block, "", "$B")
}

// declaresForLater reports whether something that a node declares is used outside it.
func (m *mutator) declaresForLater(n ast.Node) bool {
	return slices.ContainsFunc(m.names(m.file.Syntax, func(o types.Object) bool { return o.Pkg() == m.program.Main.Types && holds(n, o.Pos()) }),
		func(id *ast.Ident) bool { return !holds(n, id.Pos()) })
}

// leaves reports whether statements return or defer. A jump out of them needs no test, as it would not compile.
func leaves(root ast.Node) (found bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ReturnStmt, *ast.DeferStmt:
			found = true
		case *ast.FuncLit:
			return false
		}
		return true
	})
	return found
}

var export = mutation{"move a function to another package", 1, exportFunction}

// exportFunction moves a function that the loop calls, and that needs nothing else of the script, to a package of its own.
func exportFunction(m *mutator) []source.Edit {
	scope := m.program.Main.Types.Scope()
	// The first in the file is taken, as that is where a plant puts its own.
	var decl *ast.FuncDecl
	for _, f := range slices.Backward(find[*ast.FuncDecl](m.file.Syntax)) {
		own := m.info.Defs[f.Name]
		needs := m.names(f, func(o types.Object) bool { return o.Parent() == scope && o != own })
		if f.Recv == nil && needs == nil && m.uses(f, own) == nil && !holds(f, m.loop.Pos()) && m.function() != nil && m.uses(m.function(), own) != nil {
			decl = f
		}
	}
	if decl == nil || m.file.Syntax.GoVersion != "" {
		return nil
	}
	library, err := source.Mend(m.parser, "package main\n"+m.spell(m.file.Syntax.Name.End(), source.AfterImports(m.file.Syntax))+"\n\n"+
		m.spell(decl.Pos(), decl.End(), replace(decl.Name, "Moved"))+"\n")
	if err != nil {
		return nil
	}
	goLine := "\ngo " + strings.TrimPrefix(m.program.Main.GoVersion, "go") + "\n"
	m.others = map[string]string{
		"go.mod":             "module script\n" + goLine,
		"library/library.go": strings.Replace(string(library.Main.Files[0].Text), "package main", "package library", 1),
	}
	path := m.form("of the module: script/library", "of another module: example.com/library", "of another module: example.com/library")
	if path != "script/library" {
		m.others["go.mod"] += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => ./library\n", path)
		m.others["library/go.mod"] = "module " + path + "\n" + goLine
	}
	onlyMoved := func(spec *ast.ImportSpec) bool {
		return !slices.ContainsFunc(m.uses(m.file.Syntax, m.info.PkgNameOf(spec)), func(id *ast.Ident) bool { return !holds(decl, id.Pos()) })
	}
	name := m.expand("library#")
	edits := []source.Edit{source.Imports(m.file.Syntax, []string{fmt.Sprintf("%s %q", name, path)}, onlyMoved), replace(decl, "")}
	for _, id := range m.uses(m.file.Syntax, m.info.Defs[decl.Name]) {
		edits = append(edits, replace(id, name+".Moved"))
	}
	return edits
}
