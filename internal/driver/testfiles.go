package driver

// A job's tests are no part of the program that is compiled, so that they change nothing in its plan.
// This file makes the two fit each other afterwards.

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/makeparallel/makeparallel/internal/script"
)

// A testFile is checked alone and without its imports, which is enough to tell what it declares.
type testFile struct {
	name     string
	declares []string
}

func readTests(dir string) ([]*testFile, error) {
	names, _ := fs.Glob(os.DirFS(dir), "*_test.go") // the pattern is well formed
	var tests []*testFile
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		fset := token.NewFileSet()
		syntax, err := parser.ParseFile(fset, filepath.Join(dir, name), text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pkg, _ := (&types.Config{Error: func(error) {}}).Check("", fset, []*ast.File{syntax}, nil)
		tests = append(tests, &testFile{name, pkg.Scope().Names()})
	}
	return tests, nil
}

// reservedFile declares the names that the tests do while the script is compiled, so that the compiler chooses others.
const reservedFile = "makeparallel_reserved.go"

// reserving returns p with a reservedFile for the tests, which is empty if there are none.
func reserving(p *script.Program, tests []*testFile) (*script.Program, error) {
	if !p.Main.Own {
		return p, nil
	}
	// A test that has one of the script's own names does not compile, and that is reported later.
	taken := slices.Concat(types.Universe.Names(), p.Main.Types.Scope().Names())
	for _, file := range p.Main.Files {
		taken = append(taken, p.Main.Info.Scopes[file.Syntax].Names()...)
	}
	text := []byte("package main\n")
	for _, f := range tests {
		for _, name := range f.declares {
			if !slices.Contains(taken, name) {
				taken, text = append(taken, name), fmt.Appendf(text, "const %s = 0\n", name)
			}
		}
	}
	return p.Rewrite([]script.Change{{Package: "main", Name: reservedFile, Text: text}})
}
