package substitute

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

const (
	chunkPath = library.Runtime + "chunk"
	addedFile = "chunked.go"
)

// A writer turns one package's decisions into edits.
type writer struct {
	*graph
	rewriter
	pkg    *script.Package
	codecs []codec
	names  map[string]string // names given out, for variables that never see each other
}

type codec struct {
	row  types.Type
	name string
}

// edit returns the script with all that has been decided.
func (g *graph) edit() (*script.Program, error) {
	editor, changed := g.Script.Edit(), false
	for _, pkg := range g.Script.Packages {
		w := &writer{graph: g, rewriter: rewriter{editor: editor}, pkg: pkg, names: map[string]string{}}
		w.write(filter(g.slots, func(s *slot) bool { return s.pkg == pkg && !s.real }))
		for _, e := range w.finish() {
			editor.Replace(e.Pos, e.End, e.Text)
			changed = true
		}
	}
	if !changed {
		return g.Script, nil
	}
	return editor.Apply()
}

func (w *writer) write(slots []*slot) {
	// Statements that are put before one statement appear in this order.
	if w.described != nil && w.described.slot.pkg == w.pkg {
		w.streaming(w.described)
	}
	for _, s := range slots {
		if s.cut != nil {
			w.cut(s)
		}
	}
	for _, s := range slots {
		if s.early != nil && s == s.early.pass.from {
			w.splitEarly(s.early)
		}
	}
	for _, s := range slots {
		if s.is(types.RecvVar) {
			w.receiver(s)
		} else if s.typeExpr != nil {
			w.replaceNode(s.typeExpr, w.typeOf(s, s.typ, s.typeExpr.Pos()))
		}
		for _, in := range s.inputs {
			if in.chunked() && in.made && in.maker != nil {
				w.maker(in)
				w.dropConversions(in.renames)
			}
		}
		for _, u := range s.uses {
			if u.chunked() && !u.collects() && !isSort(u) {
				w.dropConversions(u.renames)
			}
		}
		switch s.form {
		case library.List:
			w.list(s)
		case library.Groups:
			w.groups(s)
		case library.Table:
			w.table(s)
		}
	}
}

// dropConversions leaves only the parentheses of conversions between types that have the same chunked form.
func (w *writer) dropConversions(conversions []ast.Node) {
	for _, n := range conversions {
		w.replace(n.Pos(), n.(*ast.CallExpr).Lparen, "")
	}
}

// receiver turns a method of a named slice or map into a function, since the runtime's types cannot be given methods.
//
//	func (t table) total(from int) int        func tableTotal(t chunk.List[row, rowCodec], from int) int
//	t.total(3)                                tableTotal(t, 3)
func (w *writer) receiver(s *slot) {
	first, size := utf8.DecodeRuneInString(s.decl.Name.Name)
	name := w.editor.Fresh(w.pkg, ir.NamedOf(s.typ).Obj().Name()+string(unicode.ToUpper(first))+s.decl.Name.Name[size:])
	w.replace(s.decl.Recv.Opening, s.decl.Type.Params.Opening+1, "%s(%s %s, ", name, cmp.Or(s.object.Name(), "_"), w.typeOf(s, s.typ, s.typeExpr.Pos()))
	for _, in := range s.inputs {
		w.callNamed(w.pkg, in.stmt.Node.(*ast.CallExpr), name)
	}
}

// converted returns the text that goes around a plain slice to make it a t at pos.
func (w *writer) converted(t types.Type, pos token.Pos) (before, after string) {
	if isNamed(t) {
		return w.spell(t, pos) + "(", ")"
	}
	return "", ""
}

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

// arguments spells the type arguments of a slot's chunked form, where its type is t.
func (w *writer) arguments(s *slot, t types.Type, pos token.Pos) string {
	text := w.spell(rowOf(t), pos) + ", "
	if s.early != nil {
		text += w.earlyCodec(s.early)
	} else {
		text += w.codecOf(s, rowOf(t), pos)
	}
	if s.form == library.Groups {
		text = w.spell(keyOf(t), pos) + ", " + text
	}
	return "[" + text + "]"
}

func (w *writer) typeOf(s *slot, t types.Type, pos token.Pos) string {
	name := w.qualified(pos, s.form.Becomes)
	if s.form != library.Table {
		name += w.arguments(s, t, pos)
	}
	if s.form == library.Groups {
		return "*" + name
	}
	return name
}

func (w *writer) codecOf(s *slot, row types.Type, pos token.Pos) string {
	fields, all := w.usedFields(s)
	copied := func(f *types.Var) bool {
		return ir.Holds(f.Type(), func(t types.Type) bool { return w.mayCopy(t, row) })
	}
	if all && !slices.ContainsFunc(fields, copied) {
		return fmt.Sprintf("%s.Whole[%s]", w.chunk(pos), w.spell(row, pos))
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
	for _, f := range fields {
		w.listParts(&body, row, f.Type(), w.local("r")+"."+f.Name())
	}
	w.editor.Append(w.pkg, addedFile, fmt.Sprintf(
		"// %[1]s lists the fields of a row that the script uses.\n%[7]stype %[1]s struct{}\n\nfunc (%[1]s) Parts(%[2]s *%[3]s.Parts, %[4]s *%[5]s) {\n%[6]s}",
		name, w.local("parts"), w.chunk(token.NoPos), w.local("r"), spelt, &body, leftOut(row, fields)))
	return name
}

// leftOut returns a line of comment that names the fields of a row which are not kept, if there are any.
func leftOut(row types.Type, kept []*types.Var) string {
	s, ok := row.Underlying().(*types.Struct)
	if !ok {
		return ""
	}
	var names []string
	for f := range s.Fields() {
		if !slices.ContainsFunc(kept, func(k *types.Var) bool { return k.Name() == f.Name() }) {
			names = append(names, f.Name())
		}
	}
	return script.LeftOut(names)
}

func (w *writer) listParts(out *strings.Builder, row, t types.Type, path string) {
	function := "Exact"
	if s, isStruct := t.Underlying().(*types.Struct); w.mayCopy(t, row) {
		function = "Copied"
	} else if isStruct && !isPlain(t) && !library.Time.IsType(t) {
		for f := range s.Fields() {
			w.listParts(out, row, f.Type(), path+"."+f.Name())
		}
		return
	}
	fmt.Fprintf(out, "%s.%s(%s, &%s)\n", w.chunk(token.NoPos), function, w.local("parts"), path)
}

// maker rewrites an expression that gives a slot its first value.
func (w *writer) maker(in *input) {
	s, e := in.to, in.maker
	pos := e.Pos()
	if in.isNil && s.form == library.Groups {
		w.replaceNode(e, "("+w.typeOf(s, in.typ, pos)+")(nil)")
		return
	}
	var size []ast.Expr // the capacity or the hint
	if call, ok := e.(*ast.CallExpr); ok && !in.isNil && (len(call.Args) == 3 || len(call.Args) == 2 && s.form == library.Groups) {
		size = call.Args[len(call.Args)-1:]
	}
	function := func(name string) string { return w.chunk(pos) + "." + name + w.arguments(s, in.typ, pos) + "(" }
	switch stmt, _ := w.listed(e); {
	case s.form == library.Groups && size == nil:
		w.replaceNode(e, function("NewGroups")+")")
	case s.form == library.Groups:
		w.splice(e, size, function("NewGroups"), ")")
	case s.source != nil && in.stmt.Source == e && s.eager == "":
		w.replaceNode(e, function("Lazy")+s.source.Maker+"())")
	case s.source != nil && in.stmt.Source == e:
		w.replaceNode(e, function("Lazy")+s.source.Maker+"()).Loaded()")
	case in.isNil && isSimple(stmt):
		w.replaceNode(e, w.typeOf(s, in.typ, pos)+"{}")
	case in.isNil: // In the header of an if, for or switch, a bare composite literal would not parse.
		w.replaceNode(e, "("+w.typeOf(s, in.typ, pos)+"{})")
	case size == nil:
		w.replaceNode(e, function("Make")+"0)")
	default:
		w.splice(e, size, function("Make"), ")")
	}
}

func isSimple(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.AssignStmt, *ast.ReturnStmt, *ast.ExprStmt:
		return true
	}
	return false
}

// declareInBody starts the loop's body with a declaration of names. They were the loop's own, which the body may
// declare again.
func (w *writer) declareInBody(loop *ast.RangeStmt, names, values []string) {
	if len(names) == 0 {
		return
	}
	w.insert(loop.Body.Lbrace+1, " %s := %s;", strings.Join(names, ", "), strings.Join(values, ", "))
	if slices.ContainsFunc(names, func(name string) bool { return w.pkg.Info.Scopes[loop.Body].Lookup(name) != nil }) {
		w.insert(loop.Body.Lbrace+1, " {")
		w.insert(loop.Body.Rbrace, "}")
	}
}
