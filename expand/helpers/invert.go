package helpers

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
)

// An inversion turns a range over a function into a call of that function, as the Go compiler does.
type inversion struct {
	*step
	loop    *ast.RangeStmt
	label   *ast.LabeledStmt
	exit    string   // the variable that says which of after to run
	after   []string // the statements that leave more than the loop
	results []string // the variables that hold what a return statement returns
	before  string
}

func (s *step) invert(loop *ast.RangeStmt) bool {
	sig, ok := s.pkg.Info.TypeOf(loop.X).Underlying().(*types.Signature)
	if !ok || loop.Tok == token.ASSIGN || s.defers(loop.Body) {
		return false
	}
	for _, name := range []string{"true", "false", "bool", "int"} {
		if s.declares(name) || !s.names.Finds(types.Universe.Lookup(name), loop.Pos()) {
			return false
		}
	}
	v := &inversion{step: s, loop: loop}
	nodes := s.pathTo(loop)
	v.label, _ = nodes[len(nodes)-2].(*ast.LabeledStmt)
	params := v.parameters(sig.Params().At(0).Type().Underlying().(*types.Signature))
	if params == nil || !v.jumps() {
		return false
	}
	start, head, tail := loop.Pos(), "", "\nreturn true\n})"
	if v.label != nil {
		start = v.label.Pos()
	}
	if v.redeclares() {
		head, tail = "{", "}"+tail
	}
	for i, stmt := range v.after {
		tail += fmt.Sprintf("\nif %s == %d { %s }", v.exit, i+1, stmt)
	}
	if len(v.after) > 0 {
		v.before, tail = "{\nvar "+v.exit+" int\n"+v.before, tail+"\n}"
	}
	s.Replace(start, loop.X.Pos(), v.before+map[bool]string{false: "("}[isOperand(loop.X)])
	s.Replace(loop.X.End(), loop.Body.Lbrace+1, map[bool]string{false: ")"}[isOperand(loop.X)]+
		s.Directive(loop.Pos())+"(func("+strings.Join(params, ", ")+") bool {"+head)
	s.Replace(loop.Body.Rbrace, loop.End(), strings.TrimPrefix(tail, v.ownLine()))
	return true
}

// ownLine returns a newline if the body's closing brace starts a line, so that nothing needs to come before it.
func (v *inversion) ownLine() string {
	if text := v.Text(v.loop.Body.Pos(), v.loop.Body.Rbrace); strings.HasSuffix(strings.TrimRight(text, " \t"), "\n") {
		return "\n"
	}
	return ""
}

func isOperand(e ast.Expr) bool {
	switch e.(type) {
	case *ast.StarExpr, *ast.UnaryExpr:
		return false
	}
	return true
}

// declares reports whether something in the declaration has the name.
func (s *step) declares(name string) bool {
	for id, object := range identifiers(s.pkg.Info, s.home) {
		if id.Name == name && script.Holds(s.home, object.Pos()) {
			return true
		}
	}
	return false
}

// parameters returns those of the function that the body becomes, or nil if they cannot be written.
func (v *inversion) parameters(yield *types.Signature) []string {
	params := []string{}
	for i, e := range []ast.Expr{v.loop.Key, v.loop.Value}[:yield.Params().Len()] {
		name, typ := "_", v.spell(yield.Params().At(i).Type(), v.loop.Pos())
		if typ == "" || yield.Variadic() {
			return nil
		} else if e != nil {
			name = e.(*ast.Ident).Name
		}
		params = append(params, name+" "+typ)
	}
	return params
}

// redeclares reports whether the body declares one of the loop's variables again, which a function's may not.
func (v *inversion) redeclares() bool {
	return slices.ContainsFunc(v.pkg.Info.Scopes[v.loop].Names(), func(name string) bool {
		return v.pkg.Info.Scopes[v.loop.Body].Lookup(name) != nil
	})
}

// jumps rewrites the statements that leave the body.
func (v *inversion) jumps() bool {
	if v.label != nil {
		for n := range ast.Preorder(v.home) {
			if jump, ok := n.(*ast.BranchStmt); ok && jump.Tok == token.GOTO && v.pkg.Info.Uses[jump.Label].Pos() == v.label.Pos() {
				return false
			}
		}
	}
	for n := range own(v.loop.Body) {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			if !v.returns(n) {
				return false
			}
		case *ast.BranchStmt:
			if target := v.targetOf(n); target == ast.Node(v.loop) {
				v.Replace(n.Pos(), n.End(), fmt.Sprint("return ", n.Tok == token.CONTINUE))
			} else if target == nil || !script.Holds(v.loop.Body, target.Pos()) {
				v.Replace(n.Pos(), n.End(), v.leave(v.Source(n)))
			}
		}
	}
	return true
}

// targetOf returns the statement that a jump refers to.
func (v *inversion) targetOf(jump *ast.BranchStmt) ast.Node {
	if jump.Label != nil {
		return innermost[*ast.LabeledStmt](enclosing(v.Program, v.pkg.Info.Uses[jump.Label].Pos())).Stmt
	}
	for _, n := range slices.Backward(v.pathTo(jump)) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return n
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if jump.Tok != token.CONTINUE {
				return n
			}
		}
	}
	return nil
}

// leave returns statements that stop the iterator, and arranges for stmt to run once it has returned.
func (v *inversion) leave(stmt string) string {
	if v.exit == "" {
		v.exit = v.Fresh(v.pkg, "exit")
	}
	if !slices.Contains(v.after, stmt) {
		v.after = append(v.after, stmt)
	}
	return fmt.Sprintf("%s = %d; return false", v.exit, slices.Index(v.after, stmt)+1)
}

// returns rewrites a return statement. Its operands are evaluated where they stand, and named results are set there.
func (v *inversion) returns(stmt *ast.ReturnStmt) bool {
	if len(stmt.Results) == 0 {
		v.Replace(stmt.Pos(), stmt.End(), v.leave("return"))
		return true
	}
	sig := v.pkg.Info.Defs[v.home.Name].(*types.Func).Signature()
	if lit := innermost[*ast.FuncLit](v.pathTo(v.loop)); lit != nil {
		sig = v.pkg.Info.TypeOf(lit).(*types.Signature)
	}
	for i := range sig.Results().Len() {
		result := sig.Results().At(i)
		name := result.Name()
		if name != "" && !v.names.Finds(result, stmt.Pos()) {
			return false
		} else if i < len(v.results) {
			continue
		}
		if name == "" {
			typ := v.spell(result.Type(), v.loop.Pos())
			if name = v.Fresh(v.pkg, "result"); typ == "" {
				return false
			}
			v.before += "var " + name + " " + typ + "\n"
		}
		v.results = append(v.results, name)
	}
	results := strings.Join(v.results, ", ")
	v.Replace(stmt.Pos(), stmt.Results[0].Pos(), results+" = ")
	v.Insert(stmt.End(), "; "+v.leave("return "+results))
	return true
}
