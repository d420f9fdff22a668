package helpers

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
)

// An argument is a parameter of a function literal with the value that a direct call gives it.
type argument struct {
	name  *ast.Ident
	typ   string
	value string
	expr  ast.Expr // nil if it has been made up
}

// arguments pairs the parameters of lit with the arguments of call. A variadic parameter takes all that are left.
func (s *step) arguments(call *ast.CallExpr, lit *ast.FuncLit) ([]argument, bool) {
	var list []argument
	for _, field := range lit.Type.Params.List {
		for _, name := range field.Names {
			a, rest := argument{name: name, typ: s.Source(field.Type)}, call.Args[min(len(list), len(call.Args)):]
			if _, variadic := field.Type.(*ast.Ellipsis); variadic && len(rest) > 0 {
				a.value = s.Directive(rest[0].Pos()) + s.Text(rest[0].Pos(), call.Args[len(call.Args)-1].End())
				if call.Ellipsis.IsValid() {
					a.value += "..."
				}
			} else if len(rest) > 0 {
				a.value, a.expr = s.Source(rest[0]), ast.Unparen(rest[0])
			}
			list = append(list, a)
		}
	}
	return list, len(list) == lit.Type.Params.NumFields() && (len(call.Args) != 1 || !isTuple(s.pkg.Info.TypeOf(call.Args[0])))
}

// setArguments rewrites the parameters of lit and the arguments of call.
func (s *step) setArguments(call *ast.CallExpr, lit *ast.FuncLit, list []argument) {
	var params, values []string
	for _, a := range list {
		if params = append(params, a.name.Name+" "+a.typ); a.value != "" {
			values = append(values, a.value)
		}
	}
	s.Replace(lit.Type.Params.Opening+1, lit.Type.Params.Closing, strings.Join(params, ", "))
	s.Replace(call.Lparen+1, call.Rparen, strings.Join(values, ", "))
}

// sink moves one argument that is a function into the literal that call calls.
// Making a closure has no effect, and it sees the same variables wherever it is made.
func (s *step) sink(call *ast.CallExpr, lit *ast.FuncLit) bool {
	list, ok := s.arguments(call, lit)
	for i := 0; ok && i < len(list); i++ {
		a, param := list[i], s.pkg.Info.Defs[list[i].name]
		if a.expr == nil || !s.onlyCalled(param) || len(s.usesOf(param)) == 0 {
			continue
		}
		var with []argument
		switch e := a.expr.(type) {
		case *ast.FuncLit:
			if s.rename(lit, s.captured(lit, e)) {
				return true
			}
			s.Insert(lit.Body.Lbrace+1, "\n"+a.name.Name+" := "+a.value+";")
		case *ast.Ident:
			if !s.onlyCalled(s.pkg.Info.Uses[e]) {
				continue
			} else if s.rename(lit, s.captured(lit, e)) {
				return true
			}
			s.substitute(param, e.Name)
		case *ast.SelectorExpr:
			if with = s.bound(call, e); with == nil {
				continue
			}
			s.substitute(param, with[0].name.Name+"."+e.Sel.Name)
		case *ast.CallExpr:
			m := s.maker(e)
			if m == nil || m.acts() && !s.inert(slices.Delete(slices.Clone(call.Args), i, i+1)) || m.variadic() && i < len(list)-1 {
				continue
			} else if s.rename(m.lit, s.allNames(lit, m.lit)) || s.rename(lit, s.captured(lit, m.lit)) {
				return true
			}
			with = m.arguments
			s.Insert(lit.Body.Lbrace+1, "\n"+m.statements(s)+a.name.Name+" := "+s.Source(m.result)+";")
		default:
			continue
		}
		s.setArguments(call, lit, slices.Replace(list, i, i+1, with...))
		return true
	}
	return false
}

func (s *step) substitute(param types.Object, text string) {
	for _, id := range s.usesOf(param) {
		s.Replace(id.Pos(), id.End(), text)
	}
}

// bound returns the receiver of the method value e as an argument of call, or nil.
// Go does not say when a variable is read among calls, so there must be none that could change it.
func (s *step) bound(call *ast.CallExpr, e *ast.SelectorExpr) []argument {
	value := s.receiver(e)
	if _, simple := e.X.(*ast.Ident); value == "" || acts(call.Args...) && !(simple && value[0] == '&' && len(s.pkg.Info.Selections[e].Index()) == 1) {
		return nil
	}
	typ := s.spell(s.pkg.Info.Selections[e].Obj().(*types.Func).Signature().Recv().Type(), call.Pos())
	if typ == "" {
		return nil
	}
	return []argument{{name: ast.NewIdent(s.Fresh(s.pkg, "receiver")), typ: typ, value: value}}
}

// inert reports whether the expressions have the same value, and no effect, whenever they are evaluated.
func (s *step) inert(exprs []ast.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e ast.Expr) bool {
		_, isLiteral := e.(*ast.FuncLit)
		id, _ := e.(*ast.Ident)
		return !isLiteral && s.pkg.Info.Types[e].Value == nil && !s.onlyCalled(s.pkg.Info.Uses[id])
	})
}

// A maker is a direct call of a literal that returns a function, and does so only by its last statement.
type maker struct {
	lit       *ast.FuncLit
	arguments []argument
	last      *ast.ReturnStmt
	result    ast.Expr
}

func (s *step) maker(call *ast.CallExpr) *maker {
	lit, ok := ast.Unparen(call.Fun).(*ast.FuncLit)
	if !ok || !isFunc(s.pkg.Info.TypeOf(call)) || lit.Type.Results.List[0].Names != nil || s.defers(lit.Body) {
		return nil
	}
	m := &maker{lit: lit}
	for n := range own(lit.Body) {
		switch n := n.(type) {
		case *ast.LabeledStmt:
			return nil
		case *ast.ReturnStmt:
			if ast.Stmt(n) != lit.Body.List[len(lit.Body.List)-1] {
				return nil
			}
			m.last, m.result = n, n.Results[0]
		}
	}
	if m.arguments, ok = s.arguments(call, lit); !ok || m.last == nil || s.pkg.Info.Types[m.result].IsNil() {
		return nil
	}
	return m
}

// acts reports whether the maker may do more than make closures.
func (m *maker) acts() bool {
	_, isLiteral := m.result.(*ast.FuncLit)
	return !isLiteral || slices.ContainsFunc(m.lit.Body.List, func(s ast.Stmt) bool {
		if assign, ok := s.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE && len(assign.Rhs) == 1 {
			_, isLiteral := assign.Rhs[0].(*ast.FuncLit)
			return !isLiteral
		}
		_, isEmpty := s.(*ast.EmptyStmt)
		return !isEmpty && s != ast.Stmt(m.last)
	})
}

func (m *maker) variadic() bool {
	return slices.ContainsFunc(m.arguments, func(a argument) bool { return a.expr == nil })
}

// statements returns the text before the return statement.
func (m *maker) statements(s *step) string {
	return s.Directive(m.lit.Body.Lbrace+1) + s.Text(m.lit.Body.Lbrace+1, m.last.Pos()) + script.Generated
}

// push moves a call of what a maker returns to the maker's end.
func (s *step) push(call, making *ast.CallExpr) bool {
	m := s.maker(making)
	if m == nil || !s.inert(call.Args) || !s.pkg.Info.Types[call].IsVoid() {
		return false
	}
	var moved []ast.Node
	for _, arg := range call.Args {
		moved = append(moved, arg)
	}
	if s.rename(m.lit, s.captured(m.lit, moved...)) {
		return true
	}
	s.Replace(m.lit.Type.Results.Pos(), m.lit.Type.Results.End(), "")
	s.Replace(m.last.Pos(), m.result.Pos(), "")
	s.Insert(m.result.End(), s.Directive(call.Lparen)+s.Text(call.Lparen, call.End()))
	s.Replace(call.Lparen, call.End(), "")
	return true
}

// spread replaces the statement `f := maker` by the maker's own statements, so that f is bound to a literal.
func (s *step) spread(call *ast.CallExpr) bool {
	nodes := s.pathTo(call)
	assign, ok := nodes[len(nodes)-2].(*ast.AssignStmt)
	m := s.maker(call)
	if !ok || m == nil || m.variadic() || len(assign.Lhs) != 1 || !listed(nodes[:len(nodes)-1]) || len(call.Args) > 1 && acts(call.Args...) {
		return false
	}
	name, _ := assign.Lhs[0].(*ast.Ident)
	if !s.onlyCalled(s.pkg.Info.Defs[name]) {
		return false
	} else if s.rename(m.lit, s.allNames(s.home, m.lit)) {
		return true
	}
	text := ""
	for _, a := range m.arguments {
		name := a.name.Name
		if len(s.usesOf(s.pkg.Info.Defs[a.name])) == 0 {
			name = "_"
		}
		text += "var " + name + " " + a.typ + " = " + a.value + ";"
	}
	s.Replace(assign.Pos(), assign.End(), text+m.statements(s)+name.Name+" := "+s.Source(m.result))
	return true
}
