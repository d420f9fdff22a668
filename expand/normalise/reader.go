package normalise

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// readsFor returns a test for the frames that a read enters to get its row, as against those that decode the row.
func (b *builder) readsFor(read *ir.Stmt) func(*pointsto.Frame) bool {
	return func(f *pointsto.Frame) bool {
		return !forwards(f) && (library.RoleOf(read) != library.Decode || !slices.Contains(library.FillMethods, f.Func.Name))
	}
}

// forwards reports whether f is a library's call of a method that an embedded field provides, and that has no code of the script's.
func forwards(f *pointsto.Frame) bool {
	if f.Caller.Frame == nil || len(f.Caller.Library()) == 0 || f.Func.Syntax != nil {
		return false
	}
	seen := map[*pointsto.Frame]bool{f: true}
	for work := []*pointsto.Frame{f}; len(work) > 0; work = work[1:] {
		for s := range ir.All(work[0].Func.Body) {
			for _, callee := range (pointsto.Site{Frame: work[0], Stmt: s}).Callees() {
				if callee.Func.Syntax != nil {
					return false
				} else if !seen[callee] {
					seen[callee], work = true, append(work, callee)
				}
			}
		}
	}
	return true
}

// forwarded reports whether site only passes on a library's call, whose own site has all its effects.
func forwarded(site pointsto.Site) bool {
	for f := site.Frame; f != nil && f.Func.Syntax == nil; f = f.Caller.Frame {
		if forwards(f) {
			return true
		}
	}
	return false
}

// seedValue lets an element of a list hold whatever the list does.
func (b *builder) seedValue(v *ir.Var) {
	for _, site := range b.a.sites {
		if library.RoleOf(site.Stmt) == library.Value && b.Loop.Holds(b.Program, site) {
			b.Seeds = append(b.Seeds, pointsto.Input{Var: v, From: []pointsto.Ref{b.a.Points.Ref(site.Frame, site.Stmt.Dst[0])}})
		}
	}
}

// creates reports whether s opens a file that the script may then write.
func creates(s *ir.Stmt) bool {
	if library.RoleOf(s) != library.Create {
		return false
	}
	flags, constant := ir.IntOf(s.Args[min(1, len(s.Args)-1)])
	return !constant || flags != 0
}

// createsUnnoted reports whether site opens a file for writing in a way that the runtime cannot be told of:
// in code that is not the user's, or through a function value.
func (a *analyzer) createsUnnoted(site pointsto.Site) bool {
	return creates(site.Stmt) && !a.editable(site) || library.Of(site.Stmt) == nil && calls(site, library.Create)
}

// calls reports whether site itself may call a library function that has the role, by name or otherwise.
func calls(site pointsto.Site, role library.Role) bool {
	return slices.ContainsFunc(site.Library(), func(f *library.Func) bool { return f.Role == role })
}

// allocations returns the sites that allocate the given memory.
func allocations(accesses []pointsto.Access) []pointsto.Site {
	var sites []pointsto.Site
	for _, a := range accesses {
		if site := a.Loc.Object.Site; site.Frame != nil && a.Loc.Object.Kind != pointsto.Box {
			sites = append(sites, site)
		}
	}
	return sites
}

// readerObjects returns the reader itself, without what it reads from.
func (b *builder) readerObjects() []pointsto.Access {
	return iteration.Accesses(b.PointsTo(b.Source.Stmt.Args[0]))
}

// onReader reports whether the site calls a method of the loop's reader, and of no other.
func (b *builder) onReader(site pointsto.Site) bool {
	s := site.Stmt
	if library.Of(s) == nil || s.Callee.(*ir.FuncRef).Object.Signature().Recv() == nil {
		return false
	}
	own, locs := b.PointsTo(b.Source.Stmt.Args[0]), b.a.Points.PointsTo(b.a.Points.Ref(site.Frame, s.Args[0]))
	return slices.ContainsFunc(locs, func(l *pointsto.Loc) bool { return slices.Contains(own, l) })
}

// readsAfter reports whether the loop's reader can be asked for more after site has run.
func (b *builder) readsAfter(site pointsto.Site) bool {
	made := allocations(b.readerObjects())
	return slices.ContainsFunc(b.a.sites, func(read pointsto.Site) bool {
		return b.onReader(read) && len(library.Of(read.Stmt).Uses) > 0 && b.a.Points.MayFollow(read, site, made...)
	})
}

// surelyMoves reports whether site acts on the reader's input, and does so whenever the helpers that hold it succeed.
func (b *builder) surelyMoves(site pointsto.Site) bool {
	aroundLoop := func(f *pointsto.Frame) bool {
		return slices.ContainsFunc(b.Loop.Frames, func(g *pointsto.Frame) bool { return pointsto.Site{Frame: g, Stmt: b.Loop.Stmt}.Under(f) != nil })
	}
	for at := site; at.Frame != nil && !aroundLoop(at.Frame); at = at.Frame.Caller {
		g := b.Program.Graph(at.Frame.Func)
		if slices.ContainsFunc(append(slices.Clone(g.Stmts), g.Exit), func(s *ir.Stmt) bool {
			fails := slices.ContainsFunc(s.Args, func(v ir.Value) bool { return ir.IsError(v.Type()) && !ir.IsZero(v) })
			return (s == g.Exit || s.Op == ir.Return && !fails) && g.Reaches(g.Entry, s, at.Stmt)
		}) {
			return false
		}
	}
	return b.a.Points.Overlaps(b.a.Points.Own(site).Writes, b.reader)
}

// checkReader makes sure that nothing in the script can see the reader read ahead.
func (b *builder) checkReader() *iteration.Refusal {
	if b.Source.Kind != iteration.Reader || b.Source.Role == library.Next {
		return nil
	}
	name, points := b.Source.Text, b.a.Points
	if slices.ContainsFunc(b.reader, func(a pointsto.Access) bool { return points.Given(a.Loc) }) {
		return iteration.Refuse(b.read.Pos, "%s, or what it reads, is shared with unknown code", name)
	}
	b.Source.Decompresses = decompresses(b.reader)
	b.Source.Opens = slices.DeleteFunc(allocations(b.reader), func(s pointsto.Site) bool { return library.RoleOf(s.Stmt) != library.Open })
	made := allocations(b.readerObjects())
	var rewinds []pointsto.Site
	for _, site := range b.a.sites {
		if library.RoleOf(site.Stmt) == library.Seek && b.surelyMoves(site) && !b.readsAfter(site) {
			if whence, ok := ir.IntOf(site.Stmt.Args[2]); ok && whence == 0 {
				rewinds = append(rewinds, site)
			}
		}
	}
	leaves := ir.Any(b.Body, b.Leaves)
	under := slices.DeleteFunc(allocations(b.reader), func(s pointsto.Site) bool { return library.RoleOf(s.Stmt) == library.Wrap })
	for _, site := range made {
		if leaves && b.follows(site, append(under, rewinds...)...) {
			return iteration.Refuse(points.Pos(site), "another reader may go on from where %s leaves its input", name)
		}
	}
	for _, site := range b.a.sites {
		s, role := site.Stmt, library.RoleOf(site.Stmt)
		if b.a.createsUnnoted(site) || (creates(s) || calls(site, library.Alter)) && b.follows(site, made...) && b.readsAfter(site) {
			return iteration.Refuse(points.Pos(site), "the file that is written here may be the one that %s reads", name)
		}
		touched := slices.DeleteFunc(slices.Clone(points.Own(site).Writes), func(w pointsto.Access) bool {
			return w.Site != site || !points.Overlaps([]pointsto.Access{w}, b.reader) || points.Own(site).Unknown == site
		})
		var visible bool
		switch {
		case slices.Contains(rewinds, site) || forwarded(site):
		case len(touched) == 0:
			asked := b.askedAt(site)
			visible = len(asked) > 0 && b.follows(site, append(allocations(asked), rewinds...)...)
		case closes(site):
			// A decompressor's Close reports the errors that it has met so far.
			reports := leaves && len(s.Args) > 0 && unpacks(iteration.Accesses(points.PointsTo(points.Ref(site.Frame, s.Args[0])))) &&
				len(s.Dst) > 0 && len(b.Program.Graph(site.Frame.Func).Uses[s.Dst[0]]) > 0
			visible = b.follows(site, made...) && (reports || b.readsAfter(site))
		case s.Op == ir.Store: // An option may be set between two loops, but not under rows that are prepared.
			visible = b.Loop.Holds(b.Program, site)
		case b.onReader(site):
			shared := points.Unordered(site) && slices.ContainsFunc(made, func(m pointsto.Site) bool { return !points.Unordered(m) })
			visible = shared || role == library.Peek && b.follows(site, made...)
		default:
			visible = b.follows(site, append(allocations(touched), rewinds...)...)
		}
		if visible {
			return iteration.Refuse(points.Pos(site), "reading ahead in %s would change what %s does", name, b.Spell(s))
		}
	}
	if refusal := b.checkEarlyErr(); refusal != nil {
		return refusal
	}
	return b.checkViews()
}

// askedAt returns the inputs under the reader that site looks at, if they can tell how far they have been read,
// as a buffer does by its length. A file or a decompressor tells that only to what also changes it.
func (b *builder) askedAt(site pointsto.Site) []pointsto.Access {
	s, points := site.Stmt, b.a.Points
	var seen []pointsto.Access
	if s.Op == ir.Load {
		seen = points.Own(site).Reads
	} else if len(site.Library()) > 0 && library.RoleOf(s) != library.Wrap {
		for _, arg := range s.Args {
			for _, l := range points.PointsTo(points.Ref(site.Frame, arg)) {
				seen = append(seen, iteration.Accesses(points.Unbox(l))...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(b.reader), func(a pointsto.Access) bool {
		if a.Loc.Type == nil || !points.Overlaps([]pointsto.Access{a}, seen) {
			return true
		}
		named, _ := types.Unalias(a.Loc.Type).(*types.Named)
		return named == nil || ir.IsReference(named) || b.Program.Package(named.Obj().Pkg()) != nil ||
			library.File.IsType(named) || library.Decompresses(named) || points.Overlaps([]pointsto.Access{a}, b.readerObjects())
	})
}

func decompresses(reader []pointsto.Access) bool {
	return slices.ContainsFunc(reader, func(a pointsto.Access) bool { return a.Loc.Type != nil && library.Decompresses(a.Loc.Type) })
}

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
		if s.Op != ir.Row || s.Name != iteration.Bytes && s.Name != iteration.Record {
			continue
		}
		kept := b.OutlivesTurn(b.PointsTo(s.Dst[0]))
		changed := b.Points.Overlaps(iteration.Accesses(b.PointsTo(s.Dst[0])), writes)
		switch {
		case s.Name == iteration.Record:
			b.Reuses = b.Reuses || kept && b.a.Points.Reuses
		case !kept && !changed:
		case b.Source.Role == library.ReadBytes:
			b.OwnsBytes = true
		default:
			refusal := iteration.Refuse(s.Pos, "the bytes from %s are kept or changed, but they are the reader's own buffer", b.Spell(s))
			refusal.Remedy = "copy them first, with bytes.Clone"
			return refusal
		}
	}
	return nil
}

// checkViews looks for memory of the reader that the script holds while the reader goes on.
func (b *builder) checkViews() *iteration.Refusal {
	if refusal := b.checkRow(); refusal != nil {
		return refusal
	}
	for _, site := range b.a.sites {
		role := library.RoleOf(site.Stmt)
		lent := role == library.Bytes || role == library.ReadLine || role == library.Peek || role == library.ReadRecord && b.a.Points.Reuses
		if !lent || !b.onReader(site) || len(site.Stmt.Dst) == 0 {
			continue
		}
		if use, found := b.usedLater(site); found && role == library.ReadRecord {
			b.Reuses = true
		} else if found {
			return iteration.Refuse(b.a.Points.Pos(use), "the bytes from %s are used after the reader has gone on", b.Spell(site.Stmt))
		}
	}
	return nil
}

// checkReturns looks for the row's bytes in what the commit hands out as it leaves, since their chunk is then reused.
func (b *builder) checkReturns() *iteration.Refusal {
	for _, row := range b.Graph.Stmts {
		if row.Op != ir.Row || row.Name != iteration.Bytes {
			continue
		}
		for _, s := range b.Graph.Stmts {
			if s.Op != ir.Return && !s.IsBuiltin("panic") ||
				!slices.ContainsFunc(s.Args, func(v ir.Value) bool { return b.Points.Overlaps(b.Reach(v), b.Reach(row.Dst[0])) }) {
				continue
			}
			if b.Source.Role != library.ReadBytes {
				refusal := iteration.Refuse(s.Pos, "the bytes from %s are returned, but they are the reader's own buffer", b.Spell(row))
				refusal.Remedy = "copy them first, with bytes.Clone"
				return refusal
			}
			b.OwnsBytes = true
		}
	}
	return nil
}

// usedLater returns a statement that may read what site returned, once the loop has taken a row.
func (b *builder) usedLater(site pointsto.Site) (pointsto.Site, bool) {
	points := b.a.Points
	lent := iteration.Accesses(points.PointsTo(points.Ref(site.Frame, site.Stmt.Dst[0])))
	if b.Loop.Holds(b.Program, site) {
		return b.usedOnceReturned(site, lent)
	}
	if _, read, found := b.Points.Overlap(lent, b.Points.Summary(b.Points.Root).Reads); found {
		return read.Site, true
	}
	i := slices.IndexFunc(b.a.sites, func(use pointsto.Site) bool {
		return points.Overlaps(lent, points.Own(use).Reads) && !b.Loop.Holds(b.Program, use) && b.follows(use, site)
	})
	if i < 0 {
		return pointsto.Site{}, false
	}
	return b.a.sites[i], true
}

// usedOnceReturned returns a statement outside the loop that stores what site lent inside it, or that reads that after
// another call has taken a row.
func (b *builder) usedOnceReturned(site pointsto.Site, lent []pointsto.Access) (pointsto.Site, bool) {
	points, made := b.a.Points, allocations(b.readerObjects())
	for _, use := range b.a.sites {
		s := use.Stmt
		stores := (s.Op == ir.Store && s.Place.Kind != ir.Local || s.Op == ir.Update || s.IsBuiltin("append") && !s.Spread) &&
			points.Overlaps(lent, iteration.Accesses(points.PointsTo(points.Ref(use.Frame, s.Args[len(s.Args)-1]))))
		if !stores && !points.Overlaps(lent, points.Own(use).Reads) || b.Loop.Holds(b.Program, use) {
			continue
		}
		if stores && b.readsAfter(use) || slices.ContainsFunc(b.a.sites, func(read pointsto.Site) bool {
			return library.RoleOf(read.Stmt).Reads() && b.onReader(read) && (read.Frame != site.Frame || !b.Loop.Holds(b.Program, read)) &&
				points.MayFollow(read, site, made...) && points.MayFollow(use, read, site)
		}) {
			return use, true
		}
	}
	return pointsto.Site{}, false
}

// checkAccessors refuses a loop that may end on a prepared row and then ask the reader about that row.
func (b *builder) checkAccessors() *iteration.Refusal {
	if b.Source.Kind != iteration.Reader || !b.Watched && !ir.Any(b.Body, b.Leaves) && !b.Points.Overlaps(b.a.deferred.Reads, b.readerObjects()) {
		return nil
	}
	var reads []pointsto.Site
	for _, site := range b.a.sites {
		if b.onReader(site) && library.RoleOf(site.Stmt).Reads() && !b.Loop.Holds(b.Program, site) {
			reads = append(reads, site)
		}
	}
	for _, site := range b.a.sites {
		if b.onReader(site) && len(library.Of(site.Stmt).Uses) == 0 && library.RoleOf(site.Stmt) != library.Err &&
			!b.Loop.Holds(b.Program, site) && b.follows(site, append(allocations(b.readerObjects()), reads...)...) {
			return iteration.Refuse(b.a.Points.Pos(site), "%s is asked about its last row after the loop", b.Source.Text)
		}
	}
	return nil
}

// findReadAlls finds the calls that read all of a reader's records, where nothing can see how far its input was read.
func (a *analyzer) findReadAlls() {
	refused := map[ast.Node]bool{}
	for _, site := range a.sites {
		s := site.Stmt
		if library.RoleOf(s) != library.ReadAll || !a.editable(site) {
			continue
		}
		under := iteration.Accesses(a.Points.Reach(a.Points.PointsTo(a.Points.Ref(site.Frame, s.Args[0]))))
		refused[s.Node] = refused[s.Node] || s.Mode != ir.Now || len(site.Callees()) > 0 || a.Directives.Covers(directive.Serial, s.Pos) ||
			slices.ContainsFunc(under, func(u pointsto.Access) bool { return a.Points.Given(u.Loc) }) ||
			slices.ContainsFunc(a.sites, func(other pointsto.Site) bool {
				e := a.Points.Own(other)
				return other != site && e.Unknown != other && a.Points.Overlaps(under, e.Writes) && !closes(other) &&
					a.Points.MayFollow(other, site, allocations(under)...)
			})
		call := s.Node.(*ast.CallExpr)
		if i := slices.IndexFunc(a.ReadAlls, func(r iteration.ReadAll) bool { return r.Call == call }); i >= 0 {
			a.ReadAlls[i].Decompresses = a.ReadAlls[i].Decompresses || decompresses(under)
		} else {
			a.ReadAlls = append(a.ReadAlls, iteration.ReadAll{Call: call, Decompresses: decompresses(under)})
		}
	}
	a.ReadAlls = slices.DeleteFunc(a.ReadAlls, func(r iteration.ReadAll) bool { return refused[r.Call] })
}
