package readergen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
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
func (w *writer) callsBefore(end *ast.ValueSpec) bool {
	for _, file := range w.program.Main.Files {
		for spec := range valueSpecs(file.Syntax) {
			if spec == end {
				return false
			}
			if w.firstCall(spec) != nil {
				return true
			}
		}
	}
	return false
}

// firstCall returns the outermost call of a function that evaluating n makes, or nil.
func (w *writer) firstCall(n ast.Node) (first *ast.CallExpr) {
	ast.Inspect(n, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && first == nil {
			if f := w.program.Main.Info.Types[call.Fun]; !f.IsType() && !f.IsBuiltin() {
				first = call
			}
		}
		_, isFunction := n.(*ast.FuncLit)
		return first == nil && !isFunction
	})
	return first
}

// delayOthers is for a source whose reading runs the script's own code, which
// refers to variables. Go makes the source wait for those, and would meanwhile
// initialise others. So every other initialiser that makes a call is made to
// refer to the sources, and to wait in turn.
func (w *writer) delayOthers(bindings []*binding) {
	needed := w.needs(bindings)
	if len(needed) == 0 {
		return
	}
	info, after := w.program.Main.Info, ""
	for _, initialiser := range info.InitOrder {
		call := w.firstCall(initialiser.Rhs)
		if call == nil || slices.ContainsFunc(initialiser.Lhs, func(v *types.Var) bool { return needed[v] }) {
			continue
		}
		if after == "" {
			after = w.Fresh(w.program.Main, "afterSources")
		}
		if results, ok := info.TypeOf(call).(*types.Tuple); ok {
			var list []string
			for v := range results.Variables() {
				list = append(list, w.spellWith(v.Type(), func(path string) string { return w.Import(call.Pos(), path) }))
			}
			w.Insert(call.Pos(), fmt.Sprintf("func() (%s) { %s(0); return ", strings.Join(list, ", "), after))
			w.Insert(call.End(), " }()")
		} else {
			w.Insert(call.Pos(), after+"(")
			w.Insert(call.End(), ")")
		}
	}
	if after != "" {
		var references strings.Builder
		for _, b := range bindings {
			fmt.Fprintf(&references, "_ = %s\n", b.Name)
		}
		w.add("// %s makes an initialiser wait for the described variables.\nfunc %[1]s[T any](value T) T {\n%sreturn value\n}", after, &references)
	}
}

// needs returns the main package's variables that reading the sources refers
// to, by Go's rules for the order of initialisation.
func (w *writer) needs(bindings []*binding) map[*types.Var]bool {
	main := w.program.Main
	bodies := map[types.Object]ast.Node{}
	for _, initialiser := range main.Info.InitOrder {
		for _, v := range initialiser.Lhs {
			bodies[v] = initialiser.Rhs
		}
	}
	for _, file := range main.Files {
		for _, decl := range file.Syntax.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				bodies[main.Info.Defs[f.Name]] = f
			}
		}
	}

	needed := map[*types.Var]bool{}
	var visit func(types.Object)
	visit = func(object types.Object) {
		if f, ok := object.(*types.Func); ok {
			object = f.Origin()
		} else if v, ok := object.(*types.Var); ok && v.Parent() == main.Types.Scope() {
			needed[v] = true
		}
		if body := bodies[object]; body != nil {
			delete(bodies, object)
			for n := range ast.Preorder(body) {
				if id, ok := n.(*ast.Ident); ok {
					visit(main.Info.Uses[id])
				}
			}
		}
	}
	for _, b := range bindings {
		if b.Reader != nil {
			visit(main.Types.Scope().Lookup(b.Reader.Parts))
			visit(main.Types.Scope().Lookup(b.Reader.Read))
		}
		for _, f := range b.fields {
			for _, method := range f.unmarshalers() {
				if f.used {
					visit(method)
				}
			}
		}
	}
	return needed
}
