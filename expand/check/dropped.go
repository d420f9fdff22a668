package check

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// The model commits every entry, but the runtime drops some. This file proves that those would have done nothing.

// neverStops proves that a piece which runs on the script's goroutine, out of step with the others, does not leave the loop.
// It may end the program, if that cannot lose the output of another piece.
func (c *checker) neverStops(p *part) {
	c.entriesAreClosed(p)
	outputs := func(s *ir.Stmt) bool { return c.model.effects(s).World } // Then it conflicts with any other that has some.
	for _, s := range p.stmts {
		if e := c.model.effects(s); c.model.leaves(s) && !s.Exits || (s.Exits || e.Exits) && !slices.ContainsFunc(p.stmts, outputs) ||
			e.Syncs || e.Yields || e.Caller || e.Opaque.Stmt != nil {
			fail("%s may stop the loop while its piece is out of step", s)
		} else if s.Op == ir.Break && !c.model.Inside(s.Target, c.entryOf(s)) {
			fail("%s jumps out of its entry", s)
		}
	}
}

// droppedDoNothing proves that a sieve's entry does nothing if an earlier entry has a better rank:
//
//  1. The rank is compared with a record, which only one statement sets, after every such test.
//  2. If the rank is better than the record, that statement runs. So the record is then no worse than the rank.
//  3. If it is worse, or unordered, or equal and the sieve drops those, nothing runs. So the record never gets worse.
func (c *checker) droppedDoNothing(p *part) {
	if c.neverStops(p); p.Sieve.Rank == nil {
		c.lastOverwrites(p)
		return
	}
	rank := c.source(c.fields[p.Sieve.Rank])
	var failure any
	for _, s := range p.stmts { // The rank may be compared with other state too.
		if side := c.sideOf(rank, s); side >= 0 {
			if failure = caught(func() { c.sievesBy(p, rank, s.Args[1-side]) }); failure == nil {
				return
			}
		}
	}
	if failure != nil {
		panic(failure)
	}
	fail("a sieve's rank is never compared")
}

// lastOverwrites proves that only a piece's last entry matters. Every entry sets one and the same variable, none reads it,
// and none does anything else.
func (c *checker) lastOverwrites(p *part) {
	x := c.model
	effects := slices.DeleteFunc(slices.Clone(p.stmts), func(s *ir.Stmt) bool { return !c.lasts(x, s) })
	if len(effects) != 1 {
		fail("a piece keeps only its last entry, but has several effects")
	}
	w := effects[0]
	if w.Op != ir.Copy && (w.Op != ir.Store || slices.ContainsFunc(w.Operands()[:len(w.Operands())-1], func(v *ir.Value) bool { return !c.fixed(*v) })) {
		fail("%s may not undo what it did for an earlier entry", w)
	}
	c.sureToRun(w, nil)
	for _, s := range p.stmts {
		if x.points.Overlaps(x.effects(w).Writes, x.effects(s).Reads) || w.Op == ir.Copy && slices.Contains(s.Uses(), w.Dst[0]) {
			fail("%s reads what an entry that is dropped would have set", s)
		}
	}
}

func caught(prove func()) (failure any) {
	defer func() { failure = recover() }()
	prove()
	return nil
}

// sideOf returns which operand of s is the rank, if s is a comparison, or else -1.
func (c *checker) sideOf(rank ir.Value, s *ir.Stmt) int {
	if analysis.Comparison(s) == token.ILLEGAL {
		return -1
	}
	return slices.IndexFunc(s.Args, func(v ir.Value) bool { return c.source(v) == rank })
}

func (c *checker) sievesBy(p *part, rank, record ir.Value) {
	var readers []*ir.Stmt
	above, below, equal := map[*ir.Stmt]formula{}, map[*ir.Stmt]formula{}, map[*ir.Stmt]formula{}
	unordered := map[*ir.Stmt]formula{}
	for _, s := range p.stmts {
		side := c.sideOf(rank, s)
		if side < 0 || !c.sameReading(s.Args[1-side], record) {
			continue
		}
		readers = append(append(readers, s), c.steps(p, s.Args[1-side])...)
		is := func(toks ...token.Token) formula {
			return map[bool]formula{false: never, true: always}[slices.Contains(toks, analysis.Comparison(s))]
		}
		above[s], below[s] = is(token.GTR, token.GEQ, token.NEQ), is(token.LSS, token.LEQ, token.NEQ)
		equal[s], unordered[s] = is(token.EQL, token.LEQ, token.GEQ), is(token.NEQ)
		if side == 1 {
			above[s], below[s] = below[s], above[s]
		}
	}
	keeps := p.Sieve.Keeps
	better, worse := above, below
	if keeps == token.LSS || keeps == token.LEQ {
		better, worse = below, above
	}
	c.sureToRun(c.setter(p, readers, nil), better)
	c.idle(p, worse)
	if keeps == token.LSS || keeps == token.GTR {
		c.idle(p, equal)
	}
	if ir.IsFloat(rank.Type()) {
		c.idle(p, unordered)
	}
}

// repeatsDoNothing proves that only the first entry for a key does anything:
//
//  1. The piece is all tail, and searches a slice or a map for the key.
//  2. Only one statement sets the slice, after the search, to the result of appending the key; or changes the map,
//     by adding the key. So either only grows.
//  3. If the key is not found, that statement runs. If it is, nothing does.
func (c *checker) repeatsDoNothing(front *part) {
	i := slices.Index(c.commits, front) + 1
	if i == len(c.commits) || c.commits[i].Kind != stage.Tail || slices.ContainsFunc(front.stmts, func(s *ir.Stmt) bool { return c.isEffect(c.model, s) }) {
		fail("a piece drops repeated keys, but is not all tail")
	}
	p, x := c.commits[i], c.model
	isKey := func(v ir.Value) bool { return c.source(v) == c.source(front.key) }
	var failure any
	for _, test := range p.stmts {
		reader, loop := test, x.LoopOf(test)
		var slice ir.Value
		if side := slices.IndexFunc(test.Args, isKey); library.RoleOf(test) == library.Contains && side == 1 {
			slice, loop = test.Args[0], nil
		} else if test.Op == ir.Lookup && len(test.Dst) == 2 && side == 1 {
			if failure = caught(func() { c.entersKey(p, test, isKey) }); failure == nil {
				return
			}
			continue
		} else if test.Op == ir.Binary && test.Tok == token.GEQ && ir.Same(test.Args[1], ir.Int(0)) {
			if reader = x.Def(test.Args[0]); reader == nil || library.RoleOf(reader) != library.IndexOf || !isKey(reader.Args[1]) {
				continue
			}
			slice, loop = reader.Args[0], nil
		} else if test.Op == ir.Binary && test.Tok == token.EQL && side >= 0 && loop != nil && loop.Op == ir.Range && x.Parent[test] == loop {
			reader = x.Def(test.Args[1-side])
			if reader == nil || reader.Op != ir.Load || reader.Place.Root != loop.Args[0] || x.Def(reader.Place.Index) != loop || len(reader.Place.Path) > 0 {
				continue
			}
			slice = loop.Args[0]
		} else {
			continue
		}
		if failure = caught(func() { c.growsBy(p, test, reader, loop, slice, isKey) }); failure == nil {
			return
		}
	}
	if failure != nil {
		panic(failure)
	}
	fail("a piece drops repeated keys, but searches nothing for them")
}

func (c *checker) entersKey(p *part, lookup *ir.Stmt, isKey func(ir.Value) bool) {
	x := c.model
	writers := slices.DeleteFunc(slices.Clone(p.stmts), func(w *ir.Stmt) bool { return !x.points.Overlaps(x.effects(w).Writes, x.effects(lookup).Reads) })
	if len(writers) != 1 || writers[0].Op != ir.Update || writers[0].Args[0] != lookup.Args[0] || !c.fixed(lookup.Args[0]) || !isKey(writers[0].Args[1]) {
		fail("%s searches a map that is changed other than by adding the key", lookup)
	}
	c.sureToRun(writers[0], map[*ir.Stmt]formula{lookup: never})
	c.idle(p, map[*ir.Stmt]formula{lookup: always})
}

func (c *checker) growsBy(p *part, test, reader, loop *ir.Stmt, slice ir.Value, isKey func(ir.Value) bool) {
	x := c.model
	i := slices.IndexFunc(p.stmts, func(s *ir.Stmt) bool {
		return s.IsBuiltin("append") && !s.Spread && len(s.Args) == 2 && c.sameReading(s.Args[0], slice) && isKey(s.Args[1])
	})
	if i < 0 {
		fail("%s searches a slice to which the key is not appended", test)
	}
	grow := p.stmts[i]
	set := c.setter(p, slices.Concat(c.steps(p, slice), c.steps(p, grow.Args[0]), []*ir.Stmt{reader, grow}), grow)
	if x.Def(set.Args[0]) != grow {
		fail("%s does more than append the key", set)
	}
	missed := map[*ir.Stmt]formula{test: never}
	c.sureToRun(set, missed)
	c.idle(p, map[*ir.Stmt]formula{test: always, loop: always})
	when := c.given(c.entryOf(test), missed)
	for _, s := range p.stmts { // The turns before the one that finds the key.
		if loop != nil && x.Inside(s, loop) && when[s] != never && (c.isEffect(x, s) || s.Op == ir.Break && x.Inside(loop, s.Target)) {
			fail("%s runs for an element that is not the key", s)
		}
	}
}

// steps returns the statements of a piece by which it reads v from the script's state.
func (c *checker) steps(p *part, v ir.Value) []*ir.Stmt {
	def := c.model.Def(v)
	if def == nil || c.partOf[def] != p || def.Op != ir.Load && !def.IsBuiltin("len") {
		return nil
	}
	return append(c.steps(p, *def.Operands()[0]), def)
}

// sameReading reports whether two values are read from the same place in the same way.
func (c *checker) sameReading(v, w ir.Value) bool {
	s, t := c.model.Def(v), c.model.Def(w)
	if v == w || s == nil || t == nil || !alike(s, t) || s.Op != ir.Load && !s.IsBuiltin("len") {
		return v == w
	}
	if s.Op == ir.Load {
		place := *t.Place
		if place.Root = s.Place.Root; !place.Same(s.Place) {
			return false
		}
	}
	return c.sameReading(*s.Operands()[0], *t.Operands()[0])
}

// setter proves that just one statement of a piece, apart from the exception, changes what the readers read, and that it
// does so once, after them. It returns that statement.
func (c *checker) setter(p *part, readers []*ir.Stmt, except *ir.Stmt) (setter *ir.Stmt) {
	x := c.model
	for _, w := range p.stmts {
		for _, r := range readers {
			changes := x.points.Overlaps(x.effects(w).Writes, x.effects(r).Reads) ||
				slices.ContainsFunc(c.assigned(w), func(v *ir.Var) bool { return slices.Contains(r.Uses(), v) })
			if !changes || w == except {
				continue
			}
			if setter != nil && setter != w || !x.Before(r, w) || x.LoopOf(w) != x.LoopOf(c.entryOf(w)) || w.Op != ir.Copy && w.Op != ir.Store {
				fail("%s changes what %s reads, by which entries are dropped", w, r)
			}
			setter = w
		}
	}
	if setter == nil {
		fail("nothing sets what %s reads, by which entries are dropped", readers[0])
	}
	return setter
}

func (c *checker) sureToRun(s *ir.Stmt, outcomes map[*ir.Stmt]formula) {
	if c.given(c.entryOf(s), outcomes)[s] != always {
		fail("%s may be skipped, though later entries are dropped as if it had run", s)
	}
}

func (c *checker) idle(p *part, outcomes map[*ir.Stmt]formula) {
	when := c.given(c.entryOf(p.stmts[len(p.stmts)-1]), outcomes)
	for _, s := range p.stmts {
		if when[s] != never && c.isEffect(c.model, s) {
			fail("%s may run for an entry that is dropped", s)
		}
	}
}

// given returns the conditions of the statements of an entry, if some tests and ranges have the given outcomes.
func (c *checker) given(entry *ir.Stmt, outcomes map[*ir.Stmt]formula) map[*ir.Stmt]formula {
	defer func(when map[*ir.Stmt]formula) { c.when = when }(c.when)
	c.when = map[*ir.Stmt]formula{}
	flags := &evaluator{checker: c, truths: map[*ir.Var]formula{}}
	c.walk(entry.Body, always, map[*ir.Stmt]formula{}, func(s *ir.Stmt) formula {
		outcome, known := outcomes[s]
		switch {
		case s.Op == ir.If:
			return flags.truth(s.Args[0])
		case s.IsLoop():
			c.forget(s, s.Body, flags.truths)
			if s.Op == ir.Loop || known {
				return always
			}
			return c.unknown()
		case known:
		case s.Op == ir.Copy && hasTruth(s.Args[0].Type()):
			outcome, known = flags.truth(s.Args[0]), true
		case s.Op == ir.Unary && s.Tok == token.NOT:
			outcome, known = c.not(flags.truth(s.Args[0])), true
		}
		for _, v := range s.Dst {
			if !hasTruth(v.Typ) {
				continue
			}
			truth := outcome
			if !known || v != s.Dst[len(s.Dst)-1] {
				truth = c.unknown()
			}
			flags.truths[v] = c.choose(c.when[s], truth, flags.truth(v))
		}
		return always
	})
	return c.when
}

// forget drops the flags that an earlier turn of a loop may have set in list. None has, if the list can only leave the loop.
func (c *checker) forget(loop *ir.Stmt, list []*ir.Stmt, truths map[*ir.Var]formula) {
	jumps := slices.IndexFunc(list, func(s *ir.Stmt) bool { return s.Op == ir.Break || len(s.Body)+len(s.Else) > 0 })
	if jumps >= 0 && list[jumps].Op == ir.Break && c.model.Inside(loop, list[jumps].Target) {
		return
	}
	for _, s := range list {
		for _, v := range s.Dst {
			delete(truths, v)
		}
		c.forget(loop, s.Body, truths)
		c.forget(loop, s.Else, truths)
	}
}
