package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// numberRows frees the users of a row number from the counter that holds it. Every row steps that once, so the runtime
// knows its value at any row of a segment as soon as the segment is committed. The counter is then a reduction, and does
// not tie a key's state, or a record, to the order of the rows.
//
//	line++                                  line++
//	if v > most { most, at = v, line }      if v > most { most, at = v, row number }
func (e *expander) numberRows() {
	// The counter's piece runs ahead of the ordered one, which must therefore go on to the end of each segment.
	if e.Program.Cluster || slices.ContainsFunc(e.Graph.Stmts, e.mayStop) {
		return
	}
	for _, v := range e.InputVars() {
		if step := e.Graph.Def(v); step != nil && e.countsRows(step) && e.holdsBack(step) {
			e.number(step)
			return
		}
	}
}

// usesOf returns the other statements that use a counter, or the sum that steps it.
func (e *expander) usesOf(step *ir.Stmt) []*ir.Stmt {
	sum := e.Graph.Def(step.Args[0])
	return slices.DeleteFunc(slices.Clone(e.Graph.Stmts), func(s *ir.Stmt) bool {
		return s == step || s == sum || !slices.Contains(s.Uses(), step.Dst[0]) && !slices.Contains(s.Uses(), sum.Dst[0])
	})
}

// countsRows reports whether s adds a constant to a variable, once for each row that is not declined.
func (e *expander) countsRows(s *ir.Stmt) bool {
	g := e.Graph
	if n := analysis.StepOf(g, s); n == 0 || int64(int32(n)) != n || !ir.Is(s.Dst[0].Typ, types.IsInteger) || g.LoopOf(s) != nil ||
		e.Speculated(s) || g.Reaches(g.Entry, g.Exit, s) || !e.onlyAfter(g.Def(s.Args[0]), s) {
		return false
	}
	return !slices.ContainsFunc(e.usesOf(s), func(use *ir.Stmt) bool { return use.Op == ir.Closure || g.Before(s, use) && !g.Dominates(s, use) })
}

// holdsBack reports whether a counter is in one piece with a map, a complaint, or what may be a record.
func (e *expander) holdsBack(step *ir.Stmt) bool {
	uses := e.usesOf(step)
	return slices.ContainsFunc(e.components(), func(stmts []*ir.Stmt) bool {
		return slices.Contains(stmts, step) && slices.ContainsFunc(stmts, func(s *ir.Stmt) bool {
			return s.Op == ir.Update || e.complains(s) || comparesOrder(s) && !slices.Contains(uses, s) &&
				slices.ContainsFunc(s.Args, func(v ir.Value) bool { return e.TimeOf(v) == iteration.Row })
		})
	})
}

func (e *expander) number(step *ir.Stmt) {
	counter, sum := step.Dst[0], step.Args[0].(*ir.Var)
	row := step.DeriveRow(ir.RowPosition, &ir.Var{Name: "position", Typ: intType})
	before := map[*ir.Stmt][]*ir.Stmt{e.Body[0]: {row}}
	for _, use := range e.usesOf(step) {
		at := use // Outside any test of state, so that it is never in a tail, which runs too late to ask.
		for outer := use; outer != nil; outer = e.Graph.Parent[outer] {
			if e.committed(outer) {
				at = outer
			}
		}
		for _, v := range []*ir.Var{counter, sum} {
			if !slices.Contains(use.Uses(), v) {
				continue
			}
			number := use.DeriveRow(ir.RowNumber, &ir.Var{Name: counter.Name, Typ: counter.Typ}, row.Dst[0])
			if v == sum || e.Graph.Before(step, use) {
				number.Number = 1
			}
			use.Substitute(v, number.Dst[0])
			before[at], e.Sunk[number] = append(before[at], number), true
		}
	}
	e.stage.Counter, e.step = &stage.Counter{Var: counter, Step: int(analysis.StepOf(e.Graph, step))}, step
	e.Body = ir.Precede(e.Body, before)
	e.Analyze()
	e.Bind()
}

func isNumber(s *ir.Stmt) bool { return s.IsRow(ir.RowNumber) }

// counts reports whether p steps the counter by which rows are numbered.
func (e *expander) counts(p *piece) bool { return slices.Contains(p.stmts, e.step) }
