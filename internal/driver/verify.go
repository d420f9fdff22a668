package driver

import (
	"io"
	"os"
	"time"

	"github.com/makeparallel/makeparallel/internal/build/workspace"
	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/plan/explain"
	"github.com/makeparallel/makeparallel/internal/verify"
)

// leastTimed is the shortest run whose time is worth dividing among places.
const leastTimed = 100 * time.Millisecond

// Verify runs the serial and parallel programs on args and this process's standard input,
// writes a report, and fails unless they are found to be the same.
func (j *Job) Verify(args []string, report io.Writer) error {
	if err := j.user.CanRun(); err != nil {
		return err
	}
	var explanation *explain.Explanation
	trial := verify.Trial{Name: j.place.name, Args: args, Stdin: os.Stdin}
	trial.Build = func(serial, parallel string) error {
		o := j.localOptions()
		o.Timed = true
		result, err := compileShowing(j.program, o)
		if err != nil {
			return err
		}
		explanation = explain.New(j.program, result.Plan)
		w, err := workspace.New(j.user, result.Program)
		if err == nil {
			err = w.Build(parallel)
		}
		if err == nil {
			w, err = j.workspace(compile.Options{Data: j.options.Data, Serial: true})
		}
		if err != nil {
			return err
		}
		return w.Build(serial)
	}
	trial.Times = func(statistics string, serial, parallel time.Duration) string {
		profile, err := explain.ReadProfile(statistics)
		if err != nil || parallel < leastTimed {
			return "" // The program may have been killed as it wrote them, and the comparison stands without them.
		}
		return "\n" + explanation.Times(profile, serial.Seconds(), parallel.Seconds())
	}
	for _, pkg := range j.program.Packages {
		for _, file := range pkg.Files {
			if pkg.Own {
				trial.ScriptFiles = append(trial.ScriptFiles, file.Name)
			}
		}
	}
	return trial.Run(report)
}
