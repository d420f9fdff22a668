package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// findDetached notes the keyed pieces whose commit would give the same values at any later time, and if it were run again.
func (e *expander) findDetached() {
	for _, p := range e.pieces {
		if p.Kind != stage.Keyed || len(p.Tables) != 1 {
			continue
		}
		var values []pointsto.Access
		if ir.Holds(p.Slot, ir.IsReference) {
			for _, table := range e.PointsTo(p.Tables[0].Map) {
				values = append(values, pointsto.Accesses(e.Points.Reach(e.Points.Contents(table)))...)
			}
			if p.Confined = e.confines(p, values); !p.Confined || !analysis.IsTree(p.Entry, e.Script) {
				continue
			}
		} else if ir.Holds(p.Entry, ir.IsReference) {
			continue
		}
		isOther := func(a pointsto.Access) bool {
			return !slices.ContainsFunc(values, func(v pointsto.Access) bool { return v.Loc.Object == a.Loc.Object })
		}
		usesMemory := slices.ContainsFunc(e.stmtsOf(p), func(s *ir.Stmt) bool {
			effects := e.Effects(s)
			return p.tableOf(s) < 0 && slices.ContainsFunc(e.Shared(slices.Concat(effects.Reads, effects.Writes)), isOther)
		})
		var fixed []*ir.Var
		usesStage := ir.Any(p.Commit.Body, func(s *ir.Stmt) bool {
			return s.Op == ir.Row || slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool {
				time, timed := e.Vars[v]
				if !e.Outer(v) && (!timed || time != iteration.Fixed) {
					return false
				} else if !slices.Contains(fixed, v) {
					fixed = append(fixed, v)
				}
				return p.Cases != nil || e.Outer(v) || !isConstantLiteral(e.Graph.Def(v))
			})
		})
		if p.Detached = !usesMemory && !usesStage; p.Detached {
			e.remake(p, fixed)
		}
	}
}

// confines reports whether the memory of a keyed piece's values belongs to one key each, and is changed by nothing in the stage
// once the piece has stored them. Whether a reference to it outlasts a row is a question for the whole program.
func (e *expander) confines(p *piece, values []pointsto.Access) bool {
	// The entries of one row might be given the same memory.
	if several := p.Cases != nil || e.Graph.LoopOf(p.entry) != nil; several && ir.Holds(p.Entry, ir.IsReference) {
		return false
	}
	if _, found := e.linksFromOutside(pointsto.Accesses(e.PointsTo(p.Tables[0].Map))); found {
		return false
	}
	return !slices.ContainsFunc(e.Graph.Stmts, func(s *ir.Stmt) bool {
		q := e.pieceOf(s)
		return e.committed(s) && (q == nil || q.Piece != p.Piece || q.tail[s]) && e.Points.Overlaps(values, e.Effects(s).Writes)
	})
}

func isConstantLiteral(s *ir.Stmt) bool {
	return s != nil && s.Op == ir.Literal && len(s.Uses()) == 0 && !ir.Holds(s.Dst[0].Typ, ir.IsReference)
}

// remake has a piece's commit build some constant literals for itself, and not take them from the stage.
func (e *expander) remake(p *piece, literals []*ir.Var) {
	for _, v := range literals {
		def := e.Graph.Def(v)
		again := def.Derive(ir.Literal, &ir.Var{Typ: v.Typ}, def.Args...)
		for s := range ir.All(p.Commit.Body) {
			s.Substitute(v, again.Dst[0])
		}
		again.Keys, p.Commit.Body = def.Keys, slices.Insert(p.Commit.Body, 0, again)
	}
}
