package codegen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// maxDepth bounds recursion in prepare, since running out of stack cannot be recovered from.
const maxDepth = 20000

// cursorField holds, during a commit, the script's variable from which rows are cut.
const cursorField = "uncut"

// A stageWriter writes one stage: a struct of its fixed values and pieces, with its code as methods.
type stageWriter struct {
	*generator
	*stage.Stage
	pkg   *script.Package
	loop  ast.Stmt
	base  string // the start of its types' names
	name  string // of the struct
	taken string // of the variable that counts a reader's rows for the gate, or ""
	gate  string // of the variable that remembers short runs or a sweep's pace, or ""

	typeNames    map[types.Object]string
	imported     map[string]bool  // names of packages
	reserved     map[string]bool  // names that this writer has declared in the package or around the loop
	scriptNames  map[string]bool  // names that the code in the loop refers to
	shared       map[*ir.Var]bool // results of open that other code uses
	members      map[string]bool
	fields       []*ir.Var
	fieldNames   map[*ir.Var]string
	pieceNames   []string
	arenaNames   []string
	helperNames  map[*stage.Helper]string
	partials     map[*stage.Reduction]string // fields of the partials
	partialNames map[*stage.Piece]string
	fillers      map[*ir.Var]string // fields for the maps that may stay in partitions
	table        string             // the script's name for the map that is ranged over
	items        string             // and for the slice or limit
	extraFields  string             // declarations of further fields
	round        string             // of a sweep
	label        string
}

func (g *generator) stage(st *stage.Stage) {
	c := st.Iteration
	w := &stageWriter{
		generator: g, Stage: st, pkg: g.Package(c.Loop.Func.Package), loop: c.Loop.Stmt.Node.(ast.Stmt),
		typeNames: map[types.Object]string{}, imported: map[string]bool{}, reserved: map[string]bool{}, scriptNames: map[string]bool{},
		shared: st.Shared(), fieldNames: map[*ir.Var]string{}, partials: map[*stage.Reduction]string{},
		partialNames: map[*stage.Piece]string{}, fillers: map[*ir.Var]string{},
		members: map[string]bool{"run": true, "start": true, "open": true, "prepare": true, "sweep": true, "indexes": true, "from": true, "numbers": true, "Fixed": true, cursorField: true},
	}
	w.chooseNames()
	methods := w.open()
	if !st.Swept {
		methods += w.prepare() + w.guardedHelpers()
	}
	for i, p := range st.Pieces {
		methods += w.commit(p, w.pieceNames[i])
	}
	if st.Swept { // A sweep or a start may need the names that the commits have chosen.
		methods += w.sweep()
	} else {
		methods = w.start() + methods + w.guest()
	}
	w.rewriteLoop()
	if !g.versioned[w.pkg] {
		g.versioned[w.pkg] = true
		g.editor.Append(w.pkg, stagesFile, "// This code needs at least this version of the runtime.\nconst _ = "+w.method().runtime("stage", "Version1"))
	}
	g.editor.Append(w.pkg, stagesFile, w.declarations()+methods)
	st.Plan.Stage = w.name
}

func title(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func (w *stageWriter) chooseNames() {
	for _, path := range slices.Concat(library.StageImports, []string{library.Runtime + "stage", library.Runtime + "scan",
		library.Runtime + "text", library.Runtime + "number", library.Runtime + "chunk", library.Runtime + "kernel"}) {
		w.imported[w.editor.ImportIn(w.pkg, stagesFile, path)] = true
	}
	if w.maps.Any() {
		w.imported[w.editor.ImportIn(w.pkg, stagesFile, library.Runtime+"bigmap")] = true
	}
	for _, file := range w.pkg.Files {
		for _, name := range w.pkg.Info.Scopes[file.Syntax].Names() {
			w.imported[name] = true
		}
	}
	for _, in := range w.Iteration.Inputs {
		if in.Object != nil {
			w.scriptNames[in.Object.Name()] = true
		}
	}
	for id, object := range w.pkg.Info.Defs {
		if _, isType := object.(*types.TypeName); isType {
			w.reserved[id.Name] = true
		}
	}
	w.base = stage.Identifier(strings.Split(w.Iteration.Loop.Func.Name, ".")[0])
	if len(w.Pieces) > 0 && len(w.Pieces[0].State) > 0 {
		w.base = stage.Identifier(w.Pieces[0].State[0])
	}
	w.base = "_" + w.base
	if first := w.base[1:2]; first[0] < 0x80 {
		w.base = strings.ToLower(first) + w.base[2:]
	}
	w.name = w.typeName(nil, "Stage")
	if w.Swept {
		w.gate = w.typeName(nil, "Contest")
	} else if w.Iteration.Source.Kind != iteration.Reader || !w.Iteration.Program.Once(w.Iteration.Loop.Sites()) {
		w.gate = w.typeName(nil, "Gate")
	}
	for _, p := range w.Pieces {
		kind := [...]string{"ordered", "keyed", "reduced", "scattered", "appended", "grouped", "sieved", "tail"}[p.Kind]
		w.pieceNames = append(w.pieceNames, unique(kind, w.members, nil))
		entry := p.Entry
		if entry != nil && len(w.Pieces) > 1 {
			w.typeName(entry.Obj(), title(w.pieceNames[len(w.pieceNames)-1])+entry.Obj().Name())
			entry = nil
		}
		for _, t := range []*types.Named{entry, p.Slot} {
			if t != nil {
				w.typeName(t.Obj(), t.Obj().Name())
			}
		}
		for _, method := range []string{"commit", "commitLarge", "store", "merge"} {
			w.members[method+title(w.pieceNames[len(w.pieceNames)-1])] = true
		}
	}
	for _, t := range w.Arenas {
		w.typeName(t.Obj(), t.Obj().Name())
		w.arenaNames = append(w.arenaNames, unique("arena", w.members, nil))
	}
	w.helperNames = map[*stage.Helper]string{}
	for _, h := range w.Helpers {
		w.helperNames[h] = unique(h.Original.Name, w.members, nil)
	}
}

func (w *stageWriter) typeName(object types.Object, suffix string) string {
	name := w.editor.Fresh(w.pkg, w.base+suffix)
	if w.reserved[name] = true; object != nil {
		w.typeNames[object] = name
	}
	return name
}

// field returns the name of the stage's field for an input or fixed value, adding one if need be.
func (w *stageWriter) field(v *ir.Var) string {
	if w.fieldNames[v] == "" {
		w.fields, w.fieldNames[v] = append(w.fields, v), unique(stage.Identifier(cmp.Or(v.Name, w.Iteration.SpellValue(v))), w.members, nil)
	}
	return w.fieldNames[v]
}

// where returns the loop's file and line.
func (w *stageWriter) where() string {
	return fmt.Sprintf("%s:%d", w.Plan.Pos.Filename, w.Plan.Pos.Line)
}

func (w *stageWriter) declarations() string {
	s := w.method()
	text := fmt.Sprintf("// %s runs the loop at %s ahead of the script.\ntype %[1]s struct {\n", w.name, commentText(w.where()))
	if !w.Swept {
		text += "run *" + s.runtime("stage", "Run") + "\n"
	}
	if w.Iteration.Source.Kind != iteration.Reader {
		text += fmt.Sprintf("indexes *%s\nfrom %s\n", s.runtime("stage", "Indexes"), s.Universe("int"))
	}
	if left := w.Iteration.Source.Cursor; left != nil {
		text += cursorField + " " + s.Type(left.Typ) + "\n"
	}
	for _, v := range w.fields {
		text += w.fieldNames[v] + " " + s.Type(v.Typ) + "\n"
	}
	text += "\n"
	if w.Counter != nil {
		text += fmt.Sprintf("numbers %s[%s]\n", s.runtime("stage", "Numbering"), s.Type(w.Counter.Var.Typ))
	}
	var records string
	record := func(t *types.Named, purpose string) {
		if t != nil {
			records += fmt.Sprintf("// %s %s.\ntype %[1]s %[3]s\n\n", s.Type(t), purpose, s.Type(t.Underlying()))
		}
	}
	for i, p := range w.Pieces {
		if !w.Swept {
			text += w.pieceNames[i] + " " + s.pieceType(p) + "\n"
		} else if p.Kind != stage.Sieved {
			continue
		}
		commit := "the commit"
		if len(p.State) > 0 {
			commit += " of " + commentText(strings.Join(p.State, ", "))
		}
		if p.Kind == stage.Tail || p.Relayed {
			record(p.Entry, "is what a key hands to "+commit)
		} else {
			record(p.Entry, "is what prepare hands to "+commit)
		}
		record(p.Slot, "holds the state of one key while its rows are committed")
	}
	for i, t := range w.Arenas {
		text += fmt.Sprintf("%s %s[%s]\n", w.arenaNames[i], s.runtime("stage", "Arena"), s.Type(t))
		record(t, "is what one turn of an inner loop hands to the commit")
	}
	text += w.extraFields + "}\n\n" + records
	if w.Swept {
		text += fmt.Sprintf("// %s remembers whether the sweep or the script's loop is the faster.\nvar %[1]s %s\n\n", w.gate, s.runtime("stage", "Contest"))
	} else if w.gate != "" {
		text += fmt.Sprintf("// %s remembers how many rows are too few for the stage.\nvar %[1]s %s\n\n", w.gate, s.runtime("stage", "Gate"))
	}
	return text
}

// cost returns the estimate that the runtime starts from.
func (w *stageWriter) cost() string {
	return strconv.Itoa(int(min(w.ParallelCost+w.OrderedCost, 1e6)) + 1)
}

func (w *stageWriter) start() string {
	s := w.method()
	text := fmt.Sprintf("func (%s *%s) start() *%[2]s {\n", s.self, w.name)
	if c := w.Counter; c != nil {
		keyed := slices.ContainsFunc(w.Pieces, func(p *stage.Piece) bool { return p.Kind == stage.Keyed })
		text += fmt.Sprintf("%s.numbers.Init(&%s, %d, %s)\n", s.self, s.Value(c.Var), c.Step, s.Universe(strconv.FormatBool(keyed)))
	}
	for i, p := range w.Pieces {
		text += s.initPiece(p, w.pieceNames[i]) + s.outgrow(p, w.pieceNames[i], s.self)
	}
	return text + fmt.Sprintf("%s.run = %s(%s,\n%[1]s.open, %[1]s.prepare%[4]s)\n%sreturn %[1]s\n}\n\n",
		s.self, s.runtime("stage", "Start"), s.loopLiteral(), s.pieceList(), s.depart())
}

// pieceList returns the arguments that give a run its pieces, each after a comma.
func (s *site) pieceList() (text string) {
	if s.Counter != nil {
		text = ", &" + s.self + ".numbers"
	}
	for _, name := range slices.Concat(s.pieceNames, s.arenaNames) {
		text += ", &" + s.self + "." + name
	}
	return text
}

func (s *site) loopLiteral() string {
	w := s.stageWriter
	loop := fmt.Sprintf("Name: %q, Cost: %s", w.where(), w.cost())
	if w.gate != "" {
		loop += ", Gate: &" + w.gate
	}
	silent := slices.ContainsFunc(w.Pieces, func(p *stage.Piece) bool { return p.Kind == stage.Ordered && !p.Outputs })
	for i, set := range []bool{w.Isolated, w.Unbounded, silent} {
		if set {
			loop += ", " + [...]string{"Isolated", "Unbounded", "Silent"}[i] + ": " + s.Universe("true")
		}
	}
	return s.runtime("stage", "Loop") + "{" + loop + "}"
}

// cursor returns the type through which prepare reads a chunk.
func (s *site) cursor() string {
	switch source := s.Iteration.Source; {
	case source.Kind != iteration.Reader:
		return s.runtime("stage", "Span")
	case source.Role == library.Next:
		return s.runtime("chunk", "Items") + "[" + s.Type(ir.NamedOf(source.Stmt.Args[0].Type()).TypeArgs().At(0)) + "]"
	}
	return s.qualified(s.Iteration.Source.Operation.Cursor)
}

func (w *stageWriter) open() string {
	s, c := w.method(), w.Iteration
	text := fmt.Sprintf("// open computes what is the same for every row. If it fails, the loop runs as written.\nfunc (%s *%s) open() %s[%s] {\n%s",
		s.self, w.name, s.runtime("stage", "Source"), s.cursor(), s.Stmts(w.Open))
	var guards []string
	if w.Fuses.IsValid() {
		guards = append(guards, s.runtime("stage", "Fuses"))
	} else if w.MultipliesAndAdds {
		guards = append(guards, s.runtime("stage", "FusesUnevenly"))
	}
	if c.Source.SharesStdin {
		guards = append(guards, s.runtime("scan", "StdinUsed")+"()")
	}
	if c.Reuses {
		guards = append(guards, s.Value(c.Source.Stmt.Args[0])+"."+library.ReuseRecord)
	}
	for _, v := range c.NonNil {
		guards = append(guards, s.Value(v)+" == "+s.Universe("nil"))
	}
	for _, pair := range c.Disjoint {
		test := map[bool]string{false: "Overlap", true: "Shifted"}[pair.MayCoincide]
		guards = append(guards, fmt.Sprintf("%s(%s, %s)", s.runtime("stage", test), s.Value(pair.A), s.Value(pair.B)))
	}
	inits := ""
	for i, p := range w.Pieces {
		for _, t := range p.Tables {
			if !slices.Contains(c.NonNil, t.Map) {
				guards = append(guards, s.Value(t.Map)+" == "+s.Universe("nil"))
			}
		}
		inits += s.initFillers(p, s.self)
		if p.Kind == stage.Group {
			guards = append(guards, s.Place(p.Reductions[0].Target)+" == "+s.Universe("nil"))
			inits += fmt.Sprintf("%s.%s.Init(%s, %s)\n", s.self, w.pieceNames[i], s.Place(p.Reductions[0].Target), s.keyCloner(p.Key.Type()))
		} else if p.Kind == stage.Append {
			inits += fmt.Sprintf("%s.%s.Init(&%s)\n", s.self, w.pieceNames[i], s.Place(p.Reductions[0].Target))
		}
	}
	if guards != nil {
		text += fmt.Sprintf("if %s {\nreturn %s\n}\n", strings.Join(guards, " || "), s.Universe("nil"))
	}
	return text + inits + s.source() + "}\n\n"
}

// source returns the statements that end open.
func (s *site) source() string {
	source := s.Iteration.Source
	first := s.Value(source.Stmt.Args[0])
	switch {
	case source.Role == library.Next:
		return "return " + first + ".Rows()\n"
	case source.Kind == iteration.Reader:
		for _, arg := range source.Stmt.Args[1:] {
			first += ", " + s.Value(arg)
		}
		if source.Cursor != nil {
			first = "&" + s.self + "." + cursorField + ", " + first
		}
		rows := s.qualified(source.Operation.Rows) + "(" + first + ")"
		if source.Archive != nil {
			rows = s.runtime("scan", "InArchive") + "[" + s.Type(source.Archive) + "](" + rows + ")"
		}
		if source.MustBePlain {
			rows = s.runtime("scan", "IfPlain") + "(" + rows + ")"
		}
		if len(source.Overwrites) > 0 {
			rows = s.runtime("scan", "IfRewindable") + "(" + rows + ")"
		}
		return "return " + rows + "\n"
	case source.Inclusive:
		first += " + 1"
	}
	text := fmt.Sprintf("%s.indexes = %s(%[1]s.from, %[3]s)\n", s.self, s.runtime("stage", "Range"), first)
	if s.Weigh != nil {
		text += fmt.Sprintf("%s.indexes.Weigh(func(%s %s) %[3]s {\n%s})\n", s.self, s.Declare(source.Index), s.Universe("int"), s.Stmts(s.Weigh))
	}
	if s.Weight != nil {
		text += fmt.Sprintf("%s.indexes.Hold(%d)\n", s.self, types.SizesFor("gc", "amd64").Sizeof(s.Weight))
	}
	return text + s.placeRows() + "return " + s.self + ".indexes\n"
}

func (w *stageWriter) prepare() string {
	s := w.method()
	s.rows, s.out, s.depth = s.Fresh("rows"), s.Fresh("out"), "0"
	s.goAbroad(nil)
	text := fmt.Sprintf("// prepare does all that needs only the row. It runs on any chunk, in any order.\nfunc (%s *%s) prepare(%s *%s, %s *%s) {\n",
		s.self, w.name, s.rows, s.cursor(), s.out, s.runtime("stage", "Batch"))
	for _, name := range w.pieceNames {
		s.handles = append(s.handles, s.Fresh(name))
		text += fmt.Sprintf("%s := %s.%s.In(%s)\n", s.handles[len(s.handles)-1], s.self, name, s.out)
	}
	if w.Iteration.Source.Role == library.ReadRecord && !w.AllColumns {
		text += fmt.Sprintf("%s.Need(%s)\n", s.rows, s.through(w.Columns))
	}
	for _, k := range w.Iteration.Kernels {
		text += fmt.Sprintf("%s := &%s{}\n", s.Declare(k.Sums), s.runtime("kernel", "Sums"))
	}
	if w.Slab != nil {
		field := unique("slab", w.members, nil)
		w.extraFields += fmt.Sprintf("%s %s[%s]\n", field, s.runtime("stage", "Slab"), s.Type(ir.ElemOf(w.Slab.Made.Typ)))
		s.cutter = s.Fresh("cutter")
		text += fmt.Sprintf("%s := %s.%s.For(%s(%s))\n", s.cutter, s.self, field, s.Universe("len"), s.Value(w.Slab.Places))
	}
	text += s.declareCells(w.Prepare.Body)
	text += s.declareCloner()
	probes, ahead := s.probes()
	return text + probes + s.each(s.rows+".Next()", w.Prepare, ahead...) + "}\n\n"
}

// declareCells returns the declarations for the strings that the statements split.
func (s *site) declareCells(list []*ir.Stmt) (text string) {
	for stmt := range ir.All(list) {
		if !stmt.IsRow(ir.RowSplit) {
			continue
		}
		cells := stmt.Args[0].(*ir.Var)
		if cells.Name == "" {
			cells.Name = "cells"
		}
		text += fmt.Sprintf("var %s %s\n", s.Declare(cells), s.runtime("text", "Cells"))
		if s.needs[cells] = "-1"; len(stmt.Args) > 3 {
			s.needs[cells] = s.through(stmt.Args[3:])
		}
		if strings.HasSuffix(s.needs[cells], ")") {
			name := s.Fresh("need")
			text, s.needs[cells] = text+name+" := "+s.needs[cells]+"\n", name
		}
	}
	return text
}

// through returns the number of columns up to and including the last of those given.
func (s *site) through(columns []ir.Value) string {
	var last int64 = -1
	var fixed []string
	for _, column := range columns {
		if n, ok := ir.IntOf(column); ok {
			last = max(last, n)
		} else {
			fixed = append(fixed, s.asInt(column, s.Value(column)))
		}
	}
	if fixed == nil {
		return strconv.FormatInt(last+1, 10)
	}
	if last > 0 {
		fixed = append(fixed, strconv.FormatInt(last, 10))
	}
	return s.runtime("text", "Through") + "(" + strings.Join(fixed, ", ") + ")"
}

// recursive reports whether the guarded helpers must count their depth.
func (w *stageWriter) recursive() bool {
	return slices.ContainsFunc(w.Helpers, func(h *stage.Helper) bool { return h.Recursive })
}

// guardedHelpers writes the helpers that may never end or may allocate too much, in a form that can give up.
func (w *stageWriter) guardedHelpers() string {
	text := ""
	for _, h := range w.Helpers {
		s, fn := w.method(), *h.Copy
		s.out = s.Fresh("out")
		s.goAbroad(nil)
		first := []string{s.out + " *" + s.runtime("stage", "Batch")}
		if w.recursive() {
			depth := s.Fresh("depth")
			s.depth, first = depth+"+1", append(first, depth+" "+s.Universe("int"))
			limit := s.line("if %s.Poll(); %s > %s {\n%s(\"too deep\")\n}", s.out, depth, strconv.Itoa(maxDepth), s.Universe("panic"))
			fn.Body = append([]*ir.Stmt{limit}, fn.Body...)
		}
		from := w.Script.Fset.Position(fn.Syntax.Pos())
		text += fmt.Sprintf("// %s is the function at %s:%d, made to give up on a row that the script may never reach.\nfunc (%s *%s) %[1]s%[6]s\n\n",
			w.helperNames[h], commentText(from.Filename), from.Line, s.self, w.name, s.Func(&fn, first))
	}
	return text
}
