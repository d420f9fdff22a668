// Package schedule takes the stages that loops could have, and gives those that are worth writing, with the plan.
//
// Its interface is made of internal types: it is a part of the makeparallel command, not a library.
package schedule

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/consteval"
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
	// leastSwept is the number of turns below which the runtime would not start a sweep.
	leastSwept = 25_000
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

// Choose decides which of the stages are to be written. A loop with no stage has a refusal.
func Choose(facts *iteration.Program, stages map[*iteration.Loop]*stage.Stage, t Thresholds) *Choice {
	s := &Choice{facts: facts, stages: stages, thresholds: t, refusals: map[*iteration.Loop]*iteration.Refusal{}}
	for _, loop := range facts.Loops {
		if s.refusals[loop] = loop.Refusal; loop.Refusal == nil && t == ByCost {
			s.refusals[loop] = Unprofitable(facts, stages[loop])
		}
	}
	s.chooseLevels()
	return s
}

// Stages returns those that were chosen.
func (s *Choice) Stages() []*stage.Stage {
	var chosen []*stage.Stage
	for _, loop := range s.facts.Loops {
		if s.refusals[loop] == nil {
			chosen = append(chosen, s.stages[loop])
		}
	}
	return chosen
}

// Modes returns the mode of each loop that gets its stage.
func (s *Choice) Modes() map[*iteration.Loop]plan.Mode {
	modes := map[*iteration.Loop]plan.Mode{}
	for _, st := range s.Stages() {
		modes[st.Iteration.Loop] = st.Mode()
	}
	return modes
}

// Program returns all that is to be written, and adds an entry for every loop to pl.
func (s *Choice) Program(pl *plan.Plan) *stage.Program {
	s.addSweeps()
	values := consteval.New(s.facts.Facts)
	for _, loop := range s.facts.Loops {
		pl.Loops = append(pl.Loops, s.describe(loop, values))
	}
	for _, all := range s.facts.ReadAlls {
		pl.Notes = append(pl.Notes, plan.Note{Pos: s.position(all.Call.Pos()), Text: "the records are read in parallel"})
	}
	for _, d := range s.facts.Decodings {
		pl.Notes = append(pl.Notes, plan.Note{Pos: s.position(d.Site.Pos()), Text: "the records are decoded in parallel"})
	}
	stages := s.Stages()
	pl.Notes = append(pl.Notes, s.libraryNotes(len(stages)+len(s.facts.ReadAlls)+len(pl.Sources) > 0)...)
	return &stage.Program{Facts: s.facts, Stages: stages, Faster: s.faster(stages), Expected: s.expected(stages)}
}

// A Choice says which loops get their stages, and why the others do not.
type Choice struct {
	facts      *iteration.Program
	stages     map[*iteration.Loop]*stage.Stage
	refusals   map[*iteration.Loop]*iteration.Refusal
	thresholds Thresholds
}

// Unprofitable returns why a stage would not make its loop faster, or nil.
func Unprofitable(facts *iteration.Program, st *stage.Stage) *iteration.Refusal {
	s, c := &Choice{facts: facts}, st.Iteration
	least, share := float64(leastCost), 2.0
	switch {
	case c.Source.Kind == iteration.Keys:
		least = leastKeyCost
	case c.Source.Kind == iteration.Reader && c.Source.Role != library.Next:
		share = 40 // Reading ahead costs the commit nothing.
	}
	if st.ParallelCost*share < st.OrderedCost || st.ParallelCost < least && st.OrderedCost > least {
		last := st.Pieces[len(st.Pieces)-1]
		if last.Cause == nil {
			return &iteration.Refusal{Reason: "most of its work must be done in order"}
		}
		why := last.Cause.With(slices.Concat(last.Causes, last.Why.All()))
		why.Reason = "most of its work must be done in order: " + why.Reason
		return why
	}
	switch turns, stated := s.turns(c.Loop); {
	case s.required(c.Loop):
	case st.ParallelCost < least:
		return &iteration.Refusal{Reason: "each turn does too little to be worth handing to another core"}
	case stated && turns*st.ParallelCost < leastTotal && !st.Loops || s.overFields(st):
		return &iteration.Refusal{Reason: "it is over too soon to be worth starting a stage"}
	}
	return nil
}

// turns returns how often a loop turns at most, if the script says so: at the loop, or by ranging over a literal.
func (s *Choice) turns(loop *iteration.Loop) (most float64, stated bool) {
	if most, stated = analysis.MostTurns(s.facts.Graph(loop.Func), loop.Stmt); stated || loop.Stmt.Op != ir.Range || !ir.IsSlice(loop.Stmt.Args[0].Type()) {
		return most, stated
	}
	most = 0
	for _, f := range loop.Frames {
		for _, l := range s.facts.Points.PointsTo(s.facts.Points.Ref(f, loop.Stmt.Args[0])) {
			made := l.Object.Site.Stmt
			if made == nil || made.Op != ir.Literal || len(made.Args) == 0 {
				return 0, false
			}
			most = max(most, float64(len(made.Args)))
		}
	}
	return most, most > 0
}

// overFields reports whether a loop ranges over the fields of one record or line, as one over a header does. A line may be
// all of the input, so it counts only if no turn can take long.
func (s *Choice) overFields(st *stage.Stage) bool {
	loop := st.Iteration.Loop
	if loop.Stmt.Op != ir.Range {
		return false
	}
	locs := s.facts.Points.PointsTo(s.facts.Points.Ref(loop.Frames[0], loop.Stmt.Args[0]))
	return len(locs) > 0 && !slices.ContainsFunc(locs, func(l *pointsto.Loc) bool {
		return l.Object.Site.Stmt == nil || library.RoleOf(l.Object.Site.Stmt) != library.ReadRecord && (st.Loops || !s.splitsLine(l.Object.Site))
	})
}

func (s *Choice) splitsLine(site pointsto.Site) bool {
	if role := library.RoleOf(site.Stmt); role != library.Split && role != library.Fields {
		return false
	}
	text := s.facts.Graph(site.Frame.Func).Def(site.Stmt.Args[0])
	return text != nil && library.RoleOf(text) == library.Text
}

func (s *Choice) required(loop *iteration.Loop) bool {
	return slices.ContainsFunc(s.facts.Directives, func(d directive.Directive) bool { return d.Kind == directive.Require && d.Node == loop.Stmt.Node })
}

// holds reports whether inner runs only during outer.
func (s *Choice) holds(outer, inner *iteration.Loop) bool {
	return outer != inner && !slices.ContainsFunc(inner.Frames, func(f *pointsto.Frame) bool {
		return !outer.Holds(s.facts, pointsto.Site{Frame: f, Stmt: inner.Stmt})
	})
}

// chooseLevels keeps one level of each nest of loops: the outermost, unless it turns only a few times
// or leaves much of the inner work in its commit.
func (s *Choice) chooseLevels() {
	able := map[*ir.Stmt]*iteration.Loop{}
	for _, loop := range s.facts.Loops {
		if s.refusals[loop] == nil {
			able[loop.Stmt] = loop
		}
	}
	better := map[*iteration.Loop]*iteration.Loop{} // for each loop, the first inside it that could be divided instead
	for _, inner := range s.facts.Loops {
		for _, outer := range s.around(inner.Sites()[0], able) {
			if able[inner.Stmt] != nil && better[outer] == nil && s.holds(outer, inner) && !s.few(inner) {
				better[outer] = inner
			}
		}
	}
	for outer, inner := range better {
		st := s.stages[outer]
		if st.Iteration.Source.Kind != iteration.Reader && !s.required(outer) && (s.few(outer) || st.OrderedCost > st.ParallelCost/2) {
			s.refusals[outer] = iteration.Refuse(inner.Stmt.Pos, "a loop inside it is the better one to divide")
		}
	}
	for _, inner := range s.facts.Loops {
		// The user should not be sent to mend a loop that is already covered, so that is said first.
		why := s.refusals[inner]
		if outer := s.covering(inner, able); outer != nil && !s.required(inner) && (why == nil || !why.Fault) {
			if s.refusals[inner] = iteration.Refuse(outer.Stmt.Pos, "it runs inside a parallel loop"); inner.Refusal != nil {
				s.refusals[inner].More = []*iteration.Refusal{{Reason: why.Reason, Pos: why.Pos}}
			}
		}
	}
}

// addSweeps lets the cheap passes that are made round after round have their sweeps. They come last, since a sweep gains
// too little to decide anything else. Other cheap loops are mostly short, or over in one pass.
func (s *Choice) addSweeps() {
	all := map[*ir.Stmt]*iteration.Loop{}
	for _, loop := range s.facts.Loops {
		all[loop.Stmt] = loop
	}
	for _, loop := range s.facts.Loops {
		st := s.stages[loop]
		if loop.Refusal != nil || st.Sweep == nil || st.ParallelCost >= leastCost || s.thresholds != ByCost {
			continue
		}
		turns, stated := analysis.Turns(s.facts.Graph(loop.Func), loop.Stmt)
		st.Swept = s.required(loop) || (!stated || turns >= leastSwept) && slices.ContainsFunc(loop.Sites(), func(site pointsto.Site) bool {
			outer := s.around(site, all)
			return len(outer) == 1 && s.refusals[outer[0]] != nil && makesRounds(outer[0])
		})
		if st.Swept {
			s.refusals[loop] = nil
		}
	}
}

// makesRounds reports whether a loop counts or waits for something, as against taking rows.
func makesRounds(loop *iteration.Loop) bool {
	if loop.Stmt.Op == ir.Range {
		return ir.Is(loop.Stmt.Args[0].Type(), types.IsInteger)
	}
	return !ir.Any(loop.Stmt.Body, func(s *ir.Stmt) bool { return library.RoleOf(s).Reads() })
}

// around returns the loops, among those given, during which a site runs. The outermost is first.
func (s *Choice) around(site pointsto.Site, loops map[*ir.Stmt]*iteration.Loop) []*iteration.Loop {
	var found []*iteration.Loop
	for at := site; at.Frame != nil; at = at.Frame.Caller {
		g := s.facts.Graph(at.Frame.Func)
		for t := at.Stmt; t != nil; t = g.LoopOf(t) {
			if loops[t] != nil && t != site.Stmt {
				found = append(found, loops[t])
			}
		}
	}
	slices.Reverse(found)
	return found
}

// covering returns a parallel loop around inner, if there is one in each of its frames.
func (s *Choice) covering(inner *iteration.Loop, able map[*ir.Stmt]*iteration.Loop) (outer *iteration.Loop) {
	for _, site := range inner.Sites() {
		loops := s.around(site, able)
		i := slices.IndexFunc(loops, func(l *iteration.Loop) bool { return s.refusals[l] == nil && !s.stages[l].Iteration.Source.ReadsFiles })
		if i < 0 {
			return nil
		}
		outer = loops[i]
	}
	return outer
}

func (s *Choice) few(loop *iteration.Loop) bool {
	turns, _ := analysis.Turns(s.facts.Graph(loop.Func), loop.Stmt)
	return turns < fewTurns
}

// faster returns the calls in the user's helpers, as prepare calls them, for which the runtime has a faster equivalent.
func (s *Choice) faster(stages []*stage.Stage) []*ir.Stmt {
	var calls []*ir.Stmt
	seen := map[*ir.Stmt]bool{}
	for _, st := range stages {
		for site := range st.Iteration.Points.Sites() {
			ref, _ := site.Stmt.Callee.(*ir.FuncRef)
			fn := site.Frame.Func
			if ref == nil || site.Stmt.Op != ir.Call || site.Stmt.Node == nil || fn.Syntax == nil || fn.Generic || !s.facts.Owns(fn.Package) {
				continue
			}
			if _, ok := library.Faster(ref); ok && !seen[site.Stmt] && !s.facts.Directives.Covers(directive.Serial, site.Stmt.Pos) {
				seen[site.Stmt], calls = true, append(calls, site.Stmt)
			}
		}
	}
	return calls
}

// expected returns the loops over a slice of names, each of which is opened and read, compressed, by a stage.
func (s *Choice) expected(stages []*stage.Stage) []*ast.RangeStmt {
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
func (s *Choice) namesFrom(f *pointsto.Frame, name ir.Value) *ast.RangeStmt {
	g := s.facts.Graph(f.Func)
	v, _ := name.(*ir.Var)
	def := g.Def(v)
	switch i := slices.Index(f.Func.Params, v); {
	case def != nil && def.Op == ir.Copy:
		return s.namesFrom(f, def.Args[0])
	case def != nil && def.Op == ir.Load && def.Place.Kind == ir.Elem && len(def.Place.Path) == 0 && s.facts.Owns(f.Func.Package):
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
