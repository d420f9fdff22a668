// Package analysis takes a type-checked script and gives the [Facts] that every pass asks: what a statement may read,
// write, keep or call; whether it may panic, block, look at its caller or not end; how much it allocates; whether a
// float product reaches a sum; and whether something can be named in a given place. It changes nothing.
//
// It fails closed. The zero value of each answer is the unsafe one, and what cannot be followed is opaque.
//
// Its interface is made of internal types: it is a part of the makeparallel command, not a library.
package analysis

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/script"
)

// Options say what is known of the functions that the script does not define.
type Options struct {
	// Pure holds the functions that the user vouches for, as pkg.Func or pkg.Type.Method.
	Pure *Vouchers
	// Summarise describes a library's function that the table lacks. If it is nil, all such functions are opaque.
	Summarise func(*ir.FuncRef) *library.Func
	// Tested says that tests, which are not analysed, will be built with the script and may read any field.
	Tested bool
}

// Facts holds what is known about a whole script.
type Facts struct {
	*lower.Program
	Points     *pointsto.Analysis
	Directives directive.Set

	// Unsafe is an import by which any memory may have another name, or nil.
	Unsafe *ast.ImportSpec
	// Deferred holds the effects of all deferred calls, and of the goroutines that they may wait for.
	Deferred pointsto.Effects
	// Starts holds the statements that start a goroutine of the script's own.
	Starts []pointsto.Site

	functions []*ir.Func // see Functions
	config    pointsto.Config
	index     *index // nil until it is needed
	decoded   map[*types.Struct]FieldUse
	tested    bool
	usages    *typeutil.Map // likewise

	bounds      map[*pointsto.Frame]Bound
	roots       map[*pointsto.Frame]Code // see Turn
	loops       map[loopKey]Bound
	results     map[resultKey]Bound
	costs       map[*pointsto.Frame]float64
	allocations map[*pointsto.Frame]float64
	panics      map[*pointsto.Frame]bool
	statements  map[*ir.Graph]map[ast.Node][]*ir.Stmt
}

// attempts are the ways in which a program is analysed, the most precise first. Each bounds the solver's work to about
// a second. Cloning and a holder for each opaque call are what can make that work grow faster than the program.
var attempts = []pointsto.Config{
	{MaxSteps: 4_000_000, MaxFrames: 8000},
	{MaxSteps: 3_000_000, MaxFrames: 500, OneHolder: true},
}

// ErrTooLarge is the error for a script about which nothing is known, because it is past the budget.
var ErrTooLarge = pointsto.ErrBudget

// Analyze finds the facts about s. Besides ErrTooLarge, its errors are those of the script's directives.
func Analyze(s *script.Program, o Options) (*Facts, error) {
	directives, err := directive.Find(s)
	if err != nil {
		return nil, err
	}
	f := New(lower.New(s))
	f.Directives, f.Unsafe, f.tested = directives, unsafeImport(s), o.Tested
	for _, f.config = range attempts {
		f.config.Describe = func(ref *ir.FuncRef) *library.Func { return f.describe(ref, o) }
		if f.Points, err = pointsto.Analyze(f.Program, f.config); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	for site := range f.Points.Sites() {
		if site.Starts() {
			f.Starts = append(f.Starts, site)
		}
		if site.Stmt.Mode == ir.Deferred {
			f.Deferred.Add(f.Points.Effects(site))
		}
	}
	if f.Deferred.Syncs {
		for _, start := range f.Starts {
			f.Deferred.Add(f.Points.Effects(start))
		}
	}
	f.Points.SpellOut(&f.Deferred) // They run past the horizon of any loop.
	return f, nil
}

// New returns the facts that follow from the frames of any analysis of p, as opposed to those about a whole program.
func New(p *lower.Program) *Facts {
	return &Facts{
		Program: p, bounds: map[*pointsto.Frame]Bound{}, costs: map[*pointsto.Frame]float64{},
		allocations: map[*pointsto.Frame]float64{}, panics: map[*pointsto.Frame]bool{},
		roots: map[*pointsto.Frame]Code{}, loops: map[loopKey]Bound{}, results: map[resultKey]Bound{},
		statements: map[*ir.Graph]map[ast.Node][]*ir.Stmt{}, decoded: map[*types.Struct]FieldUse{},
	}
}

// describe returns the description of a function, or nil if it is the script's own and is to be followed.
func (f *Facts) describe(ref *ir.FuncRef, o Options) *library.Func {
	fn := ref.Object
	if o.Pure.Covers(fn) || f.Directives.Vouches(fn) {
		return library.Vouched()
	}
	if spec := library.Describe(fn, ref.Version); spec != nil || f.Package(fn.Pkg()) != nil {
		return spec
	}
	if o.Summarise == nil {
		return &library.Func{Why: "nothing describes it"}
	}
	return o.Summarise(ref)
}

// attachedSteps bounds the work of analysing one loop or task again.
const attachedSteps = 1_000_000

// Attach analyses a function as if it ran once, by the horizon, beside the whole program. See pointsto.Analysis.Attach.
func (f *Facts) Attach(x pointsto.Attachment) (*pointsto.Analysis, error) {
	strings := x.Config.Strings
	x.Config = f.config
	x.Config.MaxSteps, x.Config.Strings = attachedSteps, strings
	return f.Points.Attach(x)
}

// Spawns reports whether the script may start a goroutine that runs code of its own.
func (f *Facts) Spawns() bool { return len(f.Starts) > 0 }

// Beside returns what other goroutines may do while the sites run, which are one statement in all its frames, or nil if
// there are none. Those of opaque code are left out: they are among the effects of what meets them.
func (f *Facts) Beside(sites []pointsto.Site) *pointsto.Effects {
	if slices.ContainsFunc(sites, f.Points.Unordered) {
		return f.Points.Summary(f.Points.Root)
	}
	var beside *pointsto.Effects
	horizon := f.Points.Horizon(sites...)
	for _, start := range f.Starts {
		if horizon.Precedes(start) {
			beside = cmp.Or(beside, new(pointsto.Effects))
			beside.Add(f.Points.Effects(start))
		}
	}
	return beside
}

// Editable reports whether the user wrote the statement.
func (f *Facts) Editable(site pointsto.Site) bool {
	if site.Stmt.Node == nil {
		return false
	}
	pkg, file := f.Script.FileOf(site.Stmt.Node.Pos())
	return pkg != nil && pkg.Own && !file.Added
}

func unsafeImport(s *script.Program) *ast.ImportSpec {
	for _, pkg := range s.Packages {
		for _, file := range pkg.Files {
			for _, spec := range file.Syntax.Imports {
				if !file.Added && library.Unsafe(strings.Trim(spec.Path.Value, "`\"")) {
					return spec
				}
			}
		}
	}
	return nil
}

// Code is a list of statements as one frame runs it. It answers the questions that need control flow.
type Code struct {
	*Facts
	Frame *pointsto.Frame
	Flow  *ir.Graph
	// Fixed, if not nil, reports whether a register has the same value for every row of a loop.
	Fixed func(*ir.Var) bool
}

// In returns the body of a frame's function.
func (f *Facts) In(frame *pointsto.Frame) Code {
	return Code{Facts: f, Frame: frame, Flow: f.Graph(frame.Func)}
}

// Turn returns the body of an attached function that is one turn of a loop.
func (f *Facts) Turn(root *pointsto.Frame, flow *ir.Graph, fixed func(*ir.Var) bool) Code {
	f.roots[root] = Code{Facts: f, Frame: root, Flow: flow, Fixed: fixed}
	return f.roots[root]
}

// codeOf is In for a frame that may be a turn.
func (f *Facts) codeOf(frame *pointsto.Frame) Code {
	if turn, ok := f.roots[frame]; ok {
		return turn
	}
	return f.In(frame)
}

func (c Code) site(s *ir.Stmt) pointsto.Site { return pointsto.Site{Frame: c.Frame, Stmt: s} }

func (c Code) effects(s *ir.Stmt) *pointsto.Effects { return c.Frame.Analysis.Effects(c.site(s)) }
