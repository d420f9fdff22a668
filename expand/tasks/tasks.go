// Package tasks starts costly statements early, beside the statements before them that they do not depend on.
//
// A task is a call or a loop that has no effect: it writes only memory that it allocates. It runs on copies of its
// variables and leaves its results aside. The script takes them where the statement stands, or runs the statement
// itself if the task panicked, gave up or never began. So whatever can be seen still happens in the script's order.
//
// The script may never reach the statement. A task therefore runs copies of its functions that poll wherever they might
// loop for ever, recurse or allocate without bound, and the script stops it before going anywhere that could change what
// it reads.
package tasks

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// Options are what the phase needs besides the facts.
type Options struct {
	Staged  []*iteration.Loop // the loops that will run as stages, and so need no task to be parallel
	Profile Profile
}

// Rewrite returns the program with its tasks, or p.Script itself if it has none, and a note on each.
func Rewrite(p *iteration.Program, o Options) (*script.Program, []plan.Note, error) {
	f := &finder{Program: p, Options: o, staged: map[*ir.Stmt]bool{}, works: map[workKey]work{}}
	for _, loop := range o.Staged {
		f.staged[loop.Stmt] = true
	}
	for _, h := range f.hosts() {
		h.search()
	}
	if len(f.groups) == 0 {
		return p.Script, nil, nil
	}
	var notes []plan.Note
	for _, g := range f.groups {
		notes = append(notes, g.notes()...)
	}
	next, err := f.write()
	return next, notes, err
}

// A finder holds what is known of the whole program, and what has been decided.
type finder struct {
	*iteration.Program
	Options
	staged map[*ir.Stmt]bool
	works  map[workKey]work

	groups []*group
	moved  []ast.Node // text that is copied or moved, and so can hold no tasks of its own
	polls  polls
}

// A host is a function whose statements may become tasks.
type host struct {
	*finder
	fn     *ir.Func
	graph  *ir.Graph
	frames []*pointsto.Frame
	pkg    *script.Package
}

// hosts returns the user's functions, outer ones first, apart from those that are no place for a task.
func (f *finder) hosts() []*host {
	var hosts []*host
	byFunc := map[*ir.Func]*host{}
	for _, frame := range f.Points.Frames {
		fn := frame.Func
		if fn.Syntax == nil || fn.Generic || fn.HasGoto {
			continue
		}
		pkg, file := f.Script.FileOf(fn.Syntax.Pos())
		if pkg == nil || !pkg.Own || file.Added {
			continue
		}
		if byFunc[fn] == nil {
			byFunc[fn] = &host{finder: f, fn: fn, graph: f.Graph(fn), pkg: pkg}
			hosts = append(hosts, byFunc[fn])
		}
		byFunc[fn].frames = append(byFunc[fn].frames, frame)
	}
	slices.SortFunc(hosts, func(a, b *host) int { return cmp.Compare(a.fn.Syntax.Pos(), b.fn.Syntax.Pos()) })
	return slices.DeleteFunc(hosts, func(h *host) bool { return slices.ContainsFunc(h.frames, f.InliningMatters) })
}

// search looks for tasks in each of the function's lists of statements.
func (h *host) search() {
	var lists [][]ast.Stmt
	fallsThrough := false
	ast.Inspect(h.fn.Syntax, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return n == h.fn.Syntax
		case *ast.BranchStmt:
			fallsThrough = fallsThrough || n.Tok == token.FALLTHROUGH // A case is then lowered more than once.
		case *ast.CaseClause, *ast.BlockStmt:
			lists = append(lists, script.Statements(n))
		}
		return true
	})
	for _, list := range lists {
		if len(list) == 0 || fallsThrough || h.Directives.Covers(directive.Serial, list[0].Pos()) ||
			slices.ContainsFunc(h.moved, func(n ast.Node) bool { return script.Holds(n, list[0].Pos()) }) {
			continue
		}
		if b := h.blockOf(list); b != nil {
			b.findTasks()
		}
	}
}

// loopsAround counts the loops during which s may run. It is false if one is a stage or cannot be seen, since tasks there
// would only get in the way. It is false under an iterator too, since what a yield does is not among its effects.
func (h *host) loopsAround(s *ir.Stmt) (loops int, ok bool) {
	for _, frame := range h.frames {
		n := 0
		for site := (pointsto.Site{Frame: frame, Stmt: s}); site.Frame != nil; site = site.Frame.Caller {
			if site.Frame.Again || site.Frame.Async || site.Frame.Recursive || site.Frame.Caller.Frame == nil && site.Frame != h.Points.Root ||
				site.Frame != frame && site.Stmt.Op == ir.Range {
				return 0, false
			}
			g := h.Graph(site.Frame.Func)
			for loop := g.LoopOf(site.Stmt); loop != nil; loop = g.LoopOf(loop) {
				if n++; h.staged[loop] {
					return 0, false
				}
			}
		}
		loops = max(loops, n)
	}
	return loops, true
}

// effects returns what the statements may do, in any frame.
func (h *host) effects(stmts []*ir.Stmt) *pointsto.Effects {
	e := new(pointsto.Effects)
	for s := range ir.All(stmts) {
		for _, frame := range h.frames {
			e.Add(h.Points.Effects(pointsto.Site{Frame: frame, Stmt: s}))
		}
	}
	return e
}

// pure reports whether running the statements changes nothing but their registers and the memory that they allocate.
func (h *host) pure(stmts []*ir.Stmt) bool {
	e := h.effects(stmts)
	if e.World || e.Exits || e.Logs || e.Syncs || e.Recovers || e.Yields || e.Caller || e.Opaque.Stmt != nil ||
		len(h.leaves(stmts)) > 0 || ir.Any(stmts, postponed) {
		return false
	}
	if len(e.Writes) == 0 {
		return true
	}
	// The same statement may have allocated the same object in an earlier turn of a loop. A run of its own tells them apart.
	var inputs []pointsto.Input
	copier := ir.NewCopier()
	body := copier.List(stmts)
	g := ir.NewGraph(body)
	for original, v := range copier.Vars {
		if g.LiveAt(g.Entry, v) {
			in := pointsto.Input{Var: v}
			for _, frame := range h.frames {
				in.From = append(in.From, h.Points.Ref(frame, original))
			}
			inputs = append(inputs, in)
		}
	}
	run, err := h.Attach(pointsto.Attachment{Func: &ir.Func{Name: h.fn.Name, Package: h.fn.Package, Body: body}, Inputs: inputs})
	return err == nil && !slices.ContainsFunc(run.Summary(run.Root).Writes, func(w pointsto.Access) bool { return !run.Allocates(w.Loc.Object) })
}

func postponed(s *ir.Stmt) bool { return s.Mode != ir.Now }

// leaves returns the jumps out of the statements.
func (h *host) leaves(stmts []*ir.Stmt) []*ir.Stmt {
	var jumps []*ir.Stmt
	for s := range ir.All(stmts) {
		if s.Op == ir.Return || s.Op == ir.Break && !slices.ContainsFunc(stmts, func(t *ir.Stmt) bool { return h.graph.Inside(s.Target, t) }) {
			jumps = append(jumps, s)
		}
	}
	return jumps
}
