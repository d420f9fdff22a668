package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/testing/source"
)

var (
	refactorings = []mutation{
		{"extract an expression", 6, extractExpression},
		{"extract statements", 5, extractStatements},
		{"extract the loop", 3, extractLoop},
		{"move a variable", 7, moveVariable},
		{"pass a value through", 4, passThrough},
		{"reshape the loop", 3, reshapeLoop},
		{"add a bystander", 3, addBystander},
		idleAssignment, brokenLines, hiddenInput, movedMain,
	}
	idleAssignment = mutation{"add an assignment that never runs", 2, assignNever}
	brokenLines    = mutation{"break lines", 1, breakLines}
	hiddenInput    = mutation{"get the input from a helper", 1, hideInput}
	movedMain      = mutation{"move main", 2, moveMain}
)

// never is false, and no compiler can know that.
const never = "len(os.Args) > 99"

// wholeExpressions returns those below a node that are all that their statement evaluates, apart from what it assigns to.
// Making a call of any other could change an order of evaluation that Go leaves open.
func (m *mutator) wholeExpressions(root ast.Node) []ast.Expr {
	var found []ast.Expr
	for n := range ast.Preorder(root) {
		switch s := n.(type) {
		case *ast.AssignStmt:
			if len(s.Rhs) == 1 && !slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool { return find[*ast.CallExpr](e) != nil }) {
				found = append(found, s.Rhs[0])
			}
		case *ast.ExprStmt:
			found = append(found, s.X)
		case *ast.IfStmt:
			found = append(found, s.Cond)
		case *ast.ForStmt:
			found = append(found, s.Cond)
		case *ast.RangeStmt:
			found = append(found, s.X)
		}
	}
	return slices.DeleteFunc(found, func(e ast.Expr) bool {
		tv := m.info.Types[e]
		_, call := e.(*ast.CallExpr)
		return e == nil || tv.Type == nil || tv.Value != nil || tv.IsNil() || is[*types.Tuple](tv.Type) && !call
	})
}

// passThrough hands a value to something that hands it back.
func passThrough(m *mutator) []source.Edit {
	e := oneOf(m, m.wholeExpressions(m.loop))
	if e == nil || is[*types.Tuple](m.info.TypeOf(e)) {
		return nil
	}
	body := m.form(
		"generic function: return x",
		"interface: y, _ := any(x).(T)\nreturn y",
		"pointer: p := new(T)\n*p = x\nreturn *p",
		"slice: return slices.Clone([]T{x})[0]",
		"map: return map[bool]T{true: x}[true]",
		"closure: return func() T { return x }()",
		"channel: c := make(chan T, 1)\nc <- x\nreturn <-c",
		"deferred call: defer func() {}()\nreturn x",
		"other branch: if "+never+" {\nreturn *new(T)\n}\nreturn x",
		"OnceValue: return sync.OnceValue(func() T { return x })()",
	)
	return []source.Edit{
		m.declare(m.expand("func through#[T any](x T) T {\n" + body + "\n}")),
		insert(e.Pos(), m.expand("through#(")), insert(e.End(), ")"),
	}
}

// hideInput gets standard input from a helper that might have given another file.
func hideInput(m *mutator) []source.Edit {
	var edits []source.Edit
	for _, call := range find[*ast.CallExpr](m.file.Syntax) {
		for _, arg := range call.Args {
			if types.ExprString(arg) == "os.Stdin" {
				edits = append(edits, replace(arg, m.expand("input#()")))
			}
		}
	}
	if edits == nil {
		return nil
	}
	return append(edits, m.declare(m.expand("func input#() «*os.File¦io.Reader» {\n"+m.form(
		"or a file: if "+never+" {\nf, _ := os.Open(os.Args[99])\nreturn f\n}\nreturn os.Stdin",
		"or a file: if f, err := os.Open(\"no such file\"); err == nil {\nreturn f\n}\nreturn os.Stdin",
		"from a table: return map[string]*os.File{\"-\": os.Stdin}[\"-\"]",
	)+"\n}")))
}

// reshapeLoop writes the loop's header in another way.
func reshapeLoop(m *mutator) []source.Edit {
	if _, ok := m.loop.(*ast.ForStmt); ok {
		return m.beforeRow("")
	}
	loop := m.loop.(*ast.RangeStmt)
	if loop.Tok != token.DEFINE || loop.Value == nil || !is[*types.Slice](m.info.TypeOf(loop.X)) {
		return nil
	}
	const element = " {\n$K, $V := i#, all#[i#]\n"
	header := m.form(
		"iterator: for $K, $V := range slices.All($X) {\n",
		"index: for all#, i# := $X, 0; i# < len(all#); i#++"+element,
	)
	return []source.Edit{
		{Pos: loop.Pos(), End: loop.Body.Lbrace + 1, Text: m.expand(header, "$K", m.textOf(loop.Key), "$V", m.textOf(loop.Value), "$X", m.textOf(loop.X))},
	}
}

// beforeRow puts statements where each turn starts, before any condition, which then moves into the body:
//
//	for in.Scan() { ... }  →  for { STATEMENTS; if !in.Scan() { break }; ... }
func (m *mutator) beforeRow(statements string) []source.Edit {
	loop, ok := m.loop.(*ast.ForStmt)
	if !ok || loop.Cond == nil {
		return []source.Edit{insert(m.body.Lbrace+1, "\n"+statements+"\n")}
	}
	test := "\nif !(" + m.textOf(loop.Cond) + ") {\nbreak\n}\n"
	return []source.Edit{replace(loop.Cond, ""), insert(m.body.Lbrace+1, "\n"+statements+test)}
}

// addBystander adds code that shows nothing, of a kind that makes analyses less sure.
func addBystander(m *mutator) []source.Edit {
	text := m.form(
		`logger: log.New(io.Discard, "", 0).Println("here")`,
		`structured logger: slog.New(slog.NewTextHandler(io.Discard, nil)).Info("here")`,
		`unseen message: slog.Debug("here", "count", len(os.Args))`,
		"goroutine: done# := make(chan bool)\ngo close(done#)\n<-done#",
		"WaitGroup: var group# sync.WaitGroup\ngroup#.Go(func() {})\ngroup#.Wait()",
		"mutex: var lock# sync.Mutex\nlock#.Lock()\nlock#.Unlock()",
		"clock: _ = time.Since(time.Now())",
		"reflection: _ = reflect.ValueOf(os.Args).Len()",
		"exit: if "+never+" {\n«os.Exit(9)¦panic(9)¦log.Fatal(9)»\n}",
	)
	at := oneOf(m, []token.Pos{m.whole.Pos(), m.whole.End(), m.main().Body.Lbrace + 1, m.placeInBody()})
	return []source.Edit{insert(at, m.expand("\n{\n"+text+"\n}\n"))}
}

// placeInBody returns a place between two statements of the loop's body, or at either end.
func (m *mutator) placeInBody() token.Pos {
	if n := m.IntN(len(m.body.List) + 1); n > 0 {
		return m.body.List[n-1].End()
	}
	return m.body.Lbrace + 1
}

// assignNever adds what looks like an assignment to a variable that the loop sets.
func assignNever(m *mutator) []source.Edit {
	var set []*ast.Ident
	for _, s := range find[*ast.AssignStmt](m.body) {
		for _, e := range s.Lhs {
			if id, ok := e.(*ast.Ident); ok && s.Tok == token.ASSIGN && m.info.Uses[id] != nil && !holds(m.loop, m.info.Uses[id].Pos()) {
				set = append(set, id)
			}
		}
	}
	id := oneOf(m, set)
	if id == nil {
		return nil
	}
	text := m.form(
		"select: select {\ncase $V = <-make(chan $T):\ndefault:\n}",
		"range: for _, $V = range make([]$T, len(os.Args)/99) {\n}",
		"range over a channel: {\nnone# := make(chan $T)\nclose(none#)\nfor $V = range none# {\n}\n}",
		"branch: «if "+never+" {¦for range len(os.Args) / 99 {¦switch {\ncase "+never+":»\n$V = *new($T)\n}",
		"closure: _ = func() { $V = *new($T) }",
	)
	at := oneOf(m, []token.Pos{m.whole.End(), m.whole.End(), m.whole.End(), m.body.Lbrace + 1})
	return []source.Edit{insert(at, m.expand("\n"+text+"\n", "$V", id.Name, "$T", m.typeName(m.info.TypeOf(id))))}
}

// breakLines spreads the loop's expressions over more lines, so that a statement's line is no longer its call's.
func breakLines(m *mutator) []source.Edit {
	var edits []source.Edit
	for n := range ast.Preorder(m.body) {
		switch e := n.(type) {
		case *ast.SelectorExpr:
			edits = append(edits, insert(e.Sel.Pos(), "\n"))
		case *ast.BinaryExpr:
			edits = append(edits, insert(e.Y.Pos(), "\n"))
		case *ast.CallExpr:
			edits = append(edits, insert(e.Lparen+1, "\n"))
		}
	}
	return slices.DeleteFunc(edits, func(source.Edit) bool { return m.chance(35) })
}

// moveMain runs the whole script from somewhere else.
func moveMain(m *mutator) []source.Edit {
	return m.wrapMain(m.form(
		"initialiser: "+asInitialiser,
		"init function: func init() { script#() }\n\nfunc main() {}",
		"goroutine: func main() {\ndone := make(chan bool)\ngo func() {\nscript#()\nclose(done)\n}()\n<-done\n}",
		"Once: func main() { new(sync.Once).Do(script#) }",
		"deferred call: func main() { defer script#() }",
		"interface: type job# struct{}\n\nfunc (job#) run() { script#() }\n\nfunc main() { interface{ run() }(job#{}).run() }",
	))
}

const asInitialiser = "var _ = func() bool {\nscript#()\nreturn true\n}()\n\nfunc main() {}"

// wrapMain renames main to script#, and adds the declarations after it.
func (m *mutator) wrapMain(declarations string) []source.Edit {
	main := m.main()
	if slices.ContainsFunc(find[*ast.FuncDecl](m.file.Syntax), func(f *ast.FuncDecl) bool { return f.Name.Name == "init" }) {
		return nil // it must still run first
	}
	return []source.Edit{replace(main.Name, m.expand("script#")), insert(main.End(), "\n\n"+m.expand(declarations)+"\n")}
}

// constantOf spells a value of a basic type that is not its zero.
func constantOf(t types.Type) string {
	switch basic, _ := t.Underlying().(*types.Basic); {
	case basic == nil:
		return ""
	case basic.Info()&types.IsString != 0:
		return `"?"`
	case basic.Info()&types.IsBoolean != 0:
		return "true"
	}
	return "1"
}
