package substitute

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An earlySplit is a fused loop whose body runs on rows as they are appended, so that they are never held as a list.
//
// The script cannot tell, because nothing else sees the rows, and the body is total and reads only what never changes
// again. Which rows reach the loop, and in what order, is the runtime's concern.
type earlySplit struct {
	*fusion
	lists  []*slot  // all that can hand rows on to the loop; they get a codec of their own
	before ast.Stmt // the runtime is given the body here
	codec  string   // that codec's name, once it has been declared
}

func (g *graph) decideEarliness() {
	if g.options.Cluster {
		return // Rows wait on the ranks that read them.
	}
	for _, f := range g.fused {
		e := &earlySplit{fusion: f, lists: g.connected(f.pass.from, (*use).passes)}
		if f.pass.drains && g.once(g.byNode[f.pass.node]) && g.onlyFeed(e) && g.place(e) {
			for _, s := range e.lists {
				s.early = e
			}
		}
	}
}

// onlyFeed reports whether the lists' rows can be seen by nothing but the loop, and each is in one list at a time.
func (g *graph) onlyFeed(e *earlySplit) bool {
	for _, s := range e.lists {
		if s.source != nil || s.cut != nil || slices.ContainsFunc(s.uses, func(u *use) bool {
			return u != e.pass && u.kind != measured && u.kind != discarded && !(u.passes() && g.moves(u))
		}) {
			return false
		}
	}
	return g.canSpell(e.pass.from.typ, token.NoPos) && !slices.ContainsFunc(g.ties, func(tie [2]*slot) bool {
		return slices.Contains(e.lists, tie[0]) != slices.Contains(e.lists, tie[1])
	})
}

// place looks for the last statement before every append, among those of the functions that lead to the loop.
// It reports whether the body means there what it does in the loop.
func (g *graph) place(e *earlySplit) bool {
	var appends []site
	for _, s := range e.lists {
		if s.object == nil {
			appends = append(appends, g.byNode[s.node]...)
		}
	}
	loop := g.byNode[e.pass.node][0]
	frame := loop.Frame
	for frame != nil && slices.ContainsFunc(appends, func(s site) bool { return s.Under(frame) == nil }) {
		frame = frame.Caller.Frame
	}
	if frame == nil || g.funcs[frame.Func.Object] == nil || g.isConcurrent(loop) {
		return false
	}
	list := g.funcs[frame.Func.Object].Body.List
	first := slices.IndexFunc(list, func(stmt ast.Stmt) bool {
		return slices.ContainsFunc(appends, func(s site) bool { n := s.Under(frame).Source; return n != nil && within(n, stmt) })
	})
	if first < 0 || g.options.Untouched(list[first].Pos()) {
		return false
	}
	e.before = list[first]
	return g.canCopyBody(e) && g.isSettled(e, loop, frame)
}

// canCopyBody reports whether the text of the body, with only its appends rewritten, can stand at e.before.
func (g *graph) canCopyBody(e *earlySplit) bool {
	loop, pos := e.pass.node.(*ast.RangeStmt), e.before.Pos()
	scope := g.pkg.Types.Scope().Innermost(pos)
	for scope != g.info.Scopes[g.function(e.before).(*ast.FuncDecl).Type] {
		scope = scope.Parent()
	}
	return g.canSpell(e.pass.from.typ, pos) && g.canSpell(e.groups.typ, pos) && !holds(loop.Body, func(id *ast.Ident) bool {
		object := g.info.ObjectOf(id)
		v, _ := object.(*types.Var)
		if s := g.byObject[v]; s != nil && !s.real {
			return !slices.ContainsFunc(e.adds, func(a *add) bool {
				return id == a.target.X || within(id, a.call.Args[0]) && s == e.groups
			})
		}
		selector, _ := g.parents[id].(*ast.SelectorExpr)
		isMember := object == nil || object.Parent() == nil || selector != nil && selector.Sel == id
		if isMember || object.Pos() >= loop.Pos() && object.Pos() < loop.End() {
			return false
		}
		_, found := scope.LookupParent(id.Name, pos)
		return found != object
	})
}

// isSettled reports whether nothing that the body reads can change once e.before, a statement of frame, has begun.
func (g *graph) isSettled(e *earlySplit, loop site, frame *pointsto.Frame) bool {
	var reads []pointsto.Access
	var inputs []*ir.Var
	for s := range ir.All(loop.Stmt.Body) {
		if at := (site{Frame: loop.Frame, Stmt: s}); !e.isOwn(s) && s.Op != ir.If && s.Op != ir.Block {
			reads = append(reads, g.Effects(at).Reads...)
		}
		for _, v := range s.Uses() {
			if isOutside(v, e.pass.node) && v.Object != e.groups.object && v.Object != e.pass.from.object {
				inputs = append(inputs, v)
			}
		}
	}
	late, begun := map[*ir.Stmt]bool{}, false
	for s := range ir.All(frame.Func.Body) {
		begun = begun || s.Source != nil && s.Source.Pos() >= e.before.Pos()
		late[s] = begun || s.Mode != ir.Now
		if begun && slices.ContainsFunc(s.Defs(), func(v *ir.Var) bool { return slices.Contains(inputs, v) }) {
			return false
		}
	}
	for s := range g.Sites() {
		if !g.Own(s).Adjusts && !g.Overlaps(reads, g.Own(s).Writes) {
			continue
		}
		if under := s.Under(frame); g.Unordered(s) || late[under] || under == nil && g.MayFollow(s, loop) {
			return false
		}
	}
	return true
}
