package lower

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// funcRef returns the declared function that e names, if it names one.
func (l *lowerer) funcRef(e ast.Expr) *ir.FuncRef {
	id := nameOf(uninstantiated(e))
	fn, ok := l.info.Uses[id].(*types.Func)
	if !ok || fn.Signature().Recv() != nil {
		return nil
	}
	ref := l.Ref(fn)
	if instance, ok := l.info.Instances[id]; ok {
		ref.TypeArgs, ref.Typ = l.substAll(instance.TypeArgs), l.subst(instance.Type).(*types.Signature)
	}
	return ref
}

// uninstantiated returns e without any index or type arguments.
func uninstantiated(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return ast.Unparen(e.X)
	case *ast.IndexListExpr:
		return ast.Unparen(e.X)
	}
	return ast.Unparen(e)
}

// methodSelector returns the x.m that e is, with or without type arguments, if m is a method of the value x.
func (l *lowerer) methodSelector(e ast.Expr) *ast.SelectorExpr {
	x, _ := uninstantiated(e).(*ast.SelectorExpr)
	if sel := l.info.Selections[x]; sel == nil || sel.Kind() != types.MethodVal {
		return nil
	}
	return x
}

// selectedMethod is method for x.m. A generic method's own type arguments follow those of its receiver.
func (l *lowerer) selectedMethod(x *ast.SelectorExpr) *ir.Stmt {
	s := l.method(l.place(x.X), l.info.Selections[x].Obj().(*types.Func))
	if instance, ok := l.info.Instances[x.Sel]; ok {
		ref := s.Callee.(*ir.FuncRef)
		ref.TypeArgs, ref.Typ = append(ref.TypeArgs, l.substAll(instance.TypeArgs)...), l.subst(instance.Type).(*types.Signature)
	}
	return s
}

// method returns a call, not yet emitted, that has only its receiver. The receiver is reached from p through embedded
// fields, but never through those of a library's type, which may be private.
func (l *lowerer) method(p *ir.Place, method *types.Func) *ir.Stmt {
	object, path, _ := types.LookupFieldOrMethod(p.Typ, true, method.Pkg(), method.Name())
	method = object.(*types.Func)
	for _, i := range path[:len(path)-1] {
		if named := ir.NamedOf(p.Typ); named != nil && l.Package(named.Obj().Pkg()) == nil {
			break
		}
		p = l.field(p, i, nil)
	}
	if types.IsInterface(p.Typ) {
		return &ir.Stmt{Op: ir.Call, Method: method, Args: []ir.Value{l.load(p, nil)}}
	}
	recv := method.Signature().Recv().Type()
	ref := l.Ref(method)
	if named := ir.NamedOf(recv); named != nil {
		ref.TypeArgs = slices.Collect(named.TypeArgs().Types()) // They are those of p's type, so they have been substituted.
	}
	var value ir.Value
	switch {
	case !ir.IsPointer(recv):
		value = l.load(l.through(p, nil), nil)
	case ir.IsPointer(p.Typ) || p.Kind == ir.Local && l.Package(method.Pkg()) == nil:
		value = l.load(p, nil)
	default:
		value = l.address(p, nil)
	}
	return &ir.Stmt{Op: ir.Call, Callee: ref, Args: []ir.Value{value}}
}

func (l *lowerer) call(e *ast.CallExpr, mode ir.Mode) []ir.Value {
	if builtin, ok := l.info.Uses[nameOf(e.Fun)].(*types.Builtin); ok {
		return l.builtin(builtin, e, mode)
	}
	l.hoist(e.Fun)
	l.hoist(e.Args...)
	var s *ir.Stmt
	if x := l.methodSelector(e.Fun); x != nil {
		s = l.selectedMethod(x)
	} else {
		s = &ir.Stmt{Op: ir.Call, Callee: l.expr(e.Fun)}
	}
	s.Node, s.Mode, s.Spread = e, mode, e.Ellipsis.IsValid()
	sig := l.typeOf(e.Fun).Underlying().(*types.Signature)
	params := sig.Params()
	for i, arg := range l.arguments(e.Args) {
		t := params.At(min(i, params.Len()-1)).Type()
		if sig.Variadic() && !s.Spread && i >= params.Len()-1 {
			t = ir.ElemOf(t)
		}
		s.Args = append(s.Args, l.convert(arg, t))
	}
	l.lastCall = max(l.lastCall, e.Pos())
	return l.finishCall(s, sig)
}

func (l *lowerer) arguments(args []ast.Expr) []ir.Value {
	if len(args) == 1 {
		if tuple, ok := l.info.TypeOf(args[0]).(*types.Tuple); ok {
			return l.values(args, tuple.Len())
		}
	}
	return l.values(args, len(args))
}

// finishCall emits s and returns its results, never as a nil slice.
func (l *lowerer) finishCall(s *ir.Stmt, sig *types.Signature) []ir.Value {
	results := []ir.Value{}
	for result := range sig.Results().Variables() {
		v := &ir.Var{Typ: result.Type()}
		s.Dst, results = append(s.Dst, v), append(results, v)
	}
	if spec := library.Of(s); spec != nil {
		s.Exits = spec.Is(library.Exits) && s.Mode == ir.Now
	}
	l.emit(s)
	return results
}

func (l *lowerer) builtin(builtin *types.Builtin, e *ast.CallExpr, mode ir.Mode) []ir.Value {
	s := &ir.Stmt{Op: ir.Builtin, Name: builtin.Name(), Node: e, Mode: mode, Spread: e.Ellipsis.IsValid()}
	args := e.Args
	if len(args) > 0 && l.info.Types[args[0]].IsType() {
		args = args[1:]
	}
	l.hoist(args...)
	s.Args = l.arguments(args)
	switch s.Name {
	case "new":
		t := ir.ElemOf(l.typeOf(e))
		s.Op, s.Name, s.Args = ir.New, "", []ir.Value{l.convert(append(s.Args, ir.Zero(t))[0], t)}
	case "append":
		for i, arg := range s.Args {
			if i > 0 && !s.Spread {
				s.Args[i] = l.convert(arg, ir.ElemOf(l.typeOf(e)))
			} else if i == 0 || isUntypedNil(arg) {
				s.Args[i] = l.convert(arg, l.typeOf(e))
			}
		}
	case "delete":
		s.Args[1] = l.convert(s.Args[1], s.Args[0].Type().Underlying().(*types.Map).Key())
	case "panic":
		s.Args[0], s.Exits = l.convert(s.Args[0], types.Universe.Lookup("any").Type()), mode == ir.Now
	case "recover":
		l.fn.HasDefer = true
	}
	if builtin.Pkg() != nil { // package unsafe
		s.Name = ir.Unknown
	}
	if s.IsBuiltin("append", "copy") {
		defer func() { l.lastCall = max(l.lastCall, e.Pos()) }()
	}
	if l.info.Types[e].IsVoid() {
		l.emit(s)
		return []ir.Value{}
	}
	return []ir.Value{l.value(s, l.typeOf(e))}
}
