package normalise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// declineUndecoded makes a failure to decode decline the row, in two cases.
//
// A decoder that is the source may be left anywhere by a failure.
//
// A target that serves every row keeps its old values where a row has none, so decoding into it must wait for the commit.
// But a row that sets every field which the program reads leaves nothing of the old ones. Prepare accepts only such rows:
//
//	err = json.Unmarshal(data, &e)        own = new Event; if (row unmarshal data, own, whole) != nil { decline }
//	counts[e.Action]++                    v = *own; e = v; err = nil; counts[v.Action]++
func (b *builder) declineUndecoded() *iteration.Refusal {
	if !slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool { return s.IsRow(ir.RowDecode, ir.RowFill) || library.Unmarshals(s) }) {
		return nil
	}
	b.Bind()
	before, continues, changed := b.Graph, b.continuing(), false
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		shared := b.sharedTarget(s)
		if shared == nil && !s.IsRow(ir.RowDecode, ir.RowFill) {
			return []*ir.Stmt{s}
		}
		changed = true
		errorType := s.Callee.(*ir.FuncRef).Typ.Results().At(0).Type()
		failure, results := &ir.Var{Name: "err", Typ: errorType}, s.Dst
		test := s.DeriveTest(failure, token.NEQ, ir.Zero(errorType))
		s.Dst = []*ir.Var{failure}
		out := []*ir.Stmt{s, test, test.DeriveIf(s.Derive(ir.Decline, nil))}
		if shared != nil {
			out = b.decodeAside(out, shared)
		}
		for _, err := range results {
			out = append(out, s.Derive(ir.Copy, err, ir.Zero(errorType)))
		}
		return out
	})
	if changed {
		b.Tidy()
		b.forward()
		b.noteDeclined(before, continues) // What follows a failure is gone, but the script's loop still runs it.
	}
	return nil
}

// sharedTarget returns the place into which s decodes each row, if that outlives the row and one row can overwrite it.
func (b *builder) sharedTarget(s *ir.Stmt) *ir.Place {
	if !s.IsRow(ir.RowDecode) && (!library.Unmarshals(s) || b.TimeOf(s.Args[0]) != iteration.Row) ||
		b.Beside != nil || b.Graph.LoopOf(s) != nil || b.Speculated(s) {
		return nil
	}
	pointer := analysis.Unboxed(b.Graph, s.Args[len(s.Args)-1])
	if _, isPointer := pointer.Type().(*types.Pointer); !isPointer || !b.a.Overwrites(ir.ElemOf(pointer.Type())) {
		return nil
	}
	place := &ir.Place{Kind: ir.Deref, Root: pointer, Typ: ir.ElemOf(pointer.Type())}
	if def := b.Graph.Def(pointer); def != nil && def.Op == ir.Addr {
		place = def.Shallow().Place
	}
	root, _ := place.Root.(*ir.Var)
	if root == nil || place.Kind != ir.Deref || !b.Outer(root) || root.Object == nil || b.TimeOf(root) != iteration.Fixed ||
		!place.ByFields() {
		return nil
	}
	if !root.Cell { // For a nil target the library returns an error.
		b.Settled = append(b.Settled, comparison(s, token.NEQ, root, ir.Zero(root.Typ)))
	}
	return place
}

// decodeAside gives the first of the statements a target of its own, which is copied to the shared one after the last.
func (b *builder) decodeAside(stmts []*ir.Stmt, shared *ir.Place) []*ir.Stmt {
	s := stmts[0]
	own := s.Derive(ir.New, &ir.Var{Name: shared.Root.(*ir.Var).Name, Typ: types.NewPointer(shared.Typ)}, ir.Zero(shared.Typ))
	if s.Op == ir.Call {
		s.Op, s.RowOp = ir.Row, ir.RowUnmarshal
	}
	s.Args[len(s.Args)-1], s.Decode = own.Dst[0], ir.DecodeNew|ir.DecodeWhole
	load := s.Derive(ir.Load, &ir.Var{Name: "decoded", Typ: shared.Typ})
	store := s.Derive(ir.Store, nil, load.Dst[0])
	load.Place, store.Place = &ir.Place{Kind: ir.Deref, Root: own.Dst[0], Typ: shared.Typ}, shared
	if call, ok := s.Node.(*ast.CallExpr); ok { // Reports name the store by its target.
		store.Node = call.Args[len(call.Args)-1]
		if address, ok := store.Node.(*ast.UnaryExpr); ok {
			store.Node = address.X
		}
		store.Source = store.Node
	}
	return slices.Concat([]*ir.Stmt{own}, stmts, []*ir.Stmt{load, store})
}
