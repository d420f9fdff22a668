package normalise

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// addRows replaces each inner loop that only adds one slice to another, as in sums[c][j] += x, by a call of the runtime.
// Prepare checks the lengths, so the call cannot panic; and if an index picks the slice that is added to, it is the key.
func (b *builder) addRows() *iteration.Refusal {
	if !slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool { return b.Graph.LoopOf(s) != nil && b.addedBy(s) != nil }) {
		return nil
	}
	pkg, err := b.a.Script.Import(library.Runtime + "kernel")
	if err != nil {
		return nil
	}
	b.rangeCounts()
	for _, s := range b.Graph.Stmts {
		if !countsUp(s) || len(s.Body) == 0 || b.Stmts[s] != iteration.Row {
			continue
		}
		k := &kernel{sweep: &sweep{builder: b, loop: s, writes: b.writesIn(s)}, scope: pkg.Scope()}
		if to, from := k.matchAddition(); to != nil {
			k.rewriteAddition(to, from)
			b.Analyze()
			b.Bind()
		}
	}
	return nil
}

// addedBy returns the float sum that s stores in shared memory, or nil.
func (b *builder) addedBy(s *ir.Stmt) *ir.Stmt {
	if s.Op != ir.Store || s.Place.Typ != floatType || len(b.Shared(b.Effects(s).Writes)) == 0 {
		return nil
	}
	if add := b.Graph.Def(s.Args[0]); add != nil && add.Op == ir.Binary && add.Tok == token.ADD {
		return add
	}
	return nil
}

// matchAddition returns the store and the load of a loop that does nothing but `to[j] += from[j]`, or nils.
func (w *sweep) matchAddition() (to, from *ir.Stmt) {
	w.reset(w.loop)
	to = w.loop.Body[len(w.loop.Body)-1]
	add := w.addedBy(to)
	if add == nil {
		return nil, nil
	}
	old, from := w.defOf(add.Args[0]), w.defOf(add.Args[1])
	if !w.runsAlong(old, w.steady) || !w.runsAlong(from, w.steady) || !old.Place.Same(to.Place) || w.Stmts[from] == iteration.State ||
		w.Points.Overlaps(w.Effects(from).Reads, w.writes) || !w.steady(w.loop.Args[0]) {
		return nil, nil
	}
	w.trace(to)
	if slices.ContainsFunc(append([]*ir.Stmt{w.loop}, w.loop.Body[:len(w.loop.Body)-1]...), func(s *ir.Stmt) bool {
		return s != w.loop && !w.used[s] || slices.ContainsFunc(s.Dst, func(v *ir.Var) bool {
			return w.Outer(v) || slices.ContainsFunc(w.Graph.Uses[v], func(use *ir.Stmt) bool { return !w.Graph.Inside(use, w.loop) })
		})
	}) {
		return nil, nil
	}
	return to, from
}

func (k *kernel) rewriteAddition(to, from *ir.Stmt) {
	prepared := k.lifted()
	prepared.at = to
	n := prepared.length(k.loop.Args[0])
	cut := func(slice ir.Value) ir.Value {
		return prepared.add(ir.Slice, slice.Type(), slice, nil, n, prepared.measure(slice)).Dst[0]
	}
	source := k.along(prepared, from)
	if source != k.loop.Args[0] {
		source = cut(source)
	}
	cut(k.along(prepared, to))

	var key ir.Value = ir.Int(0)
	if pick := k.picker(to); pick != nil {
		k.index, k.rows = pick.Place.Index.(*ir.Var), []*ir.Stmt{to}
		open := &sequence{at: to, copies: map[*ir.Var]ir.Value{}, original: k.unfixed}
		stride := k.call(open, "", "Stride", open.length(pick.Place.Root), k.reader(open)).Dst[0]
		stride.Name, prepared.stmts = "stride", append(prepared.stmts, open.stmts...)
		product := prepared.add(ir.Binary, intType, prepared.value(k.index), stride)
		product.Tok, product.Dst[0].Name, key = token.MUL, k.index.Name, product.Dst[0]
	}

	// The commit finds the slice for itself, which costs less than being sent it.
	committed := k.lifted()
	committed.at = to
	k.call(committed, "", "Add", key, k.along(committed, to), source).Node = k.addedBy(to).Node
	for _, s := range committed.stmts {
		k.Sunk[s] = true
	}
	k.Foreseen = append(k.Foreseen, committed.stmts...)
	k.replace(k.loop, append(prepared.stmts, committed.stmts...)...)
}

// outdates reports whether the loop may use something that was derived from an earlier value of index.
func (k *kernel) outdates(index *ir.Var) bool {
	return k.Graph.Def(index) == nil && slices.ContainsFunc(k.loop.Body, func(s *ir.Stmt) bool {
		return slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool {
			return v != index && k.derives(v, index) && !k.isFixed(v) && !k.Graph.Inside(k.Graph.Def(v), k.loop)
		})
	})
}

// changesAny reports whether the iteration may write what is read on the way to the root of the place in s.
func (k *kernel) changesAny(s *ir.Stmt) bool {
	def := k.defOf(s.Place.Root)
	if def == nil || def.Place == nil {
		return false
	}
	return k.Points.Overlaps(k.Effects(def).Reads, slices.Concat(k.Points.Summary(k.Points.Root).Writes, k.Declined)) || k.changesAny(def)
}

// picker returns the statement that picks the slice which a store runs along from a fixed one, if its index, which
// differs from row to row, is all that the choice depends on.
func (k *kernel) picker(to *ir.Stmt) *ir.Stmt {
	if len(to.Place.Path) == 0 && k.offsetOf(to.Place.Index) != nil {
		return nil
	}
	for s := to; s != nil && s.Place != nil; s = k.defOf(s.Place.Root) {
		index, _ := s.Place.Index.(*ir.Var)
		if index == nil || index == k.loop.Dst[0] || index.Typ != intType || k.isFixed(index) || !k.isFixed(s.Place.Root) {
			continue
		}
		operands := to.Operands()
		if k.outdates(index) || k.changesAny(to) || slices.ContainsFunc(operands[:len(operands)-2], func(v *ir.Value) bool { return !k.derives(*v, index) }) {
			return nil
		}
		return s
	}
	return nil
}
