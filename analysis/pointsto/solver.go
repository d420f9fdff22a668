package pointsto

import (
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
)

// An Analysis is the solution for a whole program, or for one more function run on top of that.
type Analysis struct {
	Program *lower.Program
	Root    *Frame
	Frames  []*Frame // those that this analysis added, callers first
	Reuses  bool     // in the whole program, some reader is told to reuse its records

	base      *Analysis
	vouched   func(*types.Func) bool
	world     *Object // stands for all that code we cannot see into has been given
	outside   Site    // where such code calls back
	statics   map[staticKey]*Object
	loans     map[*Object][]loan // what each reader has lent, in the whole program
	leafCache map[types.Type][]leaf
	shared    map[*ir.Func]*Frame
	nodes     map[key]*node
	queue     []*node
	summaries map[*Frame]*Effects
	own       map[Site]*Effects
}

// A staticKey names an object that exists once.
type staticKey struct {
	object types.Object
	state  string // of a library
	inner  bool
}

// Analyze solves a whole program. A function for which vouched returns true is taken to be pure.
func Analyze(p *lower.Program, vouched func(*types.Func) bool) *Analysis {
	a := newAnalysis(&Analysis{
		Program: p, vouched: vouched, world: &Object{Kind: Wild, External: true},
		statics: map[staticKey]*Object{}, leafCache: map[types.Type][]leaf{},
	})
	a.Root = a.newFrame(p.Entry(), Site{})
	a.solve()
	for site := range a.Sites() {
		a.Reuses = a.Reuses || site.Stmt.Place != nil && slices.ContainsFunc(site.Stmt.Place.Path, func(step ir.Step) bool {
			return step.Field != nil && step.Field.Name() == library.ReuseRecord
		})
	}
	return a
}

func newAnalysis(like *Analysis) *Analysis {
	a := &Analysis{
		Program: like.Program, vouched: like.vouched, world: like.world, statics: maps.Clone(like.statics),
		leafCache: like.leafCache, shared: map[*ir.Func]*Frame{}, nodes: map[key]*node{},
		summaries: map[*Frame]*Effects{}, own: map[Site]*Effects{}, loans: map[*Object][]loan{},
	}
	a.outside = Site{&Frame{Func: &ir.Func{Name: "library"}, Again: true, calls: map[*ir.Stmt]*targets{}}, &ir.Stmt{Op: ir.Call}}
	if like.Root != nil {
		a.base = like
	}
	a.watchWorld()
	return a
}

// An Input gives a register of an attached function the references that other registers or captured variables hold.
type Input struct {
	Var  *ir.Var
	From []Ref
}

// Attach analyses fn as if it ran once, at any time, beside the whole program. What fn allocates is thereby told apart
// from all that the program allocates, even by the same statements. The analysis a is not changed.
func (a *Analysis) Attach(fn *ir.Func, inputs []Input) *Analysis {
	b := newAnalysis(a)
	b.Root = b.newFrame(fn, Site{})
	for _, in := range inputs {
		for _, from := range in.From {
			b.flow(b.Ref(b.Root, in.Var), from)
		}
	}
	b.solve()
	return b
}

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
	has      map[*Loc]bool
	done     int // how many of locs the watchers have seen
	queued   bool
	watchers []func(*Loc)
	feeds    map[edge]bool
}

type edge struct {
	to     *node
	filter types.Type
}

func (a *Analysis) node(k key) *node {
	n := a.nodes[k]
	if n == nil {
		n = &node{has: map[*Loc]bool{}, feeds: map[edge]bool{}}
		if k == (key{}) {
			return n
		}
		a.nodes[k] = n
		if a.base != nil && a.base.nodes[k] != nil {
			for _, l := range a.base.nodes[k].locs {
				a.add(n, l)
			}
		}
	}
	return n
}

// locs returns a solved set.
func (a *Analysis) locs(k key) []*Loc {
	if n := a.nodes[k]; n != nil {
		return n.locs
	}
	if a.base != nil {
		return a.base.locs(k)
	}
	return nil
}

func (a *Analysis) add(n *node, l *Loc) {
	if !n.has[l] {
		n.has[l], n.locs = true, append(n.locs, l)
		if !n.queued {
			n.queued, a.queue = true, append(a.queue, n)
		}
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
	e, n := edge{a.node(to.key), filter}, a.node(from.key)
	if e.to != n && !n.feeds[e] {
		n.feeds[e] = true
		a.each(from, func(l *Loc) {
			if accepts(filter, l) {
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

// closure returns a set that holds all that the values lead to.
func (a *Analysis) closure(values ...Ref) Ref {
	set := temporary(nil)
	for _, v := range values {
		a.gather(set, v)
	}
	a.each(set, func(l *Loc) {
		if l.Object != a.world {
			a.gather(set, at(l, l.Type))
		}
	})
	return set
}

func (a *Analysis) solve() {
	for len(a.queue) > 0 {
		n := a.queue[0]
		a.queue = a.queue[1:]
		for n.done < len(n.locs) {
			l := n.locs[n.done]
			n.done++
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
			if l.Object != a.world {
				work = append(work, a.PointsTo(at(l, l.Type))...)
			}
		}
	}
	return out
}

// Outlives returns the objects that an attached function leaves reachable from the given values,
// or from memory that it did not allocate.
func (a *Analysis) Outlives(values []Ref) map[*Object]bool {
	var roots []*Loc
	for k, n := range a.nodes {
		if k.object != nil && !a.Allocates(k.object) {
			roots = append(roots, n.locs...)
		}
	}
	for _, v := range values {
		roots = append(roots, a.PointsTo(v)...)
	}
	objects := map[*Object]bool{}
	for _, l := range a.Reach(roots) {
		objects[l.Object] = true
	}
	return objects
}

// Allocates reports whether o is allocated during the run of a's root.
func (a *Analysis) Allocates(o *Object) bool { return o.Site.Under(a.Root) != nil }
