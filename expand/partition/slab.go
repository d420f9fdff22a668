package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// findSlab finds a slice of numbers that every row makes, and leaves in an element of its own:
//
//	points[i] = make([]float64, len(record))
//
// All of those are then alive at once, so sharing their allocations cannot raise the peak of a loop that runs once.
func (e *expander) findSlab() {
	g := e.Graph
	if e.Program.Cluster || !e.Program.Once(e.Loop.Sites()) {
		return
	}
	for _, store := range g.Stmts {
		if store.Op != ir.Store || store.Place.Kind != ir.Elem || len(store.Place.Path) > 0 || !ir.IsSlice(store.Place.Root.Type()) ||
			e.TimeOf(store.Place.Root) != iteration.Fixed || g.Reaches(g.Entry, g.Exit, store) {
			continue
		}
		made, step := g.Def(store.Args[0]), g.Def(store.Place.Index)
		if made == nil || !made.IsBuiltin("make") || e.Stmts[made] != iteration.Row || g.LoopOf(made) != nil || len(made.Args) != 1 {
			continue
		}
		list, ok := made.Dst[0].Typ.(*types.Slice)
		counted := step != nil && slices.Contains(e.InputVars(), step.Dst[0]) && e.countsRows(step)
		replaces := func(s *ir.Stmt) bool {
			return s != store && e.Points.Overlaps(e.Effects(s).Writes, e.Effects(store).Writes)
		}
		if ok && !slices.ContainsFunc(g.Stmts, replaces) && ir.Is(list.Elem(), types.IsNumeric) && types.Identical(made.Args[0].Type(), intType) && (e.OwnsElement(store) || counted) {
			e.stage.Slab = &stage.Slab{Made: made.Dst[0], Places: store.Place.Root}
			return
		}
	}
}
