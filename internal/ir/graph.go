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

	next   map[*Stmt][]*Stmt
	after  map[*Stmt]*Stmt
	order  map[*Stmt]int
	inElse map[*Stmt]bool
}

// NewGraph analyses list. A jump to a statement outside it leads nowhere.
func NewGraph(list []*Stmt) *Graph {
	g := &Graph{
		Entry: &Stmt{Op: Label}, Exit: &Stmt{Op: Label},
		Parent: map[*Stmt]*Stmt{}, Defs: map[*Var][]*Stmt{}, Uses: map[*Var][]*Stmt{},
		next: map[*Stmt][]*Stmt{}, after: map[*Stmt]*Stmt{}, order: map[*Stmt]int{}, inElse: map[*Stmt]bool{},
	}
	labels := map[string]*Stmt{}
	for s := range All(list) {
		g.order[s] = len(g.Stmts)
		g.Stmts = append(g.Stmts, s)
		for _, v := range s.Defs() {
			g.Defs[v] = append(g.Defs[v], s)
		}
		for _, v := range s.Uses() {
			g.Uses[v] = append(g.Uses[v], s)
		}
		if s.Op == Label {
			labels[s.Name] = s
		}
	}
	g.next[g.Entry] = []*Stmt{g.link(list, nil, g.Exit, labels)}
	return g
}

// link adds the edges of list, which is followed by after, and returns where it starts.
func (g *Graph) link(list []*Stmt, parent, after *Stmt, labels map[string]*Stmt) *Stmt {
	for _, s := range slices.Backward(list) {
		g.Parent[s], g.after[s] = parent, after
		switch {
		case s.Op == If:
			g.next[s] = []*Stmt{g.link(s.Body, s, after, labels), g.link(s.Else, s, after, labels)}
			for _, e := range s.Else {
				g.inElse[e] = true
			}
		case s.Op == Block:
			g.next[s] = []*Stmt{g.link(s.Body, s, after, labels)}
		case s.Op == Loop:
			g.next[s] = []*Stmt{g.link(s.Body, s, s, labels)}
		case s.Op == Range:
			g.next[s] = []*Stmt{g.link(s.Body, s, s, labels), after}
		case s.Op == Break && g.after[s.Target] != nil:
			g.next[s] = []*Stmt{g.after[s.Target]}
		case s.Op == Goto && labels[s.Name] != nil:
			g.next[s] = []*Stmt{labels[s.Name]}
		case !s.Ends():
			g.next[s] = []*Stmt{after}
		}
		after = s
	}
	return after
}

// Has reports whether s is one of the graph's statements.
func (g *Graph) Has(s *Stmt) bool {
	_, ok := g.order[s]
	return ok
}

// Before reports whether a comes before b in program order.
func (g *Graph) Before(a, b *Stmt) bool { return g.order[a] < g.order[b] }

// After returns the statement that runs when s has finished.
func (g *Graph) After(s *Stmt) *Stmt { return g.after[s] }

// Search visits, once each, the statements that can run after from. It goes no further where visit returns false.
func (g *Graph) Search(from *Stmt, visit func(*Stmt) bool) { g.SearchAt(g.next[from], visit) }

// SearchAt is Search, but starts by visiting the given statements.
func (g *Graph) SearchAt(starts []*Stmt, visit func(*Stmt) bool) {
	seen := map[*Stmt]bool{}
	stack := slices.Clone(starts)
	for len(stack) > 0 {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !seen[s] {
			seen[s] = true
			if visit(s) {
				stack = append(stack, g.next[s]...)
			}
		}
	}
}

// Reaches reports whether to can run after from without avoid, which may be nil, running between them.
func (g *Graph) Reaches(from, to, avoid *Stmt) bool {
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
	for ; !stop(s) && !s.IsLoop() && s.Op != Goto && len(g.next[s]) > 0; s = g.next[s][0] {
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
			return g.Foresee(g.next[s][1], truths, stop)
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
func (g *Graph) InElse(s *Stmt) bool { return g.inElse[s] }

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
	first := slices.MinFunc(stmts, func(a, b *Stmt) int { return g.order[a] - g.order[b] })
	for ; g.Parent[first] != nil; first = g.Parent[first] {
		if !slices.ContainsFunc(stmts, func(s *Stmt) bool {
			c := g.Child(g.Parent[first], s)
			return c == nil || g.inElse[c] != g.inElse[first]
		}) {
			break
		}
	}
	return first
}
