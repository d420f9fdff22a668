package analysis

import (
	"go/ast"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Statement returns the lowering of the script's statement, or loop condition, of which s is a part.
// Statements that are nested in that one are left out.
func (c Code) Statement(s *ir.Stmt) []*ir.Stmt {
	if c.statements[c.Flow] == nil {
		bySource := map[ast.Node][]*ir.Stmt{}
		for _, t := range c.Flow.Stmts {
			bySource[t.Source] = append(bySource[t.Source], t)
		}
		c.statements[c.Flow] = bySource
	}
	return c.statements[c.Flow][s.Source]
}
