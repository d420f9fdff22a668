package normalise

import (
	"cmp"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// headerRows is the largest row number that a test may name for the loop to wait until it has passed.
const headerRows = 100

// settle removes the branches that only the first rows take, such as the one for a header. The loop runs as written
// until tests on its inputs show that those rows have passed.
func (b *builder) settle() *iteration.Refusal {
	continues, stmts := b.continuing(), b.Graph.Stmts
	for {
		before, known := b.Graph, len(b.Settled)
		if !b.settleFlag() && !b.settleCounter() && !b.settleUnset() {
			break
		}
		b.Tidy()
		b.forward()
		// Once one test can lapse, so can each that was found by assuming it, and the first rows' work may be done at any time.
		if b.lapses() {
			for i := range b.Settled[known:] {
				b.Settled[known+i].Lapses = true
			}
			b.noteDeclined(before, continues)
		}
	}
	for _, s := range stmts {
		if e := continues[s]; e != nil && !b.Graph.Has(s) {
			b.Opening = append(b.Opening, e.Writes...)
		}
	}
	return nil
}

func (b *builder) lapses() bool {
	return slices.ContainsFunc(b.Settled, func(t iteration.Test) bool { return t.Lapses })
}

// settleFlag finds a test on inputs such that one outcome always changes them and the other never does.
func (b *builder) settleFlag() bool {
	for _, s := range b.Graph.Stmts {
		if s.Op != ir.If || b.Graph.LoopOf(s) != nil {
			continue
		}
		var stmts []*ir.Stmt
		var inputs []*ir.Var
		if !b.testsInputs(s.Args[0], &stmts, &inputs) {
			continue
		}
		sets := func(t *ir.Stmt) bool {
			return slices.ContainsFunc(t.Defs(), func(v *ir.Var) bool { return slices.Contains(inputs, v) }) ||
				slices.ContainsFunc(stmts, func(load *ir.Stmt) bool { return b.overwrites(t, load) })
		}
		for _, want := range []bool{false, true} {
			never, goesOn := func(*ir.Stmt) bool { return false }, func(t *ir.Stmt) bool { return t == b.Graph.Exit }
			if !b.reaches([]*ir.Stmt{b.Graph.Entry}, func(t *ir.Stmt) bool { return t == s }, sets) &&
				!b.reaches([]*ir.Stmt{b.Graph.Branch(s, want)}, never, sets) && b.reaches([]*ir.Stmt{b.Graph.Branch(s, !want)}, never, sets) &&
				!b.reaches([]*ir.Stmt{b.Graph.Branch(s, !want)}, sets, goesOn) && b.reaches([]*ir.Stmt{b.Graph.Branch(s, want)}, never, goesOn) {
				test := iteration.Test{Cond: s.Args[0], Want: want}
				for _, t := range stmts {
					test.Stmts = append(test.Stmts, t.Shallow())
				}
				b.await(test)
				s.Args[0] = ir.Bool(want)
				return true
			}
		}
	}
	return false
}

// testsInputs reports whether v is computed from the script's variables alone, in a way that cannot panic.
func (b *builder) testsInputs(value ir.Value, stmts *[]*ir.Stmt, inputs *[]*ir.Var) bool {
	v, ok := value.(*ir.Var)
	if !ok {
		return true
	}
	if in := b.Inputs[v]; in != nil {
		*inputs = append(*inputs, v)
		return in.Object != nil && !in.Written
	}
	def := b.Graph.Def(v)
	if b.loadsVariable(def) {
		*stmts = append(*stmts, def)
		return true
	}
	if def == nil || def.Op != ir.Unary && def.Op != ir.Binary && !def.IsBuiltin("len") || simplify.MayPanic(b.Graph, def) ||
		len(b.Effects(def).Reads) > 0 || b.Effects(def).World ||
		slices.ContainsFunc(def.Args, func(arg ir.Value) bool { return !b.testsInputs(arg, stmts, inputs) }) {
		return false
	}
	*stmts = append(*stmts, def)
	return true
}

// reaches reports whether a statement that satisfies goal can be reached from starts, never passing one that satisfies stop.
func (b *builder) reaches(starts []*ir.Stmt, stop, goal func(*ir.Stmt) bool) bool {
	found := false
	b.Graph.SearchAt(starts, func(t *ir.Stmt) bool {
		found = found || goal(t)
		return !found && !stop(t)
	})
	return found
}

// settleCounter finds a comparison of a counter that only goes up, in a register or in memory, with a small constant.
func (b *builder) settleCounter() bool {
	for _, s := range b.Graph.Stmts {
		if s.Op != ir.Binary || !ir.Is(s.Dst[0].Typ, types.IsBoolean) {
			continue
		}
		for side, arg := range s.Args {
			counter, _ := arg.(*ir.Var)
			var stmts []*ir.Stmt
			if limit, isConstant := ir.IntOf(s.Args[1-side]); !isConstant || limit > headerRows {
				continue
			} else if load := cmp.Or(b.increments(arg), b.Graph.Def(arg)); b.loadsVariable(load) && b.countsAt(load, limit) {
				counter, stmts = load.Dst[0], []*ir.Stmt{load.Shallow()}
			} else if !b.counts(counter, limit) {
				continue
			}
			test := s.DeriveTest(counter, token.GTR, s.Args[1-side])
			b.await(iteration.Test{Stmts: append(stmts, test), Cond: test.Dst[0], Want: true})
			simplify.Decide(s, constant.Compare(constant.MakeInt64(int64(1-side)), s.Tok, constant.MakeInt64(int64(side))))
			return true
		}
	}
	return false
}

// counts reports whether v is an input, too wide to wrap, that only goes up, and soon passes limit.
func (b *builder) counts(v *ir.Var, limit int64) bool {
	if b.Inputs[v] == nil || b.Inputs[v].Object == nil || b.Inputs[v].Written {
		return false
	}
	defs := b.Graph.Defs[v]
	steps := func(s *ir.Stmt) bool { return slices.Contains(defs, s) }
	return wide(v.Typ) &&
		!slices.ContainsFunc(defs, func(s *ir.Stmt) bool { return analysis.StepOf(b.Graph, s) != 1 }) && b.passesSoon(steps, limit)
}
