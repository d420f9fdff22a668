package substitute

import (
	"go/ast"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

func (w *writer) groups(s *slot) {
	for _, u := range s.uses {
		switch op := s.form.Operations[u.name]; u.name {
		case "", library.OpIsNil, library.OpRange, library.OpGet, library.OpLookup:
		case library.OpAdd:
			target, _, value := partsOf(u)
			if w.fused[u.node] != nil {
				w.splice(u.node, []ast.Expr{target.Index, value}, "*"+w.local("buckets")+".Add(0, ", ") = ", "")
			} else {
				w.operate(u.node, op, target.X, target.Index, value)
			}
		case library.OpHas:
			assign := u.stmt.Source.(*ast.AssignStmt)
			w.replace(assign.Pos(), assign.Lhs[1].Pos(), "")
			fallthrough
		case library.OpCount:
			index := u.stmt.Node.(*ast.IndexExpr)
			w.operate(u.node, op, index.X, index.Index)
		default:
			w.operate(u.node, op, u.node.(*ast.CallExpr).Args...)
		}
	}
	if s != s.web[0] {
		return
	}
	// A loop over the map gets its variables before other reads use its key.
	for _, v := range s.groups.visits {
		if v.over != nil {
			w.rangeOverKeys(v)
		}
	}
	for _, v := range s.groups.visits {
		if v.over == nil {
			w.reads(v)
		}
	}
}

// get spells m[key] at the top of a loop's body, for a map of type t.
func (w *writer) get(loop *ast.RangeStmt, t types.Type, m, key string) []string {
	before, after := w.converted(ir.ElemOf(t), loop.Body.Pos())
	return []string{before + m + "." + library.Groups.Operations[library.OpGet].Method + "(" + key + ")" + after}
}

func (w *writer) rangeOverKeys(v *visit) {
	loop, keys := v.loop, "."+library.Groups.Operations[library.OpRange].Method+"() "
	key, header := "", "for range "
	if !isBlank(loop.Key) {
		key = text(loop.Key)
	} else if !isBlank(loop.Value) {
		key = w.local("key")
	}
	if key != "" {
		header = "for _, " + key + " := range "
	}
	m := v.m.name()
	if isBlank(loop.Value) || !v.over.result && w.keepsName(v.m, loop) {
		w.replace(loop.For, loop.X.Pos(), "%s", header)
		w.replace(loop.X.End(), loop.Body.Lbrace, "%s", keys)
	} else {
		m = w.editor.Fresh(w.pkg, "groups")
		w.replace(loop.For, loop.X.Pos(), "%s := ", m)
		w.replace(loop.X.End(), loop.Body.Lbrace, "; %s%s%s%s", w.Script.Directive(loop.Pos()), header, m, keys)
	}
	if !isBlank(loop.Value) {
		w.declareInBody(loop, []string{text(loop.Value)}, w.get(loop, v.over.typ, m, key))
	}
}

func (w *writer) reads(v *visit) {
	first := v.reads[0]
	index := first.node.(*ast.IndexExpr)
	if !v.shared {
		before, after := w.converted(ir.ElemOf(first.typ), first.pos)
		w.splice(index, []ast.Expr{index.X, index.Index}, before, "."+first.form.Operations[first.name].Method+"(", ")"+after)
		return
	}
	name := w.editor.Fresh(w.pkg, "group")
	w.declareInBody(v.loop, []string{name}, w.get(v.loop, v.m.typ, v.m.name(), text(index.Index)))
	for _, u := range v.reads {
		w.replaceNode(u.node, name)
	}
}
