package pointsto

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// A key names a set of references: a part of a register, of an object, or of a value that only the analysis has.
type key struct {
	frame  *Frame
	v      *ir.Var
	object *Object
	path   string
}

// A Ref is somewhere that holds a value. The zero Ref holds no references.
type Ref struct {
	key
	typ types.Type
}

func (r Ref) sub(path string, t types.Type) Ref {
	if r.key == (key{}) {
		return Ref{typ: t}
	}
	if r.object == nil || r.object.Kind != Wild {
		r.path += path
	}
	r.typ = t
	return r
}

func at(l *Loc, t types.Type) Ref { return Ref{key{object: l.Object, path: l.path}, t} }

// temporary returns a new place for a value of type t, or for references of any type if t is nil.
func temporary(t types.Type) Ref { return Ref{key{v: new(ir.Var)}, t} }

type node struct {
	locs     []*Loc
	has      map[*Loc]bool // nil while locs is short
	done     int           // how many of locs the watchers have seen
	queued   bool
	watchers []func(*Loc)
}

// shortSet is the size up to which searching a set beats hashing it.
const shortSet = 12

type edge struct {
	from, to *node
	filter   types.Type
}

func (a *Analysis) node(k key) *node {
	n := a.nodes[k]
	if n == nil {
		n = new(node)
		if k == (key{}) {
			return n
		}
		a.nodes[k] = n
		for _, l := range a.inherited(k) {
			a.add(n, l)
		}
	}
	return n
}

// locs returns a solved set.
func (a *Analysis) locs(k key) []*Loc {
	if n := a.nodes[k]; n != nil {
		return n.locs
	}
	return a.inherited(k)
}

// inherited returns the whole program's set, less the memory of opaque calls that are yet to be made.
func (a *Analysis) inherited(k key) []*Loc {
	if a.base == nil {
		return nil
	}
	locs := a.base.locs(k)
	later := func(l *Loc) bool { return l.Object.holder != nil && !a.horizon.sees(l.Object.holder) }
	if len(a.base.holders) > 0 && slices.ContainsFunc(locs, later) {
		return slices.DeleteFunc(slices.Clone(locs), later)
	}
	return locs
}

func (a *Analysis) add(n *node, l *Loc) {
	a.spend(1)
	if n.has[l] || n.has == nil && slices.Contains(n.locs, l) {
		return
	}
	if n.locs = append(n.locs, l); n.has != nil {
		n.has[l] = true
	} else if len(n.locs) > shortSet {
		n.has = make(map[*Loc]bool, 2*shortSet)
		for _, l := range n.locs {
			n.has[l] = true
		}
	}
	if !n.queued {
		n.queued, a.queue = true, append(a.queue, n)
	}
}

func (a *Analysis) point(r Ref, l *Loc) { a.add(a.node(r.key), l) }

// each calls f once for every location that the reference r holds, now or later.
func (a *Analysis) each(r Ref, f func(*Loc)) {
	n := a.node(r.key)
	n.watchers = append(n.watchers, f)
	for _, l := range n.locs[:n.done] {
		f(l)
	}
}

// feed makes the reference to hold what from holds, of what a reference of type filter can.
func (a *Analysis) feed(to, from Ref, filter types.Type) {
	if e := (edge{a.node(from.key), a.node(to.key), filter}); e.to != e.from && !a.edges[e] {
		a.edges[e] = true
		a.each(from, func(l *Loc) {
			if a.accepts(filter, l) {
				a.add(e.to, l)
			}
		})
	}
}

// flow copies a value of the type of to.
func (a *Analysis) flow(to, from Ref) {
	if to.typ == nil || from.key == (key{}) {
		return
	}
	for _, l := range a.leaves(to.typ) {
		var filter types.Type
		if from.object != nil && from.object.Kind == Wild {
			filter = l.typ
		}
		a.feed(to.sub(l.path, l.typ), from.sub(l.path, l.typ), filter)
	}
}

// gather adds every reference in the value from to the set to.
func (a *Analysis) gather(to, from Ref) {
	for _, l := range a.leaves(from.typ) {
		a.feed(to, from.sub(l.path, l.typ), nil)
	}
}

// scatter gives each reference in the value to those in the set from that fit it.
func (a *Analysis) scatter(to, from Ref) {
	for _, l := range a.leaves(to.typ) {
		a.feed(to.sub(l.path, l.typ), from, l.typ)
	}
}

// closure returns a set that holds all that the values lead to, short of what opaque code holds and of what functions
// have captured, which only their own code can get at.
func (a *Analysis) closure(values ...Ref) Ref {
	set := temporary(nil)
	for _, v := range values {
		a.gather(set, v)
	}
	a.each(set, func(l *Loc) {
		if l.Object.holder == nil && l.Object.Kind != Function {
			a.gather(set, at(l, l.Type))
		}
	})
	return set
}

// interior returns a set that holds the locations in set and all their fields, to any of which a library that is given
// the whole may make a pointer.
func (a *Analysis) interior(set Ref) Ref {
	all, known := a.interiors[set.key]
	if known {
		return all
	}
	all = temporary(nil)
	a.interiors[set.key] = all
	a.feed(all, set, nil)
	a.each(all, func(l *Loc) {
		if l.Object.Kind != Storage {
			return
		}
		if t, ok := innermost(l.Type).(*types.Struct); ok {
			for i := range t.NumFields() {
				a.point(all, l.sub(fieldPath(i), t.Field(i).Type()))
			}
		}
	})
	return all
}

func (a *Analysis) solve() {
	for len(a.queue) > 0 {
		n := a.queue[0]
		a.queue = a.queue[1:]
		for n.done < len(n.locs) {
			l := n.locs[n.done]
			n.done++
			a.spend(len(n.watchers))
			for _, f := range n.watchers[:len(n.watchers):len(n.watchers)] {
				f(l)
			}
		}
		n.queued = false
	}
}

// PointsTo returns the locations that the references in the value r may point to.
func (a *Analysis) PointsTo(r Ref) []*Loc {
	var out []*Loc
	for _, l := range a.leaves(r.typ) {
		out = append(out, a.locs(r.sub(l.path, l.typ).key)...)
	}
	return out
}

// Reach returns the locations given and all that they lead to.
func (a *Analysis) Reach(from []*Loc) []*Loc {
	var out []*Loc
	seen := map[*Loc]bool{}
	for work := slices.Clone(from); len(work) > 0; work = work[1:] {
		if l := work[0]; !seen[l] {
			seen[l], out = true, append(out, l)
			if l.Object.holder == nil {
				work = append(work, a.PointsTo(at(l, l.Type))...)
			}
		}
	}
	return out
}
