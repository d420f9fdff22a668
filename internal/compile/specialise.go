package compile

import (
	"github.com/makeparallel/makeparallel/expand/helpers"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/schedule"
)

// specialised is expanded for the program in which helpers have been copied to their callers, where that pays.
func specialised(p *script.Program, o Options, pl *plan.Plan) (*iteration.Program, map[*iteration.Loop]*stage.Stage, error) {
	facts, stages, err := expanded(p, o, pl)
	if err != nil {
		return nil, nil, err
	}
	next, nextFacts, nextStages := p, facts, stages
	var notes []plan.Note
	if failure := iteration.Guard(func() *iteration.Refusal {
		next, notes = helpers.Rewrite(verdict(facts, stages, o), func(trial *script.Program) (helpers.Verdict, error) {
			if nextFacts, nextStages, err = expanded(trial, o, pl); err != nil {
				return helpers.Verdict{}, err
			}
			return verdict(nextFacts, nextStages, o), nil
		})
		return nil
	}); failure != nil {
		main := p.Main.Types.Scope().Lookup("main")
		next, notes = p, []plan.Note{{Pos: p.Fset.Position(main.Pos()), Text: "no helper is copied: " + failure.Reason}}
	}
	pl.Notes = append(pl.Notes, notes...)
	if next == p {
		return facts, stages, nil
	}
	return nextFacts, nextStages, nil
}

func verdict(facts *iteration.Program, stages map[*iteration.Loop]*stage.Stage, o Options) helpers.Verdict {
	v := helpers.Verdict{Facts: facts, Modes: map[*iteration.Loop]plan.Mode{}}
	var trial plan.Plan
	schedule.Schedule(facts, stages, o.Thresholds, &trial)
	for i, loop := range facts.Loops {
		v.Modes[loop] = trial.Loops[i].Mode
	}
	return v
}
