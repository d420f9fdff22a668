package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// keepProducts makes the commit compute for itself each float product that it adds, so that Go fuses the two or not
// just as it does in the script.
func (e *expander) keepProducts() {
	twins := map[*ir.Stmt]*ir.Stmt{}
	moved := false
	var twin func(v ir.Value) *ir.Var
	twin = func(v ir.Value) *ir.Var {
		def := e.Graph.Def(v)
		if def == nil || e.committed(def) {
			return nil
		}
		if twins[def] == nil {
			t := def.Shallow()
			if def.Op == ir.Copy || def.Op == ir.Unary {
				operand := twin(def.Args[0])
				if operand == nil {
					return nil
				}
				t.Args[0] = operand
			} else if !e.IsProduct(def) {
				return nil
			} else if len(e.Effects(def).Writes) > 0 { // It must not run twice, so only the commit runs it.
				e.Sunk[def], moved = true, true
				return nil
			}
			for i, dst := range def.Dst {
				t.Dst[i] = &ir.Var{Name: dst.Name, Typ: dst.Typ}
			}
			twins[def], e.Sunk[t], e.safe[t] = t, true, true
		}
		return twins[def].Dst[slices.Index(def.Dst, v.(*ir.Var))]
	}
	var feedsSum func(s *ir.Stmt, depth int) bool
	feedsSum = func(s *ir.Stmt, depth int) bool {
		return e.IsSum(s) || depth < 8 && analysis.Carries(s) && slices.ContainsFunc(s.Defs(), func(v *ir.Var) bool {
			return slices.ContainsFunc(e.Graph.Uses[v], func(use *ir.Stmt) bool { return feedsSum(use, depth+1) })
		})
	}
	for _, s := range e.Graph.Stmts {
		if e.committed(s) && feedsSum(s, 0) {
			for _, operand := range s.Operands() {
				if v := twin(*operand); v != nil {
					*operand = v
				}
			}
		}
	}
	if len(twins) == 0 && !moved {
		return
	}
	e.Body = simplify.Unused(ir.Rewrite(e.Body, func(s *ir.Stmt) []*ir.Stmt {
		if twins[s] != nil {
			return []*ir.Stmt{s, twins[s]}
		}
		return []*ir.Stmt{s}
	}), e.Outer)
	e.Analyze()
	if e.Bind(); moved { // What has moved may add other products.
		e.keepProducts()
	}
}

// findFusion notes where the stage might round a product and a sum differently from the script.
func (e *expander) findFusion() {
	for _, doubt := range e.Doubts {
		if e.Graph.Has(doubt.Sum) && (!doubt.Plain || e.committed(doubt.Product) != e.committed(doubt.Sum)) {
			e.stage.Fuses = doubt.Sum.Pos
		}
	}
	// On amd64, whether a pair is fused also depends on which operands are loaded from memory, and a stage changes that.
	var product, sum bool
	for site := range e.Points.Sites() {
		if e.rewritten(site.Frame) {
			product = product || e.Program.IsProduct(site) && !slices.Contains(e.Squares, site.Stmt)
			sum = sum || site.Stmt.Op == ir.Binary && e.IsSum(site.Stmt)
		}
	}
	e.stage.MultipliesAndAdds = product && sum
}

// rewritten reports whether the float arithmetic of a frame is written anew, or may be inlined with new operands.
func (e *expander) rewritten(f *pointsto.Frame) bool {
	fn := f.Func
	if f == e.Points.Root || e.helperFor(fn) != nil || fn.Parent != nil && e.Program.Owns(fn.Package) && f.Caller.Frame != nil && e.rewritten(f.Caller.Frame) {
		return true
	}
	floats := func(t types.Type) bool { return ir.Holds(t, ir.IsFloat) }
	crosses := slices.ContainsFunc(fn.Results, floats) || slices.ContainsFunc(fn.Params, func(v *ir.Var) bool { return floats(v.Typ) })
	return crosses && analysis.MayInline(fn) && (f.Caller.Frame == nil || e.rewritten(f.Caller.Frame))
}
