package iteration

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// Cloning returns the fix of copying the bytes that a call gives, or nil if the user did not write one.
func (c *Iteration) Cloning(s *ir.Stmt) *plan.Fix {
	call, ok := s.Node.(*ast.CallExpr)
	if pkg, _ := c.Program.Script.FileOf(s.Pos); !ok || pkg == nil || !ir.IsSlice(pkg.Info.TypeOf(call)) {
		return nil
	}
	return &plan.Fix{Clone: c.Program.Script.Spell(call), At: c.Program.Script.Place(call.Pos())}
}

// vouching returns the fix of declaring a call's function pure, or nil unless the call looks as if it were there for its
// result alone. To vouch for a logger, a client, a generator or a clock would change the result.
func (b *binder) vouching(call pointsto.Site) *plan.Fix {
	s, flow := call.Stmt, b.Graph
	ref, named := s.Callee.(*ir.FuncRef)
	if !named || s.Op != ir.Call || library.KnownToAct(call.WhyOpaque()) {
		return nil
	} else if call.Frame != b.Points.Root {
		flow = b.Program.Graph(call.Frame.Func)
	}
	live := func(t types.Type) bool {
		return ir.IsFunc(t) || ir.IsChan(t) || ir.IsPointer(t) || types.IsInterface(t)
	}
	results := slices.DeleteFunc(slices.Clone(s.Dst), func(v *ir.Var) bool { return ir.IsError(v.Typ) })
	mayChange := call.WhyOpaque() != "" || len(call.Frame.Analysis.Effects(call).Writes) > 0
	switch {
	case len(s.Uses()) == 0,
		!slices.ContainsFunc(results, func(v *ir.Var) bool { return len(flow.Uses[v]) > 0 }),
		slices.ContainsFunc(results, func(v *ir.Var) bool { return ir.Holds(v.Typ, live) }),
		mayChange && slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool { return ir.Holds(v.Typ, ir.IsReference) }):
		return nil
	}
	return &plan.Fix{Pure: library.Spell(ref.Object)}
}
