package pointsto

import (
	"cmp"
	"slices"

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
	Adjusts  bool // it changes a library's variable, such as time.Local, which any of its functions may read
	Caller   bool // it looks at the calls that led to it
	Opaque   Site // a call of opaque code, if there is one
	Outside  Site // a statement that sets World, if there is one

	read, written map[*Loc]bool // index long lists
}

// Add makes e include f.
func (e *Effects) Add(f *Effects) {
	for _, access := range f.Reads {
		include(&e.Reads, &e.read, access)
	}
	for _, access := range f.Writes {
		include(&e.Writes, &e.written, access)
	}
	e.World, e.Exits, e.Logs, e.Syncs = e.World || f.World, e.Exits || f.Exits, e.Logs || f.Logs, e.Syncs || f.Syncs
	e.Recovers, e.Yields, e.Adjusts, e.Caller = e.Recovers || f.Recovers, e.Yields || f.Yields, e.Adjusts || f.Adjusts, e.Caller || f.Caller
	e.Opaque, e.Outside = cmp.Or(e.Opaque, f.Opaque), cmp.Or(e.Outside, f.Outside)
}

// include adds an access to a list that has none to its location yet.
func include(list *[]Access, index *map[*Loc]bool, access Access) {
	if *index == nil && len(*list) > shortSet {
		*index = map[*Loc]bool{}
		for _, known := range *list {
			(*index)[known.Loc] = true
		}
	}
	if (*index)[access.Loc] || *index == nil && slices.ContainsFunc(*list, func(known Access) bool { return known.Loc == access.Loc }) {
		return
	}
	if *list = append(*list, access); *index != nil {
		(*index)[access.Loc] = true
	}
}

// comparisonsPerStep is how many pairs of accesses take as long as one step of the solver.
const comparisonsPerStep = 16

// Accesses turns locations into accesses that have no site.
func Accesses(locs []*Loc) []Access {
	out := make([]Access, len(locs))
	for i, l := range locs {
		out[i].Loc = l
	}
	return out
}

// Overlap returns an access of each list to the same memory, if there are such.
func (a *Analysis) Overlap(xs, ys []Access) (x, y Access, found bool) {
	a.Steps += len(xs) * len(ys) / comparisonsPerStep
	for _, x := range xs {
		for _, y := range ys {
			if x.Loc.overlaps(y.Loc) || a.mayHold(x.Loc.Object, y.Loc) || a.mayHold(y.Loc.Object, x.Loc) {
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
	callees := a.mayEnter(s)
	if len(callees) == 0 {
		return own
	}
	e := new(Effects)
	e.Add(own)
	for _, f := range callees {
		e.Add(a.Summary(f))
	}
	return e
}

// mayEnter returns the frames that may run during s: its callees, and the callbacks of the opaque code that it meets.
func (a *Analysis) mayEnter(s Site) []*Frame {
	frames := s.Callees()
	if own := a.Own(s); own.Syncs {
		var met []*group
		for _, w := range own.Writes {
			if g := a.groupOf(w.Loc.Object); g != nil && !slices.Contains(met, g) {
				met, frames = append(met, g), slices.Concat(frames, g.callbacks)
			}
		}
	}
	return frames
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
			own := a.Own(Site{f, s})
			a.Steps += 2 + len(own.Reads) + len(own.Writes)
			e.Add(own)
			for _, callee := range a.mayEnter(Site{f, s}) {
				if !seen[callee] {
					seen[callee], work = true, append(work, callee)
				}
			}
		}
	}
	a.summaries[root] = e
	return e
}
