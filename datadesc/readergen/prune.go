package readergen

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/makeparallel/makeparallel/internal/script"
)

// declaration returns the position of a struct's first field, which tells
// whether two types share one struct.
func declaration(s *types.Struct) token.Pos {
	if s.NumFields() == 0 {
		return token.NoPos
	}
	return s.Field(0).Pos()
}

// prune deletes from the row's declaration the fields that nothing mentions.
func (w *writer) prune(b *binding) {
	_, named := types.Unalias(b.element).(*types.Named)
	pkg, file := w.program.FileOf(declaration(b.row))
	if !named || b.usage.Read == nil || pkg == nil || !pkg.Own {
		return
	}
	mentioned := mentions(w.program, b.row)
	kept := func(name *ast.Ident) bool { return mentioned[pkg.Info.Defs[name].(*types.Var)] }
	var fields *ast.FieldList
	path, _ := astutil.PathEnclosingInterval(file.Syntax, declaration(b.row), declaration(b.row))
	for _, n := range path {
		if s, ok := n.(*ast.StructType); ok && pkg.Info.TypeOf(s) == b.row {
			fields = s.Fields
		}
	}
	// Pointers to different rows of no size may be equal.
	if b.pruned = len(mentioned) > 0 && len(mentioned) < b.row.NumFields(); !b.pruned || fields == nil {
		return
	}
	w.Insert(fields.Closing, "\n// The fields that the script never mentions are left out.\n")
	for _, f := range fields.List {
		names := slices.DeleteFunc(slices.Clone(f.Names), func(name *ast.Ident) bool { return !kept(name) })
		switch {
		case len(names) == len(f.Names):
		case len(names) == 0:
			w.deleteField(file, f)
		default:
			var list []string
			for _, name := range names {
				list = append(list, name.Name)
			}
			w.Replace(f.Pos(), f.Names[len(f.Names)-1].End(), strings.Join(list, ", "))
		}
	}
}

// mentions returns the fields of a row without which the script would not compile.
func mentions(p *script.Program, row *types.Struct) map[*types.Var]bool {
	named, all := map[types.Object]bool{}, false
	for _, pkg := range p.Packages {
		for _, object := range pkg.Info.Uses {
			named[object] = true
		}
		for expr, tv := range pkg.Info.Types {
			if literal, ok := expr.(*ast.CompositeLit); ok && len(literal.Elts) > 0 {
				t := tv.Type.Underlying()
				if pointer, ok := t.(*types.Pointer); ok {
					t = pointer.Elem().Underlying()
				}
				_, keyed := literal.Elts[0].(*ast.KeyValueExpr)
				all = all || t == row && !keyed
			}
		}
	}
	mentioned := map[*types.Var]bool{}
	for f := range row.Fields() {
		if all || named[f] || f.Embedded() {
			mentioned[f] = true
		}
	}
	return mentioned
}

// deleteField also deletes the field's comments, and its line if it has one to itself.
func (w *writer) deleteField(file *script.File, f *ast.Field) {
	from, to := f.Pos(), f.End()
	if f.Doc != nil {
		from = f.Doc.Pos()
	}
	if f.Comment != nil {
		to = f.Comment.End()
	}
	before, after := string(file.Text[:from-file.Syntax.FileStart]), string(file.Text[to-file.Syntax.FileStart:])
	indented, rest := strings.TrimRight(before, " \t"), strings.TrimLeft(after, " \t\r")
	if strings.HasPrefix(rest, ";") || strings.HasSuffix(indented, "\n") && strings.HasPrefix(rest, "\n") {
		to += token.Pos(len(after) - len(rest) + 1)
	}
	if strings.HasSuffix(indented, "\n") && strings.HasPrefix(rest, "\n") {
		from -= token.Pos(len(before) - len(indented))
	}
	w.Replace(from, to, "")
}
