package substitute

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A streaming is a described source that is read during its one pass, not before the script starts.
//
// The script must not be able to tell. With bad data it would have ended before doing anything, so the rest of the
// source is read at each of these places: before anything visible, and on every way out of the pass.
type streaming struct {
	slot     *slot
	loop     *ast.RangeStmt
	loads    []token.Pos // statements start here
	after    bool        // the loop can be left before its end
	deferred []token.Pos // a deferred check goes after each of these
}

func (g *graph) decideStreaming() {
	for _, s := range g.slots {
		if s.source == nil || s.real {
			continue
		}
		d := &streaming{slot: s}
		if s.eager = g.planStreaming(d); s.eager == "" {
			g.described = d
			continue
		}
		for _, f := range g.fusions {
			f.parted = f.parted && !slices.Contains(s.web, f.pass.from)
		}
	}
}

// planStreaming fills in d, or returns why its source cannot stream.
func (g *graph) planStreaming(d *streaming) (reason string) {
	var passes []*use
	for _, s := range d.slot.web {
		for _, u := range s.uses {
			switch {
			case !u.chunked() || u.name == library.OpLen || u.handsList() && u.into.to.object != nil:
			case u.drains:
				passes = append(passes, u)
			default:
				return "it is needed whole, or more than once, at " + g.at(u.pos)
			}
		}
	}
	if len(passes) != 1 || len(d.slot.inputs) != 1 {
		return "it is not used by just one pass"
	}
	d.loop = passes[0].node.(*ast.RangeStmt)
	sites := passes[0].sites
	if len(sites) != 1 || g.Recurs(sites[0]) || g.Points.Unordered(sites[0]) {
		return "the pass at " + g.at(d.loop.Pos()) + " may not run just once"
	}
	at := sites[0]
	if g.fused[d.loop] == nil {
		d.after = true
		reason = g.guard(d, at.Frame, d.loop.Body.List, true)
	}
	for ; reason == "" && at.Frame != g.Points.Root; at = at.Frame.Caller {
		reason = g.guardWayTo(d, at)
	}
	if reason != "" {
		return reason
	}

	// What is left is the package's initialisation, from the source's own to the call that leads to the pass.
	begun := false
	for s := range ir.All(g.Points.Root.Func.Body) {
		own := s.Source != nil && within(s.Source, g.parents[d.slot.node])
		if s == at.Stmt {
			break
		}
		switch begun = begun || own; {
		case !begun || own:
		case !g.Silent(site{Frame: g.Points.Root, Stmt: s}):
			return "what is initialised after it may have a visible effect"
		case !g.Total(site{Frame: g.Points.Root, Stmt: s}):
			return "what is initialised after it may panic"
		}
	}
	if at.Stmt != g.Points.Root.Func.Body[len(g.Points.Root.Func.Body)-1] {
		return "it is used during initialisation"
	}
	return ""
}

// guardWayTo plans the loads in one of the functions that lead to the pass. At is the pass, or the call towards it.
func (g *graph) guardWayTo(d *streaming, at site) (reason string) {
	decl, ok := at.Frame.Func.Syntax.(*ast.FuncDecl)
	if !ok || at.Frame.Func.Package != d.slot.pkg.Types ||
		g.Graph(at.Frame.Func).Parent[at.Stmt] != nil || at.Stmt.Mode != ir.Now ||
		at.Stmt.Op == ir.Range && at.Stmt.Node != d.loop || g.isMarkedSerial(decl.Body.Pos()) {
		return "the pass at " + g.at(d.loop.Pos()) + " may not be reached"
	}
	i := slices.IndexFunc(decl.Body.List, func(s ast.Stmt) bool { return within(at.Stmt.Node, s) })
	for s := range ir.All(at.Frame.Func.Body) {
		if s == at.Stmt {
			break
		}
		if s.Source != nil && within(s.Source, decl.Body.List[i]) && !g.Silent(site{Frame: at.Frame, Stmt: s}) {
			return g.at(s.Pos) + " has a visible effect before the pass ends"
		}
	}
	// A fused loop cannot fail, so with nothing before it there is no other way out.
	if g.fused[d.loop] == nil || at.Stmt.Node != d.loop || g.mayLeave(at) {
		d.deferred = append(d.deferred, decl.Body.Lbrace+1)
	}
	return g.guard(d, at.Frame, decl.Body.List[:i], true)
}

// mayLeave reports whether anything before at in its function may return or panic.
func (g *graph) mayLeave(at site) bool {
	for s := range ir.All(at.Frame.Func.Body) {
		if s == at.Stmt {
			break
		}
		if s.Op == ir.Return || g.In(at.Frame).MayPanic(s) {
			return true
		}
	}
	return false
}

// guard plans a load before each visible effect in list. If the list always runs, so would the load, and
// nothing is gained.
func (g *graph) guard(d *streaming, frame *pointsto.Frame, list []ast.Stmt, always bool) (reason string) {
	for _, stmt := range list {
		lists := nestedLists(stmt)
		visible := ir.Any(frame.Func.Body, func(s *ir.Stmt) bool {
			return s.Source != nil && within(s.Source, stmt) && s.Mode != ir.Deferred && !g.Silent(site{Frame: frame, Stmt: s}) &&
				!slices.ContainsFunc(lists, func(list []ast.Stmt) bool {
					return slices.ContainsFunc(list, func(inner ast.Stmt) bool { return within(s.Source, inner) })
				})
		})
		switch {
		case visible && (always || g.isMarkedSerial(stmt.Pos())):
			return g.at(stmt.Pos()) + " has a visible effect before the pass ends"
		case visible:
			d.loads = append(d.loads, stmt.Pos())
			continue
		}
		if label, ok := stmt.(*ast.LabeledStmt); ok {
			stmt = label.Stmt
		}
		if _, ok := stmt.(*ast.DeferStmt); ok {
			d.deferred = append(d.deferred, stmt.End())
		}
		for _, list := range lists {
			if reason := g.guard(d, frame, list, false); reason != "" {
				return reason
			}
		}
	}
	return ""
}
