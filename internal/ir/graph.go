package ir

import "slices"

// A Graph holds the control flow and the definitions and uses of a list of statements.
// It describes the list as it was when the graph was made.
type Graph struct {
	Stmts  []*Stmt // in program order
	Entry  *Stmt   // synthetic: precedes the first statement
	Exit   *Stmt   // synthetic: reached by running off the end
	Parent map[*Stmt]*Stmt
	Defs   map[*Var][]*Stmt
	Uses   map[*Var][]*Stmt

	nodes map[*Stmt]*node
}

// A node is a statement's place in the control flow.
type node struct {
	stmt    *Stmt
	order   int // in Stmts; Entry and Exit come after those
	next    []*node
	after   *node
	inElse  bool
	reaches bitset // all that can run after it; nil until that is asked
}

type bitset []uint64

func (b bitset) has(i int) bool { return b[i/64]&(1<<(i%64)) != 0 }
func (b bitset) add(i int)      { b[i/64] |= 1 << (i % 64) }

// NewGraph analyses list. A jump to a statement outside it leads nowhere.
func NewGraph(list []*Stmt) *Graph {
	g := &Graph{
		Entry: &Stmt{Op: Label}, Exit: &Stmt{Op: Label},
		Parent: map[*Stmt]*Stmt{}, Defs: map[*Var][]*Stmt{}, Uses: map[*Var][]*Stmt{},
		nodes: map[*Stmt]*node{},
	}
	labels := map[string]*node{}
	for s := range All(list) {
		g.nodes[s] = &node{stmt: s, order: len(g.Stmts)}
		g.Stmts = append(g.Stmts, s)
		for _, v := range s.Defs() {
			g.Defs[v] = append(g.Defs[v], s)
		}
		for _, v := range s.Uses() {
			g.Uses[v] = append(g.Uses[v], s)
		}
		if s.Op == Label {
			labels[s.Name] = g.nodes[s]
		}
	}
	exit := &node{stmt: g.Exit, order: len(g.Stmts)}
	g.nodes[g.Exit] = exit
	g.nodes[g.Entry] = &node{stmt: g.Entry, order: exit.order + 1, next: []*node{g.link(list, nil, exit, labels)}}
	return g
}

// link adds the edges of list, which is followed by after, and returns where it starts.
func (g *Graph) link(list []*Stmt, parent *Stmt, after *node, labels map[string]*node) *node {
	for _, s := range slices.Backward(list) {
		n := g.nodes[s]
		g.Parent[s], n.after = parent, after
		switch {
		case s.Op == If:
			n.next = []*node{g.link(s.Body, s, after, labels), g.link(s.Else, s, after, labels)}
			for _, e := range s.Else {
				g.nodes[e].inElse = true
			}
		case s.Op == Block:
			n.next = []*node{g.link(s.Body, s, after, labels)}
		case s.Op == Loop:
			n.next = []*node{g.link(s.Body, s, n, labels)}
		case s.Op == Range:
			n.next = []*node{g.link(s.Body, s, n, labels), after}
		case s.Op == Break && g.Has(s.Target) && g.nodes[s.Target].after != nil:
			n.next = []*node{g.nodes[s.Target].after}
		case s.Op == Goto && labels[s.Name] != nil:
			n.next = []*node{labels[s.Name]}
		case !s.Ends():
			n.next = []*node{after}
		}
		after = n
	}
	return after
}

// node returns the place of s. A statement that the graph lacks leads nowhere, and counts as its first.
func (g *Graph) node(s *Stmt) *node {
	if n := g.nodes[s]; n != nil {
		return n
	}
	return &node{stmt: s}
}

// Has reports whether s is one of the graph's statements.
func (g *Graph) Has(s *Stmt) bool { return g.nodes[s] != nil && s != g.Entry && s != g.Exit }

// Before reports whether a comes before b in program order.
func (g *Graph) Before(a, b *Stmt) bool { return g.position(a) < g.position(b) }

func (g *Graph) position(s *Stmt) int {
	if s == g.Entry {
		return 0
	}
	return g.node(s).order
}

// After returns the statement that runs when s has finished.
func (g *Graph) After(s *Stmt) *Stmt {
	if after := g.node(s).after; after != nil {
		return after.stmt
	}
	return nil
}

// Branch returns the statement that runs next when the condition of the If s has the outcome.
func (g *Graph) Branch(s *Stmt, outcome bool) *Stmt {
	if outcome {
		return g.node(s).next[0].stmt
	}
	return g.node(s).next[1].stmt
}

// Successors returns the statements that can run straight after s.
func (g *Graph) Successors(s *Stmt) (next []*Stmt) {
	for _, n := range g.node(s).next {
		next = append(next, n.stmt)
	}
	return next
}

// Search visits, once each, the statements that can run after from. It goes no further where visit returns false.
func (g *Graph) Search(from *Stmt, visit func(*Stmt) bool) {
	g.search(slices.Clone(g.node(from).next), visit)
}

// SearchAt is Search, but starts by visiting the given statements.
func (g *Graph) SearchAt(starts []*Stmt, visit func(*Stmt) bool) {
	var stack []*node
	for _, s := range starts {
		if n := g.nodes[s]; n != nil {
			stack = append(stack, n)
		} else {
			visit(s)
		}
	}
	g.search(stack, visit)
}

// search returns the statements that it has visited.
func (g *Graph) search(stack []*node, visit func(*Stmt) bool) bitset {
	seen := make(bitset, len(g.nodes)/64+1)
	for len(stack) > 0 {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !seen.has(n.order) {
			seen.add(n.order)
			if visit(n.stmt) {
				stack = append(stack, n.next...)
			}
		}
	}
	return seen
}

// Reaches reports whether to can run after from without avoid, which may be nil, running between them.
func (g *Graph) Reaches(from, to, avoid *Stmt) bool {
	start, goal := g.nodes[from], g.nodes[to]
	if start == nil || goal == nil {
		return false
	}
	if start.reaches == nil {
		start.reaches = g.search(slices.Clone(start.next), func(*Stmt) bool { return true })
	}
	if !start.reaches.has(goal.order) || avoid == nil {
		return start.reaches.has(goal.order)
	}
	found := false
	g.Search(from, func(s *Stmt) bool {
		found = found || s == to
		return !found && s != avoid
	})
	return found
}

// Foresee returns the last statement that control surely comes to from s, going no further than one that satisfies stop.
// It passes the branches that are decided by the given truths of registers and by the constants that it meets.
func (g *Graph) Foresee(s *Stmt, truths map[Value]bool, stop func(*Stmt) bool) *Stmt {
	for ; !stop(s) && !s.IsLoop() && s.Op != Goto && len(g.node(s).next) > 0; s = g.node(s).next[0].stmt {
		var truth, known bool
		if s.Op == If || s.Op == Copy || s.Op == Unary {
			if truth, known = truths[s.Args[0]]; !known {
				truth, known = BoolOf(s.Args[0])
			}
		}
		for _, v := range s.Defs() {
			if delete(truths, v); known {
				truths[v] = truth == (s.Op == Copy)
			}
		}
		if s.Op == If && !known {
			break
		} else if s.Op == If && !truth {
			return g.Foresee(g.node(s).next[1].stmt, truths, stop)
		}
	}
	return s
}

// Dominates reports whether a runs before b on every path to b.
func (g *Graph) Dominates(a, b *Stmt) bool { return a != b && !g.Reaches(g.Entry, b, a) }

// LiveAt reports whether the value that v has just before s runs can be read.
func (g *Graph) LiveAt(s *Stmt, v *Var) bool {
	live := false
	g.SearchAt([]*Stmt{s}, func(s *Stmt) bool {
		live = live || slices.Contains(s.Uses(), v)
		return !live && !slices.Contains(s.Dst, v)
	})
	return live
}

// Def returns the only definition of v, or nil if v is not a register with exactly one.
func (g *Graph) Def(v Value) *Stmt {
	if v, ok := v.(*Var); ok && len(g.Defs[v]) == 1 {
		return g.Defs[v][0]
	}
	return nil
}

// Reaching returns the statement that surely gave v the value that it has at s, or nil.
func (g *Graph) Reaching(value Value, s *Stmt) *Stmt {
	v, _ := value.(*Var)
	for _, def := range g.Defs[v] {
		if g.Dominates(def, s) && !slices.ContainsFunc(g.Defs[v], func(other *Stmt) bool { return other != def && g.Reaches(other, s, def) }) {
			return def
		}
	}
	return nil
}

// Inside reports whether s is outer or is nested in it.
func (g *Graph) Inside(s, outer *Stmt) bool {
	for ; s != nil; s = g.Parent[s] {
		if s == outer {
			return true
		}
	}
	return false
}

// InElse reports whether s stands directly in the second branch of an If.
func (g *Graph) InElse(s *Stmt) bool { return g.node(s).inElse }

// Child returns the statement directly under parent that holds s, or nil. A nil parent is the whole list.
func (g *Graph) Child(parent, s *Stmt) *Stmt {
	for s != nil && g.Parent[s] != parent {
		s = g.Parent[s]
	}
	return s
}

// LoopOf returns the innermost loop around s, or nil.
func (g *Graph) LoopOf(s *Stmt) *Stmt {
	for s = g.Parent[s]; s != nil && !s.IsLoop(); {
		s = g.Parent[s]
	}
	return s
}

// First returns the earliest statement of the innermost list that holds all of stmts,
// among those that are or hold one of them.
func (g *Graph) First(stmts []*Stmt) *Stmt {
	first := slices.MinFunc(stmts, func(a, b *Stmt) int { return g.position(a) - g.position(b) })
	for ; g.Parent[first] != nil; first = g.Parent[first] {
		if !slices.ContainsFunc(stmts, func(s *Stmt) bool {
			c := g.Child(g.Parent[first], s)
			return c == nil || g.InElse(c) != g.InElse(first)
		}) {
			break
		}
	}
	return first
}
