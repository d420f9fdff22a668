// Package iteration holds a loop in the form that package normalise gives and package partition takes, and finds its
// binding times.
//
// An iteration is one turn of a loop, cut open just before it takes a row, with its helpers inlined and on the
// assumption that there is a row to take. It is a copy, so it can be rewritten freely.
package iteration

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/substitute"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// A Program is a script's facts, with its loops.
type Program struct {
	*analysis.Facts
	Objects   *substitute.Objects
	Loops     []*Loop // every loop that the user wrote and the program can reach
	ReadAlls  []ReadAll
	Decodings []Decoding
	// Cluster says that chunks may be prepared in other processes.
	Cluster bool
	// Excess counts the steps that its loops took beyond an allowance for each, which is all that most scripts need.
	Excess  int
	Creates []*ir.Stmt // the calls that open a file for writing
	Unnoted bool       // some other call may open one, of which the runtime cannot be told
	Stdins  []ast.Expr // the mentions of standard input by which it may come to be read
}

// A ReadAll is a call that reads every record, and that may do so in parallel.
type ReadAll struct {
	Call        *ast.CallExpr
	Substituted []*substitute.Value // the call itself, and what it needs
}

// A Decoding is a call by which a library decodes every record, and that may do so in parallel.
type Decoding struct {
	Site *ast.CallExpr
	library.Decoding
}

// A Loop is a for statement. It has either an Iteration or a Refusal.
type Loop struct {
	Func      *ir.Func
	Stmt      *ir.Stmt
	Frames    []*pointsto.Frame // every context in which Func runs
	Iteration *Iteration
	Refusal   *Refusal
	// LookPast, if it is not nil, makes the iteration again without stopping at what forbids a stage. It returns all such
	// obstacles, and the iteration if it got to the end. That is good only for estimates.
	LookPast func() (*Iteration, []*Refusal)
}

// Sites returns the loop in all its frames.
func (l *Loop) Sites() []pointsto.Site {
	var sites []pointsto.Site
	for _, f := range l.Frames {
		sites = append(sites, pointsto.Site{Frame: f, Stmt: l.Stmt})
	}
	return sites
}

// Holds reports whether site runs during the loop.
func (l *Loop) Holds(p *Program, site pointsto.Site) bool {
	return slices.ContainsFunc(l.Frames, func(f *pointsto.Frame) bool { return p.During(site, pointsto.Site{Frame: f, Stmt: l.Stmt}) })
}

// A SourceKind says where a loop's rows come from.
type SourceKind int

const (
	Reader   SourceKind = iota // one call in each turn takes a row from a reader
	Counted                    // a for statement counts up by one
	Integers                   // a range over an int
	Elements                   // a range over a slice
	Keys                       // a range over a map, whose keys are collected first
	Sequence                   // a range over a library's iterator, whose values are collected first
)

// A Source is where a loop's rows come from.
type Source struct {
	Kind SourceKind
	// At is where the iteration is cut open: the condition, the post statement or a statement of the body.
	At   ast.Node
	Role library.Role // of a reader's call
	// Operation is the table's entry for that call, unless the reader is the runtime's own.
	Operation library.Operation
	// Stmt is the iteration's RowOpen statement. Its arguments are fixed: the reader and any delimiter,
	// or the limit of the index.
	Stmt         *ir.Stmt
	Inclusive    bool       // the limit is itself an index
	Counter      *types.Var // of a Counted loop
	Index        *ir.Var    // the row's index, unless it comes from a reader
	Items, Table *ir.Var    // inputs: what is ranged over, as a slice or int; and the map of Keys
	Decompresses bool
	ReadsFiles   bool            // prepare reads whole files, and declines the large ones
	Opens        []pointsto.Site // the calls that open the files which a reader reads
	SharesStdin  bool            // if it reads standard input, another reader may go on from where it stops
	Cursor       *ir.Var         // the input from which rows are cut, in place of a reader; Stmt then has only the separator
	InMemory     bool            // the rows are read from bytes that the script may change once it has left the loop
	Archive      types.Type      // of the reader beneath, if the script may move that on to another member
	MustBePlain  bool            // the stage is wrong if its input is unpacked on the way
	Overwrites   []*ir.Stmt      // the calls that may change the input while rows are left, at which the runtime rewinds the reader
	Text         string          // how the script spells the reader, or what it ranges over
}

// An Input is a variable from outside the iteration.
type Input struct {
	Object  *types.Var // nil for the source's Items and Table
	Written bool       // the loop assigns to it, in the iteration or for a declined row
	From    []pointsto.Ref
}

// An Iteration is one turn of a loop.
type Iteration struct {
	Program         *Program
	Loop            *Loop
	analysis.Naming // in the loop's package
	Source          Source
	Body            []*ir.Stmt
	Inputs          map[*ir.Var]*Input
	Pos             token.Pos // where the iteration is cut open

	// Turn is what Body was before anything was moved or declined.
	Turn Turn

	// Horizon is the end of the loop, and Beside what other goroutines may do until then; it is nil if there are none.
	Horizon *pointsto.Horizon
	Beside  *pointsto.Effects

	// Complaining, if not nil, makes the iteration again without declining the rows that only report an error, or gives nil.
	// That one has their statements in Complaints, by Origin.
	Complaining func() *Iteration
	Complaints  map[*ir.Stmt]bool

	// Settled holds tests on inputs. The iteration assumes that they hold, and no row that it commits changes that.
	Settled []Test
	// Cancels holds tests of whether a context has been cancelled. The iteration assumes that none holds.
	Cancels []Test
	// Opening holds what the loop may write before those tests hold.
	Opening []pointsto.Access
	// Declined holds what the loop may write, for a declined row, before it takes another.
	Declined []pointsto.Access
	// Leaving holds what it may write for a row that ends it.
	Leaving []pointsto.Access
	// Disjoint holds pairs of fixed slices that the iteration assumes do not overlap.
	Disjoint []Pair
	// NonNil holds fixed pointers and maps that the iteration assumes are not nil.
	NonNil []*ir.Var
	// Doubts holds the float products that may or may not be fused with a sum, where the Go compiler fuses.
	Doubts []Doubt
	// Kernels holds the inner loops whose sums are computed in vector lanes.
	Kernels []Kernel
	// Squares holds the products of kernels that are rounded alike wherever they are written: no operand can be a load.
	Squares []*ir.Stmt
	// Foreseen holds statements to be committed that cannot panic, because prepare does the same first, or by a settled test.
	Foreseen []*ir.Stmt
	// Substituted holds the readers and writers that the stage needs the runtime to follow.
	Substituted []*substitute.Value
	// Reuses says that the iteration is wrong if its reader returns the same record each time.
	Reuses bool
	// Watched says that the script runs code which can see the loop's state after a panic.
	Watched bool
	// Resumes says that it may do so other than by a deferred call that touches what the loop does.
	Resumes bool
	// Isolated reports whether nothing can write the memory once the loop has begun.
	Isolated func([]pointsto.Access) bool
	// OwnsBytes says that the script keeps or changes the row's bytes, which it may.
	OwnsBytes bool

	// These describe Body as it was at the last call of Analyze.
	Graph  *ir.Graph
	Points *pointsto.Analysis
	Times

	// Sunk holds statements that are to be committed, whatever their binding time.
	Sunk map[*ir.Stmt]bool
	// Seeds gives some of the iteration's own registers references that no statement gives them.
	Seeds   []pointsto.Input
	effects map[*ir.Stmt]*pointsto.Effects
	spent   int // steps, before the latest analysis
}

// A Turn is the serial program against which package check holds a stage. It is one turn of the loop, with its helpers
// inlined and its scratch memory made its own, for a row that comes after the first ones and is read without an error.
// Each later statement names the one that it was made from as its Origin, which Derive and Shallow pass on.
type Turn struct {
	Body  []*ir.Stmt
	Start *ir.Stmt // the statement of the script's own loop at which it starts
}

// A Kernel is an inner loop that compares a point with each row of a fixed matrix.
type Kernel struct {
	Pos      token.Pos
	Sums     *ir.Var // points to the runtime's working storage, which one row may leave to the next
	Searches bool    // the loop visits only the rows that may have the least or greatest sum
}

// A Pair is two fixed slices that must share no element.
type Pair struct {
	A, B        *ir.Var
	MayCoincide bool // they may, though, start at the same element
}

// A Doubt is a path from a float product to a sum.
type Doubt struct {
	Product, Sum *ir.Stmt // Product is nil if it lies outside the loop
	// Plain says that the path has only registers of one function, so it is unchanged unless it is cut.
	Plain bool
}

// A Test is a condition on an iteration's inputs.
type Test struct {
	Stmts []*ir.Stmt
	Cond  ir.Value
	Want  bool
	// Technical says that it only rules out a nil or the like, and has nothing to do with a header.
	Technical bool
	// Lapses says that a row which the script runs may make it false again, so that it must be made before each commit.
	Lapses bool
}

// Anonymous returns a copy of a test whose registers have no names and whose statements have no positions, so that it can be
// written as one expression.
func (c *Iteration) Anonymous(test Test) (stmts []*ir.Stmt, cond ir.Value, want bool) {
	copier := ir.NewCopier()
	for v := range c.Inputs {
		copier.Vars[v] = v
	}
	stmts = copier.List(test.Stmts)
	for _, s := range stmts {
		s.Dst[0].Name, s.Pos, s.Blame = "", token.NoPos, token.NoPos
	}
	return stmts, copier.Var(test.Cond.(*ir.Var)), test.Want
}

// Outer reports whether v is declared outside the iteration.
func (c *Iteration) Outer(v *ir.Var) bool { return v.Global || c.Inputs[v] != nil }

// Tidy simplifies the iteration and analyses it again.
func (c *Iteration) Tidy() {
	c.Body = simplify.All(c.Body, c.Outer)
	c.Analyze()
}

// Analyze finds the iteration's control flow and effects. Its binding times are out of date until Bind is called.
func (c *Iteration) Analyze() {
	if c.Steps() > maxSteps {
		panic(tooLarge())
	}
	c.spent = c.Steps()
	c.Graph, c.Points = ir.NewGraph(c.Body), nil
	// Simplifying and forwarding, which come between two analyses, compare statements in pairs.
	c.spent += len(c.Graph.Stmts) * (len(c.Graph.Stmts) + 40) / 2
	inputs := slices.Clone(c.Seeds)
	for _, v := range c.InputVars() {
		inputs = append(inputs, pointsto.Input{Var: v, From: c.Inputs[v].From})
	}
	fn := &ir.Func{Name: c.Loop.Func.Name, Package: c.Loop.Func.Package, Body: c.Body}
	var err error
	if c.Points, err = c.Program.Attach(pointsto.Attachment{Func: fn, Inputs: inputs, Horizon: c.Horizon}); err != nil {
		panic(tooLarge())
	}
	c.effects = map[*ir.Stmt]*pointsto.Effects{}
}

// maxSteps bounds the work on one loop to about half a second. Like all budgets it is counted, not timed.
const maxSteps = 3_000_000

// Steps returns how much work the iteration has taken so far.
func (c *Iteration) Steps() int {
	if c.Points == nil {
		return c.spent
	}
	return c.spent + c.Points.Steps
}

func tooLarge() *Refusal {
	return &Refusal{Reason: "its body, with all that it calls, is too large to analyse"}
}

// InputVars returns the inputs that the iteration mentions, in order of first mention.
func (c *Iteration) InputVars() []*ir.Var {
	var vars []*ir.Var
	for s := range ir.All(c.Body) {
		for _, v := range append(s.Uses(), s.Dst...) {
			if c.Inputs[v] != nil && !slices.Contains(vars, v) {
				vars = append(vars, v)
			}
		}
	}
	return vars
}
