package substitute

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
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
	for _, f := range g.fusions {
		e := &earlySplit{fusion: f, lists: f.pass.from.web}
		if f.pass.drains && g.Once(f.pass.sites) && g.onlyFeed(e) && g.place(e) {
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
			return u != e.pass && u.name != library.OpLen && !(u.passes() && u.moves())
		}) {
			return false
		}
	}
	list := e.pass.from
	return !list.meetsGenerics() && !e.groups.meetsGenerics() && g.From(list.pkg.Types).CanNameAt(rowOf(list.typ), token.NoPos)
}

// place looks for the last statement before every append, among those of the functions that lead to the loop.
// It reports whether the body means there what it does in the loop.
func (g *graph) place(e *earlySplit) bool {
	var appends []site
	for _, s := range e.lists {
		if s.object == nil {
			for _, in := range s.inputs {
				appends = append(appends, in.sites...)
			}
		}
	}
	loop := e.pass.sites[0]
	frame := loop.Frame
	for frame != nil && slices.ContainsFunc(appends, func(s site) bool { return s.Under(frame) == nil }) {
		frame = frame.Caller.Frame
	}
	if frame == nil || frame.Func.Object == nil || frame.Func.Generic || frame.Func.Package != e.groups.pkg.Types || g.Points.Unordered(loop) {
		return false
	}
	list := frame.Func.Syntax.(*ast.FuncDecl).Body.List
	first := slices.IndexFunc(list, func(stmt ast.Stmt) bool {
		return slices.ContainsFunc(appends, func(s site) bool { n := s.Under(frame).Source; return n != nil && within(n, stmt) })
	})
	if first < 0 || g.isMarkedSerial(list[first].Pos()) {
		return false
	}
	e.before = list[first]
	return g.canCopyBody(e) && g.isSettled(e, loop, frame)
}

// canCopyBody reports whether the text of the body, with only its appends rewritten, can stand at e.before.
func (g *graph) canCopyBody(e *earlySplit) bool {
	pos, pkg := e.before.Pos(), e.groups.pkg
	scope := pkg.Info.Scopes[g.function(e.before).(*ast.FuncDecl).Type]
	for n := range ast.Preorder(e.loop.Body) {
		id, _ := n.(*ast.Ident)
		object := pkg.Info.Uses[id]
		selector, _ := g.parents[n].(*ast.SelectorExpr)
		if object == nil || object.Parent() == nil || selector != nil && selector.Sel == id || script.Holds(e.loop, object.Pos()) {
			continue
		}
		// The map is mentioned only by its adds, whose text goes. A variable that is cut has another name until then.
		s := g.byPos[object.Pos()]
		if _, found := scope.LookupParent(id.Name, pos); s != e.groups && (found != object || s != nil && !s.real) {
			return false
		}
	}
	return g.canName(e.pass.from.typ, pos) && g.canName(e.groups.typ, pos)
}

// isSettled reports whether nothing that the body reads can change once e.before, a statement of frame, has begun.
func (g *graph) isSettled(e *earlySplit, loop site, frame *pointsto.Frame) bool {
	var reads []pointsto.Access
	var inputs []*ir.Var
	for s := range ir.All(loop.Stmt.Body) {
		if at := (site{Frame: loop.Frame, Stmt: s}); !g.isRuntimes(s, e.fusion) && s.Op != ir.If && s.Op != ir.Block {
			reads = append(reads, g.Points.Effects(at).Reads...)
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
	return !slices.ContainsFunc(g.changing(reads), func(s site) bool {
		under := s.Under(frame)
		return g.Points.Unordered(s) || late[under] || under == nil && g.Points.MayFollow(s, loop)
	})
}
