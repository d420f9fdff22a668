package check

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// viewsDoNotEscape proves that no view of the chunk's buffer is left where it can be read once the chunk is reused.
// The model is analysed again with strings as references, so that a view is an object, and a clone does not lead to it.
func (c *checker) viewsDoNotEscape() {
	makesView := func(s *ir.Stmt) bool {
		return s != nil && s.Op == ir.Row && rowOps[s.RowOp].view && !(s.RowOp == ir.RowBytes && c.it.OwnsBytes)
	}
	if !slices.ContainsFunc(c.model.Stmts, func(s *ir.Stmt) bool { return makesView(s) || s.Decode&ir.DecodeViews != 0 }) {
		return
	}
	x := c.analyse(c.body, true)
	outlives := func(s *ir.Stmt, locs []*pointsto.Loc) {
		if slices.ContainsFunc(x.points.Reach(locs), func(l *pointsto.Loc) bool {
			maker := x.maker(pointsto.Access{Loc: l})
			return makesView(maker) || maker != nil && maker.Decode != 0 && l.Object.IsText()
		}) {
			fail("%s keeps a view of the chunk", s)
		}
	}
	for _, s := range x.Stmts {
		for _, w := range c.shared(x, x.effects(s).Writes) {
			outlives(s, x.points.Contents(w.Loc))
		}
		for _, v := range c.assigned(s) {
			outlives(s, x.pointsTo(v))
		}
	}
	// These keep their operands where the analysis has no memory for them.
	for site := range x.points.Sites() {
		s, root := site.Stmt, site.Under(x.points.Root)
		if root == nil {
			root = s
		}
		hides := func(f *library.Func) bool {
			return f.May(library.Starts) || f.May(library.Keeps) && f.Writes|f.Uses == 0
		}
		recovered := s.IsBuiltin("panic") && c.facts.Deferred.Recovers && c.partOf[root] != c.prepare
		if s == root && s.Op == ir.Return || recovered || s.Mode == ir.Spawned || s == root && s.Mode != ir.Now || x.points.Own(site).Opaque.Stmt != nil || slices.ContainsFunc(site.Library(), hides) {
			for _, v := range s.Uses() {
				outlives(root, x.points.PointsTo(x.points.Ref(site.Frame, v)))
			}
		}
	}
}
