package analysis

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// ProductCrosses reports whether a float product may reach a sum across the boundary of one of some functions and range
// statements. Where Go fuses the two, it does so only if it inlines that boundary away, and a copy is inlined by other rules.
// Every context counts.
func (f *Facts) ProductCrosses(moved map[ast.Node]bool) bool {
	t := &tracer{Facts: f, moved: moved, seen: map[trace]bool{}}
	for site := range f.Points.Sites() {
		if len(site.Callees()) == 0 && f.IsProduct(site) {
			t.follow(site, site.Stmt.Dst[0], false)
		}
	}
	return t.found
}

type tracer struct {
	*Facts
	moved map[ast.Node]bool
	seen  map[trace]bool
	found bool
}

// A trace is a register that is given an unrounded product at a site.
type trace struct {
	site    pointsto.Site
	v       *ir.Var
	crossed bool
}

// region returns the moved range statement whose body holds site, or else its function.
func (t *tracer) region(site pointsto.Site) ast.Node {
	g := t.Graph(site.Frame.Func)
	for s := g.Parent[site.Stmt]; s != nil; s = g.Parent[s] {
		if s.Op == ir.Range && t.moved[s.Node] {
			return s.Node
		}
	}
	return site.Frame.Func.Syntax
}

func (t *tracer) crosses(from, to pointsto.Site) bool {
	a, b := t.region(from), t.region(to)
	return a != b && (t.moved[a] || t.moved[b])
}

// follow goes to the uses of v. A site with no statement stands for the start of its frame.
func (t *tracer) follow(from pointsto.Site, v *ir.Var, crossed bool) {
	if t.seen[trace{from, v, crossed}] || !ir.Holds(v.Typ, ir.IsFloat) {
		return
	}
	t.seen[trace{from, v, crossed}] = true
	for _, use := range t.Graph(from.Frame.Func).Uses[v] {
		site := pointsto.Site{Frame: from.Frame, Stmt: use}
		t.step(site, v, crossed || t.crosses(from, site))
	}
}

func (t *tracer) step(site pointsto.Site, v *ir.Var, crossed bool) {
	pass := func(to pointsto.Site, registers ...*ir.Var) {
		for _, w := range registers {
			t.follow(to, w, crossed || t.crosses(site, to))
		}
	}
	switch s := site.Stmt; {
	case s.Op == ir.Binary:
		t.found = t.found || crossed && (s.Tok == token.ADD || s.Tok == token.SUB)
	case s.Op == ir.Return:
		if call := site.Frame.Caller; call.Frame != nil && len(call.Library()) == 0 {
			pass(call, call.Stmt.Dst...)
		}
	case s.Op == ir.Closure:
		for _, f := range t.Points.Frames {
			if f.Func == s.Func {
				pass(pointsto.Site{Frame: f}, f.Func.Free[slices.Index(s.Args, ir.Value(v))])
			}
		}
	case s.Op == ir.Call && len(site.Library()) == 0:
		for _, f := range site.Callees() {
			pass(pointsto.Site{Frame: f}, parametersFor(f.Func, s, v)...)
		}
		for _, body := range t.bodiesCalled(site) {
			pass(pointsto.Site{Frame: body.Frame, Stmt: body.Stmt.Body[0]}, body.Stmt.Dst...)
		}
	case s.Op == ir.New || s.Op == ir.Store && s.Place.Kind != ir.Local:
		for _, load := range t.readers(site) {
			pass(load, load.Stmt.Dst...)
		}
	case Carries(s) && s.Op != ir.Call:
		pass(site, s.Defs()...)
	}
}

// parametersFor returns the parameters of fn that the call may give v.
func parametersFor(fn *ir.Func, call *ir.Stmt, v *ir.Var) []*ir.Var {
	if len(fn.Params) != len(call.Args) {
		return fn.Params
	}
	var params []*ir.Var
	for i, arg := range call.Args {
		if arg == ir.Value(v) {
			params = append(params, fn.Params[i])
		}
	}
	return params
}

func (t *tracer) bodiesCalled(call pointsto.Site) []pointsto.Site {
	var bodies []pointsto.Site
	if v, ok := call.Stmt.Callee.(*ir.Var); ok {
		for _, l := range call.Frame.PointsTo(v) {
			if made := l.Object.Site; made.Stmt != nil && made.Stmt.Op == ir.Range {
				bodies = append(bodies, made)
			}
		}
	}
	return bodies
}

// readers returns the loads to which Go might forward what site stores. A variable may become a register, but
// an element of a slice is forwarded only to a load that runs in the same turn of the loop that stores it.
func (t *tracer) readers(store pointsto.Site) []pointsto.Site {
	written := t.Points.Own(store).Writes
	if store.Stmt.Op == ir.New {
		written = store.Frame.Pointees(store.Stmt.Dst[0])
	}
	var turn pointsto.Site
	for at := store; store.Stmt.Op == ir.Store && store.Stmt.Place.Kind == ir.Elem && at.Frame != nil && turn.Stmt == nil; at = at.Frame.Caller {
		turn = pointsto.Site{Frame: at.Frame, Stmt: t.Graph(at.Frame.Func).LoopOf(at.Stmt)}
	}
	var loads []pointsto.Site
	for site := range t.Points.Sites() {
		if site.Stmt.Op == ir.Load && t.Points.Overlaps(written, t.Points.Own(site).Reads) && (turn.Stmt == nil || t.During(site, turn)) {
			loads = append(loads, site)
		}
	}
	return loads
}
