package check

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A statement's condition is a formula that says for which rows it runs, in terms of the outcomes of the turn's tests.
// A branch of the model has the outcome of its origin, so the conditions of the two can be compared exactly, however
// the blocks and jumps have been rearranged. An inner loop is represented by one of its turns, which may be any.
//
// Declining a path can decide a later test, which the stage then no longer has:
//
//	if err != nil { log(err); ok = false } else { ok = true }        if err != nil { reject }
//	if !ok { skipped++ }
//
// So flags, and whether errors are nil, are followed through the turn, which shows that skipped++ is declined too.

type conditions struct {
	*table
	when     map[*ir.Stmt]formula // for the statements of both the turn and the model
	outcomes map[*ir.Stmt]formula // of the turn's branches: an If is taken, or a Range has a turn
	declined formula              // prepare leaves the row to the script
	exited   formula              // the turn ends the program
}

// possible reports whether all of the formulas can hold for a row that is not declined.
func (c *conditions) possible(formulas ...formula) bool {
	all := always
	for _, f := range formulas {
		all = c.and(all, f)
	}
	return c.unless(all, c.declined) != never
}

func (c *checker) findConditions() {
	c.conditions = conditions{table: newTable(), when: map[*ir.Stmt]formula{}, outcomes: map[*ir.Stmt]formula{}}
	truths := &evaluator{checker: c, truths: map[*ir.Var]formula{}}
	c.walk(c.it.Turn.Body, always, map[*ir.Stmt]formula{}, truths.step)
	c.walk(c.body, always, map[*ir.Stmt]formula{}, c.copiedOutcome)
}

// walk finds the conditions of a list that is reached on path, and returns that of running off its end.
// Step is called on each statement in order, and gives the outcome of those that branch.
func (c *checker) walk(list []*ir.Stmt, path formula, breaks map[*ir.Stmt]formula, step func(*ir.Stmt) formula) formula {
	for _, s := range list {
		c.when[s] = path
		taken := step(s)
		switch {
		case c.entries[s]: // Prepare goes on, whatever the commit comes to do.
			c.walk(s.Body, path, breaks, step)
		case s.Op == ir.If || s.Op == ir.Block || s.IsLoop():
			through := c.or(c.walk(s.Body, c.and(path, taken), breaks, step), c.walk(s.Else, c.unless(path, taken), breaks, step))
			path = c.or(through, breaks[s])
		case s.Op == ir.Break:
			breaks[s.Target], path = c.or(breaks[s.Target], path), never
		case s.Ends():
			path = never
		}
	}
	return path
}

// copiedOutcome is the step for the model.
func (c *checker) copiedOutcome(s *ir.Stmt) formula {
	if s.IsRow(ir.RowReject) {
		c.declined = c.or(c.declined, c.when[s])
	}
	from := s.Origin
	switch {
	case s.Op != ir.If && s.Op != ir.Range:
		return always
	case from != nil && from.Op == s.Op:
		return c.outcomes[from]
	case from != nil && from.Op == ir.Loop && s.Op == ir.Range:
		// A loop that counts may have become a range. A range over the items that prepare has left keeps the test.
		if count, ok := analysis.CountOf(c.turn.Graph, from); ok {
			return c.outcomes[from.Body[count.Test]]
		}
		return always
	}
	return c.unknown()
}

// An evaluator follows the turn's boolean registers, and whether its errors are nil.
type evaluator struct {
	*checker
	truths map[*ir.Var]formula
	stores []store
}

// A store is a statement that writes memory, with the truth of what it puts there if it is a Store.
type store struct {
	*ir.Stmt
	truth formula
}

func hasTruth(t types.Type) bool { return ir.Is(t, types.IsBoolean) || ir.IsError(t) }

// truth returns when v is true or, for an error, nil.
func (e *evaluator) truth(value ir.Value) formula {
	if v, ok := value.(*ir.Var); ok {
		if _, known := e.truths[v]; !known {
			e.truths[v] = e.unknown()
		}
		return e.truths[v]
	}
	if b, isBool := ir.BoolOf(value); b || !isBool && ir.IsZero(value) {
		return always
	}
	return never
}

// step is the step for the turn.
func (e *evaluator) step(s *ir.Stmt) formula {
	if s.Exits {
		e.exited = e.or(e.exited, e.when[s])
	}
	if len(e.turn.effects(s).Writes) > 0 {
		e.stores = append(e.stores, store{Stmt: s})
		if s.Op == ir.Store && hasTruth(s.Place.Typ) {
			e.stores[len(e.stores)-1].truth = e.truth(s.Args[0])
		}
	}
	for _, v := range s.Dst {
		if !hasTruth(v.Typ) {
			continue
		}
		// An unknown is made only when it is needed, since a diagram is small if those that are tested together are close.
		switch truth, known := e.evaluate(s); {
		case e.turn.Def(v) == s && e.it.Inputs[v] == nil && known:
			e.truths[v] = truth
		case e.turn.Def(v) == s && e.it.Inputs[v] == nil:
		case known:
			e.truths[v] = e.choose(e.when[s], truth, e.truth(v))
		default:
			e.truths[v] = e.choose(e.when[s], e.unknown(), e.truth(v))
		}
	}
	e.outcomes[s] = always
	if s.IsLoop() {
		e.enter(s)
	}
	if s.Op == ir.If {
		e.outcomes[s] = e.truth(s.Args[0])
	} else if s.Op == ir.Range {
		e.outcomes[s] = e.unknown()
	}
	return e.outcomes[s]
}

// enter forgets what an earlier turn of an inner loop may have changed. A statement of which the stage has no copy
// changes nothing, in a row that is not declined.
func (e *evaluator) enter(loop *ir.Stmt) {
	for s := range ir.All(loop.Body) {
		if !slices.ContainsFunc(e.copies[s], func(t *ir.Stmt) bool { return len(t.Dst) > 0 || e.isEffect(e.model, t) }) {
			continue
		}
		for _, v := range s.Dst {
			delete(e.truths, v)
		}
		e.stores = slices.DeleteFunc(e.stores, func(w store) bool {
			return e.turn.points.Overlaps(e.turn.effects(w.Stmt).Writes, e.turn.effects(s).Writes)
		})
	}
}

// evaluate returns the truth of the only result of s, if anything is known of that.
func (e *evaluator) evaluate(s *ir.Stmt) (truth formula, known bool) {
	compares := s.Op == ir.Binary && (s.Tok == token.EQL || s.Tok == token.NEQ) && hasTruth(s.Args[0].Type()) && hasTruth(s.Args[1].Type())
	switch {
	case s.Op == ir.Copy && hasTruth(s.Args[0].Type()):
		return e.truth(s.Args[0]), true
	case s.Op == ir.Unary && s.Tok == token.NOT:
		return e.not(e.truth(s.Args[0])), true
	case compares && s.Tok == token.NEQ:
		return e.not(e.equal(s.Args[0], s.Args[1])), true
	case compares, library.RoleOf(s) == library.IsError:
		return e.equal(s.Args[0], s.Args[1]), true
	case s.Op == ir.Load && s.Place.Kind != ir.Local:
		return e.loaded(s)
	}
	return never, false
}

func (e *evaluator) equal(x, y ir.Value) formula {
	a, b := e.truth(x), e.truth(y)
	neither := always
	if ir.IsError(x.Type()) && a != always && b != always {
		neither = e.unknown()
	}
	return e.choose(a, b, e.unless(neither, b))
}

// loaded returns the truth of what a load reads, if an earlier statement of the turn stores it.
func (e *evaluator) loaded(load *ir.Stmt) (truth formula, known bool) {
	if v, ok := load.Place.Root.(*ir.Var); ok && v.Global && library.EOF.Names(v.Object) {
		return never, true
	}
	steady := !slices.ContainsFunc(load.Uses(), func(v *ir.Var) bool {
		return len(e.turn.Defs[v]) > 1 || e.it.Inputs[v] != nil && len(e.turn.Defs[v]) > 0
	})
	for _, w := range e.stores {
		same := steady && w.Op == ir.Store && w.Place.Same(load.Place)
		if same && !known {
			truth, known = e.unknown(), true
		}
		if same {
			truth = e.choose(e.when[w.Stmt], w.truth, truth)
		} else if known && e.turn.points.Overlaps(e.turn.effects(w.Stmt).Writes, e.turn.effects(load).Reads) {
			truth = e.choose(e.when[w.Stmt], e.unknown(), truth)
		}
	}
	return truth, known
}
