package partition

import (
	"go/constant"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// asSieve recognises a piece that acts only when the row's value x beats a record m, and then makes x the record:
//
//	if x > m { m = x; holder = name; ... }
//
// The record never gets worse, and after any entry it is no worse than that entry's x. So an entry that an earlier one of
// its segment beats does nothing, whatever the record was. Workers drop those, and the few others are committed in order.
func (e *expander) asSieve(p *piece) bool {
	for _, s := range p.stmts {
		for side := range 2 {
			if comparesOrder(s) && e.sieveBy(p, s, s.Args[side], e.termOf(s.Args[1-side])) {
				return true
			}
		}
	}
	return false
}

func comparesOrder(s *ir.Stmt) bool { return analysis.Comparison(s) != token.ILLEGAL }

// sieveBy tries the value and the record that a piece's first test compares.
func (e *expander) sieveBy(p *piece, first *ir.Stmt, x ir.Value, record term) bool {
	if !e.isState(record) || !e.settledBy(x, first) || !e.onlyAfter(p.entry, first) {
		return false
	}
	sides := map[*ir.Stmt]int{} // of x, in each test
	var readers []*ir.Stmt
	for _, s := range p.stmts {
		if side := slices.Index(s.Args, x); comparesOrder(s) && side >= 0 && e.termOf(s.Args[1-side]).same(record) {
			sides[s], readers = side, append(append(readers, s), e.termOf(s.Args[1-side]).loads...)
		}
	}
	w := e.soleWriter(p, readers)
	if w == nil {
		return false
	}
	if value, ok := e.assigns(w, record); !ok || !value.same(e.termOf(x)) || !e.holdsStill(value) || !e.holdsStill(e.termOf(x)) ||
		!e.keyReady(value.root, first) {
		return false
	}
	// Given gives the tests' outcomes if x stands to the record as order does to 0. No order holds for a NaN.
	given := func(order constant.Value) map[*ir.Stmt]bool {
		outcomes := map[*ir.Stmt]bool{}
		for s, side := range sides {
			operands := [2]constant.Value{order, constant.MakeInt64(0)}
			tok := analysis.Comparison(s)
			outcomes[s] = constant.Compare(operands[side], tok, operands[1-side]) || order.Kind() == constant.Unknown && tok == token.NEQ
		}
		return outcomes
	}
	if ir.IsFloat(x.Type()) && !e.idleIf(p, given(constant.MakeUnknown())) {
		return false
	}
	for better, keeps := range [][2]token.Token{{token.LSS, token.LEQ}, {token.GTR, token.GEQ}} {
		sign := int64(2*better - 1)
		if !e.idleIf(p, given(constant.MakeInt64(-sign))) || !e.reachesIf(p, given(constant.MakeInt64(sign)), w) || !e.mayLag(p, p.stmts) {
			continue
		}
		p.Kind, p.Sieve, p.ranked, p.rank = stage.Sieved, &stage.Sieve{Keeps: keeps[1]}, first, x.(*ir.Var)
		if e.idleIf(p, given(constant.MakeInt64(0))) {
			p.Sieve.Keeps = keeps[0]
		}
		return true
	}
	return false
}

// asLatest recognises a piece that only overwrites one variable, and never reads it, as `last = t` and `seen = true` do.
// It is a sieve with no rank: only the last entry of a segment matters.
func (e *expander) asLatest(p *piece) bool {
	w := p.stmts[len(p.stmts)-1]
	if !(w.Op == ir.Copy && e.carried(w.Dst[0]) || w.Op == ir.Store && e.fixedPlace(w)) || e.Graph.LoopOf(w) != e.Graph.LoopOf(p.entry) {
		return false
	}
	for _, s := range p.stmts {
		if slices.ContainsFunc(s.Uses(), e.carried) || s != w && (!simplify.Quiet(s) || slices.ContainsFunc(s.Defs(), e.Outer)) ||
			len(e.Shared(e.Effects(s).Reads)) > 0 {
			return false
		}
	}
	if !e.reachesIf(p, nil, w) || !e.mayLag(p, p.stmts) {
		return false
	}
	p.Kind, p.Sieve = stage.Sieved, new(stage.Sieve)
	return true
}

// onlyAfter reports whether s is entry, or runs once after each run of it that is not declined.
func (e *expander) onlyAfter(entry, s *ir.Stmt) bool {
	return e.together(entry, s) && e.Graph.InElse(entry) == e.Graph.InElse(s)
}
