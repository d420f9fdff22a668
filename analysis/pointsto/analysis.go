package pointsto

import (
	"errors"
	"go/types"
	"math"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
)

// A Config says how a program is analysed.
type Config struct {
	// Describe returns the description of a function, or nil if its source is to be followed.
	Describe func(*ir.FuncRef) *library.Func
	// MaxSteps bounds the work. It is counted, not timed, so that every machine gets the same answer.
	MaxSteps int
	// MaxFrames bounds the cloning. Beyond it, all sites share one frame of each function.
	MaxFrames int
	// OneHolder makes all opaque calls share their memory, which is far cheaper where there are many.
	OneHolder bool
	// Strings makes strings count as references to their bytes.
	Strings bool
}

// stepsPerStatement is what setting up a statement's constraints costs, beside passing one location along one edge.
const stepsPerStatement = 10

// ErrBudget is the error for an analysis that needs more than Config.MaxSteps.
var ErrBudget = errors.New("it is too large to analyse")

// An Analysis is the solution for a whole program, for one more function run on top of that, or for one function alone.
type Analysis struct {
	Config
	Program *lower.Program
	Root    *Frame
	Frames  []*Frame // those that this analysis added, callers first
	Steps   int      // taken so far, by the solver and by questions

	// These hold for the whole program.
	Reuses     bool // some reader is told to reuse its records
	AddsSource bool // some log handler may name the function that logs

	base          *Analysis
	horizon       *Horizon            // of an attached function; nil if it may run at any time
	early         func(*ir.Stmt) bool // see Attachment
	params        []*Param            // nil unless one function is analysed alone
	returnedError *Object             // an error from one of its callbacks, which only an interface can hold

	statics map[staticKey]*Object
	loans   map[*Object][]loan // what each reader has lent, in the whole program
	shared  map[*ir.Func]*Frame
	opaqueState

	nodes     map[key]*node
	edges     map[edge]bool
	queue     []*node
	interiors map[key]Ref
	leafCache map[types.Type][]leaf

	summaries map[*Frame]*Effects
	own       map[Site]*Effects
}

// A staticKey names an object that exists once.
type staticKey struct {
	object types.Object
	state  string // of a library
	inner  bool
}

func newAnalysis(p *lower.Program, c Config) *Analysis {
	a := &Analysis{
		Config: c, Program: p, statics: map[staticKey]*Object{}, loans: map[*Object][]loan{}, shared: map[*ir.Func]*Frame{},
		nodes: map[key]*node{}, edges: map[edge]bool{}, interiors: map[key]Ref{}, leafCache: map[types.Type][]leaf{},
		summaries: map[*Frame]*Effects{}, own: map[Site]*Effects{},
	}
	a.opaqueState = newOpaqueState(a)
	return a
}

// Analyze solves a whole program. Its only error is ErrBudget.
func Analyze(p *lower.Program, c Config) (*Analysis, error) {
	a := newAnalysis(p, c)
	if err := a.run(func() { a.Root = a.newFrame(p.Entry(), Site{}) }); err != nil {
		return nil, err
	}
	for site := range a.Sites() {
		a.Reuses = a.Reuses || setsField(site.Stmt, library.ReuseRecord)
		a.AddsSource = a.AddsSource || setsField(site.Stmt, library.AddSource) ||
			site.Frame.Func.Implements([]string{library.Handle}) && site.Frame.Again
	}
	a.AddsSource = a.AddsSource || a.byPackage[library.StateOf(library.Slog)] != nil
	return a, nil
}

// setsField reports whether s may set a field of the given name.
func setsField(s *ir.Stmt, name string) bool {
	if s.Op == ir.Literal {
		t, ok := s.Dst[0].Typ.Underlying().(*types.Struct)
		return ok && slices.ContainsFunc(s.Keys, func(i int) bool { return t.Field(i).Name() == name })
	}
	return s.Place != nil && slices.ContainsFunc(s.Place.Path, func(step ir.Step) bool {
		return step.Field != nil && step.Field.Name() == name
	})
}

// An abort unwinds the solver, whose watchers call each other to any depth.
type abort struct{ error }

// run solves the constraints that setup adds.
func (a *Analysis) run(setup func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case abort:
			err = r.error
		default:
			panic(r)
		}
	}()
	setup()
	a.solve()
	a.findRealHolders()
	a.MaxSteps = math.MaxInt // Questions about the solution add a few nodes.
	return nil
}

func (a *Analysis) spend(steps int) {
	if a.Steps += steps; a.Steps > a.MaxSteps {
		panic(abort{ErrBudget})
	}
}

// An Input gives a register of an attached function the references that other registers or captured variables hold.
type Input struct {
	Var  *ir.Var
	From []Ref
}

// An Attachment is a function to analyse beside the whole program.
type Attachment struct {
	Func    *ir.Func
	Inputs  []Input
	Horizon *Horizon // by which it has run; nil if it may run at any time
	Config  Config
	// Early, if not nil, picks out statements that run before all the others, wherever they stand.
	Early func(*ir.Stmt) bool
}

// Attach analyses a function as if it ran once beside the whole program. What it allocates is thereby told apart from
// all that the program allocates, even by the same statements. The analysis a is not changed.
// Its only error is ErrBudget.
func (a *Analysis) Attach(x Attachment) (*Analysis, error) {
	b := newAnalysis(a.Program, x.Config)
	b.base, b.horizon, b.Reuses, b.AddsSource, b.realms = a, x.Horizon, a.Reuses, a.AddsSource, a.realms
	b.early = x.Early
	if b.Strings == a.Strings {
		b.leafCache = a.leafCache
	}
	return b, b.run(func() {
		b.Root = b.newFrame(x.Func, Site{})
		for _, in := range x.Inputs {
			for _, from := range in.From {
				b.flow(b.Ref(b.Root, in.Var), from)
			}
		}
	})
}

// Attached reports whether a is the analysis of a function beside the whole program.
func (a *Analysis) Attached() bool { return a.base != nil }

// Outlives returns the objects that an attached function leaves reachable from the given values,
// or from memory that it did not allocate.
func (a *Analysis) Outlives(values []Ref) map[*Object]bool {
	var roots []*Loc
	unreal := map[*Object]bool{}
	for _, h := range a.holders {
		unreal[h.code], unreal[h.data], unreal[h.given.object] = !h.real, !h.real, !h.real
	}
	for k, n := range a.nodes {
		if k.object != nil && !a.Allocates(k.object) && !unreal[k.object] {
			roots = append(roots, n.locs...)
		}
	}
	for _, v := range values {
		roots = append(roots, a.PointsTo(v)...)
	}
	objects := map[*Object]bool{}
	for _, l := range a.Reach(roots) {
		objects[l.Object] = true
	}
	return objects
}

// Allocates reports whether o is surely allocated during the run of a's root. What opaque code returns need not be.
func (a *Analysis) Allocates(o *Object) bool { return o.holder == nil && o.Site.Under(a.Root) != nil }
