package helpers

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// maxContexts is the most copies that are made of one loop.
const maxContexts = 8

// A job brings one loop or sort, in one context, into the function that has all that it needs.
type job struct {
	loop    mark // or the sort
	sorts   bool
	rank    int  // of the loop's mode, as written
	hidden  bool // as written, it calls a function value that the loop phase cannot see into
	home    mark // the declaration in which all the steps are taken
	root    mark // the call or range there that leads to the loop
	sites   map[mark]bool
	helpers map[mark]bool     // the declarations that are copied
	moved   map[ast.Node]bool // the functions and range statements that Go may come to inline differently
	note    plan.Note

	definition *library.Definition // of the function that root calls, if the loop is a library's
}

// findJobs returns the attempts that are worth making, and that are safe.
func findJobs(v Verdict) []*job {
	jobs := libraryJobs(v)
	for _, loop := range v.Facts.Loops {
		if rank(v.Modes[loop]) == 2 || len(loop.Frames) > maxContexts || v.Facts.Directives.Covers(directive.Serial, loop.Stmt.Pos) {
			continue
		}
		for _, site := range sitesOf(v.Facts, loop) {
			if prepared(v, site) {
				continue
			}
			if j := newJob(v, loop, site); j != nil && !v.Facts.ProductCrosses(j.moved) {
				jobs = append(jobs, j)
			}
		}
	}
	return append(jobs, findSortJobs(v.Facts)...)
}

// sitesOf returns a loop in all its contexts, those of every instance of a generic function included.
func sitesOf(p *iteration.Program, loop *iteration.Loop) []pointsto.Site {
	var sites []pointsto.Site
	for _, f := range p.Points.Frames {
		if f.Func.Syntax != loop.Func.Syntax {
			continue
		}
		for s := range ir.All(f.Func.Body) {
			if s.IsLoop() && s.Node == loop.Stmt.Node {
				sites = append(sites, pointsto.Site{Frame: f, Stmt: s})
			}
		}
	}
	return sites
}

// prepared reports whether site runs within a loop that is wholly parallel already. One over files is so only for small ones.
func prepared(v Verdict, site pointsto.Site) bool {
	return slices.ContainsFunc(v.Facts.Loops, func(outer *iteration.Loop) bool {
		return rank(v.Modes[outer]) == 2 && !outer.Iteration.Source.ReadsFiles && outer.Holds(v.Facts, site)
	})
}

// hidesWork reports whether the loop has no iteration, or one that commits a call of one of the script's function values.
func hidesWork(loop *iteration.Loop) bool {
	c := loop.Iteration
	return c == nil || ir.Any(c.Body, func(s *ir.Stmt) bool {
		_, indirect := s.Callee.(*ir.Var)
		return indirect && c.Stmts[s] == iteration.State && (len(c.Site(s).Callees()) > 0 || c.Effects(s).Yields)
	})
}

// A search gathers the frames that must become one scope: a loop's, and those that make the function values it needs.
type search struct {
	*iteration.Program
	loop   pointsto.Site
	frames []*pointsto.Frame
	seen   map[*pointsto.Object]bool
	moved  map[ast.Node]bool
}

func newSearch(p *iteration.Program, site pointsto.Site) *search {
	return &search{Program: p, loop: site, frames: []*pointsto.Frame{site.Frame}, seen: map[*pointsto.Object]bool{}, moved: map[ast.Node]bool{}}
}

func newJob(v Verdict, loop *iteration.Loop, site pointsto.Site) *job {
	s := newSearch(v.Facts, site)
	hidden := hidesWork(loop)
	if hidden {
		s.scan(site.Frame, site.Stmt.Body)
	}
	top := s.top()
	if top == site.Frame && len(loop.Frames) > 1 && site.Frame.Func.Object != nil && mayBeMerged(loop) {
		top = top.Caller.Frame
	}
	j := s.job(top, "loop")
	if j != nil {
		j.rank, j.hidden = rank(v.Modes[loop]), hidden
	}
	return j
}

// job returns the job that brings all the frames into top, or nil. What names the statement for the user.
func (s *search) job(top *pointsto.Frame, what string) *job {
	site := s.loop
	if top == nil || top == site.Frame || top.Func.Syntax == nil {
		return nil
	}
	p := s.Script
	home := innermost[*ast.FuncDecl](enclosing(p, top.Func.Syntax.Pos()))
	if home == nil {
		return nil
	}
	j := &job{
		loop: markOf(p, site.Stmt.Node), home: markOf(p, home),
		sites: map[mark]bool{}, helpers: map[mark]bool{}, moved: s.moved,
	}
	for _, f := range s.frames {
		for ; f != top; f = f.Caller.Frame {
			if !s.movable(f) {
				return nil
			}
			j.sites[markOf(p, f.Caller.Stmt.Node)] = true
			j.moved[f.Func.Syntax], j.moved[f.Caller.Stmt.Node] = true, true
			if f.Func.Object != nil {
				j.helpers[markOf(p, f.Func.Syntax)] = true
			}
		}
	}
	for fn := top.Func; fn != nil; fn = fn.Parent {
		j.moved[fn.Syntax] = true
	}
	root := site.Under(top)
	j.root = markOf(p, root.Node)
	j.note = plan.Note{
		Pos:  p.Fset.Position(root.Pos),
		Text: fmt.Sprintf("the %s at %s:%d is copied here, to be planned for this use alone", what, j.loop.file, j.loop.line),
	}
	return j
}

// mayBeMerged reports whether the facts about a loop may be worse for its having several contexts:
// it has no iteration, or one that commits something which writes nothing.
func mayBeMerged(loop *iteration.Loop) bool {
	c := loop.Iteration
	return c == nil || c.Source.Kind == iteration.Reader || ir.Any(c.Body, func(s *ir.Stmt) bool {
		return s.Op == ir.Call && c.Stmts[s] == iteration.State && len(c.Site(s).Callees()) > 1
	})
}

// scan finds the function values that the statements call, and those that these call.
func (s *search) scan(f *pointsto.Frame, list []*ir.Stmt) {
	for stmt := range ir.All(list) {
		site := pointsto.Site{Frame: f, Stmt: stmt}
		if stmt.Op == ir.Call {
			s.need(site, stmt.Callee)
		}
		for _, callee := range site.Callees() {
			if callee.Caller == site && s.Owns(callee.Func.Package) && len(site.Library()) == 0 {
				s.scan(callee, callee.Func.Body)
			}
		}
	}
}

// need adds the frames that make the function value v, which site calls.
func (s *search) need(site pointsto.Site, v ir.Value) {
	if _, indirect := v.(*ir.Var); !indirect {
		return
	}
	for _, callee := range site.Callees() {
		s.moved[callee.Func.Syntax] = true
	}
	for _, l := range site.Frame.PointsTo(v) {
		made := l.Object.Site
		if s.seen[l.Object] || l.Object.Kind != pointsto.Function || made.Frame == nil || s.During(made, s.loop) {
			continue
		}
		s.seen[l.Object], s.frames = true, append(s.frames, made.Frame)
		if made.Stmt.Op == ir.Range {
			s.scan(made.Frame, made.Stmt.Body)
		}
	}
}

// top returns the innermost frame, not of a generic function, under which all the frames lie, or nil.
// Whatever is called on the way down from there is needed too.
func (s *search) top() *pointsto.Frame {
	top := s.loop.Frame
	for top != nil && (top.Func.Generic || slices.ContainsFunc(s.frames, func(f *pointsto.Frame) bool {
		return f != top && f.Caller.Under(top) == nil
	})) {
		if call := top.Caller; call.Frame != nil && call.Stmt.Op == ir.Range {
			s.need(call, call.Stmt.Args[0])
		} else if call.Frame != nil {
			s.need(call, call.Stmt.Callee)
		}
		top = top.Caller.Frame
	}
	return top
}

// movable reports whether the function of f may be put where it is called.
func (s *search) movable(f *pointsto.Frame) bool {
	call := f.Caller
	if s.Points.Summary(f).Caller && s.Points.AddsSource { // A log line would name the function as a literal.
		return false
	}
	if f.Recursive || f.Func.Syntax == nil || call.Stmt.Node == nil || call.Stmt.Mode != ir.Now || len(call.Library()) > 0 {
		return false
	}
	for _, n := range []ast.Node{f.Func.Syntax, call.Stmt.Node} {
		pkg, file := s.Script.FileOf(n.Pos())
		if pkg == nil || !pkg.Own || file.Added || s.Directives.Covers(directive.Serial, n.Pos()) ||
			markOf(s.Script, n).file == script.GeneratedName {
			return false
		}
	}
	if s.SharesLoopVariables(f.Func.Syntax.Pos()) != s.SharesLoopVariables(call.Stmt.Node.Pos()) {
		return false
	}
	if _, isFunc := call.Stmt.Node.(*ast.RangeStmt); isFunc {
		return s.trustsIterators(call.Stmt.Node)
	}
	return true
}

func isFunc(t types.Type) bool { return t != nil && ir.IsFunc(t) }
