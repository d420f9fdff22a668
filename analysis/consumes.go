package analysis

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// consumes reports whether a loop ends because it uses up bytes in memory: each turn takes a row from one reader of
// them, nothing puts any back, and no turn follows one whose read has failed.
func (c Code) consumes(loop *ir.Stmt) bool {
	for read := range ir.All(loop.Body) {
		role := library.RoleOf(read)
		if !role.Reads() || role == library.Next || read.Mode != ir.Now || c.Flow.Reaches(loop, loop, read) {
			continue
		}
		e := c.effects(read)
		if e.World || slices.ContainsFunc(c.site(read).Callees(), hasSource) || c.site(read).CallsParam() ||
			!unchanging(c.Flow, loop, read.Args[0], func(*ir.Stmt) bool { return false }) {
			return false
		}
		reader := c.Frame.Reach(read.Args[0])
		return !c.goesOnAfterFailure(loop, read) && !ir.Any(loop.Body, func(s *ir.Stmt) bool {
			takes := library.RoleOf(s).Reads() || library.RoleOf(s) == library.More
			return !takes && c.goesRound(loop, s) && (c.site(s).CallsParam() || c.Frame.Analysis.Overlaps(reader, c.effects(s).Writes))
		})
	}
	return false
}

// goesRound reports whether another turn of a loop may follow s, without the loop being left.
func (c Code) goesRound(loop, s *ir.Stmt) (round bool) {
	c.Flow.Search(s, func(t *ir.Stmt) bool {
		round = round || t == loop
		return !round && c.Flow.Inside(t, loop)
	})
	return round
}

// goesOnAfterFailure reports whether a loop may begin another turn when read has returned false or an error.
func (c Code) goesOnAfterFailure(loop, read *ir.Stmt) (goesOn bool) {
	g, outcome := c.Flow, ir.Value(read.Dst[len(read.Dst)-1])
	isOutcome := func(v ir.Value) bool { return origin(g, v) == outcome }
	if g.Def(outcome) == nil {
		return true
	}
	for starts, seen := []*ir.Stmt{g.After(read)}, map[*ir.Stmt]bool{}; len(starts) > 0; {
		from := starts
		starts = nil
		g.SearchAt(from, func(s *ir.Stmt) bool {
			if goesOn = goesOn || s == loop; seen[s] || s == loop || !g.Inside(s, loop) {
				return false
			} else if seen[s] = true; s.Op != ir.If {
				return true
			}
			var taken bool
			switch test := g.Def(origin(g, s.Args[0])); {
			case isOutcome(s.Args[0]):
			case test != nil && test.Op == ir.Unary && isOutcome(test.Args[0]):
				taken = true
			case test != nil && test.Op == ir.Binary && slices.ContainsFunc(test.Args, isOutcome) && slices.ContainsFunc(test.Args, ir.IsZero) &&
				ir.IsError(outcome.Type()):
				taken = test.Tok == token.NEQ
			default:
				return true
			}
			starts = append(starts, g.Branch(s, taken))
			return false
		})
	}
	return goesOn
}
