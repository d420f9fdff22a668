package distribute

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// shuffle returns what a keyed commit needs on another rank, or why it cannot run there. With nothing but numbers
// and strings in its entries and slots, it has no way to change the script's memory except by naming it.
func (s staging) shuffle(p *stage.Piece) (*stage.Shuffle, string) {
	if matrix := s.matrix(p); matrix != nil {
		return matrix, ""
	} else if len(p.Tables) == 0 {
		return nil, "their state is updated in place"
	} else if !isSimple(p.Key.Type(), false) || !isSimple(p.Entry, false) || !isSimple(p.Slot, false) {
		return nil, "their state holds more than numbers and strings"
	}
	f, state := s.footprint(p.Commit), s.reads(p.Commit)
	if f.Obstacle != "" {
		return nil, f.Obstacle
	} else if len(f.Globals)+len(f.Sentinels) > 0 || f.Zoned {
		return nil, "their update uses package-level variables"
	}
	for _, v := range state {
		if ir.Any(p.Commit.Body, func(stmt *ir.Stmt) bool { return slices.Contains(stmt.Defs(), v) }) {
			return nil, "their update writes to more than a map's entry"
		} else if !onlyLookedIn(p.Commit.Body, v) {
			return nil, "their update uses " + s.Iteration.SpellValue(v) + " as a whole"
		}
	}
	for _, t := range p.Tables {
		if !slices.Contains(state, t.Map) {
			state = append(state, t.Map)
		}
	}
	s.copies(f, "their update", state)
	return &stage.Shuffle{State: state}, f.Obstacle
}

// onlyLookedIn reports whether some code does nothing with v but copy numbers and strings out of it.
func onlyLookedIn(code []*ir.Stmt, v *ir.Var) bool {
	return isSimple(v.Typ, false) || !ir.Any(code, func(use *ir.Stmt) bool {
		return slices.Contains(use.Uses(), v) &&
			(use.Op != ir.Lookup && use.Op != ir.Load && !use.IsBuiltin("len") || use.Dst[0] == v || !onlyLookedIn(code, use.Dst[0]))
	})
}

// matrix returns the shuffle of a piece that adds a slice to a row of a matrix, or nil if it is not of that kind.
func (s staging) matrix(p *stage.Piece) *stage.Shuffle {
	adds, strides := kernelCalls(p.Commit.Body, "Add"), kernelCalls(s.Open, "Stride")
	if len(adds) != 1 || len(strides) != 1 { // With one of each, the stride is this piece's.
		return nil
	}
	for load := range ir.All(p.Commit.Body) {
		if load.Op != ir.Load || ir.Value(load.Dst[0]) != adds[0].Args[2] || load.Place.Root != ir.Value(p.Row) || len(load.Place.Path) != 2 {
			continue
		}
		others := slices.DeleteFunc(analysis.PartsOf(p.Entry), func(t types.Type) bool { return isSimple(t, false) })
		if len(others) == 1 {
			return &stage.Shuffle{Add: adds[0], Stride: strides[0], Addend: load.Place.Path[1].Field}
		}
	}
	return nil
}

func kernelCalls(code []*ir.Stmt, name string) []*ir.Stmt {
	return slices.DeleteFunc(slices.Collect(ir.All(code)), func(s *ir.Stmt) bool { return !calls(s, library.Name{Path: library.Runtime + "kernel", Name: name}) })
}
