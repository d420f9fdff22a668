// Package reassociate lets float sums be reduced for each chunk, at the price of their last digits.
//
// A loop's terms go into an accumulator that does not round, and the total is rounded once after the loop. The script's own
// loop does the same for the rows that it runs. So the result is the same whatever the workers, chunks and timing.
package reassociate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Sum is a float, or a slice of floats, that a stage's ordered commit only adds to.
type Sum struct {
	loop   *iteration.Loop
	target ast.Expr // a variable, or a field reached from one
	dense  bool
	terms  []term
}

// A term is one statement that adds to a sum.
type term struct {
	syntax   *ast.AssignStmt
	index    ast.Expr // nil unless the sum is dense
	value    ast.Expr
	negative bool
	stmts    []*ir.Stmt // the load of the old value if it is not a register, the addition, and the assignment
}

// Find returns the sums that keep the stages' commits in order, and that could be reduced instead.
func Find(p *iteration.Program, stages []*stage.Stage) []*Sum {
	var found []*Sum
	for _, st := range stages {
		loop := st.Iteration.Loop
		var sums []*Sum
		for s := range ir.All(loop.Stmt.Body) {
			t, target := termOf(p, loop, s)
			if target == nil {
				continue
			}
			i := slices.IndexFunc(sums, func(sum *Sum) bool { return types.ExprString(sum.target) == types.ExprString(target) })
			if i < 0 {
				i, sums = len(sums), append(sums, &Sum{loop: loop, target: target, dense: t.index != nil})
			}
			sums[i].terms = append(sums[i].terms, t)
		}
		found = append(found, slices.DeleteFunc(sums, func(sum *Sum) bool { return !sum.ordered(st) || !sum.unseen(p, st.Iteration.Watched) })...)
	}
	return found
}

// termOf returns what the assignment s adds, and to what; or a nil target.
func termOf(p *iteration.Program, loop *iteration.Loop, s *ir.Stmt) (t term, target ast.Expr) {
	g, info := p.Graph(loop.Func), p.Package(loop.Func.Package).Info
	t.syntax, _ = s.Source.(*ast.AssignStmt)
	if t.syntax == nil || len(t.syntax.Lhs) != 1 || s.Op != ir.Copy && s.Op != ir.Store || s.Args[0].Type() != types.Typ[types.Float64] {
		return t, nil
	}
	add := g.Def(s.Args[0])
	if add == nil || add.Op != ir.Binary || add.Tok != token.ADD && add.Tok != token.SUB || add.Source != s.Source {
		return t, nil
	}
	target, t.value, t.negative, t.stmts = t.syntax.Lhs[0], t.syntax.Rhs[0], add.Tok == token.SUB, []*ir.Stmt{add, s}
	if s.Op == ir.Store {
		t.stmts = []*ir.Stmt{g.Def(add.Args[0]), add, s}
	}
	if t.syntax.Tok == token.ASSIGN {
		whole, _ := t.value.(*ast.BinaryExpr)
		if whole == nil || types.ExprString(whole.X) != types.ExprString(target) {
			return t, nil
		}
		t.value = whole.Y
	} else if t.syntax.Tok == token.DEFINE {
		return t, nil
	}
	// Each element takes hundreds of bytes in every partial, so only a slice that each row runs along is worth it.
	if element, ok := target.(*ast.IndexExpr); ok {
		index, _ := element.Index.(*ast.Ident)
		inner := g.LoopOf(s)
		if index == nil || inner == loop.Stmt || info.TypeOf(index) != types.Typ[types.Int] || !ir.IsSlice(info.TypeOf(element.X)) ||
			info.Uses[index].Parent() != info.Scopes[inner.Node] {
			return t, nil
		}
		target, t.index = element.X, index
	}
	root := rootOf(target)
	if root == nil || t.stmts[0] == nil || script.Holds(loop.Stmt.Node, info.Uses[root].Pos()) {
		return t, nil
	}
	switch p.Script.Path(t.syntax)[1].(type) {
	case *ast.BlockStmt, *ast.CaseClause:
		return t, target
	}
	return t, nil
}

func rootOf(e ast.Expr) *ast.Ident {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return rootOf(selector.X)
	}
	id, _ := e.(*ast.Ident)
	return id
}

// ordered reports whether a stage adds to the sum in its ordered commit.
func (sum *Sum) ordered(st *stage.Stage) bool {
	adds := func(s *ir.Stmt) bool {
		return slices.ContainsFunc(sum.terms, func(t term) bool { return s.Source == t.syntax })
	}
	return slices.ContainsFunc(st.Pieces, func(p *stage.Piece) bool { return p.Kind == stage.Ordered && ir.Any(p.Commit.Body, adds) })
}

// unseen reports whether nothing can see the sum, or change what its name means, until the statement after the loop.
func (sum *Sum) unseen(p *iteration.Program, watched bool) bool {
	loop, g := sum.loop, p.Graph(sum.loop.Func)
	assign := sum.terms[0].stmts[len(sum.terms[0].stmts)-1]
	inMemory := len(assign.Defs()) == 0
	if loop.Func.HasGoto || inMemory && watched || !g.Reaches(loop.Stmt, g.After(loop.Stmt), nil) {
		return false
	}
	root := p.Package(loop.Func.Package).Info.Uses[rootOf(sum.target)]
	isRoot := func(v *ir.Var) bool { return v.Object == root }
	var own, path, others pointsto.Effects
	for s := range ir.All(loop.Stmt.Body) {
		effects := &others
		if slices.ContainsFunc(sum.terms, func(t term) bool { return slices.Contains(t.stmts, s) }) {
			effects = &own
		} else if slices.ContainsFunc(sum.terms, func(t term) bool { return s.Source == t.syntax && s.Pos < t.syntax.TokPos }) {
			effects = &path
		}
		for _, frame := range loop.Frames {
			effects.Add(p.Points.Effects(pointsto.Site{Frame: frame, Stmt: s}))
		}
		otherField := s.Place != nil && assign.Place != nil && len(s.Place.Path) > 0 && s.Place.Kind == ir.Local && assign.Place.Kind == ir.Local &&
			s.Place.Path[0].Field != assign.Place.Path[0].Field
		switch {
		case s.Op == ir.Return && inMemory, s.Op == ir.Break && !g.Inside(s.Target, loop.Stmt):
			return false
		case effects == &own && s.Op == ir.Binary && s.Args[0] == s.Args[1]:
			return false
		case effects == &own || otherField:
		case slices.ContainsFunc(s.Defs(), isRoot), !inMemory && slices.ContainsFunc(s.Uses(), isRoot):
			return false
		}
	}
	return !inMemory || !p.Points.Conflict(&own, &others) && !p.Points.Conflict(&path, &others) && !others.Syncs && !p.Spawns()
}

// Advice returns a note on each sum for a user who has not asked for reassociation.
func Advice(p *iteration.Program, sums []*Sum) []plan.Note {
	return notes(p, sums, "%s is added to in the rows' order; -reassociate would reduce it for each chunk, and change its last digits")
}

func notes(p *iteration.Program, sums []*Sum, format string) []plan.Note {
	var notes []plan.Note
	for _, sum := range sums {
		notes = append(notes, plan.Note{Pos: p.Script.Fset.Position(sum.terms[0].syntax.Pos()), Text: fmt.Sprintf(format, p.Script.Spell(sum.target))})
	}
	return notes
}

// Rewrite returns the program with an accumulator for each sum, and a note on each.
func Rewrite(p *iteration.Program, sums []*Sum) (*script.Program, []plan.Note, error) {
	e := p.Script.Edit()
	for _, sum := range sums {
		statement, target := sum.loop.Stmt.Node, types.ExprString(sum.target)
		if labelled, ok := p.Script.Path(statement)[1].(*ast.LabeledStmt); ok {
			statement = labelled
		}
		name := e.Fresh(p.Package(sum.loop.Func.Package), stage.Identifier(target)+"Exact")
		e.Insert(statement.Pos(), fmt.Sprintf("%s := &%s.Sums{}\n", name, e.Import(statement.Pos(), library.Runtime+"number")))
		for _, t := range sum.terms {
			head, tail, index := "", ")", "0"
			if sum.dense {
				index = types.ExprString(t.index)
			}
			if store := t.stmts[len(t.stmts)-1]; len(store.Defs()) == 0 {
				head = "_ = " + types.ExprString(t.syntax.Lhs[0]) + "; " // It panics where the script would.
			}
			if head += p.Script.Directive(t.syntax.Pos()) + name + ".Add(" + index + ", "; t.negative {
				head, tail = head+"-(", "))"
			}
			e.Replace(t.syntax.Pos(), t.value.Pos(), head)
			e.Insert(t.value.End(), tail)
		}
		if sum.dense {
			e.Insert(statement.End(), fmt.Sprintf("\nif %s.Used() {\n%[1]s.AddTo(%s)\n}", name, target))
		} else {
			e.Insert(statement.End(), fmt.Sprintf("\nif %s.Used() {\n%s = %[1]s.Plus(%[2]s)\n}", name, target))
		}
	}
	next, err := e.Apply()
	return next, notes(p, sums, "%s is reassociated: its terms are added without rounding, and the total is rounded once"), err
}
