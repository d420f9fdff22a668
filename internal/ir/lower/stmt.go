package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

func (l *lowerer) stmts(list []ast.Stmt) {
	for _, s := range list {
		l.stmt(s, "")
	}
}

func (l *lowerer) stmt(s ast.Stmt, label string) {
	if s == nil {
		return
	}
	l.begin(s)
	switch s := s.(type) {
	case *ast.BlockStmt:
		l.stmts(s.List)
	case *ast.LabeledStmt:
		l.emit(&ir.Stmt{Op: ir.Label, Name: s.Label.Name})
		l.stmt(s.Stmt, s.Label.Name)
	case *ast.ExprStmt:
		l.hoist(s.X)
	case *ast.DeclStmt:
		l.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			l.assign(s.Lhs, s.Rhs)
		} else {
			l.update(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, s.Rhs[0])
		}
	case *ast.IncDecStmt:
		l.update(s.X, map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok], nil)
	case *ast.SendStmt:
		l.hoist(s.Chan, s.Value)
		args := []ir.Value{l.expr(s.Chan), l.convert(l.expr(s.Value), ir.ElemOf(l.typeOf(s.Chan)))}
		l.emit(&ir.Stmt{Op: ir.Builtin, Name: ir.Send, Args: args})
	case *ast.GoStmt:
		l.call(s.Call, ir.Spawned)
	case *ast.DeferStmt:
		l.fn.HasDefer = true
		l.call(s.Call, ir.Deferred)
	case *ast.ReturnStmt:
		l.returns(s)
	case *ast.BranchStmt:
		l.branch(s)
	case *ast.IfStmt:
		l.conditional(s)
	case *ast.ForStmt:
		l.loop(s, label)
	case *ast.RangeStmt:
		l.ranges(s, label)
	case *ast.SwitchStmt:
		l.switches(s, label)
	case *ast.TypeSwitchStmt:
		l.typeSwitch(s, label)
	case *ast.SelectStmt:
		l.selects(s, label)
	}
}

func (l *lowerer) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			names = append(names, name)
			if len(spec.Values) == 0 && name.Name != "_" {
				l.set(l.target(name), ir.Zero(l.typeOf(name)))
			}
		}
		if len(spec.Values) > 0 {
			l.assign(names, spec.Values)
		}
	}
}

func (l *lowerer) assign(lhs, rhs []ast.Expr) {
	l.hoist(lhs...)
	l.hoist(rhs...)
	values := l.values(rhs, len(lhs))
	targets := make([]target, len(lhs))
	for i, e := range lhs {
		targets[i] = l.target(e)
		if len(lhs) > 1 {
			l.freeze(&targets[i])
			values[i] = l.snapshot(values[i])
		}
	}
	for i, t := range targets {
		l.set(t, values[i])
	}
}

// update lowers `x op= y`. A nil y is 1.
func (l *lowerer) update(x ast.Expr, op token.Token, y ast.Expr) {
	l.hoist(x, y)
	t := l.target(x)
	var operand ir.Value = &ir.Const{Typ: l.typeOf(x), Val: ir.Int(1).Val}
	if y != nil {
		operand = l.expr(y)
	}
	l.set(t, l.binary(op, l.get(t, x), operand, l.typeOf(x), x))
}

func (l *lowerer) returns(s *ast.ReturnStmt) {
	l.hoist(s.Results...)
	values := l.values(s.Results, len(l.fn.Results))
	for i, v := range values {
		values[i] = l.convert(v, l.fn.Results[i])
	}
	if len(l.results) > 0 {
		for i, v := range values {
			values[i] = l.snapshot(v)
		}
		for i, v := range values {
			l.store(l.variable(l.results[i]), v)
		}
		values = nil
		for _, result := range l.results {
			values = append(values, l.load(l.variable(result), nil))
		}
	}
	l.emit(&ir.Stmt{Op: ir.Return, Args: values, Node: s})
}

func (l *lowerer) conditional(s *ast.IfStmt) {
	l.stmt(s.Init, "")
	l.begin(s.Cond)
	branch := l.emit(&ir.Stmt{Op: ir.If, Args: []ir.Value{l.eval(s.Cond)}, Node: s})
	branch.Body = l.nested(func() { l.stmt(s.Body, "") })
	branch.Else = l.nested(func() { l.stmt(s.Else, "") })
}

// A jump says where break and continue go within one enclosing statement.
type jump struct {
	label      string
	exit, next *ir.Stmt
}

// within lowers the body of a statement that break, and continue if next is not nil, can refer to.
func (l *lowerer) within(j jump, f func()) []*ir.Stmt {
	l.jumps = append(l.jumps, j)
	defer func() { l.jumps = l.jumps[:len(l.jumps)-1] }()
	return l.nested(f)
}

func (l *lowerer) branch(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		l.fn.HasGoto = true
		l.emit(&ir.Stmt{Op: ir.Goto, Name: s.Label.Name, Node: s})
		return
	}
	for i := len(l.jumps) - 1; i >= 0 && s.Tok != token.FALLTHROUGH; i-- {
		j := l.jumps[i]
		to := j.exit
		if s.Tok == token.CONTINUE {
			to = j.next
		}
		if to != nil && (s.Label == nil || s.Label.Name == j.label) {
			l.emit(&ir.Stmt{Op: ir.Break, Target: to, Node: s})
			return
		}
	}
}

// iteration emits a loop's body as the block that continue leaves.
func (l *lowerer) iteration(loop *ir.Stmt, body *ast.BlockStmt, label string) {
	next := l.emit(&ir.Stmt{Op: ir.Block, Node: body})
	next.Body = l.within(jump{label, loop, next}, func() { l.stmts(body.List) })
}

// Tests returns the parts of a loop's condition that each end the loop when false. A condition is one part,
// unless it asks a reader for a row only after other tests, as `n < limit && lines.Scan()` does.
func Tests(info *types.Info, loop *ast.ForStmt) []ast.Expr {
	if loop.Cond == nil {
		return nil
	}
	parts := conjuncts(loop.Cond)
	for _, part := range parts[1:] {
		if call, ok := ast.Unparen(part).(*ast.CallExpr); ok {
			fn, _ := info.Uses[nameOf(call.Fun)].(*types.Func)
			if fn == nil {
				continue
			}
			if spec := library.Describe(fn, ""); spec != nil && (spec.Role.Reads() || spec.Role == library.More) {
				return parts
			}
		}
	}
	return []ast.Expr{loop.Cond}
}

func conjuncts(e ast.Expr) []ast.Expr {
	if and, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && and.Op == token.LAND {
		return append(conjuncts(and.X), conjuncts(and.Y)...)
	}
	return []ast.Expr{e}
}

// loop lowers a for statement to a Loop of three parts: the tests, each of which ends with an If that breaks,
// one Block, and the post statement.
func (l *lowerer) loop(s *ast.ForStmt, label string) {
	l.stmt(s.Init, "")
	l.begin(s)
	loop := l.emit(&ir.Stmt{Op: ir.Loop, Node: s})
	loop.Body = l.nested(func() {
		for _, cond := range Tests(l.info, s) {
			l.begin(cond)
			test := l.emit(&ir.Stmt{Op: ir.If, Args: []ir.Value{l.eval(cond)}})
			test.Else = l.nested(func() { l.emit(&ir.Stmt{Op: ir.Break, Target: loop}) })
		}
		l.iteration(loop, s.Body, label)
		if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE && !l.SharesLoopVariables(s.Pos()) {
			for _, name := range init.Lhs {
				if object, _ := l.info.Defs[name.(*ast.Ident)].(*types.Var); object != nil && l.cells[object] && !l.onlyLent(s, object) {
					l.declare(object, l.load(l.variable(object), nil))
				}
			}
		}
		l.stmt(s.Post, "")
	})
}

// ranges lowers a range statement to a Range whose body sets the script's variables and ends with one Block.
func (l *lowerer) ranges(s *ast.RangeStmt, label string) {
	t := l.typeOf(s.X)
	loop := &ir.Stmt{Op: ir.Range, Node: s}
	var x ir.Value
	array, isArray := t.Underlying().(*types.Array)
	if ir.IsPointer(t) {
		array, isArray = ir.ElemOf(t).Underlying().(*types.Array)
	}
	wantsValue := s.Value != nil && !isBlank(s.Value)
	if l.hoist(s.X); wantsValue || !isArray {
		x = l.snapshot(l.expr(s.X))
	}
	if loop.Args = []ir.Value{x}; isArray {
		loop.Args[0] = ir.Int(int(array.Len()))
	}
	for _, t := range rangeTypes(loop.Args[0].Type()) {
		loop.Dst = append(loop.Dst, &ir.Var{Typ: t})
	}
	shared := s.Tok == token.DEFINE && l.SharesLoopVariables(s.Pos())
	targets := []ast.Expr{s.Key, s.Value}
	for _, e := range targets {
		if e != nil && shared && !isBlank(e) {
			l.set(l.target(e), ir.Zero(l.typeOf(e)))
		}
	}
	l.emit(loop).Body = l.nested(func() {
		var values [2]ir.Value
		for i, v := range loop.Dst {
			values[i] = v
		}
		if wantsValue && isArray {
			values[1] = l.load(element(l.through(whole(x), s.X), loop.Dst[0]), s.Value)
		} else if wantsValue && ir.IsSlice(t) {
			values[1] = l.load(&ir.Place{Kind: ir.Elem, Root: x, Index: loop.Dst[0], Typ: ir.ElemOf(t)}, s.Value)
		}
		// As in an assignment, the operands of both targets are evaluated before either is set: for i, x[i] = range.
		l.hoist(targets...)
		var to [2]target
		for i, e := range targets {
			if e == nil || isBlank(e) {
				continue
			}
			if to[i] = l.target(e); shared {
				to[i] = target{place: l.variable(to[i].declares)}
			}
			l.freeze(&to[i])
		}
		for i := range to {
			l.set(to[i], values[i])
		}
		l.iteration(loop, s.Body, label)
	})
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == "_"
}

// rangeTypes returns the types of the values that a Range over t defines.
func rangeTypes(t types.Type) []types.Type {
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return []types.Type{types.Typ[types.Int]}
	case *types.Map:
		return []types.Type{u.Key(), u.Elem()}
	case *types.Chan:
		return []types.Type{u.Elem()}
	case *types.Signature:
		var out []types.Type
		for v := range u.Params().At(0).Type().Underlying().(*types.Signature).Params().Variables() {
			out = append(out, v.Type())
		}
		return out
	}
	if ir.IsString(t) {
		return []types.Type{types.Typ[types.Int], types.Universe.Lookup("rune").Type()}
	}
	return []types.Type{t}
}
