package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// hoist evaluates the calls, receives and logical operators in exprs from left to right, ahead of everything else,
// as the Go compiler does.
func (l *lowerer) hoist(exprs ...ast.Expr) {
	for _, e := range exprs {
		if e == nil {
			continue
		}
		ast.Inspect(e, func(n ast.Node) bool {
			e, ok := n.(ast.Expr)
			if !ok || l.info.Types[e].Value != nil || l.info.Types[e].IsType() || l.hoisted[e] != nil {
				return false
			}
			switch e := e.(type) {
			case *ast.FuncLit:
				return false
			case *ast.CallExpr:
				if l.info.Types[e.Fun].IsType() {
					return true
				}
				l.hoisted[e] = l.call(e, ir.Now)
			case *ast.BinaryExpr:
				if e.Op != token.LAND && e.Op != token.LOR {
					return true
				}
				l.hoisted[e] = []ir.Value{l.logical(e)}
			case *ast.UnaryExpr:
				if e.Op != token.ARROW {
					return true
				}
				l.hoisted[e] = l.commaOK(&ir.Stmt{Op: ir.Builtin, Name: ir.Receive, Args: []ir.Value{l.eval(e.X)}}, e)
			default:
				return true
			}
			return false
		})
	}
}

// eval lowers a whole expression.
func (l *lowerer) eval(e ast.Expr) ir.Value {
	l.hoist(e)
	return l.expr(e)
}

// values lowers exprs, which yield n values in all and whose calls have been hoisted.
func (l *lowerer) values(exprs []ast.Expr, n int) []ir.Value {
	if len(exprs) == 1 && n > 1 {
		return l.tuple(ast.Unparen(exprs[0]))
	}
	var out []ir.Value
	for _, e := range exprs {
		out = append(out, l.expr(e))
	}
	return out
}

func (l *lowerer) tuple(e ast.Expr) []ir.Value {
	switch e := e.(type) {
	case *ast.IndexExpr:
		t := l.target(e)
		return l.commaOK(&ir.Stmt{Op: ir.Lookup, Args: []ir.Value{t.table, t.key}}, e)
	case *ast.TypeAssertExpr:
		return l.commaOK(&ir.Stmt{Op: ir.Assert, Args: []ir.Value{l.expr(e.X)}}, e)
	}
	return l.hoisted[e]
}

// commaOK emits s with one result, or with two if the script takes both of e's.
func (l *lowerer) commaOK(s *ir.Stmt, e ast.Expr) []ir.Value {
	s.Node = e
	pair, ok := l.typeOf(e).(*types.Tuple)
	if !ok {
		return []ir.Value{l.value(s, l.typeOf(e))}
	}
	s.Dst = []*ir.Var{{Typ: pair.At(0).Type()}}
	return []ir.Value{s.Dst[0], l.value(s, types.Typ[types.Bool])}
}

// expr lowers an expression of one value whose calls have been hoisted.
func (l *lowerer) expr(e ast.Expr) ir.Value {
	if tv := l.info.Types[e]; tv.Value != nil {
		object, _ := l.info.Uses[nameOf(e)].(*types.Const)
		return &ir.Const{Typ: l.typeOf(e), Val: tv.Value, Object: object}
	} else if tv.IsNil() {
		return &ir.Const{Typ: types.Typ[types.UntypedNil], Node: e}
	}
	e = ast.Unparen(e)
	if values := l.hoisted[e]; values != nil {
		return values[0]
	}
	if ref := l.funcRef(e); ref != nil {
		return ref
	}
	if x := l.methodSelector(e); x != nil {
		s := l.selectedMethod(x)
		s.Op, s.Node = ir.Bind, e
		return l.value(s, l.typeOf(e))
	}
	if x, ok := uninstantiated(e).(*ast.SelectorExpr); ok && l.info.Instances[x.Sel].Type != nil { // a generic method expression
		return l.value(&ir.Stmt{Op: ir.Builtin, Name: ir.Unknown, Node: e}, l.typeOf(e))
	}
	switch e := e.(type) {
	case *ast.Ident, *ast.StarExpr:
		return l.load(l.place(e), e)
	case *ast.FuncLit:
		return l.closure(e)
	case *ast.CompositeLit:
		return l.literal(e)
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.IndexExpr:
		if t := l.typeOf(e.X); ir.IsMap(t) {
			return l.tuple(e)[0]
		} else if ir.IsString(t) {
			return l.value(&ir.Stmt{Op: ir.Index, Args: []ir.Value{l.expr(e.X), l.expr(e.Index)}, Node: e}, l.typeOf(e))
		}
		return l.load(l.place(e), e)
	case *ast.SliceExpr:
		return l.slice(e)
	case *ast.TypeAssertExpr:
		return l.tuple(e)[0]
	case *ast.CallExpr:
		x, t := l.expr(e.Args[0]), l.typeOf(e)
		if isUntypedNil(x) {
			return &ir.Const{Typ: t, Node: e}
		}
		return l.value(&ir.Stmt{Op: ir.Convert, Args: []ir.Value{x}, Node: e}, t)
	case *ast.UnaryExpr:
		if e.Op != token.AND {
			return l.value(&ir.Stmt{Op: ir.Unary, Tok: e.Op, Args: []ir.Value{l.expr(e.X)}, Node: e}, l.typeOf(e))
		}
		if _, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return l.value(&ir.Stmt{Op: ir.New, Args: []ir.Value{l.expr(e.X)}, Node: e}, l.typeOf(e))
		}
		return l.address(l.place(e.X), e)
	case *ast.BinaryExpr:
		return l.binary(e.Op, l.expr(e.X), l.expr(e.Y), l.typeOf(e), e)
	}
	return l.value(&ir.Stmt{Op: ir.Builtin, Name: ir.Unknown, Node: e}, l.typeOf(e))
}

// nameOf returns the identifier that e is, with or without a qualifier.
func nameOf(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	}
	return nil
}

func (l *lowerer) selector(e *ast.SelectorExpr) ir.Value {
	sel := l.info.Selections[e]
	if sel == nil || sel.Kind() == types.FieldVal {
		return l.load(l.place(e), e)
	}
	fn := l.Method(l.typeOf(e.X), sel.Obj().Pkg(), e.Sel.Name)
	return l.value(&ir.Stmt{Op: ir.Closure, Func: fn, Node: e}, l.typeOf(e))
}

func (l *lowerer) binary(op token.Token, x, y ir.Value, t types.Type, node ast.Node) ir.Value {
	if op == token.EQL || op == token.NEQ {
		if isUntypedNil(x) || types.IsInterface(y.Type()) && !types.IsInterface(x.Type()) {
			x = l.convert(x, y.Type())
		} else if isUntypedNil(y) || types.IsInterface(x.Type()) && !types.IsInterface(y.Type()) {
			y = l.convert(y, x.Type())
		}
	}
	return l.value(&ir.Stmt{Op: ir.Binary, Tok: op, Args: []ir.Value{x, y}, Node: node}, t)
}

func isUntypedNil(v ir.Value) bool { return v.Type() == types.Typ[types.UntypedNil] }

func (l *lowerer) logical(e *ast.BinaryExpr) ir.Value {
	left := l.eval(e.X)
	result := &ir.Var{Typ: l.typeOf(e)}
	branch := &ir.Stmt{Op: ir.If, Args: []ir.Value{left}, Tok: e.Op, Node: e}
	branch.Body = l.nested(func() { l.store(whole(result), l.eval(e.Y)) })
	branch.Else = l.nested(func() { l.store(whole(result), ir.Bool(e.Op == token.LOR)) })
	if e.Op == token.LOR {
		branch.Body, branch.Else = branch.Else, branch.Body
	}
	l.emit(branch)
	return result
}

func (l *lowerer) slice(e *ast.SliceExpr) ir.Value {
	args := make([]ir.Value, 4)
	if _, ok := l.typeOf(e.X).Underlying().(*types.Array); ok {
		args[0] = l.address(l.place(e.X), e)
	} else {
		args[0] = l.expr(e.X)
	}
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			args[i+1] = l.expr(bound)
		}
	}
	return l.value(&ir.Stmt{Op: ir.Slice, Args: args, Node: e}, l.typeOf(e))
}

func (l *lowerer) literal(e *ast.CompositeLit) ir.Value {
	t := l.typeOf(e)
	elided := ir.IsPointer(t) // as in []*T{{...}}
	if elided {
		t = ir.ElemOf(t)
	}
	s := &ir.Stmt{Op: ir.Literal, Node: e}
	position := 0
	for _, element := range e.Elts {
		var key ast.Expr
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, element = pair.Key, pair.Value
		}
		elem := ir.ElemOf(t)
		switch u := t.Underlying().(type) {
		case *types.Map:
			s.Args = append(s.Args, l.convert(l.expr(key), u.Key()))
		case *types.Struct:
			for i := 0; key != nil && i < u.NumFields(); i++ {
				if u.Field(i).Name() == key.(*ast.Ident).Name {
					position = i
				}
			}
			elem = u.Field(position).Type()
		default:
			if key != nil {
				n, _ := constant.Int64Val(constant.ToInt(l.info.Types[key].Value))
				position = int(n)
			}
		}
		s.Args, s.Keys = append(s.Args, l.convert(l.expr(element), elem)), append(s.Keys, position)
		position++
	}
	value := l.value(s, t)
	if elided {
		return l.value(&ir.Stmt{Op: ir.New, Args: []ir.Value{value}, Node: e}, l.typeOf(e))
	}
	return value
}

// convert spells out the conversion that assigning v to a variable of type t implies.
func (l *lowerer) convert(v ir.Value, t types.Type) ir.Value {
	if types.Identical(v.Type(), t) {
		return v
	}
	if c, ok := v.(*ir.Const); ok && (isUntypedNil(c) || !types.IsInterface(t)) {
		return &ir.Const{Typ: t, Val: c.Val, Node: c.Node}
	}
	return l.value(&ir.Stmt{Op: ir.Convert, Args: []ir.Value{v}, Implicit: true}, t)
}
