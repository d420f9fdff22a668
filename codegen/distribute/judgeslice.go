package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file judges a candidate. These are the ways in which the script could tell a distributed slice from a real one, and what prevents each:
//
//   - The array is not there. So points-to must find that nothing touches it but loads, and the stores or the append of the
//     loop that fills it. A library may be given a row, but not the slice.
//   - A stage hands back copies of rows. So no row changes, at any depth, outside that loop, and their addresses are not compared.
//     Within it, the script reaches a row through the slice, which brings the row to rank 0 for good, or through a second result of
//     prepare, and then the runtime finds that the two share memory and keeps neither abroad.
//   - Appending to one of two copies would show whether they share an array. So there is no copy until the last append.
//   - An index becomes a call, and Go orders calls differently. So nothing else in the statement may show that; see evalorder.go.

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
	if !isNumbersAndText(c.row, map[types.Type]bool{}) || c.rowSize() == 0 {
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
	if problem := c.misordered(); problem != "" {
		return problem
	}
	for _, st := range c.Stages {
		if !c.suits(st) {
			return "the loop at " + c.at(st.Iteration.Loop.Stmt.Pos) + " needs more of it than each turn's own row, on the ranks"
		}
	}
	return ""
}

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
	switch {
	case at.Frame.Func.Generic || len(c.operands(at)) == 0 || !types.Identical(ir.ElemOf(s.Place.Root.Type()), c.row) || !isInt(s.Place.Index.Type()):
		return "it is indexed in a way that cannot be rewritten"
	case rangeOf(c.facts, at) != nil && c.filling(at):
		return "it is ranged over while it is filled,"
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
