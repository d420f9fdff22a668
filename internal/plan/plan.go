// Package plan describes, in the script's own names and positions, what the compiler decided.
// It is what `makeparallel explain` shows.
package plan

import (
	"cmp"
	"go/token"
	"slices"
)

// A Plan is what the generated code does.
type Plan struct {
	Sources   []Source
	Variables []Variable
	Loops     []*Loop // in source order
	Notes     []Note  // other changes, such as a ReadAll that runs in parallel

	Specialised []Specialised
}

// A Source is a variable that a data description fills.
type Source struct {
	Name      string
	Pos       token.Position
	Format    string
	Converted []string // the columns that are converted
	Columns   int      // how many there are in all, or 0 if only the files can tell
	SplitBy   []string
}

// A Variable is a slice or a map of groups that is kept in chunks, a map that is kept in partitions, or one that could not be.
type Variable struct {
	Name        string
	Pos         token.Position
	Chunked     bool
	Partitioned bool
	Key         string // for groups, what they are split by
	Shuffle     bool   // rows move between files' chunks to form the groups
	Detail      string // how it is kept and collected, or why it is an ordinary variable
}

// A Mode says how a loop's state is updated.
type Mode string

const (
	Reduce  Mode = "reduce"
	Keyed   Mode = "keyed"
	Ordered Mode = "ordered"
	Serial  Mode = "serial"
)

// A Loop is one for statement of the script.
type Loop struct {
	Pos, End token.Position
	Func     string
	Mode     Mode // the most ordered of its pieces' modes

	// For a serial loop.
	Reason string
	Cause  token.Position // where the reason lies, if not at the loop

	// For a serial loop, and for one that has an ordered piece.
	Also    []Obstacle // what would remain if the first reason were removed
	Fixes   []Fix      // what may remove some of the obstacles
	Remedy  string     // the fixes in words, if they have been found to help
	InOrder float64    // the estimated share of its work that one thread does

	// For any other.
	Stage    string // the generated type; its statistics are under the loop's file and line
	Source   string // such as "lines of in" or "elements of points"
	Columns  []Column
	Pieces   []Piece
	Declines []token.Position // statements whose rows are left to the script's own loop
	Guards   []string         // conditions under which the loop runs as written after all
	Notes    []string
}

// An Obstacle keeps a loop, or a part of it, on one thread.
type Obstacle struct {
	Reason string
	Cause  token.Position // unless it is the whole loop
}

// A Fix is one thing that the user could do: vouch for a function, or copy the bytes that an expression gives.
type Fix struct {
	Pure  string         // as -pure takes it
	Clone string         // the expression,
	At    token.Position // and where it starts
}

// A Column is a field of the row that the loop cuts out.
type Column struct {
	Index int    // counted from 0; -1 if it is found only when the program runs
	Expr  string // how the script spells the index
}

// A Piece is a part of a loop's state that no dependence joins to the rest.
type Piece struct {
	Mode   Mode
	State  []string // variables, or "output"
	Key    string   // for a keyed piece
	Reason string   // for an ordered piece, why no other mode is exact
	Cause  token.Position
}

// A Note is a remark on one place in the script.
type Note struct {
	Pos  token.Position
	Text string
}

// Specialised is a call of a library that has been replaced by code for what it is given.
type Specialised struct {
	Pos  token.Position
	Func string // such as time.Parse
	For  string // such as "its layout"
}

// Sort puts the plan's entries in source order.
func (p *Plan) Sort() {
	slices.SortStableFunc(p.Variables, func(a, b Variable) int { return Compare(a.Pos, b.Pos) })
	slices.SortStableFunc(p.Loops, func(a, b *Loop) int { return Compare(a.Pos, b.Pos) })
	slices.SortStableFunc(p.Notes, func(a, b Note) int { return Compare(a.Pos, b.Pos) })
	slices.SortStableFunc(p.Specialised, func(a, b Specialised) int { return Compare(a.Pos, b.Pos) })
}

// Compare orders positions by file, line and column.
func Compare(a, b token.Position) int {
	return cmp.Or(cmp.Compare(a.Filename, b.Filename), a.Line-b.Line, a.Column-b.Column)
}
