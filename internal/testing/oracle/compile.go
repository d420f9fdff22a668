package oracle

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime/debug"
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
	"github.com/makeparallel/makeparallel/internal/testing/source"
	"github.com/makeparallel/makeparallel/schedule"
)

// A Pair is a script and what the compiler made of it.
type Pair struct {
	*Script
	Plan *plan.Plan // nil if a command compiled it
	// Rewritten says that the compiler changed something.
	Rewritten        bool
	serial, parallel *program
}

// A program is one side of a pair, as source. It is meant for the folder mainFolder of the script's module.
type program struct {
	files   output.Files      // by path from that folder
	beside  output.Files      // a command's copy of the runtime, by path from the module's root
	runtime []*bundle.Package // what it imports of this process's runtime
}

const (
	mainFolder = "job"
	// plainModule is the module of scripts that have no go.mod.
	plainModule = "script"
)

// goMod returns the script's go.mod, or the one that it is given.
func (s *Script) goMod() string {
	if s.isModule() {
		return s.Others["go.mod"]
	}
	return "module " + plainModule + "\n" + goLine
}

// asWritten returns the script's main package as a program.
func (s *Script) asWritten() *program {
	files := asBytes(s.Files())
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return !inMain(name) })
	return &program{files: files}
}

// Dir returns a folder that holds the generated source.
func (p *Pair) Dir() string {
	dir, _ := workspace.Store("build", p.parallel.files) // it is only for a message
	return dir
}

// A Compiler is a way to generate a script's parallel form. The zero value compiles in this process, as users get it.
type Compiler struct {
	Command string   // a makeparallel command to run instead, such as an earlier release
	Pure    []string // the functions to vouch for
	Advise  bool     // the plan is the one that explain shows
}

var internalError = regexp.MustCompile(`.*internal error.*(\n\t.*)?`)

// Compile uses the zero Compiler.
func Compile(s *Script) (*Pair, error) { return Compiler{}.Compile(s) }

// Compile generates the script's parallel form. A panic in the compiler is an error, and so is an
// internal error in the plan, although the program would be correct.
func (c Compiler) Compile(s *Script) (pair *Pair, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the compiler panicked: %v\n%s", failure, debug.Stack())
		}
	}()
	// The reference owes nothing to the code under test, unless it needs a loader for described data.
	pair = &Pair{Script: s, serial: s.asWritten()}
	generate := c.inProcess
	if c.Command != "" {
		generate = c.byCommand
	}
	planText, err := generate(pair)
	if said := internalError.FindString(planText); said != "" {
		err = fmt.Errorf("the compiler failed: %s", said)
	}
	return pair, err
}

func (c Compiler) inProcess(pair *Pair) (planText string, err error) {
	parser, done := source.Parser()
	defer done()
	loaded, err := load(parser, pair.Script)
	if err != nil {
		return "", err
	}
	target := link.Target{
		ImportPath: path.Join(modfile.ModulePath([]byte(pair.goMod())), mainFolder),
		GoVersion:  loaded.Main.GoVersion,
		Runtime:    bundle.Runtime,
	}
	generate := func(o compile.Options) (*program, error) {
		result, err := compile.Compile(loaded, o)
		if err != nil {
			return nil, err
		}
		pair.Plan, pair.Rewritten = result.Plan, false
		for _, pkg := range result.Program.Packages {
			pair.Rewritten = pair.Rewritten || pkg.Rewritten
		}
		linked, err := link.Link(result.Program, target, "main.go")
		if err != nil {
			return nil, err
		}
		return &program{files: linked.Files, runtime: linked.Runtime}, nil
	}
	options := compile.Options{Reassociate: pair.Reassociate, Pure: c.Pure, Advise: c.Advise}
	if pair.NoThresholds {
		options.Thresholds = schedule.NoThresholds
	}
	if pair.Data != "" {
		if options.Data, err = datadesc.Load(pair.Data); err != nil {
			return "", err
		}
		if pair.serial, err = generate(compile.Options{Data: options.Data, Serial: true}); err != nil {
			return "", err
		}
	}
	if pair.parallel, err = generate(options); err != nil {
		return "", err
	}
	return pair.Plan.Text(), nil
}

func load(parser *script.Parser, s *Script) (*script.Program, error) {
	files := s.Files()
	if !s.isModule() {
		maps.DeleteFunc(files, func(name, _ string) bool { return !inMain(name) })
		return parser.Parse(files)
	}
	dir, err := workspace.Store("build", asBytes(files))
	if err != nil {
		return nil, err
	}
	return script.Load(script.Config{Dir: dir, Args: []string{"."}, Env: []string{"GOWORK=off"}})
}

func asBytes(texts map[string]string) output.Files {
	files := output.Files{}
	for name, text := range texts {
		files[name] = []byte(text)
	}
	return files
}

// byCommand has the command generate into the script's module, where it also puts a copy of its own runtime.
func (c Compiler) byCommand(pair *Pair) (planText string, err error) {
	if pair.Data != "" || pair.NoThresholds {
		return "", fmt.Errorf("%s is run only on scripts that read for themselves, and with its thresholds", c.Command)
	}
	dir, err := os.MkdirTemp("", "oracle")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := pair.Write(dir); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(pair.goMod()), 0o666); err != nil {
		return "", err
	}
	run := func(args ...string) (string, error) {
		if pair.Reassociate {
			args = append(args, "-reassociate")
		}
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, c.Command, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off")
		said, err := cmd.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("the compiler failed: %v: %s", err, said)
		}
		return string(said), err
	}
	if planText, err = run("explain", "."); err != nil {
		return "", err
	}
	if _, err := run(".", "-o", mainFolder); err != nil {
		return "", err
	}
	pair.parallel = &program{files: output.Files{}, beside: output.Files{}}
	return planText, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if below, ok := strings.CutPrefix(name, mainFolder+"/"); ok {
			pair.parallel.files[below], err = os.ReadFile(filepath.Join(dir, name))
		} else if strings.HasPrefix(name, "internal/makeparallel") {
			pair.Rewritten = true
			pair.parallel.beside[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	})
}
