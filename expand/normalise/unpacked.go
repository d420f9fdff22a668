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
			if b.requirePlain() {
				return nil
			}
			b.object(iteration.Refuse(b.Where(site), "if rows are left, this may tell whether %s has read as far as damage in a compressed input", b.Source.Text))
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

// requirePlain makes the stage open only if its reader is given the bytes of a file as they are, as by an opener that
// unpacks only some. It reports false if that cannot be the case.
func (b *builder) requirePlain() bool {
	b.Source.MustBePlain = slices.ContainsFunc(allocations(b.readerObjects()), func(site pointsto.Site) bool {
		return library.RoleOf(site.Stmt) == library.Wrap && slices.ContainsFunc(b.unboxed(site, site.Stmt.Args[0]), func(a pointsto.Access) bool {
			return a.Loc.Type != nil && library.File.IsType(a.Loc.Type)
		})
	})
	return b.Source.MustBePlain
}

// unboxed returns what an operand of site points to, through any interface.
func (b *builder) unboxed(site pointsto.Site, v ir.Value) (memory []pointsto.Access) {
	points := b.a.Points
	for _, l := range site.Frame.PointsTo(v) {
		memory = append(memory, pointsto.Accesses(points.Unbox(l))...)
	}
	return memory
}

// heedsResult reports whether anything may depend on the result of a call. Nothing does if that is dropped, or if it
// only reaches the result of a helper that closes the input, and that is dropped.
func (b *builder) heedsResult(site pointsto.Site) bool {
	uses := b.Program.Graph(site.Frame.Func).Uses
	if !slices.ContainsFunc(site.Stmt.Dst, func(v *ir.Var) bool { return len(uses[v]) > 0 }) {
		return false
	}
	f := site.Frame
	return f.Caller.Frame == nil || f.Recursive || !b.onlyCloses(f, f) || b.heedsResult(f.Caller)
}

// onlyCloses reports whether f, which runs during the helper, changes nothing that outlives that but by closing the input.
func (b *builder) onlyCloses(f, helper *pointsto.Frame) bool {
	return !ir.Any(f.Func.Body, func(s *ir.Stmt) bool {
		site := pointsto.Site{Frame: f, Stmt: s}
		e := b.a.Points.Own(site)
		if closes(site) {
			return slices.ContainsFunc(e.Writes, func(w pointsto.Access) bool {
				return w.Loc.Object.External && !b.Points.Overlaps([]pointsto.Access{w}, b.reader)
			})
		}
		return e.World || e.Exits || s.IsBuiltin("panic") ||
			slices.ContainsFunc(e.Writes, func(w pointsto.Access) bool { return w.Loc.Object.Site.Under(helper) == nil }) ||
			slices.ContainsFunc(site.Callees(), func(g *pointsto.Frame) bool { return g.Recursive || !b.onlyCloses(g, helper) })
	})
}
