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
		n := &nilness{expander: e, piece: p, present: present, safe: map[*ir.Stmt]bool{}, tests: map[*value]test{}, exits: map[*ir.Stmt][]facts{},
			constants: map[*value]bool{}}
		start := facts{vars: map[*ir.Var]*value{}, known: map[*value]bool{}}
		for _, t := range p.Tables {
			start.vars[t.Map] = new(value)
		}
		if n.list(e.Body, []facts{start}); !present || !n.storesNil {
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
	constants          map[*value]bool
	exits              map[*ir.Stmt][]facts
}

// maxWays is how many ways to one statement are kept apart. That ties a flag to the tests that it was made from, as in
// `p != nil && p.n > 0`.
const maxWays = 8

func meetAll(ways []facts) (all facts) {
	for _, f := range ways {
		all = all.meet(f)
	}
	return all
}

// list returns the facts on each way out of the end of a list, given those on each way in.
func (n *nilness) list(list []*ir.Stmt, ways []facts) []facts {
	for _, s := range list {
		if len(ways) > maxWays {
			ways = []facts{meetAll(ways)}
		} else if len(ways) == 0 {
			break
		}
		if slices.ContainsFunc(n.piece.cases, func(c *piece) bool { return c.entry == s }) { // It has another key.
			for _, f := range ways {
				for _, t := range n.piece.Tables {
					f.vars[t.Map] = new(value)
				}
			}
		}
		switch {
		case s.Op == ir.If:
			ways = append(n.list(s.Body, n.taking(s, ways, true)), n.list(s.Else, n.taking(s, ways, false))...)
		case s.Op == ir.Block:
			ways = n.list(s.Body, ways)
			ways = append(ways, n.exits[s]...)
		case s.IsLoop():
			ways = []facts{n.loop(s, meetAll(ways))}
		case s.Ends() && !n.piece.tail[s]: // The front goes on where the tail will end the program.
			n.exits[s.Target], ways = append(n.exits[s.Target], ways...), nil
		default:
			n.safe[s] = s.Place != nil && s.Place.Kind == ir.Deref || s.Op == ir.Update
			for _, f := range ways {
				n.stmt(s, f)
			}
		}
	}
	return ways
}

// taking returns the ways into one branch of an If.
func (n *nilness) taking(s *ir.Stmt, ways []facts, outcome bool) (taken []facts) {
	v, _ := s.Args[0].(*ir.Var)
	for _, f := range ways {
		if value, constant := n.constants[f.vars[v]]; constant && value != outcome {
			continue
		}
		f = f.clone()
		if t, ok := n.tests[f.vars[v]]; ok && t.of != nil && t.when == outcome {
			f.known[t.of] = true
		}
		taken = append(taken, f)
	}
	return taken
}

// stmt changes the facts as a simple statement does.
func (n *nilness) stmt(s *ir.Stmt, f facts) {
	of := func(x ir.Value) *value {
		v, _ := x.(*ir.Var)
		return f.vars[v]
	}
	n.safe[s] = n.safe[s] && f.known[of(*s.Operands()[0])]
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
	case s.Op == ir.Copy:
		if value, constant := ir.BoolOf(s.Args[0]); constant {
			n.constants[results[0]] = value
		}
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
}

// loop forgets all that a turn can change, the entries included if it may be for another key.
func (n *nilness) loop(s *ir.Stmt, f facts) facts {
	for t := range ir.All([]*ir.Stmt{s}) {
		for _, v := range t.Defs() {
			f.vars[v] = new(value)
		}
		if i := n.piece.tableOf(t); i >= 0 && (t.Op != ir.Lookup || n.Graph.Inside(n.piece.entry, s)) {
			f.vars[n.piece.Tables[i].Map] = new(value)
		}
	}
	ways := append(n.list(s.Body, []facts{f.clone()}), f)
	return meetAll(append(ways, n.exits[s]...))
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
