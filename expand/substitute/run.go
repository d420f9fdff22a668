package substitute

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// run answers questions about when syntax runs, and what it does.
type run struct {
	*pointsto.Analysis
	bySource map[ast.Node][]site
	byNode   map[ast.Node][]site
	readers  map[ast.Node]bool // the loops that take rows from a reader
}

func newRun(a *pointsto.Analysis) *run {
	r := &run{a, map[ast.Node][]site{}, map[ast.Node][]site{}, map[ast.Node]bool{}}
	for s := range a.Sites() {
		r.bySource[s.Stmt.Source] = append(r.bySource[s.Stmt.Source], s)
		r.byNode[s.Stmt.Node] = append(r.byNode[s.Stmt.Node], s)
		if !library.RoleOf(s.Stmt).Reads() {
			continue
		}
		innermost := true
		for loop := range r.loops(s) {
			// A loop over a function repeats whenever the reader's own loop does.
			if innermost || loop.Stmt.Op == ir.Range && ir.IsFunc(loop.Stmt.Args[0].Type()) {
				r.readers[loop.Stmt.Node] = true
			}
			innermost = false
		}
	}
	return r
}

func (r *run) flow(s site) *ir.Graph { return r.Program.Graph(s.Frame.Func) }

// loops yields the loops that are running when s does, innermost first, through all its callers.
func (r *run) loops(s site) iter.Seq[site] {
	return func(yield func(site) bool) {
		for at := s; at.Frame != nil; at = at.Frame.Caller {
			if at != s && at.Stmt.IsLoop() && !yield(at) {
				return
			}
			flow := r.flow(at)
			for loop := flow.LoopOf(at.Stmt); loop != nil; loop = flow.LoopOf(loop) {
				if !yield(site{Frame: at.Frame, Stmt: loop}) {
					return
				}
			}
		}
	}
}

// repeats reports whether s may run more than once.
func (r *run) repeats(s site) bool {
	for ; s.Frame != nil; s = s.Frame.Caller {
		if s.Frame.Again || s.Frame.Func.HasGoto || r.flow(s).LoopOf(s.Stmt) != nil {
			return true
		}
	}
	return false
}

// once reports whether sites, which are one statement in all its frames, run at most once in all.
func (r *run) once(sites []site) bool {
	return len(sites) == 0 || len(sites) == 1 && !r.repeats(sites[0])
}

// isConcurrent reports whether s may run on a goroutine other than the script's first.
func (r *run) isConcurrent(s site) bool { return r.Unordered(s) }

func (r *run) mayFollow(later, earlier []site) bool {
	return slices.ContainsFunc(later, func(l site) bool {
		return slices.ContainsFunc(earlier, func(e site) bool { return r.MayFollow(l, e) })
	})
}

// sitesOf returns the lowering of the innermost statement that holds n. There is none if it never runs.
func (g *graph) sitesOf(n ast.Node) []site {
	for ; n != nil && !isFunction(n); n = g.parents[n] {
		if sites := g.bySource[n]; sites != nil {
			return sites
		}
	}
	return nil
}

// firstSites returns, for each frame, the first site of the statement that holds n.
func (g *graph) firstSites(n ast.Node) []site {
	return slices.CompactFunc(slices.Clone(g.sitesOf(n)), func(a, b site) bool { return a.Frame == b.Frame })
}

// isDisturbed reports whether a later call in the same statement may write what e reads. The language leaves that
// order open unless e is a call too, so making it one could change the result.
func (g *graph) isDisturbed(e ast.Expr) bool {
	sites := g.sitesOf(e)
	var reads []pointsto.Access
	for _, s := range sites {
		if n := s.Stmt.Node; n != nil && within(n, e) {
			reads = append(reads, g.Own(s).Reads...)
		}
	}
	return slices.ContainsFunc(sites, func(s site) bool {
		n := s.Stmt.Node
		return s.Stmt.Op == ir.Call && n != nil && n.Pos() >= e.End() && g.Overlaps(reads, g.Effects(s).Writes)
	})
}

// isPure reports whether evaluating e twice gives the same value, with no effect.
func (g *graph) isPure(e ast.Expr) bool {
	return !slices.ContainsFunc(g.sitesOf(e), func(s site) bool {
		if n := s.Stmt.Node; n == nil || !within(n, e) {
			return false
		}
		effects := g.Effects(s)
		return effects.World || effects.Exits || slices.ContainsFunc(effects.Writes, func(w pointsto.Access) bool {
			return w.Loc.Object.Site.Under(s.Frame) != s.Stmt
		})
	})
}

// isShared reports whether more than the statements of its own function can reach v.
func (g *graph) isShared(v *types.Var) bool {
	return v.Kind() == types.PackageVar || slices.ContainsFunc(g.mentions[v], g.isCaptured)
}

// register returns the register that holds v in s's function, or nil if v lives in memory.
func (r *run) register(s site, v *types.Var) *ir.Var {
	for register := range r.flow(s).Uses {
		if register.Object == v && !register.Cell {
			return register
		}
	}
	return nil
}

// isFixed reports whether a loop's own variable keeps its value through each iteration.
func (g *graph) isFixed(v *types.Var, loop *ast.RangeStmt) bool {
	return !slices.ContainsFunc(g.byNode[loop], func(s site) bool {
		return ir.Any(s.Frame.Func.Body, func(t *ir.Stmt) bool {
			return slices.ContainsFunc(t.Defs(), func(d *ir.Var) bool { return d.Object == v && (d.Cell || t.Source != loop) })
		})
	})
}
