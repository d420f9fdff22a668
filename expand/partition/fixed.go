package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// mergeFixed gives one register to a fixed value that is loaded in several branches, as a map behind a pointer may be.
// Open runs all those loads, so it does not matter that none comes before the others on every path.
func (e *expander) mergeFixed() {
	var loads []*ir.Stmt
	merged := map[*ir.Stmt]bool{}
	for _, s := range e.Graph.Stmts {
		if s.Op != ir.Load || e.Stmts[s] != iteration.Fixed {
			continue
		}
		i := slices.IndexFunc(loads, func(first *ir.Stmt) bool { return first.Place.Same(s.Place) })
		if i < 0 || !ir.IsReference(s.Dst[0].Typ) {
			loads = append(loads, s)
			continue
		}
		merged[s] = true
		for _, use := range e.Graph.Uses[s.Dst[0]] {
			use.Substitute(s.Dst[0], loads[i].Dst[0])
		}
	}
	if len(merged) > 0 {
		e.Body = ir.Delete(e.Body, func(s *ir.Stmt) bool { return merged[s] })
		e.Analyze()
		e.Bind()
	}
}
