package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// findDetached notes the keyed pieces whose commit would give the same values at any later time, and if it were run again.
func (e *expander) findDetached() {
	for _, p := range e.pieces {
		if p.Kind != stage.Keyed || len(p.Tables) != 1 || ir.Holds(p.Entry, ir.IsReference) || ir.Holds(p.Slot, ir.IsReference) {
			continue
		}
		usesMemory := slices.ContainsFunc(e.stmtsOf(p), func(s *ir.Stmt) bool {
			effects := e.Effects(s)
			return p.tableOf(s) < 0 && len(e.Shared(slices.Concat(effects.Reads, effects.Writes))) > 0
		})
		usesStage := ir.Any(p.Commit.Body, func(s *ir.Stmt) bool {
			return s.Op == ir.Row || slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool {
				time, timed := e.Vars[v]
				return e.Outer(v) || timed && time == iteration.Fixed
			})
		})
		p.Detached = !usesMemory && !usesStage
	}
}
