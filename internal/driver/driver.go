// Package driver carries out the command's verbs: it loads a script and its descriptions,
// compiles them, and writes, builds or runs the result.
package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/build/workspace"
	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/plan/explain"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/platform"
)

// A Request names a script and how to compile it. Paths are relative to the working folder.
type Request struct {
	Script      []string // Go files of one folder, or a folder
	Data        string
	Platform    string
	Profile     string
	Serial      bool
	Reassociate bool
	Pure        []string
	Dump        string // names of the compiler's passes and steps, with commas between
}

// A Job is a loaded request.
type Job struct {
	request Request
	place   *location
	user    *workspace.User
	program *script.Program
	options compile.Options
	profile *explain.Profile
}

// Load reads all that the request names.
func Load(r Request) (*Job, error) {
	j := &Job{request: r, options: compile.Options{Serial: r.Serial, Reassociate: r.Reassociate, Pure: r.Pure}}
	j.options.Cache = workspace.SummaryFolder()
	if r.Dump != "" {
		j.options.Dump = &compile.Dump{After: strings.Split(r.Dump, ","), To: os.Stderr}
	}
	var err error
	if j.place, err = locate(r.Script); err != nil {
		return nil, err
	}
	if r.Data != "" {
		if j.options.Data, err = datadesc.Load(r.Data); err != nil {
			return nil, err
		}
	}
	if r.Platform != "" {
		if j.options.Platform, err = platform.Load(r.Platform); err != nil {
			return nil, err
		}
	}
	if r.Profile != "" {
		if j.profile, err = explain.ReadProfile(r.Profile); err != nil {
			return nil, err
		}
		j.options.Profile = j.profile.Means()
	}
	if j.user, err = workspace.Inspect(j.place.config.Dir); err != nil {
		return nil, err
	}
	j.user.Configure(&j.place.config)
	if j.program, err = j.place.load(); err != nil {
		return nil, err
	}
	return j, nil
}

func (j *Job) workspace(o compile.Options) (*workspace.Workspace, error) {
	result, err := compileShowing(j.program, o)
	if err != nil {
		return nil, err
	}
	return workspace.New(j.user, result.Program)
}

// Build writes the program to exe, which may be a folder, or by default to the working folder.
func (j *Job) Build(exe string) error {
	if info, err := os.Stat(exe); exe == "" || os.IsPathSeparator(exe[len(exe)-1]) || err == nil && info.IsDir() {
		exe = filepath.Join(exe, j.place.name+j.user.ExeSuffix())
	}
	if info, err := os.Stat(exe); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name the program with -o", exe)
	}
	if j.onCluster() {
		return j.buildForCluster(exe)
	}
	w, err := j.workspace(j.options)
	if err != nil {
		return err
	}
	return w.Build(exe)
}

// Run builds the program and runs it with this process's files. Where the system allows, the
// program replaces this process, so Run returns only on failure; elsewhere it returns the exit status.
func (j *Job) Run(args []string) (int, error) {
	if err := j.user.CanRun(); err != nil {
		return 0, err
	}
	if j.onCluster() {
		return j.runOnCluster(args)
	}
	o := j.options
	o.Timed = !o.Serial && os.Getenv("MAKEPARALLEL_STATS") != "" // for explain -profile, which a job with no parallel loop needs most
	w, err := j.workspace(o)
	if err != nil {
		return 0, err
	}
	exe, err := w.Cached(j.place.name + j.user.ExeSuffix())
	if err != nil {
		return 0, err
	}
	return execute(exe, args)
}
