package pointsto

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Own returns what the statement itself may do, library calls included, but not the frames that it enters.
func (a *Analysis) Own(site Site) *Effects {
	if e := a.own[site]; e != nil {
		return e
	}
	r := recorder{a: a, site: site, Effects: new(Effects)}
	r.statement()
	if t := site.Frame.calls[site.Stmt]; t != nil {
		r.calls(t)
	}
	if r.Syncs {
		r.meetKeepers()
	}
	if r.World {
		r.Outside = site
	}
	a.own[site] = r.Effects
	return r.Effects
}

// A recorder gathers the effects of one statement.
type recorder struct {
	a    *Analysis
	site Site
	now  *Horizon // of the statement; nil until it is needed
	*Effects
}

// sees reports whether an opaque call may have been made by the time that the statement runs.
func (r *recorder) sees(h *holder) bool {
	if h.analysis != r.a {
		return r.a.horizon.sees(h)
	} else if r.site.Frame.Analysis != r.a { // It is a callback that the whole program has.
		return h.real
	}
	if r.now == nil {
		r.now = r.a.Horizon(r.site)
	}
	return r.now.sees(h)
}

// exists reports whether l can change, and can have been made by the time that the statement runs.
func (r *recorder) exists(l *Loc) bool {
	o := l.Object
	return o.Kind != Box && o.Kind != Function && (o.holder == nil || r.sees(o.holder))
}

func (r *recorder) reads(locs ...*Loc) {
	for _, l := range locs {
		if r.exists(l) {
			include(&r.Reads, &r.read, Access{l, r.site})
		}
	}
}

func (r *recorder) writes(locs ...*Loc) {
	for _, l := range locs {
		if r.exists(l) {
			include(&r.Writes, &r.written, Access{l, r.site})
		}
	}
}

// assigns is writes for plain memory, as against a value that is changed by its own methods. If that memory is a
// library's, then any of its functions may read it, whatever their descriptions say.
func (r *recorder) assigns(locs ...*Loc) {
	r.writes(locs...)
	r.Adjusts = r.Adjusts || slices.ContainsFunc(locs, func(l *Loc) bool {
		return l.Object.Library != "" && (l.Object.Variable != nil || library.Stateless(l.Object.Library))
	})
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
		if s.Place.Kind == ir.Local {
			return
		}
		for _, l := range r.pointees(s.Place.Root) {
			if l = l.sub(placePath(s.Place), s.Place.Typ); s.Op == ir.Load {
				r.reads(l)
			} else {
				r.assigns(l)
			}
		}
	case ir.Lookup:
		r.reads(r.pointees(s.Args[0])...)
	case ir.Update:
		r.assigns(r.pointees(s.Args[0])...)
	case ir.Convert:
		if t := s.Dst[0].Typ; ir.IsSlice(s.Args[0].Type()) && !ir.IsReference(t) {
			r.reads(r.pointees(s.Args[0])...)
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
		r.reads(r.pointees(v)...)
	case *types.Chan:
		r.communicates(v)
	}
}

func (r *recorder) communicates(channel ir.Value) {
	r.World, r.Syncs = true, true
	r.writes(r.pointees(channel)...)
}

func (r *recorder) builtin(s *ir.Stmt) {
	switch s.Name {
	case "len", "cap":
		r.sizeOf(s.Args[0])
	case "append":
		r.reads(r.pointees(s.Args[0])...)
		r.writes(r.pointees(s.Dst[0])...)
		if s.Spread {
			r.reads(r.pointees(s.Args[1])...)
		}
	case "copy":
		r.assigns(r.pointees(s.Args[0])...)
		r.reads(r.pointees(s.Args[1])...)
	case "delete", "clear":
		r.assigns(r.pointees(s.Args[0])...)
	case "print", "println":
		r.World, r.Logs = true, true
	case "recover":
		r.Recovers = true
	case "close", ir.Send, ir.Receive, ir.TryReceive:
		r.communicates(s.Args[0])
	case ir.Select:
		r.World, r.Syncs = true, true
	}
}

// meetKeepers notes that a statement which synchronises on some memory may hand over to the goroutines of the opaque
// code that was given it, or that runs a function of the script's which synchronises too. Without such a meeting,
// what they do to the script's memory would be a data race.
func (r *recorder) meetKeepers() {
	if len(cmp.Or(r.a.base, r.a).holders)+len(r.a.holders) == 0 {
		return
	}
	met := slices.Clone(r.a.exposed().waiting)
	for _, w := range r.Writes {
		met = append(met, r.a.keepers(w.Loc)...)
	}
	for _, keeper := range met {
		include(&r.Reads, &r.read, Access{keeper, r.site})
		include(&r.Writes, &r.written, Access{keeper, r.site})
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
				r.writes(wear.Whole())
			}
		}
	}
}

// recall notes that using a reader may overwrite what it has lent.
func (r *recorder) recall(reader *Object) {
	whole := cmp.Or(r.a.base, r.a)
	for _, loan := range whole.loans[reader] {
		if loan.spec.Role != library.ReadRecord || whole.Reuses {
			r.writes(whole.PointsTo(loan.view)...)
		}
	}
}

func (r *recorder) calls(t *targets) {
	for _, c := range t.library {
		r.described(c)
	}
	r.writes(t.worn...)
	r.Yields = slices.ContainsFunc(t.bodies, func(body Site) bool {
		return r.a.base != nil && r.site.Under(body.Frame) != body.Stmt
	})
	for _, h := range t.opaque {
		if !r.sees(h) {
			continue
		}
		r.reads(h.code.Whole())
		r.writes(h.code.Whole())
		r.World, r.Exits, r.Syncs, r.Opaque = true, true, true, r.site
		if g := r.a.groupOf(h.code); g != nil && r.a.mentions(g.packages, library.CallerWords) {
			r.Caller = true
		}
	}
}

func (r *recorder) described(c libraryCall) {
	spec := c.spec
	r.reads(r.a.reachOf(slices.Concat(c.read, c.state))...)
	r.assigns(r.a.reachOf(c.filled)...)
	r.wear(c.read)
	for _, l := range r.a.reachOf(c.used) {
		if !r.exists(l) || l.Object.IsError() { // No library changes an error that it has returned.
			continue
		}
		r.writes(l)
		r.recall(l.Object)
		r.World = r.World || l.Object.External
		r.Logs = r.Logs || l.Object.Variable != nil && library.Stderr.Names(l.Object.Variable)
	}
	for _, ref := range c.written {
		for _, l := range r.a.PointsTo(ref) {
			if r.writes(l); l.Object.Kind == Box {
				r.assigns(r.a.Contents(l)...)
			} else if l.Object.Library != "" && l.Object.Variable != nil {
				r.assigns(l)
			}
		}
	}
	r.World = r.World || spec.May(library.World|library.Syncs|library.Starts)
	r.Exits = r.Exits || spec.Is(library.Exits) || spec.May(library.Quits)
	r.Logs = r.Logs || spec.May(library.Logs)
	r.Adjusts = r.Adjusts || spec.May(library.Adjusts)
	r.Syncs = r.Syncs || spec.May(library.Syncs|library.Starts)
	r.Caller = r.Caller || spec.May(library.Caller) || spec.May(library.Sourced) && r.a.AddsSource
}
