package compile

import (
	"github.com/makeparallel/makeparallel/internal/cycle"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/specialise"
	"github.com/makeparallel/makeparallel/internal/work"
	"github.com/makeparallel/makeparallel/schedule"
)

// specialised is expanded for the program in which helpers have been copied to their callers, where that pays.
func specialised(p *script.Program, o Options, pl *plan.Plan) (*cycle.Program, map[*cycle.Loop]*work.Stage, error) {
	facts, stages, err := expanded(p, o, pl)
	if err != nil {
		return nil, nil, err
	}
	next, nextFacts, nextStages := p, facts, stages
	var notes []plan.Note
	if failure := cycle.Guard(func() *cycle.Refusal {
		next, notes = specialise.Rewrite(verdict(facts, stages), func(trial *script.Program) (specialise.Verdict, error) {
			if nextFacts, nextStages, err = expanded(trial, o, pl); err != nil {
				return specialise.Verdict{}, err
			}
			return verdict(nextFacts, nextStages), nil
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

func verdict(facts *cycle.Program, stages map[*cycle.Loop]*work.Stage) specialise.Verdict {
	v := specialise.Verdict{Facts: facts, Modes: map[*cycle.Loop]plan.Mode{}}
	var trial plan.Plan
	schedule.Schedule(facts, stages, &trial)
	for i, loop := range facts.Loops {
		v.Modes[loop] = trial.Loops[i].Mode
	}
	return v
}
