package iteration

import (
	"go/ast"
	"go/types"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Reasons quote the script, and only they look at its syntax.

// Spell returns how the script writes the expression that s evaluates or the variable that it changes.
func (c *Iteration) Spell(s *ir.Stmt) string {
	switch source := s.Source.(type) {
	case *ast.IncDecStmt:
		return types.ExprString(source.X)
	case *ast.AssignStmt:
		if s.Op == ir.Store || s.Op == ir.Update {
			return types.ExprString(source.Lhs[0])
		}
	}
	switch node := s.Node.(type) {
	case *ast.CallExpr:
		return types.ExprString(node.Fun)
	case ast.Expr:
		return types.ExprString(node)
	}
	if len(s.Defs()) > 0 && s.Defs()[0].Name != "" {
		return s.Defs()[0].Name
	}
	return "this statement"
}

// SpellValue returns how the script writes v.
func (c *Iteration) SpellValue(value ir.Value) string {
	switch v := value.(type) {
	case *ir.Const:
		if v.Val != nil {
			return v.Val.String()
		}
	case *ir.Var:
		def := c.Graph.Def(v)
		switch {
		case v.Name != "":
			return v.Name
		case def == nil:
		case def.Node != nil:
			if e, ok := def.Node.(ast.Expr); ok {
				return types.ExprString(e)
			}
		case len(def.Uses()) > 0:
			return c.SpellValue(def.Uses()[0])
		}
	}
	return "a value"
}
