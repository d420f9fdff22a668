package analysis

import (
	"go/ast"
	"go/token"
	"iter"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file says when and how often a statement runs, and whether that can be seen from outside the program.

// Statement returns the lowering of the script's statement, or loop condition, of which s is a part.
// Statements that are nested in that one are left out.
func (c Code) Statement(s *ir.Stmt) []*ir.Stmt {
	if c.statements[c.Flow] == nil {
		bySource := map[ast.Node][]*ir.Stmt{}
		for _, t := range c.Flow.Stmts {
			bySource[t.Source] = append(bySource[t.Source], t)
		}
		c.statements[c.Flow] = bySource
	}
	return c.statements[c.Flow][s.Source]
}

// LoopsAround yields the loops that are running when s does, innermost first, through all its callers.
func (f *Facts) LoopsAround(s pointsto.Site) iter.Seq[pointsto.Site] {
	return func(yield func(pointsto.Site) bool) {
		for at := s; at.Frame != nil; at = at.Frame.Caller {
			if at != s && at.Stmt.IsLoop() && !yield(at) {
				return
			}
			flow := f.Graph(at.Frame.Func)
			for loop := flow.LoopOf(at.Stmt); loop != nil; loop = flow.LoopOf(loop) {
				if !yield(pointsto.Site{Frame: at.Frame, Stmt: loop}) {
					return
				}
			}
		}
	}
}

// During reports whether s is outer, or runs in what outer holds or calls.
func (f *Facts) During(s, outer pointsto.Site) bool {
	under := s.Under(outer.Frame)
	return under != nil && f.Graph(outer.Frame.Func).Inside(under, outer.Stmt)
}

// Recurs reports whether s may run more than once.
func (f *Facts) Recurs(s pointsto.Site) bool {
	for ; s.Frame != nil; s = s.Frame.Caller {
		if s.Frame.Again || s.Frame.Func.HasGoto || f.Graph(s.Frame.Func).LoopOf(s.Stmt) != nil {
			return true
		}
	}
	return false
}

// Once reports whether the sites, which are one statement in all its frames, run at most once between them.
func (f *Facts) Once(sites []pointsto.Site) bool {
	return len(sites) == 0 || len(sites) == 1 && !f.Recurs(sites[0])
}

// AnyFollows reports whether one of later can run after one of earlier has begun.
func (f *Facts) AnyFollows(later, earlier []pointsto.Site) bool {
	return slices.ContainsFunc(later, func(l pointsto.Site) bool {
		return slices.ContainsFunc(earlier, func(e pointsto.Site) bool { return f.Points.MayFollow(l, e) })
	})
}

// Writers returns the statements that may themselves write any of the memory.
func (f *Facts) Writers(memory []pointsto.Access) []pointsto.Site {
	if len(memory) == 0 {
		return nil
	}
	return slices.DeleteFunc(f.Touching(memory), func(s pointsto.Site) bool { return !f.Points.Overlaps(memory, f.Points.Own(s).Writes) })
}

// Within reports whether s, or a statement of any frame that it enters, satisfies is. Those nested in s are not tried.
func Within(s pointsto.Site, is func(pointsto.Site) bool) bool {
	seen := map[*pointsto.Frame]bool{}
	var search func(pointsto.Site) bool
	search = func(s pointsto.Site) bool {
		return is(s) || slices.ContainsFunc(s.Callees(), func(f *pointsto.Frame) bool {
			met := seen[f]
			seen[f] = true
			return !met && ir.Any(f.Func.Body, func(t *ir.Stmt) bool { return search(pointsto.Site{Frame: f, Stmt: t}) })
		})
	}
	return search(s)
}

// Silent reports whether nothing outside the program can tell that s has run, unless it panics.
// Reading the clock is silent, and so is setting a package's own state.
func (f *Facts) Silent(s pointsto.Site) bool {
	acts := func(spec *library.Func) bool {
		return spec.Role != "" || spec.Uses != 0 || spec.May(library.Quits) || !spec.May(library.Hidden) && !spec.Is(library.Total)
	}
	return !Within(s, func(s pointsto.Site) bool {
		e, specs := f.Points.Own(s), s.Library()
		return e.Exits || e.Logs || e.Syncs || e.World && (len(specs) == 0 || slices.ContainsFunc(specs, acts))
	})
}

// Total reports whether s, with all that it calls, ends in reasonable time and without a panic.
func (f *Facts) Total(s pointsto.Site) bool {
	c := f.In(s.Frame)
	return !c.MayPanic(s.Stmt) && c.Bound(s.Stmt).Sure()
}

// SeenAfterReturn reports whether any of the memory may be used once a loop has been left by its return statement at pos.
func (f *Facts) SeenAfterReturn(loop []pointsto.Site, pos token.Pos, memory []pointsto.Access) bool {
	var returns []pointsto.Site
	for _, site := range loop {
		for s := range ir.All(site.Stmt.Body) {
			if s.Op == ir.Return && s.Pos == pos {
				returns = append(returns, pointsto.Site{Frame: site.Frame, Stmt: s})
			}
		}
	}
	return len(returns) == 0 || f.AnyFollows(f.Touching(memory), returns)
}
