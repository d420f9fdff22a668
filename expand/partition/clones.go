package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// ownViews clones each view of the chunk's buffer just before the script would keep it.
//
// A register is borrowed if it may hold such a view, itself or in memory that was made with it.
// Views are never stored in other memory, so following registers is enough.
func (e *expander) ownViews() {
	o := &owner{expander: e, borrowed: map[*ir.Var]bool{}, demanded: map[*ir.Var]bool{}, before: map[*ir.Stmt][]*ir.Stmt{}}
	for changed := true; changed; {
		changed = false
		for _, s := range e.Graph.Stmts {
			lends := s.IsRow(ir.RowText, ir.RowField, ir.RowView, ir.RowJoin, ir.RowConcat) ||
				slices.ContainsFunc(o.passed(s), func(v *ir.Value) bool { return o.isBorrowed(*v) })
			results := s.Defs()
			if s.IsRow(ir.RowSplit) {
				results = []*ir.Var{s.Args[0].(*ir.Var)}
			}
			if target := lendsTo(s); target != nil {
				lends, results = true, []*ir.Var{target}
			}
			for _, v := range results {
				if lends && !o.borrowed[v] && !e.Outer(v) && analysis.MayHoldString(v.Typ) {
					o.borrowed[v], changed = true, true
				}
			}
		}
	}
	e.stage.KeepsStrings = slices.ContainsFunc(e.Graph.Stmts, o.keepsStrings)
	for _, s := range e.Graph.Stmts {
		for _, operand := range o.kept(s) {
			o.own(s, operand)
		}
	}
	e.insert(o.before)
	for _, p := range e.pieces {
		if clones := o.before[p.entry]; len(clones) > 0 && p.Kind != stage.Keyed {
			p.entry = clones[0]
		} else if i := slices.IndexFunc(clones, e.committed); i >= 0 {
			p.entry = clones[i]
		}
	}
}

type owner struct {
	*expander
	borrowed, demanded map[*ir.Var]bool
	before             map[*ir.Stmt][]*ir.Stmt
}

func (o *owner) isBorrowed(value ir.Value) bool {
	v, ok := value.(*ir.Var)
	return ok && o.borrowed[v]
}

// passed returns the operands whose strings may end up in the results of s.
func (o *owner) passed(s *ir.Stmt) []*ir.Value {
	operands := s.Operands()
	switch {
	case s.Op == ir.Lookup:
		return operands[:1]
	case library.Of(s) != nil && library.Of(s).May(library.Quotes):
		return []*ir.Value{&s.Args[0]}
	case s.Op == ir.Row && s.RowOp != ir.RowCell && s.RowOp != ir.RowSplit, o.Code().Fresh(s), s.IsBuiltin(ir.Clone),
		s.Op == ir.Store && s.Place.Kind != ir.Local:
		return nil
	case s.IsBuiltin("append"):
		return operands[:1]
	}
	return operands
}

// kept returns the operands whose strings s may make outlive the row.
func (o *owner) kept(s *ir.Stmt) []*ir.Value {
	args := make([]*ir.Value, len(s.Args))
	for i := range args {
		args[i] = &s.Args[i]
	}
	var kept []*ir.Value
	if slices.ContainsFunc(s.Defs(), o.Outer) {
		kept = o.passed(s)
	}
	p := o.pieceOf(s)
	switch {
	case p != nil && (p.Kind == stage.Group || p.Kind == stage.Keyed && s.Op == ir.Update && p.inSlot(s)):
		if ir.Holds(s.Args[1].Type(), ir.IsReference) {
			return args[1:]
		}
		return args[2:] // The runtime clones the strings in each key once, but not those that it points to.
	case s.Op == ir.Store && s.Place.Kind != ir.Local, s.Op == ir.Return, s.IsBuiltin("panic", ir.Send):
		return args
	case s.Mode == ir.Deferred:
		return s.Operands()
	case s.Op == ir.Update:
		return args[1:]
	case s.IsBuiltin("append", "copy") && analysis.MayHoldString(ir.ElemOf(s.Args[0].Type())):
		return append(kept, args[1:]...)
	case (s.Op == ir.Call || s.Op == ir.Range || s.Op == ir.Row) && (o.Code().Keeps(s) || o.committed(s) && o.Watched && s.Op == ir.Call && o.MayPanic(s)):
		// A panic may carry them to a deferred call.
		return s.Operands()
	}
	return kept
}

// keepsStrings reports whether s may make a string of its row last while the loop goes on.
func (o *owner) keepsStrings(s *ir.Stmt) bool {
	lasts := o.committed(s) && s.Op != ir.Return
	if s.IsBuiltin("append") {
		lasts = lasts && len(o.Shared(o.Effects(s).Writes)) > 0
	} else if s.Op == ir.Call && s.Mode == ir.Now { // Otherwise only a panic would keep them.
		lasts = lasts && (o.Code().Keeps(s) || slices.ContainsFunc(s.Dst, o.Outer))
	}
	return lasts && slices.ContainsFunc(o.kept(s), func(v *ir.Value) bool {
		return o.TimeOf(*v) != iteration.Fixed && analysis.MayHoldString((*v).Type())
	})
}

func (e *expander) pieceOf(s *ir.Stmt) *piece {
	for _, p := range e.pieces {
		if slices.Contains(p.stmts, s) {
			return p
		}
	}
	return nil
}

// own makes an operand of s hold no view. A string is cloned; anything else is made from strings that are.
func (o *owner) own(s *ir.Stmt, operand *ir.Value) {
	if !o.isBorrowed(*operand) {
		return
	}
	v := (*operand).(*ir.Var)
	if !ir.IsString(v.Typ) {
		if !o.demanded[v] {
			o.demanded[v] = true
			for _, use := range o.Graph.Uses[v] {
				if lendsTo(use) == v {
					use.Decode &^= ir.DecodeViews
				}
			}
			for _, def := range o.Graph.Defs[v] {
				for _, from := range o.passed(def) {
					o.own(def, from)
				}
			}
		}
		return
	}
	clone := s.Derive(ir.Builtin, &ir.Var{Typ: v.Typ}, v)
	clone.Name, *operand, o.before[s] = ir.Clone, clone.Dst[0], append(o.before[s], clone)
	inStateLoop := o.Graph.LoopOf(s) != nil && o.committed(o.Graph.LoopOf(s))
	if o.committed(s) && (o.TimeOf(v) == iteration.State || o.Speculated(s) || inStateLoop) {
		p := o.pieceOf(s)
		o.Stmts[clone], o.Vars[clone.Dst[0]], p.stmts = iteration.State, iteration.State, append(p.stmts, clone)
		if p.tail[s] {
			p.tail[clone] = true
		}
	}
}
