package distribute

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// tasks lets other ranks run the script's tasks. A guest has a copy of the task's function, with variables of its own
// in place of those that the function captures:
//
//	fitRun.task = tasks.Go("fit", func(poll stage.Poll) { fitRun.result = fit(data) })
//	fitRun.task = tasks.GoAbroad(stage.Errand{"task 1", {&data}, {&fitRun.result}}, "fit", func(poll stage.Poll) { ... })
func (w *writer) tasks() {
	seen := map[ast.Node]bool{}
	for _, fn := range w.facts.Functions() {
		for s := range ir.All(fn.Body) {
			if library.RoleOf(s) == library.Task && !seen[s.Node] {
				seen[s.Node] = true
				w.task(s.Node.(*ast.CallExpr), w.facts.Graph(fn).Def(s.Args[2]).Func, len(seen))
			}
		}
	}
}

// A capture is what a task's function uses of the function around it.
type capture struct {
	in, out      []string // addresses
	declarations string
}

// task judges one. Several may run on a rank at once, so like a job's function it cannot be given package-level variables.
func (w *writer) task(call *ast.CallExpr, fn *ir.Func, number int) {
	literal := fn.Syntax.(*ast.FuncLit)
	c := w.cargo(call.Pos())
	if c.Add(fn); len(c.Globals) > 0 {
		c.Refuse(token.NoPos, "it uses the package-level variable %s", c.Globals[0].Name())
	}
	captured := w.capture(c, literal)
	// The script's own statement is the function's last, or the last but one.
	note := plan.Note{Pos: w.program.Fset.Position(w.lastWritten(literal)), Text: "this task may run on any rank"}
	if c.Obstacle != "" {
		note.Text = "this task runs on rank 0: " + c.Obstacle
	} else {
		stage := c.Import(library.Runtime + "stage")
		errand := fmt.Sprintf("%s.Errand{Guest: \"task %d\", In: []interface{}{%s}, Out: []interface{}{%s}}",
			stage, number, strings.Join(append(captured.in, c.Values()...), ", "), strings.Join(captured.out, ", "))
		w.Replace(call.Fun.(*ast.SelectorExpr).Sel.Pos(), call.Lparen+1, "GoAbroad("+errand+", ")
		w.guest(c, call.Pos(), "task", "run a task", fmt.Sprintf("%sreturn %s.HostTask(%s, %s)\n", captured.declarations, stage, errand, w.program.Source(literal)))
	}
	w.plan.Notes = append(w.plan.Notes, note)
}

// lastWritten returns the start of the last of the script's own statements or calls in a task's function.
func (w *writer) lastWritten(literal *ast.FuncLit) token.Pos {
	for _, s := range slices.Backward(literal.Body.List) {
		for n := range ast.Preorder(s) {
			if w.program.IsWritten(n.Pos()) {
				return n.Pos()
			}
		}
	}
	return literal.Pos()
}

func (w *writer) capture(c Cargo, literal *ast.FuncLit) (captured capture) {
	pkg, file := w.program.FileOf(literal.Pos())
	// The function ends by putting its results in its own record. From other tasks' records it takes some of theirs.
	own := literal.Body.List[len(literal.Body.List)-1].(*ast.AssignStmt).Lhs[0].(*ast.SelectorExpr).X.(*ast.Ident).Name
	declare := func(name string, t types.Type) string {
		if c.Copies("it needs "+name, t, token.NoPos); !c.nameable(t) {
			c.Refuse(token.NoPos, "the type of %s is declared in a function", name)
			return ""
		}
		return name + " " + c.write(t)
	}
	seen := map[types.Object]bool{}
	for n := range ast.Preorder(literal) {
		id, _ := n.(*ast.Ident)
		object := pkg.Info.Uses[id]
		if object == nil || seen[object] || !isLocal(object) || literal.Pos() <= object.Pos() && object.Pos() < literal.End() {
			continue
		}
		seen[object] = true
		record := recordOf(object.Type())
		switch k, isConstant := object.(*types.Const); {
		case hidesType(pkg.Info.Scopes[file.Syntax], id.Name):
			c.Refuse(token.NoPos, "%s is also the name of a type or a package", id.Name)
		case isConstant && exactText(k) != "" && ir.Is(k.Type(), types.IsUntyped):
			captured.declarations += fmt.Sprintf("const %s = %s\n", id.Name, exactText(k))
		case isConstant && exactText(k) != "":
			captured.declarations += fmt.Sprintf("const %s = %s\n", declare(id.Name, k.Type()), exactText(k))
		case !isVariable(object):
			c.Refuse(token.NoPos, "it uses %s, which is declared in a function", id.Name)
		case record == nil:
			captured.in, captured.declarations = append(captured.in, "&"+id.Name), captured.declarations+"var "+declare(id.Name, object.Type())+"\n"
		default:
			fields, list := "", &captured.in
			if id.Name == own {
				list = &captured.out
			}
			for _, f := range slices.Collect(record.Fields())[1:] {
				*list, fields = append(*list, "&"+id.Name+"."+f.Name()), fields+declare(f.Name(), f.Type())+"\n"
			}
			captured.declarations += fmt.Sprintf("var %s struct {\n%s}\n", id.Name, fields)
		}
	}
	return captured
}

// isLocal reports whether an object is declared in a function. Fields and methods have no scope, and an import has a file's.
func isLocal(object types.Object) bool {
	_, imported := object.(*types.PkgName)
	return !imported && object.Pkg() != nil && object.Parent() != nil && object.Parent() != object.Pkg().Scope()
}

func isVariable(object types.Object) bool {
	_, ok := object.(*types.Var)
	return ok
}

// hidesType reports whether a variable of that name could hide what the declaration of another needs.
func hidesType(file *types.Scope, name string) bool {
	switch _, found := file.LookupParent(name, token.NoPos); found.(type) {
	case *types.TypeName, *types.PkgName:
		return true
	}
	return false
}

// exactText spells the value of a constant so that it is of the same kind, or returns "".
func exactText(k *types.Const) string {
	switch v := k.Val(); {
	case k.Type() == types.Typ[types.UntypedRune] || ir.Is(k.Type(), types.IsComplex):
		return ""
	case !ir.IsFloat(k.Type()):
		return v.ExactString()
	case constant.Num(v).Kind() == constant.Int:
		return constant.Num(v).ExactString() + ".0 / " + constant.Denom(v).ExactString()
	}
	return ""
}

// recordOf returns the struct that holds a task and then its results, if t points to one.
func recordOf(t types.Type) *types.Struct {
	if pointer, ok := t.(*types.Pointer); ok {
		record, _ := pointer.Elem().Underlying().(*types.Struct)
		if record != nil && record.NumFields() > 0 {
			if first := ir.NamedOf(record.Field(0).Type()); first != nil && library.InRuntime(first.Obj()) && first.Obj().Name() == "Task" {
				return record
			}
		}
	}
	return nil
}
