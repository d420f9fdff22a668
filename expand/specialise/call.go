package specialise

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// addedFile holds what the specialisers declare in a package.
const addedFile = "specialised.go"

// A call is what a specialiser is given. Its operands are Args, a receiver first, and each is one expression.
type call struct {
	*pass
	*ir.Stmt
	syntax *ast.CallExpr
	callee *types.Func
	pkg    *script.Package
	flow   *ir.Graph // of the function that holds it
}

// receiver returns the x of a call x.m(...), or nil.
func (c *call) receiver() ast.Expr {
	if selector, ok := c.syntax.Fun.(*ast.SelectorExpr); ok && c.callee.Signature().Recv() != nil {
		return selector.X
	}
	return nil
}

// isPlain reports whether each operand is spelt as it is passed, so that another function can take them as they stand.
func (c *call) isPlain() bool {
	spelt := len(c.syntax.Args)
	if recv := c.callee.Signature().Recv(); recv != nil {
		x := c.receiver()
		if x == nil || !c.pkg.Info.Types[x].IsValue() || !types.Identical(c.pkg.Info.TypeOf(x), recv.Type()) {
			return false
		}
		spelt++
	}
	return spelt == len(c.Args)
}

// endsProgram reports whether the call is on a path that can only exit or panic, and so runs once.
func (c *call) endsProgram() bool {
	returns := false
	c.flow.Search(c.Stmt, func(s *ir.Stmt) bool {
		returns = returns || s.Op == ir.Return || s == c.flow.Exit
		return !returns
	})
	return !returns
}

// operand returns operand i as it was before any implicit conversion, as to an interface.
func (c *call) operand(i int) ir.Value { return analysis.Unboxed(c.flow, c.Args[i]) }

// constant returns operand i if it is always one string.
func (c *call) constant(i int) (string, bool) {
	if def := c.flow.Def(c.Args[i]); def != nil && def.Op == ir.Copy && c.flow.Dominates(def, c.Stmt) {
		return ir.StringOf(def.Args[0])
	}
	return ir.StringOf(c.Args[i])
}

// redirect makes the call go to fn. A receiver becomes its first argument, and the operands keep their text and order.
func (c *call) redirect(fn string) {
	x := c.receiver()
	if x == nil {
		c.editor.Replace(c.syntax.Fun.Pos(), c.syntax.Fun.End(), fn)
		return
	}
	c.editor.Insert(x.Pos(), fn+"(")
	c.editor.Replace(x.End(), c.syntax.Lparen+1, ", ")
}

// runtime returns how the added file refers to a package of the runtime, and imported to any other.
func (c *call) runtime(name string) string  { return c.imported(library.Runtime + name) }
func (c *call) imported(path string) string { return c.editor.ImportIn(c.pkg, addedFile, path) }

type declaration struct {
	pkg *script.Package
	key string
}

// declare adds a declaration to the call's package, unless one was added under that key, and returns its name.
// That is like base, and is given to text. It returns "" if the package hides a predeclared name that the text needs.
func (c *call) declare(key, base string, text func(name string) string) string {
	at := declaration{c.pkg, key}
	if _, tried := c.declared[at]; !tried {
		name := c.editor.Fresh(c.pkg, base)
		c.declared[at] = name // The text may refer to itself.
		if source := text(name); c.hidesAny(source) {
			c.declared[at] = ""
		} else {
			c.editor.Append(c.pkg, addedFile, source)
		}
	}
	return c.declared[at]
}

func (c *call) hidesAny(source string) bool {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	for _, tok, name := tokens.Scan(); tok != token.EOF; _, tok, name = tokens.Scan() {
		if tok == token.IDENT && types.Universe.Lookup(name) != nil && c.pkg.Types.Scope().Lookup(name) != nil {
			return true
		}
	}
	return false
}
