package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// growingAppends returns, slice by slice, the appends of a tail that does nothing but x = append(x, value) for values of its entries.
// Nothing can then copy such a slice during a commit, which is what the runtime needs to give it room for the rows to come.
func growingAppends(tail *stage.Piece) (appends [][]*ir.Stmt) {
	g, explained := ir.NewGraph([]*ir.Stmt{tail.Commit}), map[*ir.Stmt]bool{}
	ofEntry := func(s *ir.Stmt) bool {
		for s != nil && s.IsBuiltin(ir.Clone) {
			s = g.Def(s.Args[0])
		}
		return s != nil && s.Op == ir.Load && s.Place.Root == ir.Value(tail.Row)
	}
	var targets []*ir.Place
	for _, op := range g.Stmts {
		if !op.IsBuiltin("append") || len(op.Args) != 2 || op.Spread || !ofEntry(g.Def(op.Args[1])) || len(op.Dst) != 1 || len(g.Uses[op.Dst[0]]) != 1 {
			continue
		}
		old, back := g.Def(op.Args[0]), g.Uses[op.Dst[0]][0]
		target := back.Place
		switch {
		case back.Op == ir.Copy && ir.Value(back.Dst[0]) == op.Args[0]:
			target = &ir.Place{Root: op.Args[0], Typ: op.Args[0].Type()}
		case back.Op == ir.Store && old != nil && old.Op == ir.Load && old.Place.Same(target) && len(g.Uses[old.Dst[0]]) == 1:
			explained[old] = true
		default:
			return nil
		}
		i := slices.IndexFunc(targets, target.Same)
		if i < 0 {
			i, targets, appends = len(targets), append(targets, target), append(appends, nil)
		}
		explained[op], explained[back], appends[i] = true, true, append(appends[i], op)
	}
	for _, s := range g.Stmts {
		if picksCase := s.Op == ir.Block || s.Op == ir.If || s.Op == ir.Binary; !explained[s] && !picksCase && !ofEntry(s) {
			return nil
		}
	}
	// Rows that pick the slice would take turns at one piece of room.
	if slices.ContainsFunc(targets, func(p *ir.Place) bool {
		return p.Kind == ir.Elem || p.Kind != ir.Local && g.Def(p.Root) != nil || slices.ContainsFunc(p.Path, func(step ir.Step) bool { return step.Field == nil })
	}) {
		return nil
	}
	return appends
}
