package tasks

import (
	"cmp"
	"fmt"
	"go/ast"
	"time"

	"github.com/makeparallel/makeparallel/internal/plan"
)

// notes describes the group's tasks for the plan.
func (g *group) notes() []plan.Note {
	line := func(n ast.Node) int { return g.Script.Fset.Position(n.Pos()).Line }
	var notes []plan.Note
	for i, t := range g.tasks {
		subject := "the loop"
		if call, ok := t.syntax.(*ast.CallExpr); ok {
			subject = cmp.Or(g.Script.Spell(call.Fun), "the call")
		}
		text := fmt.Sprintf("%s is a task that starts at line %d", subject, line(g.steps[g.start].syntax))
		for _, f := range t.prelude {
			if f.after != nil {
				text += fmt.Sprintf(", after the task of line %d", line(f.after.syntax))
			}
		}
		if len(g.tasks) > 1 {
			text += fmt.Sprintf("; it is number %d of %d by critical path", i+1, len(g.tasks))
		}
		if t.measured {
			text += fmt.Sprintf("; it took %v in the profile", time.Duration(t.cost).Round(time.Microsecond))
		}
		notes = append(notes, plan.Note{Pos: g.Script.Fset.Position(t.syntax.Pos()), Text: text})
	}
	return notes
}
