package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// asDense recognises a piece that only adds a slice to the one that the row's key picks. The runtime has made sure that
// different keys pick different memory, so the piece needs no tables: it works in place.
func (e *expander) asDense(p *piece) bool {
	s := p.stmts[len(p.stmts)-1]
	if library.RoleOf(s) != library.AddRow || e.TimeOf(s.Args[0]) != iteration.Row || !e.keyReady(s.Args[0], p.entry) ||
		slices.ContainsFunc(p.stmts, func(t *ir.Stmt) bool {
			return !slices.Contains(e.Foreseen, t) || t != s && library.RoleOf(t) == library.AddRow
		}) {
		return false
	}
	p.Kind, p.Key, p.KeyText = stage.Keyed, s.Args[0], e.SpellValue(s.Args[0])
	p.Dense = true
	return true
}
