package substitute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

const (
	chunkPath = library.Runtime + "chunk"
	addedFile = "chunked.go"
)

// A writer turns one package's decisions into edits. Operands stay where they are, and only the text between them
// changes, so edits nest and every expression keeps its position.
type writer struct {
	*graph
	editor *script.Editor
	edits  []edit
	codecs []codec
	names  map[string]string // names given out, for variables that never see each other
}

type edit struct {
	pos, end token.Pos
	text     string
}

type codec struct {
	row  types.Type
	name string
}

// edit reports whether it changed anything.
func (g *graph) edit(editor *script.Editor) bool {
	w := &writer{graph: g, editor: editor, names: map[string]string{}}
	// Statements that are put before a statement must precede the edits to its first token.
	w.streaming()
	for _, s := range g.slots {
		if s.cut != nil {
			w.cut(s)
		}
	}
	for _, s := range g.slots {
		if s.early != nil && s == s.early.pass.from {
			w.splitEarly(s.early)
		}
	}
	for _, s := range g.slots {
		if s.real {
			continue
		}
		if s.typeExpr != nil {
			w.replaceNode(s.typeExpr, w.typeOf(s, s.typeExpr.Pos()))
		}
		for _, in := range s.inputs {
			if in.made && in.chunked() {
				w.maker(in)
			}
		}
		if !s.isMap() {
			w.list(s)
		} else if s == s.web.slots[0] {
			w.groups(s.web)
		}
	}
	for i, e := range w.edits {
		// Slots that are declared together share the text of their type.
		repeated := e.pos < e.end && slices.Contains(w.edits[:i], e)
		if !repeated && !slices.ContainsFunc(w.edits, e.isInside) {
			editor.Replace(e.pos, e.end, e.text)
		}
	}
	return len(w.edits) > 0
}

// isInside reports whether e changes text that outer removes.
func (e edit) isInside(outer edit) bool {
	if e.pos == e.end {
		return outer.pos < e.pos && e.end < outer.end
	}
	return outer.pos <= e.pos && e.end <= outer.end && outer.end-outer.pos > e.end-e.pos
}

func (w *writer) replace(pos, end token.Pos, format string, args ...any) {
	w.edits = append(w.edits, edit{pos, end, fmt.Sprintf(format, args...)})
}

func (w *writer) insert(pos token.Pos, format string, args ...any) {
	w.replace(pos, pos, format, args...)
}

func (w *writer) replaceNode(n ast.Node, text string) { w.replace(n.Pos(), n.End(), "%s", text) }

// local returns a name for a variable of generated code that nothing in its scope refers to.
func (w *writer) local(base string) string {
	if w.names[base] == "" {
		w.names[base] = w.editor.Fresh(w.pkg, base)
	}
	return w.names[base]
}

// importer names packages in the file that holds pos, or without one in the added file.
func (w *writer) importer(pos token.Pos) func(path string) string {
	return func(path string) string {
		if pos == token.NoPos {
			return w.editor.ImportIn(w.pkg, addedFile, path)
		}
		return w.editor.Import(pos, path)
	}
}

func (w *writer) chunk(pos token.Pos) string { return w.importer(pos)(chunkPath) }

func (w *writer) spell(t types.Type, pos token.Pos) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == w.pkg.Types {
			return ""
		}
		return w.importer(pos)(p.Path())
	})
}

// arguments spells the type arguments of a slot's chunked form.
func (w *writer) arguments(s *slot, pos token.Pos) string {
	text := w.spell(s.row(), pos) + ", "
	if s.early != nil {
		text += w.earlyCodec(s.early)
	} else {
		text += w.codecOf(s.row(), pos)
	}
	if m, ok := s.typ.Underlying().(*types.Map); ok {
		text = w.spell(m.Key(), pos) + ", " + text
	}
	return "[" + text + "]"
}

func (w *writer) typeOf(s *slot, pos token.Pos) string {
	if s.isMap() {
		return "*" + w.chunk(pos) + ".Groups" + w.arguments(s, pos)
	}
	return w.chunk(pos) + ".List" + w.arguments(s, pos)
}

func (w *writer) codecOf(row types.Type, pos token.Pos) string {
	fields, all := w.usedFields(row)
	switch {
	case all && isPlain(row):
		return fmt.Sprintf("%s.Raw[%s]", w.chunk(pos), w.spell(row, pos))
	case ir.IsString(row):
		return fmt.Sprintf("%s.Strings[%s]", w.chunk(pos), w.spell(row, pos))
	case all && fields == nil:
		return fmt.Sprintf("%s.Fields[%s]", w.chunk(pos), w.spell(row, pos))
	}
	if i := slices.IndexFunc(w.codecs, func(c codec) bool { return types.Identical(c.row, row) }); i >= 0 {
		return w.codecs[i].name
	}
	base := "row"
	if named := ir.NamedOf(row); named != nil && named.Obj().Name()[0] < 0x80 {
		base = strings.ToLower(named.Obj().Name()[:1]) + named.Obj().Name()[1:]
	}
	name, spelt := w.editor.Fresh(w.pkg, base+"Codec"), w.spell(row, token.NoPos)
	w.codecs = append(w.codecs, codec{row, name})

	var body strings.Builder
	coder, rows, index := w.local("coder"), w.local("block"), w.local("at")
	for _, f := range fields {
		w.code(&body, row, f.Type(), fmt.Sprintf("%s[%s].%s", rows, index, f.Name()))
	}
	if len(fields) > 0 {
		text := body.String()
		body.Reset()
		fmt.Fprintf(&body, "for %s := range %s {\n%s}\n", index, rows, text)
	}
	w.editor.Append(w.pkg, addedFile, fmt.Sprintf(
		"// %[1]s spills the fields of a row that the script uses.\ntype %[1]s struct{}\n\nfunc (%[1]s) Code(%[2]s *%[3]s.Coder, %[4]s []%[5]s) {\n%[6]s}",
		name, coder, w.chunk(token.NoPos), rows, spelt, &body))
	return name
}

func (w *writer) code(out *strings.Builder, row, t types.Type, path string) {
	function := "Pinned"
	switch s, isStruct := t.Underlying().(*types.Struct); {
	case isPlain(t):
		function = "Plain"
	case ir.IsString(t):
		function = "String"
	case library.Time.IsType(t):
		function = "Time"
	case isPointer(t) && isPlain(ir.ElemOf(t)) && !w.hasIdentity(t, row):
		function = "Optional"
	case isStruct:
		for f := range s.Fields() {
			w.code(out, row, f.Type(), path+"."+f.Name())
		}
		return
	}
	fmt.Fprintf(out, "%s.%s(%s, &%s)\n", w.chunk(token.NoPos), function, w.local("coder"), path)
}

// maker rewrites an expression that gives a slot its first value.
func (w *writer) maker(in *input) {
	s, e := in.to, in.value
	pos := e.Pos()
	isNil := w.info.Types[e].IsNil()
	call := w.builtin(e, "make")
	switch {
	case s.isMap() && isNil:
	case s.isMap():
		w.replace(pos, e.End(), "%s.NewGroups%s()", w.chunk(pos), w.arguments(s, pos))
	case s.source != nil && in.target == s.node:
		loaded := ".Loaded()"
		if s.eager == "" {
			loaded = ""
		}
		w.replace(pos, e.End(), "%s.Lazy%s(%s())%s", w.chunk(pos), w.arguments(s, pos), s.source.Maker, loaded)
	case isNil:
		// In the header of an if, for or switch, a bare composite literal would not parse.
		if assign, ok := w.parents[e].(*ast.AssignStmt); ok && statements(w.parents[assign]) == nil {
			w.replaceNode(e, "("+w.typeOf(s, pos)+"{})")
		} else {
			w.replaceNode(e, w.typeOf(s, pos)+"{}")
		}
	case call != nil && len(call.Args) == 3:
		w.replace(pos, call.Args[2].Pos(), "%s.Make%s(", w.chunk(pos), w.arguments(s, pos))
	default:
		w.replace(pos, e.End(), "%s.Make%s(0)", w.chunk(pos), w.arguments(s, pos))
	}
}

// method turns f(x) into x.name().
func (w *writer) method(call *ast.CallExpr, name string) {
	w.replace(call.Pos(), call.Args[0].Pos(), "")
	w.replace(call.Args[0].End(), call.End(), ".%s()", name)
}

// declareInBody starts the loop's body with a declaration of names. They were the loop's own, which the body may
// declare again.
func (w *writer) declareInBody(loop *ast.RangeStmt, names, values []string) {
	if len(names) == 0 {
		return
	}
	w.insert(loop.Body.Lbrace+1, " %s := %s;", strings.Join(names, ", "), strings.Join(values, ", "))
	if slices.ContainsFunc(names, func(name string) bool { return w.info.Scopes[loop.Body].Lookup(name) != nil }) {
		w.insert(loop.Body.Lbrace+1, " {")
		w.insert(loop.Body.Rbrace, "}")
	}
}
