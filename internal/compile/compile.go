// Package compile takes a loaded script and the user's options, and gives the rewritten program with its plan.
// It does so by running the table of [passes], and decides nothing itself.
package compile

import (
	"errors"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/expand/tasks"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/platform"
	"github.com/makeparallel/makeparallel/schedule"
)

// Options are what the user chose.
type Options struct {
	Data        *datadesc.Description // nil if the script reads for itself
	Platform    *platform.Description // nil for the defaults
	Serial      bool                  // add only the one-thread loader for described variables
	Reassociate bool                  // float sums may be reordered
	Pure        []string              // functions that the user vouches for, as pkg.Func
	Profile     tasks.Profile         // from an earlier run, or nil
	KeepTypes   bool                  // the main package's variables, signatures and fields keep their types, so that its tests still fit
	KeepMaps    bool                  // no map stays in partitions, where a test would find it empty
	Advise      bool                  // the plan is for a reader: it gets every obstacle of each loop, and remedies, which take time to try
	Timed       bool                  // the program writes statistics, if asked to, even when nothing in it has changed
	Cache       string                // a folder in which to keep what is found about libraries, or ""
	Progress    func(done, all int)   // called before each pass; may be nil
	Dump        *Dump                 // for those who work on the compiler; may be nil
	Thresholds  schedule.Thresholds   // only tests set it
}

// OnCluster reports whether the program is for the mpi engine.
func (o Options) OnCluster() bool { return o.Platform != nil && o.Platform.MPI && !o.Serial }

// A Result is the rewritten program and the plan that it follows.
type Result struct {
	Program *script.Program
	Plan    *plan.Plan
}

// A pass goes from source to source. It edits the script as text, and the result is type-checked again, so untouched
// code keeps its comments and positions, and no pass can hand on a program that does not compile.
type pass struct {
	name   string
	run    func(*unit) error
	serial bool // it is run for the reference program too
	blind  bool // it needs no facts, and so is run even on a script that is too large to analyse
}

// passes are run in this order. Each comment says why a pass stands where it does.
var passes = []pass{
	{name: "describe", run: describe, serial: true, blind: true},      // first: the rest must see the code that reads the data
	{name: "tables", run: substituteTables},                           // before substitute: a pass over a table reads rows, and may fill a list
	{name: "substitute", run: substituteValues},                       // before any loop is judged: it changes their sources
	{name: "helpers", run: copyHelpers},                               // before the loops are rewritten: it brings them their work
	{name: "reassociate", run: reassociateSums},                       // after helpers: it needs to know the sums in stages
	{name: "tasks", run: startTasks},                                  // before stages: a task may hold one
	{name: "obstacles", run: findObstacles},                           // on the loops as stages will see them
	{name: "stages", run: writeStages},                                // the last to analyse loops
	{name: "platform", run: fitPlatform, blind: true},                 // after stages: on a cluster, it is those that travel
	{name: "sorts", run: replaceSorts},                                // after all analysis, which thus sees the library's own sorts
	{name: "specialise", run: specialiseCalls},                        // after all analysis, which thus sees the library's own calls
	{name: "start", run: startRuntime, serial: true, blind: true},     // after every pass that may import the runtime
	{name: "relocate", run: settleHelpers, serial: true, blind: true}, // last: any pass may have rewritten a helper
}

// Compile rewrites p, which it leaves as it was.
func Compile(p *script.Program, o Options) (*Result, error) {
	if err := o.Dump.check(); err != nil {
		return nil, err
	}
	u := newUnit(p, o)
	for i := 0; i < len(passes); i++ {
		pass := passes[i]
		if o.Serial && !pass.serial || u.tooLarge && !pass.blind {
			continue
		}
		if o.Progress != nil {
			o.Progress(i, len(passes))
		}
		original := u.original
		err := pass.run(u)
		if errors.Is(err, analysis.ErrTooLarge) {
			err = u.narrow()
		}
		if err != nil {
			return nil, err
		} else if u.original != original {
			i = -1
		}
		o.Dump.program(pass.name, u.program)
	}
	_ = u.summaries.Save() // Without them the next run is only slower.
	if u.plan.Sort(); o.Advise {
		u.tryRemedies()
	}
	return &Result{Program: u.program, Plan: u.plan}, nil
}
