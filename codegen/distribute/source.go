package distribute

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"

	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// source lets the other ranks read their shares of a described variable's files.
func (w *writer) source(s readergen.Source) {
	main := w.program.Main
	maker := main.Types.Scope().Lookup(s.Maker).(*types.Func)
	r := w.cargo(maker.Pos())
	switch {
	case s.Plain:
		r.Obstacle = "it must be read on one thread"
	case s.Format != "" && !s.Lazy:
		r.Obstacle = "its files are joined by columns, or the script's own code converts a column"
	case s.Format == "":
		r.ReadsFiles = true
		r.Add(w.facts.Func(w.facts.Ref(main.Types.Scope().Lookup(s.Read).(*types.Func))))
		for t := range maker.Signature().Results().At(0).Type().(*types.Pointer).Elem().(*types.Named).TypeArgs().Types() {
			r.Copies("its parts and rows must travel", t, token.NoPos)
		}
	}
	if r.Obstacle != "" {
		w.plan.Notes = append(w.plan.Notes, plan.Note{Pos: s.Pos, Text: s.Name + " is read on rank 0: " + r.Obstacle})
		return
	}
	w.plan.Notes = append(w.plan.Notes, plan.Note{Pos: s.Pos, Text: s.Name + " is read on all ranks"})
	w.guest(r, maker.Pos(), s.Name, "read their shares of "+s.Name, fmt.Sprintf("return %s().Guest(%s)\n", s.Maker, strings.Join(r.Values(), ", ")))
}
