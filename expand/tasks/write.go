package tasks

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

const (
	stagePath = library.Runtime + "stage"
	sitesFile = "tasks.go"
)

// taskNames are the names that the generated code gives to a task's parts.
type taskNames struct {
	record, pointer string   // the type that holds the task and its results, and the script's pointer to one
	local           string   // the task's own copy of that pointer, which it can capture
	results         []string // fields, and for a call also the script's variables
}

type writer struct {
	*finder
	*script.Editor
	names  map[nameKey]string
	copies map[*types.Func]string
}

type nameKey struct {
	pkg  *script.Package
	base string
}

// shared returns a fresh name that is the same throughout a package.
func (w *writer) shared(pkg *script.Package, base string) string {
	key := nameKey{pkg, base}
	if w.names[key] == "" {
		w.names[key] = w.Fresh(pkg, base)
	}
	return w.names[key]
}

func (f *finder) write() (*script.Program, error) {
	w := &writer{finder: f, Editor: f.Script.Edit(), names: map[nameKey]string{}, copies: map[*types.Func]string{}}
	var steps []*step
	hosts := map[*step]*host{}
	for _, g := range f.groups {
		for _, t := range g.tasks {
			w.name(g, t)
			if st := g.steps[t.at]; hosts[st] == nil {
				steps, hosts[st] = append(steps, st), g.host
			}
		}
		w.start(g)
	}
	for _, st := range steps {
		w.join(hosts[st].pkg, st)
	}
	for _, n := range slices.SortedFunc(maps.Keys(f.polls), func(a, b ast.Node) int { return cmp.Compare(a.Pos(), b.Pos()) }) {
		if decl, ok := n.(*ast.FuncDecl); ok {
			pkg, _ := f.Script.FileOf(decl.Pos())
			fn := pkg.Info.Defs[decl.Name].(*types.Func)
			w.Insert(decl.End(), fmt.Sprintf("\n\n// %s is %s for a task, which may have to give up.\n%s", w.copyOf(pkg, fn), fn.Name(), w.polled(pkg, decl)))
		}
	}
	return w.Apply()
}

func (w *writer) copyOf(pkg *script.Package, fn *types.Func) string {
	if w.copies[fn] == "" {
		w.copies[fn] = w.Fresh(pkg, fn.Name()+"Polled")
	}
	return w.copies[fn]
}

// baseOf returns the word that a unit's names are made from.
func baseOf(u *unit) string {
	if u.call == nil {
		return u.task.results[0].Name
	}
	if id := calledName(u.syntax.(*ast.CallExpr)); id != nil {
		return id.Name
	}
	return "call"
}

func (w *writer) name(g *group, t *task) {
	base := baseOf(t.unit)
	t.names = taskNames{record: w.Fresh(g.pkg, base+"Task"), pointer: w.Fresh(g.pkg, base+"Ahead"), local: w.Fresh(g.pkg, base+"Run")}
	for _, v := range t.results {
		if t.call != nil {
			t.names.results = append(t.names.results, w.Fresh(g.pkg, base+"Result"))
		} else {
			t.names.results = append(t.names.results, v.Name)
		}
	}
}

// start writes the code that starts a group, and stops it wherever the script may leave before it has joined all.
func (w *writer) start(g *group) {
	pos := g.steps[g.start].syntax.Pos()
	stage, field := w.Import(pos, stagePath), w.shared(g.pkg, "task")
	site, set := w.Fresh(g.pkg, "taskSite"), w.Fresh(g.pkg, "tasks")
	w.Append(g.pkg, sitesFile, fmt.Sprintf("// %s remembers whether the tasks that start at line %d pay.\nvar %s %s.Site\n",
		site, w.Script.Fset.Position(pos).Line, site, w.ImportIn(g.pkg, sitesFile, stagePath)))
	var b strings.Builder
	var inputs []string
	last := g.start
	for _, t := range g.tasks {
		var fields string
		for i, v := range t.results {
			fields += fmt.Sprintf("%s %s\n", t.names.results[i], w.Type(pos, v.Typ))
		}
		fmt.Fprintf(&b, "type %s struct {\n%s *%s.Task\n%s}\nvar %s *%[1]s\n", t.names.record, field, stage, fields, t.names.pointer)
		if t.call != nil {
			fmt.Fprintf(&b, "var %s", strings.ReplaceAll(strings.TrimSuffix(fields, "\n"), "\n", "\nvar ")+"\n")
		}
		last = max(last, t.at)
	}
	fmt.Fprintf(&b, "%s := %s.Begin()\nif %[1]s != nil {\n", set, site)
	if slices.ContainsFunc(g.tasks, func(t *task) bool { return t.watched }) || slices.ContainsFunc(g.frames, w.inTask) {
		fmt.Fprintf(&b, "defer %s.Stop()\n", set)
	}
	for _, t := range g.tasks {
		fmt.Fprintf(&b, "%s := &%s{}\n%s = %[1]s\n", t.names.local, t.names.record, t.names.pointer)
		inputs = inputs[:0]
		for _, v := range t.inputs {
			if !v.Cell {
				inputs = append(inputs, v.Name)
			}
		}
		launch := fmt.Sprintf("%s.%s = %s.Go(%q, func(%s %s.Poll) {\n%s}", t.names.local, field, set, t.name, w.shared(g.pkg, "poll"), stage, w.body(g, t))
		for _, f := range t.prelude {
			if f.after != nil {
				launch += ", " + f.after.names.local + "." + field
			}
		}
		if launch += ")\n"; len(inputs) > 0 {
			launch = fmt.Sprintf("{\n%s := %[1]s\n%s}\n", strings.Join(inputs, ", "), launch)
		}
		b.WriteString(launch)
	}
	w.Insert(pos, b.String()+"}\n")
	for _, st := range g.steps[g.start:last] {
		for _, jump := range g.leaves(st.stmts) {
			w.Insert(jump.Node.Pos(), set+".Stop()\n")
		}
	}
}

// body returns the statements that a task runs.
func (w *writer) body(g *group, t *task) string {
	var b strings.Builder
	var declared []*ir.Var
	read := slices.Concat(variables(t.stmts, uses), t.results)
	for _, f := range t.prelude {
		if f.after == nil {
			fmt.Fprintln(&b, w.polled(g.pkg, f.syntax))
			read = append(read, variables(f.stmts, uses)...)
		}
		for i, from := range f.from {
			op := ":="
			if slices.Contains(declared, f.gives[i]) {
				op = "="
			}
			fmt.Fprintf(&b, "%s %s %s.%s\n", f.gives[i].Name, op, f.after.names.local, f.after.names.results[from])
		}
		declared = append(declared, f.declares()...)
	}
	for _, v := range slices.Concat(t.inputs, declared) {
		if !slices.Contains(read, v) && len(t.prelude) > 0 {
			fmt.Fprintf(&b, "_ = %s\n", v.Name)
		}
	}
	if t.call != nil {
		fmt.Fprintf(&b, "%s = %s\n", t.fieldsOf(t.names.local), w.polled(g.pkg, t.syntax))
	} else {
		fmt.Fprintf(&b, "%s\n%s = %s\n", w.polled(g.pkg, t.syntax), t.fieldsOf(t.names.local), strings.Join(t.names.results, ", "))
	}
	return b.String()
}

func (t *task) fieldsOf(pointer string) string {
	return pointer + "." + strings.Join(t.names.results, ", "+pointer+".")
}

// join makes a step take its tasks' results. The calls before a task in the same step are lifted out with it, in order.
func (w *writer) join(pkg *script.Package, st *step) {
	units := st.units
	for units[len(units)-1].task == nil {
		units = units[:len(units)-1]
	}
	for _, u := range units {
		t := u.task
		if t == nil {
			var names []string
			for range u.call.Dst {
				names = append(names, w.Fresh(pkg, baseOf(u)+"Result"))
			}
			w.Insert(st.syntax.Pos(), fmt.Sprintf("%s := %s\n", strings.Join(names, ", "), w.Script.Source(u.syntax)))
			w.Replace(u.syntax.Pos(), u.syntax.End(), strings.Join(names, ", "))
			continue
		}
		results := strings.Join(t.names.results, ", ")
		w.Insert(st.syntax.Pos(), fmt.Sprintf("if %s != nil && %[1]s.%s.Wait() {\n%s = %s\n} else {\n",
			t.names.pointer, w.shared(pkg, "task"), results, t.fieldsOf(t.names.pointer)))
		if u.call == nil {
			w.Insert(st.syntax.End(), "\n}")
			continue
		}
		w.Insert(st.syntax.Pos(), fmt.Sprintf("%s = %s\n}\n", results, w.Script.Source(u.syntax)))
		w.Replace(u.syntax.Pos(), u.syntax.End(), results)
	}
}

// polled returns the text of n with the changes that let a task give up.
func (w *writer) polled(pkg *script.Package, n ast.Node) string {
	type edit struct {
		pos, end token.Pos
		text     string
	}
	var edits []edit
	insert := func(pos token.Pos, text string) { edits = append(edits, edit{pos, pos, text}) }
	poll, stage := w.shared(pkg, "poll"), w.Import(n.Pos(), stagePath)
	ast.Inspect(n, func(n ast.Node) bool {
		c, changed := w.polls[n]
		if _, literal := n.(*ast.FuncLit); literal || !changed {
			return !literal
		}
		switch n := n.(type) {
		case *ast.ForStmt:
			insert(n.Body.Lbrace+1, "\n"+poll+".Check();")
		case *ast.RangeStmt:
			insert(n.Body.Lbrace+1, "\n"+poll+".Check();")
		case *ast.FuncDecl:
			edits = append(edits, edit{n.Name.Pos(), n.Name.End(), w.copyOf(pkg, pkg.Info.Defs[n.Name].(*types.Func))})
			if insert(n.Type.Params.Opening+1, poll+" "+stage+".Poll, "); c.kind == deepen {
				insert(n.Body.Lbrace+1, fmt.Sprintf("\n%s = %[1]s.Deeper();", poll))
			}
		case *ast.CallExpr:
			if c.kind == afford {
				size := n.Args[len(n.Args)-1]
				insert(size.Pos(), stage+".Affordable(int64(")
				insert(size.End(), fmt.Sprintf("), %d)", c.size))
			} else {
				edits = append(edits, edit{calledName(n).Pos(), calledName(n).End(), w.copyOf(pkg, c.callee)})
				insert(n.Lparen+1, poll+", ")
			}
		}
		return true
	})
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.pos, b.pos) })
	text, at := w.Script.Directive(n.Pos()), n.Pos()
	for _, e := range edits {
		text, at = text+w.Script.Text(at, e.pos)+e.text+w.Script.Directive(e.end), e.end
	}
	return text + w.Script.Text(at, n.End()) + script.Generated
}
