package partition

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// tableAccess returns the map and key of a statement that touches one entry of a map.
func tableAccess(s *ir.Stmt) (table, key ir.Value) {
	if s.Op == ir.Lookup || s.Op == ir.Update || s.IsBuiltin("delete") {
		return s.Args[0], s.Args[1]
	}
	return nil, nil
}

// tableOf returns the index of the piece's table that s touches, or -1.
func (p *piece) tableOf(s *ir.Stmt) int {
	table, _ := tableAccess(s)
	return slices.IndexFunc(p.Tables, func(t stage.Table) bool { return ir.Value(t.Map) == table })
}

// asKeyed recognises a piece whose state is reached only through keys, so that no two keys share any. It does not
// look at the piece's tail.
func (e *expander) asKeyed(p *piece) *iteration.Refusal {
	var tables []stage.Table
	var maps []pointsto.Access
	for _, s := range p.front() {
		table, _ := tableAccess(s)
		v, _ := table.(*ir.Var)
		if v == nil || s.Op == ir.Lookup || e.TimeOf(v) != iteration.Fixed {
			continue
		}
		i := slices.IndexFunc(tables, func(t stage.Table) bool { return t.Map == v })
		if i < 0 {
			if e.Points.Overlaps(maps, e.Effects(s).Writes) {
				return iteration.Refuse(s.Pos, "%s may be another name for a map that the loop changes", e.SpellValue(v))
			}
			i, tables, maps = len(tables), append(tables, stage.Table{Map: v}), append(maps, e.Effects(s).Writes...)
		}
		tables[i].Deletes = tables[i].Deletes || s.IsBuiltin("delete")
	}
	keyed := &piece{Piece: &stage.Piece{Kind: stage.Keyed, Tables: tables}, stmts: p.stmts, entry: p.entry, tail: p.tail}
	var owned []pointsto.Access // what the piece writes besides its tables
	var other *ir.Stmt          // an access with a second key
	for _, s := range p.front() {
		effects := e.Effects(s)
		_, key := tableAccess(s)
		switch {
		case keyed.tableOf(s) < 0 && e.Points.Overlaps(maps, slices.Concat(effects.Reads, effects.Writes)):
			return iteration.Refuse(s.Pos, "%s looks at more than one key's entry", e.Spell(s))
		case keyed.tableOf(s) < 0:
			owned = append(owned, effects.Writes...)
		case keyed.Key == nil:
			keyed.Key = key
		case !ir.Same(keyed.Key, key):
			if other = cmp.Or(other, s); e.TimeOf(keyed.Key) != iteration.Row {
				keyed.Key = key
			}
		}
	}
	cases := e.casesOf(keyed)
	if other != nil && (cases == nil || slices.ContainsFunc(cases, func(c *piece) bool { return !types.Identical(c.key.Type(), keyed.Key.Type()) })) {
		return iteration.Refuse(other.Pos, "a row touches more than one key, and they depend on each other")
	}
	if keyed.Key == nil || e.TimeOf(keyed.Key) != iteration.Row || slices.ContainsFunc(cases, func(c *piece) bool {
		return e.TimeOf(c.key) == iteration.State || e.TimeOf(c.key) == iteration.Row && !e.keyReady(c.key, c.entry)
	}) {
		return iteration.Refuse(p.entry.Pos, "the key does not follow from the row alone")
	}
	if !e.exactKey(keyed.Key.Type()) {
		return iteration.Refuse(p.entry.Pos, "keys that are equal may differ, as 0 and -0 do, or may not be equal to themselves")
	}
	if a, found := e.sharedByCases(keyed, owned); found && other != nil {
		return e.sharedByKeys(a)
	}
	if refusal := e.checkOwned(keyed, maps, owned, other != nil); refusal != nil {
		return refusal
	}
	front := &piece{Piece: keyed.Piece, stmts: p.front(), entry: p.entry, tail: p.tail, cases: cases, checks: p.checks}
	if refusal := e.foreseePanics(front, e.nonNil(front, maps)); refusal != nil {
		return refusal
	}
	for _, c := range cases {
		c.checks = slices.DeleteFunc(slices.Clone(front.checks), func(s *ir.Stmt) bool { return !slices.Contains(c.stmts, s) })
	}
	if *p = *keyed; other != nil {
		p.cases = cases
	}
	return nil
}

// keyReady reports whether the key has its final value for the row when entry is reached.
func (e *expander) keyReady(key ir.Value, entry *ir.Stmt) bool {
	v, _ := key.(*ir.Var)
	return !slices.ContainsFunc(e.Graph.Defs[v], func(def *ir.Stmt) bool { return !e.Graph.Before(def, entry) })
}

// exactKey reports whether equal keys of type t cannot be told apart, and whether their strings can be cloned.
func (e *expander) exactKey(t types.Type) bool {
	return e.CanName(t) && !ir.Holds(t, func(t types.Type) bool {
		s, _ := t.Underlying().(*types.Struct)
		hidden := s != nil && ir.Holds(t, ir.IsString) && slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool {
			return f.Name() == "_" || !f.Exported() && f.Pkg() != e.Loop.Func.Package
		})
		return ir.IsFloat(t) || types.IsInterface(t) || hidden
	})
}

// checkOwned makes sure that whatever else the piece writes belongs to one key: it is allocated by the loop for that
// key, and nothing can give a second key, or the piece by another way, a reference to it.
// With several cases, the caller has made sure that the piece is given none of the row's memory that it writes.
func (e *expander) checkOwned(p *piece, maps, owned []pointsto.Access, several bool) *iteration.Refusal {
	if len(e.Shared(owned)) == 0 && e.Graph.LoopOf(p.entry) == nil {
		return nil
	}
	shared := e.sharedByKeys
	for _, a := range owned {
		site := a.Loc.Object.Site
		if s := site.Under(e.Points.Root); s != nil {
			if loop := e.Graph.LoopOf(p.entry); loop != nil && !several && !e.Graph.Inside(s, loop) {
				return shared(a)
			}
		} else if !e.Loop.Holds(e.Program, site) {
			return shared(a)
		}
	}
	if len(e.Shared(owned)) == 0 {
		return nil
	}
	for _, s := range p.front() {
		for _, v := range s.Uses() {
			if table, _ := tableAccess(s); e.TimeOf(v) == iteration.State || p.tableOf(s) >= 0 && table == ir.Value(v) {
				continue
			}
			if a, _, found := e.Points.Overlap(e.Shared(owned), e.Reach(v)); found {
				return shared(a)
			}
		}
		if len(e.Site(s).Callees()) > 0 && e.Points.Overlaps(e.Shared(owned), e.Effects(s).Reads) {
			return shared(owned[0])
		}
	}
	if write, found := e.linksFromOutside(maps); found {
		return iteration.Refuse(e.Where(write.Site), "%s may give two keys the same memory", e.Spell(write.Site.Stmt))
	}
	return nil
}

func (e *expander) sharedByKeys(a pointsto.Access) *iteration.Refusal {
	return iteration.RefuseState(e.Where(a.Site), "two keys may share the memory of %s", e.SpellMemory(a.Site.Stmt, a))
}

// madeFull returns a map that may have entries from the moment that it is made, as a literal or a library's result may.
// No statement writes those.
func madeFull(maps []pointsto.Access) (pointsto.Access, bool) {
	for _, a := range maps {
		made := a.Loc.Object.Site
		if made.Stmt == nil {
			return a, true
		} else if !made.Stmt.IsBuiltin("make") && (made.Stmt.Op != ir.Literal || len(made.Stmt.Args) > 0) {
			return pointsto.Access{Loc: a.Loc, Site: made}, true
		}
	}
	return pointsto.Access{}, false
}

// linksFromOutside returns a write, other than the piece's own, that may store a reference in the maps or in what they
// lead to before the loop has finished.
func (e *expander) linksFromOutside(maps []pointsto.Access) (pointsto.Access, bool) {
	var locs []*pointsto.Loc
	for _, a := range maps {
		locs = append(locs, a.Loc)
	}
	state := pointsto.Accesses(e.Points.Reach(locs))
	links := func(w pointsto.Access) bool {
		return (w.Loc.Type == nil || e.Points.HoldsReference(w.Loc.Type)) && e.Points.Overlaps([]pointsto.Access{w}, state)
	}
	if filled, found := madeFull(maps); found {
		return filled, true
	}
	unstaged := slices.Concat(e.Opening, e.Declined)
	if !e.Program.Once(e.Loop.Sites()) {
		unstaged = append(unstaged, e.Leaving...)
	}
	if i := slices.IndexFunc(unstaged, links); i >= 0 {
		return unstaged[i], true
	}
	whole := e.Program.Points
	for _, site := range e.Program.Touching(state) {
		writes := whole.Own(site).Writes
		if i := slices.IndexFunc(writes, links); i >= 0 && !e.Loop.Holds(e.Program, site) && !site.Stmt.IsBuiltin("delete", "clear") &&
			slices.ContainsFunc(e.Loop.Frames, func(f *pointsto.Frame) bool {
				return whole.MayFollow(pointsto.Site{Frame: f, Stmt: e.Loop.Stmt}, site)
			}) {
			return writes[i], true
		}
	}
	return pointsto.Access{}, false
}
