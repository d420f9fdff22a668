// Package schedule takes the stages that loops could have, and gives those that are worth writing, with the plan.
//
// Its interface is made of internal types: it is a part of the makeparallel command, not a library.
package schedule

import (
	"github.com/makeparallel/makeparallel/analysis/consteval"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/plan"
)

const (
	// leastCost is the estimated work on a row, in nanoseconds, below which handing it to another core gains nothing.
	leastCost = 12
	// leastKeyCost is the same for a loop over a map, which must first collect its keys and then look each one up.
	leastKeyCost = 150
	// leastTotal is the work in a whole loop below which starting a stage gains nothing.
	leastTotal = 50_000
	// leastSwept is the number of turns below which the runtime would not start a sweep.
	leastSwept = 25_000
	// fewTurns is the number of turns below which a loop cannot keep many cores busy.
	fewTurns = 8
)

// Thresholds says whether a loop must promise a gain to get its stage.
type Thresholds int

const (
	ByCost Thresholds = iota
	// NoThresholds is for tests, which then reach the code that is generated for cheap loops too.
	NoThresholds
)

// Choose decides which of the stages are to be written. A loop with no stage has a refusal.
func Choose(facts *iteration.Program, stages map[*iteration.Loop]*stage.Stage, t Thresholds) *Choice {
	s := &Choice{facts: facts, stages: stages, thresholds: t, refusals: map[*iteration.Loop]*iteration.Refusal{}}
	for _, loop := range facts.Loops {
		if s.refusals[loop] = loop.Refusal; loop.Refusal == nil && t == ByCost {
			s.refusals[loop] = Unprofitable(facts, stages[loop])
		}
	}
	s.chooseLevels()
	return s
}

// Stages returns those that were chosen.
func (s *Choice) Stages() []*stage.Stage {
	var chosen []*stage.Stage
	for _, loop := range s.facts.Loops {
		if s.refusals[loop] == nil {
			chosen = append(chosen, s.stages[loop])
		}
	}
	return chosen
}

// Modes returns the mode of each loop that gets its stage.
func (s *Choice) Modes() map[*iteration.Loop]plan.Mode {
	modes := map[*iteration.Loop]plan.Mode{}
	for _, st := range s.Stages() {
		modes[st.Iteration.Loop] = st.Mode()
	}
	return modes
}

// Program returns all that is to be written, and adds an entry for every loop to pl.
func (s *Choice) Program(pl *plan.Plan) *stage.Program {
	s.addSweeps()
	values := consteval.New(s.facts.Facts)
	for _, loop := range s.facts.Loops {
		pl.Loops = append(pl.Loops, s.describe(loop, values))
	}
	for _, all := range s.facts.ReadAlls {
		pl.Notes = append(pl.Notes, plan.Note{Pos: s.position(all.Call.Pos()), Text: "the records are read in parallel"})
	}
	for _, d := range s.facts.Decodings {
		pl.Notes = append(pl.Notes, plan.Note{Pos: s.position(d.Site.Pos()), Text: "the records are decoded in parallel"})
	}
	stages := s.Stages()
	pl.Notes = append(pl.Notes, s.libraryNotes(len(stages)+len(s.facts.ReadAlls)+len(pl.Sources) > 0)...)
	return &stage.Program{Facts: s.facts, Stages: stages, Faster: s.faster(stages), Expected: s.expected(stages)}
}

// A Choice says which loops get their stages, and why the others do not.
type Choice struct {
	facts      *iteration.Program
	stages     map[*iteration.Loop]*stage.Stage
	refusals   map[*iteration.Loop]*iteration.Refusal
	thresholds Thresholds
}
