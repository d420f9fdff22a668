// Package partition takes a loop's iteration, and gives its stage: what opens it, what prepare does ahead on every core,
// and the pieces of its commit. For example,
//
//	name, cell, _ = strings.Cut(text, ";")      prepare:  name, cell, _ = strings.Cut(text, ";")
//	v, _ = strconv.ParseFloat(cell, 64)                   v, _ = strconv.ParseFloat(cell, 64)
//	sums[name] += v                                       keyed.add(name).v = v; reduced.add()
//	n++                                         keyed:    slot.sums += row.v
//	                                            reduced:  partial.n++
package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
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
	guards map[*ir.Stmt]iteration.Guards
	step   *ir.Stmt // of the stage's counter
}

// Expand returns the stage for an iteration, which it uses up.
// It may be that of the iteration's other form, which then takes its place in the loop.
func Expand(c *iteration.Iteration) *stage.Stage {
	e := expand(c)
	if c.Complaining == nil {
		return e.stage
	}
	return e.withComplaints()
}

func expand(c *iteration.Iteration) *expander {
	e := &expander{Iteration: c, stage: &stage.Stage{Iteration: c}, safe: map[*ir.Stmt]bool{}, guards: map[*ir.Stmt]iteration.Guards{}}
	for _, s := range c.Foreseen {
		e.safe[s] = true
	}
	e.mergeFixed()
	e.nestConjunctions()
	e.straightenSearches()
	e.splitAgain()
	e.numberRows()
	e.keepProducts()
	e.sinkValues()
	e.divide()
	for e.sinkLoops() {
		e.keepProducts()
		e.sinkValues()
		e.divide()
	}
	e.findGuards()
	e.measure()
	e.findLag()
	e.findSlab()
	e.weigh()
	e.insertGuards()
	e.insertChecks()
	e.borrowDecodes()
	e.takeViews()
	e.concatenateKeys()
	e.ownViews()
	write := e.joinableWrite()
	e.project()
	e.findProbes()
	e.joinWrites(write)
	e.findDetached()
	e.fuse()
	return e
}

// regraph follows a change that keeps all binding times.
func (e *expander) regraph() { e.Graph = ir.NewGraph(e.Body) }

// insert puts the statements that before holds for each statement in front of it. Those with no time yet are prepared.
func (e *expander) insert(before map[*ir.Stmt][]*ir.Stmt) {
	for _, list := range before {
		for _, s := range list {
			if _, timed := e.Stmts[s]; !timed {
				e.Prepares(s)
			}
		}
	}
	e.Body = ir.Precede(e.Body, before)
	e.regraph()
}

func (e *expander) committed(s *ir.Stmt) bool { return e.Stmts[s] == iteration.State }

// measure notes what scheduling and the runtime need to know about the stage as a whole.
func (e *expander) measure() {
	st := e.stage
	var reads []pointsto.Access
	varying := e.varying()
	rounds := slices.ContainsFunc(e.Graph.Stmts, func(s *ir.Stmt) bool { return e.Stmts[s] == iteration.Row && e.repeated(s, varying) })
	for _, s := range e.Graph.Stmts {
		switch {
		case s == e.Source.Stmt && e.Source.Kind == iteration.Reader:
			st.ParallelCost += library.CostOf(e.Source.Role)
		case s.Op == ir.Decline && !slices.Contains(st.Declines, s.Pos):
			st.Declines = append(st.Declines, s.Pos)
		case e.Stmts[s] == iteration.Row:
			if varying[s] || !rounds || e.Graph.LoopOf(s) != nil && !e.repeated(s, varying) {
				st.ParallelCost += e.Cost(s)
			}
			reads = append(reads, e.Shared(e.Effects(s).Reads)...)
		}
	}
	for _, p := range e.pieces {
		e.findCauses(p)
		for _, s := range p.stmts {
			if p.Kind == stage.Ordered || p.tail[s] && p.relay == nil && !e.Speculated(s) {
				st.OrderedCost += e.Cost(s)
			} else {
				st.ParallelCost += e.Cost(s)
			}
		}
	}
	st.Loops = analysis.Stretches(e.Points.Frames)
	st.Isolated = !st.Unbounded && e.Source.Kind == iteration.Reader && e.Isolated(reads)
	e.findFusion()
}

// varying returns the statements whose work may differ from row to row.
func (e *expander) varying() map[*ir.Stmt]bool {
	varying := map[*ir.Stmt]bool{}
	for changed := true; changed; {
		changed = false
		for _, s := range e.Graph.Stmts {
			depends := func(v *ir.Var) bool {
				return slices.ContainsFunc(e.Graph.Defs[v], func(def *ir.Stmt) bool { return varying[def] })
			}
			fills := func(w *ir.Stmt) bool { return varying[w] && e.Points.Overlaps(e.Effects(w).Writes, e.Effects(s).Reads) }
			if !varying[s] && e.Stmts[s] == iteration.Row && (s.Op == ir.Row || varying[e.Graph.Parent[s]] ||
				slices.ContainsFunc(s.Uses(), depends) || len(e.Effects(s).Reads) > 0 && slices.ContainsFunc(e.Graph.Stmts, fills)) {
				varying[s], changed = true, true
			}
		}
	}
	return varying
}

// repeated reports whether s is the same for every row, in an inner loop that the commit goes through again. That is the
// mark of rounds over one set of data, as in gradient descent. Preparing a round gains little, and holds a value for each
// turn of the inner loop until the round is committed. So it does not count as work that leaves the ordered thread, and
// nor does what sets such a loop up.
func (e *expander) repeated(s *ir.Stmt, varying map[*ir.Stmt]bool) bool {
	for loop := e.Graph.LoopOf(s); loop != nil && !varying[s]; loop = e.Graph.LoopOf(loop) {
		if ir.Any(loop.Body, e.committed) {
			return true
		}
	}
	return false
}
