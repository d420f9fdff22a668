package normalise

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// splitPrints divides each print of row values into formatting, which can be prepared, and the one Write that it makes.
func (b *builder) splitPrints() *iteration.Refusal {
	changed := false
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		role := library.RoleOf(s)
		if role != library.Print && role != library.Fprint || s.Mode != ir.Now {
			return []*ir.Stmt{s}
		}
		args := s.Args
		if role == library.Fprint {
			args = args[1:]
		}
		if slices.ContainsFunc(args, func(v ir.Value) bool { return b.TimeOf(v) == iteration.State }) || b.inStateLoop(s) {
			return []*ir.Stmt{s}
		}
		changed = true
		return b.splitPrint(s, args)
	})
	if changed {
		b.Tidy()
		b.forward()
		b.Bind()
	}
	return nil
}

func (b *builder) inStateLoop(s *ir.Stmt) bool {
	loop := b.Graph.LoopOf(s)
	return loop != nil && b.Stmts[loop] == iteration.State
}

func (b *builder) splitPrint(s *ir.Stmt, args []ir.Value) []*ir.Stmt {
	appender := b.lookup(library.Appender(s.Callee.(*ir.FuncRef).Object)).(*types.Func)
	format := s.Derive(ir.Row, &ir.Var{Name: "line", Typ: types.NewSlice(types.Universe.Lookup("byte").Type())}, args...)
	format.RowOp, format.Spread, format.Callee = ir.RowFormat, s.Spread, ir.RefTo(appender)
	out := []*ir.Stmt{format}
	var writer ir.Value
	if len(args) < len(s.Args) {
		writer = s.Args[0]
		if def := b.Graph.Def(writer); def != nil && def.Implicit && b.libraryPointer(def.Args[0]) {
			out = append(out, s.Derive(ir.Copy, &ir.Var{Typ: def.Args[0].Type()}, def.Args[0]))
			writer = out[1].Dst[0]
		}
	} else {
		stdout := b.lookup(library.Stdout).(*types.Var)
		load := s.Derive(ir.Load, &ir.Var{Name: "stdout", Typ: stdout.Type()})
		load.Place = &ir.Place{Kind: ir.Deref, Root: b.Program.Global(stdout), Typ: stdout.Type()}
		writer, out = load.Dst[0], append(out, load)
	}
	write := s.Derive(ir.Call, nil, writer, format.Dst[0])
	write.Dst, write.Node = s.Dst, s.Node
	object, _, _ := types.LookupFieldOrMethod(writer.Type(), false, nil, library.Write)
	if method := object.(*types.Func); types.IsInterface(writer.Type()) {
		write.Method = method
	} else {
		write.Callee = ir.RefTo(method)
	}
	return append(out, write)
}

// libraryPointer reports whether v points to a library's type that the table describes, and is still what was converted.
func (b *builder) libraryPointer(value ir.Value) bool {
	v, ok := value.(*ir.Var)
	if !ok || len(b.Graph.Defs[v]) > 1 || b.TimeOf(v) == iteration.State && b.Outer(v) || types.IsInterface(v.Typ) {
		return false
	}
	method, path, _ := types.LookupFieldOrMethod(v.Typ, false, nil, library.Write)
	return len(path) == 1 && library.Describe(method.(*types.Func), "") != nil
}
