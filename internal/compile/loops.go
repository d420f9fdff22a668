package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/makeparallel/makeparallel/codegen"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/normalise"
	"github.com/makeparallel/makeparallel/expand/partition"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/schedule"
)

// staged is the phase that gives loops their stages. It leaves alone the loops that pl already has.
func staged(p *script.Program, o Options, pl *plan.Plan) (*script.Program, error) {
	facts, stages, err := specialised(p, o, pl)
	if err != nil {
		return nil, err
	}
	for _, phase := range []func(*iteration.Program, map[*iteration.Loop]*stage.Stage, Options, *plan.Plan) (*script.Program, error){reassociated, tasked} {
		next, err := phase(facts, stages, o, pl)
		if err == nil && next != facts.Script {
			facts, stages, err = expanded(next, o, pl)
		}
		if err != nil {
			return nil, err
		}
	}
	return written(facts, stages, o, pl)
}

// expanded returns the facts about p, and a stage for each loop that can have one.
func expanded(p *script.Program, o Options, pl *plan.Plan) (*iteration.Program, map[*iteration.Loop]*stage.Stage, error) {
	facts, err := normalise.Analyze(p, o.Pure)
	if err != nil {
		return nil, nil, err
	}
	facts.Loops = slices.DeleteFunc(facts.Loops, func(loop *iteration.Loop) bool {
		pos := p.Fset.Position(loop.Stmt.Pos)
		return slices.ContainsFunc(pl.Loops, func(l *plan.Loop) bool { return l.Pos.String() == pos.String() })
	})
	stages := map[*iteration.Loop]*stage.Stage{}
	for _, loop := range facts.Loops {
		if loop.Refusal == nil {
			loop.Refusal = iteration.Guard(func() *iteration.Refusal {
				stages[loop] = partition.Expand(loop.Iteration)
				return nil
			})
		}
	}
	return facts, stages, nil
}

// written returns the program with the stages that are chosen and can be generated.
func written(facts *iteration.Program, stages map[*iteration.Loop]*stage.Stage, o Options, pl *plan.Plan) (*script.Program, error) {
	for {
		next := *pl
		next.Loops, next.Notes = slices.Clone(pl.Loops), slices.Clone(pl.Notes)
		program := schedule.Schedule(facts, stages, o.Thresholds, &next)
		result, err := generate(program)
		if err == nil {
			*pl = next
			mergeCopies(pl)
			return result, errors.Join(schedule.Required(facts, pl)...)
		}
		if !withdraw(program, err) {
			return nil, fmt.Errorf("internal error: %w", err)
		}
	}
}

func generate(program *stage.Program) (result *script.Program, err error) {
	if refusal := iteration.Guard(func() *iteration.Refusal {
		result, err = codegen.Generate(program)
		return nil
	}); refusal != nil {
		return nil, errors.New(refusal.Reason)
	}
	return result, err
}

// withdraw gives up the least that explains why a program could not be generated, so that any script is accepted.
// It reports false if there is nothing left to give up.
func withdraw(program *stage.Program, cause error) bool {
	var obstacle *codegen.Obstacle
	if errors.As(cause, &obstacle) {
		obstacle.Stage.Iteration.Loop.Refusal = obstacle.Refusal
		return true
	}
	facts := program.Facts
	if _, err := generate(&stage.Program{Facts: facts}); err != nil && len(facts.ReadAlls) > 0 {
		facts.ReadAlls = nil
		return true
	}
	if len(program.Stages) == 0 {
		return false
	}
	culprit := program.Stages[len(program.Stages)-1]
	for _, st := range program.Stages {
		if _, err := generate(&stage.Program{Facts: facts, Stages: []*stage.Stage{st}}); err != nil {
			culprit, cause = st, err
			break
		}
	}
	if !errors.As(cause, &obstacle) {
		obstacle = &codegen.Obstacle{Refusal: &iteration.Refusal{Reason: "internal error: its parallel form does not compile: " + cause.Error()}}
	}
	culprit.Iteration.Loop.Refusal = obstacle.Refusal
	return true
}
