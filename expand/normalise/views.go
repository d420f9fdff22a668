package normalise

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A reader lends views of its own buffer, which its next read overwrites. Prepare's views are of a chunk instead, so the
// script must not be able to tell how long one stays as it was.

// checkFirstRows is checkRow while the iteration still has the branches of its first rows, which may keep a header.
// What ReadBytes gives them is their own.
func (b *builder) checkFirstRows() *iteration.Refusal {
	if b.Source.Role == library.ReadBytes {
		return nil
	}
	return b.checkRow()
}

// checkRow looks for the reader's memory among what a turn keeps or changes.
func (b *builder) checkRow() *iteration.Refusal {
	writes := b.Points.Summary(b.Points.Root).Writes
	for _, s := range b.Graph.Stmts {
		if s.Op != ir.Row || s.RowOp != ir.RowBytes && s.RowOp != ir.RowRecord {
			continue
		}
		kept := b.OutlivesTurn(b.PointsTo(s.Dst[0]))
		changed := b.Points.Overlaps(pointsto.Accesses(b.PointsTo(s.Dst[0])), writes)
		switch {
		case s.RowOp == ir.RowRecord:
			b.Reuses = b.Reuses || kept && b.a.Points.Reuses
		case !kept && !changed:
		case b.Source.Role == library.ReadBytes:
			b.OwnsBytes = true
		default:
			refusal := iteration.Refuse(s.Pos, "the bytes from %s are kept or changed, but they are the reader's own buffer", b.Spell(s))
			refusal.Fix = b.Cloning(s)
			b.object(refusal)
		}
	}
	return nil
}

// checkViews looks for memory of the reader that the script holds while the reader goes on.
func (b *builder) checkViews() *iteration.Refusal {
	if refusal := b.checkRow(); refusal != nil {
		return refusal
	}
	for _, site := range b.readerCalls() {
		role := library.RoleOf(site.Stmt)
		lent := role == library.Bytes || role == library.ReadLine || role == library.Peek || role == library.ReadRecord && b.a.Points.Reuses
		if !lent || len(site.Stmt.Dst) == 0 {
			continue
		}
		if use, found := b.usedLater(site); found && role == library.ReadRecord {
			b.Reuses = true
		} else if found {
			b.object(iteration.Refuse(b.Where(use), "the bytes from %s are used after the reader has gone on", b.Spell(site.Stmt)))
		}
	}
	return nil
}

// checkReturns looks for the row's bytes in what the commit hands out as it leaves, since their chunk is then reused.
func (b *builder) checkReturns() *iteration.Refusal {
	for _, row := range b.Graph.Stmts {
		if !row.IsRow(ir.RowBytes) {
			continue
		}
		for _, s := range b.Graph.Stmts {
			if s.Op != ir.Return && !s.IsBuiltin("panic") ||
				!slices.ContainsFunc(s.Args, func(v ir.Value) bool { return b.Points.Overlaps(b.Reach(v), b.Reach(row.Dst[0])) }) {
				continue
			}
			if b.Source.Role != library.ReadBytes {
				refusal := iteration.Refuse(s.Pos, "the bytes from %s are returned, but they are the reader's own buffer", b.Spell(row))
				refusal.Fix = b.Cloning(row)
				b.object(refusal)
			}
			b.OwnsBytes = true
		}
	}
	return nil
}

// usedLater returns a statement that may read what site returned, once the loop has taken a row.
func (b *builder) usedLater(site pointsto.Site) (pointsto.Site, bool) {
	points := b.a.Points
	lent := site.Frame.Pointees(site.Stmt.Dst[0])
	if b.Loop.Holds(b.Program, site) {
		return b.usedOnceReturned(site, lent)
	}
	if _, read, found := b.Points.Overlap(lent, b.Points.Summary(b.Points.Root).Reads); found {
		return read.Site, true
	}
	uses := b.a.Touching(lent)
	i := slices.IndexFunc(uses, func(use pointsto.Site) bool {
		return points.Overlaps(lent, points.Own(use).Reads) && !b.Loop.Holds(b.Program, use) && b.follows(use, site)
	})
	if i < 0 {
		return pointsto.Site{}, false
	}
	return uses[i], true
}

// usedOnceReturned returns a statement outside the loop that stores what site lent inside it, or that reads that after
// another call has taken a row.
func (b *builder) usedOnceReturned(site pointsto.Site, lent []pointsto.Access) (pointsto.Site, bool) {
	points, made := b.a.Points, allocations(b.readerObjects())
	for use := range points.Sites() {
		s := use.Stmt
		stores := (s.Op == ir.Store && s.Place.Kind != ir.Local || s.Op == ir.Update || s.IsBuiltin("append") && !s.Spread) &&
			points.Overlaps(lent, use.Frame.Pointees(s.Args[len(s.Args)-1]))
		if !stores && !points.Overlaps(lent, points.Own(use).Reads) || b.Loop.Holds(b.Program, use) {
			continue
		}
		if stores && b.readsAfter(use) || slices.ContainsFunc(b.readerCalls(), func(read pointsto.Site) bool {
			return library.RoleOf(read.Stmt).Reads() && (read.Frame != site.Frame || !b.Loop.Holds(b.Program, read)) &&
				points.MayFollow(read, site, made...) && points.MayFollow(use, read, site)
		}) {
			return use, true
		}
	}
	return pointsto.Site{}, false
}

// checkAccessors refuses a loop that may end on a prepared row and then ask the reader about that row.
func (b *builder) checkAccessors() *iteration.Refusal {
	if b.Source.Kind != iteration.Reader || !b.Watched && !ir.Any(b.Body, b.Leaves) && !b.Points.Overlaps(b.a.Deferred.Reads, b.readerObjects()) {
		return nil
	}
	var reads []pointsto.Site
	for _, site := range b.readerCalls() {
		if library.RoleOf(site.Stmt).Reads() && !b.Loop.Holds(b.Program, site) {
			reads = append(reads, site)
		}
	}
	for _, site := range b.readerCalls() {
		if library.Of(site.Stmt).Uses == 0 && library.RoleOf(site.Stmt) != library.Err &&
			!b.Loop.Holds(b.Program, site) && b.follows(site, append(allocations(b.readerObjects()), reads...)...) {
			b.object(iteration.Refuse(b.Where(site), "%s is asked about its last row after the loop", b.Source.Text))
		}
	}
	return nil
}
