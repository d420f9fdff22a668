package helpers

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/internal/script"
)

// identifiers yields the identifiers under n that name something in a scope, with what they name.
func identifiers(info *types.Info, n ast.Node) func(func(*ast.Ident, types.Object) bool) {
	return func(yield func(*ast.Ident, types.Object) bool) {
		selected := map[*ast.Ident]bool{}
		for n := range ast.Preorder(n) {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				selected[n.Sel] = true
			case *ast.Ident:
				object := info.Uses[n]
				if object == nil {
					object = info.Defs[n]
				}
				if _, isLabel := object.(*types.Label); object != nil && object.Parent() != nil && !isLabel && !selected[n] && !yield(n, object) {
					return
				}
			}
		}
	}
}

// usesOf returns the mentions of object, other than its declaration.
func (s *step) usesOf(object types.Object) []*ast.Ident {
	var uses []*ast.Ident
	for id, o := range identifiers(s.pkg.Info, s.home) {
		if o == object && id.Pos() != object.Pos() {
			uses = append(uses, id)
		}
	}
	return uses
}

// onlyCalled reports whether a local variable of function type is never changed, and is used only in ways
// that do not depend on the name of its type.
func (s *step) onlyCalled(object types.Object) bool {
	if v, ok := object.(*types.Var); !ok || !isFunc(v.Type()) || !script.Holds(s.home, v.Pos()) || v.Kind() == types.ResultVar {
		return false
	}
	if loop := innermost[*ast.RangeStmt](enclosing(s.Program, object.Pos())); loop != nil && object.Pos() < loop.X.Pos() {
		return false // All turns may share it.
	}
	for _, id := range s.usesOf(object) {
		nodes := s.pathTo(id)
		switch parent := nodes[len(nodes)-2].(type) {
		case *ast.CallExpr:
			if parent.Fun != ast.Expr(id) && !s.takesFunc(parent, id) {
				return false
			}
		case *ast.RangeStmt:
			if parent.X != ast.Expr(id) {
				return false
			}
		case *ast.BinaryExpr:
		default:
			return false
		}
	}
	return true
}

// takesFunc reports whether the parameter that gets arg has a function type.
func (s *step) takesFunc(call *ast.CallExpr, arg ast.Expr) bool {
	sig, ok := s.pkg.Info.TypeOf(call.Fun).Underlying().(*types.Signature)
	for i := 0; ok && i < min(len(call.Args), sig.Params().Len()); i++ {
		if call.Args[i] == arg {
			return isFunc(sig.Params().At(i).Type())
		}
	}
	return false
}

// namesIn returns the names, of things declared outside the nodes, that are mentioned in them.
func (s *step) namesIn(nodes ...ast.Node) map[string]bool {
	names := map[string]bool{}
	for _, n := range nodes {
		for id, object := range identifiers(s.pkg.Info, n) {
			if !script.Holds(n, object.Pos()) {
				names[id.Name] = true
			}
		}
	}
	return names
}

// captured returns the names that must not be hidden within lit if the moved nodes are put there: those that they
// mention, and those of the function literals that they may call. The loop phase needs them all in scope.
func (s *step) captured(lit *ast.FuncLit, moved ...ast.Node) map[string]bool {
	seen := map[*ast.FuncLit]bool{lit: true}
	for i := 0; i < len(moved); i++ {
		for _, object := range identifiers(s.pkg.Info, moved[i]) {
			if _, bound := s.binding(object); bound != nil && !seen[bound] {
				seen[bound], moved = true, append(moved, bound)
			}
		}
	}
	return s.namesIn(moved...)
}

// allNames returns every name that is declared or mentioned in n, outside the part except.
func (s *step) allNames(n, except ast.Node) map[string]bool {
	names := map[string]bool{}
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && !script.Holds(except, id.Pos()) {
			names[id.Name] = true
		}
	}
	return names
}

// binding returns the statement that declares object as a function literal, if that is all that it ever holds.
func (s *step) binding(object types.Object) (ast.Stmt, *ast.FuncLit) {
	if !s.onlyCalled(object) {
		return nil, nil
	}
	assign := innermost[*ast.AssignStmt](enclosing(s.Program, object.Pos()))
	if assign == nil || len(assign.Lhs) != 1 || assign.Pos() != object.Pos() || !listed(s.pathTo(assign)) {
		return nil, nil
	}
	lit, _ := ast.Unparen(assign.Rhs[0]).(*ast.FuncLit)
	return assign, lit
}

// rename gives a new name to all that lit declares under one of the names.
// It is a step of its own, so that its edits overlap no others.
func (s *step) rename(lit *ast.FuncLit, names map[string]bool) bool {
	fresh := map[token.Pos]string{}
	edit := func(id *ast.Ident, declared token.Pos) {
		if !names[id.Name] || id.Name == "_" || !script.Holds(lit, declared) {
			return
		}
		if fresh[declared] == "" {
			fresh[declared] = s.Fresh(s.pkg, id.Name)
		}
		s.Replace(id.Pos(), id.End(), fresh[declared])
	}
	for id, object := range identifiers(s.pkg.Info, lit) {
		edit(id, object.Pos())
	}
	for n := range ast.Preorder(lit) {
		if choice, ok := n.(*ast.TypeSwitchStmt); ok {
			if guard, ok := choice.Assign.(*ast.AssignStmt); ok { // Its name has an object in each clause, but none here.
				edit(guard.Lhs[0].(*ast.Ident), guard.Pos())
			}
		}
	}
	return len(fresh) > 0
}

// spell returns how t is written at pos, or "" if it cannot be.
func (s *step) spell(t types.Type, pos token.Pos) string {
	if !s.names.CanNameAt(t, pos) {
		return ""
	}
	return s.Editor.Type(pos, t)
}
