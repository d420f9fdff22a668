package oracle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/build"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/build/workspace"
)

var (
	// goLine states the newest language version, which is also what script.Parse assumes.
	goLine    = "go " + strings.TrimPrefix(build.Default.ReleaseTags[len(build.Default.ReleaseTags)-1], "go") + ".0\n"
	exeSuffix = map[string]string{"windows": ".exe"}[runtime.GOOS]
)

// A Machine is a way to build programs and run them.
type Machine struct {
	Name     string
	Env      []string // for the go command
	Emulator string   // the command that runs its programs, or ""
	Race     bool     // build with the race detector
	// Unoptimised makes the build quicker by a fifth, and the programs slower.
	Unoptimised bool
}

// A Build holds the programs of some pairs, for one machine.
type Build struct {
	// Patience limits a run's time by the clock. It only turns a deadlock into a failure.
	Patience time.Duration
	// ScriptTime limits the processor time of a serial run.
	ScriptTime time.Duration

	machine Machine
	dir     string
	built   map[*Pair]*[2]target // the serial side, then the parallel
}

// A target is a program in an executable, or the reason why it is in none.
type target struct {
	exe, name string
	err       error
}

// BuildAll builds both sides of every pair in the empty folder dir. The serial sides share one executable and the
// parallel sides another, except that a module has its own two, and so has a script whose serial side needs the runtime.
// A program that does not build is reported when it is compared, so that it hides no other.
func BuildAll(dir string, m Machine, pairs []*Pair) (*Build, error) {
	b := &Build{Patience: 2 * time.Minute, ScriptTime: time.Minute, machine: m, dir: dir, built: map[*Pair]*[2]target{}}
	groups := []map[string]*Pair{{}}
	for _, p := range pairs {
		if b.built[p] = new([2]target); p.isModule() || p.Data != "" {
			groups = append(groups, map[string]*Pair{mainFolder: p})
			continue
		}
		// A name that is the same from run to run lets the go command use its cache.
		name := fmt.Sprintf("p%.8x", sha256.Sum256(fmt.Append(nil, p.Files())))
		for groups[0][name] != nil {
			name += "x"
		}
		groups[0][name] = p
	}
	for i, group := range groups {
		for side := range 2 {
			if err := b.link(filepath.Join(dir, fmt.Sprint("group", i, "side", side, exeSuffix)), group, side); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

// Err returns why a side of the pair did not build, or nil.
func (b *Build) Err(p *Pair) error {
	if err := b.built[p][0].err; err != nil {
		return &ScriptError{err}
	}
	return b.built[p][1].err
}

// link makes one executable of one side of the pairs, which are keyed by their packages' names.
// Both sides of a pair have one import path, so that they print the same names for types.
func (b *Build) link(exe string, group map[string]*Pair, side int) error {
	for group = maps.Clone(group); len(group) > 0; {
		files, err := moduleOf(group, side)
		if err != nil {
			return err
		}
		said, err := b.goBuild(exe, files)
		if err != nil {
			return err
		}
		failed := false
		for name, p := range group {
			b.built[p][side] = target{exe: exe, name: name}
			if _, own, blamed := strings.Cut(said, "/"+name+"\n"); blamed || said != "" && len(group) == 1 {
				if own, _, _ = strings.Cut(own, "\n# "); !blamed {
					own = said
				}
				b.built[p][side].err, failed = fmt.Errorf("it did not build: %.1500s", own), true
				delete(group, name)
			}
		}
		if said == "" {
			break
		} else if !failed {
			return fmt.Errorf("go build: %s", said)
		}
	}
	return nil
}

// moduleOf returns the files of a module that holds one side of the pairs, and the harness.
func moduleOf(group map[string]*Pair, side int) (output.Files, error) {
	files := output.Files{}
	var imported []*bundle.Package
	for name, p := range group {
		if p.isModule() {
			maps.Copy(files, asBytes(p.Others))
		}
		files["go.mod"] = []byte(p.goMod())
		program := []*program{p.serial, p.parallel}[side]
		own, err := program.asPackage()
		if err != nil {
			return nil, err
		}
		for file, text := range own {
			files[name+"/"+file] = text
		}
		maps.Copy(files, program.beside)
		imported = append(imported, program.runtime...)
	}
	needs, err := bundle.Require(imported)
	if err != nil {
		return nil, err
	}
	mod, err := modfile.Parse("go.mod", files["go.mod"], nil)
	if err != nil {
		return nil, err
	}
	needs.AddTo(mod)
	files["go.mod"], files["go.sum"] = modfile.Format(mod.Syntax), append(files["go.sum"], needs.Sums()...)
	maps.Copy(files, harness(mod.Module.Mod.Path, slices.Sorted(maps.Keys(group))))
	return files, nil
}

// goBuild builds a module's harness, and returns what the go command said if that failed.
//
// The go command's cache is keyed by folder. So the module's root is one that lasts, and holds just go.mod and the
// like; an overlay supplies the Go files from the Build's own folder, and a program that has not changed is not compiled again.
func (b *Build) goBuild(exe string, files output.Files) (said string, err error) {
	runtimeDir, err := workspace.StoreRuntime()
	if err != nil {
		return "", err
	}
	lasting := maps.Clone(files)
	maps.DeleteFunc(lasting, func(name string, _ []byte) bool { return isOverlaid(name) })
	lasting["go.work"] = []byte(goLine + "use .\nuse " + modfile.AutoQuote(runtimeDir) + "\n")
	root, err := workspace.Store("build", lasting)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(b.dir, "source")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	replace := map[string]string{}
	for name, text := range files {
		if isOverlaid(name) {
			actual := filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
			if err := os.WriteFile(actual, text, 0o666); err != nil {
				return "", err
			}
			replace[filepath.Join(root, filepath.FromSlash(name))] = actual
		}
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // strings cannot fail
	if err := os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o666); err != nil {
		return "", err
	}

	flags := "-gcflags=" + modfile.ModulePath(files["go.mod"]) + "/...=-dwarf=false"
	if b.machine.Unoptimised {
		flags += " -N -l"
	}
	cmd := exec.Command("go", "build", "-mod=readonly", "-buildvcs=false", "-ldflags=-s -w", flags, fmt.Sprint("-race=", b.machine.Race),
		"-overlay="+filepath.Join(dir, "overlay.json"), "-o", exe, "./"+dispatchFolder)
	cmd.Dir = root
	// The compiler and the linker are over before their heaps matter.
	cmd.Env = slices.Concat(cmd.Environ(), []string{"GOWORK=" + filepath.Join(root, "go.work"), "GOGC=800"}, b.machine.Env)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Sprintf("%v\n%s", err, out), nil
	}
	return "", nil
}

func isOverlaid(name string) bool { return strings.HasSuffix(name, ".go") }
