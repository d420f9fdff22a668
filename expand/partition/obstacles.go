package partition

import (
	"cmp"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// costlyShare is the part of an ordered piece's work from which a statement counts as keeping a loop from its speed.
const costlyShare = 0.1

// findCauses notes why the costly statements of an ordered piece cannot be prepared, the costliest first. A statement
// knows only its first cause, so the committed statements that feed it or decide whether it runs are asked too.
// Updates of state are left to the piece's own reason, since they can be shared out without being prepared.
func (e *expander) findCauses(p *piece) {
	if p.Kind != stage.Ordered {
		return
	}
	total := 0.0
	for _, s := range p.stmts {
		total += e.Cost(s)
	}
	byCost := slices.SortedStableFunc(slices.Values(p.stmts), func(s, t *ir.Stmt) int { return cmp.Compare(e.Cost(t), e.Cost(s)) })
	// A call that nothing is known of may take any time, whatever its estimate.
	work := slices.DeleteFunc(slices.Clone(byCost), func(s *ir.Stmt) bool {
		return s.Op != ir.Call || e.Cost(s) < costlyShare*total && e.Effects(s).Opaque.Stmt == nil
	})
	seen, chosen := map[*ir.Stmt]bool{}, map[*iteration.Refusal]bool{}
	for s := range e.Sunk {
		chosen[e.Why[s]] = true
	}
	cause := func(s *ir.Stmt) *iteration.Refusal {
		if chosen[e.Why[s]] {
			return p.Why // What was moved to the commit by choice is not the reason for it.
		}
		return e.Why[s]
	}
	p.Cause = cause(byCost[0])
	for ; len(work) > 0; work = work[1:] {
		s := work[0]
		if seen[s] || !e.committed(s) {
			continue
		}
		if seen[s] = true; cause(s) != nil && !slices.Contains(p.Causes, cause(s)) {
			p.Causes = append(p.Causes, cause(s))
		}
		for _, v := range s.Uses() {
			work = append(work, e.Graph.Defs[v]...)
		}
		for _, r := range e.Regions(s) {
			work = append(work, e.Controller(r))
		}
	}
}
