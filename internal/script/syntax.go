package script

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// This file finds the text that an edit must go beside.

// Holds reports whether pos lies in n.
func Holds(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// Path returns the nodes that enclose n, innermost first, starting with n itself.
func (p *Program) Path(n ast.Node) []ast.Node {
	_, file := p.FileOf(n.Pos())
	path, _ := astutil.PathEnclosingInterval(file.Syntax, n.Pos(), n.End())
	return path[slices.Index(path, n):]
}

// Statements returns the list that a block or clause holds. The clauses of a switch are no such list.
func Statements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		if len(n.List) > 0 {
			switch n.List[0].(type) {
			case *ast.CaseClause, *ast.CommClause:
				return nil
			}
		}
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// Called returns what a call calls, without any type arguments, and the name in that, which may be nil.
func Called(call *ast.CallExpr) (fun ast.Expr, name *ast.Ident) {
	switch index := ast.Unparen(call.Fun).(type) {
	case *ast.IndexExpr:
		fun = index.X
	case *ast.IndexListExpr:
		fun = index.X
	default:
		fun = index
	}
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		return fun, selector.Sel
	}
	name, _ = fun.(*ast.Ident)
	return fun, name
}

// DeclareFirst adds a declaration that is initialised before any other of a package. Its text is made for the position.
func (e *Editor) DeclareFirst(pkg *Package, text func(token.Pos) string) {
	files := slices.DeleteFunc(slices.Clone(pkg.Files), func(f *File) bool { return f.Added })
	first := files[0].Syntax
	if !pkg.Named {
		first = slices.MinFunc(files, func(a, b *File) int { return strings.Compare(a.Name, b.Name) }).Syntax
	}
	at := first.Name.End()
	for _, decl := range first.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			at = decl.End()
		}
	}
	e.Insert(at, "\n\n"+text(at)+"\n")
}
