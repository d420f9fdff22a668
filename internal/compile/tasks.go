package compile

import (
	"path"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/expand/tasks"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/schedule"
)

// tasked starts independent statements early. It comes before the stages are written, so that a task can hold some,
// but asks which loops would get one. On a cluster every rank must meet the stages in one order, so there are no tasks.
func tasked(facts *iteration.Program, stages map[*iteration.Loop]*stage.Stage, o Options, pl *plan.Plan) (*script.Program, error) {
	var options tasks.Options
	var err error
	if o.Profile != "" {
		if options.Profile, err = tasks.ReadProfile(o.Profile); err != nil {
			return nil, err
		}
	}
	if facts.Unsafe || o.OnCluster() {
		return facts.Script, nil
	}
	for _, st := range schedule.Schedule(facts, stages, o.Thresholds, new(plan.Plan)).Stages {
		options.Staged = append(options.Staged, st.Iteration.Loop)
	}
	var next *script.Program
	var notes []plan.Note
	if failure := iteration.Guard(func() *iteration.Refusal {
		if next, notes, err = tasks.Rewrite(facts, options); err != nil {
			return &iteration.Refusal{Reason: "internal error: " + err.Error()}
		}
		return nil
	}); failure != nil {
		main := facts.Script.Main.Types.Scope().Lookup("main")
		next, notes = facts.Script, []plan.Note{{Pos: facts.Script.Fset.Position(main.Pos()), Text: "there are no tasks: " + failure.Reason}}
	}
	pl.Notes = append(pl.Notes, notes...)
	return next, nil
}

// mergeCopies leaves one entry for a loop that has copies: a parallel one, if there is one, with notes on the others.
func mergeCopies(pl *plan.Plan) {
	var loops []*plan.Loop
	for _, loop := range pl.Loops {
		loop.Pos.Filename = path.Base(loop.Pos.Filename) // A copy in another package has the way to its file too.
		i := slices.IndexFunc(loops, func(l *plan.Loop) bool { return l.Pos.String() == loop.Pos.String() })
		if i < 0 {
			loops = append(loops, loop)
		} else if loops[i].Mode == plan.Serial && loop.Mode != plan.Serial {
			loops[i] = loop
		} else if loop.Mode != plan.Serial && !slices.Equal(loops[i].Lines(), loop.Lines()) {
			for _, piece := range loop.Pieces {
				if note := "in another copy, " + piece.Summary(); !slices.Contains(loops[i].Notes, note) {
					loops[i].Notes = append(loops[i].Notes, note)
				}
			}
		}
	}
	pl.Loops = loops
}
