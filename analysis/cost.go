package analysis

import (
	"go/token"
	"go/types"
	"slices"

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

// Cost estimates the time that s takes in one run of the code, with its calls but not its nested statements.
func (c Code) Cost(s *ir.Stmt) float64 {
	site := c.site(s)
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
		cost += calls * c.FrameCost(f)
	}
	return cost * c.Repeats(s)
}

// Repeats estimates how often s runs in one run of the code.
func (c Code) Repeats(s *ir.Stmt) float64 {
	n := 1.0
	for loop := c.Flow.LoopOf(s); loop != nil; loop = c.Flow.LoopOf(loop) {
		turns, _ := Turns(c.Flow, loop)
		n *= turns
	}
	return n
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
	if def := g.Def(limit); def != nil && def.Op == ir.Literal && !ir.IsMap(limit.Type()) {
		return float64(max(len(def.Args), 1)), true
	}
	return unknownTurns, false
}

// MostTurns is Turns, but for a script that states only a limit, as in `top[:10]` or `min(10, len(top))`, it returns that.
func MostTurns(g *ir.Graph, loop *ir.Stmt) (turns float64, stated bool) {
	var limit ir.Value
	if turns, stated = Turns(g, loop); stated {
		return turns, true
	} else if loop.Op == ir.Range {
		limit = loop.Args[0]
	} else if count, ok := CountOf(g, loop); ok && count.Step > 0 {
		limit = count.Limit
	}
	if n, ok := atMost(g, limit, 0); ok {
		return float64(max(n, 1)), true
	}
	return turns, false
}

// atMost returns a bound on an integer, or on the length of a slice.
func atMost(g *ir.Graph, v ir.Value, depth int) (int64, bool) {
	v = origin(g, v)
	def := g.Def(v)
	if n, ok := ir.IntOf(v); ok || def == nil || depth > 4 {
		return n, ok
	}
	switch {
	case def.Op == ir.Slice && def.Args[2] != nil:
		return atMost(g, def.Args[2], depth+1)
	case def.IsBuiltin("min", "len"):
		for _, arg := range def.Args {
			if n, ok := atMost(g, arg, depth+1); ok {
				return n, true
			}
		}
	}
	return 0, false
}

// FrameCost estimates the time that a run of the frame takes.
func (f *Facts) FrameCost(frame *pointsto.Frame) float64 {
	return f.sumOver(frame, f.costs, unknownTurns*unknownCall, Code.Cost)
}

// sumOver adds up a measure of a frame's statements, once. A recursive call counts as the given amount.
func (f *Facts) sumOver(frame *pointsto.Frame, known map[*pointsto.Frame]float64, recursive float64, measure func(Code, *ir.Stmt) float64) float64 {
	if sum, ok := known[frame]; ok {
		return sum
	}
	known[frame] = recursive
	sum, c := 0.0, f.In(frame)
	for _, s := range c.Flow.Stmts {
		sum += measure(c, s)
	}
	known[frame] = sum
	return sum
}

// unknownElements is how many elements an allocation is taken to have when only the data can tell.
const unknownElements = 1024

// Allocation estimates the bytes that s allocates each time that it runs, with its calls. It leaves out what grows only
// with the size of its operands, such as a copy of a string.
func (c Code) Allocation(s *ir.Stmt) float64 {
	bytes := 0.0
	if s.Op == ir.New {
		bytes = float64(c.Script.Sizes.Sizeof(s.Args[0].Type()))
	}
	for _, d := range c.Demands(s) {
		n, constant := ir.IntOf(origin(c.Flow, d.Count))
		if def := c.Flow.Def(origin(c.Flow, d.Count)); !constant && (def == nil || !def.IsBuiltin("len")) {
			n = unknownElements
		}
		bytes = max(bytes, float64(n)*float64(d.Bytes))
	}
	for _, spec := range c.site(s).Library() {
		bytes += spec.Bytes
	}
	for _, callee := range c.site(s).Callees() {
		bytes += c.FrameAllocation(callee)
	}
	return bytes
}

// FrameAllocation is Allocation for a run of the frame.
func (f *Facts) FrameAllocation(frame *pointsto.Frame) float64 {
	return f.sumOver(frame, f.allocations, unknownElements, func(c Code, s *ir.Stmt) float64 { return c.Allocation(s) * c.Repeats(s) })
}

// mayBeLong reports whether a library's function does enough to take long on large data. Printing a value does not, and
// a write is made in order however long it takes.
func mayBeLong(spec *library.Func) bool {
	return spec.Cost > allocation*4 && spec.Special != library.PrintText && spec.Role != library.WriteFile
}

// Stretches reports whether the time that some frames take depends on their data, so that no estimate bounds it.
func Stretches(frames []*pointsto.Frame) bool {
	for _, f := range frames {
		g := ir.NewGraph(f.Func.Body)
		for _, s := range g.Stmts {
			specs := pointsto.Site{Frame: f, Stmt: s}.Library()
			if s.IsLoop() {
				if _, stated := Turns(g, s); !stated {
					return true
				}
			} else if f.Recursive || slices.ContainsFunc(specs, mayBeLong) {
				return true
			}
		}
	}
	return false
}

// Guessed reports whether the estimates for s, with its nested statements and its calls, may be far too low: they go by a
// number that the script does not state, or by the size of something that is older than the turn.
func (c Code) Guessed(s *ir.Stmt) bool {
	return ir.Any([]*ir.Stmt{s}, func(s *ir.Stmt) bool {
		var counts []ir.Value
		for _, d := range c.Demands(s) {
			if _, stated := ir.IntOf(origin(c.Flow, d.Count)); !stated {
				counts = append(counts, d.Count)
			}
		}
		if s.IsLoop() {
			counts = append(counts, c.unstatedEnds(s)...)
		}
		return slices.ContainsFunc(counts, func(v ir.Value) bool { return !c.goesByRow(v, 0) }) ||
			slices.ContainsFunc(c.site(s).Callees(), func(f *pointsto.Frame) bool {
				return f.Recursive || slices.ContainsFunc(f.Func.Body, c.In(f).Guessed)
			})
	})
}

// unstatedEnds returns what a loop ranges over, or counts from and to, unless the script states its turns.
func (c Code) unstatedEnds(loop *ir.Stmt) []ir.Value {
	if _, stated := Turns(c.Flow, loop); stated {
		return nil
	} else if loop.Op == ir.Range {
		return loop.Args[:1]
	}
	count, ok := CountOf(c.Flow, loop)
	if !ok {
		return nil
	}
	ends := []ir.Value{count.Limit}
	for _, def := range c.Flow.Defs[count.Var] {
		if !c.Flow.Inside(def, loop) {
			ends = append(ends, def.Args...)
		}
	}
	return ends
}

// goesByRow reports whether a number, or the length of any other value, is small or about as large as the row.
func (c Code) goesByRow(v ir.Value, depth int) bool {
	const deepest = 8
	v = origin(c.Flow, v)
	if n, ok := ir.IntOf(v); ok {
		return max(n, -n) <= unknownElements
	} else if points := c.Frame.Analysis; !ir.Is(v.Type(), types.IsInteger) {
		return ir.IsString(v.Type()) || !slices.ContainsFunc(points.PointsTo(points.Ref(c.Frame, v)), func(l *pointsto.Loc) bool { return !points.Allocates(l.Object) })
	}
	def, operands := c.Flow.Def(v), []ir.Value(nil)
	switch {
	case def == nil || depth == deepest:
	case def.Op == ir.Binary && (def.Tok == token.REM || def.Tok == token.AND):
		operands = def.Args[1:]
	case def.Op == ir.Binary && def.Tok != token.SHL, def.Op == ir.Convert && ir.Is(def.Args[0].Type(), types.IsInteger), def.IsBuiltin("len", "min", "max"):
		operands = def.Args
	}
	return operands != nil && !slices.ContainsFunc(operands, func(v ir.Value) bool { return !c.goesByRow(v, depth+1) })
}
