package substitute

import (
	"fmt"
	"go/ast"
	"go/printer"
	"go/token"
	"go/types"
	"iter"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/makeparallel/makeparallel/internal/script"
)

// syntax indexes one package's source.
type syntax struct {
	program  *script.Program
	pkg      *script.Package
	info     *types.Info
	nodes    []ast.Node // in source order
	parents  map[ast.Node]ast.Node
	mentions map[types.Object][]*ast.Ident // apart from the declaration
	funcs    map[*types.Func]*ast.FuncDecl
}

func newSyntax(p *script.Program, pkg *script.Package) *syntax {
	x := &syntax{
		program: p, pkg: pkg, info: pkg.Info, parents: map[ast.Node]ast.Node{},
		mentions: map[types.Object][]*ast.Ident{}, funcs: map[*types.Func]*ast.FuncDecl{},
	}
	for _, file := range pkg.Files {
		ast.PreorderStack(file.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
			if x.nodes = append(x.nodes, n); len(stack) > 0 {
				x.parents[n] = stack[len(stack)-1]
			}
			switch n := n.(type) {
			case *ast.Ident:
				if object := x.info.Uses[n]; object != nil {
					x.mentions[object] = append(x.mentions[object], n)
				}
			case *ast.FuncDecl:
				if fn, ok := x.info.Defs[n.Name].(*types.Func); ok && n.Body != nil {
					x.funcs[fn] = n
				}
			}
			return true
		})
	}
	return x
}

// context returns e with any parentheses around it, and the node that holds that.
func (x *syntax) context(e ast.Expr) (whole ast.Expr, parent ast.Node) {
	for {
		paren, ok := x.parents[e].(*ast.ParenExpr)
		if !ok {
			return e, x.parents[e]
		}
		e = paren
	}
}

// outward yields the nodes around n, innermost first, up to and including its function.
func (x *syntax) outward(n ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for n := x.parents[n]; n != nil && yield(n) && !isFunction(n); n = x.parents[n] {
		}
	}
}

// enclosing returns the innermost T around n in its function, or nil.
func enclosing[T ast.Node](x *syntax, n ast.Node) (found T) {
	for n := range x.outward(n) {
		if t, ok := n.(T); ok {
			return t
		}
	}
	return found
}

// function returns the declaration or literal that holds n, or nil.
func (x *syntax) function(n ast.Node) ast.Node { return x.nearest(n, isFunction) }

// loop returns the innermost loop that repeats n in its function, or nil.
func (x *syntax) loop(n ast.Node) ast.Node {
	return x.nearest(n, func(outer ast.Node) bool {
		switch loop := outer.(type) {
		case *ast.RangeStmt:
			return within(n, loop.Body)
		case *ast.ForStmt:
			return loop.Init == nil || !within(n, loop.Init)
		}
		return false
	})
}

func (x *syntax) nearest(n ast.Node, is func(ast.Node) bool) ast.Node {
	for outer := range x.outward(n) {
		if is(outer) {
			return outer
		}
	}
	return nil
}

func isFunction(n ast.Node) bool {
	switch n.(type) {
	case *ast.FuncDecl, *ast.FuncLit:
		return true
	}
	return false
}

// holds reports whether some node of type T in n, function literals included, satisfies is.
func holds[T ast.Node](n ast.Node, is func(T) bool) bool {
	for n := range ast.Preorder(n) {
		if t, ok := n.(T); ok && is(t) {
			return true
		}
	}
	return false
}

func hasGoto(n ast.Node) bool {
	return holds(n, func(s *ast.BranchStmt) bool { return s.Tok == token.GOTO })
}

// statements returns the list that a block or clause holds.
func statements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// variable returns the variable that e names or declares, or nil.
func (x *syntax) variable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if v, ok := x.info.ObjectOf(id).(*types.Var); ok && id.Name != "_" {
		return v
	}
	return nil
}

// builtin returns n if it is a call of the named builtin, and otherwise nil.
func (x *syntax) builtin(n ast.Node, name string) *ast.CallExpr {
	if e, ok := n.(ast.Expr); ok {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			if b, ok := typeutil.Callee(x.info, call).(*types.Builtin); ok && b.Name() == name {
				return call
			}
		}
	}
	return nil
}

// callee returns n if it calls a declared function or concrete method, and that function.
func (x *syntax) callee(n ast.Node) (*ast.CallExpr, *types.Func) {
	if e, ok := n.(ast.Expr); ok {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			if fn := typeutil.StaticCallee(x.info, call); fn != nil {
				return call, fn
			}
		}
	}
	return nil, nil
}

// isTarget reports whether e is assigned to as a whole.
func (x *syntax) isTarget(e ast.Expr) bool {
	whole, parent := x.context(e)
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		return whole.End() <= parent.TokPos
	case *ast.RangeStmt:
		return whole != parent.X
	case *ast.IncDecStmt:
		return true
	}
	return false
}

func (x *syntax) isAddressed(e ast.Expr) bool {
	_, parent := x.context(e)
	unary, ok := parent.(*ast.UnaryExpr)
	return ok && unary.Op == token.AND
}

// isCaptured reports whether the mention is in a different function from the variable's declaration.
func (x *syntax) isCaptured(mention *ast.Ident) bool {
	fn, pos := x.function(mention), x.info.Uses[mention].Pos()
	return fn == nil || pos < fn.Pos() || pos >= fn.End()
}

// text returns e without comments or line breaks.
func (x *syntax) text(e ast.Expr) string {
	var b strings.Builder
	_ = printer.Fprint(&b, token.NewFileSet(), e) // A Builder does not fail.
	return b.String()
}

func (x *syntax) position(pos token.Pos) token.Position { return x.program.Fset.Position(pos) }

// at names a place for a message.
func (x *syntax) at(pos token.Pos) string {
	p := x.position(pos)
	return fmt.Sprintf("%s:%d", p.Filename, p.Line)
}

// canSpell reports whether t can be written at pos.
func (x *syntax) canSpell(t types.Type, pos token.Pos) bool {
	visible := func(name *types.TypeName) bool {
		if name.Pkg() != nil && name.Pkg() != x.pkg.Types {
			return name.Exported() && !strings.Contains(name.Pkg().Path()+"/", "internal/")
		}
		scope := x.pkg.Types.Scope()
		if inner := scope.Innermost(pos); inner != nil {
			scope = inner
		}
		_, found := scope.LookupParent(name.Name(), pos)
		return found == name
	}
	switch t := t.(type) {
	case *types.Basic:
		name, ok := types.Universe.Lookup(t.Name()).(*types.TypeName)
		return ok && visible(name)
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		for arg := range t.TypeArgs().Types() {
			if !x.canSpell(arg, pos) {
				return false
			}
		}
		return visible(t.Obj())
	case *types.Map:
		return x.canSpell(t.Key(), pos) && x.canSpell(t.Elem(), pos)
	case interface{ Elem() types.Type }:
		return x.canSpell(t.Elem(), pos)
	case *types.Struct:
		for f := range t.Fields() {
			if !f.Exported() && f.Pkg() != x.pkg.Types || !x.canSpell(f.Type(), pos) {
				return false
			}
		}
		return true
	}
	return false
}
