package partition

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// foreseePanics makes sure that a piece which runs on workers ends and cannot panic: each of its statements is safe, or
// prepare can tell when it is not. The set nonNil holds the statements whose pointer or map is known not to be nil.
func (e *expander) foreseePanics(p *piece, nonNil map[*ir.Stmt]bool) *iteration.Refusal {
	for _, s := range p.stmts {
		if e.Code().Bound(s).Ending == analysis.Unproved {
			return iteration.Refuse(s.Pos, "%s is not proved to end", e.SpellWork(s))
		}
		if !e.MayPanic(s) || e.safe[s] || p.tableOf(s) >= 0 {
			continue
		}
		loop := e.Graph.LoopOf(s)
		probed := loop == nil || !e.committed(loop) // Prepare does not enter a loop that is committed.
		known := func(v ir.Value) bool { return v == nil || probed && e.TimeOf(v) != iteration.State }
		safe := false
		if place := s.Place; place != nil {
			safe = (simplify.RootSafe(e.Graph, s) || nonNil[s] || known(place.Root) && known(place.Index)) &&
				!slices.ContainsFunc(place.Path, func(step ir.Step) bool { return !simplify.StepSafe(e.Graph, step) && !known(step.Index) })
			p.checks = append(p.checks, s)
		} else if s.Op == ir.Update {
			safe = nonNil[s] && !simplify.MayNotHash(s.Args[1].Type())
		}
		if !safe {
			return iteration.Refuse(s.Pos, "%s may panic, after other rows have been committed", e.Spell(s))
		}
	}
	return nil
}

// insertChecks makes prepare decline the rows on which a piece that runs on workers would panic.
func (e *expander) insertChecks() {
	before := map[*ir.Stmt][]*ir.Stmt{}
	for _, p := range e.pieces {
		for _, pair := range p.pairs {
			e.Assume(pair)
		}
		for _, f := range p.folds {
			if f.address != nil {
				before[f.stmts[0]] = append(before[f.stmts[0]], f.address)
			}
		}
		for _, s := range p.checks {
			place := *s.Place
			if !simplify.RootSafe(e.Graph, s) && e.TimeOf(place.Root) != iteration.State {
				probe := s.Derive(ir.Addr, &ir.Var{Typ: types.NewPointer(ir.ElemOf(place.Root.Type()))})
				probe.Place = &ir.Place{Kind: place.Kind, Root: place.Root, Index: place.Index, Typ: ir.ElemOf(place.Root.Type())}
				before[s] = append(before[s], probe)
			}
			for _, step := range place.Path {
				if !simplify.StepSafe(e.Graph, step) {
					before[s] = append(before[s], boundsCheck(s, step)...)
				}
			}
		}
	}
	e.insert(before)
	for _, p := range e.pieces {
		if probes := before[p.entry]; len(probes) > 0 {
			p.entry = probes[0]
		}
	}
}

func boundsCheck(s *ir.Stmt, step ir.Step) []*ir.Stmt {
	unsigned := types.Typ[types.Uint64]
	index := s.Derive(ir.Convert, &ir.Var{Typ: unsigned}, step.Index)
	test := s.DeriveTest(index.Dst[0], token.GEQ, &ir.Const{Typ: unsigned, Val: ir.Int(int(step.Len)).Val})
	return []*ir.Stmt{index, test, test.DeriveIf(s.Derive(ir.Decline, nil))}
}
