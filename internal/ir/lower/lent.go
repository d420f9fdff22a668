package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// onlyLent reports whether each address of a loop's own variable is dead once the call that it is given to returns, as in
// for i := 0; i < len(s); { skip(s, &i) }. One cell then serves all turns. A copy for each would have to be on the heap.
func (l *lowerer) onlyLent(loop *ast.ForStmt, v *types.Var) bool {
	_, basic := v.Type().(*types.Basic)
	return basic && everyUse(l.info, loop, v, func(around []ast.Node) bool {
		if !takesAddress(around) {
			return true
		}
		at := slices.IndexFunc(around, func(n ast.Node) bool { _, ok := n.(*ast.UnaryExpr); return ok })
		call, _ := around[at+1].(*ast.CallExpr)
		if call == nil {
			return false
		}
		fn := typeutil.StaticCallee(l.info, call)
		if _, byName := call.Fun.(*ast.Ident); !byName || fn == nil || fn.Signature().Variadic() {
			return false
		}
		decl := l.decls[fn.Origin()]
		if decl == nil {
			return false
		}
		pkg, _ := l.Script.FileOf(decl.Pos())
		param := fn.Origin().Signature().Params().At(slices.Index(call.Args, around[at].(ast.Expr)))
		return everyUse(pkg.Info, decl.Body, param, func(around []ast.Node) bool {
			_, followed := around[0].(*ast.StarExpr)
			return followed && !takesAddress(around[1:])
		})
	})
}

// everyUse reports whether ok holds for the nodes around each use of v below root, innermost first, and none is run later.
func everyUse(info *types.Info, root ast.Node, v *types.Var, ok func(around []ast.Node) bool) (all bool) {
	all = true
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		if id, isName := n.(*ast.Ident); isName && info.Uses[id] == v {
			around := slices.Clone(stack)
			slices.Reverse(around)
			all = all && !slices.ContainsFunc(around, runsLater) && ok(around)
		}
		return all
	})
	return all
}

func runsLater(n ast.Node) bool {
	switch n.(type) {
	case *ast.FuncLit, *ast.GoStmt, *ast.DeferStmt:
		return true
	}
	return false
}

// takesAddress reports whether the first of some nodes that is no parenthesis is an & operator.
func takesAddress(around []ast.Node) bool {
	for _, n := range around {
		if _, paren := n.(*ast.ParenExpr); !paren {
			unary, ok := n.(*ast.UnaryExpr)
			return ok && unary.Op == token.AND
		}
	}
	return false
}
