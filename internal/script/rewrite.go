package script

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Change replaces or adds one file of an Own package.
type Change struct {
	Package string // import path, as Types.Path gives it
	Name    string // base name
	Text    []byte
}

// Rewrite returns the program with the changes made, and leaves p as it was.
//
// The changed packages and those that import them are parsed and checked again, so their syntax
// and objects are new; all others are shared with p. Changed files may import the standard library
// and the runtime freely, and may leave imports unused.
func (p *Program) Rewrite(changes []Change) (*Program, error) {
	for _, c := range changes {
		if pkg := p.Package(c.Package); pkg == nil || !pkg.Own {
			return nil, fmt.Errorf("package %s may not be rewritten", c.Package)
		}
	}
	next := &Program{Fset: p.Fset, Sizes: p.Sizes, library: p.library, original: p.origin()}
	for _, old := range p.Packages {
		pkg := *old
		pkg.Files = slices.Clone(old.Files)
		stale := slices.ContainsFunc(old.Types.Imports(), func(imported *types.Package) bool {
			return next.Package(imported.Path()) != p.Package(imported.Path())
		})
		for _, c := range changes {
			if c.Package != old.Types.Path() {
				continue
			}
			stale, pkg.Rewritten = true, true
			if i := slices.IndexFunc(pkg.Files, func(f *File) bool { return f.Name == c.Name }); i >= 0 {
				pkg.Files[i] = &File{Name: c.Name, Text: c.Text, Added: pkg.Files[i].Added}
			} else {
				pkg.Files = append(pkg.Files, &File{Name: c.Name, Text: c.Text, Added: true})
			}
		}
		if !stale {
			next.append(old)
			continue
		}
		for i, file := range pkg.Files {
			parsed, err := parseFile(p.Fset, file.Name, file.Text)
			if err != nil {
				return nil, err
			}
			parsed.Added = file.Added
			pkg.Files[i] = parsed
		}
		if err := next.add(&pkg, old.Types.Path()); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// Package returns the one of p.Packages that has an import path, or nil.
func (p *Program) Package(path string) *Package {
	for _, pkg := range p.Packages {
		if pkg.Types.Path() == path {
			return pkg
		}
	}
	return nil
}

func (p *Program) append(pkg *Package) {
	p.Packages = append(p.Packages, pkg)
	if pkg.Types.Path() == "main" {
		p.Main = pkg
	}
}

func parseFile(fset *token.FileSet, name string, text []byte) (*File, error) {
	syntax, err := parser.ParseFile(fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, fmt.Errorf("%w\n\t%s", list[0], lineAt(text, list[0].Pos.Offset))
	} else if err != nil {
		return nil, err
	}
	return &File{Name: filepath.Base(name), Text: text, Syntax: syntax}, nil
}

// lineAt quotes the line that holds offset, since a position in rewritten text does not show what is there.
func lineAt(text []byte, offset int) string {
	before, after := string(text[:offset]), string(text[offset:])
	after, _, _ = strings.Cut(after, "\n")
	return strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:] + after)
}

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

// add type-checks pkg, whose imports are already in p, and appends it.
func (p *Program) add(pkg *Package, path string) error {
	var syntax []*ast.File
	var outside []string
	for _, file := range pkg.Files {
		syntax = append(syntax, file.Syntax)
		for _, spec := range file.Syntax.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); p.Package(imported) == nil {
				outside = append(outside, imported)
			}
		}
	}
	if err := p.library.prefetch(outside); err != nil {
		return err
	}

	var problems []types.Error
	config := types.Config{
		GoVersion: pkg.GoVersion,
		Sizes:     p.Sizes,
		Importer: importer(func(path string) (*types.Package, error) {
			path = cmp.Or(pkg.aliases[path], path)
			if imported := p.Package(path); imported != nil {
				return imported.Types, nil
			}
			return p.library.Import(path)
		}),
		Error: func(err error) {
			problem := err.(types.Error)
			unusedImport := problem.Soft && strings.Contains(problem.Msg, "imported") && strings.HasSuffix(problem.Msg, "and not used")
			if !unusedImport || !pkg.Rewritten {
				problems = append(problems, problem)
			}
		},
	}
	pkg.Info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
	pkg.Types, _ = config.Check(path, p.Fset, syntax, pkg.Info) // the errors are in problems
	p.append(pkg)

	const mostErrors = 10
	var errs []error
	for _, problem := range problems[:min(len(problems), mostErrors)] {
		if _, file := p.FileOf(problem.Pos); file != nil && pkg.Rewritten {
			problem.Msg += "\n\t" + lineAt(file.Text, int(problem.Pos-file.Syntax.FileStart))
		}
		errs = append(errs, problem)
	}
	return errors.Join(errs...)
}
