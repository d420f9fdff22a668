package driver

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/makeparallel/makeparallel/internal/build/link"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/build/workspace"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// inputs says, for the headers of generated files, what they are made from.
func (j *Job) inputs() string {
	r := j.request
	var words []string
	for _, file := range j.program.Main.Files {
		words = append(words, file.Name)
	}
	if j.program.Main.Cgo { // its files are what cgo made, and have no lasting names
		words = slices.DeleteFunc(slices.Clone(j.program.Main.Assets), func(name string) bool { return filepath.Ext(name) != ".go" })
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

// defaultFolder returns NAME_parallel beside the script. A package can be named by its folder or by any of its files,
// and must not be generated twice for that: so NAME is whichever of those has been generated, and otherwise the folder's.
// A script of one file that has never been generated keeps the name that it was given by.
func (j *Job) defaultFolder() string {
	suffix := "_parallel"
	if j.request.Serial {
		suffix = "_serial"
	}
	names := []string{j.place.name}
	if j.place.files == nil {
		if len(j.program.Main.Files) > 1 && !j.program.Main.Cgo {
			names = nil
		}
		names = append(names, j.place.folderName, j.place.name)
		for _, file := range j.program.Main.Files {
			names = append(names, strings.TrimSuffix(file.Name, ".go"))
		}
	}
	for _, name := range names {
		// A script beside the package, under a build constraint, may have the folder's name.
		_, err := os.Stat(filepath.Join(j.place.dir, name+".go"))
		others := err == nil && !slices.ContainsFunc(j.program.Main.Files, func(f *script.File) bool { return f.Name == name+".go" })
		if dir := filepath.Join(j.place.dir, name+suffix); !others && (output.Tree{Dir: dir}).Written() {
			return dir
		}
	}
	return filepath.Join(j.place.dir, names[0]+suffix)
}

// withFolder links the program for dir, or for the default folder if that is empty,
// and calls do while no other generation can change the module.
func (j *Job) withFolder(dir string, do func(*link.Folder, *plan.Plan) error) error {
	dir = cmp.Or(dir, j.defaultFolder())
	if info, err := os.Stat(dir); err == nil {
		if own, err := os.Stat(j.place.abs); !info.IsDir() {
			return fmt.Errorf("%s is a file; -o names the folder to generate, and makeparallel build writes a program", dir)
		} else if err == nil && os.SameFile(info, own) {
			return fmt.Errorf("%s is the script's own folder; choose another with -o", dir)
		}
	}
	result, err := compileShowing(j.program, j.options)
	if err != nil {
		return err
	}
	unlock, err := workspace.LockOutput()
	if err != nil {
		return err
	}
	defer unlock()
	folder, err := link.ForFolder(j.user, result.Program, dir, j.inputs())
	if err != nil {
		return err
	}
	return do(folder, result.Plan)
}

// Generate writes the main package to dir, and a line about it to report. It tells notes what is left for the user to do.
func (j *Job) Generate(dir string, report, notes io.Writer) error {
	return j.withFolder(dir, func(folder *link.Folder, pl *plan.Plan) error {
		program := folder.Trees[0]
		if strays := program.Strays(); len(strays) > 0 && !program.Written() {
			return fmt.Errorf("%s was not written by makeparallel, and would join the generated package; choose another folder with -o", strays[0])
		}
		if err := output.Write(folder.Trees...); err != nil {
			return err
		}
		fmt.Fprintf(report, "%s: %s\n", program.Dir, j.summary(pl))
		for _, name := range program.Strays() {
			fmt.Fprintf(notes, "%s was not written by makeparallel; it is left as it is, and is built with the generated package\n", name)
		}
		if j.onCluster() {
			fmt.Fprintln(notes, "the generated code needs MPI; build it with: CC=mpicc go build -tags mpi")
		}
		for _, m := range folder.Missing {
			fmt.Fprintf(notes, "the generated code imports %s; add it to your module with: go get %s\n", m.Path, m)
		}
		if lacking := j.user.Unvendored(folder.Imports); len(lacking) > 0 {
			fmt.Fprintf(notes, "the generated code imports %s, which the vendor folder lacks; run: go mod vendor\n", lacking[0])
		}
		return nil
	})
}

func parallelLoops(pl *plan.Plan) []*plan.Loop {
	return slices.DeleteFunc(slices.Clone(pl.Loops), func(l *plan.Loop) bool { return l.Mode == plan.Serial })
}

func (j *Job) summary(pl *plan.Plan) string {
	if j.request.Serial {
		return "no loop is parallel, as -serial asks"
	}
	var loaded string
	for _, source := range pl.Sources {
		loaded += fmt.Sprintf("; %s is loaded in parallel", source.Name)
	}
	switch count := len(parallelLoops(pl)); count {
	case 0:
		return "no loop is parallel (makeparallel explain says why)" + loaded
	case 1:
		return "1 loop is parallel" + loaded
	default:
		return fmt.Sprint(count, " loops are parallel", loaded)
	}
}

// Check writes nothing but a diff, and fails if Generate would change dir.
func (j *Job) Check(dir string, diff io.Writer) error {
	return j.withFolder(dir, func(folder *link.Folder, _ *plan.Plan) error {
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
	})
}
