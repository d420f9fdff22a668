package normalise

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

var intType = types.Typ[types.Int]

// cut finds where the loop's rows come from, and copies one turn of it.
func (b *builder) cut() *iteration.Refusal {
	loop := b.Loop.Stmt
	g := b.Program.Graph(b.Loop.Func)
	for _, s := range g.Stmts {
		if s.Op == ir.Goto && slices.ContainsFunc(g.Stmts, func(t *ir.Stmt) bool {
			return t.Op == ir.Label && t.Name == s.Name && (g.Inside(t, loop) || t.Source.End() == loop.Node.End())
		}) {
			return iteration.Refuse(s.Pos, "a goto jumps to the loop or within it")
		}
	}
	var refusal *iteration.Refusal
	switch read := slices.IndexFunc(b.topLevel(), b.takesRow); {
	case loop.Op == ir.Range:
		refusal = b.cutRange(loop.Node.(*ast.RangeStmt))
	case read >= 0:
		refusal = b.cutReader(loop.Node.(*ast.ForStmt), b.topLevel()[read])
	default:
		if refusal = b.cutCounted(loop.Node.(*ast.ForStmt)); refusal == nil {
			break
		} else if b.cursor = b.findCursor(); b.cursor != nil {
			refusal = nil
			b.cutCursor(loop.Node.(*ast.ForStmt))
		}
	}
	b.Body = ir.Delete(b.Body, func(s *ir.Stmt) bool { return s.Op == ir.Label })
	return refusal
}

// parts returns the statements of the loop before its body, the Block of its body, and those after it.
func (b *builder) parts() (head []*ir.Stmt, body *ir.Stmt, post []*ir.Stmt) {
	list := b.Loop.Stmt.Body
	i := slices.IndexFunc(list, func(s *ir.Stmt) bool { return s.Op == ir.Block })
	return list[:i], list[i], list[i+1:]
}

// topLevel returns the statements that every whole turn runs.
func (b *builder) topLevel() []*ir.Stmt {
	head, body, post := b.parts()
	return slices.Concat(head, body.Body, post)
}

// takesRow reports whether s takes one row from a reader, itself or in a helper that has no loop.
func (b *builder) takesRow(s *ir.Stmt) bool {
	return takesRow(pointsto.Site{Frame: b.Loop.Frames[0], Stmt: s}, 0)
}

func takesRow(site pointsto.Site, depth int) bool {
	return site.Stmt.Mode == ir.Now && library.RoleOf(site.Stmt).Reads() ||
		depth < 4 && slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool {
			return slices.ContainsFunc(f.Func.Body, func(s *ir.Stmt) bool { return takesRow(pointsto.Site{Frame: f, Stmt: s}, depth+1) })
		})
}

func (b *builder) info() *types.Info { return b.Program.Package(b.Loop.Func.Package).Info }

func within(s *ir.Stmt, n ast.Node) bool {
	return n.Pos() <= s.Source.Pos() && s.Source.Pos() < n.End()
}

// cutReader rotates the loop so that it starts with the statement that reads.
func (b *builder) cutReader(syntax *ast.ForStmt, read *ir.Stmt) *iteration.Refusal {
	head, body, post := b.parts()
	b.Pos = syntax.Body.Lbrace
	switch asks := slices.IndexFunc(head, func(s *ir.Stmt) bool { return s == read || library.RoleOf(s) == library.More }); {
	case asks >= 0:
		b.Source.At = head[asks].Source
		first := slices.IndexFunc(head, func(s *ir.Stmt) bool { return s.Source == b.Source.At })
		b.Body = b.copier.List(slices.Concat(b.Loop.Stmt.Body[first:], head[:first]))
	case slices.Contains(post, read):
		b.Source.At, b.Body = syntax.Post, b.copier.List(slices.Concat(post, head, []*ir.Stmt{body}))
	default:
		at := slices.IndexFunc(syntax.Body.List, func(n ast.Stmt) bool { return within(read, n) })
		for at > 0 && !slices.ContainsFunc(body.Body, func(s *ir.Stmt) bool { return within(s, syntax.Body.List[at-1]) && !declares(s, syntax.Body) }) {
			at--
		}
		first := slices.IndexFunc(body.Body, func(s *ir.Stmt) bool { return s.Source.Pos() >= syntax.Body.List[at].Pos() })
		before := body.Body[:first]
		if ir.Any(before, func(s *ir.Stmt) bool { return s.Target == body }) {
			return iteration.Refuse(read.Pos, "some turns of the loop take no row")
		}
		rest := &ir.Stmt{Op: ir.Block, Pos: body.Pos, Source: body.Source}
		b.copier.Stmts[body] = rest
		rest.Body = b.copier.List(body.Body[first:])
		b.Source.At, b.Body = syntax.Body.List[at], slices.Concat([]*ir.Stmt{rest}, b.copier.List(slices.Concat(post, head, before)))
		b.Pos = b.Source.At.Pos()
	}
	return nil
}

// declares reports whether s only sets up a variable of the body, such as the target of a decoder, from constants.
func declares(s *ir.Stmt, body *ast.BlockStmt) bool {
	local := func(v *ir.Var) bool {
		return v.Object == nil || v.Object.Pos() > body.Pos() && v.Object.Pos() < body.End()
	}
	return (s.Op == ir.Copy || s.Op == ir.New || s.Op == ir.Literal || s.IsBuiltin("make")) && local(s.Dst[0]) &&
		!slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool { return v.Object != nil })
}

func (b *builder) cutCounted(syntax *ast.ForStmt) *iteration.Refusal {
	loop := b.Loop.Stmt
	head, body, post := b.parts()
	count, ok := analysis.CountToCall(b.Program.Graph(b.Loop.Func), loop)
	if !ok || len(post) != 2 || count.Test != len(head)-1 {
		return &iteration.Refusal{Reason: "it neither takes a row from a reader in every turn, nor ranges, nor counts to a fixed limit"}
	}
	if limit, _ := ir.IntOf(count.Limit); count.Tok == token.LEQ && limit == math.MaxInt64 {
		return &iteration.Refusal{Reason: "its counter can never pass its limit"}
	}
	object := count.Var.Object
	if count.Step != 1 || !types.Identical(count.Var.Typ, intType) || object == nil || object.Pos() < syntax.Pos() {
		return &iteration.Refusal{Reason: "its counter is not an int of its own that goes up by one"}
	}
	b.Pos = syntax.Body.Lbrace
	b.Source = iteration.Source{
		Kind: iteration.Counted, At: syntax.Cond, Inclusive: count.Tok == token.LEQ, Counter: object,
		Index: b.copier.Var(count.Var), Text: b.Program.Script.NameOf(object),
	}
	limit := count.Limit
	if v, ok := limit.(*ir.Var); ok {
		limit = b.copier.Var(v)
	}
	b.Source.Stmt = b.row(ir.RowOpen, nil, limit)
	b.Body = slices.Concat([]*ir.Stmt{b.row(ir.RowOrdinal, b.Source.Index)}, b.copier.List(head[:count.Test]),
		[]*ir.Stmt{b.Source.Stmt}, b.copier.List([]*ir.Stmt{body}))
	return nil
}

func (b *builder) row(op ir.RowOp, dst *ir.Var, args ...ir.Value) *ir.Stmt {
	return b.Loop.Stmt.DeriveRow(op, dst, args...)
}

func (b *builder) refs(v ir.Value) []pointsto.Ref {
	var refs []pointsto.Ref
	for _, f := range b.Loop.Frames {
		refs = append(refs, b.a.Points.Ref(f, v))
	}
	return refs
}

func (b *builder) cutRange(syntax *ast.RangeStmt) *iteration.Refusal {
	loop, source := b.Loop.Stmt, &b.Source
	g := b.Program.Graph(b.Loop.Func)
	over := loop.Args[0]
	b.Pos = syntax.Pos()
	source.At, source.Text = syntax.Body, cmp.Or(b.Program.Script.RangedOver(syntax.Pos()), b.Program.Script.Spell(syntax.X), "what the library goes through")
	for _, e := range []ast.Expr{syntax.Key, syntax.Value} {
		if _, simple := e.(*ast.Ident); e != nil && !simple {
			return iteration.Refuse(e.Pos(), "it assigns each row to an expression")
		}
	}
	if b.Program.SharesLoopVariables(syntax.Pos()) && ir.Any(loop.Body, func(s *ir.Stmt) bool { return s.Op == ir.Store && s.Source == ast.Node(syntax) }) {
		return &iteration.Refusal{Reason: "all its turns share a variable that is captured, as go.mod asks for a Go before 1.22"}
	}
	input := func(name string, t types.Type, from []pointsto.Ref) *ir.Var {
		v := &ir.Var{Name: name, Typ: t}
		b.Inputs[v] = &iteration.Input{From: from}
		return v
	}
	index := &ir.Var{Typ: intType}
	var items, limit ir.Value
	var setup []*ir.Stmt
	switch t := b.info().TypeOf(syntax.X); {
	case ir.IsSlice(t) || types.Identical(types.Default(t), intType):
		source.Kind, index, items = iteration.Elements, b.copier.Var(loop.Dst[0]), over
		if v, ok := over.(*ir.Var); ok {
			source.Items = input("items", v.Typ, b.refs(v))
			b.copier.Vars[v], items = source.Items, source.Items
		}
		if !ir.IsSlice(t) {
			source.Kind, limit = iteration.Integers, items
		}
	case ir.IsMap(t) && !ir.Holds(loop.Dst[0].Typ, ir.IsFloat) && !ir.Holds(loop.Dst[0].Typ, types.IsInterface):
		source.Kind, source.Table = iteration.Keys, input("table", t, b.refs(over))
		setup = []*ir.Stmt{loop.Derive(ir.Lookup, b.copier.Var(loop.Dst[1]), source.Table, b.copier.Var(loop.Dst[0]))}
	case g.Def(over) != nil && g.Def(over).Node == ast.Node(syntax.X) && library.RoleOf(g.Def(over)) == library.Sequence:
		source.Kind = iteration.Sequence
	default:
		return iteration.Refuse(syntax.X.Pos(), "%s is %s", source.Text, undivided(t))
	}
	if items == nil {
		first := b.copier.Var(loop.Dst[0])
		source.Items = input("items", types.NewSlice(first.Typ), nil)
		load := loop.Derive(ir.Load, first)
		load.Place = &ir.Place{Kind: ir.Elem, Root: source.Items, Index: index, Typ: first.Typ}
		items, setup = source.Items, slices.Insert(setup, 0, load)
		b.Seeds = append(b.Seeds, pointsto.Input{Var: first, From: b.refs(loop.Dst[0])})
	}
	ordinal := b.row(ir.RowOrdinal, index)
	if limit == nil {
		size := loop.Derive(ir.Builtin, &ir.Var{Name: "count", Typ: intType}, items)
		size.Name = "len"
		limit, ordinal.Args, setup = size.Dst[0], []ir.Value{items}, append(setup, size)
	}
	source.Index, source.Stmt = index, b.row(ir.RowOpen, nil, limit)
	b.Body = slices.Concat([]*ir.Stmt{ordinal}, setup, []*ir.Stmt{source.Stmt}, b.copier.List(loop.Body))
	return b.checkCollected(over)
}

// undivided says what a range statement's operand is, and why its turns cannot be shared out.
func undivided(t types.Type) string {
	switch t.Underlying().(type) {
	case *types.Chan:
		return "a channel, whose values cannot be taken ahead"
	case *types.Signature:
		return "an iterator that cannot be run ahead"
	case *types.Map:
		return "a map whose keys hold floats or interfaces, so that not all can be looked up again"
	case *types.Array, *types.Pointer:
		return "an array, and only slices are divided"
	}
	if ir.IsString(t) {
		return "a string, whose characters are not divided"
	}
	return "an integer of another type than int"
}

// checkCollected makes sure that collecting a map's keys or an iterator's values beforehand cannot be seen.
func (b *builder) checkCollected(over ir.Value) *iteration.Refusal {
	if b.Source.Kind != iteration.Keys && b.Source.Kind != iteration.Sequence {
		return nil
	}
	points := b.a.Points
	for _, ref := range b.refs(over) {
		locs := points.PointsTo(ref)
		if b.Source.Kind == iteration.Sequence {
			locs = points.Reach(locs)
		}
		for _, f := range b.Loop.Frames {
			for s := range ir.All(b.Loop.Stmt.Body) {
				e := points.Effects(pointsto.Site{Frame: f, Stmt: s})
				// A range may skip the entries that are added while it runs, but it must skip those deleted.
				if (s.Op != ir.Update || b.Source.Kind == iteration.Sequence) && points.Overlaps(pointsto.Accesses(locs), e.Writes) {
					b.object(iteration.Refuse(s.Pos, "the loop changes %s, which it ranges over", b.Source.Text))
				}
			}
		}
	}
	return nil
}
