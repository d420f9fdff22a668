package pointsto

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An Access is a read or write of a location.
type Access struct {
	Loc  *Loc
	Site Site // the innermost statement that makes it
}

// Effects holds what a statement may do, with all that it calls.
type Effects struct {
	Reads, Writes []Access

	World    bool // it acts on, or depends on, something outside the program
	Exits    bool // it may end the program without a panic
	Logs     bool
	Syncs    bool // it may start or wait for a goroutine
	Recovers bool
	Yields   bool // it calls the body of a loop over a function, which is not among its statements
	Adjusts  bool // it sets a library's variable, such as time.Local, which any of its functions may read
	Unknown  Site // a call of code that we cannot see into, if there is one
	Outside  Site // a statement that sets World, if there is one
}

// Add makes e include f.
func (e *Effects) Add(f *Effects) {
	e.Reads, e.Writes = union(e.Reads, f.Reads), union(e.Writes, f.Writes)
	e.World, e.Exits, e.Logs, e.Syncs = e.World || f.World, e.Exits || f.Exits, e.Logs || f.Logs, e.Syncs || f.Syncs
	e.Recovers, e.Yields, e.Adjusts = e.Recovers || f.Recovers, e.Yields || f.Yields, e.Adjusts || f.Adjusts
	if e.Unknown.Stmt == nil {
		e.Unknown = f.Unknown
	}
	if e.Outside.Stmt == nil {
		e.Outside = f.Outside
	}
}

func union(a, b []Access) []Access {
	for _, access := range b {
		if !slices.ContainsFunc(a, func(c Access) bool { return c.Loc == access.Loc }) {
			a = append(a, access)
		}
	}
	return a
}

// Overlap returns an access of each list to the same memory, if there are such.
func (a *Analysis) Overlap(xs, ys []Access) (x, y Access, found bool) {
	for _, x := range xs {
		for _, y := range ys {
			if x.Loc.overlaps(y.Loc) || a.mayBeGiven(x.Loc, y.Loc) || a.mayBeGiven(y.Loc, x.Loc) {
				return x, y, true
			}
		}
	}
	return Access{}, Access{}, false
}

// Overlaps reports whether two lists of accesses may touch the same memory.
func (a *Analysis) Overlaps(xs, ys []Access) bool {
	_, _, found := a.Overlap(xs, ys)
	return found
}

// Conflict reports whether one of two effects may write what the other reads or writes.
func (a *Analysis) Conflict(e, f *Effects) bool {
	return a.Overlaps(e.Writes, f.Writes) || a.Overlaps(e.Writes, f.Reads) || a.Overlaps(e.Reads, f.Writes)
}

// mayBeGiven reports whether world is the memory of unknown code, and l may be part of that.
func (a *Analysis) mayBeGiven(world, l *Loc) bool {
	if world.Object != a.world {
		return false
	}
	if v := l.Object.Variable; l.Object.Site.Frame == nil && (v == nil || a.Program.Package(v.Pkg()) == nil) {
		return v == nil || !ir.IsError(v.Type()) // No library changes its error values.
	}
	return a.Given(l)
}

// Given reports whether code that we cannot see into may hold l.
func (a *Analysis) Given(l *Loc) bool {
	return l.Object == a.world || slices.ContainsFunc(a.locs(key{object: a.world}), l.overlaps)
}

// Unbox returns what the value in a Box points to, or else l itself.
func (a *Analysis) Unbox(l *Loc) []*Loc {
	if l.Object.Kind == Box {
		return a.PointsTo(at(l, l.Type))
	}
	return []*Loc{l}
}

// Effects returns what the statement may do, apart from the statements nested in it. The result must not be changed.
func (a *Analysis) Effects(s Site) *Effects {
	own := a.Own(s)
	t := s.Frame.calls[s.Stmt]
	if t == nil {
		return own
	}
	e := new(Effects)
	e.Add(own)
	for _, f := range a.calleesOf(t) {
		e.Add(a.Summary(f))
	}
	return e
}

func (a *Analysis) calleesOf(t *targets) []*Frame {
	if t.unknown {
		return slices.Concat(t.frames, a.outside.Callees())
	}
	return t.frames
}

// Summary returns what a run of the frame may do. The result must not be changed.
func (a *Analysis) Summary(root *Frame) *Effects {
	if e := a.summaries[root]; e != nil {
		return e
	}
	e := new(Effects)
	seen := map[*Frame]bool{root: true}
	for work := []*Frame{root}; len(work) > 0; work = work[1:] {
		f := work[0]
		for s := range ir.All(f.Func.Body) {
			e.Add(a.Own(Site{f, s}))
			if t := f.calls[s]; t != nil {
				for _, callee := range a.calleesOf(t) {
					if !seen[callee] {
						seen[callee], work = true, append(work, callee)
					}
				}
			}
		}
	}
	a.summaries[root] = e
	return e
}

// Own returns what the statement itself may do, library calls included, but not the frames that it enters.
func (a *Analysis) Own(site Site) *Effects {
	if e := a.own[site]; e != nil {
		return e
	}
	r := recorder{a, site, new(Effects)}
	r.statement()
	if t := site.Frame.calls[site.Stmt]; t != nil {
		r.calls(t)
	}
	if r.World {
		r.Outside = site
	}
	a.own[site] = r.Effects
	return r.Effects
}

type recorder struct {
	a    *Analysis
	site Site
	*Effects
}

func (r *recorder) note(list *[]Access, locs []*Loc) {
	for _, l := range locs {
		if l.Object.Kind != Box && l.Object.Kind != Function { // These never change.
			*list = union(*list, []Access{{l, r.site}})
		}
	}
}

// pointees returns what v points to, if it is a reference.
func (r *recorder) pointees(v ir.Value) []*Loc {
	if !ir.IsReference(v.Type()) {
		return nil
	}
	return r.a.PointsTo(r.a.Ref(r.site.Frame, v))
}

func (r *recorder) statement() {
	s := r.site.Stmt
	r.Syncs = s.Mode == ir.Spawned
	switch s.Op {
	case ir.Load, ir.Store:
		list := map[ir.Op]*[]Access{ir.Load: &r.Reads, ir.Store: &r.Writes}[s.Op]
		if s.Place.Kind != ir.Local {
			for _, l := range r.pointees(s.Place.Root) {
				r.note(list, []*Loc{l.sub(placePath(s.Place), s.Place.Typ)})
				if v := l.Object.Variable; v != nil && l.Object.Kind != Wild && s.Op == ir.Store && r.a.Program.Package(v.Pkg()) == nil {
					r.Adjusts = true
				}
			}
		}
	case ir.Lookup:
		r.note(&r.Reads, r.pointees(s.Args[0]))
	case ir.Update:
		r.note(&r.Writes, r.pointees(s.Args[0]))
	case ir.Convert:
		if t := s.Dst[0].Typ; ir.IsSlice(s.Args[0].Type()) && !ir.IsReference(t) {
			r.note(&r.Reads, r.pointees(s.Args[0]))
		}
	case ir.Range:
		r.sizeOf(s.Args[0])
	case ir.Builtin:
		r.builtin(s)
	}
}

// sizeOf notes the reading of a map's or channel's length.
func (r *recorder) sizeOf(v ir.Value) {
	switch v.Type().Underlying().(type) {
	case *types.Map:
		r.note(&r.Reads, r.pointees(v))
	case *types.Chan:
		r.World, r.Syncs = true, true
	}
}

func (r *recorder) builtin(s *ir.Stmt) {
	switch s.Name {
	case "len", "cap":
		r.sizeOf(s.Args[0])
	case "append":
		r.note(&r.Reads, r.pointees(s.Args[0]))
		r.note(&r.Writes, r.pointees(s.Dst[0]))
		if s.Spread {
			r.note(&r.Reads, r.pointees(s.Args[1]))
		}
	case "copy":
		r.note(&r.Writes, r.pointees(s.Args[0]))
		r.note(&r.Reads, r.pointees(s.Args[1]))
	case "delete", "clear":
		r.note(&r.Writes, r.pointees(s.Args[0]))
	case "print", "println":
		r.World, r.Logs = true, true
	case "recover":
		r.Recovers = true
	case "close", ir.Send, ir.Receive, ir.Select:
		r.World, r.Syncs = true, true
	}
}

// wear notes that a library which is given a single-use iterator, or the like, may change it.
func (r *recorder) wear(args []Ref) {
	for _, arg := range args {
		if arg.typ == nil || !ir.IsFunc(arg.typ) && !types.IsInterface(arg.typ) {
			continue
		}
		for _, l := range r.a.PointsTo(arg) {
			if wear := l.Object.wear; wear != nil {
				r.note(&r.Writes, []*Loc{wear.Whole()})
			}
		}
	}
}

// recall notes that using a reader may overwrite what it has lent.
func (r *recorder) recall(reader *Object) {
	whole := cmp.Or(r.a.base, r.a)
	for _, loan := range whole.loans[reader] {
		if loan.spec.Role != library.ReadRecord || whole.Reuses {
			r.note(&r.Writes, whole.PointsTo(loan.view))
		}
	}
}

func (r *recorder) calls(t *targets) {
	reach := func(refs []Ref) []*Loc {
		var locs []*Loc
		for _, ref := range refs {
			locs = append(locs, r.a.PointsTo(ref)...)
		}
		return r.a.Reach(locs)
	}
	for _, c := range t.library {
		r.note(&r.Reads, reach(c.read))
		r.note(&r.Writes, reach(c.filled))
		r.wear(c.read)
		used := reach(c.used)
		r.note(&r.Writes, used)
		for _, l := range used {
			r.recall(l.Object)
			r.World = r.World || l.Object.External
			r.Logs = r.Logs || l.Object.Variable != nil && library.Stderr.Names(l.Object.Variable)
		}
		for _, ref := range c.written {
			for _, l := range r.a.PointsTo(ref) {
				r.note(&r.Writes, []*Loc{l})
				if l.Object.Kind == Box {
					r.note(&r.Writes, r.a.PointsTo(at(l, l.Type)))
				}
			}
		}
		r.World = r.World || c.spec.Is(library.World|library.Syncs)
		r.Exits = r.Exits || c.spec.Is(library.Exits)
		r.Logs = r.Logs || c.spec.Is(library.Logs)
		r.Syncs = r.Syncs || c.spec.Is(library.Syncs)
	}
	r.note(&r.Writes, t.worn)
	r.Yields = slices.ContainsFunc(t.bodies, func(body Site) bool {
		return r.a.base != nil && r.site.Under(body.Frame) != body.Stmt
	})
	if t.unknown {
		r.note(&r.Reads, []*Loc{r.a.world.Whole()})
		r.note(&r.Writes, []*Loc{r.a.world.Whole()})
		r.World, r.Exits, r.Syncs, r.Unknown = true, true, true, r.site
	}
}
