package helpers

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/script"
)

// maxSteps bounds the work on one job.
const maxSteps = 60

// A step is one round of edits within one declaration. Its methods report whether they applied.
type step struct {
	*script.Program
	*script.Editor
	names analysis.Naming
	pkg   *script.Package
	home  *ast.FuncDecl
}

// applyTogether takes every step that it can for the jobs. Each round has a step of each job, but for those that would
// edit the same text, so the package is type-checked once a round. It returns nil if the result would not compile.
func applyTogether(p *script.Program, jobs []*job) *script.Program {
	for range 2 * maxSteps {
		r := &round{Program: p, facts: analysis.New(lower.New(p)), editor: p.Edit(), candidates: candidates(p)}
		for _, j := range jobs {
			r.take(j)
		}
		if len(r.edited) == 0 {
			return p
		}
		var err error
		if p, err = r.editor.Apply(); err != nil {
			return nil
		}
	}
	return nil
}

// A round is the steps that are type-checked together.
type round struct {
	*script.Program
	facts      *analysis.Facts // with no points-to analysis
	editor     *script.Editor
	candidates map[mark][]candidate
	edited     []ast.Node
}

// A candidate is a call or a range statement.
type candidate struct {
	node ast.Node
	pkg  *script.Package
	home *ast.FuncDecl
}

func candidates(p *script.Program) map[mark][]candidate {
	found := map[mark][]candidate{}
	for pkg, home := range declarations(p) {
		for n := range ast.Preorder(home) {
			switch n.(type) {
			case *ast.RangeStmt, *ast.CallExpr:
				found[markOf(p, n)] = append(found[markOf(p, n)], candidate{n, pkg, home})
			}
		}
	}
	return found
}

// take makes the edits of the job's outermost step that applies, unless that has to wait for another job's.
func (r *round) take(j *job) {
	var places []candidate
	for site := range j.sites {
		places = append(places, r.candidates[site]...)
	}
	places = slices.DeleteFunc(places, func(c candidate) bool { return markOf(r.Program, c.home) != j.home })
	slices.SortFunc(places, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.node.Pos(), b.node.Pos()), cmp.Compare(b.node.End(), a.node.End()))
	})
	for _, c := range places {
		if slices.ContainsFunc(r.edited, func(n ast.Node) bool { return script.Holds(n, c.node.Pos()) || script.Holds(c.node, n.Pos()) }) {
			return
		}
		s := &step{r.Program, r.editor, r.facts.From(c.pkg.Types), c.pkg, c.home}
		if r.editor.Try(func() bool {
			if loop, ok := c.node.(*ast.RangeStmt); ok {
				return s.invert(loop)
			}
			return s.reduce(c.node.(*ast.CallExpr), j.definition)
		}) {
			r.edited = append(r.edited, c.node)
			return
		}
	}
}

func (s *step) reduce(call *ast.CallExpr, definition *library.Definition) bool {
	switch callee := ast.Unparen(call.Fun).(type) {
	case *ast.FuncLit:
		return s.sink(call, callee) || s.spread(call)
	case *ast.CallExpr:
		return s.push(call, callee)
	}
	if definition != nil {
		return s.define(call, definition)
	}
	return s.unfold(call)
}

func declarations(p *script.Program) func(func(*script.Package, *ast.FuncDecl) bool) {
	return func(yield func(*script.Package, *ast.FuncDecl) bool) {
		for _, pkg := range p.Packages {
			for _, file := range pkg.Files {
				for _, decl := range file.Syntax.Decls {
					if decl, ok := decl.(*ast.FuncDecl); ok && pkg.Own && decl.Body != nil && !yield(pkg, decl) {
						return
					}
				}
			}
		}
	}
}

// prune removes the copied functions that nothing mentions any more. A method may be needed by an interface.
func prune(p *script.Program, jobs []*job) *script.Program {
	for {
		editor, changed := p.Edit(), false
		for pkg, decl := range declarations(p) {
			copied := slices.ContainsFunc(jobs, func(j *job) bool { return j.helpers[markOf(p, decl)] })
			if !copied || decl.Recv != nil || pkg != p.Main && decl.Name.IsExported() || mentioned(pkg, pkg.Info.Defs[decl.Name]) {
				continue
			}
			start := decl.Pos()
			if decl.Doc != nil {
				start = decl.Doc.Pos()
			}
			editor.Replace(start, decl.End(), "")
			changed = true
		}
		next, err := editor.Apply()
		if !changed || err != nil {
			return p
		}
		p = next
	}
}

func mentioned(pkg *script.Package, fn types.Object) bool {
	for _, object := range pkg.Info.Uses {
		if object.Pos() == fn.Pos() {
			return true
		}
	}
	return false
}

// own yields the nodes under body that are not in a function literal.
func own(body ast.Node) func(func(ast.Node) bool) {
	return func(yield func(ast.Node) bool) {
		more := true
		ast.Inspect(body, func(n ast.Node) bool {
			_, isLiteral := n.(*ast.FuncLit)
			more = more && (n == nil || isLiteral || yield(n))
			return more && !isLiteral
		})
	}
}

// defers reports whether the statements defer or recover, which ties them to the function that they are in.
func (s *step) defers(body ast.Node) bool {
	for n := range own(body) {
		if _, ok := n.(*ast.DeferStmt); ok {
			return true
		} else if id, ok := n.(*ast.Ident); ok && s.pkg.Info.Uses[id] == types.Universe.Lookup("recover") {
			return true
		}
	}
	return false
}

// acts reports whether evaluating the expressions may call or receive.
func acts(exprs ...ast.Expr) bool {
	for _, e := range exprs {
		for n := range own(e) {
			if _, ok := n.(*ast.CallExpr); ok {
				return true
			} else if u, ok := n.(*ast.UnaryExpr); ok && u.Op == token.ARROW {
				return true
			}
		}
	}
	return false
}

// listed reports whether the last of the nodes is a statement directly in a block or a clause.
func listed(nodes []ast.Node) bool {
	switch parent := nodes[len(nodes)-2].(type) {
	case *ast.BlockStmt, *ast.CaseClause:
		return true
	case *ast.CommClause:
		return parent.Comm != nodes[len(nodes)-1]
	}
	return false
}

// pathTo returns n after the nodes that hold it.
func (s *step) pathTo(n ast.Node) []ast.Node {
	nodes := enclosing(s.Program, n.Pos())
	return nodes[:slices.Index(nodes, n)+1]
}
