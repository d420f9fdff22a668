package partition

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A fold is one update of a reduction: the statements that make it, and the one that has the row's value.
type fold struct {
	reduction *stage.Reduction
	stmts     []*ir.Stmt
	op        *ir.Stmt
	operand   int      // the index of the row's value among the arguments of op
	address   *ir.Stmt // of a tally: gives the place, in prepare
}

// asGroup recognises a piece that only adds the row's value to the group of the row's key.
func (e *expander) asGroup(p *piece) bool {
	s := p.stmts[0]
	if len(p.stmts) > 1 || library.RoleOf(s) != library.GroupAppend || e.TimeOf(s.Args[0]) != iteration.Fixed ||
		slices.ContainsFunc(s.Args, func(v ir.Value) bool { return e.TimeOf(v) == iteration.State }) {
		return false
	}
	r := &stage.Reduction{Target: &ir.Place{Root: s.Args[0], Typ: s.Args[0].Type()}}
	p.Kind, p.Key, p.Reductions, p.folds = stage.Group, s.Args[1], []*stage.Reduction{r}, []fold{{r, p.stmts, s, 2, nil}}
	return true
}

// asReduction recognises a piece that is nothing but updates of one place by one exactly associative operation.
func (e *expander) asReduction(p *piece) bool { return e.asFolds(p, false) }

// asTally recognises a piece that only adds integers to places which the row picks, as counts[i]++ does. Such sums commute
// whether or not two places are the same. Prepare takes each address, and so meets any panic.
func (e *expander) asTally(p *piece) bool {
	// An entry for each turn of a cheap inner loop would cost more than the turn.
	return !slices.ContainsFunc(p.stmts, func(s *ir.Stmt) bool {
		loop := e.Graph.LoopOf(s)
		return loop != nil && !ir.Any(loop.Body, func(t *ir.Stmt) bool { return e.worthPreparing(t, loop) })
	}) && e.asFolds(p, true)
}

func (e *expander) asFolds(p *piece, tally bool) bool {
	for rest := p.stmts; len(rest) > 0; {
		f, kind, ok := e.firstFold(rest, tally)
		if !ok {
			return false
		}
		if len(p.folds) == 0 {
			p.Kind, p.Reductions = kind, []*stage.Reduction{f.reduction}
		}
		r := p.Reductions[0]
		if kind != p.Kind || r.Operation != f.reduction.Operation || r.Tok != f.reduction.Tok || r.Name != f.reduction.Name || r.Func != f.reduction.Func ||
			!r.Target.Same(f.reduction.Target) || !types.Identical(r.Target.Typ, f.reduction.Target.Typ) {
			return false
		}
		f.reduction = r
		p.folds, rest = append(p.folds, f), rest[len(f.stmts):]
		if last := f.stmts[len(f.stmts)-1]; last.Op == ir.Store && !tally {
			p.checks = append(p.checks, last)
		}
	}
	return true
}

// firstFold matches the start of stmts against: an optional load, the operation, and the store or copy back.
func (e *expander) firstFold(stmts []*ir.Stmt, tally bool) (f fold, kind stage.Kind, ok bool) {
	if s := stmts[0]; e.writesFile(s) {
		r := &stage.Reduction{Operation: stage.Write, Target: &ir.Place{Root: s.Args[0], Typ: s.Args[0].Type()}, Label: "output"}
		return fold{r, stmts[:1], s, 1, nil}, stage.Reduce, true
	}
	if s := stmts[0]; library.RoleOf(s) == library.AddTerm && e.TimeOf(s.Args[0]) == iteration.Fixed &&
		!slices.ContainsFunc(s.Args, func(v ir.Value) bool { return e.TimeOf(v) == iteration.State }) {
		r := &stage.Reduction{Operation: stage.Exact, Target: &ir.Place{Root: s.Args[0], Typ: s.Args[0].Type()}, Label: e.SpellValue(s.Args[0])}
		return fold{r, stmts[:1], s, 2, nil}, stage.Reduce, true
	}
	n := 2
	if stmts[0].Op == ir.Load {
		n = 3
	}
	if len(stmts) < n {
		return f, 0, false
	}
	op, store := stmts[n-2], stmts[n-1]
	passes := func(from, to *ir.Stmt) bool {
		return len(from.Dst) == 1 && e.Graph.Def(from.Dst[0]) == from && !e.Outer(from.Dst[0]) && slices.Equal(e.Graph.Uses[from.Dst[0]], []*ir.Stmt{to})
	}
	r := new(stage.Reduction)
	var old ir.Value
	switch {
	case !passes(op, store) || len(store.Args) != 1 || store.Args[0] != ir.Value(op.Dst[0]) || len(op.Args) != 2 || op.Spread || !e.together(stmts[0], store):
		return f, 0, false
	case tally:
		return e.tallied(stmts[0], op, store, passes(stmts[0], op))
	case n == 2 && store.Op == ir.Copy && e.Inputs[store.Dst[0]] != nil:
		old, r.Target, r.Label = store.Dst[0], &ir.Place{Root: store.Dst[0], Typ: store.Dst[0].Typ}, store.Dst[0].Name
	case n == 3 && store.Op == ir.Store && passes(stmts[0], op) && store.Place.Same(stmts[0].Place) && e.fixedPlace(stmts[0]):
		old, r.Target, r.Label = stmts[0].Dst[0], store.Place, e.changed(store)
	default:
		return f, 0, false
	}
	side := slices.Index(op.Args, old)
	if side < 0 || e.TimeOf(op.Args[1-side]) == iteration.State {
		return f, 0, false
	}
	kind = stage.Reduce
	switch t := old.Type(); {
	case op.Op == ir.Binary && ir.Is(t, types.IsInteger) && (op.Tok == token.ADD || op.Tok == token.OR || op.Tok == token.XOR):
		r.Operation, r.Tok = stage.Arithmetic, op.Tok
	case op.Op == ir.Binary && ir.Is(t, types.IsInteger) && op.Tok == token.SUB && side == 0:
		r.Operation, r.Tok = stage.Arithmetic, token.ADD
	case op.IsBuiltin("min", "max") && ir.Is(t, types.IsNumeric):
		r.Operation, r.Name = stage.Extreme, op.Name
	case library.RoleOf(op) == library.Extreme:
		r.Operation, r.Func = stage.Extreme, op.Callee.(*ir.FuncRef).Object
	case op.IsBuiltin("append") && side == 0:
		r.Operation = stage.Concatenate
	case library.RoleOf(op) == library.ListAppend && side == 0:
		kind = stage.Append
	default:
		return f, 0, false
	}
	return fold{r, stmts[:n], op, 1 - side, nil}, kind, true
}

// tallied matches a load from a place that prepare can find, an integer sum, and the store back.
func (e *expander) tallied(load, op, store *ir.Stmt, passes bool) (f fold, kind stage.Kind, ok bool) {
	if !passes || load.Op != ir.Load || store.Op != ir.Store || load.Place.Kind == ir.Local || !store.Place.Same(load.Place) ||
		op.Op != ir.Binary || !ir.Is(load.Place.Typ, types.IsInteger) || len(e.Private(e.Effects(store).Writes)) > 0 ||
		slices.ContainsFunc(load.Uses(), func(v *ir.Var) bool {
			return e.TimeOf(v) == iteration.State || e.TimeOf(v) == iteration.Row && slices.ContainsFunc(e.Graph.Defs[v], func(def *ir.Stmt) bool {
				return e.Graph.Before(load, def) && e.Graph.Before(def, store)
			})
		}) {
		return f, 0, false
	}
	side := slices.Index(op.Args, ir.Value(load.Dst[0]))
	if e.TimeOf(op.Args[1-side]) == iteration.State || op.Tok != token.ADD && (op.Tok != token.SUB || side > 0) {
		return f, 0, false
	}
	r := &stage.Reduction{Operation: stage.Tally, Tok: token.ADD, Target: &ir.Place{Typ: load.Place.Typ}, Label: e.changed(store)}
	address := load.Derive(ir.Addr, &ir.Var{Name: "place", Typ: types.NewPointer(load.Place.Typ)})
	address.Place = load.Shallow().Place
	return fold{r, []*ir.Stmt{load, op, store}, op, 1 - side, address}, stage.Reduce, true
}

// together reports whether every row that is committed and reaches first goes on to last.
func (e *expander) together(first, last *ir.Stmt) bool {
	g := e.Graph
	return g.Parent[first] == g.Parent[last] && !slices.ContainsFunc(g.Stmts, func(s *ir.Stmt) bool {
		return s.Op == ir.Break && g.Before(first, s) && g.Before(s, last) && g.Inside(last, s.Target)
	})
}

// fixedPlace reports whether a load or store goes to the same memory for every row.
func (e *expander) fixedPlace(s *ir.Stmt) bool {
	place := &ir.Stmt{Place: s.Place}
	return s.Place.Kind != ir.Local && !slices.ContainsFunc(place.Uses(), func(v *ir.Var) bool { return e.TimeOf(v) != iteration.Fixed })
}

// writesFile reports whether s writes row text to a fixed, unbuffered file and ignores the outcome.
// Such writes can be joined: the same bytes arrive in the same order.
func (e *expander) writesFile(s *ir.Stmt) bool {
	return library.RoleOf(s) == library.WriteFile && s.Mode == ir.Now && e.TimeOf(s.Args[0]) == iteration.Fixed && e.TimeOf(s.Args[1]) != iteration.State &&
		!e.Meets(s) && !slices.ContainsFunc(s.Dst, func(v *ir.Var) bool { return len(e.Graph.Uses[v]) > 0 })
}

// asScatter recognises a piece in which each row touches only the elements that have its index.
func (e *expander) asScatter(p *piece) *iteration.Refusal {
	for _, w := range p.stmts {
		writes := e.Shared(e.Effects(w).Writes)
		if len(writes) > 0 && !e.OwnsElement(w) {
			return iteration.RefuseState(e.Where(writes[0].Site), "different rows may change the same part of %s", e.SpellMemory(w, writes[0]))
		}
		for _, s := range p.stmts {
			effects := e.Effects(s)
			if !e.Points.Overlaps(writes, slices.Concat(effects.Reads, effects.Writes)) || e.OwnsElement(s) && s.Place.Root == w.Place.Root {
				continue
			}
			pair, ok := e.Separable(s, w)
			if !ok {
				return iteration.Refuse(s.Pos, "%s may see what another row changes", e.Spell(s))
			}
			pair.MayCoincide = e.OwnsElement(s)
			p.pairs = append(p.pairs, pair)
		}
	}
	if refusal := e.foreseePanics(p, nil); refusal != nil {
		return refusal
	}
	p.Kind = stage.Scatter
	return nil
}
