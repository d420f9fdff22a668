package substitute

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

func (w *writer) list(s *slot) {
	if call, ok := s.node.(*ast.CallExpr); ok {
		w.append(s, call)
	}
	for _, u := range s.uses {
		switch {
		case !u.chunked():
		case u.collects():
			w.insert(u.expr.End(), ".Collect()")
		case u.kind == measured:
			w.method(u.node.(*ast.CallExpr), "Len")
		case u.kind == ranged && w.fused[u.node.(*ast.RangeStmt)] != nil:
			w.split(w.fused[u.node.(*ast.RangeStmt)])
		case u.kind == ranged:
			w.pass(u)
		}
	}
}

// cut gives a variable another name while it is a list.
func (w *writer) cut(s *slot) {
	name := w.editor.Fresh(w.pkg, s.name()+"List")
	w.replaceNode(s.node, name)
	for _, id := range w.mentions[s.object] {
		if s.chunkedAt(id.Pos()) {
			w.replaceNode(id, name)
		}
	}
	w.insert(s.cut.Pos(), "%s := %s.Collect(); ", s.name(), name)
}

func (w *writer) append(s *slot, call *ast.CallExpr) {
	base := call.Args[0]
	w.replace(call.Pos(), base.Pos(), "")
	switch {
	case len(call.Args) == 1:
		w.replace(base.End(), call.End(), "")
	case call.Ellipsis.IsValid():
		method := "AppendSlice"
		if u := w.uses[ast.Unparen(call.Args[1])]; u != nil && u.chunked() {
			method = "Concat"
		}
		w.replace(base.End(), call.Args[1].Pos(), ".%s(", method)
		w.replace(call.Ellipsis, call.Ellipsis+token.Pos(len("...")), "")
	case len(call.Args) == 2:
		w.replace(base.End(), call.Args[1].Pos(), ".Append(")
	default:
		w.replace(base.End(), call.Args[1].Pos(), ".AppendSlice([]%s{", w.spell(s.row(), call.Pos()))
		w.replace(call.Rparen, call.End(), "})")
	}
}

func (w *writer) pass(u *use) {
	loop := u.node.(*ast.RangeStmt)
	method, it := "Iter", w.local("pass")
	if u.drains {
		method = "Drain"
	}
	w.replace(loop.For, loop.X.Pos(), "for %s := ", it)
	w.replace(loop.X.End(), loop.Body.Lbrace, ".%s(); %s.Next(); ", method, it)
	var names, values []string
	if !isBlank(loop.Key) {
		names, values = append(names, w.text(loop.Key)), append(values, it+".Index()")
	}
	if !isBlank(loop.Value) {
		names, values = append(names, w.text(loop.Value)), append(values, it+".Value()")
	}
	w.declareInBody(loop, names, values)
}

// split hands a fused loop to the runtime. Its appends are rewritten with those of their web.
func (w *writer) split(f *fusion) {
	loop := f.pass.node.(*ast.RangeStmt)
	pos := loop.Pos()
	chunk := w.chunk(pos)
	function, pass := "Split", ", "+chunk+".Keep"
	if f.parted {
		function, pass = "SplitParts", ""
	} else if f.pass.drains {
		pass = ", " + chunk + ".Last"
	}
	w.replace(pos, loop.X.Pos(), "%s.%s(%s, ", chunk, function, f.groups.name())
	w.replace(loop.X.End(), loop.Body.Lbrace, "%s, %s", pass, w.splitHeader(f, pos))
	w.insert(loop.End(), "\n})")
}

// splitHeader returns what precedes a fused loop's body in the function that is made of it at pos.
func (w *writer) splitHeader(f *fusion, pos token.Pos) string {
	loop := f.pass.node.(*ast.RangeStmt)
	header := "range"
	if !isBlank(loop.Value) {
		header = "_, " + w.text(loop.Value) + " := range"
	}
	block := w.local("block")
	return fmt.Sprintf("func(%s []%s, %s *%s.Buckets[%s, %s]) { %sfor %s %s ",
		block, w.spell(f.pass.from.row(), pos), w.local("buckets"), w.chunk(pos),
		w.spell(keyType(f.groups), pos), w.spell(f.groups.row(), pos), w.program.Directive(loop.Pos()), header, block)
}

// splitEarly gives the runtime a copy of the loop's body.
func (w *writer) splitEarly(e *earlySplit) {
	loop, pos := e.pass.node.(*ast.RangeStmt), e.before.Pos()
	text := func(pos, end token.Pos) string { return w.program.Directive(pos) + w.program.Text(pos, end) }
	body, from := "", loop.Body.Pos()
	for _, a := range slices.SortedFunc(slices.Values(e.adds), func(a, b *add) int { return int(a.stmt.Pos() - b.stmt.Pos()) }) {
		body += fmt.Sprintf("%s*%s.Add(0, %s) = %s", text(from, a.stmt.Pos()), w.local("buckets"),
			text(a.key.Pos(), a.key.End()), text(a.value.Pos(), a.value.End()))
		from = a.stmt.End()
	}
	arguments := strings.TrimSuffix(w.arguments(e.groups, pos), "]") + ", " + strings.TrimPrefix(w.arguments(e.pass.from, pos), "[")
	w.insert(pos, "%s.SplitEarly%s(%s%s%s\n})\n", w.chunk(pos), arguments, w.splitHeader(e.fusion, pos), body, text(from, loop.End()))
}

// earlyCodec declares the type by which the runtime knows the lists of e.
func (w *writer) earlyCodec(e *earlySplit) string {
	if e.codec == "" {
		inner := w.codecOf(e.pass.from.row(), token.NoPos)
		e.codec = w.editor.Fresh(w.pkg, e.groups.name()+"Feed")
		w.editor.Append(w.pkg, addedFile, fmt.Sprintf(
			"// %s marks the lists whose rows go to the groups of %s as they are appended.\ntype %[1]s struct{ %[3]s }", e.codec, e.groups.name(), inner))
	}
	return e.codec
}

func (w *writer) streaming() {
	d := w.described
	if d == nil {
		return
	}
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
