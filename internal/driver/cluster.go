package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/workspace"
	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/platform/mpilaunch"
)

// onCluster reports whether the program is for the mpi engine.
func (j *Job) onCluster() bool { return j.options.OnCluster() }

// withMPI returns a workspace that builds with the MPI library.
func (j *Job) withMPI() (*workspace.Workspace, *mpilaunch.Library, error) {
	library, err := mpilaunch.Find(j.options.Platform.Library)
	if err != nil {
		return nil, nil, err
	}
	w, err := j.workspace(j.options)
	if err != nil {
		return nil, nil, err
	}
	w.Use(j.user, "mpi", library.Env())
	return w, library, nil
}

// buildForCluster also writes exe.sbatch, if the description mentions Slurm.
func (j *Job) buildForCluster(exe string) error {
	d, batch := j.options.Platform, exe+".sbatch"
	if old, err := os.ReadFile(batch); d.Slurm.Nodes > 0 && err == nil && !mpilaunch.IsBatch(old) {
		return fmt.Errorf("%s was not written by makeparallel, so it is not replaced; move it, or give -o another name", batch)
	}
	w, library, err := j.withMPI()
	if err != nil {
		return err
	}
	if err := w.Build(exe); err != nil || d.Slurm.Nodes == 0 {
		return err
	}
	if exe, err = filepath.Abs(exe); err != nil {
		return err
	}
	return os.WriteFile(batch, library.Batch(d, exe), 0o666)
}

func (j *Job) runOnCluster(args []string) (int, error) {
	w, library, err := j.withMPI()
	if err != nil {
		return 0, err
	}
	exe, err := w.Cached(j.place.name)
	if err != nil {
		return 0, err
	}
	settings, err := library.Settings(j.options.Platform)
	if err != nil {
		return 0, err
	}
	for _, setting := range settings {
		if name, value, _ := strings.Cut(setting, "="); os.Getenv(name) == "" {
			if err := os.Setenv(name, value); err != nil {
				return 0, err
			}
		}
	}
	return execute(exe, args)
}

// localOptions are the job's options with the local engine.
func (j *Job) localOptions() compile.Options {
	o := j.options
	if o.Platform != nil {
		local := *o.Platform
		local.MPI, o.Platform = false, &local
	}
	return o
}
