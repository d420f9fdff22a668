package substitute

import (
	"go/ast"
	"go/printer"
	"go/token"
	"go/types"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
)

// An outline finds the text that declares something, and the places where a statement can be put.
type outline struct {
	parents  map[ast.Node]ast.Node
	declared map[token.Pos]ast.Node // a variable's name or, if it has none, its field
	abstract map[string]bool        // the names of the methods of the user's interfaces
}

func newOutline(p *script.Program) outline {
	o := outline{map[ast.Node]ast.Node{}, map[token.Pos]ast.Node{}, map[string]bool{}}
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			ast.PreorderStack(file.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
				if len(stack) > 0 {
					o.parents[n] = stack[len(stack)-1]
				}
				object := pkg.Info.Implicits[n]
				if id, ok := n.(*ast.Ident); ok {
					object = pkg.Info.Defs[id]
				}
				if fn, ok := object.(*types.Func); ok && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type()) {
					o.abstract[fn.Name()] = true
				} else if v, ok := object.(*types.Var); ok {
					o.declared[v.Pos()] = n
				}
				return pkg.Own
			})
		}
	}
	return o
}

// listed returns the innermost statement around n that stands in a list of statements, and that list. It looks no further
// than n's function.
func (o outline) listed(n ast.Node) (ast.Stmt, []ast.Stmt) {
	for ; n != nil && !isFunction(n); n = o.parents[n] {
		if list := script.Statements(o.parents[n]); len(list) > 0 && n.Pos() >= list[0].Pos() {
			return n.(ast.Stmt), list
		}
	}
	return nil, nil
}

// function returns the declaration or literal that holds n, or nil.
func (o outline) function(n ast.Node) ast.Node {
	for n = o.parents[n]; n != nil && !isFunction(n); {
		n = o.parents[n]
	}
	return n
}

func isFunction(n ast.Node) bool {
	switch n.(type) {
	case *ast.FuncDecl, *ast.FuncLit:
		return true
	}
	return false
}

// nestedLists returns the outermost lists of statements inside stmt.
func nestedLists(stmt ast.Stmt) (lists [][]ast.Stmt) {
	ast.Inspect(stmt, func(n ast.Node) bool {
		if list := script.Statements(n); len(list) > 0 {
			lists = append(lists, list)
			return false
		}
		return !isFunction(n)
	})
	return lists
}

// soleMention returns the text by which n reads a variable or a field, or nil unless there is just one.
// What len is given is left out, and so are function literals.
func (o outline) soleMention(info *types.Info, n ast.Node, v *types.Var) ast.Expr {
	if loop, ok := n.(*ast.RangeStmt); ok {
		n = loop.X
	}
	var found []ast.Expr
	ast.Inspect(n, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		if object := info.Uses[id]; object == nil || object.Pos() != v.Pos() {
			return !isFunction(n)
		}
		var e ast.Expr = id
		if selector, ok := o.parents[id].(*ast.SelectorExpr); ok && selector.Sel == id {
			e = selector
		}
		switch parent := o.parents[e].(type) {
		case *ast.AssignStmt:
			if e.Pos() < parent.TokPos {
				return false
			}
		case *ast.KeyValueExpr:
			if e == parent.Key {
				return false
			}
		case *ast.CallExpr:
			if name, _ := parent.Fun.(*ast.Ident); info.Uses[name] == types.Universe.Lookup("len") {
				return false
			}
		}
		found = append(found, e)
		return false
	})
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// text returns e without comments or line breaks.
func text(e ast.Expr) string {
	var b strings.Builder
	_ = printer.Fprint(&b, token.NewFileSet(), e) // A Builder does not fail.
	return b.String()
}

// holding returns the statement of a list that holds pos, or nil.
func holding(list []ast.Stmt, pos token.Pos) ast.Stmt {
	for _, stmt := range list {
		if script.Holds(stmt, pos) {
			return stmt
		}
	}
	return nil
}

func within(n, outer ast.Node) bool { return outer.Pos() <= n.Pos() && n.End() <= outer.End() }

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// assignsOne reports whether n is an assignment to one operand, which can be replaced as a whole.
func assignsOne(n ast.Node) bool {
	assign, ok := n.(*ast.AssignStmt)
	return ok && len(assign.Lhs) == 1
}
