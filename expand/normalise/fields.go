package normalise

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// loadsVariable reports whether s reads the same variable, or field of one, in every turn, and one that can be read
// where the iteration is cut open. A header's flag or counter is such when it is captured, in a struct or in a package.
func (b *builder) loadsVariable(s *ir.Stmt) bool {
	if s == nil || s.Op != ir.Load || s.Place.Kind != ir.Deref || b.Beside != nil {
		return false
	}
	root, _ := s.Place.Root.(*ir.Var)
	return root != nil && b.Outer(root) && root.Object != nil && len(b.Graph.Defs[root]) == 0 &&
		(root.Global || !b.Inputs[root].Written) && !b.Points.Overlaps(b.Effects(s).Reads, b.Declined) &&
		s.Place.ByFields()
}

// overwrites reports whether s may write what load reads.
func (b *builder) overwrites(s, load *ir.Stmt) bool {
	return load.Op == ir.Load && (b.Effects(s).Yields || b.Points.Overlaps(b.Effects(s).Writes, b.Effects(load).Reads))
}

// await adds a test to those that must hold before the stage starts, after tests that keep its loads from panicking.
func (b *builder) await(test iteration.Test) {
	for _, s := range test.Stmts {
		if s.Op == ir.Load && !simplify.RootSafe(b.Graph, s) {
			b.Settled = append(b.Settled, comparison(s, token.NEQ, s.Place.Root, ir.Zero(s.Place.Root.Type())))
		}
	}
	b.Settled = append(b.Settled, test)
}

// increments returns the load whose result, plus one, is v, or nil.
func (b *builder) increments(v ir.Value) *ir.Stmt {
	sum := b.Graph.Def(v)
	if sum == nil || sum.Op != ir.Binary || sum.Tok != token.ADD {
		return nil
	}
	load := b.Graph.Def(sum.Args[0])
	if step, _ := ir.IntOf(sum.Args[1]); step != 1 || load == nil || load.Op != ir.Load {
		return nil
	}
	return load
}

// countsAt reports whether what load reads is too wide to wrap, is only ever stepped up, and soon passes limit.
func (b *builder) countsAt(load *ir.Stmt, limit int64) bool {
	steps := func(s *ir.Stmt) bool { return b.overwrites(s, load) }
	return wide(load.Dst[0].Typ) && !slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool {
		return steps(s) && (s.Op != ir.Store || !s.Place.Same(load.Place) || b.increments(s.Args[0]) == nil || !b.increments(s.Args[0]).Place.Same(load.Place))
	}) && b.passesSoon(steps, limit)
}

func wide(t types.Type) bool {
	basic, _ := t.Underlying().(*types.Basic)
	return basic != nil && slices.Contains([]types.BasicKind{types.Int, types.Int64, types.Uint, types.Uint64}, basic.Kind())
}
