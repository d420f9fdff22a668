package normalise

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// readsFor returns a test for the frames that a read enters to get its row, as against those that decode the row.
func (b *builder) readsFor(read *ir.Stmt) func(*pointsto.Frame) bool {
	return func(f *pointsto.Frame) bool {
		return !forwards(f) && !b.passesOn(f) && (library.RoleOf(read) != library.Decode || !f.Func.Implements(library.FillMethods))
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
	for _, site := range b.a.Calling(library.Value) {
		if library.RoleOf(site.Stmt) == library.Value && b.Loop.Holds(b.Program, site) {
			b.Seeds = append(b.Seeds, pointsto.Input{Var: v, From: []pointsto.Ref{b.a.Points.Ref(site.Frame, site.Stmt.Dst[0])}})
		}
	}
}

// creates reports whether s opens a file that the script may then write.
func creates(s *ir.Stmt) bool { return library.RoleOf(s) == library.Create && !library.OpensToRead(s) }

// createsUnnoted reports whether site opens a file for writing in a way that the runtime cannot be told of:
// in code that is not the user's, or through a function value.
func (a *analyzer) createsUnnoted(site pointsto.Site) bool {
	return creates(site.Stmt) && !a.Editable(site) || library.Of(site.Stmt) == nil && calls(site, library.Create)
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

// setReader notes the objects that may be the reader, and all that they read from.
func (b *builder) setReader(own []*pointsto.Loc) {
	b.own = own
	b.reader = slices.DeleteFunc(pointsto.Accesses(b.Points.Reach(own)), func(a pointsto.Access) bool { return a.Loc.Object.IsError() })
}

// readerObjects returns the reader itself, without what it reads from.
func (b *builder) readerObjects() []pointsto.Access {
	return pointsto.Accesses(b.own)
}

// onReader reports whether the site calls a method of the loop's reader, and of no other.
func (b *builder) onReader(site pointsto.Site) bool {
	s := site.Stmt
	if library.Of(s) == nil || s.Callee.(*ir.FuncRef).Object.Signature().Recv() == nil ||
		!types.Identical(s.Args[0].Type(), b.read.Args[0].Type()) { // What makes a reader may return the one that it is given.
		return false
	}
	locs := site.Frame.PointsTo(s.Args[0])
	return slices.ContainsFunc(locs, func(l *pointsto.Loc) bool { return slices.Contains(b.own, l) })
}

// readerCalls returns the sites that call a method of the loop's reader.
func (b *builder) readerCalls() []pointsto.Site {
	return slices.DeleteFunc(b.a.Touching(b.readerObjects()), func(site pointsto.Site) bool { return !b.onReader(site) })
}

// readsAfter reports whether the loop's reader can be asked for more after site has run.
func (b *builder) readsAfter(site pointsto.Site) bool {
	made := allocations(b.readerObjects())
	return slices.ContainsFunc(b.readerCalls(), func(read pointsto.Site) bool {
		return library.Of(read.Stmt).Uses != 0 && b.a.Points.MayFollow(read, site, made...)
	})
}

// surelyMoves reports whether site acts on the reader's input, and does so whenever the helpers that hold it succeed.
func (b *builder) surelyMoves(site pointsto.Site) bool {
	for at := site; at.Frame != nil && !b.aroundLoop(at.Frame); at = at.Frame.Caller {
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
	} else if b.Source.Cursor != nil {
		return b.checkRow()
	}
	if refusal := b.checkUnseen(ir.Any(b.Body, b.Leaves)); refusal != nil {
		return refusal
	} else if refusal := b.checkEarlyErr(); refusal != nil {
		return refusal
	}
	return b.checkViews()
}

// checkUnseen makes sure that nothing can tell how far the reader's input has been read. Leaves says that the script may
// stop reading before its end.
func (b *builder) checkUnseen(leaves bool) *iteration.Refusal {
	name, points := b.Source.Text, b.a.Points
	if slices.ContainsFunc(b.reader, func(a pointsto.Access) bool { return b.Points.Given(a.Loc) }) {
		return iteration.Refuse(b.read.Pos, "%s, or what it reads, is shared with unknown code", name)
	}
	form, op := library.OperationOf(b.read)
	values, refused := b.a.Objects.Check(form, b.own)
	if refused != nil {
		b.object(iteration.Refuse(cmp.Or(refused.Pos, b.read.Pos), "%s cannot be read ahead, because it %s", name, refused.Obstacle))
	}
	b.Source.Operation, b.Substituted = op, append(values, b.a.Objects.Beneath(b.reader)...)
	b.Source.Decompresses, b.Source.InMemory = decompresses(b.reader), op.InMemory
	b.Source.Opens = slices.DeleteFunc(allocations(b.reader), func(s pointsto.Site) bool { return library.RoleOf(s.Stmt) != library.Open })
	made := allocations(b.readerObjects())
	rewinds := b.rewinds()
	if refusal := b.checkNextReader(rewinds); refusal != nil {
		return refusal
	}
	b.object(b.checkOverwrites(made, rewinds))
	tallies, refusal := b.checkTallies()
	b.object(refusal)
	for _, site := range b.a.Touching(b.reader) {
		s, role := site.Stmt, library.RoleOf(site.Stmt)
		touched := slices.DeleteFunc(slices.Clone(points.Own(site).Writes), func(w pointsto.Access) bool {
			return w.Site != site || !points.Overlaps([]pointsto.Access{w}, b.reader) || points.Overlaps([]pointsto.Access{w}, tallies)
		})
		var visible bool
		switch {
		case slices.Contains(rewinds, site) || forwarded(site) || b.inPassingRead(site):
		case len(touched) == 0:
			asked := b.askedAt(site)
			visible = len(asked) > 0 && b.follows(site, append(b.renewals(asked), rewinds...)...)
		case closes(site):
			// A decompressor's Close reports the errors that it has met so far.
			reports := leaves && len(s.Args) > 0 && unpacks(b.unboxed(site, s.Args[0])) && b.heedsResult(site)
			visible = b.follows(site, made...) && (b.readsAfter(site) || reports && !b.requirePlain())
		case s.Op == ir.Store: // An option may be set between two loops, but not under rows that are prepared.
			visible = b.Loop.Holds(b.Program, site)
		case b.onReader(site):
			shared := points.Unordered(site) && slices.ContainsFunc(made, func(m pointsto.Site) bool { return !points.Unordered(m) })
			refills := op.InMemory && !role.Reads() && b.Loop.Holds(b.Program, site)
			visible = shared || refills || role == library.Peek && b.follows(site, made...)
		default:
			visible = b.follows(site, append(b.renewals(touched), rewinds...)...)
		}
		if visible {
			b.object(iteration.Refuse(b.Where(site), "reading ahead from %s would change what %s does", name, b.Spell(s)))
		}
	}
	return nil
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
			seen = append(seen, b.unboxed(site, arg)...)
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
