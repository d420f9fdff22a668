package layout

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"

	"github.com/makeparallel/makeparallel/internal/script"
)

func pathOf(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return path
}

// tidyImports returns the file without the comments that layout drops, and with its imports
// as a person would write them: none unused, and the compiler's merged into the script's.
func tidyImports(p *script.Program, pkg *script.Package, file *script.File, importPath func(string) string) ([]byte, error) {
	used := map[types.Object]bool{}
	usedPackages := map[*types.Package]bool{}
	for n := range ast.Preorder(file.Syntax) {
		if id, ok := n.(*ast.Ident); ok && pkg.Info.Uses[id] != nil {
			used[pkg.Info.Uses[id]] = true
		}
	}
	for object := range used {
		usedPackages[object.Pkg()] = true
	}
	isStandard := func(path string) bool {
		return p.Library(path) != nil && p.Library(path).Standard
	}
	// rewrite returns the name and path for an import, or no path if it can go.
	rewrite := func(spec *ast.ImportSpec, added bool) (name, path string) {
		object := pkg.Info.PkgNameOf(spec)
		if spec.Name != nil && (!added || spec.Name.Name != object.Imported().Name()) {
			name = spec.Name.Name
		}
		switch path = pathOf(spec); {
		case name == "_", used[object], name == "." && usedPackages[object.Imported()]:
			return name, importPath(path)
		case added || isStandard(path) && path != "embed":
			return "", ""
		}
		return "_", importPath(path) // its initialisation may have effects
	}

	// The compiler's imports are on the package clause's line, or in a file of its own.
	cuts := droppedComments(file.Syntax, file.Text)
	var written []*ast.ImportSpec
	var standard, others []dst.Spec
	clause := cutOf(file.Syntax, file.Syntax.Name.End(), file.Syntax.Name.End(), "")
	for _, decl := range file.Syntax.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.IMPORT {
			break
		}
		whole := cutOf(file.Syntax, decl.Pos(), decl.End(), "")
		added := file.Added || !bytes.Contains(file.Text[clause.start:whole.start], []byte("\n"))
		if added {
			clause.end = whole.end
		}
		for _, spec := range decl.Specs {
			spec := spec.(*ast.ImportSpec)
			if !added {
				written = append(written, spec)
			} else if name, path := rewrite(spec, true); path != "" && isStandard(pathOf(spec)) {
				standard = append(standard, setImport(new(dst.ImportSpec), name, path))
			} else if path != "" {
				others = append(others, setImport(new(dst.ImportSpec), name, path))
			}
		}
	}
	tree, err := decorator.Parse(splice(file.Text, append(cuts, clause)))
	if err != nil {
		return nil, err
	}

	var first *dst.GenDecl
	tree.Decls = slices.DeleteFunc(tree.Decls, func(decl dst.Decl) bool {
		imports, ok := decl.(*dst.GenDecl)
		if !ok || imports.Tok != token.IMPORT {
			return false
		}
		var kept []dst.Spec
		for _, spec := range imports.Specs {
			if name, path := rewrite(written[0], false); path != "" {
				kept = append(kept, setImport(spec.(*dst.ImportSpec), name, path))
			}
			written = written[1:]
		}
		if imports.Specs = kept; first == nil && len(kept) > 0 {
			first = imports
		}
		return len(kept) == 0
	})
	if len(standard)+len(others) > 0 {
		if first == nil {
			first = &dst.GenDecl{Tok: token.IMPORT}
			tree.Decls = slices.Insert(tree.Decls, 0, dst.Decl(first))
		}
		merge(first, standard, others)
	}
	var out bytes.Buffer
	err = decorator.Fprint(&out, tree)
	return out.Bytes(), err
}

func setImport(spec *dst.ImportSpec, name, path string) *dst.ImportSpec {
	if spec.Path == nil {
		spec.Path = &dst.BasicLit{Kind: token.STRING}
	}
	spec.Path.Value, spec.Name = strconv.Quote(path), nil
	if name != "" {
		spec.Name = dst.NewIdent(name)
	}
	return spec
}

// merge adds standard packages to the declaration's first group, which gofmt sorts, and the others as a last group.
func merge(decl *dst.GenDecl, standard, others []dst.Spec) {
	decl.Specs = slices.Concat(standard, decl.Specs, others)
	decl.Lparen, decl.Rparen = true, true
	for i, spec := range decl.Specs {
		space := spec.Decorations()
		space.Before, space.After = max(space.Before, dst.NewLine), max(space.After, dst.NewLine)
		if i > 0 && i == len(decl.Specs)-len(others) {
			space.Before = dst.EmptyLine
		}
	}
}
