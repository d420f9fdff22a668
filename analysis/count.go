package analysis

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// origin follows copies back.
func origin(g *ir.Graph, v ir.Value) ir.Value {
	for steps := 0; steps < 16; steps++ {
		def := g.Def(v)
		if def == nil || def.Op != ir.Copy {
			break
		}
		v = def.Args[0]
	}
	return v
}

// A Count describes a Loop that steps an integer towards a limit.
type Count struct {
	Var   *ir.Var
	Limit ir.Value
	Tok   token.Token // compares Var, on the left, with Limit
	Step  int64
	Test  int // the index in the loop's body of the If that ends it
}

var mirrored = map[token.Token]token.Token{token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ}

// CountOf recognises a Loop that first compares a register with a limit which no register changed in the loop goes into,
// and that changes the register only by stepping it towards the limit, last of all. If the limit is read from memory,
// the caller must make sure that the loop does not write that.
func CountOf(g *ir.Graph, loop *ir.Stmt) (Count, bool) {
	return countOf(g, loop, func(read *ir.Stmt) bool { return read.Op != ir.Call })
}

// CountToCall is CountOf for a limit that calls may go into, such as x.Len(). The caller must make sure that they have no effect.
func CountToCall(g *ir.Graph, loop *ir.Stmt) (Count, bool) {
	return countOf(g, loop, func(*ir.Stmt) bool { return true })
}

func countOf(g *ir.Graph, loop *ir.Stmt, steady func(*ir.Stmt) bool) (Count, bool) {
	test := slices.IndexFunc(loop.Body, func(s *ir.Stmt) bool { return len(s.Body)+len(s.Else) > 0 })
	if test < 0 || len(loop.Body[test].Else) != 1 || loop.Body[test].Else[0].Target != loop {
		return Count{}, false
	}
	compare, last := g.Def(loop.Body[test].Args[0]), loop.Body[len(loop.Body)-1]
	if compare == nil || compare.Op != ir.Binary || mirrored[compare.Tok] == 0 || last.Op != ir.Copy {
		return Count{}, false
	}
	count := Count{Var: last.Dst[0], Limit: compare.Args[1], Tok: compare.Tok, Test: test}
	if compare.Args[1] == ir.Value(count.Var) {
		count.Limit, count.Tok = compare.Args[0], mirrored[compare.Tok]
	} else if compare.Args[0] != ir.Value(count.Var) {
		return Count{}, false
	}
	count.Step = StepOf(g, last)
	up := count.Tok == token.LSS || count.Tok == token.LEQ
	changes := func(s *ir.Stmt) bool { return s != last && g.Inside(s, loop) }
	return count, count.Step != 0 && up == (count.Step > 0) && !slices.ContainsFunc(g.Defs[count.Var], changes) &&
		unchanging(g, loop, count.Limit, steady)
}

// StepOf returns the constant that s adds to the integer that it defines, or 0.
func StepOf(g *ir.Graph, s *ir.Stmt) int64 {
	if s.Op != ir.Copy {
		return 0
	}
	sum := g.Def(s.Args[0])
	if sum == nil || sum.Op != ir.Binary || sum.Args[0] != ir.Value(s.Dst[0]) {
		return 0
	}
	step, _ := ir.IntOf(sum.Args[1])
	return map[token.Token]int64{token.ADD: step, token.SUB: -step}[sum.Tok]
}

// unchanging reports whether a value is the same in every turn of a loop. Steady answers that for a statement which
// reads memory or calls, given the same operands.
func unchanging(g *ir.Graph, loop *ir.Stmt, value ir.Value, steady func(*ir.Stmt) bool) bool {
	v, _ := value.(*ir.Var)
	if !slices.ContainsFunc(g.Defs[v], func(s *ir.Stmt) bool { return g.Inside(s, loop) }) {
		return true
	}
	def := g.Def(v)
	if def == nil || def.IsLoop() || def.Op == ir.Row || def.Op == ir.Call && len(def.Dst) > 1 || def.IsBuiltin(ir.Receive, ir.TryReceive) {
		return false
	}
	if (def.Op == ir.Load || def.Op == ir.Lookup || def.Op == ir.Call || def.Op == ir.Builtin) && !steady(def) {
		return false
	}
	return !slices.ContainsFunc(def.Uses(), func(u *ir.Var) bool {
		// A register that is set later in the turn carries a value round the loop.
		return slices.ContainsFunc(g.Defs[u], func(d *ir.Stmt) bool { return g.Inside(d, loop) && !g.Before(d, def) }) ||
			!unchanging(g, loop, u, steady)
	})
}
