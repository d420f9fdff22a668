package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/testing/source"
)

// homes are the places to which a variable $V of type $T can move: a declaration, the statements that
// copy the variable there, and how it is spelt from then on. $C is a constant of its type.
var homes = []string{
	"field:  ⇒ home# := «¦&»struct{ moved $T }{$V} ⇒ home#.moved",
	"field of a named type: type holder# struct {\nother int\nmoved $T\n} ⇒ home# := «¦&»holder#{moved: $V} ⇒ home#.moved",
	"pointer:  ⇒ home# := new($T)\n*home# = $V ⇒ (*home#)",
	"element:  ⇒ home# := [«1¦»]$T{$V} ⇒ home#[0]",
	"set by a helper: func set#(to *$T, value $T) { *to = value } ⇒ «var home# $T¦home# := $C¦home# := $C»\nset#(&home#, $V) ⇒ home#",
	"set by a closure:  ⇒ «var home# $T¦home# := $C»\nfunc() { home# = $V }() ⇒ home#",
	"package variable: var home# $T ⇒ home# = $V ⇒ home#",
	"package variable: var home# $T ⇒ home# = $V ⇒ home#",
	"field of a package variable: var home# struct{ other, moved $T } ⇒ home#.moved = $V ⇒ home#.moved",
}

// moveVariable gives a local variable of the loop a new home. The old one stays, only to start the new:
//
//	total := 0; ... total++  →  total := 0; home.moved = total; ... home.moved++
func moveVariable(m *mutator) []source.Edit {
	id := oneOf(m, m.names(m.loop, func(o types.Object) bool { _, ok := o.(*types.Var); return ok && m.isLocal(o) }))
	if id == nil {
		return nil
	}
	v := m.info.Uses[id].(*types.Var)
	at := m.afterDeclaration(v)
	parts := strings.Split(m.form(homes...), " ⇒ ")
	if !at.IsValid() || strings.HasPrefix(parts[0], "var") && !m.hasOneInstance(v) {
		return nil
	}
	name := m.typeName(v.Type())
	constant := constantOf(v.Type())
	if name != "string" && name != "int" {
		constant = name + "(" + constant + ")"
	}
	for i, part := range parts {
		parts[i] = m.expand(part, "$V", v.Name(), "$T", name, "$C", constant)
	}
	edits := []source.Edit{m.declare(parts[0]), insert(at, "\n"+parts[1]+"\n")}
	for _, use := range m.uses(m.file.Syntax, v) {
		edits = append(edits, replace(use, parts[2]))
	}
	return edits
}

// afterDeclaration returns the first place in a variable's scope where a statement may go, if no use comes before that.
func (m *mutator) afterDeclaration(v *types.Var) token.Pos {
	for n := range ast.Preorder(m.file.Syntax) {
		for _, s := range script.Statements(n) {
			switch s.(type) {
			case *ast.AssignStmt, *ast.DeclStmt:
				if holds(s, v.Pos()) && !slices.ContainsFunc(find[*ast.FuncLit](s), func(f *ast.FuncLit) bool { return holds(f, v.Pos()) }) {
					return s.End()
				}
			}
		}
		if f, ok := n.(*ast.FuncDecl); ok && holds(f.Type.Params, v.Pos()) {
			return f.Body.Lbrace + 1
		}
	}
	return token.NoPos
}

// hasOneInstance reports whether each instance of a local variable is dead when the next is made. That is so
// if nothing else can refer to it, and its function is never running twice, by recursion or on two goroutines.
func (m *mutator) hasOneInstance(v *types.Var) bool {
	f := m.function()
	if f == nil || f.Recv != nil || !hasNoParts(v.Type()) || m.isAddressed(v) || find[*ast.GoStmt](m.file.Syntax) != nil {
		return false
	}
	if slices.ContainsFunc(find[*ast.FuncLit](f), func(lit *ast.FuncLit) bool { return m.uses(lit, v) != nil }) {
		return false
	}
	// Each function on the way from main must have one caller, which names it outside any closure.
	for seen := 0; f != m.main(); seen++ {
		uses := m.uses(m.file.Syntax, m.info.Defs[f.Name])
		all := find[*ast.FuncDecl](m.file.Syntax)
		i := slices.IndexFunc(all, func(caller *ast.FuncDecl) bool { return len(m.uses(caller, m.info.Defs[f.Name])) == len(uses) })
		inClosure := slices.ContainsFunc(find[*ast.FuncLit](m.file.Syntax), func(lit *ast.FuncLit) bool { return m.uses(lit, m.info.Defs[f.Name]) != nil })
		if i < 0 || all[i].Recv != nil || inClosure || seen > len(all) {
			return false
		}
		f = all[i]
	}
	return true
}
