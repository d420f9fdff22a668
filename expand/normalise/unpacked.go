package normalise

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// unpacks reports whether some of the memory is a decompressor of any kind.
func unpacks(memory []pointsto.Access) bool {
	return decompresses(memory) || slices.ContainsFunc(allocations(memory), func(site pointsto.Site) bool { return library.Unpacks(site.Stmt) })
}

// checkEarlyErr refuses a loop whose scanner may be asked for its error while rows are left. A decompressor gives
// its error along with its last bytes, so the answer would tell how far the scanner's buffer had been filled.
func (b *builder) checkEarlyErr() *iteration.Refusal {
	if b.Source.Role != library.Scan || !unpacks(b.reader) {
		return nil
	}
	made := allocations(b.readerObjects())
	deferred := b.Points.Overlaps(b.a.Deferred.Reads, b.readerObjects()) // Any row may panic, and so get there.
	for _, site := range b.a.Calling(library.Err) {
		if !b.Points.Overlaps(b.a.Points.Own(site).Reads, b.readerObjects()) {
			continue
		}
		if deferred || ir.Any(b.Body, func(s *ir.Stmt) bool {
			return s.Op == ir.Call && s.Node == site.Stmt.Node || b.Leaves(s) && b.followsExit(site, s, made)
		}) {
			refusal := iteration.Refuse(b.a.Points.Pos(site), "if rows are left, this may tell whether %s has read as far as damage in a compressed input", b.Source.Text)
			refusal.Remedy = "call Err only once Scan has returned false: leave the loop with return, not break"
			return refusal
		}
	}
	return nil
}

// followsExit reports whether site can run after the loop has been left by a statement of its iteration.
func (b *builder) followsExit(site pointsto.Site, exit *ir.Stmt, between []pointsto.Site) bool {
	if exit.Op == ir.Return {
		for s := range ir.All(b.Loop.Stmt.Body) {
			if s.Op == ir.Return && s.Pos == exit.Pos {
				return slices.ContainsFunc(b.Loop.Frames, func(f *pointsto.Frame) bool {
					return b.a.Points.MayFollow(site, pointsto.Site{Frame: f, Stmt: s}, between...)
				})
			}
		}
	}
	return b.follows(site, between...)
}
