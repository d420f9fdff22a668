package analysis

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file says what the script states of how often its loops turn, and so how far an estimate can be trusted.

// limitOf returns what a loop ranges over or counts up to, or nil.
func limitOf(g *ir.Graph, loop *ir.Stmt) ir.Value {
	if loop.Op == ir.Range {
		return origin(g, loop.Args[0])
	} else if count, ok := CountOf(g, loop); ok && count.Step > 0 {
		return origin(g, count.Limit)
	}
	return nil
}

// Turns estimates how often a loop turns, and reports whether the script says so.
func Turns(g *ir.Graph, loop *ir.Stmt) (turns float64, stated bool) {
	limit := limitOf(g, loop)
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
	if n, ok := atMost(g, limitOf(g, loop), 0); ok {
		return float64(max(n, 1)), true
	}
	return Turns(g, loop)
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

// unstatedEnds returns the values on which a loop's turns depend, unless the script states those: what it ranges over, or
// counts from and to, or else all that it starts with.
func (c Code) unstatedEnds(loop *ir.Stmt) (ends []ir.Value) {
	if _, stated := Turns(c.Flow, loop); stated {
		return nil
	} else if loop.Op == ir.Range {
		return loop.Args[:1]
	}
	var starts []*ir.Var
	if count, ok := CountOf(c.Flow, loop); ok {
		ends, starts = []ir.Value{count.Limit}, []*ir.Var{count.Var}
	} else {
		for s := range ir.All(loop.Body) {
			starts = append(starts, slices.DeleteFunc(s.Uses(), func(v *ir.Var) bool { return !c.Flow.LiveAt(loop, v) })...)
		}
	}
	for _, v := range starts {
		before := slices.DeleteFunc(slices.Clone(c.Flow.Defs[v]), func(def *ir.Stmt) bool { return c.Flow.Inside(def, loop) })
		if len(before) == 1 && before[0].Op == ir.Copy && c.Flow.Dominates(before[0], loop) {
			ends = append(ends, before[0].Args[0])
		} else {
			ends = append(ends, v)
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
	} else if ir.IsString(v.Type()) {
		return !c.mayBeLongText(v, map[register]bool{})
	} else if !ir.Is(v.Type(), types.IsInteger) {
		return !slices.ContainsFunc(c.Frame.PointsTo(v), func(l *pointsto.Loc) bool { return !c.Frame.Analysis.Allocates(l.Object) })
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

// mayBeLongText reports whether a string may be made from one whose length owes nothing to the row. Points-to does not
// follow strings, so this follows the registers, out of helpers too.
func (c Code) mayBeLongText(value ir.Value, seen map[register]bool) bool {
	v, isVar := value.(*ir.Var)
	if text, _ := ir.StringOf(value); !isVar || !ir.IsString(v.Typ) || seen[register{c.Frame, v}] {
		return len(text) > unknownElements
	} else if seen[register{c.Frame, v}] = true; c.Fixed != nil && c.Fixed(v) {
		return true
	}
	if fn := c.Frame.Func; slices.Contains(fn.Params, v) || slices.Contains(fn.Free, v) {
		from, ok := passed(register{c.Frame, v})
		if !ok || c.codeOf(from.frame).mayBeLongText(from.v, seen) {
			return true
		}
	}
	return slices.ContainsFunc(c.Flow.Defs[v], func(def *ir.Stmt) bool {
		if _, inTurn := c.roots[c.Frame]; def.Op == ir.Load && !inTurn { // In the turn itself, such a load would be fixed.
			return !c.goesByRow(def.Place.Root, 0)
		}
		results, _ := returned(c.site(def), v)
		return slices.ContainsFunc(def.Args, func(arg ir.Value) bool { return c.mayBeLongText(arg, seen) }) ||
			slices.ContainsFunc(results, func(r register) bool { return c.In(r.frame).mayBeLongText(r.v, seen) })
	})
}
