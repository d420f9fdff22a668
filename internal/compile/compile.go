// Package compile runs the compiler's phases over a script.
package compile

import (
	"github.com/makeparallel/makeparallel/datadesc"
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
	Profile     string                // path of an earlier run's statistics, or ""
	KeepTypes   bool                  // no slice or map gets a chunked type, so that code which is not compiled with the script still fits it
	Thresholds  schedule.Thresholds   // only tests set it
}

// OnCluster reports whether the program is for the mpi engine.
func (o Options) OnCluster() bool { return o.Platform != nil && o.Platform.MPI && !o.Serial }

// A Result is the rewritten program and the plan that it follows.
type Result struct {
	Program *script.Program
	Plan    *plan.Plan
}

// Compile rewrites p, which it leaves as it was.
func Compile(p *script.Program, o Options) (*Result, error) {
	original, pl := p, new(plan.Plan)
	p, sources, err := described(p, o, pl)
	if err != nil {
		return nil, err
	}
	phases := []func() (*script.Program, error){
		func() (*script.Program, error) { return chunked(p, sources, o, pl) },
		func() (*script.Program, error) {
			defer respell(pl, original, p)
			return staged(p, o, pl)
		},
		func() (*script.Program, error) { return deployed(p, sources, o, pl) },
	}
	if o.Serial {
		phases = nil
	}
	for _, phase := range phases {
		if p, err = phase(); err != nil {
			return nil, err
		}
	}
	if p, err = started(p); err != nil {
		return nil, err
	}
	pl.Sort()
	return &Result{Program: p, Plan: pl}, nil
}
