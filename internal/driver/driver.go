// Package driver carries out the command's verbs: it loads a script and its descriptions,
// compiles them, and writes, builds or runs the result.
package driver

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/build/link"
	"github.com/makeparallel/makeparallel/internal/build/output"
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
	j := &Job{request: r, options: compile.Options{Serial: r.Serial, Reassociate: r.Reassociate, Pure: r.Pure, Profile: r.Profile}}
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
	}
	if j.user, err = workspace.Inspect(j.place.config.Dir); err != nil {
		return nil, err
	}
	if j.program, err = script.Load(j.place.config); err != nil {
		return nil, err
	}
	return j, nil
}

// inputs says, for the headers of generated files, what they are made from.
func (j *Job) inputs() string {
	r := j.request
	words := append([]string(nil), j.place.files...)
	if words == nil {
		for _, file := range j.program.Main.Files {
			words = append(words, file.Name)
		}
	}
	for _, f := range []struct{ flag, path string }{{"-data", r.Data}, {"-platform", r.Platform}, {"-profile", r.Profile}} {
		if f.path != "" {
			words = append(words, f.flag, j.place.relative(f.path))
		}
	}
	for _, name := range r.Pure {
		words = append(words, "-pure", name)
	}
	if r.Reassociate {
		words = append(words, "-reassociate")
	}
	if r.Serial {
		words = append(words, "-serial")
	}
	for i, word := range words {
		if quoted := strconv.Quote(word); quoted != `"`+word+`"` || strings.ContainsFunc(word, unicode.IsSpace) {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

// withFolder links the program for dir, or by default for NAME_parallel beside the script,
// and calls do while no other generation can change the module.
func (j *Job) withFolder(dir string, do func(*link.Folder) error) error {
	suffix := "_parallel"
	if j.request.Serial {
		suffix = "_serial"
	}
	dir = cmp.Or(dir, filepath.Join(j.place.dir, j.place.name+suffix))
	if info, err := os.Stat(dir); err == nil {
		if own, err := os.Stat(j.place.abs); !info.IsDir() {
			return fmt.Errorf("%s is a file; -o names the folder to generate, and makeparallel build writes a program", dir)
		} else if err == nil && os.SameFile(info, own) {
			return fmt.Errorf("%s is the script's own folder; choose another with -o", dir)
		}
	}
	result, err := compile.Compile(j.program, j.options)
	if err != nil {
		return err
	}
	unlock, err := workspace.LockOutput()
	if err != nil {
		return err
	}
	defer unlock()
	folder, err := link.ForFolder(result.Program, dir, j.inputs())
	if err != nil {
		return err
	}
	return do(folder)
}

// Generate writes the main package to dir, and tells notes what is left for the user to do.
func (j *Job) Generate(dir string, notes io.Writer) error {
	return j.withFolder(dir, func(folder *link.Folder) error { return j.write(folder, notes) })
}

func (j *Job) write(folder *link.Folder, notes io.Writer) error {
	if strays := folder.Trees[0].Strays(); len(strays) > 0 && !folder.Trees[0].Written() {
		return fmt.Errorf("%s was not written by makeparallel, and would join the generated package; choose another folder with -o", strays[0])
	}
	if err := output.Write(folder.Trees...); err != nil {
		return err
	}
	for _, name := range folder.Trees[0].Strays() {
		fmt.Fprintf(notes, "%s was not written by makeparallel; it is left as it is, and is built with the generated package\n", name)
	}
	if j.onCluster() {
		fmt.Fprintln(notes, "the generated code needs MPI; build it with: CC=mpicc go build -tags mpi")
	}
	for _, m := range folder.Missing {
		fmt.Fprintf(notes, "the generated code imports %s; add it to your module with: go get %s\n", m.Path, m)
	}
	return nil
}

// Check writes nothing but a diff, and fails if Generate would change dir.
func (j *Job) Check(dir string, diff io.Writer) error {
	return j.withFolder(dir, func(folder *link.Folder) error { return check(folder, diff) })
}

func check(folder *link.Folder, diff io.Writer) error {
	changes, err := output.Diff(folder.Trees...)
	if err != nil {
		return err
	}
	remedy := "run the same command without -check"
	for _, name := range folder.Trees[0].Strays() {
		changes = fmt.Appendf(changes, "extra: %s\n", filepath.ToSlash(name))
		remedy = "move away the files that makeparallel did not write, and run the same command without -check"
	}
	if len(changes) == 0 {
		return nil
	}
	if _, err := diff.Write(changes); err != nil {
		return err
	}
	return fmt.Errorf("%s is out of date; %s", folder.Trees[0].Dir, remedy)
}

func (j *Job) workspace(o compile.Options) (*workspace.Workspace, error) {
	result, err := compile.Compile(j.program, o)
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
	w, err := j.workspace(j.options)
	if err != nil {
		return 0, err
	}
	exe, err := w.Cached(j.place.name + j.user.ExeSuffix())
	if err != nil {
		return 0, err
	}
	return execute(exe, args)
}
