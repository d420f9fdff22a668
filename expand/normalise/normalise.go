// Package normalise takes a script's facts, and gives each loop as an iteration with binding times, or the reason that
// it stays serial. Six spellings of one loop come out alike. For example,
//
//	for line := 0; sc.Scan(); line++ {           row open sc
//		if line == 0 { continue }                text = row text
//		v, err := parse(sc.Text())               v, err = strconv.ParseFloat(text, 64)
//		if err != nil { return err }             if err != nil { decline }
//		sum += v                                 sum = sum + v; line = line + 1
//	}                                            ...once line > 0
//
// The steps are listed in [steps], and each has a file. They work on a copy, and the script is not changed.
package normalise

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/substitute"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// Loops finds the loops of a script. Those for which skip returns true are left out.
func Loops(facts *analysis.Facts, cluster bool, skip func(token.Pos) bool, trace ir.Tracer) *iteration.Program {
	a := &analyzer{Program: &iteration.Program{Facts: facts, Objects: substitute.NewObjects(facts), Cluster: cluster}, trace: trace}
	a.survey()
	a.Loops = slices.DeleteFunc(a.Loops, func(loop *iteration.Loop) bool { return skip != nil && skip(loop.Stmt.Pos) })
	// If the budget runs out, it should not be before the loops that read the input.
	reads := func(loop *iteration.Loop) bool {
		return ir.Any(loop.Stmt.Body, func(s *ir.Stmt) bool { return takesRow(pointsto.Site{Frame: loop.Frames[0], Stmt: s}, 0) })
	}
	others := slices.DeleteFunc(slices.Clone(a.Loops), reads)
	for _, loop := range append(slices.DeleteFunc(slices.Clone(a.Loops), func(l *iteration.Loop) bool { return !reads(l) }), others...) {
		if loop.Refusal = a.excluded(loop); loop.Refusal == nil {
			loop.Iteration, loop.Refusal = a.iterationOf(loop)
		}
	}
	if a.Unsafe == nil {
		a.findReadAlls()
		a.findDecodings()
	}
	return a.Program
}

// An analyzer holds what all loops of a program need to know about the rest of it.
type analyzer struct {
	*iteration.Program
	trace      ir.Tracer
	unnoted    []pointsto.Site // see createsUnnoted
	lendsStdin bool            // a library returns standard input, so the runtime cannot be told who holds it
}

// loopSteps bounds the work on all the loops of a program, beyond stepsPerLoop for each.
const (
	loopSteps    = 6_000_000
	stepsPerLoop = 20_000
)

// survey finds the loops and the program-wide facts.
func (a *analyzer) survey() {
	loops := map[ast.Node]*iteration.Loop{}
	for site := range a.Points.Sites() {
		s, fn := site.Stmt, site.Frame.Func
		if a.createsUnnoted(site) {
			a.unnoted, a.Unnoted = append(a.unnoted, site), true
		}
		a.lendsStdin = a.lendsStdin || slices.ContainsFunc(site.Library(), func(f *library.Func) bool { return f.May(library.Stdin) && !f.Is(library.Fresh) })
		if !a.Editable(site) {
			continue
		}
		if _, ok := s.Node.(*ast.CallExpr); ok && creates(s) && !slices.Contains(a.Creates, s) {
			a.Creates = append(a.Creates, s)
		}
		if e, ok := s.Node.(ast.Expr); ok && a.takesStdin(site) && !slices.Contains(a.Stdins, e) {
			a.Stdins = append(a.Stdins, e)
		}
		if !s.IsLoop() {
			continue
		}
		if loops[s.Node] == nil {
			loops[s.Node] = &iteration.Loop{Func: fn, Stmt: s}
			a.Loops = append(a.Loops, loops[s.Node])
		}
		if loop := loops[s.Node]; loop.Stmt == s {
			loop.Frames = append(loop.Frames, site.Frame)
		} else if loop.Refusal == nil {
			loop.Func = nil
		}
	}
	slices.SortFunc(a.Loops, func(x, y *iteration.Loop) int {
		return plan.Compare(a.Script.Fset.Position(x.Stmt.Pos), a.Script.Fset.Position(y.Stmt.Pos))
	})
}

// excluded returns why a loop is not to be looked at, or nil.
func (a *analyzer) excluded(loop *iteration.Loop) *iteration.Refusal {
	pos := loop.Stmt.Pos
	if loop.Func == nil {
		loop.Func = loop.Frames[0].Func
		if !loop.Func.Generic {
			return iteration.Refuse(pos, "another case falls through to it")
		}
	}
	if a.Directives.Covers(directive.Serial, pos) {
		return &iteration.Refusal{Reason: "it is marked //makeparallel:serial"}
	}
	if spec := a.Unsafe; spec != nil {
		return iteration.Refuse(spec.Pos(), "the script imports %s, so any memory may have another name", spec.Path.Value)
	}
	for _, site := range a.Adjusting() {
		if loop.Holds(a.Program, site) {
			return iteration.Refuse(a.Points.Pos(site), "it changes a library's variable, which any call may read")
		}
	}
	for _, site := range a.Calling(library.Task) {
		if site.Frame.Func == loop.Func && a.Graph(loop.Func).Inside(site.Stmt, loop.Stmt) {
			return iteration.Refuse(site.Stmt.Pos, "its turns start tasks, which share out their work")
		}
	}
	if a.Excess > loopSteps {
		return &iteration.Refusal{Reason: "the script has more loops than can be analysed"}
	}
	if loop.Func.Generic {
		return &iteration.Refusal{Reason: "it is in a generic function"}
	}
	return nil
}
