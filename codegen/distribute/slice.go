package distribute

import (
	"go/ast"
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
//	first := points[pick()]                 first := (*distributed.At(points, pick()))
//	for _, p := range points[:k] {          for _, p := range distributed.Local(points[:k]) {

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

func (c *candidate) appends() bool { return c.fill != nil && c.fill.Reduction != nil }

func (c *candidate) rowSize() int64 { return c.facts.Script.Sizes.Sizeof(c.row) }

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
	d := &stage.Distributed{Size: c.rowSize(), Appends: c.appends(), Maker: c.mention(c.makers[0].Stmt.Node), Others: map[string]map[string]bool{}}
	spellings := c.spellings()
	for _, own := range spellings {
		if d.Others[own.name] == nil {
			d.Others[own.name] = map[string]bool{}
		}
		for n := range ast.Preorder(own.decl) {
			if operand := operandOf(n); operand != nil {
				d.Others[own.name][types.ExprString(operand)] = true
			}
		}
	}
	for _, own := range spellings {
		delete(d.Others[own.name], own.text)
	}
	home.Travel.Distributed = append(home.Travel.Distributed, d)
}

// A spelling is how a declaration writes the slice where it takes an element.
type spelling struct {
	decl       ast.Decl
	name, text string // of the declaration, and of the operand
}

func (c *candidate) spellings() (all []spelling) {
	for _, s := range c.accesses {
		for _, n := range c.operands(s) {
			decl, name := declarationOf(c.facts.Script, n.Pos())
			if own := (spelling{decl, name, types.ExprString(operandOf(n))}); !slices.Contains(all, own) {
				all = append(all, own)
			}
		}
	}
	return all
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
