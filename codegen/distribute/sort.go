package distribute

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// sorts finds the sorts of tables. If any can run on the ranks, they read tables too, and so hold them.
func (w *writer) sorts() {
	seen, hosted := map[ast.Node]bool{}, false
	for _, fn := range w.facts.Functions() {
		for s := range ir.All(fn.Body) {
			if !library.SortsTable(s) || seen[s.Node] {
				continue
			}
			seen[s.Node] = true
			made := w.facts.Graph(fn).Def(s.Args[len(s.Args)-2])
			if made != nil && made.Op == ir.Closure && w.sort(s.Node.(*ast.CallExpr), made.Func) && !hosted {
				r := w.cargo(s.Node.Pos())
				w.guest(r, s.Node.Pos(), "table", "read tables, and write them", "return "+r.Import(library.Runtime+"records")+".HostTables()\n")
				hosted = true
			}
		}
	}
}

// sort lets such a call compute its keys where the records lie, and reports whether it can.
func (w *writer) sort(call *ast.CallExpr, keys *ir.Func) bool {
	r, body := w.cargo(call.Pos()), keys.Syntax.(*ast.FuncLit)
	at := w.program.Fset.Position(call.Pos())
	if keys.Generic {
		r.Refuse(token.NoPos, "it is in a generic function")
	}
	r.Add(keys)
	captured := r.captured(body)
	where := "the sort runs on all ranks, which hold the records"
	if r.Obstacle != "" {
		where = "the sort " + onRankZero + r.Obstacle
	}
	w.plan.Notes = append(w.plan.Notes, plan.Note{Pos: at, Text: where})
	if r.Obstacle != "" {
		return false
	}
	declarations, values := w.sendAbroad(r, call, at, "sort", captured)
	w.guest(r, call.Pos(), "sort", "sort the records that they hold",
		fmt.Sprintf("%sreturn %s.HostSort(%s, %s)\n", declarations, r.Import(library.Runtime+"records"), values, w.program.Source(body)))
	return true
}
