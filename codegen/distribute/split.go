package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// splits finds the calls of chunk.Split, SplitParts and SplitEarly, which substitution has made of loops that fill groups.
func (w *writer) splits() {
	seen := map[ast.Node]bool{} // A generic function is lowered once for each instance.
	for _, fn := range w.facts.Functions() {
		for s := range ir.All(fn.Body) {
			ref, ok := s.Callee.(*ir.FuncRef)
			if !ok || !library.InRuntime(ref.Object) || ref.Object.Pkg().Name() != "chunk" || seen[s.Node] {
				continue
			}
			if name := ref.Object.Name(); name == "Split" || name == "SplitParts" || name == "SplitEarly" {
				if made := w.facts.Graph(fn).Def(s.Args[len(s.Args)-1]); made != nil && made.Op == ir.Closure {
					seen[s.Node] = true
					w.split(s.Node.(*ast.CallExpr), made.Func, name)
				}
			}
		}
	}
}

// split lets such a call run its function where the list's blocks lie.
func (w *writer) split(call *ast.CallExpr, fn *ir.Func, callee string) {
	pos, body := call.Pos(), fn.Syntax.(*ast.FuncLit)
	pkg, _ := w.program.FileOf(pos)
	at := w.program.Fset.Position(body.Body.List[0].Pos())
	say := func(text string) {
		for _, l := range w.plan.Loops {
			if l.Pos.Filename == at.Filename && l.Pos.Line == at.Line && !slices.Contains(l.Notes, text) {
				l.Notes = append(l.Notes, text)
			}
		}
	}
	r := w.cargo(pos)
	if fn.Generic {
		r.Refuse(token.NoPos, "it is in a generic function")
	}
	r.Add(fn)
	captured := r.captured(body)
	signature := pkg.Info.TypeOf(body).(*types.Signature)
	buckets := signature.Params().At(1).Type().(*types.Pointer).Elem().(*types.Named)
	if key := buckets.TypeArgs().At(0); !isSimple(key, false) {
		r.Refuse(body.Pos(), "its key, of type %s, holds more than numbers and strings", r.Spell(key))
	}
	for _, t := range []types.Type{buckets.TypeArgs().At(1), signature.Params().At(0).Type().(*types.Slice).Elem()} {
		if !isRow(t) {
			r.Refuse(body.Pos(), "%s holds more than numbers, strings, times and pointers to those", r.Spell(t))
		}
	}
	if callee == "SplitEarly" {
		// It outlives its session, so its values must need nothing of that, and be such as no rank refuses. Otherwise the rows wait for the loop.
		isComplex := func(v *types.Var) bool { return !isSimple(v.Type(), false) }
		if r.Obstacle == "" && !r.Zoned && !slices.ContainsFunc(slices.Concat(captured, r.Globals), isComplex) {
			w.splitEarly(r, call, at, captured)
		}
		return
	}
	groups := pkg.Info.TypeOf(call.Args[0])
	if !r.nameable(groups) {
		r.Refuse(body.Pos(), "its types are declared inside a function")
	}
	if r.Obstacle != "" {
		say(onRankZero + r.Obstacle)
		return
	}
	if callee == "SplitParts" {
		say("runs on all ranks; each file's groups stay on the rank that read it")
	} else {
		say("runs on all ranks; the groups are shuffled between them")
	}

	declarations, values := w.sendAbroad(r, call, at, "split", captured)
	w.guest(r, pos, "split", "split the rows that they hold", fmt.Sprintf("%sreturn %s.HostSplit((%s)(nil), %s, %s)\n",
		declarations, r.Import(library.Runtime+"chunk"), r.write(groups), values, w.program.Source(body)))
}

func (w *writer) splitEarly(r Cargo, call *ast.CallExpr, at token.Position, captured []*types.Var) {
	pkg, _ := w.program.FileOf(call.Pos())
	var arguments []string
	for t := range pkg.Info.Instances[calleeOf(call)].TypeArgs.Types() {
		if !r.nameable(t) {
			return
		}
		arguments = append(arguments, r.write(t))
	}
	declarations, values := w.sendAbroad(r, call, at, "early", captured)
	w.guest(r, call.Pos(), "early", "split rows as they read them", fmt.Sprintf("%sreturn %s.HostEarly[%s](%s, %s)\n",
		declarations, r.Import(library.Runtime+"chunk"), strings.Join(arguments, ", "), values, w.program.Source(call.Args[0])))
}

// calleeOf returns the name in a call of the runtime.
func calleeOf(call *ast.CallExpr) *ast.Ident {
	if instance, ok := call.Fun.(*ast.IndexListExpr); ok {
		return instance.X.(*ast.SelectorExpr).Sel
	}
	return call.Fun.(*ast.SelectorExpr).Sel
}

// sendAbroad makes a call of the runtime's F one of FAbroad, whose first arguments are a guest's name, after a position, and the values
// that it needs. It returns those arguments, and the declarations that the guest must have for them.
func (w *writer) sendAbroad(r Cargo, call *ast.CallExpr, at token.Position, base string, captured []*types.Var) (declarations, values string) {
	pkg, file := w.program.FileOf(call.Pos())
	name := fmt.Sprintf("%s:%d", at.Filename, at.Line)
	if base == "early" { // The loop itself has that position.
		name += " early"
	}
	for w.names[name] {
		name += "'"
	}
	w.names[name] = true
	var locals []string
	for _, v := range captured {
		locals = append(locals, "&"+v.Name())
		declarations += fmt.Sprintf("var %s %s\n", v.Name(), r.write(v.Type()))
	}
	// The script's locals may hide package-level variables, so those are named apart.
	list := w.Fresh(pkg, base+"Values")
	w.declare(file, fmt.Sprintf("// %s lists what the other ranks are given copies of.\nfunc %[1]s(locals ...interface{}) []interface{} {\nreturn append(locals, []interface{}{%s}...)\n}",
		list, strings.Join(r.Values(), ", ")))
	values = fmt.Sprintf("%q, %s(%s)", name, list, strings.Join(locals, ", "))
	w.Insert(calleeOf(call).End(), "Abroad")
	w.Insert(call.Lparen+1, values+", ")
	return declarations, values
}

// captured returns the local variables that a function literal uses.
func (r Cargo) captured(body *ast.FuncLit) (vars []*types.Var) {
	ast.Inspect(body, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		o := r.Facts.Package(r.Home).Info.Uses[id]
		if _, imported := o.(*types.PkgName); o == nil || imported || o.Pkg() == nil || o.Parent() == nil ||
			o.Parent() == o.Pkg().Scope() || body.Pos() <= o.Pos() && o.Pos() < body.End() {
			return true
		}
		if v, ok := o.(*types.Var); !ok || !r.nameable(v.Type()) {
			r.Refuse(id.Pos(), "%s, or its type, is declared inside a function", o.Name())
		} else if !slices.Contains(vars, v) {
			vars = append(vars, v)
			r.Copies("it reads "+v.Name(), v.Type(), id.Pos())
		}
		return true
	})
	return vars
}
