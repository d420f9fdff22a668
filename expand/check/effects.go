package check

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// effectsHappenOnce proves that, for a row which is not declined, the stage has each effect that the turn has, once,
// and no other.
func (c *checker) effectsHappenOnce() {
	for _, s := range c.model.Stmts {
		if c.partOf[s] != c.open && c.lasts(c.model, s) && (s.Origin == nil || !c.turn.Has(s.Origin) || !c.isEffect(c.turn, s.Origin)) {
			fail("%s is not something that the turn does", s)
		}
	}
	for _, e := range c.turn.Stmts {
		if e.Op == ir.Decline && c.possible(c.when[e]) {
			fail("prepare goes on where the turn has %s", e)
		} else if !c.isEffect(c.turn, e) {
			continue
		}
		// An effect may be divided into steps, as a print is into formatting and a write.
		steps := slices.DeleteFunc(slices.Clone(c.copies[e]), func(s *ir.Stmt) bool { return !c.isEffect(c.model, s) && !alike(s, e) })
		if !c.covers(steps, e) && c.possible(c.when[e]) && !c.unread(e) {
			fail("%s is lost, though its row is not declined", e)
		}
		steps = slices.DeleteFunc(steps, func(s *ir.Stmt) bool { return !c.isEffect(c.model, s) })
		lasts := func(s *ir.Stmt) bool { return c.lasts(c.model, s) && !s.IsRow(ir.RowFormat) }
		for i, s := range steps {
			// Several runs of a print's operands may each be formatted.
			apart := func(t *ir.Stmt) bool {
				return s.IsRow(ir.RowFormat) && len(s.Args) > 1 && !slices.ContainsFunc(s.Args[1:], func(v ir.Value) bool { return slices.Contains(t.Args, v) })
			}
			if slices.ContainsFunc(steps[:i], func(t *ir.Stmt) bool { return alike(s, t) && !apart(t) || lasts(s) && lasts(t) }) {
				fail("%s is done twice", e)
			}
			c.runsWith(s, e)
		}
	}
}

// alike reports whether two statements apply the same operation, whatever their operands.
func alike(s, t *ir.Stmt) bool {
	_, named := s.Callee.(*ir.FuncRef)
	return s.Op == t.Op && s.Tok == t.Tok && s.Name == t.Name && s.RowOp == t.RowOp && s.Method == t.Method && (!named || ir.Same(s.Callee, t.Callee))
}

// covers reports whether some steps of the model, between them, do all that the turn's effect e does.
func (c *checker) covers(steps []*ir.Stmt, e *ir.Stmt) bool {
	// The turn has the paths that are declined too, so e may seem to write more there than it does in the model.
	// Opaque code has other objects in each analysis.
	writes := slices.DeleteFunc(c.shared(c.turn, c.turn.effects(e).Writes), func(a pointsto.Access) bool { return a.Loc.Object.IsOpaque() })
	return slices.ContainsFunc(steps, func(s *ir.Stmt) bool {
		switch own := c.shared(c.model, c.model.effects(s).Writes); {
		case !slices.Equal(c.assigned(s), c.assigned(e)) || c.model.leaves(s) != c.turn.leaves(e):
			return false
		case alike(s, e) && (e.Op == ir.Call || len(own) == 0):
			return true
		case library.RoleOf(e) == library.Fprint && s.Method != nil && s.Method.Name() == library.Write:
			return true // That is all that it does to its writer, though it seems to reach any file that this holds.
		case c.turn.acts(e):
			return c.model.acts(s)
		default:
			return len(writes) == 0 || c.model.points.Overlaps(writes, own)
		}
	})
}

// unread reports whether e only copies to a variable that the script sets again before it reads it, provided that the
// loop is not left in the middle of the turn.
func (c *checker) unread(e *ir.Stmt) bool {
	if e.Op != ir.Copy || slices.ContainsFunc(c.model.Stmts, func(s *ir.Stmt) bool { return c.model.leaves(s) && !s.Exits }) ||
		len(c.turn.Uses[e.Dst[0]]) > 0 {
		return false
	}
	script := c.facts.Graph(c.it.Loop.Func)
	for v := range script.Uses {
		if v.Object == c.it.Inputs[e.Dst[0]].Object && script.LiveAt(c.it.Turn.Start, v) {
			return false
		}
	}
	return true
}

// runsWith proves that the step s runs for the same rows as the effect e, and as often.
func (c *checker) runsWith(s, e *ir.Stmt) {
	if library.RoleOf(s) == library.AddRow { // One call stands for all the turns of the innermost loop.
		e = c.turn.LoopOf(e)
	}
	for in, of := c.model.LoopOf(s), c.turn.LoopOf(e); c.partOf[s] != c.open && (in != nil || of != nil); in, of = c.model.LoopOf(in), c.turn.LoopOf(of) {
		if in == nil || in.Origin != of {
			fail("%s has moved into or out of an inner loop", s)
		}
	}
	missed, extra := c.unless(c.when[e], c.when[s]), c.unless(c.when[s], c.when[e])
	switch {
	case c.possible(missed):
		fail("%s is skipped for some rows that the turn runs it for", s)
	case c.partOf[s].ahead():
		c.speculationIsHidden(s, extra)
	case c.possible(extra, c.not(c.unseenAfterExit(s))):
		fail("%s runs for some rows that the turn skips it for", s)
	}
}

// unseenAfterExit returns the rows on which the turn ends the program, if nothing could then see what s has done.
func (c *checker) unseenAfterExit(s *ir.Stmt) formula {
	deferred := &c.facts.Deferred
	if c.model.leaves(s) || c.model.acts(s) || deferred.Recovers || c.model.points.Conflict(deferred, c.model.effects(s)) {
		return never
	}
	return c.exited
}

// speculationIsHidden proves that nothing sees what s writes to the row's own memory on the extra rows, which the turn
// skips it for. Either the turn has not allocated that memory either, or it neither reads it later nor commits it.
func (c *checker) speculationIsHidden(s *ir.Stmt, extra formula) {
	if !c.possible(extra) {
		return
	}
	x := c.model
	for _, w := range x.effects(s).Writes {
		written := []pointsto.Access{w}
		for _, t := range x.Stmts {
			sees := t.Origin != nil && c.turn.Before(s.Origin, t.Origin) && x.points.Overlaps(written, x.effects(t).Reads) || !c.partOf[t].ahead() && c.lasts(x, t) &&
				slices.ContainsFunc(t.Uses(), func(v *ir.Var) bool { return x.points.Overlaps(written, x.reach(v)) })
			if sees && c.possible(extra, c.inTurn(x.maker(w)), c.inTurn(t)) {
				fail("%s is prepared for rows that the turn skips it for, and %s sees that", s, t)
			}
		}
	}
}

// inTurn returns the rows for which the turn runs the origin of a statement of the model.
func (c *checker) inTurn(s *ir.Stmt) formula {
	if s.Origin == nil {
		return always
	}
	return c.when[s.Origin]
}

// conflictsKeepOrder proves that two statements of one row, whose order matters, run in the turn's order.
// Different commits have no such pair, and nothing that runs ahead has one with another row's commit.
func (c *checker) conflictsKeepOrder() {
	for _, effect := range c.model.Stmts {
		if effect.Origin == nil || !c.isEffect(c.model, effect) {
			continue
		}
		for _, other := range c.model.Stmts {
			if other.Origin != nil && other.Origin != effect.Origin && c.conflict(effect, other) && c.overlapOf(effect, other) != noRows {
				c.keepsOrder(effect, other)
				c.keepsOrder(other, effect)
			}
		}
	}
}

// keepsOrder proves that s runs before t, if the turn may run it before t.
func (c *checker) keepsOrder(s, t *ir.Stmt) {
	from, to := s.Origin, t.Origin
	straight := c.turn.Before(from, to) && c.possible(c.when[from], c.when[to])
	first, second := c.partOf[s], c.partOf[t]
	if first == second {
		if straight && !c.model.Before(s, t) {
			fail("%s has overtaken %s", t, s)
		}
		return
	}
	loop := c.turn.LoopOf(from)
	for loop != nil && !c.turn.Inside(to, loop) {
		loop = c.turn.LoopOf(loop)
	}
	// In an inner loop, s of one turn precedes t of the next.
	if earlier := second == c.open || second == c.prepare && first != c.open; earlier && (straight || loop != nil && c.turn.Reaches(from, to, nil)) {
		fail("%s has overtaken %s", t, s)
	}
}

// conflict reports whether the order of two statements of the model may matter.
func (c *checker) conflict(s, t *ir.Stmt) bool {
	x := c.model
	assigns := func(s, t *ir.Stmt) bool {
		return slices.ContainsFunc(s.Defs(), func(v *ir.Var) bool {
			return c.it.Inputs[v] != nil && (slices.Contains(x.Uses[v], t) || slices.Contains(x.Defs[v], t))
		})
	}
	return x.acts(s) && x.acts(t) || assigns(s, t) || assigns(t, s) || x.points.Conflict(x.effects(s), x.effects(t))
}

// An overlap says for which pairs of rows two accesses may touch the same element. Points-to cannot tell elements apart.
type overlap int

const (
	anyRows overlap = iota
	sameRow
	noRows // open has tested that their slices have no element in common
)

func (c *checker) overlapOf(s, t *ir.Stmt) overlap {
	if !c.atElement(s) || !c.atElement(t) {
		return anyRows
	}
	a, b := s.Place.Root, t.Place.Root
	tested := func(mayCoincide bool) bool {
		return slices.ContainsFunc(c.it.Disjoint, func(p iteration.Pair) bool {
			x, y := ir.Value(p.A), ir.Value(p.B)
			return p.MayCoincide == mayCoincide && (x == a && y == b || x == b && y == a)
		})
	}
	switch {
	case tested(false):
		return noRows
	case (a == b || tested(true)) && c.atRowIndex(s) && c.atRowIndex(t):
		return sameRow
	}
	return anyRows
}

// atElement reports whether s loads or stores an element of a slice that is the same for every row.
func (c *checker) atElement(s *ir.Stmt) bool {
	return (s.Op == ir.Load || s.Op == ir.Store) && s.Place.Kind == ir.Elem && c.fixed(s.Place.Root)
}

// atRowIndex reports whether that element has the row's index.
func (c *checker) atRowIndex(s *ir.Stmt) bool {
	if !c.atElement(s) {
		return false
	}
	def := c.model.Def(c.source(s.Place.Index))
	return def != nil && def.IsRow(ir.RowOrdinal)
}

// fixed reports whether an operand of the model is the same for every row.
func (c *checker) fixed(value ir.Value) bool {
	v, _ := value.(*ir.Var)
	return !slices.ContainsFunc(c.model.Defs[v], func(def *ir.Stmt) bool { return c.partOf[def] != c.open })
}
