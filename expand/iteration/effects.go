package iteration

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/consteval"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file answers questions about an iteration's statements, as they were at its last analysis.

// Code returns the iteration for questions about its statements. Some answers rest on its binding times.
func (c *Iteration) Code() analysis.Code {
	fixed := func(v *ir.Var) bool { return c.TimeOf(v) == Fixed }
	return c.Program.Turn(c.Points.Root, c.Graph, fixed)
}

// MayPanic reports whether s, or anything that it calls, might panic.
func (c *Iteration) MayPanic(s *ir.Stmt) bool { return c.Code().MayPanic(s) }

// IsProduct reports whether the Go compiler might fuse the result of s with a sum that uses it.
func (c *Iteration) IsProduct(s *ir.Stmt) bool { return c.Program.IsProduct(c.Site(s)) }

// IsSum reports whether s is a float sum, or a call that the Go compiler may inline and that may have one.
func (c *Iteration) IsSum(s *ir.Stmt) bool { return analysis.IsSum(c.Site(s)) }

// Cost estimates the time that s takes in one turn, with its calls but not its nested statements.
func (c *Iteration) Cost(s *ir.Stmt) float64 { return c.Code().Cost(s) }

// Constants returns the part of the iteration that can be evaluated without any input.
func (c *Iteration) Constants() consteval.Loop {
	loop := consteval.Loop{Stmt: c.Loop.Stmt, Frames: c.Loop.Frames, Inputs: map[*ir.Var]*types.Var{}}
	for v, in := range c.Inputs {
		loop.Inputs[v] = in.Object
	}
	if c.Source.Kind == Elements || c.Source.Kind == Integers {
		loop.Items = c.Source.Items
	}
	for s := range ir.All(c.Body) {
		if c.Stmts[s] == Fixed {
			loop.Fixed = append(loop.Fixed, s)
		}
	}
	return loop
}

// Site returns s as the analysis of the iteration knows it.
func (c *Iteration) Site(s *ir.Stmt) pointsto.Site {
	return pointsto.Site{Frame: c.Points.Root, Stmt: s}
}

// Effects returns what s may do, apart from the statements nested in it.
func (c *Iteration) Effects(s *ir.Stmt) *pointsto.Effects {
	if c.effects[s] == nil {
		c.effects[s] = c.Points.Effects(c.Site(s))
		if s.Mode == ir.Deferred { // The list of deferred calls is as good as outside the program.
			deferred := &pointsto.Effects{World: true}
			deferred.Add(c.effects[s])
			c.effects[s] = deferred
		}
	}
	return c.effects[s]
}

// PointsTo returns what the references in v may point to.
func (c *Iteration) PointsTo(v ir.Value) []*pointsto.Loc {
	return c.Points.Root.PointsTo(v)
}

// Reach returns all the memory that v leads to.
func (c *Iteration) Reach(v ir.Value) []pointsto.Access {
	return pointsto.Accesses(c.Points.Reach(c.PointsTo(v)))
}

// Shared returns the accesses to memory that is older than the current turn.
func (c *Iteration) Shared(accesses []pointsto.Access) []pointsto.Access {
	return slices.DeleteFunc(slices.Clone(accesses), func(a pointsto.Access) bool { return c.Points.Allocates(a.Loc.Object) })
}

// Private returns the accesses to memory that the current turn allocates.
func (c *Iteration) Private(accesses []pointsto.Access) []pointsto.Access {
	return slices.DeleteFunc(slices.Clone(accesses), func(a pointsto.Access) bool { return !c.Points.Allocates(a.Loc.Object) })
}

// OutlivesTurn reports whether the script may keep a reference to any of the memory once the turn is over.
func (c *Iteration) OutlivesTurn(locs []*pointsto.Loc) bool {
	var inputs []pointsto.Ref
	for _, in := range c.InputVars() {
		inputs = append(inputs, c.Points.Ref(c.Points.Root, in))
	}
	outlives := c.Points.Outlives(inputs)
	return slices.ContainsFunc(locs, func(l *pointsto.Loc) bool { return outlives[l.Object] })
}

// Leaves reports whether s leaves the loop, other than by ending the program.
func (c *Iteration) Leaves(s *ir.Stmt) bool {
	return s.Op == ir.Return || s.Op == ir.Goto || s.Op == ir.Break && !c.Graph.Has(s.Target)
}

// MayInterrupt reports whether s may open the input for writing, which ends the stage once its row is committed.
func (c *Iteration) MayInterrupt(s *ir.Stmt) bool {
	return len(c.Source.Overwrites) > 0 && analysis.Within(c.Site(s), func(site pointsto.Site) bool {
		_, noted := library.Noted(site.Stmt)
		return noted
	})
}
