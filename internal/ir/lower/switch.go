package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// An arm is one clause of a switch or select. Each test lowers one of its cases; the default has none.
type arm struct {
	tests []func() ir.Value
	body  func()
}

// choose lowers arms to a chain of If statements in a Block that break leaves.
func (l *lowerer) choose(s ast.Stmt, label string, arms []arm) {
	otherwise := func() {}
	var chain func(arms []arm)
	chain = func(arms []arm) {
		switch {
		case len(arms) == 0:
			otherwise()
		case len(arms[0].tests) == 0:
			otherwise = arms[0].body
			chain(arms[1:])
		default:
			branch := l.emit(&ir.Stmt{Op: ir.If, Args: []ir.Value{l.either(arms[0].tests)}})
			branch.Body = l.nested(arms[0].body)
			branch.Else = l.nested(func() { chain(arms[1:]) })
		}
	}
	block := l.emit(&ir.Stmt{Op: ir.Block, Node: s})
	block.Body = l.within(jump{label: label, exit: block}, func() { chain(arms) })
}

func (l *lowerer) either(tests []func() ir.Value) ir.Value {
	first := tests[0]()
	if len(tests) == 1 {
		return first
	}
	result := &ir.Var{Typ: types.Typ[types.Bool]}
	branch := l.emit(&ir.Stmt{Op: ir.If, Args: []ir.Value{first}, Tok: token.LOR})
	branch.Body = l.nested(func() { l.store(whole(result), ir.Bool(true)) })
	branch.Else = l.nested(func() { l.store(whole(result), l.either(tests[1:])) })
	return result
}

func (l *lowerer) switches(s *ast.SwitchStmt, label string) {
	l.stmt(s.Init, "")
	var tag ir.Value
	if l.begin(s); s.Tag != nil {
		tag = l.snapshot(l.eval(s.Tag))
	}
	arms := make([]arm, len(s.Body.List))
	for i, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		for _, e := range clause.List {
			arms[i].tests = append(arms[i].tests, func() ir.Value {
				if l.begin(e); tag == nil {
					return l.eval(e)
				}
				return l.binary(token.EQL, tag, l.eval(e), types.Typ[types.Bool], e)
			})
		}
		arms[i].body = func() {
			l.stmts(clause.Body)
			if fallsThrough(clause.Body) {
				arms[i+1].body()
			}
		}
	}
	l.choose(s, label, arms)
}

func fallsThrough(body []ast.Stmt) bool {
	for i := len(body) - 1; i >= 0; i-- {
		switch last := body[i].(type) {
		case *ast.EmptyStmt:
			continue
		case *ast.LabeledStmt:
			return fallsThrough([]ast.Stmt{last.Stmt})
		case *ast.BranchStmt:
			return last.Tok == token.FALLTHROUGH
		}
		break
	}
	return false
}

func (l *lowerer) typeSwitch(s *ast.TypeSwitchStmt, label string) {
	l.stmt(s.Init, "")
	l.begin(s.Assign)
	var guard ast.Expr
	switch assign := s.Assign.(type) {
	case *ast.ExprStmt:
		guard = assign.X
	case *ast.AssignStmt:
		guard = assign.Rhs[0]
	}
	x := l.snapshot(l.eval(ast.Unparen(guard).(*ast.TypeAssertExpr).X))
	arms := make([]arm, len(s.Body.List))
	for i, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		value := x
		for _, e := range clause.List {
			arms[i].tests = append(arms[i].tests, func() ir.Value {
				if l.info.Types[e].IsNil() {
					return l.binary(token.EQL, x, ir.Zero(x.Type()), types.Typ[types.Bool], e)
				}
				assert := &ir.Stmt{Op: ir.Assert, Args: []ir.Value{x}, Dst: []*ir.Var{{Typ: l.typeOf(e)}}, Node: e}
				if len(clause.List) == 1 {
					value = assert.Dst[0]
				}
				return l.value(assert, types.Typ[types.Bool])
			})
		}
		arms[i].body = func() {
			if object, ok := l.info.Implicits[clause].(*types.Var); ok {
				l.declare(object, value)
			}
			l.stmts(clause.Body)
		}
	}
	l.choose(s, label, arms)
}

// selects keeps what a select may do, but not when: it is never emitted again. Every case's communication is lowered,
// as if all took place, but only the chosen case assigns what it received.
func (l *lowerer) selects(s *ast.SelectStmt, label string) {
	if l.polls(s, label) {
		return
	}
	l.emit(&ir.Stmt{Op: ir.Builtin, Name: ir.Select})
	var arms []arm
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		assign, _ := clause.Comm.(*ast.AssignStmt)
		var received []ir.Value
		if assign != nil {
			l.begin(assign)
			l.hoist(assign.Rhs...)
			received = l.values(assign.Rhs, len(assign.Lhs))
		} else {
			l.stmt(clause.Comm, "")
		}
		chosen := func() ir.Value { return l.value(&ir.Stmt{Op: ir.Builtin, Name: ir.Select}, types.Typ[types.Bool]) }
		arms = append(arms, arm{[]func() ir.Value{chosen}, func() {
			for i, value := range received {
				l.begin(assign)
				l.hoist(assign.Lhs[i])
				l.set(l.target(assign.Lhs[i]), value)
			}
			l.stmts(clause.Body)
		}})
	}
	l.choose(s, label, arms)
}

// polls lowers a select that has a default and one case, a receive whose value is dropped. It reports false for any other.
func (l *lowerer) polls(s *ast.SelectStmt, label string) bool {
	if len(s.Body.List) != 2 {
		return false
	}
	ready, otherwise := s.Body.List[0].(*ast.CommClause), s.Body.List[1].(*ast.CommClause)
	if ready.Comm == nil {
		ready, otherwise = otherwise, ready
	}
	receive, dropped := ready.Comm.(*ast.ExprStmt)
	if !dropped || otherwise.Comm != nil {
		return false
	}
	channel := ast.Unparen(receive.X).(*ast.UnaryExpr).X
	l.begin(receive)
	l.hoist(channel)
	got := l.value(&ir.Stmt{Op: ir.Builtin, Name: ir.TryReceive, Args: []ir.Value{l.eval(channel)}, Node: receive.X}, types.Typ[types.Bool])
	l.choose(s, label, []arm{
		{[]func() ir.Value{func() ir.Value { return got }}, func() { l.stmts(ready.Body) }},
		{nil, func() { l.stmts(otherwise.Body) }},
	})
	return true
}
