package substitute

import (
	"go/ast"
	"go/types"
	"slices"
)

func keyType(s *slot) types.Type { return s.typ.Underlying().(*types.Map).Key() }

func (w *writer) groups(web *groupWeb) {
	for _, s := range web.slots {
		for _, u := range s.uses {
			if u.kind == measured {
				w.method(u.node.(*ast.CallExpr), "Len")
			}
		}
	}
	for _, a := range web.adds {
		if f := w.fused[a.loop]; f != nil && slices.Contains(f.adds, a) {
			w.replace(a.stmt.Pos(), a.key.Pos(), "*%s.Add(0, ", w.local("buckets"))
			w.replace(a.key.End(), a.value.Pos(), ") = ")
			w.replace(a.value.End(), a.stmt.End(), "")
		} else {
			w.replace(a.target.Lbrack, a.key.Pos(), ".Append(")
			w.replace(a.key.End(), a.value.Pos(), ", ")
		}
	}
	for _, call := range web.counts {
		w.replace(call.Pos(), call.Args[0].Pos(), "")
		w.index(ast.Unparen(call.Args[0]).(*ast.IndexExpr), "Count")
		w.replace(call.Args[0].End(), call.End(), "")
	}
	for _, index := range web.tests {
		assign := enclosing[*ast.AssignStmt](w.syntax, index)
		w.replace(assign.Pos(), assign.Lhs[1].Pos(), "")
		w.index(index, "Has")
	}
	for _, call := range web.keys {
		w.method(call, "KeySeq")
	}
	// A loop over the map gets its variables before other reads use its key.
	for _, v := range web.visits {
		if v.reads == nil {
			w.rangeOverKeys(v)
		}
	}
	for _, v := range web.visits {
		if v.reads != nil {
			w.reads(v)
		}
	}
}

// index turns m[k] into m.method(k).
func (w *writer) index(e *ast.IndexExpr, method string) {
	w.replace(e.Lbrack, e.Lbrack+1, ".%s(", method)
	w.replace(e.Rbrack, e.Rbrack+1, ")")
}

func (w *writer) rangeOverKeys(v *visit) {
	loop := v.loop
	key := ""
	if !isBlank(loop.Key) {
		key = w.text(loop.Key)
	} else if !isBlank(loop.Value) {
		key = w.local("key")
	}
	if key == "" {
		w.replace(loop.For, loop.X.Pos(), "for range ")
	} else {
		w.replace(loop.For, loop.X.Pos(), "for _, %s := range ", key)
	}
	w.insert(loop.X.End(), ".Keys()")
	if !isBlank(loop.Value) {
		w.declareInBody(loop, []string{w.text(loop.Value)}, []string{v.m.name() + ".Get(" + key + ")"})
	}
}

func (w *writer) reads(v *visit) {
	first := v.reads[0]
	switch {
	case w.isCommaOK(first):
		w.index(first, "Lookup")
	case !w.sharesGroup(v):
		w.index(first, "Get")
	default:
		name := w.editor.Fresh(w.pkg, "group")
		w.declareInBody(v.loop, []string{name}, []string{v.m.name() + ".Get(" + w.text(first.Index) + ")"})
		for _, index := range v.reads {
			w.replaceNode(index, name)
		}
	}
}
