// Package link gathers the files of a generated program: the script, the helper
// packages that were rewritten with it, and the parts of the runtime that they import.
package link

import (
	"bytes"
	"fmt"
	"go/build"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/codegen/layout"
	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Target is the place that a program is linked for.
type Target struct {
	ImportPath string // of the main package
	GoVersion  string // language version of its module
	Runtime    string // what replaces bundle.Runtime in import paths
	// SourceDir says how line directives in the subfolder sub should name the source folder dir.
	// If it is nil they name no folder.
	SourceDir func(sub, dir string) string
}

// A Program is a main package's folder, and what that needs of the runtime.
type Program struct {
	Files   output.Files
	Runtime []*bundle.Package
}

// Link lays out p for the target. Headers say that the files were made from what from says.
func Link(p *script.Program, t Target, from string) (*Program, error) {
	moved := movedPackages(p, t.ImportPath)
	var imports []string
	importPath := func(old string) string {
		for pkg, sub := range moved {
			if pkg.Types.Path() == old {
				return path.Join(t.ImportPath, sub)
			}
		}
		imports = append(imports, old)
		return t.relocate(old)
	}
	files := output.Files{}
	for _, pkg := range p.Packages {
		sub, ok := moved[pkg]
		if !ok {
			continue
		}
		o := layout.Options{Header: output.Header(from, pkg.Assets...), GoVersion: t.GoVersion, ImportPath: importPath}
		if t.SourceDir != nil {
			o.SourceDir = t.SourceDir(sub, pkg.Dir)
		}
		for _, name := range pkg.Assets {
			text, err := os.ReadFile(filepath.Join(pkg.Dir, name))
			if err != nil {
				return nil, err
			}
			files[path.Join(sub, name)] = text
		}
		if pkg.Cgo {
			if err := copyCgo(pkg, files, o); err != nil {
				return nil, err
			}
			continue
		}
		for i, name := range fileNames(pkg) {
			// A file that the package embeds must keep its bytes. It can, unless it has changed or names a package that moves.
			if embedded := files[path.Join(sub, name)]; bytes.Equal(embedded, pkg.Files[i].Text) && (len(moved) == 1 || len(pkg.Files[i].Syntax.Imports) == 0) {
				continue
			}
			o.Name = name
			text, err := layout.File(p, pkg, pkg.Files[i], o)
			if err != nil {
				return nil, err
			}
			if files[path.Join(sub, name)] != nil {
				return nil, fmt.Errorf("%s is both embedded and generated; embed a copy under another name", filepath.Join(pkg.Dir, name))
			}
			files[path.Join(sub, name)] = text
			o.Header = output.Header(from)
		}
		if text := stamps(pkg, o.Header); pkg != p.Main && text != nil {
			files[path.Join(sub, "makeparallel-symbols.go")] = text
		}
	}
	runtime, err := bundle.Closure(imports)
	return &Program{files, runtime}, err
}

// InPlace lays out the packages of p that were rewritten, to stand in for the originals. The files are
// named by absolute path. The function gives the language version that the go command assumes for a package.
func InPlace(p *script.Program, language func(*script.Package) string) (*Program, error) {
	files := output.Files{}
	var imports []string
	for _, pkg := range p.Packages {
		if !pkg.Rewritten {
			continue
		}
		importPath := func(path string) string {
			imports = append(imports, path)
			return bridge(files, pkg, path)
		}
		for _, file := range pkg.Files {
			o := layout.Options{Header: output.Header("a script"), Name: file.Name, SourceDir: filepath.ToSlash(pkg.Dir), GoVersion: language(pkg), ImportPath: importPath}
			text, err := layout.File(p, pkg, file, o)
			if err != nil {
				return nil, err
			}
			files[filepath.Join(pkg.Dir, file.Name)] = text
		}
	}
	runtime, err := bundle.Closure(imports)
	return &Program{files, runtime}, err
}

func (t Target) relocate(importPath string) string {
	if rest, ok := strings.CutPrefix(importPath, bundle.Runtime); ok {
		return t.Runtime + rest
	}
	return importPath
}

// copyCgo marks the Go files of a script that uses cgo, which is never rewritten.
func copyCgo(pkg *script.Package, files output.Files, o layout.Options) error {
	for _, name := range pkg.Assets {
		if strings.HasSuffix(name, ".go") && path.Dir(name) == "." {
			o.Name = name
			text, err := layout.Verbatim(files[name], pkg.GoVersion, o)
			if err != nil {
				return err
			}
			files[name] = text
		}
	}
	return nil
}

// fileNames returns the new names of a package's files. Files that were named on the command line
// were compiled in that order and whatever their names; in a folder, their names must see to both.
func fileNames(pkg *script.Package) []string {
	var names []string
	for _, file := range pkg.Files {
		if !file.Added {
			names = append(names, file.Name)
		}
	}
	sorted := slices.IsSorted(names)
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader([]byte("package main"))), nil
	}}
	names = nil
	for i, file := range pkg.Files {
		name := file.Name
		if pkg.Named && !file.Added && !sorted {
			name = fmt.Sprintf("%03d-%s", i+1, name)
		}
		if everywhere, _ := nowhere.MatchFile("", name); pkg.Named && !everywhere {
			name = strings.TrimSuffix(name, ".go") + "_.go"
		}
		names = append(names, name)
	}
	return names
}

// runtimeFiles lays out runtime packages for the folder that the target's Runtime names.
func runtimeFiles(pkgs []*bundle.Package, t Target) (output.Files, error) {
	files := output.Files{}
	header := output.Header("its runtime, under the MIT licence")
	for _, pkg := range pkgs {
		// GitHub and GitLab fold the diffs of files that have these attributes.
		files[".gitattributes"] = []byte("#" + strings.TrimPrefix(header, "//") + "\n* linguist-generated gitlab-generated\n")
		for _, name := range slices.Sorted(maps.Keys(pkg.Files)) {
			text := slices.Concat([]byte(header+"\n\n"), pkg.Files[name])
			if strings.HasSuffix(name, ".go") {
				var err error
				o := layout.Options{Header: header, Name: name, GoVersion: t.GoVersion, ImportPath: t.relocate}
				if text, err = layout.Copy(pkg.Files[name], bundle.GoVersion, o); err != nil {
					return nil, err
				}
			}
			files[path.Join(strings.TrimPrefix(pkg.Path, bundle.Runtime), name)] = text
		}
	}
	return files, nil
}
