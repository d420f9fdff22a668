package partition

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// Handing an entry to a commit takes a few nanoseconds, which is more than a whole turn of a cheap pass. A sweep commits
// each row at once, on the worker that has prepared it, with registers in place of entries:
//
//	prepare:  row = row add; (*row).i = i; (*row).v = v        sweep:  out[i] = v
//	scatter:  out[(*row).i] = (*row).v
//
// That is before the earlier rows are known to pass. So no row may be declined, prepare may panic only where the script
// would, and nothing may look at the loop's memory after a panic.

// fuse gives the stage its sweep, if it can have one.
func (e *expander) fuse() {
	if !e.maySweep() {
		return
	}
	st, copier := e.stage, ir.NewCopier()
	outer := func(v *ir.Var) bool { return e.Outer(v) || e.TimeOf(v) == iteration.Fixed }
	for _, s := range e.Graph.Stmts {
		for _, v := range s.Uses() {
			if outer(v) {
				copier.Vars[v] = v
			}
		}
	}
	at := st.Prepare
	var first, last []*ir.Stmt
	registers, added := map[*types.Var]*ir.Var{}, []*ir.Var{}
	for i, p := range st.Pieces {
		added = append(added, &ir.Var{Name: "added", Typ: types.Typ[types.Bool]})
		first = append(first, at.Derive(ir.Copy, added[i], ir.Bool(false)))
		keep := special(at, ir.RowKeep, i, nil)
		for f := range p.Entry.Underlying().(*types.Struct).Fields() {
			registers[f] = &ir.Var{Name: f.Name(), Typ: f.Type()}
			first, keep.Args = append(first, at.Derive(ir.Copy, registers[f], ir.Zero(f.Type()))), append(keep.Args, registers[f])
		}
		commit := at.Derive(ir.If, nil, added[i])
		if commit.Body = []*ir.Stmt{keep}; p.Kind != stage.Sieved {
			commit.Body = copier.List([]*ir.Stmt{p.Commit})
		}
		last = append(last, commit)
	}
	body := ir.Rewrite(slices.Concat(first, copier.List([]*ir.Stmt{st.Prepare}), last), func(s *ir.Stmt) []*ir.Stmt {
		switch {
		case s.IsRow(ir.RowAdd):
			s = s.Derive(ir.Copy, added[s.Number], ir.Bool(true))
		case s.Place == nil || len(s.Place.Path) == 0 || registers[s.Place.Path[0].Field] == nil:
		case s.Op == ir.Store:
			s = s.Derive(ir.Copy, registers[s.Place.Path[0].Field], s.Args[0])
		default:
			s = s.Derive(ir.Copy, s.Dst[0], registers[s.Place.Path[0].Field])
		}
		return []*ir.Stmt{s}
	})
	st.Sweep = at.Derive(ir.Block, nil)
	st.Sweep.Body = simplify.All(body, outer)
}

func (e *expander) maySweep() bool {
	st := e.stage
	if loop, counted := e.Loop.Stmt.Node.(*ast.ForStmt); counted { // The sweep goes between its start and its first turn.
		if start, _ := loop.Init.(*ast.AssignStmt); e.Source.Kind != iteration.Counted || start == nil || len(start.Lhs) != 1 {
			return false
		}
	} else if e.Source.Kind != iteration.Elements && e.Source.Kind != iteration.Integers {
		return false
	}
	if e.Watched || e.Program.Cluster || st.Loops || st.Counter != nil || len(e.pieces) == 0 ||
		len(e.Cancels)+len(e.Kernels)+len(st.Arenas)+len(st.Helpers)+len(st.Probes) > 0 ||
		ir.Any(st.Prepare.Body, func(s *ir.Stmt) bool { return s.Op == ir.Row && !s.IsRow(ir.RowOrdinal, ir.RowAdd) }) {
		return false
	}
	return !slices.ContainsFunc(e.pieces, func(p *piece) bool { return !e.sweeps(p) }) && !slices.ContainsFunc(e.Graph.Stmts, func(s *ir.Stmt) bool {
		// Some of the runtime's functions panic to decline a row.
		return e.Stmts[s] == iteration.Row && e.MayPanic(s) && (e.Speculated(s) || len(e.Site(s).Library()) > 0)
	})
}

// sweeps reports whether a piece has at most one entry for a row, and a partial that stays small.
func (e *expander) sweeps(p *piece) bool {
	switch {
	case e.Graph.LoopOf(p.entry) != nil || p.Outputs:
		return false
	case p.Kind == stage.Reduce:
		return !slices.ContainsFunc(p.Reductions, func(r *stage.Reduction) bool { return r.Operation != stage.Arithmetic && r.Operation != stage.Extreme })
	case p.Kind == stage.Sieved && p.rank != nil:
		return (p.Sieve.Keeps == token.LSS || p.Sieve.Keeps == token.GTR) && ir.Is(p.rank.Typ, types.IsOrdered) && e.onlyOverwrites(p)
	}
	return p.Kind == stage.Scatter || p.Kind == stage.Sieved
}

// onlyOverwrites reports whether an entry of a piece either does nothing, or sets the same variables to values of its row's.
// Of the entries that a sieve keeps, the last then undoes all the others.
func (e *expander) onlyOverwrites(p *piece) bool {
	effects := slices.DeleteFunc(slices.Clone(p.stmts), func(s *ir.Stmt) bool {
		return len(e.Effects(s).Writes) == 0 && !slices.ContainsFunc(s.Defs(), e.Outer)
	})
	return !slices.ContainsFunc(effects, func(w *ir.Stmt) bool {
		return w.Op != ir.Copy && (w.Op != ir.Store || !e.fixedPlace(w)) || !e.onlyAfter(effects[0], w) || !e.stateless(w.Args[0])
	})
}

// stateless reports whether a value owes nothing to the state, though the commit may be what computes it.
func (e *expander) stateless(value ir.Value) bool {
	def := e.Graph.Def(value)
	return e.TimeOf(value) != iteration.State || def != nil && !e.Outer(value.(*ir.Var)) && simplify.Quiet(def) && len(e.Effects(def).Reads) == 0 &&
		!slices.ContainsFunc(def.Uses(), func(v *ir.Var) bool { return !e.stateless(v) })
}
