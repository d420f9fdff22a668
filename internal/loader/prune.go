package loader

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

// declaration returns the position of the row's first field, which tells
// whether two sources share one struct.
func (b *binding) declaration() token.Pos {
	if b.row.NumFields() == 0 {
		return token.NoPos
	}
	return b.row.Field(0).Pos()
}

// prune deletes from the row's declaration the fields that nothing mentions.
func (w *writer) prune(b *binding, c *code) {
	_, named := types.Unalias(b.element).(*types.Named)
	pkg, file := w.program.FileOf(b.declaration())
	if !named || b.usage.exposed != "" || pkg == nil || !pkg.Own {
		return
	}
	kept := func(name *ast.Ident) bool { return b.usage.mentioned[pkg.Info.Defs[name].(*types.Var)] }
	var fields []*ast.Field
	path, _ := astutil.PathEnclosingInterval(file.Syntax, b.declaration(), b.declaration())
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

// seesCapacity returns a place where the growth of a slice of rows, which
// depends on their size, could show. Growth is hidden where each slice is grown
// by one variable, in the form x = append(x, ...), that starts out with memory
// of its own.
func (c *code) seesCapacity(holds func(types.Type) bool) token.Pos {
	for _, pkg := range c.Packages {
		g := growth{info: pkg.Info, holds: holds, inPlace: map[ast.Expr]bool{}, borrowed: map[types.Object]bool{}}
		for _, visit := range []func(ast.Node) bool{g.findAssignments, g.findGrowth} {
			for _, file := range pkg.Files {
				ast.Inspect(file.Syntax, visit)
			}
		}
		if g.seen.IsValid() {
			return g.seen
		}
	}
	return token.NoPos
}

type growth struct {
	info     *types.Info
	holds    func(types.Type) bool
	inPlace  map[ast.Expr]bool     // calls whose result replaces their first argument
	borrowed map[types.Object]bool // variables and fields that may be given another's slice
	seen     token.Pos
}

func (g *growth) isRows(x ast.Expr) bool {
	t := g.info.TypeOf(x)
	if t == nil {
		return false
	}
	slice, ok := t.Underlying().(*types.Slice)
	return ok && g.holds(slice.Elem()) || !ok && g.holds(t) && types.IsInterface(t)
}

// holder returns the variable or field that x is, or is an element of.
func (g *growth) holder(x ast.Expr) types.Object {
	switch x := ast.Unparen(x).(type) {
	case *ast.Ident:
		return g.info.ObjectOf(x)
	case *ast.SelectorExpr:
		return g.info.ObjectOf(x.Sel)
	case *ast.IndexExpr:
		return g.holder(x.X)
	}
	return nil
}

// name returns the name of a called built-in or function of package slices.
func (g *growth) name(x ast.Expr) string {
	if call, ok := ast.Unparen(x).(*ast.CallExpr); ok {
		switch f := g.holder(call.Fun).(type) {
		case *types.Builtin:
			return f.Name()
		case *types.Func:
			if f.Pkg() != nil && f.Pkg().Path() == "slices" {
				return f.Name()
			}
		}
	}
	return ""
}

// fresh reports whether x has memory of its own, or none.
func (g *growth) fresh(x ast.Expr) bool {
	switch x := ast.Unparen(x).(type) {
	case *ast.CompositeLit:
		return true
	case *ast.CallExpr:
		return g.name(x) == "make" || g.name(x) == "Clone" || g.name(x) == "append" && g.fresh(x.Args[0]) ||
			g.info.Types[x.Fun].IsType() && g.fresh(x.Args[0])
	}
	return g.info.Types[x].IsNil()
}

func (g *growth) assign(targets, values []ast.Expr) {
	for i, target := range targets {
		if len(targets) == len(values) {
			call, ok := values[i].(*ast.CallExpr)
			if ok && g.name(call) != "" && len(call.Args) > 0 && types.ExprString(call.Args[0]) == types.ExprString(target) {
				g.inPlace[call] = true
				continue
			}
			if g.fresh(values[i]) {
				continue
			}
		}
		if target != nil && g.isRows(target) {
			g.borrowed[g.holder(target)] = true
		}
	}
}

func (g *growth) findAssignments(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.AssignStmt:
		g.assign(n.Lhs, n.Rhs)
	case *ast.RangeStmt:
		g.assign([]ast.Expr{n.Value}, nil)
	case *ast.KeyValueExpr:
		if g.isRows(n.Value) && !g.fresh(n.Value) {
			g.borrowed[g.holder(n.Key)] = true
		}
	case *ast.ValueSpec:
		var targets []ast.Expr
		for _, name := range n.Names {
			targets = append(targets, name)
		}
		if n.Values != nil {
			g.assign(targets, n.Values)
		}
	}
	return true
}

func (g *growth) findGrowth(n ast.Node) bool {
	call, ok := n.(*ast.CallExpr)
	if !ok || g.seen.IsValid() || len(call.Args) == 0 || !g.isRows(call.Args[0]) || g.fresh(call.Args[0]) {
		return true
	}
	switch g.name(call) {
	case "cap":
		g.seen = call.Pos()
	case "append", "Grow", "Insert", "Replace", "AppendSeq":
		v, _ := g.holder(call.Args[0]).(*types.Var)
		if !g.inPlace[call] || v == nil || g.borrowed[v] || g.isRowsParameter(v) {
			g.seen = call.Pos()
		}
	}
	return true
}

func (g *growth) isRowsParameter(v *types.Var) bool {
	_, isMap := v.Type().Underlying().(*types.Map)
	return !isMap && (v.Kind() == types.ParamVar || v.Kind() == types.RecvVar)
}
