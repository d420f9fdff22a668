package substitute

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/script"
)

// Rewrite returns the edits for the maps that are kept, and adds to replaced the function that each call must now go to
// wherever it is copied. The range statements that satisfy staged are left to their stages.
func (m *Maps) Rewrite(editor *script.Editor, staged func(ast.Node) bool, replaced map[ast.Node]library.Name) []Edit {
	var uses []mapUse
	seen := map[mapUse]bool{}
	for _, v := range m.kept {
		for _, u := range v.uses {
			if !seen[u] && (u.name != library.OpRange || !staged(u.node)) {
				uses, seen[u] = append(uses, u), true
			}
		}
	}
	// Of insertions at one place, the outermost must come first.
	slices.SortStableFunc(uses, func(a, b mapUse) int { return cmp.Compare(b.node.End()-b.node.Pos(), a.node.End()-a.node.Pos()) })
	r := &rewriter{editor: editor}
	for _, u := range uses {
		m.replace(r, u, replaced)
	}
	return r.edits
}

func (m *Maps) replace(r *rewriter, u mapUse, replaced map[ast.Node]library.Name) {
	pkg, _ := m.Script.FileOf(u.node.Pos())
	op := library.Partitioned.Operations[u.name]
	if m.lent[u.node] {
		op.Call = library.Lending
	}
	function := func(op library.Operation) string { return r.qualified(u.node.Pos(), op.Call) + "(" }
	wrap := func(e ast.Expr, op library.Operation) {
		r.insert(e.Pos(), "%s", function(op))
		r.insert(e.End(), ")")
	}
	method := ")." + op.Method + "("
	if u.operand != nil {
		wrap(u.operand, op)
		return
	}
	switch n := u.node.(type) {
	case *ast.IndexExpr:
		r.splice(n, []ast.Expr{n.X, n.Index}, function(op), method, ")")
	case *ast.RangeStmt:
		if n.Value == nil {
			op = library.Partitioned.Operations[library.OpRangeKeys]
		} else if key, ok := n.Key.(*ast.Ident); ok && key.Name == "_" {
			op = library.Partitioned.Operations[library.OpRangeItems]
			r.replace(key.Pos(), n.Value.Pos(), "")
		}
		wrap(n.X, op)
	case *ast.CallExpr:
		switch {
		case op.Method == "":
			r.call(pkg, n, op.Call)
			replaced[n] = op.Call
		case len(n.Args) == 1:
			r.splice(n, n.Args, function(op), method+")")
		default:
			r.splice(n, n.Args, function(op), method, ")")
		}
	default:
		target, operator, value := assignment(n)
		texts := []string{function(op), method, ", ", ")"}
		if u.name == library.OpChange {
			entry := r.editor.Fresh(pkg, "entry")
			texts = []string{"{ " + entry + " := " + texts[0], method, "); " + entry + ".Value " + operator.String() + " ", "; " + entry + ".Store() }"}
		}
		if value == nil {
			r.splice(n, []ast.Expr{target.X, target.Index}, texts[0], texts[1], texts[2]+"1"+texts[3])
		} else {
			r.splice(n, []ast.Expr{target.X, target.Index, value}, texts...)
		}
	}
}
