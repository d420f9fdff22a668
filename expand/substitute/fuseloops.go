package substitute

import (
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A fusion is a loop over a list that does nothing but append to one map of groups. Its body always ends, cannot
// panic and changes nothing else, so the runtime can run it on any block at any time, with no slow path.
type fusion struct {
	pass   *use
	loop   *ast.RangeStmt
	groups *slot
	adds   []*use // in the order of the text
	parted bool   // each file can be split alone, and again later
}

func (g *graph) decideFusion() {
	for _, s := range g.slots {
		for _, u := range s.uses {
			if u.name != library.OpRange || s.form != library.List || !u.chunked() {
				continue
			}
			if f := g.fuse(u); f != nil {
				g.fusions, g.fused[f.loop] = append(g.fusions, f), f
				for _, a := range f.adds {
					g.fused[a.node] = f
				}
			}
		}
	}
}

func (g *graph) fuse(pass *use) *fusion {
	f := &fusion{pass: pass, loop: pass.node.(*ast.RangeStmt)}
	for s := range ir.All(pass.stmt.Body) {
		for _, a := range filter(g.usesAt[s], isAdd) {
			if !a.chunked() || a.result || f.groups != nil && f.groups != a.from || g.Graph(pass.fn).LoopOf(s) != pass.stmt {
				return nil
			}
			f.groups, f.adds = a.from, append(f.adds, a)
		}
	}
	// The map is named before the list is evaluated, so a call must not be able to replace it.
	_, labelled := g.parents[f.loop].(*ast.LabeledStmt)
	if f.groups == nil || len(pass.sites) == 0 || labelled || !isBlank(f.loop.Key) || pass.result && f.groups.isShared() ||
		pass.typ == nil || !g.canName(f.groups.typ, f.loop.Pos()) || !g.keepsName(f.groups, f.loop) || script.Holds(f.loop, f.groups.node.Pos()) {
		return nil
	}
	f.parted = pass.drains && g.Once(pass.sites) && g.isKeyedByFile(f)
	for _, loop := range pass.sites {
		for s := range ir.All(loop.Stmt.Body) {
			at := site{Frame: loop.Frame, Stmt: s}
			if g.isRuntimes(s, f) {
				continue
			}
			if !g.isInert(at) || !g.staysInside(at, loop.Stmt) {
				return nil
			}
			f.parted = f.parted && g.isRepeatable(at, f.loop)
		}
	}
	return f
}

// isRuntimes reports whether s is part of what the runtime does: fetching the row, or appending to the groups.
func (g *graph) isRuntimes(s *ir.Stmt, f *fusion) bool {
	return s.Source == f.loop && s.Op == ir.Load || g.inAdd[s]
}

// isInert reports whether the statement always ends, cannot panic, writes only registers, and uses nothing that is chunked.
func (g *graph) isInert(at site) bool {
	if op := at.Stmt.Op; op == ir.If || op == ir.Block {
		return true
	}
	e := g.Points.Effects(at)
	return g.Total(at) && e.Writes == nil && !e.World && !e.Exits && !e.Logs && !e.Syncs && !e.Caller && !e.Recovers &&
		!analysis.Within(at, func(s site) bool {
			return s.Stmt.Mode != ir.Now || slices.ContainsFunc(g.usesAt[s.Stmt], (*use).chunked) ||
				slices.ContainsFunc(s.Stmt.Args, func(v ir.Value) bool { return v != nil && ir.IsChan(v.Type()) })
		})
}

// staysInside reports whether a statement of the loop neither leaves it nor sets a variable declared outside it.
func (g *graph) staysInside(at site, loop *ir.Stmt) bool {
	s := at.Stmt
	if s.Op == ir.Return || s.Op == ir.Goto || s.Op == ir.Break && (s.Target == loop || !g.Graph(at.Frame.Func).Inside(s.Target, loop)) {
		return false
	}
	return !slices.ContainsFunc(s.Defs(), func(v *ir.Var) bool { return isOutside(v, loop.Node) })
}

func isOutside(v *ir.Var, loop ast.Node) bool {
	return v.Object != nil && !script.Holds(loop, v.Object.Pos())
}

// isRepeatable reports whether a statement of the loop would do the same at any later time.
func (g *graph) isRepeatable(at site, loop *ast.RangeStmt) bool {
	flow := g.Graph(at.Frame.Func)
	return !slices.ContainsFunc(at.Stmt.Uses(), func(v *ir.Var) bool { return isOutside(v, loop) && len(flow.Defs[v]) > 1 }) &&
		!g.AnyFollows(g.changing(g.Points.Effects(at).Reads), []site{at})
}

// changing returns the statements after which code that reads the memory, or calls a library, may do something else.
func (g *graph) changing(memory []pointsto.Access) []site {
	return slices.Concat(g.Writers(memory), g.Adjusting())
}

// isKeyedByFile reports whether the loop is over a described source, and its keys hold every field that the files
// are split by. A mistake here would cost time, but not rows.
func (g *graph) isKeyedByFile(f *fusion) bool {
	lists := f.pass.from.web
	i := slices.IndexFunc(lists, func(s *slot) bool { return s.source != nil })
	if i < 0 || lists[i].source.SplitFields == nil || slices.ContainsFunc(lists, func(s *slot) bool { return s.object == nil }) {
		return false
	}
	flow := g.Graph(f.pass.fn)
	var includes func(key ir.Value, field string) bool
	includes = func(key ir.Value, field string) bool {
		switch def := flow.Def(key); {
		case def == nil || !flow.Inside(def, f.pass.stmt):
			return false
		case def.Op == ir.Load:
			row, path := flow.Def(def.Place.Root), def.Place.Path
			return row != nil && row.Source == f.loop && len(path) == 1 && path[0].Field != nil && path[0].Field.Name() == field
		default:
			return (def.Op == ir.Copy || def.Op == ir.Literal) && slices.ContainsFunc(def.Args, func(v ir.Value) bool { return includes(v, field) })
		}
	}
	return !slices.ContainsFunc(f.adds, func(a *use) bool {
		return slices.ContainsFunc(lists[i].source.SplitFields, func(field string) bool { return !includes(a.stmt.Args[1], field) })
	})
}
