package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/script"
)

// input returns how the script's loop refers to an input.
func (w *stageWriter) input(v *ir.Var) string {
	switch source := w.Iteration.Source; {
	case v == source.Items:
		return w.items
	case v == source.Table:
		return w.table
	case v.Cell:
		return "&" + w.Iteration.Inputs[v].Object.Name()
	}
	return w.Iteration.Inputs[v].Object.Name()
}

// loopLabel returns the label of the script's loop, giving it one if need be.
func (w *stageWriter) loopLabel() string {
	if labeled, ok := w.Script.Path(w.loop)[1].(*ast.LabeledStmt); ok {
		return labeled.Label.Name
	}
	if w.label == "" {
		w.label = w.local(w.loop, "rows")
	}
	return w.label
}

func (w *stageWriter) variable(base string) string {
	name := w.local(w.loop, base)
	for w.imported[name] {
		name = w.local(w.loop, base)
	}
	w.reserved[name] = true
	return name
}

// rewriteLoop puts the fast path into the script's loop, just before it takes a row. The rest stays as the slow path.
func (w *stageWriter) rewriteLoop() {
	s := w.place(w.variable("ahead"))
	before := fmt.Sprintf("var %s *%s\n", s.self, w.name)
	if w.gate != "" && w.Iteration.Source.Kind == iteration.Reader {
		w.taken = w.variable("taken")
		before += w.taken + " := 0\n"
	}
	var edits []edit
	if loop, ok := w.loop.(*ast.RangeStmt); ok {
		before, edits = s.rewriteRange(loop, before)
	} else {
		before, edits = s.rewriteFor(w.loop.(*ast.ForStmt), before)
	}
	for _, call := range slices.Collect(ir.All(w.Iteration.Loop.Stmt.Body)) {
		if w.Guarded && call.Mode == ir.Deferred {
			end := call.Source.End()
			edits = append(edits, edit{end, end, fmt.Sprintf("; if %s != %s { %s }", s.self, s.Universe("nil"), s.deferLeave())})
		}
	}
	if w.Swept {
		edits = append(edits, edit{w.loop.End(), w.loop.End(), "; " + w.round + ".End()"})
	}
	if w.Iteration.Loop.Func.HasGoto { // A goto may not jump over a declaration.
		before, edits = "{\n"+before, append(edits, edit{w.loop.End(), w.loop.End(), "\n}"})
	}
	if w.label != "" {
		before += w.label + ":\n"
	}
	start := w.generator.start(w.loop)
	w.pending = slices.Concat([]edit{{start, start, before}}, edits, w.pending)
}

func atStart(body *ast.BlockStmt, text string) edit {
	// A final comment would swallow a statement on the same line as the brace.
	if last := strings.LastIndex(strings.TrimSuffix(text, "\n"), "\n"); strings.HasPrefix(text[last+1:], "//") && len(body.List) > 0 {
		return edit{body.List[0].Pos(), body.List[0].Pos(), script.Generated + text}
	}
	return edit{body.Lbrace + 1, body.Lbrace + 1, "\n" + strings.TrimSuffix(text, "\n") + ";"}
}

func (s *site) rewriteFor(loop *ast.ForStmt, before string) (string, []edit) {
	source := s.Iteration.Source
	tests := lower.Tests(s.pkg.Info, loop)
	unless := func(tests []ast.Expr, moved bool) (text string) {
		for _, test := range tests {
			if _, compound := test.(*ast.BinaryExpr); compound || strings.Contains(s.Script.Text(test.Pos(), test.End()), "{") {
				text += fmt.Sprintf("if !(%s) {\nbreak\n}\n", s.take(test, moved))
			} else {
				text += fmt.Sprintf("if !%s {\nbreak\n}\n", s.take(test, moved))
			}
		}
		return text
	}
	reading := slices.IndexFunc(tests, func(test ast.Expr) bool { return source.At == ast.Node(test) })
	switch {
	case source.Kind == iteration.Counted:
		compare := ast.Unparen(loop.Cond).(*ast.BinaryExpr)
		limit := compare.Y
		if compare.Op == token.GTR || compare.Op == token.GEQ {
			limit = compare.X
		}
		rows := s.take(limit, false)
		if _, compound := limit.(*ast.BinaryExpr); compound {
			rows = "(" + rows + ")"
		}
		counter := source.Counter.Name()
		s.scriptNames[counter] = true
		if source.Inclusive {
			rows += "+1"
		}
		if s.Swept {
			return s.sweepCounted(loop, rows)
		}
		return before, []edit{atStart(loop.Body, s.fastPath(counter, rows+"-"+counter, unless(tests, false)))}
	case reading >= 0:
		text := unless(tests[:reading], true) + s.fastPath("", "", "") + unless(tests[reading:], true)
		return before, []edit{{loop.Cond.Pos(), loop.Cond.End(), ""}, atStart(loop.Body, text)}
	case source.At == ast.Node(loop.Post):
		again := s.variable("again")
		text := fmt.Sprintf("if %s {\n%s%s\n}\n%[1]s = %[4]s\n%s", again, s.fastPath("", "", ""), s.take(loop.Post, true), s.Universe("true"), unless(tests, true))
		from := loop.Post.Pos()
		if loop.Cond != nil {
			from = loop.Cond.Pos()
		}
		return before + again + " := " + s.Universe("false") + "\n",
			[]edit{{from, loop.Post.End(), map[bool]string{true: ";"}[loop.Cond != nil]}, atStart(loop.Body, text)}
	}
	return before, []edit{{source.At.Pos(), source.At.Pos(), script.Generated + s.fastPath("", "", "")}}
}

// rewriteRange makes a range statement count, so that the fast path can move it on.
func (s *site) rewriteRange(loop *ast.RangeStmt, before string) (string, []edit) {
	source := s.Iteration.Source
	at, over := s.variable("at"), s.take(loop.X, true)
	s.items = s.variable("items")
	size := s.items
	values := []string{at, s.items + "[" + at + "]"}
	if source.Kind != iteration.Integers {
		size = s.Universe("len") + "(" + s.items + ")"
	}
	if source.Kind == iteration.Keys {
		s.table = s.variable("table")
		before += s.table + " := " + over + "\n"
		over = s.onMap(library.OpRangeKeys, source.Table, s.qualified(library.MapKeys)+"("+s.table+")", s.table)
		values = []string{values[1], s.onMap(library.OpGet, source.Table, s.table+"["+values[1]+"]", s.table, values[1])}
	} else if source.Kind == iteration.Sequence {
		values = values[1:]
	}
	if source.Kind == iteration.Keys || source.Kind == iteration.Sequence {
		over = s.qualified(library.Collect) + "(" + over + ")"
	}
	var left, right []string
	hidden := false
	for i, e := range []ast.Expr{loop.Key, loop.Value} {
		if id, ok := e.(*ast.Ident); ok && id.Name != "_" {
			left, right = append(left, id.Name), append(right, values[i])
			hidden = hidden || s.pkg.Info.Scopes[loop.Body].Lookup(id.Name) != nil
		}
	}
	var text, header string
	if s.Swept {
		from := s.variable("from")
		before = fmt.Sprintf("%s, %s := 0, %s\n", from, s.items, over) + s.sweepFirst(from, size)
		header = fmt.Sprintf("for %s := %s; %[1]s < %[3]s; %[1]s++ ", at, from, size)
	} else {
		text = s.fastPath(at, size+"-"+at, fmt.Sprintf("if %s >= %s {\nbreak\n}\n", at, size))
		header = fmt.Sprintf("for %s, %s := 0, %s; %[1]s < %[4]s; %[1]s++ ", at, s.items, over, size)
	}
	if left != nil {
		text += fmt.Sprintf("%s %s %s\n", strings.Join(left, ", "), loop.Tok, strings.Join(right, ", "))
	}
	if hidden {
		return before, []edit{{loop.Pos(), loop.Body.Lbrace, header + "{\n" + text}, {loop.Body.Rbrace, loop.End(), "}\n}"}}
	}
	return before, []edit{{loop.Pos(), loop.Body.Lbrace, header}, atStart(loop.Body, text)}
}

// fastPath returns the code that starts the stage and commits its rows. For a loop that counts, at is its counter,
// rows is how many are left, and after follows a commit.
func (s *site) fastPath(at, rows, after string) string {
	ready := []string{s.self + " == " + s.Universe("nil")}
	still := ""
	for _, test := range s.Iteration.Settled {
		if ready = append(ready, s.test(test)); test.Lapses {
			still += s.test(test) + " && "
		}
	}
	var values []string
	var count, first, last string
	if s.taken != "" {
		count, ready = s.taken+"++\n", append(ready, s.gate+".Admits("+s.taken+")")
	}
	if at != "" {
		ready = append(ready, fmt.Sprintf("%s(%s, %s)", s.runtime("stage", "Worth"), rows, s.cost()), s.gate+".Admits("+rows+")")
		values, first, last = []string{"from: " + at}, s.self+".indexes.Seek("+at+")\n", at+" = "+s.self+".indexes.At()\n"
	}
	if left := s.Iteration.Source.Cursor; left != nil {
		field := s.self + "." + cursorField
		values, first, last = []string{cursorField + ": " + s.input(left)}, field+" = "+s.input(left)+"\n", s.input(left)+" = "+field+"\n"
	}
	commit := s.self + ".run.Commit()\n"
	if i := slices.IndexFunc(s.Pieces, func(p *stage.Piece) bool { return p.Kind == stage.Ordered }); i >= 0 {
		commit = s.ordered(s.Pieces[i], s.self+"."+s.pieceNames[i]+".Next()")
	}
	for _, v := range s.fields {
		switch field := s.self + "." + s.fieldNames[v]; {
		case s.Iteration.Inputs[v] == nil:
		case s.Iteration.TimeOf(v) == iteration.State: // A reduced variable is lent to the stage for each commit.
			first, last = first+field+" = "+s.input(v)+"\n", s.input(v)+" = "+field+"\n"+last
		default:
			values = append(values, s.fieldNames[v]+": "+s.input(v))
		}
	}
	start := fmt.Sprintf("%s = (&%s{%s}).start()\n", s.self, s.name, strings.Join(values, ", "))
	var cancels []string
	for _, test := range s.Iteration.Cancels {
		if text := s.test(test); !slices.Contains(cancels, text) {
			cancels = append(cancels, text)
		}
	}
	if cancels != nil {
		start += fmt.Sprintf("%s.run.Until(func() %s { return %s })\n", s.self, s.Universe("bool"), strings.Join(cancels, " || "))
	}
	if i := slices.IndexFunc(s.Pieces, lags); i >= 0 {
		start += fmt.Sprintf("%s.run.Lags(%s{})\n", s.self, s.runtime("lag", string(s.Pieces[i].Lag)))
	}
	if s.Guarded {
		start += s.deferLeave() + "\n"
	}
	started := ""
	if len(ready) > 1 {
		started = s.self + " != " + s.Universe("nil") + " && " + still
	}
	return count + fmt.Sprintf("if %s {\n%s}\nif %s%s.run.Ready() {\n%s}\n// Only the rows that the stage leaves to the script come here.\n",
		strings.Join(ready, " && "), start, started, s.self, first+commit+last+after)
}

func lags(p *stage.Piece) bool { return p.Lag != "" }

// deferLeave returns the statement that ends the stage if its commit panics. That must come before all other deferred calls,
// so it is repeated after each that the loop adds.
func (s *site) deferLeave() string { return "defer " + s.self + ".run.Leave()" }

func (s *site) ordered(p *stage.Piece, next string) string {
	commit := ir.CopyControl([]*ir.Stmt{p.Commit}, func(original, t *ir.Stmt) []*ir.Stmt {
		switch {
		case t.Mode == ir.Deferred && s.Guarded:
			return []*ir.Stmt{t, s.line("%s", s.deferLeave())}
		case p.Waits[original] == stage.WaitAlways:
			return []*ir.Stmt{s.line("%s()", s.runtime("lag", "Settle")), t}
		case p.Waits[original] == stage.WaitIfBypassing:
			before := s.line("%s", s.runtime("lag", "Before"))
			before.Args = t.Args[:1:1]
			return []*ir.Stmt{before, t}
		}
		return []*ir.Stmt{t}
	})[0]
	if !readsEntry(p) {
		return s.each(next+" != "+s.Universe("nil"), commit)
	}
	return s.each(fmt.Sprintf("%s := %s; %[1]s != %[3]s; %[1]s = %[2]s", s.Declare(p.Row), next, s.Universe("nil")), commit)
}

func (s *site) test(test iteration.Test) string {
	text, ok := s.Expr(s.Iteration.Anonymous(test))
	if !ok {
		panic(iteration.Internal("a test is not one expression"))
	}
	return text
}
