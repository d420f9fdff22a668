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
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A testFile is checked alone and without its imports, which is enough to tell what it declares and which names are packages.
type testFile struct {
	name     string
	text     []byte
	syntax   *ast.File
	declares []string
	uses     map[*ast.Ident]types.Object
}

func readTests(dir string) ([]*testFile, error) {
	names, _ := fs.Glob(os.DirFS(dir), "*_test.go") // the pattern is well formed
	var tests []*testFile
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		fset, f := token.NewFileSet(), &testFile{name: name, text: text, uses: map[*ast.Ident]types.Object{}}
		if f.syntax, err = parser.ParseFile(fset, filepath.Join(dir, name), text, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		pkg, _ := (&types.Config{Error: func(error) {}}).Check("", fset, []*ast.File{f.syntax}, &types.Info{Uses: f.uses})
		f.declares, tests = pkg.Scope().Names(), append(tests, f)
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

// replacements returns the standard readers and encoders that the generated program has exchanged for the runtime's.
func replacements(generated *script.Program) map[library.Name]library.Name {
	used := map[library.Name]bool{}
	for _, pkg := range generated.Packages {
		for _, object := range pkg.Info.Uses {
			if object.Pkg() != nil && pkg.Rewritten {
				used[library.Name{Path: object.Pkg().Path(), Name: object.Name()}] = true
			}
		}
	}
	replaced := map[library.Name]library.Name{}
	for _, family := range append(slices.Clone(library.Families()), library.Encoders) {
		if slices.ContainsFunc(slices.Collect(maps.Values(family)), func(to library.Name) bool { return used[to] }) {
			maps.Copy(replaced, family)
		}
	}
	return replaced
}

// replacing returns the file's text with the same exchange made, so that what it passes to the script has the type
// that the script now takes. Every line stays where it is. The result is nil if there is nothing to exchange.
//
//	count(bufio.NewScanner(r))    count(makeparallel_scan.NewScanner(r))
func (f *testFile) replacing(replaced map[library.Name]library.Name) []byte {
	offset := func(pos token.Pos) int { return int(pos - f.syntax.FileStart) }
	clause := offset(f.syntax.Name.End())
	var imports, body, keepImports string
	done := clause
	for n := range ast.Preorder(f.syntax) {
		selector, ok := n.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		id, _ := selector.X.(*ast.Ident)
		pkg, ok := f.uses[id].(*types.PkgName)
		if !ok {
			continue
		}
		to, ok := replaced[library.Name{Path: pkg.Imported().Path(), Name: selector.Sel.Name}]
		if !ok {
			continue
		}
		alias := "makeparallel_" + path.Base(to.Path)
		if spec := fmt.Sprintf("; import %s %q", alias, to.Path); !strings.Contains(imports, spec) {
			imports += spec
		}
		use := "\nvar _ *" // a type
		if strings.HasPrefix(to.Name, "New") {
			use = "\nvar _ = "
		}
		keepImports += use + id.Name + "." + selector.Sel.Name
		body += string(f.text[done:offset(selector.Pos())]) + alias + "." + to.Name
		done = offset(selector.End())
	}
	if imports == "" {
		return nil
	}
	return slices.Concat(f.text[:clause], []byte(imports+body), f.text[done:], []byte(keepImports+"\n"))
}
