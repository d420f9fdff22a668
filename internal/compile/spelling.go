package compile

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// respell makes the plan quote what each loop ranges over as the user wrote it, where an earlier phase had rewritten that.
func respell(pl *plan.Plan, original, analysed *script.Program) {
	written, seen := ranges(original), ranges(analysed)
	for _, l := range pl.Loops {
		if from, to := seen[l.Pos.String()], written[l.Pos.String()]; from != "" && to != "" {
			l.Source, l.Reason = strings.Replace(l.Source, from, to, 1), strings.Replace(l.Reason, from, to, 1)
		}
	}
}

// ranges gives the expression of each range statement, by the statement's position.
func ranges(p *script.Program) map[string]string {
	found := map[string]string{}
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			ast.Inspect(file.Syntax, func(n ast.Node) bool {
				if loop, ok := n.(*ast.RangeStmt); ok {
					found[p.Fset.Position(loop.Pos()).String()] = types.ExprString(loop.X)
				}
				return pkg.Own
			})
		}
	}
	return found
}
