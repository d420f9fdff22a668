package loader

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// initialise gives each variable its rows before the script can do anything.
//
// Go initialises variables in the order declared, each after those that it
// refers to. So the declarations stay where they are unless a call comes before
// one of them, and otherwise move to the top of the first file.
func (w *writer) initialise(bindings []*binding) {
	last := bindings[len(bindings)-1]
	inPlace := !w.callsBefore(last.spec) && !slices.ContainsFunc(bindings, func(b *binding) bool { return len(b.spec.Names) > 1 })
	top := w.top()
	for _, b := range bindings {
		_, unnamed := b.variable.Type().(*types.Slice)
		method, at := "Load", top
		if b.plain {
			method = "LoadPlainly"
		}
		if inPlace {
			at = b.spec.Pos()
		}
		value := fmt.Sprintf("= %s.Must(%s().%s())", w.Import(at, tablePath), b.maker, method)
		switch {
		case inPlace && unnamed:
			w.Replace(b.spec.Type.Pos(), b.spec.Type.End(), value)
		case inPlace:
			w.Insert(b.spec.Type.End(), " "+value)
		default:
			if !unnamed {
				value = w.spellWith(b.variable.Type(), func(path string) string { return w.Import(top, path) }) + " " + value
			}
			w.Insert(top, fmt.Sprintf("; var %s %s", b.Name, value))
			w.Replace(b.variable.Pos(), b.variable.Pos()+token.Pos(len(b.Name)), "_")
		}
	}
}

// top returns the end of the first file's imports.
func (w *writer) top() token.Pos {
	file := w.program.Main.Files[0].Syntax
	top := file.Name.End()
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			top = decl.End()
		}
	}
	return top
}

// callsBefore reports whether a variable that is declared before end has a
// call in its initialiser.
func (w *writer) callsBefore(end *ast.ValueSpec) (found bool) {
	for _, file := range w.program.Main.Files {
		for spec := range valueSpecs(file.Syntax) {
			if spec == end {
				return found
			}
			ast.Inspect(spec, func(n ast.Node) bool {
				if call, ok := n.(*ast.CallExpr); ok {
					f := w.program.Main.Info.Types[call.Fun]
					found = found || !f.IsType() && !f.IsBuiltin()
				}
				_, isFunction := n.(*ast.FuncLit)
				return !isFunction
			})
		}
	}
	return found
}
