package normalise

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// forward replaces each statement whose result an earlier one has already computed, or has just stored, by a copy.
// Equal keys and equal maps thereby become the same registers.
func (b *builder) forward() {
	for changed := true; changed; {
		changed = false
		replaced := map[*ir.Stmt]bool{}
		for i, s := range b.Graph.Stmts {
			if len(s.Dst) != 1 || !b.reusable(s) {
				continue
			}
			for _, earlier := range b.Graph.Stmts[:i] {
				if value := b.gives(earlier, s); value != nil && !replaced[earlier] && b.stillHolds(earlier, s, value) {
					*s = *s.Derive(ir.Copy, s.Dst[0], value)
					changed, replaced[s] = true, true
					break
				}
				if part := partStored(earlier, s); part != nil && b.stillHolds(earlier, s, part.Root) {
					s.Place, changed, replaced[s] = part, true, true
					break
				}
			}
		}
		if changed {
			b.Tidy()
		}
	}
}

// reusable reports whether two runs of s on the same operands and memory give results that cannot be told apart.
func (b *builder) reusable(s *ir.Stmt) bool {
	switch s.Op {
	case ir.Load, ir.Lookup, ir.Slice, ir.Index, ir.Addr, ir.Unary:
		return true
	case ir.Binary:
		return !ir.IsFloat(s.Dst[0].Typ)
	case ir.Convert, ir.Literal:
		return !ir.IsReference(s.Dst[0].Typ) && !ir.Holds(s.Dst[0].Typ, ir.IsFloat) || s.Op == ir.Convert && ir.IsFloat(s.Dst[0].Typ) && ir.Is(s.Args[0].Type(), types.IsInteger)
	case ir.Builtin:
		return s.Name == "len" && !b.Effects(s).World
	case ir.Row:
		return len(s.Args) == 0 && ir.IsString(s.Dst[0].Typ)
	case ir.Call:
		e := b.Effects(s)
		return library.Of(s) != nil && s.Mode == ir.Now && !e.World && len(e.Writes)+len(b.Site(s).Callees()) == 0 &&
			!ir.Holds(s.Dst[0].Typ, ir.IsReference) && !b.IsProduct(s) && !b.IsSum(s)
	}
	return false
}

// gives returns the value of s, if earlier computes or stores the same thing.
func (b *builder) gives(earlier, s *ir.Stmt) ir.Value {
	if earlier.Op == ir.Store && s.Op == ir.Load && s.Place.Kind != ir.Local && earlier.Place.Same(s.Place) {
		return earlier.Args[0]
	}
	if earlier.Op == s.Op && len(earlier.Dst) > 0 && earlier.Tok == s.Tok && earlier.Name == s.Name && earlier.RowOp == s.RowOp && earlier.Spread == s.Spread &&
		earlier.Implicit == s.Implicit && slices.Equal(earlier.Keys, s.Keys) && ir.Same(earlier.Callee, s.Callee) &&
		slices.EqualFunc(earlier.Args, s.Args, ir.Same) && (s.Place == nil || earlier.Place.Same(s.Place)) &&
		types.Identical(earlier.Dst[0].Typ, s.Dst[0].Typ) {
		return earlier.Dst[0]
	}
	return nil
}

// partStored returns the part of a register that s loads, if earlier stores that register in what holds the place of s.
func partStored(earlier, s *ir.Stmt) *ir.Place {
	if earlier.Op != ir.Store || s.Op != ir.Load || s.Place.Kind == ir.Local || len(s.Place.Path) <= len(earlier.Place.Path) {
		return nil
	}
	whole, n := *s.Place, len(earlier.Place.Path)
	whole.Path, whole.Typ = whole.Path[:n], earlier.Place.Typ
	if _, isRegister := earlier.Args[0].(*ir.Var); !isRegister || !whole.Same(earlier.Place) {
		return nil
	}
	return &ir.Place{Kind: ir.Local, Root: earlier.Args[0], Path: slices.Clone(s.Place.Path[n:]), Typ: s.Place.Typ}
}

// stillHolds reports whether, whenever s runs, earlier has run, and nothing since has changed value or what s reads.
func (b *builder) stillHolds(earlier, s *ir.Stmt, value ir.Value) bool {
	return b.stillHoldsAt(s, earlier, s, value)
}

// stillHoldsAt is stillHolds if s were to run where at does.
func (b *builder) stillHoldsAt(at, earlier, s *ir.Stmt, value ir.Value) bool {
	if !b.Graph.Dominates(earlier, at) {
		return false
	}
	vars := s.Uses()
	if v, ok := value.(*ir.Var); ok {
		vars = append(vars, v)
	}
	reads := &pointsto.Effects{Reads: b.Effects(s).Reads}
	return !slices.ContainsFunc(earlier.Defs(), func(v *ir.Var) bool { return slices.Contains(s.Uses(), v) }) &&
		!slices.ContainsFunc(b.Graph.Stmts, func(t *ir.Stmt) bool {
			changes := slices.ContainsFunc(t.Defs(), func(v *ir.Var) bool { return slices.Contains(vars, v) }) ||
				b.Points.Conflict(reads, b.Effects(t)) || len(reads.Reads) > 0 && (b.Meets(t) || b.Effects(t).Yields)
			return changes && t != earlier && b.Graph.Reaches(earlier, t, earlier) && b.Graph.Reaches(t, at, earlier)
		})
}
