package partition

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A write whose error the script looks at stays in the ordered commit. If it goes to an unbuffered file, the first row of
// a run may still write the lines of all, and each row then be told what became of its own. That is exact if, until a write
// fails, every row is sure to be committed and to make its write, and nothing else can be seen between two of them.
// A row that makes no write may do anything, if the run is broken there.

// joinableWrite returns the statement of the ordered piece that is such a write, or nil.
func (e *expander) joinableWrite() *ir.Stmt {
	i := slices.IndexFunc(e.pieces, func(p *piece) bool { return p.Kind == stage.Ordered })
	if i < 0 || e.pieces[i].Reports || e.Beside != nil {
		return nil
	}
	stmts := e.pieces[i].stmts
	if i = slices.IndexFunc(stmts, func(s *ir.Stmt) bool { return library.MayWriteFile(s) && e.reportOf(s).Stmt == nil }); i < 0 {
		return nil
	}
	write := stmts[i]
	if e.TimeOf(write.Args[0]) != iteration.Fixed || e.TimeOf(write.Args[1]) != iteration.Row || e.Speculated(write) || e.Graph.LoopOf(write) != nil {
		return nil
	}
	for _, s := range stmts {
		if s == write || e.followsFailure(s, write) || e.isSilent(s, write) {
			continue
		} else if e.Graph.Reaches(s, write, nil) || e.Graph.Reaches(write, s, nil) {
			return nil
		}
		e.pieceOf(write).Breaks = true
	}
	return write
}

// isSilent reports whether s surely ends, goes on to the rest of its row, and does nothing that a write could see or show.
func (e *expander) isSilent(s, write *ir.Stmt) bool {
	effects := e.Effects(s)
	return s.Op != ir.Call && !s.IsLoop() && !e.Leaves(s) && !effects.World && (!e.MayPanic(s) || e.safe[s]) &&
		!e.Points.Overlaps(effects.Writes, e.Effects(write).Reads)
}

// followsFailure reports whether s runs only if the write of its own row has returned an error.
func (e *expander) followsFailure(s, write *ir.Stmt) bool {
	for child := s; e.Graph.Parent[child] != nil; child = e.Graph.Parent[child] {
		branch := e.Graph.Parent[child]
		if branch.Op != ir.If {
			continue
		}
		test := e.Graph.Def(branch.Args[0])
		if test != nil && test.Op == ir.Binary && ir.IsZero(test.Args[1]) && (test.Tok == token.NEQ) != e.Graph.InElse(child) &&
			e.Graph.Dominates(write, test) && e.holdsError(test.Args[0], test, write) {
			return true
		}
	}
	return false
}

// holdsError reports whether, when user runs, v holds the error that the write gave.
func (e *expander) holdsError(v ir.Value, user, write *ir.Stmt) bool {
	def := e.Graph.Reaching(v, user)
	return def != nil && ir.IsError(v.Type()) && (def == write || def.Op == ir.Copy && e.holdsError(def.Args[0], def, write))
}

// joinWrites finds the copy of the write in its commit, and the field that holds its line. An entry must have a line there
// just if its row makes the write, so prepare must store it at the write's own place.
func (e *expander) joinWrites(write *ir.Stmt) {
	if write == nil {
		return
	}
	p := e.pieceOf(write).Piece
	flow := ir.NewGraph(p.Commit.Body)
	for _, s := range flow.Stmts {
		if s.Origin != write.Origin || !library.MayWriteFile(s) {
			continue
		}
		line := flow.Def(s.Args[1])
		if line == nil || line.Op != ir.Load || line.Place.Root != ir.Value(p.Row) || len(line.Place.Path) != 1 ||
			!types.Identical(line.Place.Typ, types.NewSlice(types.Typ[types.Byte])) {
			return
		}
		field := line.Place.Path[0].Field
		if !ir.Any(e.stage.Prepare.Body, func(t *ir.Stmt) bool {
			return t.Op == ir.Store && len(t.Place.Path) == 1 && t.Place.Path[0].Field == field && t.Origin != write.Origin
		}) {
			p.Joined, p.Line = s, field
		}
	}
}
