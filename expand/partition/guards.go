package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// This file gives prepare the guards that its speculation needs (see package iteration), and makes it count what it
// allocates for the commit. For example, where n comes from the row,
//
//	table = make([]T, n)        afford n, size(T); hold n, size(T); table = make([]T, n)
//	for x != 1 { ... }          for x != 1 { poll; ... }
//	y = helper(n)               y = guardedHelper(n), a copy of helper with the same changes

// findGuards notes the guards of each prepared statement, and copies the helpers that they need.
func (e *expander) findGuards() {
	var needed []*iteration.Helper
	for _, s := range e.Graph.Stmts {
		if e.Stmts[s] != iteration.Row {
			continue
		}
		guards, helpers, ok := e.GuardsOf(s)
		if !ok {
			panic("a statement that cannot be guarded is not in the commit")
		}
		e.guards[s], e.stage.Unbounded = guards, e.stage.Unbounded || guards.Poll
		for _, h := range helpers {
			i := slices.IndexFunc(needed, func(known *iteration.Helper) bool { return known.Func == h.Func })
			if i < 0 {
				needed = append(needed, h)
				continue
			}
			for t, more := range h.Guards {
				needed[i].Guards[t] = needed[i].Guards[t].And(more)
			}
			needed[i].Recursive = needed[i].Recursive || h.Recursive
		}
	}
	e.stage.Redirected = map[*ir.Stmt]*stage.Helper{}
	for _, h := range needed {
		e.stage.Helpers = append(e.stage.Helpers, &stage.Helper{Original: h.Func, Recursive: h.Recursive})
	}
	for i, h := range needed {
		e.stage.Helpers[i].Copy = e.guarded(h)
	}
}

func (e *expander) helperFor(fn *ir.Func) *stage.Helper {
	if i := slices.IndexFunc(e.stage.Helpers, func(h *stage.Helper) bool { return h.Original == fn }); i >= 0 {
		return e.stage.Helpers[i]
	}
	return nil
}

func (e *expander) redirect(call *ir.Stmt, guards iteration.Guards) {
	if guards.Redirect {
		e.stage.Redirected[call] = e.helperFor(e.Program.Func(call.Callee.(*ir.FuncRef)))
	}
}

// guarded returns a copy of a helper with its guards in it.
func (e *expander) guarded(h *iteration.Helper) *ir.Func {
	copier, fn := ir.NewCopier(), *h.Func
	fn.Body, fn.Params = copier.List(h.Func.Body), nil
	for _, v := range h.Func.Params {
		fn.Params = append(fn.Params, copier.Var(v))
	}
	before, g := map[*ir.Stmt][]*ir.Stmt{}, e.Program.Graph(h.Func)
	polls := func(s *ir.Stmt) bool { return h.Guards[s].Poll }
	for _, s := range g.Stmts {
		copied := copier.Stmts[s]
		sizes := e.sizeChecks(g, s, h.Guards[s], polls)
		before[copied] = copier.List(sizes)
		e.redirect(copied, h.Guards[s])
		if polls(s) {
			copied.Body = withPoll(copied)
		}
		e.stage.Unbounded = e.stage.Unbounded || polls(s) || h.Recursive
	}
	fn.Body = ir.Rewrite(fn.Body, func(s *ir.Stmt) []*ir.Stmt {
		if s.Op == ir.Label {
			return nil
		}
		return append(before[s], s)
	})
	fn.Body = simplify.All(fn.Body, func(v *ir.Var) bool { return v.Global || slices.Contains(fn.Params, v) })
	return &fn
}

// sizeChecks returns the statements that decline the row if s would allocate too much. In a loop that polls, what grows
// in each turn could fill the memory before the runtime gives up, so its length is checked too.
func (e *expander) sizeChecks(g *ir.Graph, s *ir.Stmt, guards iteration.Guards, polls func(*ir.Stmt) bool) []*ir.Stmt {
	var checks []*ir.Stmt
	for _, d := range guards.Sizes {
		checks = append(checks, s.DeriveRow(ir.RowAfford, nil, d.Count, ir.Int(int(d.Bytes))))
	}
	bytes := int64(1)
	if s.IsBuiltin("append") {
		bytes = e.Script.Sizes.Sizeof(ir.ElemOf(s.Dst[0].Typ))
	} else if s.Op != ir.Binary || !ir.IsString(s.Dst[0].Typ) {
		return checks
	}
	for loop := g.LoopOf(s); loop != nil; loop = g.LoopOf(loop) {
		if grown, ok := s.Args[0].(*ir.Var); ok && polls(loop) {
			length := s.DeriveLen(grown)
			return append(checks, length, s.DeriveRow(ir.RowAfford, nil, length.Dst[0], ir.Int(int(bytes))))
		}
	}
	return checks
}

// withPoll returns the body of a loop with a poll in every turn, after the test that ends the loop if that comes first.
func withPoll(loop *ir.Stmt) []*ir.Stmt {
	at := slices.IndexFunc(loop.Body, func(s *ir.Stmt) bool { return len(s.Body)+len(s.Else) > 0 })
	if at < 0 || loop.Op != ir.Loop || len(loop.Body[at].Body) > 0 || loop.Body[at].Else[0].Target != loop {
		at = -1
	}
	return slices.Insert(slices.Clone(loop.Body), at+1, loop.DeriveRow(ir.RowPoll, nil))
}

// heldBytes is the size from which an allocation is worth counting. A chunk's size allows for the smaller ones.
const heldBytes = 512

// insertGuards puts in the checks of sizes, and counts the large allocations that wait for the commit.
func (e *expander) insertGuards() {
	var sent []pointsto.Access
	for _, s := range e.Graph.Stmts {
		for _, v := range s.Uses() {
			if e.committed(s) && e.TimeOf(v) == iteration.Row {
				sent = append(sent, e.Reach(v)...)
			}
		}
	}
	before, after := map[*ir.Stmt][]*ir.Stmt{}, map[*ir.Stmt][]*ir.Stmt{}
	for _, s := range e.Graph.Stmts {
		if e.Stmts[s] != iteration.Row {
			continue
		}
		before[s] = e.sizeChecks(e.Graph, s, e.guards[s], func(loop *ir.Stmt) bool { return e.guards[loop].Poll })
		made := func(a pointsto.Access) bool { return a.Loc.Object.Site.Under(e.Points.Root) == s }
		text := len(s.Dst) > 0 && ir.IsString(s.Dst[0].Typ) // Points-to cannot say whether a string is sent.
		if bytes := e.Code().Allocation(s); bytes >= heldBytes && (text || slices.ContainsFunc(sent, made)) {
			early, late := e.holds(s, bytes)
			before[s], after[s] = append(before[s], early...), late
		}
		if library.RoleOf(s) == library.FileAhead { // Whether or not it waits, since the script has only one file at a time.
			after[s] = holdEach(s, s.Args[1])
		}
	}
	for _, list := range after {
		e.Prepares(list...)
	}
	e.Body = ir.Rewrite(e.Body, func(s *ir.Stmt) []*ir.Stmt { return append([]*ir.Stmt{s}, after[s]...) })
	e.insert(before)
}

// holds returns the statements that count what s allocates: before it if the size is known by then, or else after it.
func (e *expander) holds(s *ir.Stmt, estimate float64) (before, after []*ir.Stmt) {
	if demands := e.Code().Demands(s); s.IsBuiltin("make") {
		d := demands[len(demands)-1]
		return []*ir.Stmt{s.DeriveRow(ir.RowHold, nil, d.Count, ir.Int(int(d.Bytes)))}, nil
	}
	result, bytes := s.Dst[0], int64(1)
	if ir.IsSlice(result.Typ) {
		bytes = e.Script.Sizes.Sizeof(ir.ElemOf(result.Typ))
	}
	if !ir.IsString(result.Typ) && (!ir.IsSlice(result.Typ) || e.Points.HoldsReference(ir.ElemOf(result.Typ))) {
		return []*ir.Stmt{s.DeriveRow(ir.RowHold, nil, ir.Int(int(min(estimate, 1<<30))), ir.Int(1))}, nil
	}
	return nil, holdEach(s, ir.Int(int(bytes)))
}

// holdEach returns the statements that count so many bytes for each element of the result of s.
func holdEach(s *ir.Stmt, bytes ir.Value) []*ir.Stmt {
	length := s.DeriveLen(s.Dst[0])
	return []*ir.Stmt{length, s.DeriveRow(ir.RowHold, nil, length.Dst[0], bytes)}
}
