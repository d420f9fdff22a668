package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A term spells a value as a root and the steps that lead from it, so that `len(best.name)` can be matched with an
// assignment to `best`. A step is the number of a field, or one of the constants.
type term struct {
	root  ir.Value
	steps []int
	loads []*ir.Stmt // that take the steps
}

const (
	stepDeref = -1 - iota
	stepLen
)

func (t term) same(u term) bool { return ir.Same(t.root, u.root) && slices.Equal(t.steps, u.steps) }

// termOf follows a value back through fields, pointers and lengths.
func (e *expander) termOf(value ir.Value) term {
	v, _ := value.(*ir.Var)
	def := e.Graph.Def(value)
	if def == nil || e.Outer(v) || e.TimeOf(v) == iteration.Fixed {
		return term{root: value}
	}
	var t term
	ok := def.IsBuiltin("len") && (ir.IsString(def.Args[0].Type()) || ir.IsSlice(def.Args[0].Type()))
	if ok {
		t = e.extend(e.termOf(def.Args[0]), stepLen)
	} else if def.Op == ir.Load {
		t, ok = e.termAt(def.Place)
	}
	if !ok {
		return term{root: value}
	}
	t.loads = append(slices.Clone(t.loads), def)
	return t
}

// termAt returns the term for a place that is reached by fields alone.
func (e *expander) termAt(place *ir.Place) (t term, ok bool) {
	if t = e.termOf(place.Root); place.Kind == ir.Deref {
		t = e.extend(t, stepDeref)
	}
	for _, step := range place.Path {
		t = e.extend(t, step.Number)
	}
	return t, place.Kind != ir.Elem && place.ByFields()
}

// extend takes further steps. A field of a literal, or a new variable that nothing else is given, has the value that it was made with.
func (e *expander) extend(t term, steps ...int) term {
	for _, step := range steps {
		v, _ := t.root.(*ir.Var)
		def := e.Graph.Def(v)
		_, isStruct := t.root.Type().Underlying().(*types.Struct)
		if isStruct && len(t.steps) == 0 && def != nil && def.Op == ir.Literal && !e.Outer(v) && slices.Contains(def.Keys, step) {
			inner := e.termOf(def.Args[slices.Index(def.Keys, step)])
			t = term{inner.root, inner.steps, slices.Concat(inner.loads, t.loads, []*ir.Stmt{def})}
		} else if step == stepDeref && len(t.steps) == 0 && def != nil && def.Op == ir.New && !e.Outer(v) && len(e.Graph.Uses[v]) == 1 {
			inner := e.termOf(def.Args[0])
			t = term{inner.root, inner.steps, slices.Concat(inner.loads, t.loads, []*ir.Stmt{def})}
		} else {
			t.steps = append(slices.Clone(t.steps), step)
		}
	}
	return t
}

// holdsStill reports whether nothing that comes after one of a term's loads changes what that has read.
func (e *expander) holdsStill(t term) bool {
	return !slices.ContainsFunc(t.loads, func(load *ir.Stmt) bool {
		return slices.ContainsFunc(e.Graph.Stmts, func(w *ir.Stmt) bool {
			return e.Graph.Before(load, w) && (e.Points.Overlaps(e.Effects(w).Writes, e.Effects(load).Reads) ||
				slices.ContainsFunc(w.Defs(), func(v *ir.Var) bool { return slices.Contains(load.Uses(), v) }))
		})
	})
}

// isState reports whether a term is reached from a variable that is carried from row to row, or through a fixed pointer.
func (e *expander) isState(t term) bool {
	v, _ := t.root.(*ir.Var)
	if e.TimeOf(t.root) == iteration.Fixed {
		return len(t.steps) > 0 && t.steps[0] == stepDeref
	}
	return v != nil && e.Outer(v)
}

// assigns returns what the assignment w makes of the term t, if it sets all of that.
func (e *expander) assigns(w *ir.Stmt, t term) (value term, ok bool) {
	var target term
	if w.Op == ir.Copy {
		target, ok = term{root: w.Dst[0]}, true
	} else {
		target, ok = e.termAt(w.Place)
	}
	n := len(target.steps)
	if !ok || n > len(t.steps) || !target.same(term{root: t.root, steps: t.steps[:n]}) {
		return term{}, false
	}
	return e.extend(e.termOf(w.Args[0]), t.steps[n:]...), true
}

// settledBy reports whether a value of the row's is computed, for good, before s.
func (e *expander) settledBy(value ir.Value, s *ir.Stmt) bool {
	return e.TimeOf(value) == iteration.Row && e.keyReady(value, s)
}
