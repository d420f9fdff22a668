package partition

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A row that is logged, or written to a file of rejects, can be declined. That is free while such rows are rare, but each
// stops the commit. So the loop is also divided with its complaints left in, and that stage is taken unless the good rows
// would pay for it. Its ordered piece then has entries for the bad rows alone, and the other pieces run as before:
//
//	if err != nil { log.Print(err); continue }        prepare:  if err != nil { ordered.add().err = err; continue }
//	sums[name] += v                                             keyed.add(name).v = v

// withComplaints returns the stage that commits the complaints which e declines, if that is no worse, and otherwise e's own.
func (e *expander) withComplaints() *stage.Stage {
	c := e.Complaining()
	if c == nil {
		return e.stage
	}
	other := expand(c)
	good := map[token.Pos]bool{}
	for _, s := range e.Graph.Stmts {
		good[s.Pos] = s.Op != ir.Decline || good[s.Pos]
	}
	if parallelState(other.stage) < parallelState(e.stage) || joinsWrites(e.stage) && !joinsWrites(other.stage) ||
		other.copies(good) > e.copies(good) || other.stage.Unbounded && !e.stage.Unbounded {
		return e.stage
	}
	// Bad rows do not decide whether a stage pays.
	other.stage.ParallelCost, other.stage.OrderedCost, e.Loop.Iteration = e.stage.ParallelCost, e.stage.OrderedCost, c
	return other.stage
}

// parallelState counts the state that a stage keeps off the script's goroutine, but for integer sums, which cost that next to nothing.
func parallelState(st *stage.Stage) (n int) {
	for _, p := range st.Pieces {
		switch p.Kind {
		case stage.Ordered, stage.Tail:
		case stage.Reduce:
			for _, r := range p.Reductions {
				if r.Operation != stage.Arithmetic && r.Operation != stage.Write {
					n++
				}
			}
		default:
			n += max(len(p.State), 1)
		}
	}
	return n
}

func joinsWrites(st *stage.Stage) bool {
	return slices.ContainsFunc(st.Pieces, func(p *stage.Piece) bool {
		return p.Joined != nil || slices.ContainsFunc(p.Reductions, func(r *stage.Reduction) bool { return r.Operation == stage.Write })
	})
}

// copies counts the statements, at some positions, that allocate what a view could have stood for.
func (e *expander) copies(at map[token.Pos]bool) (n int) {
	for _, s := range e.Graph.Stmts {
		role := library.RoleOf(s)
		decodes := s.IsRow(ir.RowDecode, ir.RowUnmarshal) && s.Decode&ir.DecodeViews == 0
		if at[s.Pos] && e.reportOf(s).Stmt == nil && (s.IsBuiltin(ir.Clone) || s.IsRow(ir.RowRecord) || role == library.Split || role == library.Fields || decodes) {
			n++
		}
	}
	return n
}

// reportOf returns the outermost branch around s that prepare decides and that has a complaint. Its Stmt is nil if there is none.
func (e *expander) reportOf(s *ir.Stmt) (report iteration.Region) {
	if len(e.Complaints) == 0 {
		return report
	}
	for ; e.Graph.Parent[s] != nil; s = e.Graph.Parent[s] {
		branch := iteration.Region{Stmt: e.Graph.Parent[s], Else: e.Graph.InElse(s)}
		if branch.Stmt.Op == ir.If && !e.committed(branch.Stmt) && slices.ContainsFunc(listOf(branch), e.complains) {
			report = branch
		}
	}
	return report
}

func (e *expander) complains(s *ir.Stmt) bool { return e.Complaints[s.Origin] }

func listOf(branch iteration.Region) []*ir.Stmt {
	if branch.Else {
		return branch.Stmt.Else
	}
	return branch.Stmt.Body
}

// reportsOf returns an ordered piece as a case for each of its reports, if it has nothing else and they tell each other
// nothing. Otherwise it returns the piece itself, whose entry may be one that every row adds.
func (e *expander) reportsOf(p *piece) []*piece {
	var sets ir.Sets[*ir.Stmt]
	e.joinByFlow(p.stmts, &sets, func(v *ir.Var) bool { return !e.Outer(v) })
	var cases []*piece
	for rest := p.stmts; len(rest) > 0; {
		report := e.reportOf(rest[0])
		inside := func(s *ir.Stmt) bool { return e.reportOf(s) == report }
		if report.Stmt == nil || slices.ContainsFunc(p.stmts, func(s *ir.Stmt) bool { return e.reportOf(sets.Find(s)) != e.reportOf(s) }) {
			return []*piece{p}
		}
		c := e.newPiece(slices.DeleteFunc(slices.Clone(rest), func(s *ir.Stmt) bool { return !inside(s) }))
		c.Piece, cases, rest = p.Piece, append(cases, c), slices.DeleteFunc(slices.Clone(rest), inside)
	}
	p.Reports = true
	return cases
}

// splitAgain gives a report its own copy of the row's record, or of a string that was split, so that good rows need only a view.
func (e *expander) splitAgain() {
	if len(e.Complaints) == 0 {
		return
	}
	before := map[*ir.Stmt][]*ir.Stmt{}
	reads := func(use *ir.Stmt) bool { return use.Op == ir.Load || use.Op == ir.Range || use.IsBuiltin("len") }
	for _, s := range e.Graph.Stmts {
		role := library.RoleOf(s)
		splits := (role == library.Split || role == library.Fields) && !slices.ContainsFunc(s.Args, func(v ir.Value) bool { return !e.isSettled(v) })
		if !s.IsRow(ir.RowRecord) && !splits || e.Stmts[s] != iteration.Row || e.Graph.Def(s.Dst[0]) != s || e.Outer(s.Dst[0]) ||
			e.Graph.LoopOf(s) != nil || e.reportOf(s).Stmt != nil || e.viewable(s) {
			continue
		}
		v := s.Dst[0]
		uses := e.Graph.Uses[v]
		// The copy is as good as the original if nothing else changes that, nor sees it after the report.
		if slices.ContainsFunc(uses, func(use *ir.Stmt) bool {
			report := e.reportOf(use)
			return report.Stmt == nil && !reads(use) || report.Stmt != nil && (e.Graph.LoopOf(report.Stmt) != nil ||
				slices.ContainsFunc(uses, func(later *ir.Stmt) bool { return e.reportOf(later) != report && e.Graph.Reaches(use, later, nil) }))
		}) {
			continue
		}
		copies := map[iteration.Region]*ir.Stmt{}
		for _, use := range uses {
			report := e.reportOf(use)
			if report.Stmt == nil {
				continue
			} else if copies[report] == nil {
				first := listOf(report)[0]
				copies[report] = s.Shallow()
				copies[report].Dst[0], before[first] = &ir.Var{Name: v.Name, Typ: v.Typ}, append(before[first], copies[report])
			}
			use.Substitute(v, copies[report].Dst[0])
		}
	}
	if len(before) > 0 {
		e.Body = ir.Precede(e.Body, before)
		e.Analyze()
		e.Bind()
	}
}

// outruns reports whether p may go on past a row whose report returns, as one does that fails to write a reject.
// It has nothing more to do for that row, it is sure to end, and what it changes is never looked at again.
func (e *expander) outruns(p *piece, stop *ir.Stmt) bool {
	report := e.reportOf(stop)
	return stop.Op == ir.Return && report.Stmt != nil && !e.Resumes && !slices.ContainsFunc(e.stmtsOf(p), func(s *ir.Stmt) bool {
		return e.Graph.Reaches(listOf(report)[0], s, nil) || e.Effects(s).World || e.Code().Bound(s).Ending == analysis.Unproved ||
			e.Program.SeenAfterReturn(e.Loop.Sites(), stop.Pos, e.Shared(e.Effects(s).Writes))
	})
}
