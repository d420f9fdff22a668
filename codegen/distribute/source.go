package distribute

import (
	"fmt"
	"go/ast"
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
	decl, r := w.bodies[maker], w.reach(main)
	_, file := w.program.FileOf(decl.Pos())
	switch {
	case s.Plain:
		r.obstacle = "it must be read on one thread"
	case s.Format != "" && !s.Lazy:
		r.obstacle = "its files are joined by columns, or the script's own code converts a column"
	case s.Format == "":
		r.reads = true
		ast.Inspect(decl, func(n ast.Node) bool {
			if pair, ok := n.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == "Read" {
				r.walk(main, pair.Value)
			}
			return true
		})
		for t := range maker.Signature().Results().At(0).Type().(*types.Pointer).Elem().(*types.Named).TypeArgs().Types() {
			r.copies("its parts and rows must travel", t, token.NoPos)
		}
	}
	if r.obstacle != "" {
		w.plan.Notes = append(w.plan.Notes, plan.Note{Pos: s.Pos, Text: s.Name + " is read on rank 0: " + r.obstacle})
		return
	}
	w.plan.Notes = append(w.plan.Notes, plan.Note{Pos: s.Pos, Text: s.Name + " is read on all ranks"})
	w.guest(main, file, s.Name, "read their shares of "+s.Name,
		fmt.Sprintf("%sreturn %s().Guest(%s)\n", r.prelude(decl.Pos()), s.Maker, strings.Join(r.shared(decl.Pos()), ", ")))
}
