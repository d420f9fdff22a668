package stage

import (
	"go/types"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A Travel says what other ranks need to prepare a stage's chunks. Package distribute makes it, and codegen writes it out.
type Travel struct {
	Footprint   *analysis.Footprint // of prepare and the reducers
	Copied      []*ir.Var           // the inputs and fixed values that those read
	Shared      []*ir.Var           // and the slices of which a rank needs only its own rows
	Changing    []*ir.Var           // the last of those, which may change
	Spent       *ir.Var             // one of them that nothing reads after the loop, or nil
	Fills       []*Fill
	Distributed []*Distributed      // each is listed by one stage
	Shuffles    map[*Piece]*Shuffle // the keyed pieces whose keys are shared out among the ranks
	Combined    []*Piece            // those whose partials may merge in any order, on their way to rank 0
	// Place, if not nil, is like Weigh but computes the rank of the row's group, where the row then goes.
	Place  []*ir.Stmt
	Output *Output // nil unless the ranks may write their own parts of that

	Guest string // the type through which the ranks run the stage, once it is written
}

// A Shuffle is what a keyed commit needs on the rank that has its keys: either State, or the other three.
type Shuffle struct {
	State []*ir.Var // all the inputs and fixed values that it reads

	// Add is the commit's one effect: it adds the entry's field Addend to a row of the matrix that Stride, in Open, measures.
	Add, Stride *ir.Stmt
	Addend      *types.Var
}

// An Output is all that a stage writes: one Reduction of its piece, or the lines of an ordered one.
type Output struct {
	Piece     *Piece
	Reduction *Reduction

	Line    *types.Var   // the field of an entry that is written to Writer
	Unless  []*types.Var // flags of an entry that does something else
	Writer  *ir.Var
	Records bool // Writer is a CSV writer, and the lines are encoded records
}

// A Fill is a piece that gives a distributed slice its rows: by a Reduction that appends, or by nothing but setting an element of Target.
type Fill struct {
	Piece     *Piece
	Reduction *Reduction

	Target       *ir.Var
	Index, Value *types.Var // fields of the entry
}

// A Distributed is a slice whose rows stay on the ranks that make them. It is described so that it can be found again
// in the script once the stages are written.
type Distributed struct {
	Size    int64 // of a row
	Maker   Mention
	Appends bool // the maker is an append
	// Others has the declarations that name an element, and for each the text of the other slices that it indexes or ranges over.
	Others map[string]map[string]bool
}

// A Mention is a call in the script.
type Mention struct {
	Declaration string
	Line        int
	Text        string
}
