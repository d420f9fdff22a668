// Package partition divides a loop's iteration into prepare, which runs ahead on every core, and the pieces of its commit.
//
// Its interface is made of internal types: it is a part of the makeparallel command, not a library.
package partition

import (
	"cmp"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An expander turns one iteration into a stage. It rewrites the iteration as it goes.
type expander struct {
	*iteration.Iteration
	stage  *stage.Stage
	pieces []*piece
	safe   map[*ir.Stmt]bool // commit statements whose twins in prepare would have panicked first
	counts map[*ir.Stmt]bool // loops over the fields of a view
}

// Expand returns the stage for an iteration, which it uses up.
func Expand(c *iteration.Iteration) *stage.Stage {
	e := &expander{Iteration: c, stage: &stage.Stage{Iteration: c}, safe: map[*ir.Stmt]bool{}, counts: map[*ir.Stmt]bool{}}
	for _, s := range c.Foreseen {
		e.safe[s] = true
	}
	e.keepProducts()
	e.sinkValues()
	e.divide()
	for e.sinkLoops() {
		e.keepProducts()
		e.sinkValues()
		e.divide()
	}
	e.verify()
	e.measure()
	e.weigh()
	e.insertChecks()
	e.takeViews()
	e.ownViews()
	e.project()
	return e.stage
}

// regraph follows a change that keeps all binding times.
func (e *expander) regraph() { e.Graph = ir.NewGraph(e.Body) }

// insert puts the statements that before holds for each statement in front of it.
func (e *expander) insert(before map[*ir.Stmt][]*ir.Stmt) {
	e.Body = ir.Rewrite(e.Body, func(s *ir.Stmt) []*ir.Stmt { return append(before[s], s) })
	e.regraph()
}

func (e *expander) committed(s *ir.Stmt) bool { return e.Stmts[s] == iteration.State }

// measure notes what scheduling and the runtime need to know about the stage as a whole.
func (e *expander) measure() {
	st := e.stage
	var reads []pointsto.Access
	for _, s := range e.Graph.Stmts {
		switch {
		case s == e.Source.Stmt && e.Source.Kind == iteration.Reader:
			st.ParallelCost += library.CostOf(e.Source.Role)
		case s.Op == ir.Decline && !slices.Contains(st.Declines, s.Pos):
			st.Declines = append(st.Declines, s.Pos)
		case e.Stmts[s] == iteration.Row:
			st.ParallelCost += e.Cost(s)
			reads = append(reads, e.Shared(e.Effects(s).Reads)...)
			funcs, _ := e.Polled(s)
			for _, fn := range funcs {
				if !slices.Contains(st.Polled, fn) {
					st.Polled = append(st.Polled, fn)
				}
			}
			st.Unbounded = st.Unbounded || len(funcs) > 0 || e.polls(s)
		}
	}
	for _, p := range e.pieces {
		p.Cause = e.Why[slices.MaxFunc(p.stmts, func(s, t *ir.Stmt) int { return cmp.Compare(e.Cost(s), e.Cost(t)) })]
		if p.Why != nil && slices.ContainsFunc(p.stmts, func(s *ir.Stmt) bool { return e.Sunk[s] && e.Why[s] == p.Cause }) {
			p.Cause = p.Why // What was moved to the commit by choice is not the reason for it.
		}
		for _, s := range p.stmts {
			if p.Kind == stage.Ordered {
				st.OrderedCost += e.Cost(s)
			} else {
				st.ParallelCost += e.Cost(s)
			}
		}
	}
	st.Loops = e.Program.Stretches(e.Points.Frames)
	st.Isolated = !st.Unbounded && e.Source.Kind == iteration.Reader && e.Isolated(reads)
	e.findFusion()
}

// polls reports whether s is a loop in prepare that may have to be abandoned.
func (e *expander) polls(s *ir.Stmt) bool {
	return s.IsLoop() && !e.committed(s) && !e.counts[s] && e.OwnEnding(s) != iteration.Bounded
}

// verify checks what all else rests on: that nothing which runs ahead touches the script's state.
func (e *expander) verify() {
	for _, s := range e.Graph.Stmts {
		effects := e.Effects(s)
		state := func(v *ir.Var) bool { return e.TimeOf(v) == iteration.State }
		if !e.committed(s) && (effects.World || len(e.Shared(effects.Writes)) > 0 || e.Leaves(s) ||
			slices.ContainsFunc(s.Defs(), e.Outer) || slices.ContainsFunc(s.Uses(), state)) {
			panic("a statement that touches state is not in the commit")
		}
		if role := library.RoleOf(s); e.committed(s) && (role == library.EncodeAhead || role == library.FileAhead) {
			panic("a statement that declines by panicking is in the commit")
		}
	}
}
