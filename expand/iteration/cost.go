package iteration

import (
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Costs are rough nanoseconds. They choose between plans and never affect results.
const (
	unknownTurns = 40 // how often a loop is taken to turn when only the data can tell
	unknownCall  = 500
	allocation   = 15
	mapAccess    = 15
)

// Cost estimates the time that s takes in one turn of the iteration, with its calls but not its nested statements.
func (c *Iteration) Cost(s *ir.Stmt) float64 {
	if library.RoleOf(s) == library.Encode {
		if box := c.Graph.Def(s.Args[1]); box != nil && len(box.Args) == 1 {
			if def := c.Graph.Def(box.Args[0]); def != nil && library.RoleOf(def) == library.EncodeAhead {
				return 2 * allocation // It only writes what was prepared.
			}
		}
	}
	return c.Program.Cost(c.Graph, c.Site(s))
}

// Cost estimates the time that a statement takes in one run of its function, whose graph is g.
func (p *Program) Cost(g *ir.Graph, site pointsto.Site) float64 {
	s := site.Stmt
	cost := 0.3
	switch {
	case s.Op == ir.Copy || s.Op == ir.Block || s.Op == ir.Label:
		return 0
	case s.Op == ir.Lookup || s.Op == ir.Update:
		cost = mapAccess
	case s.Op == ir.New || s.IsBuiltin("make", ir.Clone) || s.Op == ir.Binary && ir.IsString(s.Dst[0].Typ):
		cost = allocation
	case s.IsBuiltin("append", "copy"):
		cost = 3
	case s.Op == ir.Call && len(site.Library())+len(site.Callees()) == 0:
		cost = unknownCall
	}
	calls := 1.0
	for _, f := range site.Library() {
		cost, calls = max(cost, f.Cost), 4
	}
	for _, f := range site.Callees() {
		cost += calls * p.frameCost(f)
	}
	for loop := g.LoopOf(s); loop != nil; loop = g.LoopOf(loop) {
		turns, _ := Turns(g, loop)
		cost *= turns
	}
	return cost
}

// Turns estimates how often a loop turns, and reports whether the script says so.
func Turns(g *ir.Graph, loop *ir.Stmt) (turns float64, stated bool) {
	var limit ir.Value
	if loop.Op == ir.Range {
		limit = origin(g, loop.Args[0])
	} else if count, ok := CountOf(g, loop); ok && count.Step > 0 {
		limit = count.Limit
	}
	if def := g.Def(limit); def != nil && def.IsBuiltin("make") && ir.IsSlice(limit.Type()) {
		limit = def.Args[0]
	}
	if n, ok := ir.IntOf(origin(g, limit)); ok {
		return float64(max(n, 1)), true
	}
	if def := g.Def(limit); def != nil && def.Op == ir.Literal {
		return float64(max(len(def.Args), 1)), true
	}
	return unknownTurns, false
}

func (p *Program) frameCost(f *pointsto.Frame) float64 {
	if p.costs == nil {
		p.costs = map[*pointsto.Frame]float64{}
	}
	if cost, ok := p.costs[f]; ok {
		return cost
	}
	p.costs[f] = unknownTurns * unknownCall // what a recursive call sees
	cost := 0.0
	for s := range ir.All(f.Func.Body) {
		cost += p.Cost(p.Graph(f.Func), pointsto.Site{Frame: f, Stmt: s})
	}
	p.costs[f] = cost
	return cost
}

// Stretches reports whether the time that some frames take depends on their data, so that no estimate bounds it.
func (p *Program) Stretches(frames []*pointsto.Frame) bool {
	for _, f := range frames {
		g := ir.NewGraph(f.Func.Body)
		for _, s := range g.Stmts {
			spec := library.Of(s)
			if s.IsLoop() {
				if _, stated := Turns(g, s); !stated {
					return true
				}
			} else if f.Recursive || spec != nil && spec.Cost > allocation*4 {
				return true
			}
		}
	}
	return false
}
