package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// casesOf divides a keyed piece by key. A row may use the tables under several keys, in different branches or one after
// another, if what it does for one is over before the next begins and tells that nothing:
//
//	if home != "" { games[home]++ } else { games["none"]++ }
//	games[away]++
//
// Each is then an entry of its own. A key's entries are committed in the order in which they were added, so two keys of a
// row may even be equal. It returns nil if the keys cannot be kept apart.
func (e *expander) casesOf(p *piece) []*piece {
	var keys []ir.Value
	var sets ir.Sets[*ir.Stmt]
	first := map[int]*ir.Stmt{} // access with each key
	keyOf := func(s *ir.Stmt) int {
		_, key := tableAccess(s)
		if p.tableOf(s) < 0 {
			return -1
		} else if i := slices.IndexFunc(keys, func(k ir.Value) bool { return ir.Same(k, key) }); i >= 0 {
			return i
		}
		keys, first[len(keys)] = append(keys, key), s
		return len(keys) - 1
	}
	for _, s := range p.stmts {
		if i := keyOf(s); i >= 0 {
			sets.Join(first[i], s)
		}
	}
	if len(keys) == 1 {
		p.key = keys[0]
		return []*piece{p}
	}
	e.joinByFlow(p.stmts, &sets, func(v *ir.Var) bool { return !e.Outer(v) })
	var cases []*piece
	covered := 0
	for i, key := range keys {
		c := e.newPiece(slices.DeleteFunc(slices.Clone(p.stmts), func(s *ir.Stmt) bool { return sets.Find(s) != sets.Find(first[i]) }))
		c.Piece, c.key, c.tail = p.Piece, key, p.tail
		if slices.ContainsFunc(cases, func(earlier *piece) bool { return !e.precedes(earlier, c) }) {
			return nil
		}
		cases, covered = append(cases, c), covered+len(c.stmts)
	}
	if covered != len(p.stmts) {
		return nil
	}
	return cases
}

// precedes reports whether an entry of p is over before one of q begins.
func (e *expander) precedes(p, q *piece) bool {
	return !slices.ContainsFunc(p.stmts, func(s *ir.Stmt) bool {
		for loop := e.Graph.LoopOf(s); loop != e.Graph.LoopOf(p.entry); loop = e.Graph.LoopOf(loop) {
			if e.Graph.Inside(q.entry, loop) {
				return true
			}
		}
		return !e.Graph.Before(s, q.entry)
	})
}

// sharedByCases returns memory that a keyed piece writes, and that prepare could give to two of a row's entries.
func (e *expander) sharedByCases(p *piece, owned []pointsto.Access) (pointsto.Access, bool) {
	for _, s := range p.front() {
		for _, v := range s.Uses() {
			if a, _, found := e.Points.Overlap(owned, e.Reach(v)); found && e.TimeOf(v) == iteration.Row {
				return a, true
			}
		}
	}
	return pointsto.Access{}, false
}
