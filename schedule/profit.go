package schedule

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file says whether one stage would pay, whatever the others are.

// Unprofitable returns why a stage would not make its loop faster, or nil.
func Unprofitable(facts *iteration.Program, st *stage.Stage) *iteration.Refusal {
	s, c := &Choice{facts: facts}, st.Iteration
	least, share := float64(leastCost), 2.0
	switch {
	case c.Source.Kind == iteration.Keys:
		least = leastKeyCost
	case c.Source.Kind == iteration.Reader && c.Source.Role != library.Next:
		share = 40 // Reading ahead costs the commit nothing.
	}
	if st.ParallelCost*share < st.OrderedCost || st.ParallelCost < least && st.OrderedCost > least {
		last := st.Pieces[len(st.Pieces)-1]
		if last.Cause == nil {
			return &iteration.Refusal{Reason: "most of its work must be done in order"}
		}
		why := last.Cause.With(slices.Concat(last.Causes, last.Why.All()))
		why.Reason = "most of its work must be done in order: " + why.Reason
		return why
	}
	switch turns, stated := s.turns(c.Loop); {
	case s.required(c.Loop):
	case st.ParallelCost < least:
		return &iteration.Refusal{Reason: "each turn does too little to be worth handing to another core"}
	case stated && turns*st.ParallelCost < leastTotal && !st.Loops || s.overFields(st):
		return &iteration.Refusal{Reason: "it is over too soon to be worth starting a stage"}
	}
	return nil
}

// turns returns how often a loop turns at most, if the script says so: at the loop, or by ranging over a literal.
func (s *Choice) turns(loop *iteration.Loop) (most float64, stated bool) {
	if most, stated = analysis.MostTurns(s.facts.Graph(loop.Func), loop.Stmt); stated || loop.Stmt.Op != ir.Range || !ir.IsSlice(loop.Stmt.Args[0].Type()) {
		return most, stated
	}
	most = 0
	for _, f := range loop.Frames {
		for _, l := range f.PointsTo(loop.Stmt.Args[0]) {
			made := l.Object.Site.Stmt
			if made == nil || made.Op != ir.Literal || len(made.Args) == 0 {
				return 0, false
			}
			most = max(most, float64(len(made.Args)))
		}
	}
	return most, most > 0
}

// overFields reports whether a loop ranges over the fields of one record or line, as one over a header does. A line may be
// all of the input, so it counts only if no turn can take long.
func (s *Choice) overFields(st *stage.Stage) bool {
	loop := st.Iteration.Loop
	if loop.Stmt.Op != ir.Range {
		return false
	}
	locs := loop.Frames[0].PointsTo(loop.Stmt.Args[0])
	return len(locs) > 0 && !slices.ContainsFunc(locs, func(l *pointsto.Loc) bool {
		return l.Object.Site.Stmt == nil || library.RoleOf(l.Object.Site.Stmt) != library.ReadRecord && (st.Loops || !s.splitsLine(l.Object.Site))
	})
}

func (s *Choice) splitsLine(site pointsto.Site) bool {
	if role := library.RoleOf(site.Stmt); role != library.Split && role != library.Fields {
		return false
	}
	text := s.facts.Graph(site.Frame.Func).Def(site.Stmt.Args[0])
	return text != nil && library.RoleOf(text) == library.Text
}
