// Package distribute is the last phase of a program for a cluster. It finds the stages,
// splits and sources that other ranks can run, and writes what those ranks need.
//
// What may travel is for [analysis.Footprint] to say; the rest runs on rank 0, as it would in a local program. It is
// asked about the stages as they were written, and not as they were planned, so that it also sees the calls of the
// runtime that were added on the way, and the values that those need.
package distribute

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

const addedFile = "ranks.go"

type writer struct {
	*script.Editor
	program *script.Program
	plan    *plan.Plan

	facts  *analysis.Facts // with no points-to analysis
	bodies map[*types.Func]*ast.FuncDecl

	guests    map[*script.Package][]string // names of types
	accessors map[*types.Var]string
	names     map[string]bool
}

// Rewrite returns p as a program for the mpi engine. Platform is the fields of a stage.Platform literal.
func Rewrite(p *script.Program, sources []readergen.Source, platform string, pl *plan.Plan) (*script.Program, error) {
	if !p.Main.Own {
		return nil, errors.New("a script that uses cgo cannot have engine: mpi; move the cgo code to a package of its own")
	}
	w := &writer{Editor: p.Edit(), program: p, plan: pl, facts: analysis.New(lower.New(p)), bodies: map[*types.Func]*ast.FuncDecl{},
		guests: map[*script.Package][]string{}, accessors: map[*types.Var]string{}, names: map[string]bool{}}
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			for _, decl := range file.Syntax.Decls {
				if decl, ok := decl.(*ast.FuncDecl); ok {
					fn, _ := pkg.Info.Defs[decl.Name].(*types.Func)
					w.bodies[fn] = decl
				}
			}
		}
	}
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			if pkg.Own {
				w.file(pkg, file)
			}
		}
	}
	for _, s := range sources {
		w.source(s)
	}
	w.start(platform)
	return w.Apply()
}

func (w *writer) file(pkg *script.Package, file *script.File) {
	for _, decl := range file.Syntax.Decls {
		ast.Inspect(decl, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok {
				switch name := runtimeCallee(pkg, call); name {
				case "stage.Start":
					if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
						w.stage(pkg, file, fn, call)
					}
				case "chunk.Split", "chunk.SplitParts":
					w.split(pkg, file, call, name == "chunk.SplitParts")
				}
			}
			return true
		})
	}
}

// runtimeCallee returns a name such as stage.Start, or "" if call is not to the runtime.
func runtimeCallee(pkg *script.Package, call *ast.CallExpr) string {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		return runtimeName(pkg.Info.Uses[selector.Sel])
	}
	return ""
}

func runtimeName(object types.Object) string {
	if object == nil || object.Pkg() == nil || !bundle.IsRuntime(object.Pkg().Path()) {
		return ""
	}
	return object.Pkg().Name() + "." + object.Name()
}

// runtime imports a package of the runtime into the file that holds pos.
func (w *writer) runtime(pos token.Pos, name string) string {
	return w.Import(pos, bundle.Runtime+name)
}

// declare adds declarations to the end of a file, where that file's imports apply.
func (w *writer) declare(file *script.File, text string) {
	w.Insert(file.Syntax.FileEnd, "\n"+script.Generated+"\n"+text+"\n")
}

// guest declares a type whose method Guest has the given body.
func (w *writer) guest(pkg *script.Package, file *script.File, base, what, body string) {
	name := w.Fresh(pkg, base+"Guest")
	w.guests[pkg] = append(w.guests[pkg], name)
	w.declare(file, fmt.Sprintf("// %s lets the other ranks %s.\ntype %[1]s struct{}\n\nfunc (%[1]s) Guest() *%[3]s.Guest {\n%[4]s}",
		name, what, w.runtime(file.Syntax.Pos(), "stage"), body))
}

// start makes joining the job the first thing that any of the script's packages does.
func (w *writer) start(platform string) {
	main := w.program.Main
	name := w.Fresh(main, "startRanks")
	mpi := w.ImportIn(main, addedFile, bundle.Runtime+"mpi")
	list := func(pkg *script.Package) (text string) {
		for _, guest := range w.guests[pkg] {
			text += guest + "{},\n"
		}
		return text
	}
	travellers := "travellers := []" + mpi + ".Traveller{\n" + list(main) + "}\n"
	for _, pkg := range w.program.Packages {
		if !pkg.Own || pkg == main {
			continue
		}
		if w.guests[pkg] != nil {
			all := w.Fresh(pkg, "Travellers")
			w.Append(pkg, addedFile, fmt.Sprintf("// %s lists what the other ranks can run.\nfunc %[1]s() []%[2]s.Traveller {\nreturn []%[2]s.Traveller{\n%[3]s}\n}",
				all, w.ImportIn(pkg, addedFile, bundle.Runtime+"mpi"), list(pkg)))
			travellers += fmt.Sprintf("travellers = append(travellers, %s.%s()...)\n", w.ImportIn(main, addedFile, pkg.Types.Path()), all)
		}
		w.startEarly(pkg, name)
	}
	w.Append(main, addedFile, fmt.Sprintf("// %s returns only on rank 0. The other ranks serve it until the script ends.\nfunc %[1]s() bool {\n%sreturn %s.Start(%s.Platform{%s}, travellers...)\n}",
		name, travellers, mpi, w.ImportIn(main, addedFile, bundle.Runtime+"stage"), platform))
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
	files := slices.DeleteFunc(slices.Clone(pkg.Files), func(f *script.File) bool { return f.Added })
	first := files[0].Syntax
	if !pkg.Named {
		first = slices.MinFunc(files, func(a, b *script.File) int { return strings.Compare(a.Name, b.Name) }).Syntax
	}
	at := first.Name.End()
	for _, decl := range first.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			at = decl.End()
		}
	}
	w.Insert(at, fmt.Sprintf("\n\nvar _ = %s()\n", name))
}

// report adds a line to the plan of the loops that match.
func (w *writer) report(text string, match func(*plan.Loop) bool) {
	for _, l := range w.plan.Loops {
		if match(l) && !slices.Contains(l.Notes, text) {
			l.Notes = append(l.Notes, text)
		}
	}
}
