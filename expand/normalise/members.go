package normalise

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// rewinds returns the sites after which it cannot be told how far the reader's input had been read, and the reader is not
// used again: an absolute Seek, and the move to the next member of an archive.
func (b *builder) rewinds() (sites []pointsto.Site) {
	for _, site := range slices.Concat(b.a.Calling(library.Seek), b.a.Calling(library.NextMember)) {
		role := library.RoleOf(site.Stmt)
		if (role == library.Seek && seeksFromStart(site) || role == library.NextMember && b.readsMemberPlainly(site)) && b.surelyMoves(site) && !b.readsAfter(site) {
			sites = append(sites, site)
		}
	}
	return sites
}

// readsMemberPlainly reports whether only buffers stand between the reader and the archive that site moves on.
// The runtime can then see the archive, and leaves it alone whenever the script's own code runs.
func (b *builder) readsMemberPlainly(site pointsto.Site) bool {
	points := b.a.Points
	archive := b.unboxed(site, site.Stmt.Args[0])
	return points.Overlaps(archive, b.reader) && !slices.ContainsFunc(allocations(b.reader), func(made pointsto.Site) bool {
		return !library.Buffers(made.Stmt) && len(made.Library()) > 0 && library.RoleOf(made.Stmt) != library.Inspect && library.RoleOf(made.Stmt) != library.Bytes &&
			!library.RoleOf(made.Stmt).Reads() && made != site && len(made.Stmt.Args) > 0 &&
			points.Overlaps(archive, iteration.Accesses(points.Reach(points.PointsTo(points.Ref(made.Frame, made.Stmt.Args[0])))))
	})
}

func seeksFromStart(site pointsto.Site) bool {
	whence, constant := ir.IntOf(site.Stmt.Args[2])
	return constant && whence == 0
}
