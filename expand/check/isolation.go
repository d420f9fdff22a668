package check

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// aheadIsHarmless proves that open and prepare act on nothing outside, and write only their own memory: what open
// allocates, and what is allocated for the row. Only prepare may decline a row by a panic.
func (c *checker) aheadIsHarmless() {
	x := c.model
	for _, s := range x.Stmts {
		p, role := c.partOf[s], library.RoleOf(s)
		if s.IsRow(ir.RowFormat) {
			role = library.RoleOf(&ir.Stmt{Op: ir.Call, Callee: s.Callee})
		}
		foreign := func(w pointsto.Access) bool {
			return x.maker(w) == nil || (c.partOf[x.maker(w)] == c.open) != (p == c.open)
		}
		switch e := x.effects(s); {
		case p != c.prepare && (role == library.EncodeAhead || role.Declines()):
			fail("%s declines its row by a panic, but is not in prepare", s)
		case !p.ahead():
		case x.leaves(s) || x.acts(s) || e.Caller:
			fail("%s runs ahead, but acts outside its row", s)
		case len(c.assigned(s)) > 0 || slices.ContainsFunc(e.Writes, foreign):
			fail("%s runs ahead, but writes what is not its own", s)
		}
	}
}

// aheadReadsNoState proves that what open and prepare read stays as it is while the loop runs. It could be changed by
// a commit, by the script's own loop on a declined row, or by a goroutine that either of those lets run.
func (c *checker) aheadReadsNoState() {
	x := c.model
	beside := c.facts.Beside(c.it.Loop.Sites())
	readers := slices.DeleteFunc(slices.Concat(c.open.stmts, c.prepare.stmts), func(s *ir.Stmt) bool { return len(x.effects(s).Reads) == 0 })
	unseen := func(in *code, w *ir.Stmt) {
		writes := c.shared(in, in.effects(w).Writes)
		if beside != nil && in.acts(w) {
			writes = append(writes, beside.Writes...)
		}
		for _, s := range readers {
			if x.points.Overlaps(c.shared(x, x.effects(s).Reads), writes) && (in != x || c.overlapOf(s, w) == anyRows) {
				fail("%s runs ahead, but reads what %s changes", s, w)
			}
		}
		for _, v := range w.Defs() {
			for _, s := range x.Uses[v] {
				// A declined row has temporaries of its own.
				if c.partOf[s].ahead() && (in == x || c.it.Inputs[v] != nil) {
					fail("%s runs ahead, but uses what %s sets", s, w)
				}
			}
		}
	}
	for _, p := range c.commits {
		for _, w := range p.stmts {
			unseen(x, w)
		}
	}
	for _, w := range c.turn.Stmts {
		committed := slices.ContainsFunc(c.copies[w], func(s *ir.Stmt) bool { return c.isEffect(x, s) || alike(s, w) })
		if !committed && c.when[w] != never && c.turn.Reaches(w, c.turn.Exit, nil) {
			unseen(c.turn, w)
			c.staysInScript(w)
		}
	}
}

// staysInScript proves that a variable which a declined row assigns to is not one of which the stage has a fixed copy.
// The ordered commit runs in the script's loop, and a variable that another piece uses on its goroutine is lent to the stage for each commit.
func (c *checker) staysInScript(w *ir.Stmt) {
	for _, v := range c.assigned(w) {
		for _, s := range c.model.Uses[v] {
			if p := c.partOf[s]; p.Kind != stage.Ordered && p.Kind != stage.Tail && p.Kind != stage.Sieved && len(c.model.Defs[v]) == 0 {
				fail("%s runs on every core, but uses what %s sets", s, w)
			}
		}
	}
}

// piecesAreApart proves that the commits may run side by side, each as far ahead of the others as it likes.
func (c *checker) piecesAreApart() {
	x := c.model
	for i, p := range c.commits {
		kinds[p.Kind].sideBySide(c, p)
		for _, s := range p.stmts {
			// What follows an exit, or a panic in opaque code, must find the state of just that row.
			if len(c.commits) > 1 && (x.leaves(s) && !s.Exits && !c.returnsUnseen(s) || c.interrupts(s) || x.effects(s).Opaque.Stmt != nil && c.othersAreSeen(p)) {
				fail("%s may stop the loop while another piece is ahead", s)
			}
			if s.Mode != ir.Now && p.Kind != stage.Ordered {
				fail("%s is deferred outside the script's function", s)
			}
			for _, v := range s.Uses() {
				foreign := func(def *ir.Stmt) bool {
					q := c.partOf[def]
					return q != p && !q.ahead() && (q != c.frontOf(p) || !c.isField(v) && !slices.Contains(p.keys, v))
				}
				if j := slices.IndexFunc(x.Defs[v], foreign); j >= 0 {
					fail("%s and %s share a variable, but run side by side", s, x.Defs[v][j])
				}
			}
			for _, q := range c.commits[:i] {
				if j := slices.IndexFunc(q.stmts, func(t *ir.Stmt) bool { return c.conflict(s, t) }); j >= 0 {
					fail("%s and %s touch the same memory, but run side by side", s, q.stmts[j])
				}
			}
		}
	}
}

// returnsUnseen reports whether s returns, and nothing can then tell how far the other commits have gone.
func (c *checker) returnsUnseen(s *ir.Stmt) bool {
	x := c.model
	return s.Op == ir.Return && !c.othersAreSeen(c.partOf[s]) && !slices.ContainsFunc(x.Stmts, func(t *ir.Stmt) bool {
		return c.partOf[t] != c.partOf[s] && !c.partOf[t].ahead() &&
			(x.acts(t) || c.facts.SeenAfterReturn(c.it.Loop.Sites(), s.Pos, c.shared(x, x.effects(t).Writes)))
	})
}

// interrupts reports whether s may open the input for writing, at which the runtime ends the stage.
func (c *checker) interrupts(s *ir.Stmt) bool {
	return len(c.it.Source.Overwrites) > 0 && analysis.Within(pointsto.Site{Frame: c.model.points.Root, Stmt: s}, func(site pointsto.Site) bool {
		_, noted := library.Noted(site.Stmt)
		return noted
	})
}

// othersAreSeen reports whether deferred code may see what a commit other than p changes.
func (c *checker) othersAreSeen(p *part) bool {
	deferred := &c.facts.Deferred
	return deferred.Recovers || slices.ContainsFunc(c.model.Stmts, func(s *ir.Stmt) bool {
		return c.partOf[s] != p && !c.partOf[s].ahead() && c.model.points.Conflict(deferred, c.model.effects(s))
	})
}

// numbersAreKnown proves that the runtime can tell the counter at each row which asks for it: every row steps the counter
// once, by what the stage says, and nothing asks before its segment is committed, or after the next one is.
func (c *checker) numbersAreKnown() {
	x, counter := c.model, c.st.Counter
	for _, s := range x.Stmts {
		if !s.IsRow(ir.RowNumber) {
			continue
		}
		if p := c.partOf[s]; counter == nil || p.ahead() || p.Relayed || !slices.Contains([]stage.Kind{stage.Ordered, stage.Sieved, stage.Keyed}, p.Kind) {
			fail("%s asks for a row's number when that is not known", s)
		}
		step := x.Def(counter.Var)
		if step == nil || c.partOf[step].folds[step] == nil || x.LoopOf(step) != nil || c.possible(c.not(c.when[step]), c.not(c.exited)) {
			fail("%s asks for a counter that not every row steps once", s)
		}
		sum := x.Def(step.Args[0])
		if n, _ := ir.IntOf(sum.Args[1]); map[token.Token]int64{token.ADD: n, token.SUB: -n}[sum.Tok] != int64(counter.Step) {
			fail("%s asks for a counter that has another step", s)
		}
	}
}
