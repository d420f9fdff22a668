package substitute

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
)

func (w *writer) list(s *slot) {
	if call, ok := s.node.(*ast.CallExpr); ok {
		w.append(s, call)
	}
	for _, u := range s.uses {
		switch {
		case !u.chunked():
		case u.collects():
			before, after := w.converted(u.typ, u.pos)
			w.splice(u.expr, []ast.Expr{u.expr}, before, "."+listMethod(library.OpCollect)+"()"+after)
		case isSort(u):
			w.sort(u, s, 0, s.name()+" = ", "")
		case u.name == library.OpLen:
			w.operate(u.node, s.form.Operations[u.name], u.node.(*ast.CallExpr).Args...)
		case u.name == library.OpRange && w.fused[u.node] != nil:
			w.split(w.fused[u.node])
		case u.name == library.OpRange:
			w.pass(u)
		}
	}
}

func listMethod(operation string) string { return library.List.Operations[operation].Method }

// cut gives a variable another name while it is a list.
func (w *writer) cut(s *slot) {
	name := w.editor.Fresh(w.pkg, s.name()+"List")
	for n := range ast.Preorder(w.function(s.node)) {
		if id, ok := n.(*ast.Ident); ok && w.pkg.Info.ObjectOf(id) == s.object && s.chunkedAt(id.Pos()) {
			w.replaceNode(id, name)
		}
	}
	before, after := w.converted(s.typ, s.cut.Pos())
	w.insert(s.cut.Pos(), "%s := %s%s.%s()%s; ", s.name(), before, name, listMethod(library.OpCollect), after)
}

func (w *writer) append(s *slot, call *ast.CallExpr) {
	switch {
	case len(call.Args) == 1:
		w.splice(call, call.Args, "", "")
	case slices.ContainsFunc(s.incoming, func(u *use) bool { return u.name == library.OpConcat && u.chunked() }):
		w.operate(call, s.form.Operations[library.OpConcat], call.Args...)
	case call.Ellipsis.IsValid():
		w.operate(call, s.form.Operations[library.OpSpread], call.Args...)
	case len(call.Args) == 2:
		w.operate(call, s.form.Operations[library.OpAppend], call.Args...)
	default:
		texts := append(slices.Repeat([]string{", "}, len(call.Args)), "})")
		texts[0], texts[1] = "", fmt.Sprintf(".%s([]%s{", listMethod(library.OpSpread), w.spell(rowOf(s.typ), call.Pos()))
		w.splice(call, call.Args, texts...)
	}
}

func (w *writer) pass(u *use) {
	loop := u.node.(*ast.RangeStmt)
	method, it := listMethod(library.OpRange), w.local("pass")
	if u.drains {
		method = listMethod(library.OpLastRange)
	}
	w.replace(loop.For, loop.X.Pos(), "for %s := ", it)
	w.replace(loop.X.End(), loop.Body.Lbrace, ".%s(); %s.Next(); ", method, it)
	var names, values []string
	if !isBlank(loop.Key) {
		names, values = append(names, text(loop.Key)), append(values, it+".Index()")
	}
	if !isBlank(loop.Value) {
		names, values = append(names, text(loop.Value)), append(values, it+".Value()")
	}
	w.declareInBody(loop, names, values)
}

// split hands a fused loop to the runtime. Its appends are rewritten with those of their web.
func (w *writer) split(f *fusion) {
	pos := f.loop.Pos()
	chunk := w.chunk(pos)
	function, pass := "Split", ", "+chunk+".Keep"
	if f.parted {
		function, pass = "SplitParts", ""
	} else if f.pass.drains {
		pass = ", " + chunk + ".Last"
	}
	w.replace(pos, f.loop.X.Pos(), "%s.%s(%s, ", chunk, function, f.groups.name())
	w.replace(f.loop.X.End(), f.loop.Body.Lbrace, "%s, %s", pass, w.splitHeader(f, pos))
	w.insert(f.loop.End(), "\n})")
}

// splitHeader returns what precedes a fused loop's body in the function that is made of it at pos.
func (w *writer) splitHeader(f *fusion, pos token.Pos) string {
	header := "range"
	if !isBlank(f.loop.Value) {
		header = "_, " + text(f.loop.Value) + " := range"
	}
	block := w.local("block")
	return fmt.Sprintf("func(%s []%s, %s *%s.Buckets[%s, %s]) { %sfor %s %s ",
		block, w.spell(rowOf(f.pass.typ), pos), w.local("buckets"), w.chunk(pos),
		w.spell(keyOf(f.groups.typ), pos), w.spell(rowOf(f.groups.typ), pos), w.Script.Directive(f.loop.Pos()), header, block)
}

// splitEarly gives the runtime a copy of the loop's body.
func (w *writer) splitEarly(e *earlySplit) {
	pos, list := e.before.Pos(), e.pass.from
	source := func(pos, end token.Pos) string { return w.Script.Directive(pos) + w.Script.Text(pos, end) }
	body, from := "", e.loop.Body.Pos()
	for _, a := range slices.SortedFunc(slices.Values(e.adds), func(a, b *use) int { return int(a.node.Pos() - b.node.Pos()) }) {
		target, _, value := partsOf(a)
		body += fmt.Sprintf("%s*%s.Add(0, %s) = %s", source(from, a.node.Pos()), w.local("buckets"),
			source(target.Index.Pos(), target.Index.End()), source(value.Pos(), value.End()))
		from = a.node.End()
	}
	arguments := strings.TrimSuffix(w.arguments(e.groups, e.groups.typ, pos), "]") + ", " + strings.TrimPrefix(w.arguments(list, list.typ, pos), "[")
	w.insert(pos, "%s.SplitEarly%s(%s%s%s\n})\n", w.chunk(pos), arguments, w.splitHeader(e.fusion, pos), body, source(from, e.loop.End()))
}

// earlyCodec declares the type by which the runtime knows the lists of e.
func (w *writer) earlyCodec(e *earlySplit) string {
	if e.codec == "" {
		inner := w.codecOf(e.pass.from, rowOf(e.pass.from.typ), token.NoPos)
		e.codec = w.editor.Fresh(w.pkg, e.groups.name()+"Feed")
		w.editor.Append(w.pkg, addedFile, fmt.Sprintf(
			"// %s marks the lists whose rows go to the groups of %s as they are appended.\ntype %[1]s struct{ %[3]s }", e.codec, e.groups.name(), inner))
	}
	return e.codec
}

func (w *writer) streaming(d *streaming) {
	// The variable's own name may be hidden where these are called.
	declare := func(method, comment string) string {
		name := w.editor.Fresh(w.pkg, d.slot.name()+method)
		w.editor.Append(w.pkg, addedFile, fmt.Sprintf("// %s %s\nfunc %[1]s() { %[3]s.%[4]s() }", name, comment, d.slot.name(), method))
		return name
	}
	if d.after || d.deferred != nil {
		skip := declare("Skip", "checks the rows that the script did not reach, since bad data would have ended it first.")
		for _, pos := range d.deferred {
			w.insert(pos, "; defer %s();", skip)
		}
		if d.after {
			w.insert(d.loop.End(), "; %s()", skip)
		}
	}
	if d.loads != nil {
		load := declare("Loaded", "reads the remaining rows, so that bad data ends the script before it has any effect.")
		for _, pos := range d.loads {
			w.insert(pos, "%s(); ", load)
		}
	}
}
