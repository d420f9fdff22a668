package driver

import (
	"io"
	"os"
	"path/filepath"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/journal"
	"github.com/makeparallel/makeparallel/internal/verify"
)

// Verify runs the serial and parallel programs on args and this process's standard input,
// writes a report, and fails if they differ.
func (j *Job) Verify(args []string, report io.Writer) error {
	if err := j.user.CanRun(); err != nil {
		return err
	}
	flags, err := journal.BuildFlags()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "makeparallel-programs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	trial := verify.Trial{
		Serial:   filepath.Join(dir, "serial"+j.user.ExeSuffix()),
		Parallel: filepath.Join(dir, "parallel"+j.user.ExeSuffix()),
		Name:     j.place.name,
		Args:     args,
		Stdin:    os.Stdin,
	}
	for _, pkg := range j.program.Packages {
		for _, file := range pkg.Files {
			if pkg.Own {
				trial.ScriptFiles = append(trial.ScriptFiles, file.Name)
			}
		}
	}
	build := func(exe string, o compile.Options) error {
		w, err := j.workspace(o)
		if err != nil {
			return err
		}
		return w.Build(exe, flags...)
	}
	if err := build(trial.Parallel, j.localOptions()); err != nil {
		return err
	}
	if err := build(trial.Serial, compile.Options{Data: j.options.Data, Serial: true}); err != nil {
		return err
	}
	return trial.Run(report)
}
