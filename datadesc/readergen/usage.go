package readergen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A usage says what a program does with the fields of a row type. It goes by
// types alone, so it holds for every row, wherever that came from.
type usage struct {
	read      map[*types.Var]bool
	mentioned map[*types.Var]bool // read, set or named
	exposed   string              // where whole rows can be observed, if anywhere
	holds     func(types.Type) bool
}

// A tracer follows one row type through a program.
type tracer struct {
	*code
	row *types.Struct
	// params are the type parameters for which something that leads to a row is passed.
	params map[*types.TypeParam]bool

	first  token.Position // the earliest exposure, so that the report is stable
	reason string
}

func (c *code) usageOf(element types.Type) usage {
	t := &tracer{code: c, row: element.Underlying().(*types.Struct), params: map[*types.TypeParam]bool{}}
	u := usage{read: map[*types.Var]bool{}, mentioned: map[*types.Var]bool{}, holds: t.holds}
	named, _ := types.Unalias(element).(*types.Named)
	if named != nil && (named.TypeArgs().Len() > 0 || !c.hasSource(named.Obj().Pkg())) {
		u.exposed = "the row type is generic, or belongs to the standard library"
		return u
	}
	for t.instantiate() {
	}
	t.checkTypes()
	for _, f := range c.functions {
		for instruction := range instructions(f) {
			t.check(instruction)
		}
	}
	if t.reason != "" {
		u.exposed = fmt.Sprintf("%s (%s)", t.reason, t.first)
	}
	t.findFields(&u)
	return u
}

func (t *tracer) expose(at token.Position, reason string) {
	if t.reason == "" || at.Filename < t.first.Filename || at.Filename == t.first.Filename &&
		(at.Offset < t.first.Offset || at.Offset == t.first.Offset && reason < t.reason) {
		t.first, t.reason = at, reason
	}
}

// holds reports whether a row may be part of a value of type x, so that ==
// compares its fields.
func (t *tracer) holds(x types.Type) bool {
	if param, ok := types.Unalias(x).(*types.TypeParam); ok {
		return t.params[param]
	}
	switch x := x.Underlying().(type) {
	case *types.Array:
		return t.holds(x.Elem())
	case *types.Struct:
		return x == t.row || slices.ContainsFunc(slices.Collect(x.Fields()), func(f *types.Var) bool { return t.holds(f.Type()) })
	}
	return false
}

// leadsToRow reports whether reflection could get to a row from a value of type x.
func (t *tracer) leadsToRow(x types.Type) bool {
	seen := map[types.Type]bool{}
	var visit func(types.Type) bool
	anyOf := func(vars func(func(*types.Var) bool)) bool {
		return slices.ContainsFunc(slices.Collect(vars), func(v *types.Var) bool { return visit(v.Type()) })
	}
	visit = func(x types.Type) bool {
		if seen[x] {
			return false
		}
		seen[x] = true
		switch x := types.Unalias(x).(type) {
		case *types.TypeParam:
			return t.params[x]
		case *types.Named:
			// Going by the origin and its arguments ends even where methods make ever new instances.
			if x.Origin() != x {
				return visit(x.Origin()) || slices.ContainsFunc(slices.Collect(x.TypeArgs().Types()), visit)
			}
			return t.hasSource(x.Obj().Pkg()) && (visit(x.Underlying()) ||
				slices.ContainsFunc(slices.Collect(x.Methods()), func(m *types.Func) bool { return m.Exported() && visit(m.Type()) }))
		case *types.Struct:
			return x == t.row || anyOf(x.Fields())
		case *types.Signature:
			return anyOf(x.Params().Variables()) || anyOf(x.Results().Variables())
		case *types.Map:
			return visit(x.Key()) || visit(x.Elem())
		case interface{ Elem() types.Type }:
			return visit(x.Elem())
		}
		return false
	}
	return visit(x)
}

// containers are the standard packages whose generic code only moves values
// about, unless a constraint lets it compare them.
var containers = []string{"slices", "maps", "iter", "cmp", "sync", "sync/atomic"}

// instantiate passes rows into generic code, and reports whether they got further.
func (t *tracer) instantiate() (changed bool) {
	mark := func(param *types.TypeParam) {
		changed = changed || !t.params[param]
		t.params[param] = true
	}
	for _, pkg := range t.Packages {
		for id, instance := range pkg.Info.Instances {
			generic := pkg.Info.Uses[id]
			if f, ok := generic.(*types.Func); ok {
				generic = f.Origin()
			}
			params := generic.Type().(interface{ TypeParams() *types.TypeParamList }).TypeParams()
			for i := range instance.TypeArgs.Len() {
				switch arg := instance.TypeArgs.At(i); {
				case !t.leadsToRow(arg):
				case t.hasSource(generic.Pkg()):
					mark(params.At(i))
					if named, ok := generic.Type().(*types.Named); ok {
						for method := range named.Methods() {
							mark(method.Signature().RecvTypeParams().At(i))
						}
					}
				case !slices.Contains(containers, generic.Pkg().Path()) || t.holds(arg) && types.Comparable(params.At(i)):
					t.expose(t.Fset.Position(id.Pos()), fmt.Sprintf("a row reaches %s.%s", generic.Pkg().Name(), generic.Name()))
				}
			}
		}
	}
	return changed
}

// checkTypes finds what exposes a row without an instruction to show for it.
func (t *tracer) checkTypes() {
	for _, pkg := range t.Packages {
		for expr, tv := range pkg.Info.Types {
			switch expr := expr.(type) {
			case *ast.StructType:
				if other, ok := tv.Type.(*types.Struct); ok && other != t.row && t.resembles(other) {
					t.expose(t.Fset.Position(expr.Pos()), "a row can be converted to another struct")
				}
			case *ast.MapType:
				if m, ok := tv.Type.(*types.Map); ok && t.holds(m.Key()) {
					t.expose(t.Fset.Position(expr.Pos()), "a row is the key of a map")
				}
			case *ast.CallExpr:
				if t.measures(pkg.Info, expr) {
					t.expose(t.Fset.Position(expr.Pos()), "a row reaches package unsafe")
				}
			}
		}
		for _, file := range pkg.Files {
			for _, decl := range file.Syntax.Decls {
				if f, ok := decl.(*ast.FuncDecl); ok && f.Body == nil && t.leadsToRow(pkg.Info.Defs[f.Name].Type()) {
					t.expose(t.Fset.Position(f.Pos()), "a row reaches a function that is not written in Go")
				}
			}
		}
	}
}

// resembles reports whether a struct has the row's field names. Their types
// are left out, since the struct may be generic.
func (t *tracer) resembles(other *types.Struct) bool {
	return slices.EqualFunc(slices.Collect(other.Fields()), slices.Collect(t.row.Fields()),
		func(a, b *types.Var) bool { return a.Name() == b.Name() })
}

// measures reports whether a call asks package unsafe about a row or a field of one.
func (t *tracer) measures(info *types.Info, call *ast.CallExpr) (found bool) {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	if object := info.Uses[name]; object == nil || object.Pkg() != types.Unsafe {
		return false
	}
	ast.Inspect(call, func(n ast.Node) bool {
		if expr, ok := n.(ast.Expr); ok && info.TypeOf(expr) != nil {
			found = found || t.leadsToRow(info.TypeOf(expr))
		}
		return !found
	})
	return found
}

func (t *tracer) check(instruction ssa.Instruction) {
	switch in := instruction.(type) {
	case *ssa.BinOp:
		if (in.Op == token.EQL || in.Op == token.NEQ) && (t.holds(in.X.Type()) || t.holds(in.Y.Type())) {
			t.expose(t.place(in), "whole rows are compared")
		}
	case *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.ChangeType, *ssa.Convert, *ssa.MultiConvert:
		value := in.(ssa.Value)
		_, isParam := types.Unalias(value.Type()).(*types.TypeParam)
		opaque := types.IsInterface(value.Type()) && !isParam || value.Type().Underlying() == types.Typ[types.UnsafePointer]
		if opaque && t.leadsToRow((*in.Operands(nil)[0]).Type()) && !onlySorted(value) {
			t.expose(t.place(in), "a row is passed as "+typeName(value.Type()))
		}
	}
}

// onlySorted reports whether an interface goes nowhere but to package sort,
// which moves rows and leaves comparing them to the script.
func onlySorted(v ssa.Value) bool {
	for _, user := range *v.Referrers() {
		f := callee(user)
		if f == nil || f.Pkg() == nil || f.Pkg().Path() != "sort" {
			return false
		}
		if result, ok := user.(ssa.Value); ok && types.IsInterface(result.Type()) && !onlySorted(result) {
			return false
		}
	}
	return true
}

// findFields notes each field that the syntax names.
func (t *tracer) findFields(u *usage) {
	for f := range t.row.Fields() {
		if f.Embedded() { // Its methods and fields are reached without its name.
			u.read[f], u.mentioned[f] = true, true
		}
	}
	for _, pkg := range t.Packages {
		set := map[*ast.Ident]bool{}
		visit := func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.AssignStmt:
				for _, target := range n.Lhs {
					if selector, ok := target.(*ast.SelectorExpr); ok && n.Tok == token.ASSIGN {
						set[selector.Sel] = true
					}
				}
			case *ast.CompositeLit:
				literal := pkg.Info.TypeOf(n)
				if pointer, ok := literal.Underlying().(*types.Pointer); ok {
					literal = pointer.Elem()
				}
				for i, element := range n.Elts {
					if pair, ok := element.(*ast.KeyValueExpr); ok {
						key, _ := pair.Key.(*ast.Ident)
						set[key] = true
					} else if literal.Underlying() == t.row {
						u.mentioned[t.row.Field(i)] = true
					}
				}
			case *ast.Ident:
				if v, ok := pkg.Info.Uses[n].(*types.Var); ok && v.IsField() {
					u.mentioned[v], u.read[v] = true, u.read[v] || !set[n]
				}
			}
			return true
		}
		for _, file := range pkg.Files {
			ast.Inspect(file.Syntax, visit)
		}
	}
}
