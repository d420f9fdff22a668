package analysis

import (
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
