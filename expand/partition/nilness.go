package partition

import (
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// nonNil returns the statements of a keyed piece whose pointer or map cannot be nil.
func (e *expander) nonNil(p *piece, tables []pointsto.Access) map[*ir.Stmt]bool {
	_, outside := e.linksFromOutside(tables)
	// First suppose that an entry which is present is not nil. That holds if the piece then stores no nil.
	for _, present := range []bool{!outside, false} {
		n := &nilness{expander: e, piece: p, present: present, safe: map[*ir.Stmt]bool{}, tests: map[*value]test{}, exits: map[*ir.Stmt][]facts{}}
		start := facts{vars: map[*ir.Var]*value{}, known: map[*value]bool{}}
		for _, t := range p.Tables {
			start.vars[t.Map] = new(value)
		}
		if n.list(e.Body, start); !present || !n.storesNil {
			return n.safe
		}
	}
	return nil
}

// A value stands for whatever a register holds at some point. It has a size so that each has its own address.
type value struct{ _ byte }

// A test says that a value is not nil when a condition has the given outcome.
type test struct {
	of   *value
	when bool
}

// facts hold at one point of a piece. A table's register stands for its current entry. The zero value is unreachable.
type facts struct {
	vars  map[*ir.Var]*value
	known map[*value]bool // not nil
}

func (f facts) clone() facts { return facts{maps.Clone(f.vars), maps.Clone(f.known)} }

func (f facts) meet(g facts) facts {
	if f.vars == nil {
		return g
	}
	if g.vars == nil {
		return f
	}
	m := facts{map[*ir.Var]*value{}, map[*value]bool{}}
	for x := range f.known {
		m.known[x] = f.known[x] && g.known[x]
	}
	for v, x := range f.vars {
		if y := g.vars[v]; x == y {
			m.vars[v] = x
		} else {
			m.vars[v] = new(value)
			m.known[m.vars[v]] = f.known[x] && g.known[y]
		}
	}
	return m
}

type nilness struct {
	*expander
	piece              *piece
	present, storesNil bool
	safe               map[*ir.Stmt]bool
	tests              map[*value]test
	exits              map[*ir.Stmt][]facts
}

func (n *nilness) list(list []*ir.Stmt, f facts) facts {
	for _, s := range list {
		if f.vars == nil {
			break
		}
		f = n.stmt(s, f)
	}
	return f
}

func (n *nilness) stmt(s *ir.Stmt, f facts) facts {
	of := func(x ir.Value) *value {
		v, _ := x.(*ir.Var)
		return f.vars[v]
	}
	switch {
	case s.Op == ir.If:
		branches := map[bool]facts{true: f.clone(), false: f}
		if t, ok := n.tests[of(s.Args[0])]; ok && t.of != nil {
			branches[t.when].known[t.of] = true
		}
		return n.list(s.Body, branches[true]).meet(n.list(s.Else, branches[false]))
	case s.Op == ir.Block || s.IsLoop():
		return n.compound(s, f)
	case s.Ends():
		n.exits[s.Target] = append(n.exits[s.Target], f)
		return facts{}
	case s.Place != nil && s.Place.Kind == ir.Deref || s.Op == ir.Update:
		n.safe[s] = f.known[of(*s.Operands()[0])]
	}
	results := make([]*value, len(s.Defs()))
	for i := range results {
		results[i] = new(value)
	}
	switch table := n.piece.tableOf(s); {
	case table >= 0 && s.Op == ir.Lookup:
		if results[0] = of(s.Args[0]); len(results) > 1 && n.present {
			n.tests[results[1]] = test{results[0], true}
		}
	case table >= 0:
		entry := new(value)
		if s.Op == ir.Update && of(s.Args[2]) != nil {
			entry = of(s.Args[2])
		}
		n.storesNil = n.storesNil || s.Op == ir.Update && ir.IsReference(s.Args[2].Type()) && !f.known[entry]
		f.vars[n.piece.Tables[table].Map] = entry
	case s.Op == ir.Copy && of(s.Args[0]) != nil:
		results[0] = of(s.Args[0])
	case simplify.Allocates(s) || s.IsBuiltin("append") && len(s.Args) > 1 && !s.Spread || s.Op == ir.Load && n.neverNil(s):
		f.known[results[0]] = true
	case s.Op == ir.Unary && s.Tok == token.NOT:
		if t, ok := n.tests[of(s.Args[0])]; ok {
			n.tests[results[0]] = test{t.of, !t.when}
		}
	case s.Op == ir.Binary && ir.IsReference(s.Args[0].Type()) && ir.IsZero(s.Args[1]):
		n.tests[results[0]] = test{of(s.Args[0]), s.Tok == token.NEQ}
	}
	for i, v := range s.Defs() {
		f.vars[v] = results[i]
	}
	return f
}

func (n *nilness) compound(s *ir.Stmt, f facts) facts {
	var after facts
	if s.IsLoop() { // Forget all that a turn can change, the entries included if it may be for another key.
		for t := range ir.All([]*ir.Stmt{s}) {
			for _, v := range t.Defs() {
				f.vars[v] = new(value)
			}
			if i := n.piece.tableOf(t); i >= 0 && (t.Op != ir.Lookup || n.Graph.Inside(n.piece.entry, s)) {
				f.vars[n.piece.Tables[i].Map] = new(value)
			}
		}
		after = f.clone()
	}
	after = after.meet(n.list(s.Body, f))
	for _, exit := range n.exits[s] {
		after = after.meet(exit)
	}
	return after
}

// neverNil reports whether s loads a field that is set where its struct is allocated, and never again.
func (n *nilness) neverNil(s *ir.Stmt) bool {
	reads := n.Effects(s).Reads
	if s.Place.Kind != ir.Deref || len(s.Place.Path) != 1 || s.Place.Path[0].Field == nil || !ir.IsReference(s.Place.Typ) ||
		n.Points.Overlaps(reads, n.Program.Points.Summary(n.Program.Points.Root).Writes) ||
		n.Points.Overlaps(reads, n.Points.Summary(n.Points.Root).Writes) {
		return false
	}
	return !slices.ContainsFunc(reads, func(a pointsto.Access) bool {
		site, g := a.Loc.Object.Site, n.Graph
		if site.Stmt == nil || site.Stmt.Op != ir.New || !types.Identical(site.Stmt.Dst[0].Typ, s.Place.Root.Type()) {
			return true
		}
		if site.Frame != n.Points.Root {
			g = n.Program.Graph(site.Frame.Func)
		}
		literal := g.Def(site.Stmt.Args[0])
		if literal == nil || literal.Op != ir.Literal {
			return true
		}
		i := slices.Index(literal.Keys, s.Place.Path[0].Number)
		return i < 0 || !simplify.NonNil(g, literal.Args[i])
	})
}
