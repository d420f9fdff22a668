package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/driver"
	"github.com/makeparallel/makeparallel/internal/gogenerate"
)

// A task is one program to make: a script, its flags and its folder.
type task struct {
	request driver.Request
	out     string
}

// forEachJob does a verb's work for each job that the command line names. One that fails does not stop the others.
func forEachJob(tasks []task, do func(task, *driver.Job) error) error {
	var failures []error
	for _, t := range tasks {
		job, err := driver.Load(t.request)
		if err == nil {
			err = do(t, job)
		}
		if err != nil && len(tasks) > 1 && !strings.Contains(err.Error(), folderOf(t.request.Script[0])) {
			err = fmt.Errorf("%s: %w", t.request.Script[0], err)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// namesPackages reports whether the operands are for the go command to match: patterns, import paths or several folders.
func namesPackages(operands []string) bool {
	if slices.ContainsFunc(operands, func(name string) bool { return strings.HasSuffix(name, ".go") }) {
		return false
	}
	_, missing := os.Stat(operands[0])
	first, _, hasSlash := strings.Cut(operands[0], "/")
	isImportPath := missing != nil && hasSlash && strings.Contains(strings.Trim(first, "."), ".")
	return len(operands) > 1 || strings.Contains(operands[0], "...") || isImportPath
}

// tasks returns the jobs that the command line names, each with the flags of its go:generate line.
func (c *commandLine) tasks() ([]task, error) {
	typed := task{c.request, c.out}
	typed.request.Script = c.operands
	if !namesPackages(c.operands) {
		if c.shaped() && c.verb == verbs[0] {
			return []task{typed}, nil // as a go:generate line itself has it
		}
		tasks, err := c.scriptTasks()
		if len(tasks) == 0 {
			tasks = []task{typed}
		}
		return tasks, err
	}

	patterns := slices.Clone(c.operands)
	for i, pattern := range patterns { // here, as for one script, a folder needs no leading dot
		top, _, _ := strings.Cut(pattern, "/")
		if _, err := os.Stat(top); err == nil && top != "." && top != ".." {
			patterns[i] = "./" + pattern
		}
	}
	packages, err := gogenerate.Match(patterns)
	if err != nil {
		return nil, err
	}
	var tasks []task
	for _, p := range packages {
		found, err := c.tasksOf(p.Dir, p.Lines)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, found...)
	}
	for _, p := range packages {
		typed.request.Script = []string{p.Dir}
		if p.Main && !slices.ContainsFunc(tasks, func(t task) bool { return driver.SameScript(t.request.Script, typed.request.Script) }) {
			tasks = append(tasks, typed)
		}
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("%s matches no main package of this module", strings.Join(c.operands, " "))
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return strings.Compare(a.request.Script[0], b.request.Script[0]) })
	return tasks, nil
}

// scriptTasks returns the jobs that the go:generate lines in a script's folder make of it.
func (c *commandLine) scriptTasks() ([]task, error) {
	dir := folderOf(c.operands[0])
	lines, err := gogenerate.InFolder(dir)
	if err != nil {
		return nil, err
	}
	tasks, err := c.tasksOf(dir, lines)
	return slices.DeleteFunc(tasks, func(t task) bool { return !driver.SameScript(t.request.Script, c.operands) }), err
}

// withoutReferences drops the jobs' serial forms, which are there to compare with, unless there are no others.
func withoutReferences(tasks []task) []task {
	if parallel := slices.DeleteFunc(slices.Clone(tasks), func(t task) bool { return t.request.Serial }); len(parallel) > 0 {
		return parallel
	}
	return tasks
}

func folderOf(script string) string {
	if strings.HasSuffix(script, ".go") {
		return filepath.Dir(script)
	}
	return filepath.Clean(script)
}

// tasksOf returns the jobs that go:generate lines in dir generate. A flag on the command line replaces the same flag there.
func (c *commandLine) tasksOf(dir string, lines []gogenerate.Line) ([]task, error) {
	var tasks []task
	for _, line := range lines {
		written, err := parseIn(dir, line.Args)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", line.Pos, err)
		}
		from := func(dir, path string) string {
			if path == "" || filepath.IsAbs(path) {
				return path
			}
			return filepath.Join(dir, path)
		}
		base := cmp.Or(from(dir, written.dir), dir)
		var script []string
		for _, operand := range written.operands {
			script = append(script, from(base, operand))
		}
		if written.verb != verbs[0] || namesPackages(script) {
			continue // the packages that such a line names have their own
		}
		t, typed := task{written.request, from(base, written.out)}, c.request
		r := &t.request
		r.Script = script
		r.Data, r.Platform, r.Profile = from(base, r.Data), from(base, r.Platform), from(base, r.Profile)
		for _, f := range jobFlags {
			if slices.Contains(c.given, f.name) {
				f.copy(r, typed)
			}
		}
		if typed.Serial && !r.Serial { // the line's folder is the parallel program's
			r.Serial, t.out = true, ""
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

func generate(c *commandLine) error {
	tasks, err := c.tasks()
	if err != nil {
		return err
	}
	return forEachJob(tasks, func(t task, job *driver.Job) error {
		if c.check {
			return job.Check(t.out, os.Stdout)
		}
		return job.Generate(t.out, os.Stdout, os.Stderr)
	})
}

func test(c *commandLine) error {
	tasks, err := c.tasks()
	if err != nil {
		return err
	}
	return forEachJob(withoutReferences(tasks), func(_ task, job *driver.Job) error { return job.Test(c.args, os.Stdout, os.Stderr) })
}
