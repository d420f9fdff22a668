package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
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
			lends := s.Op == ir.Row && slices.Contains([]string{iteration.Text, stage.Field, stage.View}, s.Name) ||
				slices.ContainsFunc(o.passed(s), func(v *ir.Value) bool { return o.isBorrowed(*v) })
			results := s.Defs()
			if s.Op == ir.Row && s.Name == stage.Split {
				results = []*ir.Var{s.Args[0].(*ir.Var)}
			}
			for _, v := range results {
				if lends && !o.borrowed[v] && !e.Outer(v) && mayHoldString(v.Typ) {
					o.borrowed[v], changed = true, true
				}
			}
		}
	}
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

func mayHoldString(t types.Type) bool {
	return ir.Holds(t, func(t types.Type) bool {
		return ir.IsString(t) || ir.IsReference(t) && !(ir.IsSlice(t) && ir.Is(ir.ElemOf(t), types.IsNumeric))
	}) && !library.Time.IsType(t)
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
	case library.Of(s).Is(library.Quotes):
		return []*ir.Value{&s.Args[0]}
	case s.Op == ir.Row && s.Name != stage.Cell && s.Name != stage.Split, library.Of(s).Is(library.Fresh), s.IsBuiltin(ir.Clone),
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
	case p != nil && (p.Kind == stage.Group || p.Kind == stage.Keyed && s.Op == ir.Update && p.tableOf(s) >= 0):
		return args[2:] // The runtime clones each key once.
	case s.Op == ir.Store && s.Place.Kind != ir.Local, s.Op == ir.Return, s.IsBuiltin("panic", ir.Send):
		return args
	case s.Op == ir.Update:
		return args[1:]
	case s.IsBuiltin("append", "copy") && mayHoldString(ir.ElemOf(s.Args[0].Type())):
		return append(kept, args[1:]...)
	case (s.Op == ir.Call || s.Op == ir.Range || s.Op == ir.Row) && o.keeps(s):
		return s.Operands()
	}
	return kept
}

// keeps reports whether a call may store its arguments anywhere but in its results.
func (o *owner) keeps(s *ir.Stmt) bool {
	site, effects := o.Site(s), o.Effects(s)
	return effects.Unknown.Stmt != nil || slices.ContainsFunc(site.Library(), func(f *library.Func) bool { return f.Is(library.Keeps) }) ||
		o.calleesStore(s, site, map[*pointsto.Frame]bool{}) ||
		len(site.Callees()) > 0 && o.committed(s) && o.Watched // It may panic with them.
}

// calleesStore reports whether what site calls, during s, may store a string in memory that s did not allocate,
// or hand one to a channel, a goroutine or a library.
// It looks at every statement, since a summary has only one for each location.
func (o *owner) calleesStore(s *ir.Stmt, site pointsto.Site, seen map[*pointsto.Frame]bool) bool {
	older := func(w pointsto.Access) bool {
		return w.Loc.Object.Site.Under(o.Points.Root) != s && (w.Loc.Type == nil || mayHoldString(w.Loc.Type))
	}
	return slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool {
		if seen[f] {
			return false
		}
		seen[f] = true
		return ir.Any(f.Func.Body, func(t *ir.Stmt) bool {
			inner := pointsto.Site{Frame: f, Stmt: t}
			if spec := library.Of(t); t.IsBuiltin(ir.Send) || t.Mode == ir.Spawned || spec.Is(library.Keeps) && len(spec.Writes)+len(spec.Uses) == 0 {
				return true
			}
			stores := library.Of(t) == nil || library.Of(t).Is(library.Keeps)
			return stores && slices.ContainsFunc(o.Points.Own(inner).Writes, older) || o.calleesStore(s, inner, seen)
		})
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
	}
}
