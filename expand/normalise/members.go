package normalise

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// rewinds returns the sites after which it cannot be told how far the reader's input had been read, and the reader is not
// used again: an absolute Seek, and the move to the next member of an archive.
func (b *builder) rewinds() (sites []pointsto.Site) {
	for _, site := range slices.Concat(b.a.Calling(library.Seek), b.a.Calling(library.NextMember)) {
		role := library.RoleOf(site.Stmt)
		if (role == library.Seek && seeksFromStart(site) || role == library.NextMember && b.readsMemberPlainly(site)) && b.surelyMoves(site) && !b.readsAfter(site) {
			if sites = append(sites, site); role == library.NextMember {
				b.Source.Archive = site.Stmt.Args[0].Type()
			}
		}
	}
	return sites
}

// readsMemberPlainly reports whether only buffers stand between the reader and the archive that site moves on.
// The runtime can then see the archive, and leaves it alone whenever the script's own code runs.
func (b *builder) readsMemberPlainly(site pointsto.Site) bool {
	archive := b.unboxed(site, site.Stmt.Args[0])
	return b.a.Points.Overlaps(archive, b.reader) && b.onlyBuffersAbove(archive, func(made pointsto.Site) bool { return made == site })
}

// onlyBuffersAbove reports whether each library's reader between the loop's and some input under it is a buffer, or is excused.
func (b *builder) onlyBuffersAbove(input []pointsto.Access, excused func(made pointsto.Site) bool) bool {
	return !slices.ContainsFunc(allocations(b.reader), func(made pointsto.Site) bool {
		s, role := made.Stmt, library.RoleOf(made.Stmt)
		onInput := len(made.Library()) > 0 && len(s.Args) > 0 && b.a.Points.Overlaps(input, b.reachFrom(made, s.Args[0]))
		// A reader's own methods allocate its buffer and its rows, and make no other reader.
		ownMemory := role == library.Inspect || role == library.Bytes || role.Reads()
		return onInput && !ownMemory && !library.Buffers(s) && !excused(made)
	})
}

// reachFrom returns all the memory that an operand of site leads to, but for errors, which never change.
func (b *builder) reachFrom(site pointsto.Site, v ir.Value) []pointsto.Access {
	memory := site.Frame.Reach(v)
	return slices.DeleteFunc(memory, func(a pointsto.Access) bool { return a.Loc.Object.IsError() })
}

func seeksFromStart(site pointsto.Site) bool {
	whence, constant := ir.IntOf(site.Stmt.Args[2])
	return constant && whence == 0
}
