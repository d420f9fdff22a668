package schedule

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/plan"
)

func (s *Choice) required(loop *iteration.Loop) bool {
	return slices.ContainsFunc(s.facts.Directives, func(d directive.Directive) bool { return d.Kind == directive.Require && d.Node == loop.Stmt.Node })
}

// Required returns an error for each require directive whose loop, or all the loops of whose function, stay serial.
func Required(facts *iteration.Program, pl *plan.Plan) []error {
	var errs []error
	for _, d := range facts.Directives {
		if d.Kind != directive.Require {
			continue
		}
		from, to := facts.Script.Fset.Position(d.Node.Pos()), facts.Script.Fset.Position(d.Node.End())
		if _, isFunc := d.Node.(*ast.FuncDecl); !isFunc {
			to = from
		}
		covered := slices.DeleteFunc(slices.Clone(pl.Loops), func(l *plan.Loop) bool {
			return l.Pos.Filename != from.Filename || l.Pos.Line < from.Line || l.Pos.Line > to.Line
		})
		switch {
		case len(covered) == 0:
			errs = append(errs, fmt.Errorf("%s: //makeparallel:require covers no loop that the script reaches", from))
		case !slices.ContainsFunc(covered, func(l *plan.Loop) bool { return l.Mode != plan.Serial }):
			errs = append(errs, fmt.Errorf("%s: %s; //makeparallel:require forbids that", covered[0].Pos, covered[0].Lines()[0]))
		}
	}
	return errs
}
