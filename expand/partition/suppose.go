package partition

import (
	"fmt"
	"go/token"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// A supposition follows every path that one entry of a piece can take, if some of its tests have given outcomes.
// It follows flags too, so it does not matter how the script spells its control.
type supposition struct {
	*expander
	piece    *piece
	outcomes map[*ir.Stmt]bool // of statements whose last result is a bool, and of whether a Range has a turn
	goal     *ir.Stmt          // paths end here
	seen     map[string]bool
	acts     bool // some path has an effect
	escapes  bool // some path leaves the piece
}

// maxPaths bounds the forks that one supposition follows.
const maxPaths = 500

func (e *expander) suppose(p *piece, outcomes map[*ir.Stmt]bool, goal *ir.Stmt) *supposition {
	u := &supposition{expander: e, piece: p, outcomes: outcomes, goal: goal, seen: map[string]bool{}}
	u.follow(p.entry, map[*ir.Var]bool{})
	return u
}

// idleIf reports whether an entry does nothing, given the outcomes.
func (e *expander) idleIf(p *piece, outcomes map[*ir.Stmt]bool) bool {
	return !e.suppose(p, outcomes, nil).acts
}

// reachesIf reports whether an entry is sure to come to goal, given the outcomes.
func (e *expander) reachesIf(p *piece, outcomes map[*ir.Stmt]bool, goal *ir.Stmt) bool {
	return !e.suppose(p, outcomes, goal).escapes
}

// follow goes on from s. Flags holds the registers whose truth is known.
func (u *supposition) follow(s *ir.Stmt, flags map[*ir.Var]bool) {
	g := u.Graph
	truth := func(value ir.Value) (truth, known bool) {
		if v, ok := value.(*ir.Var); ok {
			truth, known = flags[v]
			return truth, known
		}
		return ir.BoolOf(value)
	}
	for ; s != u.goal; s = u.next(s) {
		if !g.Has(s) || g.Before(s, u.piece.entry) || g.Before(u.piece.stmts[len(u.piece.stmts)-1], s) {
			u.escapes = true
			return
		}
		if s.Op == ir.If || s.IsLoop() {
			state := fmt.Sprintf("%p %v", s, flags)
			if len(u.seen) > maxPaths {
				u.acts, u.escapes = true, true
			}
			if u.seen[state] || len(u.seen) > maxPaths {
				return
			}
			u.seen[state] = true
		}
		if effects := u.Effects(s); slices.Contains(u.piece.stmts, s) &&
			(effects.World || len(effects.Writes) > 0 || slices.ContainsFunc(s.Defs(), u.Outer)) {
			u.acts = true
		}
		value, known := u.outcomes[s]
		if s.Op == ir.If || s.Op == ir.Copy || s.Op == ir.Unary && s.Tok == token.NOT {
			value, known = truth(s.Args[0])
			value = value != (s.Op == ir.Unary)
		}
		for _, v := range s.Defs() {
			if delete(flags, v); known && s.Op != ir.Range && v == s.Dst[len(s.Dst)-1] {
				flags[v] = value
			}
		}
		switch {
		case s.Op == ir.Decline:
			return
		case s.Op == ir.If || s.Op == ir.Range:
			if value || !known {
				u.follow(u.start(s, s.Body), maps.Clone(flags))
			}
			if !value || !known {
				u.follow(u.start(s, s.Else), flags)
			}
			return
		}
	}
}

// next returns what runs after a statement that does not branch.
func (u *supposition) next(s *ir.Stmt) *ir.Stmt {
	if s.Op == ir.Break {
		return u.Graph.After(s.Target)
	}
	return u.start(s, s.Body)
}

func (u *supposition) start(s *ir.Stmt, list []*ir.Stmt) *ir.Stmt {
	if len(list) > 0 {
		return list[0]
	}
	return u.Graph.After(s)
}

// soleWriter returns the one statement of a piece that can change what the readers have read, or nil. They must all come
// before it, and it must run at most once for each entry.
func (e *expander) soleWriter(p *piece, readers []*ir.Stmt) *ir.Stmt {
	writers := slices.DeleteFunc(slices.Clone(p.stmts), func(w *ir.Stmt) bool {
		return !slices.ContainsFunc(readers, func(r *ir.Stmt) bool {
			return e.Points.Overlaps(e.Effects(w).Writes, e.Effects(r).Reads) ||
				slices.ContainsFunc(w.Defs(), func(v *ir.Var) bool { return e.Outer(v) && slices.Contains(r.Uses(), v) })
		})
	})
	if len(writers) != 1 || writers[0].Op != ir.Store && writers[0].Op != ir.Copy || e.Graph.LoopOf(writers[0]) != e.Graph.LoopOf(p.entry) ||
		slices.ContainsFunc(readers, func(r *ir.Stmt) bool { return !e.Graph.Before(r, writers[0]) }) {
		return nil
	}
	return writers[0]
}
