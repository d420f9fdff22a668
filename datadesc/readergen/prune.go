package readergen

import (
	"fmt"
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
func (w *writer) prune(b *binding, c *code) {
	_, named := types.Unalias(b.element).(*types.Named)
	pkg, file := w.program.FileOf(declaration(b.row))
	if !named || b.usage.exposed != "" || pkg == nil || !pkg.Own {
		return
	}
	kept := func(name *ast.Ident) bool { return b.usage.mentioned[pkg.Info.Defs[name].(*types.Var)] }
	var fields []*ast.Field
	path, _ := astutil.PathEnclosingInterval(file.Syntax, declaration(b.row), declaration(b.row))
	for _, n := range path {
		if s, ok := n.(*ast.StructType); ok && pkg.Info.TypeOf(s) == b.row {
			fields = s.Fields.List
		}
	}
	mentioned := 0
	for f := range b.row.Fields() {
		if b.usage.mentioned[f] {
			mentioned++
		}
	}
	// Pointers to different rows of no size may be equal.
	if mentioned == 0 || mentioned == b.row.NumFields() {
		return
	}
	if at := c.seesCapacity(b.usage.holds); at.IsValid() {
		b.notes = append(b.notes, fmt.Sprintf("rows keep their unused fields: a slice's spare capacity, which depends on their size, may matter (%s)", c.Fset.Position(at)))
		return
	}
	for _, f := range fields {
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
