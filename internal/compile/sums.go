package compile

import (
	"fmt"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/reassociate"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/schedule"
)

// reassociated frees the stages' float sums from the order of the rows if the user allows it, and otherwise says where
// that would help.
func reassociated(facts *iteration.Program, stages map[*iteration.Loop]*stage.Stage, o Options, pl *plan.Plan) (*script.Program, error) {
	sums := reassociate.Find(facts, schedule.Schedule(facts, stages, o.Thresholds, new(plan.Plan)).Stages)
	if !o.Reassociate || len(sums) == 0 {
		pl.Notes = append(pl.Notes, reassociate.Advice(facts, sums)...)
		return facts.Script, nil
	}
	next, notes, err := reassociate.Rewrite(facts, sums)
	if err != nil {
		return nil, fmt.Errorf("internal error: %w; leave out -reassociate", err)
	}
	pl.Notes = append(pl.Notes, notes...)
	return next, nil
}
