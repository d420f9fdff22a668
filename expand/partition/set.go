package partition

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// A search looks through a slice for a key.
type search struct {
	slice, key ir.Value
	test       *ir.Stmt // is true if it has found the key
	loop       *ir.Stmt // nil if the test searches all of the slice
	reader     *ir.Stmt // of the elements
}

// asSet recognises a piece that searches a slice for the row's key, does nothing if that is there, and otherwise appends it.
// The slice only grows, so only a key's first entry can do anything. A keyed piece with no tables finds those,
// and its tail is the whole of the script's code. A map whose values depend on the order of the keys is treated likewise.
func (e *expander) asSet(p *piece) bool {
	for _, s := range p.stmts {
		if found, ok := e.searchAt(s); ok && e.setBy(p, found) || e.entersKey(p, s) {
			return true
		}
	}
	return false
}

func (e *expander) setBy(p *piece, f search) bool {
	set := e.termOf(f.slice)
	if slices.ContainsFunc(p.stmts, isNumber) || !e.isState(set) || !e.settledBy(f.key, p.entry) || !e.exactKey(f.key.Type()) {
		return false
	}
	grows := slices.IndexFunc(p.stmts, func(s *ir.Stmt) bool {
		return s.IsBuiltin("append") && !s.Spread && len(s.Args) == 2 && s.Args[1] == f.key && e.termOf(s.Args[0]).same(set)
	})
	if grows < 0 {
		return false
	}
	// An append writes only beyond the elements that there are.
	grow, others := p.stmts[grows], &piece{entry: p.entry, stmts: slices.Delete(slices.Clone(p.stmts), grows, grows+1)}
	w := e.soleWriter(others, slices.Concat(set.loads, e.termOf(grow.Args[0]).loads, []*ir.Stmt{f.reader, grow}))
	if w == nil || e.Graph.Def(grow.Dst[0]) != grow {
		return false
	}
	present, absent := map[*ir.Stmt]bool{f.test: true, f.loop: true}, map[*ir.Stmt]bool{f.test: false}
	if value, ok := e.assigns(w, set); !ok || !value.same(term{root: grow.Dst[0]}) || !e.idleIf(p, present) || !e.reachesIf(p, absent, w) {
		return false
	}
	return e.onceFor(p, f.key, nil)
}

// entersKey recognises a piece that does nothing if the look-up s finds the row's key, and otherwise adds that to the map.
//
//	if _, ok := ids[k]; !ok { ids[k] = len(names); names = append(names, k) }
func (e *expander) entersKey(p *piece, s *ir.Stmt) bool {
	if s.Op != ir.Lookup || len(s.Dst) != 2 || e.Graph.LoopOf(s) != e.Graph.LoopOf(p.entry) {
		return false
	}
	table, _ := s.Args[0].(*ir.Var)
	key := s.Args[1]
	if table == nil || e.TimeOf(table) != iteration.Fixed || slices.ContainsFunc(p.stmts, isNumber) || !e.settledBy(key, p.entry) || !e.exactKey(key.Type()) {
		return false
	}
	writers := slices.DeleteFunc(slices.Clone(p.stmts), func(w *ir.Stmt) bool { return !e.Points.Overlaps(e.Effects(w).Writes, e.Effects(s).Reads) })
	if len(writers) != 1 {
		return false
	}
	w := writers[0]
	if w.Op != ir.Update || w.Args[0] != s.Args[0] || w.Args[1] != key || !e.Graph.Before(s, w) || e.Graph.LoopOf(w) != e.Graph.LoopOf(s) ||
		!e.idleIf(p, map[*ir.Stmt]bool{s: true}) || !e.reachesIf(p, map[*ir.Stmt]bool{s: false}, w) || !e.onceFor(p, key, w) {
		return false
	}
	if !slices.Contains(e.NonNil, table) {
		e.NonNil = append(e.NonNil, table)
	}
	return true
}

// onceFor makes p commit only the first entry of each key, if it may lag. The statement safe, if any, cannot panic.
func (e *expander) onceFor(p *piece, key ir.Value, safe *ir.Stmt) bool {
	if !e.mayLag(p, slices.DeleteFunc(slices.Clone(p.stmts), func(s *ir.Stmt) bool { return s == safe })) {
		return false
	}
	p.Kind, p.Key, p.key, p.Once = stage.Keyed, key, key, true
	return true
}

// searchAt recognises the library's search, or a loop whose turns only compare an element with the key, and that a match ends.
func (e *expander) searchAt(s *ir.Stmt) (f search, ok bool) {
	if library.RoleOf(s) == library.Contains {
		return search{slice: s.Args[0], key: s.Args[1], test: s, reader: s}, true
	}
	if s.Op == ir.Binary && s.Tok == token.GEQ && ir.Same(s.Args[1], ir.Int(0)) {
		if call := e.Graph.Def(s.Args[0]); call != nil && library.RoleOf(call) == library.IndexOf && !e.Outer(call.Dst[0]) {
			return search{slice: call.Args[0], key: call.Args[1], test: s, reader: call}, true
		}
	}
	if s.Op != ir.Range || !ir.IsSlice(s.Args[0].Type()) || len(s.Body) < 3 {
		return f, false
	}
	// The slice may be loaded again in each turn.
	n := len(s.Body)
	before, element, test, branch := s.Body[:n-3], s.Body[n-3], s.Body[n-2], s.Body[n-1]
	if slices.ContainsFunc(before, func(t *ir.Stmt) bool { return t.Op != ir.Load || e.Graph.Def(t.Dst[0]) != t || e.Outer(t.Dst[0]) }) ||
		element.Op != ir.Load || element.Place.Kind != ir.Elem || element.Place.Root != s.Args[0] || len(element.Place.Path) > 0 ||
		!simplify.RootSafe(e.Graph, element) || e.Graph.Def(element.Place.Index) != s || e.Outer(element.Dst[0]) ||
		test.Op != ir.Binary || test.Tok != token.EQL || e.Outer(test.Dst[0]) ||
		branch.Op != ir.If || branch.Args[0] != ir.Value(test.Dst[0]) || len(branch.Else) > 0 || len(branch.Body) == 0 {
		return f, false
	}
	side, last := slices.Index(test.Args, ir.Value(element.Dst[0])), branch.Body[len(branch.Body)-1]
	if side < 0 || last.Op != ir.Break || !e.Graph.Inside(s, last.Target) ||
		ir.Any(branch.Body[:len(branch.Body)-1], func(t *ir.Stmt) bool { return t.Op != ir.Copy }) {
		return f, false
	}
	return search{slice: s.Args[0], key: test.Args[1-side], test: test, loop: s, reader: element}, true
}

// straightenSearches gives two other spellings of a search the form that searchAt knows. A loop that counts through a
// slice becomes a range. One that only sets flags at a match may as well end there.
func (e *expander) straightenSearches() {
	changed := false
	e.Body = ir.Rewrite(e.Body, func(s *ir.Stmt) []*ir.Stmt {
		if !s.IsLoop() || !e.committed(s) {
			return []*ir.Stmt{s}
		}
		loop, hoisted := s.Shallow(), []*ir.Stmt(nil)
		if s.Op == ir.Loop {
			if hoisted = e.rangeOf(s, loop); loop.Op != ir.Range {
				return []*ir.Stmt{s}
			}
		}
		if !looksLikeSearch(loop.Body) {
			return []*ir.Stmt{s}
		}
		branch := loop.Body[2]
		if s.Op == ir.Range && simplify.RootSafe(e.Graph, loop.Body[0]) && e.setsFlags(loop, branch.Body) {
			leave := branch.Derive(ir.Break, nil)
			leave.Target, branch.Body, changed = s, append(branch.Body, leave), true
		}
		*s, changed = *loop, changed || s.Op != loop.Op
		return append(hoisted, s)
	})
	if changed {
		e.Body = simplify.Unused(e.Body, e.Outer)
		e.Analyze()
		e.Bind()
	}
}

// looksLikeSearch reports whether the body of a loop loads an element, compares it, and at most sets registers and jumps.
func looksLikeSearch(body []*ir.Stmt) bool {
	return len(body) == 3 && body[0].Op == ir.Load && body[0].Place.Kind == ir.Elem && len(body[0].Place.Path) == 0 &&
		body[1].Op == ir.Binary && body[1].Tok == token.EQL && !simplify.MayNotHash(body[1].Args[0].Type()) &&
		body[2].Op == ir.If && len(body[2].Else) == 0 &&
		!slices.ContainsFunc(body[2].Body, func(s *ir.Stmt) bool { return s.Op != ir.Copy && s.Op != ir.Break })
}

// setsFlags reports whether a list only gives constants to registers, and nothing else that the loop sets is seen after it.
func (e *expander) setsFlags(loop *ir.Stmt, list []*ir.Stmt) bool {
	return !slices.ContainsFunc(list, func(s *ir.Stmt) bool { return s.Op != ir.Copy || len(s.Uses()) > 0 }) &&
		e.keepsToItself(loop.Body, slices.Concat(loop.Dst, loop.Body[0].Dst, loop.Body[1].Dst))
}

func (e *expander) keepsToItself(body []*ir.Stmt, vars []*ir.Var) bool {
	return !slices.ContainsFunc(vars, func(v *ir.Var) bool {
		return e.Outer(v) || slices.ContainsFunc(e.Graph.Uses[v], func(use *ir.Stmt) bool {
			return !ir.Any(body, func(s *ir.Stmt) bool { return s == use })
		})
	})
}

// rangeOf makes into a Range the copy of a loop that counts from 0 to the length of a slice, and that changes nothing
// unless it ends. It returns the loads of the slice, which then go before it.
func (e *expander) rangeOf(s, copied *ir.Stmt) []*ir.Stmt {
	g := e.Graph
	count, ok := analysis.CountOf(g, s)
	if !ok || count.Step != 1 || count.Tok != token.LSS || count.Test < 2 || len(s.Body) != count.Test+6 || len(s.Body[count.Test].Body) > 0 {
		return nil
	}
	loads, length, body := s.Body[:count.Test-2], s.Body[count.Test-2], s.Body[count.Test+1:count.Test+4]
	defs := g.Defs[count.Var]
	if !length.IsBuiltin("len") || g.Def(count.Limit) != length || !ir.IsSlice(length.Args[0].Type()) || len(defs) != 2 ||
		defs[0].Op != ir.Copy || !ir.Same(defs[0].Args[0], ir.Int(0)) || g.After(defs[0]) != s || g.Parent[defs[0]] != g.Parent[s] ||
		!looksLikeSearch(body) || !simplify.Ends(body[2].Body) || !g.Inside(s, body[2].Body[len(body[2].Body)-1].Target) ||
		slices.ContainsFunc(loads, func(t *ir.Stmt) bool { return t.Op != ir.Load || slices.Contains(t.Uses(), count.Var) }) ||
		!e.keepsToItself(s.Body, []*ir.Var{count.Var}) || !e.keepsToItself(s.Body[:count.Test], length.Dst) ||
		!e.keepsToItself(s.Body[:count.Test+1], s.Body[count.Test-1].Dst) {
		return nil
	}
	index := &ir.Var{Name: count.Var.Name, Typ: count.Var.Typ}
	for t := range ir.All(body) {
		t.Substitute(count.Var, index)
	}
	copied.Op, copied.Dst, copied.Args, copied.Body = ir.Range, []*ir.Var{index}, slices.Clone(length.Args), body
	return slices.Clone(loads)
}
