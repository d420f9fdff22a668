package compile

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/summary"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/normalise"
	"github.com/makeparallel/makeparallel/expand/partition"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/schedule"
)

// A unit is a script on its way through the passes. What is known of it is found once for each version, on demand.
type unit struct {
	Options
	original, program *script.Program
	plan              *plan.Plan

	pure      *analysis.Vouchers
	summaries *summary.Summaries
	sources   []readergen.Source
	written   []*stage.Stage
	settled   map[token.Position]bool // the loops that substitution has made parallel, which need no stage
	tooLarge  bool
	excess    int // steps that analysis has taken beyond what the size of the script accounts for

	latest *version
}

// A version is what has been found about one program.
type version struct {
	facts   *analysis.Facts
	loops   *iteration.Program // nil until they are needed
	stages  map[*iteration.Loop]*stage.Stage
	checked map[*stage.Stage]bool
}

// Some passes only make a program a little faster, and need all of it analysed again. They are left out of a script that
// has taken this many steps, beyond so many for each frame.
const (
	optionalSteps = 4_000_000
	stepsPerFrame = 1000
)

func newUnit(p *script.Program, o Options) *unit {
	pure := analysis.NewVouchers(o.Pure)
	return &unit{
		Options: o, original: p, program: p, plan: new(plan.Plan),
		pure: pure, summaries: summary.New(p, pure, o.Cache), settled: map[token.Position]bool{},
	}
}

// analyse returns the facts about p. It keeps them in case p is, or becomes, the unit's program.
func (u *unit) analyse(p *script.Program) (*version, error) {
	if u.latest != nil && u.latest.facts.Script == p {
		return u.latest, nil
	}
	facts, err := analysis.Analyze(p, analysis.Options{Pure: u.pure, Summarise: u.summaries.Of, Tested: u.KeepTypes})
	if err == nil {
		u.excess += max(0, facts.Points.Steps-stepsPerFrame*len(facts.Points.Frames))
		err = u.pure.Check()
	}
	if err != nil {
		return nil, err
	}
	u.latest = &version{facts: facts, checked: map[*stage.Stage]bool{}}
	return u.latest, nil
}

// expand is analyse, with a stage for each loop that can have one.
func (u *unit) expand(p *script.Program) (*version, error) {
	v, err := u.analyse(p)
	if err != nil || v.loops != nil {
		return v, err
	}
	trace := u.Dump.tracer(p)
	v.loops = normalise.Loops(v.facts, u.OnCluster(), func(pos token.Pos) bool { return u.settled[p.Position(pos)] }, trace)
	u.excess += v.loops.Excess
	v.stages = map[*iteration.Loop]*stage.Stage{}
	for _, loop := range v.loops.Loops {
		if loop.Refusal == nil {
			loop.Refusal = iteration.Guard(func() *iteration.Refusal {
				v.stages[loop] = partition.Expand(loop.Iteration)
				v.stages[loop].Trace(partitionStep, trace)
				return nil
			})
		}
	}
	return v, nil
}

// chosen returns the stages that would be written for a version as it stands.
func (u *unit) chosen(v *version) []*stage.Stage {
	return schedule.Choose(v.loops, v.stages, u.Thresholds).Stages()
}

// note adds a remark on the whole script to the plan.
func (u *unit) note(text string) {
	main := u.program.Main.Types.Scope().Lookup("main")
	u.plan.Notes = append(u.plan.Notes, plan.Note{Pos: u.program.Fset.Position(main.Pos()), Text: text})
}

// narrow goes on with less of a script that is past the budget for analysis: first with the other packages of its module
// taken for libraries, and then with nothing analysed at all.
func (u *unit) narrow() error {
	if len(u.original.Packages) > 1 {
		return u.leaveHelpers("the other packages of the module are too large to follow call by call")
	}
	u.tooLarge = true
	u.note("no loop was looked at: the script is too large to analyse; move the job, with the code that it needs, to a main package of its own")
	directives, err := directive.Find(u.program)
	if i := slices.IndexFunc(directives, func(d directive.Directive) bool { return d.Kind == directive.Require }); i >= 0 {
		return fmt.Errorf("%s: the script is too large to analyse; //makeparallel:require forbids that", u.program.Fset.Position(directives[i].Node.Pos()))
	}
	return err
}

// leaveHelpers makes u a new unit, for the script with the other packages of its module taken for libraries. The passes then start again.
func (u *unit) leaveHelpers(reason string) error {
	alone, err := u.original.Alone()
	if err == nil {
		*u = *newUnit(alone, u.Options)
		u.note(reason + ", so they are treated as libraries, and their loops stay serial")
	}
	return err
}
