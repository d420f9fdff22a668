package substitute

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A fusion is a loop over a list that does nothing but append to one map of groups. Its body always ends, cannot
// panic and changes nothing else, so the runtime can run it on any block at any time, with no slow path.
type fusion struct {
	pass   *use
	groups *slot
	adds   []*add
	parted bool // each file can be split alone, and again later
}

func (g *graph) decideFusion() {
	for _, s := range g.slots {
		for _, u := range s.uses {
			if u.kind == ranged && !s.isMap() && u.chunked() {
				if f := g.fuse(u); f != nil {
					g.fused[u.node.(*ast.RangeStmt)] = f
				}
			}
		}
	}
}

func (g *graph) fuse(pass *use) *fusion {
	loop := pass.node.(*ast.RangeStmt)
	f := &fusion{pass: pass}
	for _, s := range g.slots {
		if !s.isMap() || s.real || s.object == nil {
			continue
		}
		for _, a := range s.web.adds {
			if a.loop == loop && g.variable(a.target.X) == s.object {
				if f.groups != nil && f.groups != s {
					return nil
				}
				f.groups, f.adds = s, append(f.adds, a)
			}
		}
	}
	_, labelled := g.parents[loop].(*ast.LabeledStmt)
	_, isName := pass.expr.(*ast.Ident)
	if f.groups == nil || labelled || !isBlank(loop.Key) || !isName && g.isShared(f.groups.object) ||
		!g.canSpell(pass.from.typ, loop.Pos()) || !g.canSpell(f.groups.typ, loop.Pos()) || !g.namesAgree(&visit{loop: loop, m: f.groups}) {
		return nil
	}
	sites := g.byNode[loop]
	f.parted = pass.drains && g.isKeyedByFile(f) && g.once(sites)
	for _, at := range sites {
		for s := range ir.All(at.Stmt.Body) {
			at := site{Frame: at.Frame, Stmt: s}
			if f.isOwn(s) {
				continue
			}
			if !g.isTotal(at, f) || !g.staysInside(at, loop) {
				return nil
			}
			f.parted = f.parted && g.isRepeatable(at, loop)
		}
	}
	if len(sites) == 0 {
		return nil
	}
	return f
}

// isOwn reports whether s is part of what the runtime does: fetching the row, or appending to the groups.
func (f *fusion) isOwn(s *ir.Stmt) bool {
	if s.Source == f.pass.node && s.Op == ir.Load {
		return true
	}
	return slices.ContainsFunc(f.adds, func(a *add) bool {
		return s.Source == a.stmt && (s.Op == ir.Update || s.Node == a.call || s.Node == a.call.Args[0])
	})
}

// staysInside reports whether a statement of the loop neither leaves it nor sets a variable declared outside it.
func (g *graph) staysInside(at site, loop *ast.RangeStmt) bool {
	s := at.Stmt
	if s.Op == ir.Return || s.Op == ir.Break && (s.Target.Node == loop || s.Target.Node != nil && !within(s.Target.Node, loop) ||
		!slices.ContainsFunc(g.byNode[loop], func(l site) bool { return g.flow(at).Inside(s.Target, l.Stmt) })) {
		return false
	}
	return !slices.ContainsFunc(s.Defs(), func(v *ir.Var) bool { return isOutside(v, loop) })
}

func isOutside(v *ir.Var, loop ast.Node) bool {
	return v.Object != nil && (v.Object.Pos() < loop.Pos() || v.Object.Pos() >= loop.End())
}

// isRepeatable reports whether a statement of the loop would do the same at any later time.
func (g *graph) isRepeatable(at site, loop *ast.RangeStmt) bool {
	if slices.ContainsFunc(at.Stmt.Uses(), func(v *ir.Var) bool { return isOutside(v, loop) && len(g.flow(at).Defs[v]) > 1 }) {
		return false
	}
	reads := g.Effects(at).Reads
	for s := range g.Sites() {
		if (g.Own(s).Adjusts || g.Overlaps(reads, g.Own(s).Writes)) && g.MayFollow(s, at) {
			return false
		}
	}
	return true
}

// isTotal reports whether the statement always ends, cannot panic, writes only registers, and does not look at a
// variable like those that f, which may be nil, is using.
func (g *graph) isTotal(at site, f *fusion) bool {
	s := at.Stmt
	switch s.Op {
	case ir.Copy, ir.Unary, ir.If, ir.Block, ir.Break, ir.Return:
		return true
	case ir.Literal:
		return !ir.IsReference(s.Dst[0].Typ)
	case ir.Binary:
		return isTotalOperator(s)
	case ir.Convert:
		return !ir.IsReference(s.Dst[0].Typ) && !ir.IsReference(s.Args[0].Type())
	case ir.Load, ir.Store:
		root, _ := s.Place.Root.(*ir.Var)
		isVariable := s.Op == ir.Load && s.Place.Kind == ir.Deref && root != nil && root.Cell
		return (s.Place.Kind == ir.Local || isVariable) && !slices.ContainsFunc(s.Place.Path, func(step ir.Step) bool {
			_, isConstant := step.Index.(*ir.Const)
			return step.Field == nil && !isConstant
		})
	case ir.Lookup:
		return !f.mayBe(s.Args[0]) && !ir.Holds(s.Args[1].Type(), types.IsInterface)
	case ir.Builtin:
		_, isChannel := firstType(s).(*types.Chan)
		return s.Mode == ir.Now && s.IsBuiltin("len", "min", "max") && !f.mayBe(s.Args[0]) && !isChannel
	case ir.Call:
		if _, isStatic := s.Callee.(*ir.FuncRef); !isStatic || s.Mode != ir.Now {
			return false
		}
		if spec := library.Of(s); spec != nil {
			e := g.Effects(at)
			return spec.Is(library.Total) && !e.World && e.Writes == nil && at.Callees() == nil
		}
		return len(at.Callees()) > 0 && !slices.ContainsFunc(at.Callees(), func(callee *pointsto.Frame) bool {
			return callee.Recursive || ir.Any(callee.Func.Body, func(s *ir.Stmt) bool { return !g.isTotal(site{Frame: callee, Stmt: s}, f) })
		})
	}
	return false
}

func firstType(s *ir.Stmt) types.Type {
	if len(s.Args) == 0 {
		return nil
	}
	return s.Args[0].Type().Underlying()
}

func (f *fusion) mayBe(v ir.Value) bool {
	return f != nil && (types.Identical(v.Type(), f.groups.typ) || types.Identical(v.Type(), f.pass.from.typ))
}

func isTotalOperator(s *ir.Stmt) bool {
	right, isConstant := s.Args[1].(*ir.Const)
	switch s.Tok {
	case token.QUO, token.REM:
		return ir.IsFloat(s.Dst[0].Typ) || isConstant && right.Val != nil && constant.Sign(right.Val) != 0
	case token.SHL, token.SHR:
		return isConstant || ir.Is(s.Args[1].Type(), types.IsUnsigned)
	case token.EQL, token.NEQ:
		return ir.IsZero(s.Args[1]) || !ir.Holds(s.Args[0].Type(), types.IsInterface)
	}
	return true
}

// isKeyedByFile reports whether the loop is over a described source, and its keys hold every field that the files
// are split by. A mistake here would cost time, but not rows.
func (g *graph) isKeyedByFile(f *fusion) bool {
	lists := g.connected(f.pass.from, (*use).passes)
	i := slices.IndexFunc(lists, func(s *slot) bool { return s.source != nil })
	if i < 0 || lists[i].source.SplitFields == nil || slices.ContainsFunc(lists, func(s *slot) bool { return s.object == nil }) {
		return false
	}
	row := g.variable(f.pass.node.(*ast.RangeStmt).Value)
	var includes func(key ast.Expr, field string) bool
	includes = func(key ast.Expr, field string) bool {
		switch key := ast.Unparen(key).(type) {
		case *ast.SelectorExpr:
			return row != nil && g.variable(key.X) == row && key.Sel.Name == field
		case *ast.KeyValueExpr:
			return includes(key.Value, field)
		case *ast.CompositeLit:
			return slices.ContainsFunc(key.Elts, func(e ast.Expr) bool { return includes(e, field) })
		case *ast.Ident:
			return holds(f.pass.node, func(id *ast.Ident) bool {
				if v := g.variable(key); v == nil || g.info.Defs[id] != v || slices.ContainsFunc(g.mentions[v], func(id *ast.Ident) bool { return g.isModified(id) }) {
					return false
				}
				value, _ := g.valueOf(id)
				return value != nil && includes(value, field)
			})
		}
		return false
	}
	for _, a := range f.adds {
		if slices.ContainsFunc(lists[i].source.SplitFields, func(field string) bool { return !includes(a.key, field) }) {
			return false
		}
	}
	return true
}
