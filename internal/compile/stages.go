package compile

import (
	"errors"
	"fmt"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/codegen"
	"github.com/makeparallel/makeparallel/codegen/distribute"
	"github.com/makeparallel/makeparallel/expand/check"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/naming"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/schedule"
)

// writeStages chooses the stages, and writes them. If that goes wrong, the least that explains it is given up, with an
// internal error for its reason, so that the user still gets a program.
func writeStages(u *unit) error {
	v, err := u.expand(u.program)
	if err != nil {
		return err
	}
	whole := u.KeepMaps
	for {
		next := *u.plan
		next.Loops, next.Notes = slices.Clone(u.plan.Loops), slices.Clone(u.plan.Notes)
		program := schedule.Choose(v.loops, v.stages, u.Thresholds).Program(&next)
		if !v.check(program.Stages) {
			continue
		}
		if !whole {
			keepMaps(program, &next)
		}
		if !canBeNamed(program.Stages) {
			continue
		}
		if u.OnCluster() {
			distribute.Stages(program)
		}
		result, err := generate(program)
		if err != nil && program.Maps.Any() {
			if program.Maps = nil; compiles(program) {
				u.note("internal error: every map is held whole, because the partitioned form does not compile: " + err.Error())
				whole = true
				continue
			}
		}
		if err == nil {
			*u.plan = next
			mergeCopies(u.plan)
			u.program, u.written = result, program.Stages
			return errors.Join(schedule.Required(v.loops, u.plan)...)
		}
		if !withdraw(program, err) {
			return fmt.Errorf("internal error: %w", err)
		}
	}
}

// check gives a refusal to each stage that fails the checker, which may let others be chosen. It reports whether all have passed.
func (v *version) check(stages []*stage.Stage) bool {
	passed := true
	for _, st := range stages {
		if loop := st.Iteration.Loop; !v.checked[st] {
			v.checked[st], loop.Refusal = true, check.Stage(st)
			passed = passed && loop.Refusal == nil
		}
	}
	return passed
}

// canBeNamed does the same for the names that the stages need. The answer for one depends on the others.
func canBeNamed(stages []*stage.Stage) bool {
	var names naming.Checker
	passed := true
	for _, st := range stages {
		loop := st.Iteration.Loop
		loop.Refusal = names.Stage(st)
		passed = passed && loop.Refusal == nil
	}
	return passed
}

// A fault is a panic in code generation, as an error.
type fault struct{ *iteration.Refusal }

func (f fault) Error() string { return f.Reason }

func generate(program *stage.Program) (result *script.Program, err error) {
	if refusal := iteration.Guard(func() *iteration.Refusal {
		result, err = codegen.Generate(program)
		return nil
	}); refusal != nil {
		return nil, fault{refusal}
	}
	return result, err
}

func compiles(program *stage.Program) bool {
	_, err := generate(program)
	return err == nil
}

// withdraw gives up the least that explains why a program could not be generated.
// It reports false if there is nothing left to give up.
func withdraw(program *stage.Program, cause error) bool {
	facts := program.Facts
	if _, err := generate(&stage.Program{Facts: facts}); err != nil && len(facts.ReadAlls)+len(facts.Decodings) > 0 {
		facts.ReadAlls, facts.Decodings = nil, nil
		return true
	}
	if len(program.Stages) == 0 {
		return false
	}
	blame(facts, program.Stages, cause)
	return true
}

// blame refuses the stages that do not compile, which it finds by halving. If only some together fail, it refuses the last.
func blame(facts *iteration.Program, stages []*stage.Stage, cause error) {
	found := false
	for half := range slices.Chunk(stages, (len(stages)+1)/2) {
		if len(half) == len(stages) {
			break
		}
		if _, err := generate(&stage.Program{Facts: facts, Stages: half}); err != nil {
			found = true
			blame(facts, half, err)
		}
	}
	if found {
		return
	}
	loop := stages[len(stages)-1].Iteration.Loop
	if f, ok := errors.AsType[fault](cause); ok {
		loop.Refusal = f.Refusal
	} else if errors.Is(cause, script.ErrInitOrder) {
		loop.Refusal = &iteration.Refusal{Reason: "with its helpers written out, " + cause.Error()}
	} else {
		loop.Refusal = iteration.Internal("its parallel form does not compile: %v", cause)
	}
}

// mergeCopies leaves one entry for a loop that has copies: a parallel one, if there is one, with notes on the others.
func mergeCopies(pl *plan.Plan) {
	var loops []*plan.Loop
	index := map[token.Position]int{}
	for _, loop := range pl.Loops {
		i, seen := index[loop.Pos]
		if !seen {
			index[loop.Pos], loops = len(loops), append(loops, loop)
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
