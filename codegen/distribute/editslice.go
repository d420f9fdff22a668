package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// This file rewrites the script's own uses of distributed slices. The stages have been written by then, and have copied and
// added text. So it rewrites every operand, in the declarations concerned, that is not known to be another slice.
// That does no harm, since the runtime's functions take real slices too.

const distributedPath = library.Runtime + "distributed"

// declarationOf returns the top-level declaration that holds pos, and its name. All but functions have one name.
func declarationOf(p *script.Program, pos token.Pos) (ast.Decl, string) {
	pkg, file := p.FileOf(pos)
	decls := file.Syntax.Decls
	decl := decls[slices.IndexFunc(decls, func(d ast.Decl) bool { return pos < d.End() })]
	if fn, ok := decl.(*ast.FuncDecl); ok {
		return decl, pkg.Info.Defs[fn.Name].(*types.Func).FullName()
	}
	return decl, pkg.Types.Path()
}

// operandOf returns what n takes elements from, or nil.
func operandOf(n ast.Node) ast.Expr {
	switch n := n.(type) {
	case *ast.IndexExpr:
		return n.X
	case *ast.RangeStmt:
		if n.Value != nil {
			return n.X
		}
	}
	return nil
}

// makerText returns the part of a make, an append or a ReadAll that the stages leave as it is.
func makerText(call *ast.CallExpr) string {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		return selector.Sel.Name
	} else if len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return ""
	}
	return types.ExprString(ast.Unparen(call.Fun)) + " " + types.ExprString(call.Args[0])
}

// distributeSlices edits the script, and reports whether a ReadAll now runs on all ranks.
func (w *writer) distributeSlices(all []*stage.Distributed) (readsAll bool, err error) {
	makers := map[*stage.Distributed][]*ast.CallExpr{}
	for _, pkg := range w.program.Packages {
		for _, file := range pkg.Files {
			for _, decl := range file.Syntax.Decls {
				if !pkg.Own || all == nil {
					break
				}
				_, name := declarationOf(w.program, decl.Pos())
				w.reachElements(pkg, decl, slices.DeleteFunc(slices.Clone(all), func(d *stage.Distributed) bool { return d.Others[name] == nil }), name)
				for n := range ast.Preorder(decl) {
					for _, d := range all {
						call, ok := n.(*ast.CallExpr)
						if ok && d.Maker.Declaration == name && d.Maker == (stage.Mention{Declaration: name, Line: w.program.Place(call.Rparen).Line, Text: makerText(call)}) {
							makers[d] = append(makers[d], call)
						}
					}
				}
			}
		}
	}
	for _, d := range all {
		switch calls := makers[d]; {
		case len(calls) == 1:
			readsAll = w.maker(calls[0]) || readsAll
		case d.Appends: // Otherwise the slice is only left real.
			return false, fmt.Errorf("internal error: the append at line %d of %s is lost", d.Maker.Line, d.Maker.Declaration)
		}
	}
	return readsAll, nil
}

func (w *writer) maker(call *ast.CallExpr) (readsAll bool) {
	pkg, _ := w.program.FileOf(call.Pos())
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.SelectorExpr:
		if fn, ok := pkg.Info.Uses[fun.Sel].(*types.Func); ok && library.InRuntime(fn) {
			w.Replace(fun.X.Pos(), fun.X.End(), w.Import(call.Pos(), distributedPath))
			return true
		}
	case *ast.Ident:
		if fun.Name == "append" {
			w.Replace(call.Pos(), call.Lparen, w.Import(call.Pos(), distributedPath)+".Append")
		} else {
			w.Replace(call.Pos(), call.Lparen+1, w.Import(call.Pos(), distributedPath)+".Make[")
			w.Replace(call.Args[0].End(), call.Args[1].Pos(), "](")
		}
	}
	return false
}

// reachElements rewrites the indexes and ranges of one declaration.
func (w *writer) reachElements(pkg *script.Package, decl ast.Decl, concerned []*stage.Distributed, name string) {
	if len(concerned) == 0 {
		return
	}
	unevaluated := map[ast.Node]bool{}
	ast.Inspect(decl, func(n ast.Node) bool {
		// A call would keep the length of an array from being a constant.
		if e, ok := n.(ast.Expr); unevaluated[n] || ok && pkg.Info.Types[e].Value != nil {
			return false
		} else if loop, ok := n.(*ast.RangeStmt); ok && loop.Value == nil {
			_, isArray := pkg.Info.TypeOf(loop.X).Underlying().(*types.Array)
			unevaluated[loop.X] = isArray && !isEvaluated(pkg, loop.X)
		}
		operand := operandOf(n)
		if operand == nil || !pkg.Info.Types[operand].IsValue() || !ir.IsSlice(pkg.Info.TypeOf(operand)) || !slices.ContainsFunc(concerned, func(d *stage.Distributed) bool {
			return !d.Others[name][types.ExprString(operand)] && d.Size == w.program.Sizes.Sizeof(ir.ElemOf(pkg.Info.TypeOf(operand)))
		}) {
			return true
		}
		index, isIndex := n.(*ast.IndexExpr)
		if isIndex && !isInt(types.Default(pkg.Info.TypeOf(index.Index))) {
			return true
		}
		switch runtime := w.Import(n.Pos(), distributedPath); {
		case !isIndex:
			w.Insert(operand.Pos(), runtime+".Local(")
			w.Insert(operand.End(), ")")
		case canRepeat(pkg.Info, index):
			operands := "(" + types.ExprString(index.X) + ", " + types.ExprString(index.Index) + ")"
			w.Replace(index.Pos(), index.End(), runtime+".Around"+operands+"["+runtime+".Within"+operands+"]")
			return false
		default:
			w.Insert(index.Pos(), "(*"+runtime+".At(")
			w.Replace(index.Lbrack, index.Lbrack+1, ", ")
			w.Replace(index.Rbrack, index.Rbrack+1, "))")
		}
		return true
	})
}

// isEvaluated reports whether Go evaluates an array of which only the length is needed: it does if that has a call or a receive.
func isEvaluated(pkg *script.Package, array ast.Expr) bool {
	for n := range ast.Preorder(array) {
		if call, ok := n.(*ast.CallExpr); ok && pkg.Info.Types[call].Value == nil && !pkg.Info.Types[call.Fun].IsType() {
			return true
		} else if op, ok := n.(*ast.UnaryExpr); ok && op.Op == token.ARROW {
			return true
		}
	}
	return false
}
