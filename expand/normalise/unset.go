package normalise

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// A loop that keeps a record often asks whether it has one yet: by a flag, or by a value that stands for none. The first
// good row sets the variable, and the question then only ties the loop's state together. So the iteration assumes the answer.
// A row that could take it back is declined, and the script's loop asks again before each commit.
//
//	if first || v > most { most, first = v, false }        if v > most { most = v }                 ...once !first
//	if low == 0 || n < low { low = n }                     if n < low { if n == 0 { decline }; low = n }   ...while low != 0

// A question asks whether a variable has been set.
type question struct {
	place *ir.Place // of the variable; Local with no path if it is a register
	load  *ir.Stmt  // reads it, unless it is a register
	test  *ir.Stmt  // is given its value; nil if the variable is a flag
}

// settleUnset finds a question that the first good row settles, and puts the answer wherever it is asked.
func (b *builder) settleUnset() bool {
	for _, s := range b.Graph.Stmts {
		for _, v := range slices.Concat(s.Uses(), s.Dst) {
			q, ok := b.variableOf(v)
			if !ok {
				continue
			} else if !ir.Is(v.Typ, types.IsBoolean) {
				if q.test = s; b.keepsSentinels || !testsSentinel(s, v) {
					continue
				}
			}
			if b.assume(q, false) || b.assume(q, true) {
				return true
			}
		}
	}
	return false
}

// variableOf returns the variable of the script's, or the field of one, whose value v is.
func (b *builder) variableOf(v *ir.Var) (q question, ok bool) {
	def := b.Graph.Def(v)
	if b.Outer(v) {
		q.place = &ir.Place{Root: v, Typ: v.Typ}
	} else if def != nil && def.Op == ir.Load && def.Place.ByFields() {
		q.place, q.load = def.Place, def
	} else {
		return q, false
	}
	root, _ := q.place.Root.(*ir.Var)
	in := b.Inputs[root]
	return q, b.loadsVariable(q.load) || q.place.Kind == ir.Local && in != nil && in.Object != nil && !in.Written && !root.Cell
}

// testsSentinel reports whether s compares v with a constant, or asks whether it is zero.
func testsSentinel(s *ir.Stmt, v *ir.Var) bool {
	if len(s.Dst) != 1 || !ir.Is(s.Dst[0].Typ, types.IsBoolean) || len(s.Args) == 0 || s.Args[0] != ir.Value(v) {
		return false
	}
	_, isConstant := s.Args[len(s.Args)-1].(*ir.Const)
	return s.Op == ir.Binary && isConstant && !simplify.MayNotHash(v.Typ) || library.RoleOf(s) == library.IsZero
}

// holds reports whether v has the value of the question's variable.
func (b *builder) holds(q question, v ir.Value) bool {
	if q.load == nil {
		return v == q.place.Root
	}
	def := b.Graph.Def(v)
	return def != nil && def.Op == ir.Load && def.Place.Same(q.place)
}

// repeats reports whether s gives the answer to the question.
func (b *builder) repeats(q question, s *ir.Stmt) bool {
	if q.test == nil {
		return s.Op == ir.Load && s.Place.Same(q.place)
	}
	return s.Op == q.test.Op && s.Tok == q.test.Tok && ir.Same(s.Callee, q.test.Callee) && len(s.Args) == len(q.test.Args) &&
		len(s.Dst) == 1 && b.holds(q, s.Args[0]) && slices.EqualFunc(s.Args[1:], q.test.Args[1:], ir.Same)
}

// sets reports whether s may change the question's variable.
func (b *builder) sets(q question, s *ir.Stmt) bool {
	if q.place.Kind == ir.Local {
		return slices.Contains(s.Defs(), q.place.Root.(*ir.Var))
	}
	return b.overwrites(s, q.load)
}

// assume makes the iteration rely on an answer, if rows soon bring that about and then keep it.
func (b *builder) assume(q question, answer bool) bool {
	g := b.Graph
	isSet := func(s *ir.Stmt) bool { return b.sets(q, s) }
	if !slices.ContainsFunc(g.Stmts, isSet) || !b.usually(isSet, &q, !answer) {
		return false
	}
	// A value that most rows may store is no mere sentinel, and many might be declined for it.
	if q.test != nil && (b.usually(isSet, &q, answer) || !slices.ContainsFunc(g.Stmts, ranks)) {
		return false
	}
	test := iteration.Test{Cond: q.place.Root, Want: answer}
	for _, s := range []*ir.Stmt{q.load, q.test} {
		if s != nil {
			test.Stmts, test.Cond = append(test.Stmts, s.Shallow()), s.Dst[0]
		}
	}
	nonNil := q.test != nil && q.test.Op == ir.Binary && ir.IsZero(q.test.Args[1]) && (q.test.Tok == token.NEQ) == answer
	replaced := map[*ir.Stmt][]*ir.Stmt{}
	var foreseen []*ir.Stmt
	for _, s := range g.Stmts {
		switch {
		case isSet(s):
			list, ok := b.keeping(q, answer, s)
			if !ok {
				return false
			}
			replaced[s], test.Lapses = list, test.Lapses || len(list) > 1
		case b.repeats(q, s):
			decided := s.Shallow()
			simplify.Decide(decided, answer)
			replaced[s] = []*ir.Stmt{decided}
		case nonNil && s.Op == ir.Load && s.Place.Kind == ir.Deref && b.holds(q, s.Place.Root) && s.Place.ByFields():
			foreseen = append(foreseen, s)
		}
	}
	b.await(test)
	b.Foreseen = append(b.Foreseen, foreseen...)
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		if q.load == nil && q.test == nil {
			s.Substitute(q.place.Root.(*ir.Var), &ir.Const{Typ: q.place.Typ, Val: constant.MakeBool(answer)})
		}
		if list, ok := replaced[s]; ok {
			return list
		}
		return []*ir.Stmt{s}
	})
	return true
}

// ranks reports whether s compares two variables by their order, as a record's test does.
func ranks(s *ir.Stmt) bool {
	return !slices.Contains([]token.Token{token.ILLEGAL, token.EQL, token.NEQ}, analysis.Comparison(s)) && len(s.Uses()) == 2
}

// keeping returns what takes the place of a statement that sets the variable, so that the answer stays the same.
func (b *builder) keeping(q question, answer bool, set *ir.Stmt) (list []*ir.Stmt, ok bool) {
	var rest []ir.Step // from the value that is assigned to that of the variable
	switch {
	case set.Op == ir.Copy:
		rest = q.place.Path
	case set.Op == ir.Store && len(set.Place.Path) <= len(q.place.Path):
		whole, n := *q.place, len(set.Place.Path)
		if whole.Path, whole.Typ, rest = whole.Path[:n], set.Place.Typ, whole.Path[n:]; !whole.Same(set.Place) {
			return nil, false
		}
	default:
		return nil, false
	}
	value := set.Args[0]
	c, isConstant := value.(*ir.Const)
	switch {
	case q.test == nil:
		truth, known := ir.BoolOf(value)
		return nil, known && truth == answer
	case isConstant:
		limit, _ := q.test.Args[len(q.test.Args)-1].(*ir.Const)
		return []*ir.Stmt{set}, c.Val != nil && limit != nil && limit.Val != nil && !ir.IsFloat(c.Typ) && constant.Compare(c.Val, q.test.Tok, limit.Val) == answer
	case len(rest) == 0 && q.test.Op == ir.Binary && simplify.NonNil(b.Graph, value):
		return []*ir.Stmt{set}, (q.test.Tok == token.NEQ) == answer
	case len(rest) > 0:
		part := set.Derive(ir.Load, &ir.Var{Typ: q.place.Typ})
		part.Place = &ir.Place{Root: value, Path: slices.Clone(rest), Typ: q.place.Typ}
		list, value = append(list, part), part.Dst[0]
	}
	test := q.test.Shallow()
	test.Dst[0], test.Args[0] = &ir.Var{Typ: test.Dst[0].Typ}, value
	branch := set.Derive(ir.If, nil, test.Dst[0])
	if decline := []*ir.Stmt{set.Derive(ir.Decline, nil)}; answer {
		branch.Else = decline
	} else {
		branch.Body = decline
	}
	return append(list, test, branch, set), true
}

// usually reports whether every good row comes to a statement that satisfies goal, if q, which may be nil, has the answer.
// A stage that waits for that statement then starts soon. Only its speed depends on this.
func (b *builder) usually(goal func(*ir.Stmt) bool, q *question, answer bool) bool {
	type outcome int
	const leaves, misses, arrives outcome = 0, 1, 2
	g, seen := b.Graph, map[*ir.Stmt]outcome{}
	asks := func(s *ir.Stmt) bool { return q != nil && b.repeats(*q, s) }
	var from func(*ir.Stmt, map[ir.Value]bool) outcome
	from = func(s *ir.Stmt, truths map[ir.Value]bool) outcome {
		switch s = g.Foresee(s, truths, func(t *ir.Stmt) bool { return goal(t) || asks(t) }); {
		case goal(s):
			return arrives
		case s == g.Exit:
			return misses
		case asks(s):
			truths[s.Dst[0]] = answer
			fallthrough
		case s.IsLoop():
			return from(g.After(s), truths)
		case s.Op != ir.If:
			return leaves
		}
		if good, validates := b.goodOutcome(s.Args[0], 0); validates {
			return from(g.Branch(s, good), truths)
		} else if _, known := seen[s]; !known {
			yes, no := from(g.Branch(s, true), maps.Clone(truths)), from(g.Branch(s, false), truths)
			if seen[s] = max(yes, no); yes == misses || no == misses {
				seen[s] = misses
			}
		}
		return seen[s]
	}
	truths := map[ir.Value]bool{}
	if q != nil && q.load == nil && q.test == nil {
		truths[q.place.Root] = answer
	}
	return from(g.Entry, truths) == arrives
}

// goodOutcome returns the outcome of a condition for a good row, if it tells those from bad ones, as against picking some.
// A good row has no error, is not empty or short, and makes the calls that report success do so.
func (b *builder) goodOutcome(cond ir.Value, depth int) (good, validates bool) {
	v, _ := cond.(*ir.Var)
	if v == nil || b.Outer(v) || depth > 8 {
		return false, false
	}
	for _, def := range b.Graph.Defs[v] {
		var outcome, ok bool
		switch def.Op {
		case ir.Copy, ir.Unary:
			if len(def.Uses()) == 0 { // The other operand of && or || has been asked already.
				continue
			}
			outcome, ok = b.goodOutcome(def.Args[0], depth+1)
			outcome = outcome == (def.Op == ir.Copy)
		case ir.Call:
			outcome, ok = true, len(def.Dst) > 1
		case ir.Binary:
			outcome, ok = b.goodComparison(def)
		}
		if !ok || validates && outcome != good {
			return false, false
		}
		good, validates = outcome, true
	}
	return good, validates
}

func (b *builder) goodComparison(s *ir.Stmt) (good, validates bool) {
	text, isText := ir.StringOf(s.Args[1])
	n, isNumber := ir.IntOf(s.Args[1])
	switch size := b.Graph.Def(s.Args[0]); {
	case ir.IsError(s.Args[0].Type()):
		return s.Tok == token.EQL, ir.IsZero(s.Args[1])
	case isText:
		return false, text == "" && s.Tok == token.EQL
	case size == nil || !size.IsBuiltin("len"):
		return false, false
	case isNumber && n == 0:
		return false, s.Tok == token.EQL
	}
	return false, s.Tok == token.NEQ || s.Tok == token.LSS
}

// passesSoon reports whether a counter that the statements step is sure to pass a limit within the first rows.
func (b *builder) passesSoon(steps func(*ir.Stmt) bool, limit int64) bool {
	return !b.reaches([]*ir.Stmt{b.Graph.Entry}, steps, func(s *ir.Stmt) bool { return s == b.Graph.Exit }) || limit <= 1 && b.usually(steps, nil, false)
}
