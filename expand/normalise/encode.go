package normalise

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// splitEncodes divides each call that encodes a row's value to a stream into the encoding, which can be prepared,
// and the one Write that it makes. The encoder's options are read once, so the loop must set none.
func (b *builder) splitEncodes() *iteration.Refusal {
	if !slices.ContainsFunc(b.Graph.Stmts, b.encodesRow) || b.Beside != nil || b.mayReformat() {
		return nil
	}
	formatOf := b.lookup(library.FormatOf).(*types.Func)
	formatType := formatOf.Signature().Results().At(0).Type()
	method, _, _ := types.LookupFieldOrMethod(formatType, false, nil, library.EncodeMethod)
	encode := method.(*types.Func)
	var aheads []*ir.Stmt
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		if !b.encodesRow(s) {
			return []*ir.Stmt{s}
		}
		format := s.Derive(ir.Call, &ir.Var{Name: "format", Typ: formatType}, s.Args[0])
		format.Callee = &ir.FuncRef{Object: formatOf, Typ: formatOf.Signature()}
		ahead := s.Derive(ir.Call, &ir.Var{Name: "line", Typ: encode.Signature().Results().At(0).Type()}, format.Dst[0], s.Args[1])
		ahead.Callee, ahead.Node = &ir.FuncRef{Object: encode, Typ: encode.Signature()}, s.Node
		box := s.Derive(ir.Convert, &ir.Var{Typ: s.Args[1].Type()}, ahead.Dst[0])
		box.Implicit, s.Args[1], aheads = true, box.Dst[0], append(aheads, format, ahead, box)
		return []*ir.Stmt{format, ahead, box, s}
	})
	b.Analyze()
	b.Bind()
	// An encoding that cannot be prepared after all is put back, since only prepare may panic for a value that has none.
	for split := range slices.Chunk(aheads, 3) {
		format, ahead, box := split[0], split[1], split[2]
		if b.Stmts[ahead] == iteration.State {
			*box = *box.Derive(ir.Copy, box.Dst[0], ahead.Args[1])
			b.Body = ir.Delete(b.Body, func(s *ir.Stmt) bool { return s == format || s == ahead })
		}
	}
	b.Tidy()
	b.Bind()
	b.Encodes = ir.Any(b.Body, func(s *ir.Stmt) bool { return library.RoleOf(s) == library.EncodeAhead })
	return nil
}

func (b *builder) encodesRow(s *ir.Stmt) bool {
	return library.RoleOf(s) == library.Encode && s.Mode == ir.Now && b.TimeOf(s.Args[0]) == iteration.Fixed &&
		b.TimeOf(s.Args[1]) == iteration.Row && !b.inStateLoop(s)
}

// mayReformat reports whether the loop may set the options of an encoder that it uses.
func (b *builder) mayReformat() bool {
	return slices.ContainsFunc(b.a.Calling(library.SetFormat), func(site pointsto.Site) bool { return b.Loop.Holds(b.Program, site) }) ||
		slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool {
			return b.encodesRow(s) && slices.ContainsFunc(b.PointsTo(s.Args[0]), b.Points.Given)
		})
}
