package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file finds the slices that can be distributed: one stage, or a ReadAll, makes the rows, later stages share them, and
// they stay on the ranks that made them. The slice keeps its type, and only what reaches an element is rewritten:
//
//	points := make([][]float64, n)          points := distributed.Make[[][]float64](n)
//	points = append(points, p)              points = distributed.Append(points, p)
//	first := points[0]                      first := (*distributed.At(points, 0))
//	for _, p := range points[:k] {          for _, p := range distributed.Local(points[:k]) {
//
// These are the ways in which the script could tell, and what prevents each:
//
//   - The array is not there. So points-to must find that nothing touches it but loads, and the stores or the append of the
//     loop that fills it. A library may be given a row, but not the slice.
//   - A stage hands back copies of rows. So no row changes, at any depth, outside that loop, and their addresses are not compared.
//     Within it, the script reaches a row through the slice, which brings the row to rank 0 for good, or through a second result of
//     prepare, and then the runtime finds that the two share memory and keeps neither abroad.
//   - Appending to one of two copies would show whether they share an array. So there is no copy until the last append.
//   - An index becomes a call, and Go orders calls differently. So no later call in the statement may disturb it.

type site = pointsto.Site

// A candidate is a slice that might be distributed.
type candidate struct {
	*stage.Program
	facts  *analysis.Facts
	name   string
	row    types.Type
	makers []site       // one make, append or ReadAll, in all its frames
	filler *stage.Stage // nil for a ReadAll
	fill   *stage.Fill

	array, deep []pointsto.Access // deep has the array too
	accesses    []site            // that name an element
}

// distributeSlices decides on each candidate that some stage would share.
func distributeSlices(p *stage.Program) {
	for _, c := range candidates(p) {
		for _, m := range c.makers {
			locs := c.facts.Points.PointsTo(c.facts.Points.Ref(m.Frame, m.Stmt.Dst[0]))
			c.array, c.deep = append(c.array, pointsto.Accesses(locs)...), append(c.deep, pointsto.Accesses(c.facts.Points.Reach(locs))...)
		}
		i := slices.IndexFunc(p.Stages, func(st *stage.Stage) bool { return st != c.filler && len(c.sharedBy(st)) > 0 })
		if i < 0 {
			continue
		}
		home := p.Stages[i]
		if c.filler != nil {
			home = c.filler
		}
		if obstacle := c.obstacle(); obstacle != "" {
			say(home, "rank 0 holds all of "+c.name+": "+obstacle)
		} else {
			say(home, "each rank keeps the part of "+c.name+" that it makes")
			c.distribute(home)
		}
	}
}

func candidates(p *stage.Program) (found []*candidate) {
	facts := p.Facts.Facts
	add := func(name string, makers []site, filler *stage.Stage, fill *stage.Fill) {
		if len(makers) > 0 && facts.Unsafe == nil {
			found = append(found, &candidate{Program: p, facts: facts, name: name, row: ir.ElemOf(makers[0].Stmt.Dst[0].Typ), makers: makers, filler: filler, fill: fill})
		}
	}
	for _, all := range p.Facts.ReadAlls {
		makers := slices.DeleteFunc(slices.Clone(facts.Calling(library.ReadAll)), func(s site) bool {
			return s.Stmt.Node != ast.Node(all.Call) || len(s.Stmt.Dst) == 0 || !ir.IsSlice(s.Stmt.Dst[0].Typ)
		})
		add("the records", makers, nil, nil)
	}
	for _, st := range p.Stages {
		for _, piece := range st.Pieces {
			if st.Travel == nil {
				break
			} else if fill := scattered(piece); fill != nil {
				add(st.Iteration.SpellValue(fill.Target), makersOf(st.Iteration, fill.Target), st, fill)
			}
			for _, r := range piece.Reductions {
				if piece.Kind == stage.Reduce && r.Operation == stage.Concatenate {
					add(r.Label, appendsTo(st.Iteration, r.Target), st, &stage.Fill{Piece: piece, Reduction: r})
				}
			}
		}
	}
	return found
}

// scattered returns the fill of a piece whose commit only stores one field of its entry at the index in another, or nil.
func scattered(p *stage.Piece) *stage.Fill {
	if p.Kind != stage.Scatter {
		return nil
	}
	fields := map[ir.Value]*types.Var{}
	for i, s := range p.Commit.Body {
		switch place := s.Place; {
		case s.Op == ir.Load && place.Root == ir.Value(p.Row) && len(place.Path) == 1:
			fields[s.Dst[0]] = place.Path[0].Field
		case s.Op == ir.Store && i == len(p.Commit.Body)-1 && place.Kind == ir.Elem && len(place.Path) == 0:
			target, _ := place.Root.(*ir.Var)
			index, value := fields[place.Index], fields[s.Args[0]]
			if target != nil && index != nil && value != nil && isInt(index.Type()) && types.Identical(value.Type(), ir.ElemOf(target.Typ)) {
				return &stage.Fill{Piece: p, Target: target, Index: index, Value: value}
			}
		default:
			return nil
		}
	}
	return nil
}

func isInt(t types.Type) bool { return types.Identical(t, types.Typ[types.Int]) }

// makersOf returns the make([]T, n) that a stage's slice always comes from, or nil.
func makersOf(c *iteration.Iteration, slice *ir.Var) (makers []site) {
	for _, l := range c.PointsTo(slice) {
		made := l.Object.Site
		if made.Stmt == nil || !made.Stmt.IsBuiltin("make") || len(made.Stmt.Args) != 1 || !isInt(made.Stmt.Args[0].Type()) ||
			makers != nil && made.Stmt != makers[0].Stmt {
			return nil
		}
		makers = append(makers, made)
	}
	return makers
}

// appendsTo returns the one statement of a loop that appends a single row to a whole variable and puts the result back, or nil.
func appendsTo(c *iteration.Iteration, target *ir.Place) (makers []site) {
	root, _ := target.Root.(*ir.Var)
	if root == nil || root.Object == nil || len(target.Path) > 0 || target.Kind == ir.Elem || (target.Kind == ir.Deref) != root.Cell ||
		!root.Global && c.Inputs[root] == nil {
		return nil
	}
	flow := c.Program.Graph(c.Loop.Func)
	for s := range ir.All(c.Loop.Stmt.Body) {
		if !s.IsBuiltin("append") || variableOf(flow, s.Args[0]) != root.Object {
			continue
		}
		// The runtime's function could not infer its types from a row that has to be converted.
		uses, args := flow.Uses[s.Dst[0]], s.Node.(*ast.CallExpr).Args
		if len(args) != 2 || !types.Identical(c.Program.Package(c.Loop.Func.Package).Info.TypeOf(args[1]), ir.ElemOf(target.Typ)) {
			return nil
		}
		if makers != nil || len(s.Args) != 2 || s.Spread || s.Dst[0].Object != nil || len(uses) != 1 || assigned(uses[0]) != root.Object {
			return nil
		}
		for _, loop := range c.Loop.Sites() {
			makers = append(makers, site{Frame: loop.Frame, Stmt: s})
		}
	}
	return makers
}

// variableOf returns the script's variable that an operand is, or has just been loaded from, or nil.
func variableOf(flow *ir.Graph, v ir.Value) *types.Var {
	register, _ := v.(*ir.Var)
	if register != nil && register.Object != nil {
		return register.Object
	} else if def := flow.Def(v); def != nil && def.Op == ir.Load {
		return wholeCell(def.Place)
	}
	return nil
}

// assigned returns the script's variable to which s gives its operand, or nil.
func assigned(s *ir.Stmt) *types.Var {
	switch {
	case s.Op == ir.Copy, s.Op == ir.New && s.Dst[0].Cell:
		return s.Dst[0].Object
	case s.Op == ir.Store:
		return wholeCell(s.Place)
	}
	return nil
}

func wholeCell(p *ir.Place) *types.Var {
	if root, _ := p.Root.(*ir.Var); root != nil && root.Cell && len(p.Path) == 0 {
		return root.Object
	}
	return nil
}

// isAt reports whether an operand may be the slice.
func (c *candidate) isAt(frame *pointsto.Frame, v ir.Value) bool {
	return v != nil && ir.IsSlice(v.Type()) && types.IdenticalIgnoreTags(ir.ElemOf(v.Type()), c.row) &&
		c.facts.Points.Overlaps(c.array, frame.Pointees(v))
}

// isIn is isAt for a stage's code. Nothing is known of a register that expansion has added.
func (c *candidate) isIn(st *stage.Stage, v ir.Value) bool {
	if !ir.IsSlice(v.Type()) || !types.IdenticalIgnoreTags(ir.ElemOf(v.Type()), c.row) {
		return false
	}
	locs := st.Iteration.PointsTo(v)
	return len(locs) == 0 || st.Iteration.Points.Overlaps(c.array, pointsto.Accesses(locs))
}

func (c *candidate) sharedBy(st *stage.Stage) []*ir.Var {
	if st.Travel == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(st.Travel.Shared), func(v *ir.Var) bool { return !c.isIn(st, v) })
}

func (c *candidate) where(s site) string { return c.at(c.facts.Points.Pos(s)) }

func (c *candidate) at(pos token.Pos) string {
	at := c.facts.Script.Place(pos)
	return fmt.Sprintf("%s:%d", at.Filename, at.Line)
}

func (c *candidate) filling(s site) bool {
	return c.filler != nil && slices.ContainsFunc(c.filler.Iteration.Loop.Sites(), func(loop site) bool { return c.facts.During(s, loop) })
}

// obstacle says why the slice must be real, or returns "".
func (c *candidate) obstacle() string {
	if !isNumbersAndText(c.row, map[types.Type]bool{}) || sizeOf(c.row) == 0 {
		return "its rows hold more than numbers, strings and slices of those"
	}
	for _, m := range c.makers {
		if m.Frame.Func.Generic || !c.facts.Editable(m) || !c.appends() && c.facts.Recurs(m) {
			return "it is made again and again, or by generic code, at " + c.where(m)
		}
	}
	for _, s := range c.facts.Touching(c.array) {
		if s.Stmt.Op != ir.Load && s.Stmt.Op != ir.Store && !slices.Contains(c.makers, s) {
			return "it is needed as a real slice at " + c.where(s)
		}
	}
	for _, s := range c.facts.Writers(c.deep) {
		if !slices.Contains(c.makers, s) && !c.filling(s) {
			return "a row may be changed at " + c.where(s)
		}
	}
	for s := range c.facts.Points.Sites() {
		if problem := c.problem(s); problem != "" {
			return problem + " at " + c.where(s)
		}
	}
	for _, st := range c.Stages {
		if !c.suits(st) {
			return "the loop at " + c.at(st.Iteration.Loop.Stmt.Pos) + " needs more of it than each turn's own row, on the ranks"
		}
	}
	return ""
}

func (c *candidate) appends() bool { return c.fill != nil && c.fill.Reduction != nil }

func sizeOf(t types.Type) int64 { return types.SizesFor("gc", "amd64").Sizeof(t) }

func isNumbersAndText(t types.Type, seen map[types.Type]bool) bool {
	if t = types.Unalias(t); seen[t] || isSimple(t, false) {
		return true
	}
	seen[t] = true
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array, *types.Slice:
		return !slices.ContainsFunc(analysis.PartsOf(t), func(part types.Type) bool { return !isNumbersAndText(part, seen) })
	}
	return false
}

// problem says what is wrong with one statement of the script, or returns "". It notes those that name an element.
func (c *candidate) problem(at site) string {
	s, points := at.Stmt, c.facts.Points
	if s.Op == ir.Addr && points.Overlaps(c.deep, at.Frame.Pointees(s.Dst[0])) {
		if usage := c.facts.UsageOf(s.Dst[0].Typ); usage.Compared || usage.Inspected {
			return "the script could tell a row from a copy by the address that is taken"
		}
	}
	if s.Op == ir.Convert && ir.IsSlice(s.Args[0].Type()) && !ir.IsSlice(s.Dst[0].Typ) && !types.IsInterface(s.Dst[0].Typ) &&
		points.Overlaps(c.deep, at.Frame.Pointees(s.Args[0])) {
		return "it, or a row, is converted"
	}
	if c.appends() && c.copiesEarly(at) {
		return "it is copied or cut before its last append,"
	}
	if s.Place == nil || s.Place.Kind != ir.Elem || !c.isAt(at.Frame, s.Place.Root) {
		return ""
	}
	c.accesses = append(c.accesses, at)
	ranged := rangeOf(c.facts, at) != nil
	switch {
	case at.Frame.Func.Generic || len(c.operands(at)) == 0 || !types.Identical(ir.ElemOf(s.Place.Root.Type()), c.row) || !isInt(s.Place.Index.Type()):
		return "it is indexed in a way that cannot be rewritten"
	case ranged && c.filling(at):
		return "it is ranged over while it is filled,"
	case !ranged && slices.ContainsFunc(c.operands(at), func(n ast.Node) bool { return c.isDisturbed(at, n.(*ast.IndexExpr)) }):
		return "it is indexed before a call that could tell,"
	case c.isPassedOver(at):
		return "rank 0 passes over it again and again"
	}
	return ""
}

// rangeOf returns the range statement whose element s loads, or nil.
func rangeOf(facts *analysis.Facts, s site) *ir.Stmt {
	if loop := facts.Graph(s.Frame.Func).Def(s.Stmt.Place.Index); loop != nil && loop.Op == ir.Range && loop.Args[0] == s.Stmt.Place.Root {
		return loop
	}
	return nil
}

// operands returns the text that an access may stand for: its range statement, or some indexes. There is none if it cannot be edited.
func (c *candidate) operands(at site) (found []ast.Node) {
	s := at.Stmt
	pkg, file := c.facts.Script.FileOf(s.Pos)
	if pkg == nil || !pkg.Own || file.Added || s.Source == nil {
		return nil
	} else if loop := rangeOf(c.facts, at); loop != nil {
		return []ast.Node{loop.Node}
	}
	variable := variableOf(c.facts.Graph(at.Frame.Func), s.Place.Root)
	ast.Inspect(s.Source, func(n ast.Node) bool {
		if e, ok := n.(*ast.IndexExpr); ok && pkg.Info.Types[e.X].IsValue() && types.Identical(pkg.Info.TypeOf(e.X), s.Place.Root.Type()) {
			if id, named := ast.Unparen(e.X).(*ast.Ident); !named || variable == nil || id.Name == variable.Name() {
				found = append(found, e)
			}
		}
		_, nested := n.(*ast.BlockStmt)
		return !nested
	})
	return found
}

// isDisturbed reports whether a later call could change the operands of an index, or be seen to run before it panics.
// One whose operands can be repeated still panics where it did.
func (c *candidate) isDisturbed(at site, e *ast.IndexExpr) bool {
	var reads, writes []pointsto.Access
	for _, s := range c.facts.In(at.Frame).Statement(at.Stmt) {
		switch other := (site{Frame: at.Frame, Stmt: s}); {
		case s.Node == nil:
		case e.Pos() <= s.Node.Pos() && s.Node.End() < e.End():
			reads = append(reads, c.facts.Points.Own(other).Reads...)
		case s.Op == ir.Call && s.Node.Pos() >= e.End() && !c.facts.Silent(other) && !canRepeat(e):
			return true
		case s.Op == ir.Call && s.Node.Pos() >= e.End():
			writes = append(writes, c.facts.Points.Effects(other).Writes...)
		}
	}
	return c.facts.Points.Overlaps(reads, writes)
}

// copiesEarly reports whether a statement makes another reference to the array while rows may yet be appended.
func (c *candidate) copiesEarly(at site) bool {
	s, flow := at.Stmt, c.facts.Graph(at.Frame.Func)
	variable := variableOf(c.facts.Graph(c.makers[0].Frame.Func), c.makers[0].Stmt.Args[0])
	if s.IsBuiltin("len") || s == c.makers[0].Stmt || !slices.ContainsFunc(s.Args, func(v ir.Value) bool { return c.isAt(at.Frame, v) }) {
		return false
	}
	if def := flow.Def(s.Args[0]); def != nil && assigned(s) == variable && (def == c.makers[0].Stmt || analysis.MakesEmpty(def)) && def.Dst[0].Object == nil {
		return false
	}
	return slices.ContainsFunc(c.makers, func(m site) bool {
		grown := m.Frame.Pointees(m.Stmt.Dst[0])
		return c.facts.Points.MayFollow(m, at) && slices.ContainsFunc(s.Args, func(v ir.Value) bool {
			return v != nil && c.facts.Points.Overlaps(grown, at.Frame.Pointees(v))
		})
	})
}

// isPassedOver reports whether an access is in a loop over the whole slice that has no stage, and runs more than once.
func (c *candidate) isPassedOver(at site) bool {
	for loop := range c.facts.LoopsAround(at) {
		if slices.ContainsFunc(c.Stages, func(st *stage.Stage) bool { return st.Iteration.Loop.Stmt == loop.Stmt }) {
			return false
		}
		flow := c.facts.Graph(loop.Frame.Func)
		var limit ir.Value
		if count, ok := analysis.CountOf(flow, loop.Stmt); ok {
			limit = count.Limit
		} else if loop.Stmt.Op == ir.Range {
			limit = loop.Stmt.Args[0]
		}
		def := flow.Def(limit)
		for ; def != nil && (def.Op == ir.Copy || def.IsBuiltin("len")) && def.Args[0] != limit; def = flow.Def(limit) {
			limit = def.Args[0]
		}
		if cut := def != nil && def.Op == ir.Slice && def.Args[2] != nil; !cut && c.isAt(loop.Frame, limit) && c.facts.Recurs(loop) {
			return true
		}
	}
	return false
}

// suits reports whether a stage's code reaches the elements only in ways that have a distributed form.
func (c *candidate) suits(st *stage.Stage) bool {
	reaches := func(s *ir.Stmt) bool {
		return s.Place != nil && s.Place.Kind == ir.Elem && c.isIn(st, s.Place.Root) || s.Op == ir.Closure && c.isCaptured(st, s)
	}
	others := slices.Clone(st.Weigh)
	for _, p := range st.Pieces {
		if p.Commit != nil && (st != c.filler || p != c.fill.Piece || c.appends()) {
			others = slices.Concat(others, p.Cases, []*ir.Stmt{p.Commit})
		}
	}
	for _, test := range slices.Concat(st.Iteration.Settled, st.Iteration.Cancels) {
		others = append(others, test.Stmts...)
	}
	for _, probe := range st.Probes {
		others = append(others, slices.Concat(probe.Keys...)...)
	}
	isCopied := func(h *stage.Helper) bool {
		return slices.ContainsFunc(c.accesses, func(s site) bool {
			outer, inner := h.Original.Syntax, s.Stmt.Pos
			return outer.Pos() <= inner && inner < outer.End()
		})
	}
	inOpen := func(s *ir.Stmt) bool { return reaches(s) && (s.Op == ir.Closure || !slices.Contains(st.Open, s)) }
	if ir.Any(others, reaches) || ir.Any(st.Open, inOpen) || slices.ContainsFunc(st.Helpers, isCopied) {
		return false
	}
	own := c.sharedBy(st)
	if st == c.filler {
		// Its rows are not there to be read yet.
		if slices.ContainsFunc(own, func(v *ir.Var) bool { return v != c.fill.Target }) || !c.appends() && !onlyProbed(st, c.fill.Target) {
			return false
		}
		own = []*ir.Var{c.fill.Target}
	}
	isSent := func(v *ir.Var) bool { return !slices.Contains(own, v) && c.isIn(st, v) }
	return !ir.Any(st.Prepare.Body, func(s *ir.Stmt) bool {
		return reaches(s) && (s.Op == ir.Closure || !slices.ContainsFunc(own, func(v *ir.Var) bool { return ir.Value(v) == s.Place.Root }))
	}) && (st.Travel == nil || !slices.ContainsFunc(st.Travel.Copied, isSent))
}

// isCaptured reports whether a function literal in a stage could find the slice.
func (c *candidate) isCaptured(st *stage.Stage, closure *ir.Stmt) bool {
	roots := closure.Uses()
	for s := range ir.All(closure.Func.Body) {
		roots = append(roots, slices.DeleteFunc(s.Uses(), func(v *ir.Var) bool { return !v.Global })...)
	}
	return slices.ContainsFunc(roots, func(v *ir.Var) bool {
		reach := st.Iteration.Reach(v)
		return len(reach) == 0 && st.Iteration.Points.HoldsReference(v.Typ) || st.Iteration.Points.Overlaps(c.array, reach)
	})
}

// onlyProbed reports whether prepare does no more with a slice than to see that it has an element.
func onlyProbed(st *stage.Stage, slice *ir.Var) bool {
	used := map[*ir.Var]bool{}
	for s := range ir.All(st.Prepare.Body) {
		for _, v := range s.Uses() {
			used[v] = true
		}
	}
	return !ir.Any(st.Prepare.Body, func(s *ir.Stmt) bool {
		return slices.Contains(s.Uses(), slice) && !s.IsRow(ir.RowOrdinal) && (s.Op != ir.Addr || len(s.Place.Path) > 0 || used[s.Dst[0]])
	})
}

// distribute writes the decision into the stages. One of them carries what [Rewrite] needs.
func (c *candidate) distribute(home *stage.Stage) {
	for _, st := range c.Stages {
		for _, s := range st.Open {
			if s.Place != nil && s.Place.Kind == ir.Elem && c.isIn(st, s.Place.Root) {
				st.Fetched = append(st.Fetched, s.Place.Root)
			}
		}
		if items := st.Iteration.Source.Items; slices.Contains(c.sharedBy(st), items) && c.isLast(st) {
			st.Travel.Spent = items
		}
	}
	if c.filler != nil {
		t := c.filler.Travel
		isTarget := func(v *ir.Var) bool { return v == c.fill.Target }
		t.Fills = append(t.Fills, c.fill)
		t.Copied, t.Shared = slices.DeleteFunc(t.Copied, isTarget), slices.DeleteFunc(t.Shared, isTarget)
	}
	d := &stage.Distributed{Size: sizeOf(c.row), Appends: c.appends(), Maker: c.mention(c.makers[0].Stmt.Node), Others: map[string]map[string]bool{}}
	var own []ast.Expr
	for _, s := range c.accesses {
		for _, n := range c.operands(s) {
			own = append(own, operandOf(n))
		}
	}
	for _, e := range own {
		decl, name := declarationOf(c.facts.Script, e.Pos())
		if d.Others[name] == nil {
			d.Others[name] = map[string]bool{}
		}
		for n := range ast.Preorder(decl) {
			if operand := operandOf(n); operand != nil {
				d.Others[name][types.ExprString(operand)] = true
			}
		}
	}
	for _, e := range own {
		_, name := declarationOf(c.facts.Script, e.Pos())
		delete(d.Others[name], types.ExprString(e))
	}
	home.Travel.Distributed = append(home.Travel.Distributed, d)
}

// isLast reports whether a range over the slice is all that reads it, from when that begins.
func (c *candidate) isLast(st *stage.Stage) bool {
	loop := st.Iteration.Loop
	others := slices.DeleteFunc(slices.Clone(c.accesses), func(s site) bool { return rangeOf(c.facts, s) == loop.Stmt })
	return c.facts.Once(loop.Sites()) && !c.facts.AnyFollows(others, loop.Sites()) && !slices.ContainsFunc(others, c.facts.Points.Unordered)
}

func (c *candidate) mention(n ast.Node) stage.Mention {
	_, name := declarationOf(c.facts.Script, n.Pos())
	return stage.Mention{Declaration: name, Line: c.facts.Script.Place(n.(*ast.CallExpr).Rparen).Line, Text: makerText(n.(*ast.CallExpr))}
}
