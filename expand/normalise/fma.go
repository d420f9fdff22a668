package normalise

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// findDoubts follows each float product to the sums that it reaches.
//
// Some Go compilers round x*y+z once, even across statements and inlined calls. A product that goes straight to a sum
// in one function is always fused, so expansion keeps the two together. One that meets another value at a join is never
// fused, so it is rounded here, before a declined branch can remove the join. Every other path is a doubt.
func (b *builder) findDoubts() *iteration.Refusal {
	for _, f := range b.Loop.Frames {
		if analysis.MayInline(f.Func) && (b.Program.ReturnsProduct(f) || b.Program.ReceivesProduct(f)) {
			b.object(&iteration.Refusal{Reason: "a float product crosses the boundary of its function, and its rounding depends on whether Go inlines that"})
		}
	}
	for _, s := range b.Graph.Stmts {
		if b.IsProduct(s) {
			for _, v := range s.Dst {
				(&trail{b, s, map[*ir.Var]bool{}}).follow(v, direct)
			}
		}
	}
	for original, v := range b.copier.Vars {
		if b.Inputs[v] != nil && len(b.Graph.Defs[v]) == 0 && slices.ContainsFunc(b.Loop.Frames, func(f *pointsto.Frame) bool {
			return b.Program.MayHoldProduct(f, original)
		}) {
			(&trail{b, nil, map[*ir.Var]bool{}}).follow(v, winding)
		}
	}
	b.Analyze()
	return nil
}

// A route says how a product has come to a register.
type route int

const (
	direct  route = iota // through registers of one function that have no other definition
	plain                // through registers of one function
	winding              // through memory, a struct or another function
)

type trail struct {
	*builder
	product *ir.Stmt
	seen    map[*ir.Var]bool
}

func (t *trail) follow(v *ir.Var, r route) {
	if t.seen[v] || !ir.Holds(v.Typ, ir.IsFloat) {
		return
	}
	t.seen[v] = true
	for _, use := range t.Graph.Uses[v] {
		t.step(use, r)
	}
}

func (t *trail) step(use *ir.Stmt, r route) {
	if t.product != nil && use.From != t.product.From {
		r = winding
	}
	switch {
	case t.IsSum(use) && r != direct:
		t.Doubts = append(t.Doubts, iteration.Doubt{Product: t.product, Sum: use, Plain: r == plain})
	case use.Op == ir.Copy && (t.Outer(use.Dst[0]) || t.Graph.Def(use.Dst[0]) == nil):
		t.join(use, r)
	case use.Op == ir.Copy || use.Op == ir.Unary:
		t.follow(use.Dst[0], r)
	case use.Op == ir.Store && use.Place.Kind != ir.Local || use.Op == ir.Update || use.Op == ir.New:
		written := t.Effects(use).Writes
		if use.Op == ir.New {
			written = pointsto.Accesses(t.PointsTo(use.Dst[0]))
		}
		for _, s := range t.Graph.Stmts {
			if t.Points.Overlaps(written, t.Effects(s).Reads) && t.Graph.Reaches(use, s, nil) && (s.Op == ir.Lookup) == (use.Op == ir.Update) {
				t.readBack(s)
			}
		}
	case analysis.Carries(use) && use.Op != ir.Call:
		for _, w := range use.Defs() {
			t.follow(w, winding)
		}
	}
}

func (t *trail) readBack(s *ir.Stmt) {
	if s.Op == ir.Call && t.IsSum(s) {
		t.Doubts = append(t.Doubts, iteration.Doubt{Product: t.product, Sum: s})
	} else if s.Op == ir.Load || s.Op == ir.Lookup {
		t.follow(s.Dst[0], winding)
	}
}

// join handles a copy to a register that has other definitions too.
func (t *trail) join(copied *ir.Stmt, r route) {
	v := copied.Dst[0]
	var alone []*ir.Stmt // the uses that no other definition reaches
	for _, use := range t.Graph.Uses[v] {
		others := slices.DeleteFunc(slices.Clone(t.Graph.Defs[v]), func(s *ir.Stmt) bool { return s == copied })
		if t.Outer(v) {
			others = append(others, t.Graph.Entry)
		}
		if t.Graph.Reaches(copied, use, nil) && !slices.ContainsFunc(others, func(d *ir.Stmt) bool { return t.Graph.Reaches(d, use, copied) }) {
			alone = append(alone, use)
		}
	}
	if len(alone) == 0 && ir.IsFloat(v.Typ) {
		copied.Op = ir.Convert
		return
	}
	if !t.seen[v] {
		t.seen[v] = true
		for _, use := range t.Graph.Uses[v] {
			if slices.Contains(alone, use) {
				t.step(use, max(r, plain))
			} else if t.Graph.Reaches(copied, use, nil) {
				t.step(use, winding)
			}
		}
	}
}
