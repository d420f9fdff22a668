// Package lower turns typed syntax into the form of package ir. It alone looks at the shapes of statements
// and expressions.
package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
	"golang.org/x/tools/go/types/typeutil"
)

// A Program lowers a script's functions on demand, each instance once.
type Program struct {
	Script *script.Program

	packages map[*types.Package]*script.Package
	decls    map[*types.Func]*ast.FuncDecl
	funcs    map[*types.Func][]instance
	methods  map[string]*typeutil.Map // of *ir.Func, by the receiver's type
	globals  map[*types.Var]*ir.Var
	graphs   map[*ir.Func]*ir.Graph
	context  *types.Context
	entry    *ir.Func
	sets     typeutil.MethodSetCache
}

type instance struct {
	args []types.Type
	fn   *ir.Func
}

func find(instances []instance, args []types.Type) (*ir.Func, bool) {
	for _, in := range instances {
		if slices.EqualFunc(in.args, args, types.Identical) {
			return in.fn, true
		}
	}
	return nil, false
}

// New indexes the functions of s.
func New(s *script.Program) *Program {
	p := &Program{
		Script: s, packages: map[*types.Package]*script.Package{}, decls: map[*types.Func]*ast.FuncDecl{},
		funcs: map[*types.Func][]instance{}, methods: map[string]*typeutil.Map{}, globals: map[*types.Var]*ir.Var{},
		graphs: map[*ir.Func]*ir.Graph{}, context: types.NewContext(),
	}
	for _, pkg := range s.Packages {
		p.packages[pkg.Types] = pkg
		for decl := range funcDecls(pkg) {
			if fn, ok := pkg.Info.Defs[decl.Name].(*types.Func); ok {
				p.decls[fn] = decl
			}
		}
	}
	return p
}

func funcDecls(pkg *script.Package) iter.Seq[*ast.FuncDecl] {
	return func(yield func(*ast.FuncDecl) bool) {
		for _, file := range pkg.Files {
			for _, decl := range file.Syntax.Decls {
				if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil && !yield(decl) {
					return
				}
			}
		}
	}
}

// Package returns the source of pkg, or nil for a library package, which is known only by its types.
func (p *Program) Package(pkg *types.Package) *script.Package { return p.packages[pkg] }

// Owns reports whether the user wrote pkg.
func (p *Program) Owns(pkg *types.Package) bool { return p.packages[pkg] != nil && p.packages[pkg].Own }

// Graph returns the control flow of fn, which must not change afterwards.
func (p *Program) Graph(fn *ir.Func) *ir.Graph {
	if p.graphs[fn] == nil {
		p.graphs[fn] = ir.NewGraph(fn.Body)
	}
	return p.graphs[fn]
}

// Global returns the cell of a package-level variable.
func (p *Program) Global(v *types.Var) *ir.Var {
	if p.globals[v] == nil {
		p.globals[v] = &ir.Var{Name: v.Name(), Typ: types.NewPointer(v.Type()), Object: v, Cell: true, Global: true}
	}
	return p.globals[v]
}

// Ref returns a reference to fn, with no type arguments.
func (p *Program) Ref(fn *types.Func) *ir.FuncRef {
	ref := &ir.FuncRef{Object: fn.Origin(), Typ: fn.Signature()}
	if fn.Pkg() != nil {
		if from := p.Script.Library(fn.Pkg().Path()); from != nil {
			ref.Version = from.Version
		}
	}
	return ref
}

// TypeParams returns the type parameters of fn, those of its receiver first, as a FuncRef gives their arguments.
func TypeParams(fn *types.Func) []*types.TypeParam {
	sig := fn.Signature()
	return slices.AppendSeq(slices.Collect(sig.RecvTypeParams().TypeParams()), sig.TypeParams().TypeParams())
}

// Func returns the function that ref names, or nil if it has no Go source.
func (p *Program) Func(ref *ir.FuncRef) *ir.Func {
	decl := p.decls[ref.Object]
	if decl == nil {
		return nil
	}
	if fn, ok := find(p.funcs[ref.Object], ref.TypeArgs); ok {
		return fn
	}
	fn := &ir.Func{Name: ref.Object.Name(), Object: ref.Object, Syntax: decl, Generic: len(ref.TypeArgs) > 0}
	p.funcs[ref.Object] = append(p.funcs[ref.Object], instance{ref.TypeArgs, fn})
	l := p.lowerer(p.packages[ref.Object.Pkg()], fn, decl)
	sig := ref.Object.Signature()
	if sig.Recv() != nil {
		fn.Method = ref.Object
	}
	params := TypeParams(ref.Object)
	for i, arg := range ref.TypeArgs {
		l.typeArgs[params[i]] = arg
	}
	l.function(sig, decl.Body)
	return fn
}

// MethodSet returns the methods of t.
func (p *Program) MethodSet(t types.Type) *types.MethodSet { return p.sets.MethodSet(t) }

// Method returns a function that calls the named method on a receiver of the concrete type t, through any embedded
// fields, or nil if t has no such method.
func (p *Program) Method(t types.Type, pkg *types.Package, name string) *ir.Func {
	key := types.Id(pkg, name)
	if p.methods[key] == nil {
		p.methods[key] = new(typeutil.Map)
	}
	if fn, ok := p.methods[key].At(t).(*ir.Func); ok {
		return fn
	}
	var fn *ir.Func
	object, _, _ := types.LookupFieldOrMethod(t, false, pkg, name)
	if method, ok := object.(*types.Func); ok && method.Signature().TypeParams().Len() == 0 { // No interface has a generic method.
		fn = &ir.Func{Name: name, Method: method, Variadic: method.Signature().Variadic(), Params: []*ir.Var{{Typ: t}}}
		l := p.lowerer(p.Script.Main, fn)
		call := l.method(&ir.Place{Kind: ir.Local, Root: fn.Params[0], Typ: t}, method)
		call.Spread = fn.Variadic
		for param := range method.Signature().Params().Variables() {
			v := &ir.Var{Typ: param.Type()}
			fn.Params, call.Args = append(fn.Params, v), append(call.Args, v)
		}
		l.emit(&ir.Stmt{Op: ir.Return, Args: l.finishCall(call, method.Signature())})
		for _, v := range call.Dst {
			fn.Results = append(fn.Results, v.Typ)
		}
		fn.Body = l.out
	}
	p.methods[key].Set(t, fn)
	return fn
}

// Declared yields the script's functions that are not generic, each followed by the literals in it.
func (p *Program) Declared() iter.Seq[*ir.Func] { return p.DeclaredIn(p.Script.Packages...) }

// DeclaredIn is Declared for some packages.
func (p *Program) DeclaredIn(packages ...*script.Package) iter.Seq[*ir.Func] {
	var visit func(fn *ir.Func, yield func(*ir.Func) bool) bool
	visit = func(fn *ir.Func, yield func(*ir.Func) bool) bool {
		return yield(fn) && !ir.Any(fn.Body, func(s *ir.Stmt) bool { return s.Op == ir.Closure && !visit(s.Func, yield) })
	}
	return func(yield func(*ir.Func) bool) {
		for _, pkg := range packages {
			for decl := range funcDecls(pkg) {
				if fn, ok := pkg.Info.Defs[decl.Name].(*types.Func); ok && TypeParams(fn) == nil && !visit(p.Func(p.Ref(fn)), yield) {
					return
				}
			}
		}
	}
}

// Entry returns a function that initialises every package and then calls main.
func (p *Program) Entry() *ir.Func {
	if p.entry != nil {
		return p.entry
	}
	p.entry = &ir.Func{Name: "program"}
	call := func(l *lowerer, fn *types.Func) {
		l.source = nil
		l.emit(&ir.Stmt{Op: ir.Call, Callee: ir.RefTo(fn)})
	}
	for _, pkg := range p.Script.Packages {
		var values []ast.Node
		for _, init := range pkg.Info.InitOrder {
			values = append(values, init.Rhs)
		}
		l := p.lowerer(pkg, p.entry, values...)
		for _, init := range pkg.Info.InitOrder {
			l.begin(init.Rhs)
			l.hoist(init.Rhs)
			for i, value := range l.values([]ast.Expr{init.Rhs}, len(init.Lhs)) {
				l.store(l.variable(init.Lhs[i]), value)
			}
		}
		for decl := range funcDecls(pkg) {
			if decl.Recv == nil && decl.Name.Name == "init" {
				call(l, pkg.Info.Defs[decl.Name].(*types.Func))
			}
		}
		if main, ok := pkg.Types.Scope().Lookup("main").(*types.Func); ok && pkg == p.Script.Main {
			call(l, main)
		}
		p.entry.Body = append(p.entry.Body, l.out...)
	}
	return p.entry
}

// A lowerer lowers one function.
type lowerer struct {
	*Program
	pkg        *script.Package
	info       *types.Info
	fn         *ir.Func
	typeArgs   map[*types.TypeParam]types.Type
	localTypes map[*types.Named]*types.Named
	cells      map[*types.Var]bool
	vars       map[*types.Var]*ir.Var
	results    []*types.Var // if they are named
	jumps      []jump
	literals   int

	out      []*ir.Stmt
	source   ast.Node
	pos      token.Pos
	lastCall token.Pos // the start of the latest call lowered in this statement
	hoisted  map[ast.Expr][]ir.Value
}

func (p *Program) lowerer(pkg *script.Package, fn *ir.Func, syntax ...ast.Node) *lowerer {
	fn.Package = pkg.Types
	return &lowerer{
		Program: p, pkg: pkg, info: pkg.Info, fn: fn, typeArgs: map[*types.TypeParam]types.Type{},
		localTypes: map[*types.Named]*types.Named{},
		cells:      p.findCells(pkg, syntax), vars: map[*types.Var]*ir.Var{}, hoisted: map[ast.Expr][]ir.Value{},
	}
}

func (l *lowerer) function(sig *types.Signature, body *ast.BlockStmt) {
	l.begin(body)
	l.fn.Variadic = sig.Variadic()
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		params = slices.Insert(params, 0, sig.Recv())
	}
	for _, object := range params {
		param := &ir.Var{Name: object.Name(), Typ: l.subst(object.Type())}
		l.fn.Params = append(l.fn.Params, param)
		if l.cells[object] {
			l.declare(object, param)
		} else {
			param.Object, l.vars[object] = object, param
		}
	}
	for object := range sig.Results().Variables() {
		l.fn.Results = append(l.fn.Results, l.subst(object.Type()))
		if object.Name() != "" {
			l.results = append(l.results, object)
			l.declare(object, ir.Zero(l.subst(object.Type())))
		}
	}
	l.stmts(body.List)
	l.fn.Body = l.out
}

// closure lowers a function literal. A variable that never changes is captured by value, any other by its cell.
func (l *lowerer) closure(lit *ast.FuncLit) ir.Value {
	l.literals++
	fn := &ir.Func{Name: fmt.Sprintf("%s.func%d", l.fn.Name, l.literals), Syntax: lit, Parent: l.fn, Generic: l.fn.Generic}
	inner := l.Program.lowerer(l.pkg, fn)
	inner.typeArgs, inner.localTypes, inner.cells = l.typeArgs, l.localTypes, l.cells
	var captured []ir.Value
	ast.Inspect(lit.Body, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			object, _ := l.info.Uses[id].(*types.Var)
			if v := l.vars[object]; v != nil && inner.vars[object] == nil {
				free := *v
				inner.vars[object], fn.Free = &free, append(fn.Free, &free)
				captured = append(captured, l.value(&ir.Stmt{Op: ir.Copy, Args: []ir.Value{v}}, v.Typ))
			}
		}
		return true
	})
	inner.function(l.info.TypeOf(lit).(*types.Signature), lit.Body)
	return l.value(&ir.Stmt{Op: ir.Closure, Func: fn, Args: captured, Node: lit}, l.typeOf(lit))
}

func (l *lowerer) begin(source ast.Node) {
	l.source, l.pos, l.lastCall = source, source.Pos(), token.NoPos
	clear(l.hoisted)
}

func (l *lowerer) emit(s *ir.Stmt) *ir.Stmt {
	s.Source = l.source
	if s.Pos = l.pos; s.Node != nil {
		s.Pos, s.Blame = s.Node.Pos(), blamed(s.Node)
	}
	switch s.Op {
	case ir.Load, ir.Lookup, ir.Convert, ir.Builtin:
		s.Early = s.Pos < l.lastCall && (s.Node == nil || s.Node.End() <= l.lastCall)
	}
	l.out = append(l.out, s)
	return s
}

// value emits s with a new temporary as its result.
func (l *lowerer) value(s *ir.Stmt, t types.Type) *ir.Var {
	v := &ir.Var{Typ: t}
	s.Dst = append(s.Dst, v)
	l.emit(s)
	return v
}

// nested returns what f emits, instead of emitting it.
func (l *lowerer) nested(f func()) []*ir.Stmt {
	outer, source, pos := l.out, l.source, l.pos
	l.out = nil
	f()
	inner := l.out
	l.out, l.source, l.pos = outer, source, pos
	return inner
}

func (l *lowerer) typeOf(e ast.Expr) types.Type { return l.subst(types.Default(l.info.TypeOf(e))) }

// blamed returns the token whose line Go gives to the operation n, which matters if n is broken across lines.
func blamed(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.CallExpr:
		return n.Lparen
	case *ast.BinaryExpr:
		return n.OpPos
	case *ast.IndexExpr:
		return n.Lbrack
	case *ast.SliceExpr:
		return n.Lbrack
	case *ast.SelectorExpr:
		return n.Sel.Pos()
	case *ast.TypeAssertExpr:
		return n.Lparen
	}
	return token.NoPos
}
