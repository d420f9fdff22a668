package distribute

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// share moves from a travel's copied values to its shared ones the slices whose elements can stay on the ranks that prepare
// them. Such a slice never changes, at any depth, once the loop has begun, and only prepare reads it, at the row's own index.
func (s staging) share() {
	c, t := s.Iteration, s.Travel
	if c.Source.Kind == iteration.Reader || s.Weigh != nil {
		return
	}
	t.Copied = slices.DeleteFunc(t.Copied, func(v *ir.Var) bool {
		if !ir.IsSlice(v.Typ) || !isData(v.Typ, map[types.Type]bool{}) || s.mayBeLent(v.Typ, map[types.Type]bool{}) || !s.readsOwnElement(v) {
			return false
		}
		// The iteration's analysis knows nothing of a register that expansion has added.
		reach := c.Reach(v)
		if len(reach) == 0 || !c.Isolated(reach) {
			return false
		}
		t.Shared = append(t.Shared, v)
		return true
	})
}

// carry does the same for the slices of numbers that do change. Each chunk takes its own elements of those along. They are still as
// they were when the loop began, since prepare reads nothing that another row writes.
func (s staging) carry() {
	t := s.Travel
	if s.Iteration.Source.Kind == iteration.Reader || s.Weigh != nil {
		return
	}
	t.Copied = slices.DeleteFunc(t.Copied, func(v *ir.Var) bool {
		if !ir.IsSlice(v.Typ) || !isSimple(ir.ElemOf(v.Typ), false) || ir.Holds(ir.ElemOf(v.Typ), ir.IsString) || !s.readsOwnElement(v) {
			return false
		}
		t.Shared, t.Changing = append(t.Shared, v), append(t.Changing, v)
		return true
	})
}

func (s staging) readsOwnElement(slice *ir.Var) bool {
	for _, p := range s.Pieces {
		if p.Kind != stage.Ordered && p.Kind != stage.Scatter && p.Commit != nil && slices.Contains(s.reads(p.Commit), slice) {
			return false
		}
	}
	return !ir.Any(s.Prepare.Body, func(use *ir.Stmt) bool {
		if !slices.Contains(use.Uses(), slice) || use.IsRow(ir.RowOrdinal) {
			return false
		}
		return use.Op != ir.Load && use.Op != ir.Addr || use.Place.Kind != ir.Elem || !s.isIndex(use.Place.Index)
	})
}

// isIndex reports whether v is always the row's own index in prepare.
func (s staging) isIndex(v ir.Value) bool {
	var defs []*ir.Stmt
	for stmt := range ir.All(s.Prepare.Body) {
		if register, ok := v.(*ir.Var); ok && slices.Contains(stmt.Defs(), register) {
			defs = append(defs, stmt)
		}
	}
	return len(defs) == 1 && defs[0].IsRow(ir.RowOrdinal)
}

// mayBeLent reports whether a value of type t may refer to a buffer that a library fills again, as the argument of
// a Write method does. The analysis of the whole program may take each filling for new
// memory, but a share is known by its address. Such a buffer holds bytes, or the cells of a reused CSV record.
func (s staging) mayBeLent(t types.Type, seen map[types.Type]bool) bool {
	if t = types.Unalias(t); seen[t] {
		return false
	}
	seen[t] = true
	parts := analysis.PartsOf(t)
	switch t.Underlying().(type) {
	case *types.Slice, *types.Pointer:
		elem := parts[0].Underlying()
		if array, ok := elem.(*types.Array); ok && !ir.IsSlice(t) {
			elem = array.Elem().Underlying()
		}
		if basic, ok := elem.(*types.Basic); ok {
			return basic.Kind() == types.Byte || basic.Kind() == types.String && s.Iteration.Program.Points.Reuses
		}
	}
	return !isSimple(t, true) && slices.ContainsFunc(parts, func(part types.Type) bool { return s.mayBeLent(part, seen) })
}

// isData reports whether a value of type t is always encoded in the same order, and whole.
func isData(t types.Type, seen map[types.Type]bool) bool {
	if t = types.Unalias(t); seen[t] || isSimple(t, true) {
		return true
	}
	seen[t] = true
	if named, ok := t.(*types.Named); ok && library.InRuntime(named.Obj()) {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array, *types.Slice, *types.Pointer:
		return !slices.ContainsFunc(analysis.PartsOf(t), func(part types.Type) bool { return !isData(part, seen) })
	}
	return false
}
