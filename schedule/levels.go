package schedule

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file chooses among the loops of a nest.

// holds reports whether inner runs only during outer.
func (s *Choice) holds(outer, inner *iteration.Loop) bool {
	return outer != inner && !slices.ContainsFunc(inner.Frames, func(f *pointsto.Frame) bool {
		return !outer.Holds(s.facts, pointsto.Site{Frame: f, Stmt: inner.Stmt})
	})
}

// chooseLevels keeps one level of each nest of loops: the outermost, unless it turns only a few times
// or leaves much of the inner work in its commit.
func (s *Choice) chooseLevels() {
	able := map[*ir.Stmt]*iteration.Loop{}
	for _, loop := range s.facts.Loops {
		if s.refusals[loop] == nil {
			able[loop.Stmt] = loop
		}
	}
	better := map[*iteration.Loop]*iteration.Loop{} // for each loop, the first inside it that could be divided instead
	for _, inner := range s.facts.Loops {
		for _, outer := range s.around(inner.Sites()[0], able) {
			if able[inner.Stmt] != nil && better[outer] == nil && s.holds(outer, inner) && !s.few(inner) {
				better[outer] = inner
			}
		}
	}
	for outer, inner := range better {
		st := s.stages[outer]
		if st.Iteration.Source.Kind != iteration.Reader && !s.required(outer) && (s.few(outer) || st.OrderedCost > st.ParallelCost/2) {
			s.refusals[outer] = iteration.Refuse(inner.Stmt.Pos, "a loop inside it is the better one to divide")
		}
	}
	for _, inner := range s.facts.Loops {
		// The user should not be sent to mend a loop that is already covered, so that is said first.
		why := s.refusals[inner]
		if outer := s.covering(inner, able); outer != nil && !s.required(inner) && (why == nil || !why.Fault) {
			if s.refusals[inner] = iteration.Refuse(outer.Stmt.Pos, "it runs inside a parallel loop"); inner.Refusal != nil {
				s.refusals[inner].More = []*iteration.Refusal{{Reason: why.Reason, Pos: why.Pos}}
			}
		}
	}
}

// addSweeps lets the cheap passes that are made round after round have their sweeps. They come last, since a sweep gains
// too little to decide anything else. Other cheap loops are mostly short, or over in one pass.
func (s *Choice) addSweeps() {
	all := map[*ir.Stmt]*iteration.Loop{}
	for _, loop := range s.facts.Loops {
		all[loop.Stmt] = loop
	}
	for _, loop := range s.facts.Loops {
		st := s.stages[loop]
		if loop.Refusal != nil || st.Sweep == nil || st.ParallelCost >= leastCost || s.thresholds != ByCost {
			continue
		}
		turns, stated := analysis.Turns(s.facts.Graph(loop.Func), loop.Stmt)
		st.Swept = s.required(loop) || (!stated || turns >= leastSwept) && slices.ContainsFunc(loop.Sites(), func(site pointsto.Site) bool {
			outer := s.around(site, all)
			return len(outer) == 1 && s.refusals[outer[0]] != nil && makesRounds(outer[0])
		})
		if st.Swept {
			s.refusals[loop] = nil
		}
	}
}

// makesRounds reports whether a loop counts or waits for something, as against taking rows.
func makesRounds(loop *iteration.Loop) bool {
	if loop.Stmt.Op == ir.Range {
		return ir.Is(loop.Stmt.Args[0].Type(), types.IsInteger)
	}
	return !ir.Any(loop.Stmt.Body, func(s *ir.Stmt) bool { return library.RoleOf(s).Reads() })
}

// around returns the loops, among those given, during which a site runs. The outermost is first.
func (s *Choice) around(site pointsto.Site, loops map[*ir.Stmt]*iteration.Loop) []*iteration.Loop {
	var found []*iteration.Loop
	for at := range s.facts.LoopsAround(site) {
		if loops[at.Stmt] != nil && at.Stmt != site.Stmt {
			found = append(found, loops[at.Stmt])
		}
	}
	slices.Reverse(found)
	return found
}

// covering returns a parallel loop around inner, if there is one in each of its frames.
func (s *Choice) covering(inner *iteration.Loop, able map[*ir.Stmt]*iteration.Loop) (outer *iteration.Loop) {
	for _, site := range inner.Sites() {
		loops := s.around(site, able)
		i := slices.IndexFunc(loops, func(l *iteration.Loop) bool { return s.refusals[l] == nil && !s.stages[l].Iteration.Source.ReadsFiles })
		if i < 0 {
			return nil
		}
		outer = loops[i]
	}
	return outer
}

func (s *Choice) few(loop *iteration.Loop) bool {
	turns, _ := analysis.Turns(s.facts.Graph(loop.Func), loop.Stmt)
	return turns < fewTurns
}
