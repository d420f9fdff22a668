// Package stage describes a stage: what a loop does ahead of time on each chunk, and how that is committed.
// Package partition makes stages, schedule chooses among them, and codegen writes them out.
package stage

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/substitute"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// A Program is all that is to change in a script.
type Program struct {
	Facts  *iteration.Program
	Stages []*Stage
	// Faster holds the calls, in helpers that prepare calls, for which the runtime has a faster equivalent.
	Faster []*ir.Stmt
	// Expected holds the loops over file names whose compressed files a stage reads.
	Expected []*ast.RangeStmt
	// Maps says which maps may stay in partitions. If it is nil, none does.
	Maps *substitute.Maps
}

// A Stage is the parallel form of one loop.
type Stage struct {
	Iteration *iteration.Iteration
	Plan      *plan.Loop // its entry in the plan, once it is scheduled
	Open      []*ir.Stmt // computes the fixed values
	// Prepare is one Block, which is run for each row.
	Prepare *ir.Stmt
	Pieces  []*Piece
	// Sweep, if not nil, is one Block that prepares a row and commits it at once. Swept says that it is written in place of those two.
	Sweep   *ir.Stmt
	Swept   bool
	Counter *Counter // nil unless a commit asks for the numbers of its rows
	Arenas  []*types.Named
	Slab    *Slab     // or nil
	Cells   []*ir.Var // registers that stand for the result of splitting a string
	Probes  []Probe
	Helpers []*Helper
	// Redirected holds the calls, in Prepare and in the helpers, that go to a helper in place of its original.
	Redirected map[*ir.Stmt]*Helper
	// Weigh, if not nil, computes from the row's index the size of its group, and ends with a Return.
	Weigh []*ir.Stmt
	// Weight is the type of a group's elements, if the group is brought into memory to be prepared.
	Weight types.Type
	Travel *Travel // nil unless other ranks may prepare its chunks
	// Fetched holds the slices that Open indexes, and whose rows may lie on other ranks.
	Fetched []ir.Value

	Columns    []ir.Value // the indices of the fields or cells that are used
	AllColumns bool       // other fields of the record are used too
	Declines   []token.Pos
	// KeepsStrings says that a commit may keep some of a row's text, so that each record needs memory of its own.
	KeepsStrings bool

	// MultipliesAndAdds says that code which is written anew has a float product and a sum.
	MultipliesAndAdds bool

	Fuses     token.Pos // a product that may be rounded differently where Go fuses it, so that the stage must not run there
	Loops     bool      // a row may take any time, because a loop in it turns as often as the data says
	Unbounded bool
	Isolated  bool
	Guarded   bool // its ordered commit may panic, and the script may then go on, or leave something unwritten

	// Estimated nanoseconds per row: on any core, and on the script's goroutine.
	ParallelCost, OrderedCost float64
}

// Shared returns the results of open, and the inputs, that the stage must hold for its other code.
func (st *Stage) Shared() map[*ir.Var]bool {
	c, shared := st.Iteration, map[*ir.Var]bool{}
	for _, s := range st.Open {
		for _, v := range s.Dst {
			shared[v] = slices.ContainsFunc(c.Graph.Uses[v], func(use *ir.Stmt) bool { return c.Stmts[use] != iteration.Fixed })
		}
	}
	for _, v := range c.NonNil {
		shared[v] = true
	}
	for _, pair := range c.Disjoint {
		shared[pair.A], shared[pair.B] = true, true
	}
	return shared
}

// Mode returns the mode of the stage's least parallel piece.
func (st *Stage) Mode() plan.Mode {
	rank, worst := []plan.Mode{plan.Reduce, plan.Keyed, plan.Ordered}, 0
	for _, p := range st.Pieces {
		if !p.Reports {
			worst = max(worst, slices.Index(rank, p.Kind.Mode()))
		}
	}
	return rank[worst]
}

// A Slab stands in for a call of make in Prepare, whose results the loop keeps in the elements of Places.
type Slab struct {
	Made   *ir.Var
	Places ir.Value
}

// A Counter is a variable to which every row adds Step. A piece reduces it.
type Counter struct {
	Var  *ir.Var
	Step int
}

// A Kind says where and when a piece is committed.
type Kind int

const (
	Ordered Kind = iota // in place, row by row
	Keyed               // per partition of the keys
	Reduce              // into a partial for each chunk, merged in order
	Scatter             // per chunk: each row writes only its own elements
	Append              // straight into the blocks of a chunked list
	Group               // straight into the blocks of chunked groups
	Sieved              // workers drop the entries that can do nothing, and the others are committed in order
	Tail                // in row order, after the keyed piece before it, which adds its entries
)

// Mode returns what users call the kind.
func (k Kind) Mode() plan.Mode {
	switch k {
	case Ordered:
		return plan.Ordered
	case Keyed, Group, Tail:
		return plan.Keyed
	}
	return plan.Reduce
}

// A Piece is a part of the commit that no dependence joins to the rest.
type Piece struct {
	Kind    Kind
	State   []string             // the script's names for what it changes
	Outputs bool                 // it acts outside the program
	Reports bool                 // it is ordered, but has entries only for the rows that are logged or rejected
	Why     *iteration.Refusal   // for an ordered piece, why no other kind is exact
	Cause   *iteration.Refusal   // why its costliest statement cannot be prepared
	Causes  []*iteration.Refusal // and why its costly calls cannot

	Entry *types.Named // the values that cross from prepare; nil for Append and Group, whose entries are elements
	Row   *ir.Var      // in Commit, points to the current entry
	// Commit is one Block, which is run for each entry.
	Commit *ir.Stmt
	// Cases, if there are several kinds of entry, holds the Block of each. Commit then only picks the entry's.
	Cases []*ir.Stmt

	// Joined, if not nil, is a write in an ordered Commit that may be made ahead for later entries too. Line is the field that it writes.
	Joined *ir.Stmt
	Line   *types.Var
	Breaks bool // an entry that has no line ends the run of those that are joined

	// Growing holds the appends of a Tail that does nothing else, and so copies none of their slices. There is a list for each slice.
	Growing [][]*ir.Stmt

	// Lag says what an ordered Commit leaves to the workers. Waits has the statements that then wait for them.
	Lag   Lag
	Waits map[*ir.Stmt]Wait

	Key        ir.Value // of Keyed and Group
	KeyText    string
	Slot       *types.Named // of Keyed: a value and a flag for each table
	SlotVar    *ir.Var
	Tables     []Table
	Outgrows   bool         // once they are large, its tables stay in partitions
	Reductions []*Reduction // of Reduce; Append has one, and so has Group, whose Target is the groups
	// Dense says that a keyed piece only adds a slice to the one that its key, an int, picks.
	Dense bool
	// Relayed says that a keyed piece is the tail of the one before it.
	Relayed bool
	// Confined says that no two keys share the memory that its one table's values lead to, and that the rest of the stage does not
	// change that. Owns says that nothing else can tell them from copies either, and that they are therefore packed when memory is short.
	Confined, Owns bool
	// Detached says that its one table's values follow from its entries alone, and hold no reference unless it is Confined. Postpones says
	// that the commit is therefore put off when memory is short.
	Detached, Postpones bool
	// Once says that a keyed piece has no tables, and commits only the first entry of each key since the script last ran.
	Once  bool
	Sieve *Sieve
}

// A Lag is a kind of writer whose work can be put off. Its name is that of the runtime's type.
type Lag string

const (
	Compressors Lag = "Compressors"
	Buffers     Lag = "Buffers"
)

// A Wait says when a statement must not run before all that has been written is compressed.
type Wait int

const (
	WaitNever       Wait = iota
	WaitIfBypassing      // if its first operand leads to the file of a writer that lags, other than through that writer
	WaitAlways
)

// A Sieve keeps an entry if its Rank stands, as Keeps says, to that of the last entry which it kept. It keeps no NaN.
// With no Rank, it keeps only the last entry.
type Sieve struct {
	Rank  *types.Var // a field of the entry
	Keeps token.Token
}

// A Probe is a fixed map in which prepare looks keys up.
type Probe struct {
	Map  *ir.Var
	Keys [][]*ir.Stmt // those that can be foreseen; each computes the row's key with no effect, and ends with a Return
}

// A Table is a map whose entries a keyed piece holds in slots.
type Table struct {
	Map            *ir.Var
	Value, Present string // fields of the slot
	Deletes        bool
}

// An Operation is how a reduction combines values.
type Operation int

const (
	Arithmetic  Operation = iota // Tok, on integers; ADD stands for subtraction too
	Extreme                      // the builtin Name, or Func
	Concatenate                  // append
	Write                        // bytes are written to the file Target
	Exact                        // floats are added, without rounding, to the accumulators at Target
	Tally                        // integers are added at addresses that come with them; Target has only their type
)

// A Reduction is one variable or place that an exactly associative operation updates.
type Reduction struct {
	Operation Operation
	Tok       token.Token
	Name      string
	Func      *types.Func
	Target    *ir.Place // its operands are inputs or fixed
	Label     string
}

// A Helper is a copy of one of the script's functions that can give up on a row which the script may never reach.
type Helper struct {
	Original, Copy *ir.Func
	Recursive      bool
}

// Trace checks the stage's statements, and shows each list of them to the tracer as the result of a step.
func (st *Stage) Trace(step string, t ir.Tracer) {
	loop := st.Iteration.Loop.Stmt.Pos
	t.Trace(step, loop, st.Open)
	t.Trace(step, loop, []*ir.Stmt{st.Prepare})
	for _, p := range st.Pieces {
		if p.Commit != nil {
			t.Trace(step, loop, []*ir.Stmt{p.Commit})
		}
	}
}

// InOrder estimates the share of a row's work that one thread does.
func (st *Stage) InOrder() float64 { return st.OrderedCost / (1 + st.OrderedCost + st.ParallelCost) }
