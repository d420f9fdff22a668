package compile

import (
	"errors"
	"fmt"
	"go/token"
	"strings"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/codegen/distribute"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/expand/helpers"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/reassociate"
	"github.com/makeparallel/makeparallel/expand/relocate"
	"github.com/makeparallel/makeparallel/expand/sorts"
	"github.com/makeparallel/makeparallel/expand/specialise"
	"github.com/makeparallel/makeparallel/expand/substitute"
	"github.com/makeparallel/makeparallel/expand/tasks"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/schedule"
)

// describe gives described variables their reading code.
func describe(u *unit) (err error) {
	if u.Data == nil {
		return nil
	}
	analyse := func(p *script.Program) (*analysis.Facts, error) {
		v, err := u.analyse(p)
		if err != nil {
			return nil, err
		}
		return v.facts, nil
	}
	if u.Serial || u.KeepTypes {
		analyse = nil
	}
	u.program, u.sources, err = readergen.Rewrite(u.program, u.Data, analyse)
	for _, s := range u.sources {
		u.plan.Sources = append(u.plan.Sources, plan.Source{
			Name: s.Name, Pos: s.Pos, Format: s.Format, Converted: s.Converted, Columns: s.Columns, SplitBy: s.SplitBy,
		})
		for _, note := range s.Notes {
			u.plan.Notes = append(u.plan.Notes, plan.Note{Pos: s.Pos, Text: s.Name + ": " + note})
		}
	}
	return err
}

// substituteTables keeps the results of ReadAll as tables, unless a loop over one would be the worse for it.
func substituteTables(u *unit) error {
	v, err := u.analyse(u.program)
	if err != nil {
		return err
	}
	stages := func(p *script.Program) (map[token.Position]substitute.Staging, error) {
		v, err := u.expand(p)
		if err != nil {
			return nil, err
		}
		at := map[token.Position]substitute.Staging{}
		for _, st := range schedule.Choose(v.loops, v.stages, u.Thresholds).Stages() {
			at[p.Position(st.Iteration.Loop.Stmt.Pos)] = substitute.Staging{Mode: st.Mode(), InOrder: st.InOrder()}
		}
		return at, nil
	}
	u.attempt("every ReadAll is held whole", func() (*script.Program, []plan.Note, error) {
		next, err := substitute.Tables(v.facts, substitute.Options{Cluster: u.OnCluster(), KeepTypes: u.KeepTypes}, u.plan, stages)
		return next, nil, err
	})
	// What was found of the loops does not allow for those that substitution is about to settle.
	if u.latest.facts.Script != u.program && u.program == v.facts.Script {
		u.latest = v
	}
	u.latest.loops = nil
	return nil
}

// substituteValues gives large slices and maps of groups their chunked types.
func substituteValues(u *unit) error {
	v, err := u.analyse(u.program)
	if err != nil {
		return err
	}
	var fused []token.Position
	u.program, fused = substitute.Rewrite(v.facts, substitute.Options{Sources: u.sources, Cluster: u.OnCluster(), KeepTypes: u.KeepTypes}, u.plan)
	for _, loop := range fused {
		u.settled[loop] = true
	}
	return nil
}

// copyHelpers copies helpers to their callers, where that pays.
func copyHelpers(u *unit) error {
	before, err := u.expand(u.program)
	if err != nil {
		return err
	}
	verdict := func(v *version) helpers.Verdict {
		return helpers.Verdict{Facts: v.loops, Modes: schedule.Choose(v.loops, v.stages, u.Thresholds).Modes()}
	}
	u.attempt("no helper is copied", func() (*script.Program, []plan.Note, error) {
		next, notes := helpers.Rewrite(verdict(before), func(trial *script.Program) (helpers.Verdict, error) {
			if u.excess > 2*optionalSteps {
				return helpers.Verdict{}, analysis.ErrTooLarge
			}
			after, err := u.expand(trial)
			if err != nil {
				return helpers.Verdict{}, err
			}
			return verdict(after), nil
		})
		return next, notes, nil
	})
	if u.program == before.facts.Script {
		u.latest = before
	}
	return nil
}

// attempt makes a rewrite that the script can do without, so that a fault in it costs only a note.
func (u *unit) attempt(without string, rewrite func() (*script.Program, []plan.Note, error)) {
	if u.excess > optionalSteps {
		u.note(without + ": the script is too large to analyse again")
	} else {
		u.try(without, rewrite)
	}
}

// try is attempt for a rewrite that needs no further analysis.
func (u *unit) try(without string, rewrite func() (*script.Program, []plan.Note, error)) {
	if failure := iteration.Guard(func() *iteration.Refusal {
		next, notes, err := rewrite()
		if errors.Is(err, script.ErrInitOrder) {
			return &iteration.Refusal{Reason: err.Error()}
		} else if err != nil {
			return iteration.Internal("%v", err)
		}
		u.program, u.plan.Notes = next, append(u.plan.Notes, notes...)
		return nil
	}); failure != nil {
		u.note(without + ": " + failure.Reason)
	}
}

// reassociateSums frees the stages' float sums from the order of the rows if the user allows it, and otherwise says where
// that would help.
func reassociateSums(u *unit) error {
	v, err := u.expand(u.program)
	if err != nil {
		return err
	}
	sums := reassociate.Find(v.loops, u.chosen(v))
	if !u.Reassociate || len(sums) == 0 {
		u.plan.Notes = append(u.plan.Notes, reassociate.Advice(v.loops, sums)...)
		return nil
	}
	next, notes, err := reassociate.Rewrite(v.loops, sums)
	if err != nil {
		return fmt.Errorf("internal error: %w; leave out -reassociate", err)
	}
	u.program, u.plan.Notes = next, append(u.plan.Notes, notes...)
	return nil
}

// startTasks starts independent statements early. On a cluster every rank must meet the stages in one order, so there
// are no tasks.
func startTasks(u *unit) error {
	v, err := u.expand(u.program)
	options := tasks.Options{Profile: u.Profile}
	if err != nil || v.facts.Unsafe != nil {
		return err
	}
	for _, st := range u.chosen(v) {
		options.Staged = append(options.Staged, st.Iteration.Loop)
	}
	u.attempt("there are no tasks", func() (*script.Program, []plan.Note, error) { return tasks.Rewrite(v.loops, options) })
	return nil
}

// fitPlatform makes the program take its defaults from the platform description, and lets its stages run on other ranks.
func fitPlatform(u *unit) (err error) {
	if u.OnCluster() {
		u.program, err = distribute.Rewrite(u.program, u.written, u.sources, strings.Join(defaults(u.Platform), ", "), u.plan)
	} else {
		u.program, err = configured(u.program, u.Platform)
	}
	return err
}

// specialiseCalls replaces calls of libraries by code for the layout, pattern, format or type that they are given.
func specialiseCalls(u *unit) error {
	before := u.latest.facts // as the stages were made from it
	if before.Unsafe != nil {
		return nil
	}
	u.try("no library call is specialised", func() (*script.Program, []plan.Note, error) {
		next, done, err := specialise.Rewrite(u.program, before)
		if err == nil {
			u.plan.Specialised = done
		}
		return next, nil, err
	})
	return nil
}

// replaceSorts sends sorts to the runtime, with the keys of their comparators.
func replaceSorts(u *unit) error {
	if u.latest.facts.Unsafe == nil {
		u.attempt("every sort stays serial", func() (*script.Program, []plan.Note, error) { return sorts.Rewrite(u.program, u.latest.facts) })
	}
	return nil
}

// settleHelpers keeps the script from telling that its helper packages were rewritten, if need be by starting again without them.
func settleHelpers(u *unit) error {
	if len(u.program.Displaced()) == 0 {
		return nil
	}
	v, err := u.analyse(u.original)
	if err != nil {
		return err
	}
	next, obstacle, err := relocate.Settle(v.facts, u.program)
	if obstacle != nil {
		at := u.original.Place(obstacle.Pos)
		return u.leaveHelpers(fmt.Sprintf("%s (%s:%d) if the other packages of the module were rewritten", obstacle.Reason, at.Filename, at.Line))
	}
	u.program = next
	return err
}
