// Package check takes a finished stage, with the turn of the loop that it was made from, and gives the reason that the
// one cannot be trusted to do what the other does, or nil. It changes neither.
//
// It stands behind the passes that made the stage, so it calls none of their code and reads none of their binding
// times. It puts the stage together again as one function, the model (model.go), analyses that and the turn for itself,
// and proves the [properties]. All that it takes from the passes is each statement's Origin, and only as a hint of what
// to compare it with: a wrong or missing one makes a proof fail.
//
// It does not prove that operands have the right values, nor what is assumed before the turn is copied (see
// iteration.Turn), nor that the keys of a map had no memory in common before the loop began. The oracle tests those.
//
// A new kind of piece needs an entry in [kinds], and a new operation on rows one in [rowOps]. Until then, every stage
// that has one fails its check.
package check

import (
	"fmt"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// properties are what is proved of each stage. Together they give the three invariants of docs/soundness.md.
var properties = []func(*checker){
	(*checker).aheadIsHarmless,
	(*checker).effectsHappenOnce,
	(*checker).aheadReadsNoState,
	(*checker).piecesAreApart,
	(*checker).numbersAreKnown,
	(*checker).conflictsKeepOrder,
	(*checker).viewsDoNotEscape,
}

// Stage returns why a stage must not be written, or nil.
func Stage(st *stage.Stage) *iteration.Refusal {
	return iteration.Guard(func() *iteration.Refusal {
		c := &checker{st: st, it: st.Iteration, facts: st.Iteration.Program.Facts}
		c.assemble()
		c.turn, c.model = c.analyse(c.it.Turn.Body, false), c.analyse(c.body, false)
		c.findConditions()
		for _, prove := range properties {
			prove(c)
		}
		return nil
	})
}

type checker struct {
	st    *stage.Stage
	it    *iteration.Iteration // only for its loop, source, inputs and turn, and the pairs that open tests for overlap
	facts *analysis.Facts

	assembly
	turn, model *code
	conditions
}

// fail abandons the check. The format has a %s for each statement, and the first gives the position.
func fail(format string, stmts ...*ir.Stmt) {
	args := make([]any, len(stmts))
	for i, s := range stmts {
		args[i] = fmt.Sprintf("`%s`", s)
	}
	refusal := iteration.Internal("its stage fails the check: "+format, args...)
	if len(stmts) > 0 {
		refusal.Pos = stmts[0].Pos
	}
	panic(refusal)
}

// tooLarge abandons a check that is past its budget, which is no fault of the passes.
func tooLarge() { panic(&iteration.Refusal{Reason: "its stage is too large to check"}) }

// A code is the turn or the model, analysed as if it ran once beside the whole program.
type code struct {
	*ir.Graph
	points *pointsto.Analysis
	cache  map[*ir.Stmt]*pointsto.Effects
}

func (c *checker) analyse(body []*ir.Stmt, strings bool) *code {
	x := &code{Graph: ir.NewGraph(body), cache: map[*ir.Stmt]*pointsto.Effects{}}
	inputs := slices.Clone(c.it.Seeds)
	for _, s := range x.Stmts { // In this order, so that the work is the same in every run.
		for _, v := range s.Uses() {
			if in := c.it.Inputs[v]; in != nil && x.Uses[v][0] == s {
				inputs = append(inputs, pointsto.Input{Var: v, From: in.From})
			}
		}
	}
	loop := c.it.Loop
	var err error
	if x.points, err = c.facts.Attach(pointsto.Attachment{
		Func:   &ir.Func{Name: loop.Func.Name, Package: loop.Func.Package, Body: body},
		Inputs: inputs, Horizon: c.facts.Points.Horizon(loop.Sites()...), Config: pointsto.Config{Strings: strings},
		Early: func(s *ir.Stmt) bool { return c.partOf[s] != nil && c.partOf[s].ahead() },
	}); err != nil {
		tooLarge()
	}
	return x
}

func (x *code) effects(s *ir.Stmt) *pointsto.Effects {
	if x.cache[s] == nil {
		x.cache[s] = x.points.Effects(pointsto.Site{Frame: x.points.Root, Stmt: s})
	}
	return x.cache[s]
}

// touched returns all that s reads or writes.
func (x *code) touched(s *ir.Stmt) []pointsto.Access {
	return slices.Concat(x.effects(s).Reads, x.effects(s).Writes)
}

func (x *code) pointsTo(v ir.Value) []*pointsto.Loc {
	return x.points.PointsTo(x.points.Ref(x.points.Root, v))
}

// reach returns all the memory that v leads to.
func (x *code) reach(v ir.Value) []pointsto.Access {
	return pointsto.Accesses(x.points.Reach(x.pointsTo(v)))
}

// maker returns the statement during which the memory is allocated, or nil if it may be older than the code's run.
func (x *code) maker(a pointsto.Access) *ir.Stmt {
	if !x.points.Allocates(a.Loc.Object) {
		return nil
	}
	return a.Loc.Object.Site.Under(x.points.Root)
}

// leaves reports whether s leaves the script's loop, or ends the program.
func (x *code) leaves(s *ir.Stmt) bool {
	return s.Exits || s.Op == ir.Return || s.Op == ir.Goto || s.Op == ir.Break && !x.Has(s.Target)
}

// acts reports whether s may be seen from outside the program or by another goroutine, or may itself see them.
func (x *code) acts(s *ir.Stmt) bool {
	e := x.effects(s)
	return e.World || e.Syncs || e.Exits || e.Yields || e.Opaque.Stmt != nil || s.Mode != ir.Now
}

// shared returns the accesses to memory that other rows can have too: the script's, and what open allocates.
func (c *checker) shared(x *code, accesses []pointsto.Access) []pointsto.Access {
	return slices.DeleteFunc(slices.Clone(accesses), func(a pointsto.Access) bool {
		return x.maker(a) != nil && c.partOf[x.maker(a)] != c.open
	})
}

// assigned returns the script's variables that s assigns to without going through memory.
func (c *checker) assigned(s *ir.Stmt) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(s.Defs()), func(v *ir.Var) bool { return c.it.Inputs[v] == nil })
}

// lasts reports whether s does something that remains when its row is done.
func (c *checker) lasts(x *code, s *ir.Stmt) bool {
	return x.leaves(s) || x.acts(s) || len(c.assigned(s)) > 0 || len(c.shared(x, x.effects(s).Writes)) > 0
}

// isEffect reports whether it can matter how often s runs. A write to the row's own memory counts: a call that steps a
// generator which was made for the row must not be made twice. So does a print to a file that is always nil.
func (c *checker) isEffect(x *code, s *ir.Stmt) bool {
	return len(x.effects(s).Writes) > 0 || c.lasts(x, s) || library.RoleOf(s) == library.Fprint
}
