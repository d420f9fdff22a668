package normalise

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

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

// replace puts a list in place of one statement. The iteration must then be analysed again.
func (b *builder) replace(s *ir.Stmt, list ...*ir.Stmt) {
	b.Body = ir.Replace(b.Body, map[*ir.Stmt][]*ir.Stmt{s: list})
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

func (b *builder) lookup(name library.Name) types.Object {
	pkg, _ := b.Program.Script.Import(name.Path)
	return pkg.Scope().Lookup(name.Name)
}

// callOf returns a call, in the place of s, of a function that has one result.
func (b *builder) callOf(s *ir.Stmt, name library.Name, args ...ir.Value) *ir.Stmt {
	fn := b.lookup(name).(*types.Func)
	call := s.Derive(ir.Call, &ir.Var{Typ: fn.Signature().Results().At(0).Type()}, args...)
	call.Callee = b.Program.Ref(fn)
	return call
}
