package partition

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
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
// and its tail is the whole of the script's code.
func (e *expander) asSet(p *piece) bool {
	for _, s := range p.stmts {
		if found, ok := e.searchAt(s); ok && e.setBy(p, found) {
			return true
		}
	}
	return false
}

func (e *expander) setBy(p *piece, f search) bool {
	set := e.termOf(f.slice)
	if !e.isState(set) || !e.settledBy(f.key, p.entry) || !e.exactKey(f.key.Type()) {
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
	if !e.mayLag(p, slices.DeleteFunc(slices.Clone(p.stmts), func(s *ir.Stmt) bool { return s == f.test })) {
		return false
	}
	p.Kind, p.Key, p.key, p.Once = stage.Keyed, f.key, f.key, true
	return true
}

// searchAt recognises the library's search, or a loop whose turns only compare an element with the key, and that a match ends.
func (e *expander) searchAt(s *ir.Stmt) (f search, ok bool) {
	if library.RoleOf(s) == library.Contains {
		return search{slice: s.Args[0], key: s.Args[1], test: s, reader: s}, true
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
