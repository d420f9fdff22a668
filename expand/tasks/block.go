package tasks

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A block is a list of the script's statements.
type block struct {
	*host
	steps []*step
	loops int // around it, callers' included
}

// A step is one statement of a block.
type step struct {
	syntax  ast.Stmt
	stmts   []*ir.Stmt
	units   []*unit
	effects *pointsto.Effects
}

// A unit is a part of a step that could be a task: the whole of a loop, or a call with its arguments.
type unit struct {
	syntax ast.Node
	stmts  []*ir.Stmt
	call   *ir.Stmt // nil for a loop
	task   *task    // nil if it stays where it is
}

// blockOf finds the lowered form of each statement in list. It is nil if the list is no place for a task.
func (h *host) blockOf(list []ast.Stmt) *block {
	b := &block{host: h}
	var first *ir.Stmt
	for _, syntax := range list {
		st := &step{syntax: syntax}
		within := func(s *ir.Stmt) bool { return s != nil && s.Source != nil && script.Holds(syntax, s.Source.Pos()) }
		for _, s := range h.graph.Stmts {
			if within(s) && !within(h.graph.Parent[s]) {
				st.stmts = append(st.stmts, s)
			}
		}
		if first == nil && len(st.stmts) > 0 {
			first = st.stmts[0]
		}
		b.steps = append(b.steps, st)
	}
	if first == nil {
		return nil
	}
	var ok bool
	if b.loops, ok = h.loopsAround(first); !ok {
		return nil
	}
	for _, st := range b.steps {
		st.effects = h.effects(st.stmts)
		st.units = b.unitsOf(st)
	}
	return b
}

// unitsOf returns the step if it is a loop that acts on nothing outside. Otherwise it returns the calls that can be
// lifted out in front of the step, in order: those that always run, and before which nothing else could be seen to.
func (b *block) unitsOf(st *step) []*unit {
	if len(st.stmts) == 0 {
		return nil
	}
	if last := st.stmts[len(st.stmts)-1]; last.IsLoop() && last.Node == unlabelled(st.syntax) && !st.effects.World &&
		len(b.leaves(st.stmts)) == 0 && b.graph.Reaches(last, b.graph.After(last), nil) {
		return []*unit{{syntax: st.syntax, stmts: st.stmts}}
	}
	var calls []*unit
	taken := map[*ir.Stmt]bool{}
	for _, s := range slices.Backward(st.stmts) {
		if u := b.callUnit(st, s); u != nil && !taken[s] && b.pure(u.stmts) {
			calls = append(calls, u)
			for _, t := range u.stmts {
				taken[t] = true
			}
		}
	}
	slices.Reverse(calls)
	for _, s := range st.stmts {
		if !taken[s] && (!simplify.Quiet(s) || simplify.MayPanic(b.graph, s) || len(named(s.Defs())) > 0) {
			return slices.DeleteFunc(calls, func(u *unit) bool { return b.graph.Before(s, u.call) })
		}
	}
	return calls
}

func unlabelled(s ast.Stmt) ast.Node {
	if labelled, ok := s.(*ast.LabeledStmt); ok {
		return labelled.Stmt
	}
	return s
}

// callUnit returns the call s with the statements that evaluate its arguments, or nil.
func (b *block) callUnit(st *step, s *ir.Stmt) *unit {
	syntax, ok := s.Node.(*ast.CallExpr)
	if !ok || s.Op != ir.Call || postponed(s) || !slices.ContainsFunc(s.Dst, func(v *ir.Var) bool { return len(b.graph.Uses[v]) > 0 }) {
		return nil
	}
	if _, bare := unlabelled(st.syntax).(*ast.BlockStmt); bare || !b.resolves(syntax, st.syntax.Pos(), nil) {
		return nil
	}
	u := &unit{syntax: syntax, call: s, stmts: []*ir.Stmt{s}}
	for i := 0; i < len(u.stmts); i++ {
		for _, v := range u.stmts[i].Uses() {
			if v.Object != nil || v.Global {
				continue
			}
			def := b.graph.Def(v)
			if !slices.Contains(st.stmts, def) {
				return nil
			}
			if !slices.Contains(u.stmts, def) {
				u.stmts = append(u.stmts, def)
			}
		}
	}
	// What gave no operand, such as the call in len(array()), would be moved with the text all the same.
	if slices.ContainsFunc(st.stmts, func(t *ir.Stmt) bool {
		return t.Node != nil && script.Holds(syntax, t.Pos) && b.graph.Before(t, s) && !slices.Contains(u.stmts, t)
	}) {
		return nil
	}
	u.stmts = slices.DeleteFunc(slices.Clone(st.stmts), func(t *ir.Stmt) bool { return !slices.Contains(u.stmts, t) })
	return u
}

// named returns the registers that stand for the script's local variables.
func named(vars []*ir.Var) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(vars), func(v *ir.Var) bool { return v.Object == nil || v.Global })
}

// variables lists once each, in order, the variables that of gives for any of the statements.
func variables(stmts []*ir.Stmt, of ...func(*ir.Stmt) []*ir.Var) []*ir.Var {
	var vars []*ir.Var
	for s := range ir.All(stmts) {
		for _, f := range of {
			for _, v := range named(f(s)) {
				if !slices.Contains(vars, v) {
					vars = append(vars, v)
				}
			}
		}
	}
	return vars
}

var uses, defs = (*ir.Stmt).Uses, (*ir.Stmt).Defs

// outer leaves out the variables that n declares.
func outer(vars []*ir.Var, n ast.Node) []*ir.Var {
	return slices.DeleteFunc(vars, func(v *ir.Var) bool { return script.Holds(n, v.Object.Pos()) })
}

// sets returns the variables that the step may change, once any task in it has been joined.
func (st *step) sets() []*ir.Var {
	vars := variables(st.stmts, defs)
	for _, u := range st.units {
		if u.task != nil && u.call == nil {
			vars = append(vars, slices.DeleteFunc(slices.Clone(u.task.results), func(v *ir.Var) bool { return slices.Contains(vars, v) })...)
		}
	}
	return vars
}

// resolves reports whether each name in n means the same at pos, unless n declares it or it is one of provided.
func (h *host) resolves(n ast.Node, pos token.Pos, provided []*ir.Var) bool {
	ok := true
	ast.Inspect(n, func(m ast.Node) bool {
		id, _ := m.(*ast.Ident)
		object := h.pkg.Info.Uses[id]
		if object != nil && object.Parent() != nil && (object.Pkg() == nil || object.Pkg() == h.pkg.Types) && !script.Holds(n, object.Pos()) &&
			!slices.ContainsFunc(provided, func(v *ir.Var) bool { return v.Object == object }) {
			ok = ok && h.names().Finds(object, pos)
		}
		return ok
	})
	return ok
}

func (h *host) names() analysis.Naming { return h.From(h.pkg.Types) }
