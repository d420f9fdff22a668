package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// nestConjunctions makes `if a && b { ... }` two tests, where a is the row's and b is state. Prepare then decides a alone,
// and adds an entry only for the rows that pass.
//
//	if a { t = b } else { t = false }        if a { t = b; if t { ... } }
//	if t { ... }
func (e *expander) nestConjunctions() {
	changed := false
	var nest func(list []*ir.Stmt) []*ir.Stmt
	nest = func(list []*ir.Stmt) []*ir.Stmt {
		for i := len(list) - 1; i >= 0; i-- {
			s := list[i]
			if i > 0 && e.completes(list[i-1], s) {
				first := list[i-1]
				first.Body, first.Else, list, changed = append(first.Body, s), nil, slices.Delete(list, i, i+1), true
			} else {
				s.Body, s.Else = nest(s.Body), nest(s.Else)
			}
		}
		return list
	}
	if e.Body = nest(e.Body); changed {
		e.Analyze()
		e.Bind()
	}
}

// completes reports whether first is a test of the row's that only makes the condition of second, which is state.
func (e *expander) completes(first, second *ir.Stmt) bool {
	if first.Op != ir.If || second.Op != ir.If || e.committed(first) || !e.committed(second) || len(second.Else) > 0 ||
		len(first.Else) != 1 || len(first.Body) == 0 {
		return false
	}
	t, _ := second.Args[0].(*ir.Var)
	yes, no := first.Body[len(first.Body)-1], first.Else[0]
	if no.Op != ir.Copy || no.Dst[0] != t || e.Outer(t) || len(e.Graph.Uses[t]) != 1 || !slices.Equal(e.Graph.Defs[t], []*ir.Stmt{yes, no}) {
		return false
	}
	value, constant := ir.BoolOf(no.Args[0])
	return constant && !value
}
