package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/workspace"
	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/plan/explain"
	"github.com/makeparallel/makeparallel/internal/script"
)

// forced are the runtime's settings, unless the user has others, under which even a few rows take the parallel path.
var forced = map[string]string{"MAKEPARALLEL_CHUNK": "64", "MAKEPARALLEL_WORKERS": "4"}

// Test runs the tests in the script's folder against the generated code. The flags are for go test.
func (j *Job) Test(flags []string, stdout, stderr io.Writer) error {
	if err := j.user.CanRun(); err != nil {
		return err
	}
	if i := slices.IndexFunc(flags, func(flag string) bool {
		return strings.HasPrefix(strings.TrimLeft(flag, "-"), "cover") && flag[0] == '-'
	}); i >= 0 {
		return fmt.Errorf("%s cannot be used here, since the go command measures only files on disk; use it with go test on the script", flags[i])
	}
	tests, err := readTests(j.place.dir)
	if err != nil {
		return err
	}
	if len(tests) == 0 {
		_, err := fmt.Fprintf(stdout, "%s: no test files\n", j.place.dir)
		return err
	}
	p, err := reserving(j.program, tests)
	if err != nil {
		return err
	}
	options := j.localOptions()
	options.KeepMaps = true
	t, err := j.prepareTest(p, options, tests)
	if _, misfit := errors.AsType[misfit](err); misfit {
		options.KeepTypes = true
		if t, err = j.prepareTest(p, options, tests); err == nil {
			fmt.Fprintf(stderr, "%s: the tests use a slice or map that the generated code keeps in chunks, so here any that they could name is held whole\n", j.place.dir)
		}
	}
	if err != nil {
		return err
	}

	dir, err := os.MkdirTemp("", "makeparallel-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	statistics := cmp.Or(os.Getenv("MAKEPARALLEL_STATS"), filepath.Join(dir, "stats.json"))
	if statistics, err = filepath.Abs(statistics); err != nil { // tests run in their own folder
		return err
	}
	env := []string{"MAKEPARALLEL_STATS=" + statistics}
	for name, value := range forced {
		env = append(env, name+"="+cmp.Or(os.Getenv(name), value))
	}
	// The runtime reads its settings before the testing package starts to watch, so a cached result could be for others.
	passed, err := t.workspace.Test(j.place.config.Dir, slices.Concat([]string{"-count=1"}, t.pkg, flags), env, stdout, stderr)
	if err != nil {
		return err
	} else if !passed {
		return fmt.Errorf("%s: the tests fail on the generated code", j.place.dir)
	}
	_, err = fmt.Fprintf(stdout, "%s: %s\n", j.place.dir, reached(t.plan, statistics))
	return err
}

// A testBuild is generated code with which the tests compile.
type testBuild struct {
	workspace *workspace.Workspace
	plan      *plan.Plan
	pkg       []string // how to name it to the go command
}

// A misfit is the compiler's complaint about the tests.
type misfit struct{ error }

func (j *Job) prepareTest(p *script.Program, o compile.Options, tests []*testFile) (*testBuild, error) {
	result, err := compileShowing(p, o)
	if err != nil {
		return nil, err
	}
	generated, err := reserving(result.Program, nil)
	if err != nil {
		return nil, err
	}
	t := &testBuild{plan: result.Plan, pkg: j.place.config.Args}
	if generated.Main.Named {
		var names []string
		for _, f := range tests {
			names = append(names, f.name)
		}
		for _, file := range generated.Main.Files {
			if file.Added {
				names = append(names, file.Name)
			}
		}
		for _, name := range names {
			t.pkg = append(slices.Clip(t.pkg), strings.TrimSuffix(t.pkg[0], filepath.Base(t.pkg[0]))+name)
		}
	}
	if t.workspace, err = workspace.InPlace(j.user, generated); err != nil {
		return nil, err
	}
	if err := t.workspace.CompileTests(j.place.config.Dir, t.pkg); err != nil {
		return nil, misfit{fmt.Errorf("%w\n%s: the tests do not compile with the generated code", err, j.place.dir)}
	}
	return t, nil
}

// reached says which stages the tests ran rows through, since tests that pass without reaching one show nothing about it.
func reached(pl *plan.Plan, statistics string) string {
	ran := map[string]bool{}
	if profile, err := explain.ReadProfile(statistics); err == nil { // there is none if no stage began
		for _, stage := range profile.Stages {
			ran[stage.Name] = ran[stage.Name] || stage.Rows > 0
		}
	}
	var all, missed []string
	for _, loop := range parallelLoops(pl) {
		if name := fmt.Sprintf("%s:%d", loop.Pos.Filename, loop.Pos.Line); loop.Stage != "" {
			if all = append(all, name); !ran[name] {
				missed = append(missed, name)
			}
		}
	}
	if len(all) == 0 {
		return "no loop has a parallel stage to test"
	}
	text := fmt.Sprintf("the tests ran %d of %d parallel loops", len(all)-len(missed), len(all))
	if len(missed) > 0 {
		text += "; not " + strings.Join(missed, ", ")
	}
	return text
}
