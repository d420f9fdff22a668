package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// jobs lets other ranks run the functions that can be given to a job on teams: those of a value and a job.Team.
func (w *writer) jobs() {
	seen := map[ast.Node]bool{nil: true}
	for _, fn := range w.facts.Functions() {
		n := len(fn.Params)
		if n < 2 || !library.Team.IsType(fn.Params[n-1].Typ) || len(fn.Results) != 1 || seen[fn.Syntax] || !w.facts.Owns(fn.Package) {
			continue
		}
		if seen[fn.Syntax] = true; n == 2 || n == 3 && fn.Method != nil {
			w.job(fn)
		}
	}
}

// job judges one. Any rank may ask for it at any time, so unlike a stage it cannot be given copies of package-level variables.
func (w *writer) job(fn *ir.Func) {
	pos, name := fn.Syntax.Pos(), "this function"
	c := w.cargo(pos)
	if fn.Object == nil || fn.Method != nil || fn.Generic {
		c.Refuse(token.NoPos, "only a declared function that is no method, and not generic, can be named on another rank")
	} else {
		name = fn.Object.Name()
	}
	c.ReadsFiles = true
	if c.Add(fn); len(c.Globals) > 0 {
		c.Refuse(token.NoPos, "it uses the package-level variable %s; pass that in the task's value", c.Globals[0].Name())
	}
	for _, t := range []types.Type{fn.Params[0].Typ, fn.Results[0]} {
		c.Copies("its values and results must travel", t, token.NoPos)
	}
	note := plan.Note{Pos: w.program.Fset.Position(pos), Text: "the tasks of " + name + " run on their teams' ranks"}
	if c.Obstacle != "" {
		note.Text = "the tasks of " + name + " run where their job is managed: " + c.Obstacle
	} else {
		w.guest(c, pos, name, "do tasks with "+name, fmt.Sprintf("return %s.Host(%q, %s)\n",
			c.Import(library.Team.Path), "job "+fn.Object.FullName(), strings.Join(append([]string{name}, c.Values()...), ", ")))
	}
	w.plan.Notes = append(w.plan.Notes, note)
}
