package substitute

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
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

func (g *graph) decideLaziness() {
	for _, s := range g.slots {
		if s.source == nil || s.real {
			continue
		}
		d := &streaming{slot: s}
		if s.eager = g.planStreaming(d); s.eager == "" {
			g.described = d
			continue
		}
		for _, f := range g.fused {
			f.parted = f.parted && !slices.Contains(g.connected(s, (*use).passes), f.pass.from)
		}
	}
}

// planStreaming fills in d, or returns why its source cannot stream.
func (g *graph) planStreaming(d *streaming) (reason string) {
	var passes []*use
	for _, s := range g.connected(d.slot, (*use).passes) {
		for _, u := range s.uses {
			switch {
			case !u.chunked() || u.kind == measured || u.kind == handed && u.passes() && u.into.to.object != nil:
			case u.kind == ranged && u.drains:
				passes = append(passes, u)
			default:
				return "it is needed whole, or more than once, at " + g.at(u.expr.Pos())
			}
		}
	}
	if len(passes) != 1 || len(d.slot.inputs) != 1 {
		return "it is not used by just one pass"
	}
	d.loop = passes[0].node.(*ast.RangeStmt)
	sites := g.byNode[d.loop]
	if len(sites) != 1 || g.repeats(sites[0]) || g.isConcurrent(sites[0]) {
		return "the pass at " + g.at(d.loop.Pos()) + " may not run just once"
	}
	at := sites[0]
	if g.fused[d.loop] == nil {
		d.after = true
		reason = g.guard(d, at.Frame, d.loop.Body.List, true)
	}
	for ; reason == "" && at.Frame != g.Root; at = at.Frame.Caller {
		reason = g.guardWayTo(d, at)
	}
	if reason != "" {
		return reason
	}

	// What is left is the package's initialisation, from the source's own to the call that leads to the pass.
	begun := false
	for s := range ir.All(g.Root.Func.Body) {
		own := s.Source != nil && within(s.Source, g.parents[d.slot.node])
		if s == at.Stmt {
			break
		}
		switch begun = begun || own; {
		case !begun || own:
		case !g.isSilent(site{Frame: g.Root, Stmt: s}):
			return "what is initialised after it may have a visible effect"
		case !g.isSafe(site{Frame: g.Root, Stmt: s}):
			return "what is initialised after it may panic"
		}
	}
	if at.Stmt != g.Root.Func.Body[len(g.Root.Func.Body)-1] {
		return "it is used during initialisation"
	}
	return ""
}

// guardWayTo plans the loads in one of the functions that lead to the pass. At is the pass, or the call towards it.
func (g *graph) guardWayTo(d *streaming, at site) (reason string) {
	decl, ok := at.Frame.Func.Syntax.(*ast.FuncDecl)
	if !ok || g.funcs[at.Frame.Func.Object] == nil || g.flow(at).Parent[at.Stmt] != nil || at.Stmt.Mode != ir.Now ||
		at.Stmt.Op == ir.Range && at.Stmt.Node != d.loop || g.options.Untouched(decl.Body.Pos()) {
		return "the pass at " + g.at(d.loop.Pos()) + " may not be reached"
	}
	i := slices.IndexFunc(decl.Body.List, func(s ast.Stmt) bool { return within(at.Stmt.Node, s) })
	for s := range ir.All(at.Frame.Func.Body) {
		if s == at.Stmt {
			break
		}
		if s.Source != nil && within(s.Source, decl.Body.List[i]) && !g.isSilent(site{Frame: at.Frame, Stmt: s}) {
			return g.at(s.Pos) + " has a visible effect before the pass ends"
		}
	}
	// A fused loop cannot fail, so with nothing before it there is no other way out.
	if f := g.fused[d.loop]; f == nil || at.Stmt.Node != d.loop || g.mayLeave(at, f) {
		d.deferred = append(d.deferred, decl.Body.Lbrace+1)
	}
	return g.guard(d, at.Frame, decl.Body.List[:i], true)
}

// mayLeave reports whether anything before at in its function may return or panic.
func (g *graph) mayLeave(at site, f *fusion) bool {
	for s := range ir.All(at.Frame.Func.Body) {
		if s == at.Stmt {
			break
		}
		isEmpty := s.Op == ir.Literal && len(s.Args) == 0 || s.IsBuiltin("make") && ir.IsMap(s.Dst[0].Typ) || s.Op == ir.New
		if s.Op == ir.Return || !isEmpty && !g.isTotal(site{Frame: at.Frame, Stmt: s}, f) {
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
			return s.Source != nil && within(s.Source, stmt) && s.Mode != ir.Deferred && !g.isSilent(site{Frame: frame, Stmt: s}) &&
				!slices.ContainsFunc(lists, func(list []ast.Stmt) bool {
					return slices.ContainsFunc(list, func(inner ast.Stmt) bool { return within(s.Source, inner) })
				})
		})
		switch {
		case visible && (always || g.options.Untouched(stmt.Pos())):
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

// nestedLists returns the outermost lists of statements inside stmt.
func nestedLists(stmt ast.Stmt) (lists [][]ast.Stmt) {
	ast.Inspect(stmt, func(n ast.Node) bool {
		list := statements(n)
		if len(list) == 0 {
			return !isFunction(n)
		}
		switch list[0].(type) {
		case *ast.CaseClause, *ast.CommClause:
			return true
		}
		lists = append(lists, list)
		return false
	})
	return lists
}

// isSilent reports whether nothing outside the program can tell that the statement, with all that it calls, has run.
// A panic does not count: a deferred check precedes it.
func (g *graph) isSilent(at site) bool {
	seen := map[*pointsto.Frame]bool{}
	var silent func(site) bool
	silent = func(s site) bool {
		e := g.Own(s)
		if e.Exits || e.Logs || e.Syncs || e.World && !onlyObserves(s.Library()) {
			return false
		}
		return !slices.ContainsFunc(s.Callees(), func(f *pointsto.Frame) bool {
			if seen[f] {
				return false
			}
			seen[f] = true
			return ir.Any(f.Func.Body, func(t *ir.Stmt) bool { return !silent(site{Frame: f, Stmt: t}) })
		})
	}
	return silent(at)
}

// isSafe reports whether the statement, with all that it calls, always ends and cannot panic.
func (g *graph) isSafe(at site) bool {
	s := at.Stmt
	switch s.Op {
	case ir.New, ir.Closure:
		return true
	case ir.Literal:
		m, isMap := s.Dst[0].Typ.Underlying().(*types.Map)
		return !isMap || !ir.Holds(m.Key(), types.IsInterface)
	case ir.Convert:
		return !ir.IsSlice(s.Args[0].Type()) || ir.IsSlice(s.Dst[0].Typ) || ir.IsString(s.Dst[0].Typ)
	case ir.Store, ir.Addr:
		load := *s
		load.Op = ir.Load
		return g.isTotal(site{Frame: at.Frame, Stmt: &load}, nil)
	case ir.Builtin:
		if s.IsBuiltin("make") {
			return ir.IsMap(s.Dst[0].Typ) || !slices.ContainsFunc(s.Args, func(v ir.Value) bool { n, ok := ir.IntOf(v); return !ok || n > 1<<20 })
		}
	case ir.Call:
		if _, isStatic := s.Callee.(*ir.FuncRef); !isStatic || s.Mode != ir.Now {
			return false
		}
		if spec := library.Of(s); spec != nil {
			return spec.Is(library.Total) && at.Callees() == nil || isValidPattern(s)
		}
		return len(at.Callees()) > 0 && !slices.ContainsFunc(at.Callees(), func(callee *pointsto.Frame) bool {
			return callee.Recursive || ir.Any(callee.Func.Body, func(s *ir.Stmt) bool { return !g.isSafe(site{Frame: callee, Stmt: s}) })
		})
	}
	return g.isTotal(at, nil)
}

// isValidPattern reports whether s compiles a regular expression that is known to be good.
func isValidPattern(s *ir.Stmt) bool {
	if s.Callee.(*ir.FuncRef).Object.FullName() != "regexp.MustCompile" {
		return false
	}
	pattern, known := ir.StringOf(s.Args[0])
	_, err := regexp.Compile(pattern)
	return known && err == nil
}

// onlyObserves reports whether the calls at most read the clock or set a package's own state.
func onlyObserves(calls []*library.Func) bool {
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(f *library.Func) bool {
		return f.Role != "" || f.Uses != 0 || f.May(library.Quits) || !f.May(library.Hidden) && !f.Is(library.Total)
	})
}
