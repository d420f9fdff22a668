package driver

import (
	"io"
	"os"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/verify"
)

// Verify runs the serial and parallel programs on args and this process's standard input,
// writes a report, and fails unless they are found to be the same.
func (j *Job) Verify(args []string, report io.Writer) error {
	if err := j.user.CanRun(); err != nil {
		return err
	}
	build := func(exe string, o compile.Options) error {
		w, err := j.workspace(o)
		if err != nil {
			return err
		}
		return w.Build(exe)
	}
	trial := verify.Trial{Name: j.place.name, Args: args, Stdin: os.Stdin, Build: func(serial, parallel string) error {
		if err := build(parallel, j.localOptions()); err != nil {
			return err
		}
		return build(serial, compile.Options{Data: j.options.Data, Serial: true})
	}}
	for _, pkg := range j.program.Packages {
		for _, file := range pkg.Files {
			if pkg.Own {
				trial.ScriptFiles = append(trial.ScriptFiles, file.Name)
			}
		}
	}
	return trial.Run(report)
}
