// Package schedule chooses which loops get their stages, and writes the plan.
//
// Its interface is made of internal types: it is a part of the makeparallel command, not a library.
package schedule

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

const (
	// leastCost is the estimated work on a row, in nanoseconds, below which handing it to another core gains nothing.
	leastCost = 12
	// leastKeyCost is the same for a loop over a map, which must first collect its keys and then look each one up.
	leastKeyCost = 150
	// leastTotal is the work in a whole loop below which starting a stage gains nothing.
	leastTotal = 50_000
	// fewTurns is the number of turns below which a loop cannot keep many cores busy.
	fewTurns = 8
)

// Thresholds says whether a loop must promise a gain to get its stage.
type Thresholds int

const (
	ByCost Thresholds = iota
	// NoThresholds is for tests, which then reach the code that is generated for cheap loops too.
	NoThresholds
)

// Schedule chooses among the stages, and adds an entry for every loop to pl. A loop with no stage has a refusal.
func Schedule(facts *iteration.Program, stages map[*iteration.Loop]*stage.Stage, t Thresholds, pl *plan.Plan) *stage.Program {
	s := &scheduler{Program: facts, stages: stages, refusals: map[*iteration.Loop]*iteration.Refusal{}}
	for _, loop := range facts.Loops {
		if s.refusals[loop] = loop.Refusal; loop.Refusal == nil && t == ByCost {
			s.refusals[loop] = s.unprofitable(stages[loop])
		}
	}
	s.chooseLevels()
	program := &stage.Program{Facts: facts}
	for _, loop := range facts.Loops {
		if s.refusals[loop] == nil {
			program.Stages = append(program.Stages, stages[loop])
		}
		pl.Loops = append(pl.Loops, s.describe(loop))
	}
	for _, all := range facts.ReadAlls {
		pl.Notes = append(pl.Notes, plan.Note{Pos: s.position(all.Call.Pos()), Text: "the records are read in parallel"})
	}
	program.Faster, program.Expected = s.faster(program.Stages), s.expected(program.Stages)
	return program
}

type scheduler struct {
	*iteration.Program
	stages   map[*iteration.Loop]*stage.Stage
	refusals map[*iteration.Loop]*iteration.Refusal
}

// unprofitable returns why a stage would not make its loop faster, or nil.
func (s *scheduler) unprofitable(st *stage.Stage) *iteration.Refusal {
	c := st.Iteration
	least, share := float64(leastCost), 2.0
	switch {
	case c.Source.Kind == iteration.Keys:
		least = leastKeyCost
	case c.Source.Kind == iteration.Reader && c.Source.Role != library.Next:
		share = 40 // Reading ahead costs the commit nothing.
	}
	if st.ParallelCost*share < st.OrderedCost || st.ParallelCost < least && st.OrderedCost > least {
		why := *st.Pieces[len(st.Pieces)-1].Cause
		why.Reason = "most of its work must be done in order: " + why.Reason
		return &why
	}
	switch turns, stated := iteration.Turns(s.Graph(c.Loop.Func), c.Loop.Stmt); {
	case s.required(c.Loop):
	case st.ParallelCost < least:
		return &iteration.Refusal{Reason: "each turn does too little to be worth handing to another core"}
	case stated && turns*st.ParallelCost < leastTotal && !st.Loops || s.overFields(c.Loop):
		return &iteration.Refusal{Reason: "it is over too soon to be worth starting a stage"}
	}
	return nil
}

// overFields reports whether a loop ranges over the fields of one record, as one over a header does.
func (s *scheduler) overFields(loop *iteration.Loop) bool {
	if loop.Stmt.Op != ir.Range {
		return false
	}
	locs := s.Points.PointsTo(s.Points.Ref(loop.Frames[0], loop.Stmt.Args[0]))
	return len(locs) > 0 && !slices.ContainsFunc(locs, func(l *pointsto.Loc) bool {
		return l.Object.Site.Stmt == nil || library.RoleOf(l.Object.Site.Stmt) != library.ReadRecord
	})
}

func (s *scheduler) required(loop *iteration.Loop) bool {
	return slices.ContainsFunc(s.Directives, func(d directive.Directive) bool { return d.Kind == directive.Require && d.Node == loop.Stmt.Node })
}

// holds reports whether inner runs only during outer.
func (s *scheduler) holds(outer, inner *iteration.Loop) bool {
	return outer != inner && !slices.ContainsFunc(inner.Frames, func(f *pointsto.Frame) bool {
		return !outer.Holds(s.Program, pointsto.Site{Frame: f, Stmt: inner.Stmt})
	})
}

// chooseLevels keeps one level of each nest of loops: the outermost, unless it turns only a few times
// or leaves much of the inner work in its commit.
func (s *scheduler) chooseLevels() {
	var able []*iteration.Loop
	for _, loop := range s.Loops {
		if s.refusals[loop] == nil {
			able = append(able, loop)
		}
	}
	for _, outer := range able {
		st := s.stages[outer]
		i := slices.IndexFunc(able, func(inner *iteration.Loop) bool { return s.holds(outer, inner) && !s.few(inner) })
		reads := st.Iteration.Source.Kind == iteration.Reader
		if i >= 0 && !reads && !s.required(outer) && (s.few(outer) || st.OrderedCost > st.ParallelCost/2) {
			s.refusals[outer] = iteration.Refuse(able[i].Stmt.Pos, "a loop inside it is the better one to divide")
		}
	}
	for _, inner := range s.Loops {
		if why := s.refusals[inner]; why != nil && why.Remedy == "" {
			continue // No remedy would help a loop that is covered, but a plain reason still holds.
		}
		var around *iteration.Loop
		covered := !slices.ContainsFunc(inner.Frames, func(f *pointsto.Frame) bool {
			i := slices.IndexFunc(able, func(outer *iteration.Loop) bool {
				return outer != inner && s.refusals[outer] == nil && !s.stages[outer].Iteration.Source.ReadsFiles &&
					outer.Holds(s.Program, pointsto.Site{Frame: f, Stmt: inner.Stmt})
			})
			if i >= 0 {
				around = able[i]
			}
			return i < 0
		})
		if covered && !s.required(inner) && (inner.Refusal == nil || !strings.HasPrefix(inner.Refusal.Reason, iteration.Fault)) {
			s.refusals[inner] = iteration.Refuse(around.Stmt.Pos, "it runs inside a parallel loop")
		}
	}
}

func (s *scheduler) few(loop *iteration.Loop) bool {
	turns, _ := iteration.Turns(s.Graph(loop.Func), loop.Stmt)
	return turns < fewTurns
}

// faster returns the calls in the user's helpers, as prepare calls them, for which the runtime has a faster equivalent.
func (s *scheduler) faster(stages []*stage.Stage) []*ir.Stmt {
	var calls []*ir.Stmt
	for _, st := range stages {
		for site := range st.Iteration.Points.Sites() {
			ref, _ := site.Stmt.Callee.(*ir.FuncRef)
			fn := site.Frame.Func
			if ref == nil || site.Stmt.Op != ir.Call || site.Stmt.Node == nil || fn.Syntax == nil || fn.Generic || !s.Owns(fn.Package) {
				continue
			}
			if _, ok := library.Faster(ref); ok && !slices.Contains(calls, site.Stmt) && !s.Directives.Covers(directive.Serial, site.Stmt.Pos) {
				calls = append(calls, site.Stmt)
			}
		}
	}
	return calls
}

// expected returns the loops over a slice of names, each of which is opened and read, compressed, by a stage.
func (s *scheduler) expected(stages []*stage.Stage) []*ast.RangeStmt {
	var loops []*ast.RangeStmt
	for _, st := range stages {
		for _, open := range st.Iteration.Source.Opens {
			if loop := s.namesFrom(open.Frame, open.Stmt.Args[0]); st.Iteration.Source.Decompresses && loop != nil && !slices.Contains(loops, loop) {
				loops = append(loops, loop)
			}
		}
	}
	return loops
}

// namesFrom follows a file's name back, through copies and parameters, to a range over a slice.
func (s *scheduler) namesFrom(f *pointsto.Frame, name ir.Value) *ast.RangeStmt {
	g := s.Graph(f.Func)
	v, _ := name.(*ir.Var)
	def := g.Def(v)
	switch i := slices.Index(f.Func.Params, v); {
	case def != nil && def.Op == ir.Copy:
		return s.namesFrom(f, def.Args[0])
	case def != nil && def.Op == ir.Load && def.Place.Kind == ir.Elem && len(def.Place.Path) == 0 && s.Owns(f.Func.Package):
		loop, _ := def.Source.(*ast.RangeStmt)
		return loop
	case i >= 0 && f.Caller.Frame != nil && f.Caller.Stmt.Op == ir.Call && !f.Again && len(f.Caller.Stmt.Args) == len(f.Func.Params):
		return s.namesFrom(f.Caller.Frame, f.Caller.Stmt.Args[i])
	}
	return nil
}

// Required returns an error for each require directive whose loop, or all the loops of whose function, stay serial.
func Required(facts *iteration.Program, pl *plan.Plan) []error {
	var errs []error
	for _, d := range facts.Directives {
		if d.Kind != directive.Require {
			continue
		}
		from, to := facts.Script.Fset.Position(d.Node.Pos()), facts.Script.Fset.Position(d.Node.End())
		if _, isFunc := d.Node.(*ast.FuncDecl); !isFunc {
			to = from
		}
		covered := slices.DeleteFunc(slices.Clone(pl.Loops), func(l *plan.Loop) bool {
			return l.Pos.Filename != from.Filename || l.Pos.Line < from.Line || l.Pos.Line > to.Line
		})
		switch {
		case len(covered) == 0:
			errs = append(errs, fmt.Errorf("%s: //makeparallel:require covers no loop that the script reaches", from))
		case !slices.ContainsFunc(covered, func(l *plan.Loop) bool { return l.Mode != plan.Serial }):
			errs = append(errs, fmt.Errorf("%s: %s; //makeparallel:require forbids that", covered[0].Pos, covered[0].Lines()[0]))
		}
	}
	return errs
}
