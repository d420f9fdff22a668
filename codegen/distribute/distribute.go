// Package distribute finds the work that other ranks of a cluster can do. What may travel is for
// [analysis.Footprint] to say; the rest runs on rank 0, as it would in a local program.
//
// [Stages] takes the stages that are scheduled, and gives each its Travel, for codegen to write out. [Rewrite] then
// does the same for the script's splits, sorts, sources, jobs and tasks, and makes the program join the job.
package distribute

import (
	"errors"
	"fmt"
	"go/token"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

const addedFile = "ranks.go"

type writer struct {
	*script.Editor
	program *script.Program
	plan    *plan.Plan

	facts *analysis.Facts // with no points-to analysis

	guests map[string][]string // names of types, by the path of their package
	names  map[string]bool
}

// Rewrite returns p as a program for the mpi engine. Platform is the fields of a stage.Platform literal.
func Rewrite(p *script.Program, stages []*stage.Stage, sources []readergen.Source, platform string, pl *plan.Plan) (*script.Program, error) {
	if !p.Main.Own {
		return nil, errors.New("a script that uses cgo cannot have engine: mpi; move the cgo code to a package of its own")
	}
	w := &writer{Editor: p.Edit(), program: p, plan: pl, facts: analysis.New(lower.New(p)), guests: map[string][]string{}, names: map[string]bool{}}
	var distributed []*stage.Distributed
	for _, st := range stages {
		if t := st.Travel; t != nil {
			w.guests[t.Footprint.Home.Path()] = append(w.guests[t.Footprint.Home.Path()], t.Guest)
			distributed = append(distributed, t.Distributed...)
		}
	}
	if readsAll, err := w.distributeSlices(distributed); err != nil {
		return nil, err
	} else if path := p.Main.Types.Path(); readsAll {
		w.guests[path] = append(w.guests[path], w.ImportIn(p.Main, addedFile, distributedPath)+".Reading")
	}
	w.splits()
	w.sorts()
	w.jobs()
	w.tasks()
	for _, s := range sources {
		w.source(s)
	}
	w.start(platform)
	return w.Apply()
}

// declare adds declarations to the end of a file, where that file's imports apply.
func (w *writer) declare(file *script.File, text string) {
	w.Insert(file.Syntax.FileEnd, "\n"+script.Generated+"\n"+text+"\n")
}

// guest declares, in the file that holds pos, a type whose method Guest has the given body.
func (w *writer) guest(c Cargo, pos token.Pos, base, what, body string) {
	pkg, file := w.program.FileOf(pos)
	name := w.Fresh(pkg, base+"Guest")
	w.guests[pkg.Types.Path()] = append(w.guests[pkg.Types.Path()], name)
	w.declare(file, c.Guest(name, what, body))
}

// start makes joining the job the first thing that any of the script's packages does.
func (w *writer) start(platform string) {
	main := w.program.Main
	name := w.Fresh(main, "startRanks")
	mpi := w.ImportIn(main, addedFile, library.Runtime+"mpi")
	list := func(pkg *script.Package) (text string) {
		for _, guest := range w.guests[pkg.Types.Path()] {
			text += guest + "{},\n"
		}
		return text
	}
	travellers := "travellers := []" + mpi + ".Traveller{\n" + list(main) + "}\n"
	for _, pkg := range w.program.Packages {
		if !pkg.Own || pkg == main {
			continue
		}
		if w.guests[pkg.Types.Path()] != nil {
			all := w.Fresh(pkg, "Travellers")
			w.Append(pkg, addedFile, fmt.Sprintf("// %s lists what the other ranks can run.\nfunc %[1]s() []%[2]s.Traveller {\nreturn []%[2]s.Traveller{\n%[3]s}\n}",
				all, w.ImportIn(pkg, addedFile, library.Runtime+"mpi"), list(pkg)))
			travellers += fmt.Sprintf("travellers = append(travellers, %s.%s()...)\n", w.ImportIn(main, addedFile, pkg.Types.Path()), all)
		}
		w.startEarly(pkg, name)
	}
	w.Append(main, addedFile, fmt.Sprintf("// %s returns only on rank 0. The other ranks serve it until the script ends.\nfunc %[1]s() bool {\n%sreturn %s.Start(%s.Platform{%s}, travellers...)\n}",
		name, travellers, mpi, w.ImportIn(main, addedFile, library.Runtime+"stage"), platform))
	w.callFirst(main, name)
}

// startEarly has a helper package, which is initialised before main and cannot import
// it, call main's function by its symbol. See also [InitialiseLibrariesFirst].
func (w *writer) startEarly(pkg *script.Package, start string) {
	name := w.Fresh(pkg, "startRanks")
	w.Append(pkg, "start.go", fmt.Sprintf("import _ \"unsafe\"\n\n// %s keeps the other ranks from this package's initialisers.\n//\n//go:linkname %[1]s main.%s\nfunc %[1]s() bool", name, start))
	w.callFirst(pkg, name)
}

// InitialiseLibrariesFirst makes each helper package import every library of the program, so that those are ready on
// the other ranks, which get no further than the first helper. It must follow every pass that may import one.
func InitialiseLibrariesFirst(p *script.Program) (*script.Program, error) {
	libraries := map[string]bool{}
	for _, pkg := range p.Packages {
		for _, imported := range pkg.Types.Imports() {
			libraries[imported.Path()] = true
		}
	}
	for _, pkg := range p.Packages {
		delete(libraries, pkg.Types.Path())
	}
	delete(libraries, "C")
	text := "// The other ranks need these to be initialised before this package is.\nimport (\n"
	for _, path := range slices.Sorted(maps.Keys(libraries)) {
		text += fmt.Sprintf("_ %q\n", path)
	}
	e := p.Edit()
	for _, pkg := range p.Packages {
		if pkg.Own && pkg != p.Main {
			e.Append(pkg, "libraries.go", text+")")
		}
	}
	return e.Apply()
}

func (w *writer) callFirst(pkg *script.Package, name string) {
	w.DeclareFirst(pkg, func(token.Pos) string { return "var _ = " + name + "()" })
}
