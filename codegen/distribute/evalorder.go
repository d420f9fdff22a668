package distribute

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file shows that a statement does the same once its indexes are rewritten. Go's compiler makes a statement's calls first,
// each with its arguments, and then applies the operators that are left. So what is put inside a call happens earlier:
//
//	a[j] + s[i]       a[j] + Around(s, i)[Within(s, i)]    s and i are read before a[j]
//	a[j] + s[f()]     a[j] + *At(s, f())                   and here the index is checked before it too
//
// That is harmless unless a later call changes what was read, or both what has moved and what it has passed may panic.
// The order is the compiler's treatment of the text, which the lowered form does not record, so the second test goes by syntax.

// misordered says which index cannot be rewritten, or returns "". It judges those of other slices too, if they are spelt alike.
func (c *candidate) misordered() (problem string) {
	rewritten := map[ast.Node]bool{}
	for _, own := range c.spellings() {
		pkg, _ := c.facts.Script.FileOf(own.decl.Pos())
		ast.PreorderStack(own.decl, nil, func(n ast.Node, around []ast.Node) bool {
			if e, ok := n.(*ast.IndexExpr); ok && types.ExprString(e.X) == own.text {
				if rewritten[e] = true; problem == "" && !panicsInOrder(pkg.Info, e, around) {
					problem = "it is indexed beside something else that may panic, at " + c.at(e.Pos())
				}
			}
			return true
		})
	}
	for s := range c.facts.Points.Sites() {
		if place := s.Stmt.Place; problem == "" && place != nil && place.Kind == ir.Elem && ir.IsSlice(place.Root.Type()) &&
			slices.ContainsFunc(c.operands(s), func(n ast.Node) bool { return rewritten[n] && c.isDisturbed(s, n) }) {
			return "it is indexed before a call that could tell, at " + c.where(s)
		}
	}
	return problem
}

// isDisturbed reports whether a later call could change the operands of an index.
func (c *candidate) isDisturbed(at site, index ast.Node) bool {
	var reads, writes []pointsto.Access
	for _, s := range c.facts.In(at.Frame).Statement(at.Stmt) {
		switch other := (site{Frame: at.Frame, Stmt: s}); {
		case s.Node == nil:
		case index.Pos() <= s.Node.Pos() && s.Node.End() < index.End():
			reads = append(reads, c.facts.Points.Own(other).Reads...)
		case s.Op == ir.Call && s.Node.Pos() >= index.End():
			writes = append(writes, c.facts.Points.Effects(other).Writes...)
		}
	}
	return c.facts.Points.Overlaps(reads, writes)
}

// canRepeat reports whether the operands of an index can be written twice.
func canRepeat(info *types.Info, e *ast.IndexExpr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.Ident, *ast.BasicLit, *ast.SelectorExpr, *ast.ParenExpr, *ast.BinaryExpr:
		case *ast.CallExpr:
			if !isArithmetic(info, n) {
				return false
			}
		default:
			if n != ast.Node(e) {
				return false
			}
		}
	}
	return true
}

// isArithmetic reports whether a call is a len, or a conversion to a number.
func isArithmetic(info *types.Info, call *ast.CallExpr) bool {
	fun := info.Types[call.Fun]
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	return fun.IsBuiltin() && name != nil && name.Name == "len" || fun.IsType() && ir.Is(fun.Type, types.IsNumeric)
}

// panicsInOrder reports whether the rewritten index leaves a statement's first panic as it is. Around has the nodes that enclose it.
func panicsInOrder(info *types.Info, index *ast.IndexExpr, around []ast.Node) bool {
	p := passing{info: info, index: index}
	if canRepeat(info, index) && p.isHarmless(index.X, false) && p.isHarmless(index.Index, false) {
		return true
	}
	// The enclosing operators need its value, and so still follow it. It passes their other operands, as far out as a call or the statement.
	inner := ast.Node(index)
	for _, outer := range slices.Backward(around) {
		var later []ast.Expr // of which the operators follow it in any case
		_, inExpr := outer.(ast.Expr)
		switch outer := outer.(type) {
		case *ast.BinaryExpr:
			if outer.Op == token.LAND || outer.Op == token.LOR { // Each side is evaluated as an argument is.
				return true
			}
		case *ast.CallExpr:
			if p.isCall(outer) {
				later, inExpr = slices.DeleteFunc(slices.Clone(outer.Args), func(arg ast.Expr) bool { return arg.Pos() < index.End() }), false
			}
		case *ast.AssignStmt:
			if len(outer.Lhs) > 1 && index.Pos() < outer.TokPos { // One target may be set before the next is checked.
				return false
			} else if len(outer.Lhs) == 1 && outer.Tok == token.ASSIGN {
				later = outer.Lhs
			}
		}
		harmless := true
		ast.Inspect(outer, func(n ast.Node) bool {
			if e, ok := n.(ast.Expr); ok && n != outer && n != inner {
				harmless = harmless && p.isHarmless(e, slices.Contains(later, e))
			}
			return n == outer
		})
		if inner = outer; !harmless || !inExpr {
			return harmless
		}
	}
	return false
}

// A passing is an index that is to be evaluated among the calls of its statement.
type passing struct {
	info  *types.Info
	index *ast.IndexExpr
}

func (p passing) isCall(call *ast.CallExpr) bool { return p.info.Types[call.Fun].IsValue() }

// isHarmless reports whether nothing shows that the index has passed e. If e's loads follow the index anyway, they may panic.
func (p passing) isHarmless(e ast.Expr, loadsFollow bool) bool {
	all := func(operands ...ast.Expr) bool {
		return !slices.ContainsFunc(operands, func(e ast.Expr) bool { return !p.isHarmless(e, loadsFollow) })
	}
	if known := p.info.Types[e]; known.Value != nil || known.IsType() {
		return true
	}
	switch e := e.(type) {
	case *ast.Ident, *ast.BasicLit, *ast.FuncLit:
		return true
	case *ast.ParenExpr:
		return all(e.X)
	case *ast.KeyValueExpr:
		return all(e.Key, e.Value)
	case *ast.SelectorExpr:
		field := p.info.Selections[e]
		return field == nil || (loadsFollow || !field.Indirect() && !types.IsInterface(field.Recv()) && (field.Kind() == types.FieldVal || !ir.IsPointer(field.Recv()))) && all(e.X)
	case *ast.StarExpr:
		return loadsFollow && all(e.X)
	case *ast.IndexExpr:
		return loadsFollow && ir.IsSlice(p.info.TypeOf(e.X)) && all(e.X, e.Index)
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && all(e.X)
	case *ast.BinaryExpr:
		t := p.info.TypeOf(e.X)
		partial := e.Op == token.SHL || e.Op == token.SHR || (e.Op == token.QUO || e.Op == token.REM) && !ir.IsFloat(t)
		return !ir.Holds(t, types.IsInterface) && (!partial || p.info.Types[e.Y].Value != nil) && all(e.X, e.Y)
	case *ast.CallExpr:
		return p.isCall(e) && e.End() <= p.index.Pos() || isArithmetic(p.info, e) && all(e.Args...)
	}
	return false
}
