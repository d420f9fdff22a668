package oracle

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/link"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/build/workspace"
	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Pair is a script and what the compiler made of it.
type Pair struct {
	*Script
	Plan *plan.Plan
	// Rewritten says that the compiler changed something.
	Rewritten        bool
	serial, parallel *module
}

// A module is one program's source.
type module struct {
	name  string
	files output.Files
}

// store puts the module in the cache, where its folder's name is the same from run to run.
func (m *module) store() (dir string, err error) { return workspace.Store("build", m.files) }

// Dir returns a folder that holds the generated source.
func (p *Pair) Dir() string {
	dir, _ := p.parallel.store() // it is only for a message
	return dir
}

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
	options := compile.Options{Reassociate: s.Reassociate}
	if s.Data == "" {
		// The reference owes nothing to the code under test.
		pair.serial, err = newModule(&link.Program{Files: output.Files{"main.go": []byte(s.Source)}})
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

func generate(p *script.Program, o compile.Options) (*module, *compile.Result, error) {
	result, err := compile.Compile(p, o)
	if err != nil {
		return nil, nil, err
	}
	linked, err := link.Link(result.Program, link.Target{GoVersion: p.Main.GoVersion, Runtime: bundle.Runtime}, "main.go")
	if err != nil {
		return nil, nil, err
	}
	m, err := newModule(linked)
	return m, result, err
}

func newModule(p *link.Program) (*module, error) {
	needs, err := bundle.Require(p.Runtime)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(fmt.Append(nil, p.Files))
	name := fmt.Sprintf("p%x", sum[:8])
	mod, err := modfile.Parse("go.mod", fmt.Appendf(nil, "module %s\n%s", name, goLine), nil)
	if err != nil {
		return nil, err
	}
	needs.AddTo(mod)
	p.Files["go.mod"], p.Files["go.sum"] = modfile.Format(mod.Syntax), needs.Sums()
	return &module{name, p.Files}, nil
}

var goLine = "go " + strings.TrimPrefix(bundle.GoVersion, "go") + ".0\n"

// A Machine is a way to build programs and run them.
type Machine struct {
	Name     string   // fit for a file's name
	Env      []string // for the go command
	Emulator string   // the command that runs its programs, or ""
	// Unoptimised makes BuildTogether much quicker.
	Unoptimised bool
}

// A Build holds the programs of some pairs, for one machine.
type Build struct {
	// Patience only turns a hang into a failure: every run should take a small part of a second.
	Patience time.Duration

	machine Machine
	dir     string
	exes    map[string]string // by module; none if it failed to build
	said    string            // by the go command, if some did
}

// goBuild runs go build in the Build's folder, in a workspace of the runtime and the given modules.
func (b *Build) goBuild(modules []string, args ...string) (said string, err error) {
	runtime, err := workspace.StoreRuntime()
	if err != nil {
		return "", err
	}
	work := goLine
	for _, dir := range append(modules, runtime) {
		work += "use " + modfile.AutoQuote(dir) + "\n"
	}
	if err := os.WriteFile(filepath.Join(b.dir, "go.work"), []byte(work), 0o666); err != nil {
		return "", err
	}
	cmd := exec.Command("go", append([]string{"build", "-mod=readonly", "-buildvcs=false", "-ldflags=-s -w"}, args...)...)
	cmd.Dir = b.dir
	cmd.Env = append(append(cmd.Environ(), "GOWORK="+filepath.Join(b.dir, "go.work")), b.machine.Env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		said = fmt.Sprintf("%v\n%s", err, out)
	}
	b.said += said
	return said, nil
}

// BuildAll builds both sides of every pair in the empty folder dir, with one run of the go command.
// A program that does not build is reported when it is compared, so that it hides no other.
func BuildAll(dir string, m Machine, pairs []*Pair) (*Build, error) {
	b := &Build{Patience: time.Minute, machine: m, dir: dir, exes: map[string]string{}}
	var dirs []string
	args := []string{"-o", dir + string(filepath.Separator)}
	kept := map[string]string{}
	for _, p := range pairs {
		for _, side := range []*module{p.serial, p.parallel} {
			if b.exes[side.name] != "" {
				continue
			}
			stored, err := side.store()
			if err != nil {
				return nil, err
			}
			exe := filepath.Join(dir, side.name+exeSuffix)
			b.exes[side.name], dirs, args = exe, append(dirs, stored), append(args, side.name)
			if side == p.serial { // linking is most of the time, and go skips it for a program that is up to date
				kept[exe] = filepath.Join(stored, m.Name+".exe")
				_ = os.Link(kept[exe], exe)
			}
		}
	}
	if _, err := b.goBuild(dirs, args...); err != nil {
		return nil, err
	}
	for exe, name := range kept {
		os.Remove(name)
		_ = os.Link(exe, name)
	}
	maps.DeleteFunc(b.exes, func(_, exe string) bool { _, err := os.Stat(exe); return err != nil })
	return b, nil
}

// programVariable names the environment variable that picks one of the programs built together.
const programVariable = "ORACLE_PROGRAM"

// BuildTogether is BuildAll with one link for all: each program becomes a package of one executable.
// It suits scripts whose initialisation has no effects, and that need no published module.
func BuildTogether(dir string, m Machine, pairs []*Pair) (*Build, error) {
	exe := filepath.Join(dir, "together"+exeSuffix)
	b := &Build{Patience: time.Minute, machine: m, dir: dir, exes: map[string]string{}}
	files := output.Files{"go.mod": []byte("module together\n" + goLine)}
	for _, p := range pairs {
		for _, side := range []*module{p.serial, p.parallel} {
			b.exes[side.name] = exe
			files[side.name+"/zz_entry.go"] = []byte("package job\n\nfunc Main() { main() }\n")
			for name, text := range side.files {
				if strings.HasSuffix(name, ".go") {
					files[side.name+"/"+name] = packageClause.ReplaceAll(text, []byte("package job"))
				}
			}
		}
	}
	if err := output.Write(output.Tree{Dir: dir, Files: files}); err != nil {
		return nil, err
	}
	flags := "-gcflags=together/...=-dwarf=false"
	if m.Unoptimised {
		flags += " -N -l"
	}
	for len(b.exes) > 0 {
		var imports, cases string
		for _, name := range slices.Sorted(maps.Keys(b.exes)) {
			imports += fmt.Sprintf("import %s %q\n", name, "together/"+name)
			cases += fmt.Sprintf("case %q:\n%[1]s.Main()\n", name)
		}
		text := fmt.Sprintf("package main\nimport \"os\"\n%sfunc main() {\nswitch os.Getenv(%q) {\n%s}\n}\n", imports, programVariable, cases)
		if err := os.WriteFile(filepath.Join(dir, "dispatch.go"), []byte(text), 0o666); err != nil {
			return nil, err
		}
		said, err := b.goBuild([]string{"."}, flags, "-o", exe, ".")
		if err != nil || said == "" {
			return b, err
		}
		before := len(b.exes)
		maps.DeleteFunc(b.exes, func(name, _ string) bool { return strings.Contains(said, "# together/"+name) })
		if len(b.exes) == before {
			return nil, errors.New(said)
		}
	}
	return b, nil
}

var packageClause = regexp.MustCompile(`(?m)^package main$`)
