package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// split lets a call of chunk.Split or chunk.SplitParts run where the list's blocks lie.
func (w *writer) split(pkg *script.Package, file *script.File, call *ast.CallExpr, parted bool) {
	body, ok := call.Args[len(call.Args)-1].(*ast.FuncLit)
	if !ok {
		return
	}
	at := w.program.Fset.Position(body.Body.List[0].Pos())
	say := func(text string) {
		w.report(text, func(l *plan.Loop) bool { return l.Pos.Filename == at.Filename && l.Pos.Line == at.Line })
	}
	r, groups := w.cargo(pkg), pkg.Info.TypeOf(call.Args[0])
	lowered := w.facts.Functions()
	if i := slices.IndexFunc(lowered, func(fn *ir.Func) bool { return fn.Syntax == body && !fn.Generic }); i >= 0 {
		r.Add(lowered[i])
	} else {
		r.Refuse(token.NoPos, "it is in a generic function")
	}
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
	if !r.nameable(groups) {
		r.Refuse(body.Pos(), "its types are declared inside a function")
	}
	if r.Obstacle != "" {
		say(onRankZero + r.Obstacle)
		return
	}
	if parted {
		say("runs on all ranks; each file's groups stay on the rank that read it")
	} else {
		say("runs on all ranks; the groups are shuffled between them")
	}

	pos, name := call.Pos(), fmt.Sprintf("%s:%d", at.Filename, at.Line)
	for w.names[name] {
		name += "'"
	}
	w.names[name] = true
	var locals []string
	var declarations string
	for _, v := range captured {
		locals = append(locals, "&"+v.Name())
		declarations += fmt.Sprintf("var %s %s\n", v.Name(), r.write(v.Type(), pos))
	}
	// The script's locals may hide package-level variables, so those are named apart.
	list, chunk := w.Fresh(pkg, "splitValues"), w.runtime(pos, "chunk")
	w.declare(file, fmt.Sprintf("// %s lists what the other ranks are given copies of.\nfunc %[1]s(locals ...interface{}) []interface{} {\nreturn append(locals, []interface{}{%s}...)\n}",
		list, strings.Join(r.shared(pos), ", ")))
	values := fmt.Sprintf("%q, %s(%s)", name, list, strings.Join(locals, ", "))
	w.guest(pkg, file, "split", "split the rows that they hold", fmt.Sprintf("%s%sreturn %s.HostSplit((%s)(nil), %s, %s)\n",
		r.prelude(pos), declarations, chunk, r.write(groups, pos), values, w.program.Source(body)))
	w.Replace(call.Fun.(*ast.SelectorExpr).Sel.End(), call.Lparen+1, "Abroad("+values+", ")
}

// captured returns the local variables that a function literal uses.
func (r cargo) captured(body *ast.FuncLit) (vars []*types.Var) {
	ast.Inspect(body, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		o := r.facts.Package(r.Home).Info.Uses[id]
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
