package iteration

import (
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An Ending says how sure it is that a statement ends.
type Ending int

const (
	Bounded  Ending = iota // by constants and the sizes of data
	Finite                 // by a number that damaged input could make enormous
	Unproved               // not at all
)

// Ending returns how sure it is that s ends: a loop apart from its body, or a call with all that it calls.
func (c *Iteration) Ending(s *ir.Stmt) Ending {
	return max(c.OwnEnding(s), c.Program.CallEnding(c.Site(s)))
}

// OwnEnding is Ending without the calls. A fixed limit is as large for the rows that the script does reach.
func (c *Iteration) OwnEnding(s *ir.Stmt) Ending {
	return loopEnding(c.Graph, s, func(v *ir.Var) bool { return c.TimeOf(v) == Fixed })
}

// CallEnding returns how sure it is that the frames which site enters end.
func (p *Program) CallEnding(site pointsto.Site) Ending {
	ending := Bounded
	for _, f := range site.Callees() {
		ending = max(ending, p.frameEnding(f))
	}
	return ending
}

func (p *Program) frameEnding(f *pointsto.Frame) Ending {
	if f.Recursive {
		return Unproved
	}
	ending := p.OwnEnding(f.Func)
	for s := range ir.All(f.Func.Body) {
		ending = max(ending, p.CallEnding(pointsto.Site{Frame: f, Stmt: s}))
	}
	return ending
}

// OwnEnding returns how sure it is that fn ends if all its calls do.
func (p *Program) OwnEnding(fn *ir.Func) Ending {
	ending := Bounded
	g := p.Graph(fn)
	for _, s := range g.Stmts {
		if ending = max(ending, LoopEnding(g, s)); s.Op == ir.Goto && g.Reaches(s, s, nil) {
			return Unproved
		}
	}
	return ending
}

// LoopEnding returns how sure it is that s ends if its body does.
func LoopEnding(g *ir.Graph, s *ir.Stmt) Ending {
	return loopEnding(g, s, func(*ir.Var) bool { return false })
}

func loopEnding(g *ir.Graph, s *ir.Stmt, trusted func(*ir.Var) bool) Ending {
	var limits []ir.Value
	switch s.Op {
	case ir.Range:
		if ir.IsMap(s.Args[0].Type()) && ir.Any(s.Body, func(t *ir.Stmt) bool { return growsMap(g, s, t) }) {
			return Unproved
		}
		if ir.ElemOf(s.Args[0].Type()) == nil && !ir.IsString(s.Args[0].Type()) && !ir.IsFunc(s.Args[0].Type()) {
			limits = s.Args
		}
	case ir.Loop:
		count, ok := CountOf(g, s)
		if !ok {
			return Unproved
		}
		limits = []ir.Value{count.Limit}
		for _, def := range g.Defs[count.Var] {
			if !g.Inside(def, s) && def.Op == ir.Copy {
				limits = append(limits, def.Args[0])
			} else if !g.Inside(def, s) {
				return Finite
			}
		}
	}
	if slices.ContainsFunc(limits, func(v ir.Value) bool { return !sized(g, v, trusted, 0) }) {
		return Finite
	}
	return Bounded
}

func growsMap(g *ir.Graph, loop, s *ir.Stmt) bool {
	return s.Op == ir.Update && origin(g, s.Args[0]) == origin(g, loop.Args[0]) && origin(g, s.Args[1]) != ir.Value(loop.Dst[0])
}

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

// sized reports whether v is made of constants, lengths and indices.
func sized(g *ir.Graph, value ir.Value, trusted func(*ir.Var) bool, depth int) bool {
	v, ok := value.(*ir.Var)
	if !ok || trusted(v) {
		return true
	}
	def := g.Def(v)
	switch {
	case def == nil || depth > 8:
		return false
	case def.IsBuiltin("len"), def.Op == ir.Row && def.Name == Ordinal:
		return true
	case def.Op == ir.Range:
		return ir.IsSlice(def.Args[0].Type())
	case def.Op == ir.Binary && def.Tok == token.QUO:
		return sized(g, def.Args[0], trusted, depth+1)
	case def.Op == ir.Copy, def.IsBuiltin("min", "max"), def.Op == ir.Binary && (def.Tok == token.ADD || def.Tok == token.SUB):
		return !slices.ContainsFunc(def.Args, func(arg ir.Value) bool { return !sized(g, arg, trusted, depth+1) })
	}
	return false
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
// and that changes the register only by stepping it towards the limit, last of all.
func CountOf(g *ir.Graph, loop *ir.Stmt) (Count, bool) {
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
		invariant(g, loop, count.Limit)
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

func invariant(g *ir.Graph, loop *ir.Stmt, value ir.Value) bool {
	v, _ := value.(*ir.Var)
	if !slices.ContainsFunc(g.Defs[v], func(s *ir.Stmt) bool { return g.Inside(s, loop) }) {
		return true
	}
	def := g.Def(v)
	if def == nil || def.Op == ir.Call && len(def.Dst) > 1 || !g.Before(def, loop.Body[len(loop.Body)-1]) {
		return false
	}
	if def.Op == ir.Load || def.Op == ir.Lookup || def.Op == ir.Call || def.IsBuiltin("len") && ir.IsMap(def.Args[0].Type()) {
		// Only a loop that stores no length or count is sure to leave such a limit alone.
		if def.Op == ir.Call || ir.Any(loop.Body, func(s *ir.Stmt) bool { return s.IsBuiltin("append") || stores(s, def) }) {
			return false
		}
	}
	return !slices.ContainsFunc(def.Uses(), func(u *ir.Var) bool {
		// A register that is set later in the turn carries a value round the loop.
		return slices.ContainsFunc(g.Defs[u], func(d *ir.Stmt) bool { return g.Inside(d, loop) && !g.Before(d, def) }) || !invariant(g, loop, u)
	})
}

func stores(s, read *ir.Stmt) bool {
	return s.Op == ir.Update || s.Op == ir.Store && s.Place.Kind != ir.Local && s.Place.Typ == read.Dst[0].Typ
}

// Polled returns the functions that s calls, at any depth, which are not sure to end, if prepare can call copies of them
// that poll instead: each is the user's, is called by name, and can be emitted.
func (c *Iteration) Polled(s *ir.Stmt) (funcs []*ir.Func, ok bool) {
	seen := map[*pointsto.Frame]bool{}
	var visit func(site pointsto.Site) bool
	visit = func(site pointsto.Site) bool {
		for _, f := range site.Callees() {
			if seen[f] || c.Program.frameEnding(f) != Unproved {
				continue
			}
			seen[f] = true
			if ref, named := site.Stmt.Callee.(*ir.FuncRef); !named || c.Program.Func(ref) != f.Func || !c.CanCopy(f.Func) {
				return false
			}
			if !slices.Contains(funcs, f.Func) {
				funcs = append(funcs, f.Func)
			}
			if ir.Any(f.Func.Body, func(t *ir.Stmt) bool { return !visit(pointsto.Site{Frame: f, Stmt: t}) }) {
				return false
			}
		}
		return true
	}
	ok = visit(c.Site(s))
	return funcs, ok
}

// Pollable reports whether every call that s makes is sure to end or can be made to poll.
func (c *Iteration) Pollable(s *ir.Stmt) bool {
	_, ok := c.Polled(s)
	return ok
}
