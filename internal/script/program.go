// Package script loads a user's script with its types, and edits it as text.
//
// The compiler's phases go from source to source: each makes its edits with an [Editor] and
// has the result type-checked again by [Program.Rewrite]. Line directives of the form
// /*line name.go:L:C*/ keep the script's text at the script's position through any number of
// rounds, so Fset.Position always speaks of the script as the user wrote it.
package script

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A Program is a type-checked script and the packages that it imports. It is immutable,
// but programs that come from one Load must not be rewritten by two goroutines at once.
type Program struct {
	Fset *token.FileSet
	Main *Package
	// Packages holds the script and the Own packages that it imports, in the order of their initialisation, so Main is last.
	// Every other package is a [Library].
	Packages []*Package
	Sizes    types.Sizes

	library  *library
	original *original             // see origin
	names    map[*types.Var]string // what NameOf has found
}

// A Package is a package that was checked from source.
type Package struct {
	Types *types.Package // the script's own has the path "main"
	Info  *types.Info
	Files []*File
	// Own says that the package may be rewritten: it is the script or a package of the user's module,
	// it uses no cgo, and only Own packages import it.
	Own bool
	// GoVersion is the language version, such as "go1.22", of files that have no build constraint on it.
	// In an Own package it is at least go1.21, which has generics and changes the meaning of no older program.
	GoVersion string
	// Rewritten says that some file differs from what is on disk.
	Rewritten bool

	// Named says that the files were named one by one, so their build constraints did not apply.
	Named bool
	// Cgo says that Files holds what cgo made of the source, which is itself among the Assets.
	Cgo bool

	Dir    string   // where the source is; empty for a script that was given as text
	Module string   // the path of the module that holds it; empty for the script
	Assets []string // embedded files, assembly and the like, as slash-separated paths below Dir
	// Excluded holds the paths of the Go files in Dir that build constraints have left out.
	Excluded []string

	// aliases maps import paths as written to package paths, where they differ.
	aliases map[string]string
}

// A File is a Go source file. In Own packages, positions name it by its base name.
type File struct {
	Name   string // base name
	Text   []byte
	Syntax *ast.File // with comments
	Added  bool      // it is not one of the user's files
}

// FileOf returns the file that holds pos and its package, or nils if it is not in p.Packages.
func (p *Program) FileOf(pos token.Pos) (*Package, *File) {
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			if file.Syntax.FileStart <= pos && pos <= file.Syntax.FileEnd {
				return pkg, file
			}
		}
	}
	return nil, nil
}

// Text returns the source between two positions of one file, with any line directives in it.
func (p *Program) Text(pos, end token.Pos) string {
	_, file := p.FileOf(pos)
	return string(file.Text[pos-file.Syntax.FileStart : end-file.Syntax.FileStart])
}

// Import returns a library that the script imports, or any package of the standard library or the runtime.
// Its objects are the same for every program rewritten from one script.
func (p *Program) Import(path string) (*types.Package, error) {
	if err := p.library.prefetch([]string{path}); err != nil {
		return nil, err
	}
	return p.library.Import(path)
}
