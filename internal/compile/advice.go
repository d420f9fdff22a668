package compile

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/partition"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/schedule"
)

// findObstacles looks past the first reason that each loop has no stage, for those that the user would meet next.
func findObstacles(u *unit) error {
	v, err := u.expand(u.program)
	if err != nil || !u.Advise {
		return err
	}
	for _, loop := range v.loops.Loops {
		if loop.LookPast == nil {
			continue
		}
		c, more := loop.LookPast()
		// The iteration breaks rules that partition relies on, so a fault there only ends the search.
		iteration.Guard(func() *iteration.Refusal {
			if c != nil && u.Thresholds == schedule.ByCost {
				more = append(more, schedule.Unprofitable(v.loops, partition.Expand(c)).All()...)
			}
			return nil
		})
		loop.Refusal = loop.Refusal.With(more)
	}
	return nil
}

// mostTrials bounds how often a script is compiled again to try remedies.
const mostTrials = 3

// tryRemedies gives a loop its remedy if the script, compiled with the loop's fixes, does less of that loop in order.
func (u *unit) tryRemedies() {
	var tried [][]plan.Fix
	for _, l := range u.plan.Loops {
		same := func(fixes []plan.Fix) bool { return slices.Equal(fixes, l.Fixes) }
		if len(l.Fixes) == 0 || slices.ContainsFunc(tried, same) || len(tried) == mostTrials || u.excess > optionalSteps {
			continue
		}
		tried = append(tried, l.Fixes)
		after := u.planWith(l.Fixes)
		for _, l := range u.plan.Loops {
			if same(l.Fixes) && slices.ContainsFunc(after, func(m *plan.Loop) bool { return m.Pos == l.Pos && m.Mode != plan.Serial && m.InOrder < l.InOrder }) {
				l.Remedy = plan.RemedyOf(l.Fixes)
			}
		}
	}
}

// planWith returns the loops of the script once it has the fixes, or nil if it does not compile with them.
func (u *unit) planWith(fixes []plan.Fix) []*plan.Loop {
	o := u.Options
	o.Advise, o.Dump, o.Pure = false, nil, slices.Clone(o.Pure)
	e := u.original.Edit()
	for _, fix := range fixes {
		if fix.Pure != "" {
			o.Pure = append(o.Pure, fix.Pure)
		} else if !cloneIn(e, u.original, fix) {
			return nil
		}
	}
	p, err := e.Apply()
	if err != nil {
		return nil
	}
	result, err := Compile(p, o)
	if err != nil {
		return nil
	}
	return result.Plan.Loops
}

func cloneIn(e *script.Editor, p *script.Program, fix plan.Fix) bool {
	x := p.WrittenAt(fix.At, fix.Clone)
	if x == nil {
		return false
	}
	if pkg, _ := p.FileOf(x.Pos()); pkg == nil || !pkg.Own {
		return false
	}
	e.Insert(x.Pos(), e.Import(x.Pos(), library.CloneBytes.Path)+"."+library.CloneBytes.Name+"(")
	e.Insert(x.End(), ")")
	return true
}
