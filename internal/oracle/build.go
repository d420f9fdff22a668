package oracle

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/bundle"
	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/link"
	"github.com/makeparallel/makeparallel/internal/output"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/workspace"
)

// A Pair is a script and what the compiler made of it.
type Pair struct {
	*Script
	Plan *plan.Plan
	// Rewritten says that the compiler changed something.
	Rewritten        bool
	serial, parallel module
}

// A module is one program's source in the cache.
type module struct{ name, dir string }

// Dir returns the folder that holds the generated source.
func (p *Pair) Dir() string { return p.parallel.dir }

// Compile generates the script's parallel form in this process. A panic in the compiler is an error.
func Compile(s *Script) (pair *Pair, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the compiler panicked: %v\n%s", failure, debug.Stack())
		}
	}()
	program, err := script.Parse(map[string]string{"main.go": s.Source})
	if err != nil {
		return nil, err
	}
	pair = &Pair{Script: s}
	var options compile.Options
	if s.Data == "" {
		// The reference owes nothing to the code under test.
		pair.serial, err = store(&link.Program{Files: output.Files{"main.go": []byte(s.Source)}})
	} else if options.Data, err = datadesc.Load(s.Data); err == nil {
		pair.serial, _, err = generate(program, compile.Options{Data: options.Data, Serial: true})
	}
	if err != nil {
		return nil, err
	}
	var result *compile.Result
	if pair.parallel, result, err = generate(program, options); err != nil {
		return nil, err
	}
	pair.Plan, pair.Rewritten = result.Plan, result.Program.Main.Rewritten
	return pair, nil
}

func generate(p *script.Program, o compile.Options) (module, *compile.Result, error) {
	result, err := compile.Compile(p, o)
	if err != nil {
		return module{}, nil, err
	}
	linked, err := link.Link(result.Program, link.Target{GoVersion: p.Main.GoVersion, Runtime: bundle.Runtime}, "main.go")
	if err != nil {
		return module{}, nil, err
	}
	m, err := store(linked)
	return m, result, err
}

func store(p *link.Program) (module, error) {
	needs, err := bundle.Require(p.Runtime)
	if err != nil {
		return module{}, err
	}
	sum := sha256.Sum256(fmt.Append(nil, p.Files))
	name := fmt.Sprintf("p%x", sum[:8])
	mod, err := modfile.Parse("go.mod", fmt.Appendf(nil, "module %s\n%s", name, goLine), nil)
	if err != nil {
		return module{}, err
	}
	needs.AddTo(mod)
	p.Files["go.mod"], p.Files["go.sum"] = modfile.Format(mod.Syntax), needs.Sums()
	dir, err := workspace.Store("build", p.Files)
	return module{name, dir}, err
}

var goLine = "go " + strings.TrimPrefix(bundle.GoVersion, "go") + ".0\n"

// A Machine is a way to build programs and run them.
type Machine struct {
	Name     string   // fit for a file's name
	Env      []string // for the go command
	Emulator string   // the command that runs its programs, or ""
}

// A Build holds the programs of some pairs, for one machine.
type Build struct {
	machine Machine
	dir     string
	said    string // by the go command, if some program failed to build
}

// BuildAll builds both sides of every pair in the empty folder dir, with one run of the go command.
// A program that does not build is reported when it is compared, so that it hides no other.
func BuildAll(dir string, m Machine, pairs []*Pair) (*Build, error) {
	runtime, err := workspace.StoreRuntime()
	if err != nil {
		return nil, err
	}
	b := &Build{machine: m, dir: dir}
	work := goLine + "use " + modfile.AutoQuote(runtime) + "\n"
	args := []string{"build", "-mod=readonly", "-buildvcs=false", "-ldflags=-s -w", "-o", dir + string(filepath.Separator)}
	listed := map[module]bool{}
	for _, p := range pairs {
		// Linking is most of the time, and go skips it for a program that is up to date.
		_ = os.Link(filepath.Join(p.serial.dir, m.Name+".exe"), b.exe(p.serial))
		for _, side := range []module{p.serial, p.parallel} {
			if !listed[side] {
				listed[side] = true
				work += "use " + modfile.AutoQuote(side.dir) + "\n"
				args = append(args, side.name)
			}
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "go.work"), []byte(work), 0o666); err != nil {
		return nil, err
	}
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(append(cmd.Environ(), "GOWORK="+filepath.Join(dir, "go.work")), m.Env...)
	if said, err := cmd.CombinedOutput(); err != nil {
		b.said = fmt.Sprintf("%v\n%s", err, said)
	}
	for _, p := range pairs {
		kept := filepath.Join(p.serial.dir, m.Name+".exe")
		os.Remove(kept)
		_ = os.Link(b.exe(p.serial), kept)
	}
	return b, nil
}

func (b *Build) exe(m module) string { return filepath.Join(b.dir, m.name+exeSuffix) }

// PlanAt returns the entries of the plan's text that are about a line of the script.
func (p *Pair) PlanAt(line int) string {
	var said strings.Builder
	inside := false
	for text := range strings.Lines(p.Plan.Text()) {
		if !strings.HasPrefix(text, "\t") {
			inside = strings.HasPrefix(text, fmt.Sprintf("main.go:%d:", line))
		}
		if inside {
			said.WriteString(text)
		}
	}
	return said.String()
}
