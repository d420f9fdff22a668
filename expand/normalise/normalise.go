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

// A builder makes the iteration of one loop.
type builder struct {
	*iteration.Iteration
	a      *analyzer
	copier *ir.Copier
	cursor *ir.Var           // the script's register from which rows are cut, if there is no reader
	read   *ir.Stmt          // the call that takes a row, until it is replaced
	kept   map[*ir.Stmt]bool // copies of scratch values back to the variables outside the loop
	own    []*pointsto.Loc   // the reader itself
	reader []pointsto.Access // the reader and all that it reads from
	eager  bool              // float arithmetic is inlined, so that a kernel can be seen

	// If it is lenient, it goes on past what forbids a stage, and notes that. See object.
	lenient   bool
	obstacles []*iteration.Refusal

	keepsComplaints bool // the rows that only report an error are not declined
	complained      bool // there are such rows

	cautions
	needed cautions // what a refusal has shown to be needed, with which the loop is tried again
}

// Cautions are each needed only if some statement is left once the cold paths have been cut, which is seldom.
type cautions struct {
	keepsCallers   bool // a helper that looks at its callers is not inlined
	keepsFiles     bool // no file is opened ahead, and no helper that defers is inlined
	keepsPolls     bool // contexts are not assumed to stay uncancelled
	keepsSentinels bool // no row is declined for storing a value that stands for none
}

// iterationOf runs the steps that turn a loop into an iteration with binding times.
func (a *analyzer) iterationOf(loop *iteration.Loop) (*iteration.Iteration, *iteration.Refusal) {
	var vectorised *iteration.Iteration
	if iteration.Guard(func() *iteration.Refusal { vectorised = a.withKernels(loop); return nil }) == nil && vectorised != nil {
		return vectorised, nil
	}
	return a.attempt(loop, false)
}

// attempt is iterationOf for a loop that has no kernel.
func (a *analyzer) attempt(loop *iteration.Loop, keepsComplaints bool) (*iteration.Iteration, *iteration.Refusal) {
	b := a.newBuilder(loop)
	b.keepsComplaints = keepsComplaints
	refusal := b.build()
	for refusal != nil && b.needed != b.cautions {
		needed := b.needed
		b = a.newBuilder(loop)
		b.cautions, b.needed, b.keepsComplaints = needed, needed, keepsComplaints
		refusal = b.build()
	}
	if refusal != nil {
		if cautions := b.cautions; b.obstacles != nil {
			loop.LookPast = func() (*iteration.Iteration, []*iteration.Refusal) { return a.lookPast(loop, cautions) }
		}
		return nil, refusal
	}
	if refusal := iteration.Guard(b.addRows); refusal != nil {
		return nil, refusal
	}
	if b.complained && !keepsComplaints && !a.Cluster { // An error cannot be sent from another rank.
		b.Complaining = func() *iteration.Iteration {
			c, _ := a.attempt(loop, true)
			return c
		}
	}
	return b.Iteration, nil
}

// object refuses the loop for a reason, if there is one, that leaves its iteration whole, so that a lenient builder can go on.
// Any other gives up at once, by a panic that iteration.Guard turns into the refusal.
func (b *builder) object(why *iteration.Refusal) {
	if why == nil {
		return
	} else if b.obstacles = append(b.obstacles, why); !b.lenient {
		panic(why)
	}
}

func (a *analyzer) lookPast(loop *iteration.Loop, needed cautions) (*iteration.Iteration, []*iteration.Refusal) {
	quiet := *a
	quiet.trace = nil
	b := quiet.newBuilder(loop)
	b.lenient, b.cautions = true, needed
	if refusal := b.build(); refusal == nil {
		return b.Iteration, b.obstacles
	} else if !refusal.Fault { // Later steps rely on what has been objected to.
		b.object(refusal)
	}
	return nil, b.obstacles
}

func (a *analyzer) newBuilder(loop *iteration.Loop) *builder {
	return &builder{
		Iteration: &iteration.Iteration{
			Program: a.Program, Loop: loop, Naming: a.From(loop.Func.Package),
			Horizon: a.Points.Horizon(loop.Sites()...), Beside: a.Beside(loop.Sites()),
			Inputs: map[*ir.Var]*iteration.Input{}, Sunk: map[*ir.Stmt]bool{}, Complaints: map[*ir.Stmt]bool{},
		},
		a: a, copier: ir.NewCopier(), kept: map[*ir.Stmt]bool{},
	}
}

// A step rewrites or checks the iteration. It returns why the loop stays serial, or nil.
type step struct {
	name string
	run  func(*builder) *iteration.Refusal
}

// steps are run in this order. Each comment says what a step needs of those before it.
var steps = []step{
	{"cut", (*builder).cut},
	{"inputs", (*builder).findInputs},
	{"inline", (*builder).inline},
	{"fma", (*builder).findDoubts},          // before any path is cut, since a join rounds a product
	{"scratch", (*builder).privatiseMemory}, // likewise, since declined rows rely on it too
	{"row", (*builder).takeRow},             // the read may have been in a helper
	{"results", (*builder).spreadResults},
	{"first-rows", (*builder).checkFirstRows},
	{"settle", (*builder).settle},
	{"cancel", (*builder).assumeUncancelled},
	{"row-first", (*builder).checkRowComesFirst}, // a poll may have come before it
	{"reader", (*builder).checkReader},
	{"files", (*builder).readFilesAhead},
	{"decodes", (*builder).declineUndecoded},
	{"turn", (*builder).keepTurn},      // all that is assumed of a row has been, and nothing has moved yet
	{"decline", (*builder).decline},    // gives the first binding times that hold
	{"prints", (*builder).splitPrints}, // only those that are not declined
	{"numbered", (*builder).formatAroundState},
	{"encodes", (*builder).splitEncodes},
	{"returns", (*builder).checkReturns},
	{"finish", (*builder).finish},
}

// Steps returns the names under which the steps are traced.
func Steps() []string {
	var names []string
	for _, s := range steps {
		names = append(names, s.name)
	}
	return names
}

func (b *builder) build() *iteration.Refusal {
	defer func() { b.a.Excess += max(0, b.Steps()-stepsPerLoop) }()
	for _, s := range steps {
		if refusal := iteration.Guard(func() *iteration.Refusal {
			refusal := s.run(b)
			if refusal == nil {
				b.a.trace.Trace(s.name, b.Loop.Stmt.Pos, b.Body)
			}
			return refusal
		}); refusal != nil {
			return refusal
		}
	}
	return nil
}

// keepTurn copies the iteration for package check.
func (b *builder) keepTurn() *iteration.Refusal {
	copier := ir.NewCopier()
	for _, s := range b.Graph.Stmts {
		for _, v := range append(s.Uses(), s.Dst...) {
			copier.Vars[v] = v
		}
	}
	b.Turn = iteration.Turn{Body: copier.List(b.Body), Start: b.cutAt()}
	for _, s := range b.Graph.Stmts {
		s.Origin = copier.Stmts[s]
	}
	return nil
}

// finish checks what only the finished iteration can show, and notes how the rest of the program sees it.
func (b *builder) finish() *iteration.Refusal {
	for _, arg := range b.Source.Stmt.Args {
		if b.TimeOf(arg) != iteration.Fixed {
			b.object(iteration.Refuse(b.Source.Stmt.Pos, "%s changes while the loop runs", b.SpellValue(arg)))
		}
	}
	if b.Cancels != nil && b.needsPolls() {
		b.needed.keepsPolls = true
		return iteration.Refuse(b.Loop.Stmt.Pos, "it must see at once when a context that it polls is cancelled")
	}
	if b.commitsOpened() {
		return iteration.Refuse(b.Loop.Stmt.Pos, "its files must be read in order")
	}
	all := b.Points.Summary(b.Points.Root)
	b.Resumes = b.a.Deferred.Recovers || slices.ContainsFunc(b.Loop.Frames, mayBeRecovered) ||
		slices.ContainsFunc(b.a.Deferred.Writes, func(w pointsto.Access) bool {
			return b.Points.Overlaps([]pointsto.Access{w}, b.reader) && !closes(w.Site)
		})
	b.Watched = b.Resumes || b.Points.Conflict(&b.a.Deferred, all)
	b.Isolated = func(reads []pointsto.Access) bool {
		return !b.Source.InMemory && !slices.ContainsFunc(b.a.Touching(reads), func(site pointsto.Site) bool {
			return b.Points.Overlaps(reads, b.a.Points.Own(site).Writes) && b.follows(site)
		})
	}
	return b.checkAccessors()
}

// mayBeRecovered reports whether f is called by code that is not the script's and may recover from its panic: a task, a
// function that formats, or any that the table does not describe.
func mayBeRecovered(f *pointsto.Frame) bool {
	caller := f.Caller
	if caller.Frame == nil {
		return f != f.Analysis.Root
	}
	return library.RoleOf(caller.Stmt) == library.Task ||
		len(caller.Library()) > 0 && (library.Of(caller.Stmt) == nil || f.Func.Implements(library.FormatMethods)) || mayBeRecovered(caller.Frame)
}

// follows reports whether site can run once the loop has begun, without one of the sites between being passed.
func (b *builder) follows(site pointsto.Site, between ...pointsto.Site) bool {
	return slices.ContainsFunc(b.Loop.Frames, func(f *pointsto.Frame) bool {
		return b.a.Points.MayFollow(site, pointsto.Site{Frame: f, Stmt: b.Loop.Stmt}, between...)
	})
}
