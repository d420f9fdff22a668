package analysis

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Work may run ahead on a row that the script never reaches, so it must not hang or exhaust memory there, whatever the
// row holds. This file says how sure that is. Neither failure is a panic, so neither can be recovered from.

// An Ending says how sure it is that a statement ends in reasonable time and memory.
type Ending int

const (
	Unproved Ending = iota // not at all
	Finite                 // by a number that damaged input could make enormous
	Bounded                // by constants, fixed values and the sizes of data
)

// A Bound is an Ending that may rest on what a function is passed.
type Bound struct {
	Ending Ending
	Needs  library.Args // the parameters that must be modest: see Code.Modest
	Steep  bool         // the work grows faster than those do
}

var bounded = Bound{Ending: Bounded}

func (b Bound) and(other Bound) Bound {
	return Bound{min(b.Ending, other.Ending), b.Needs | other.Needs, b.Steep || other.Steep}
}

// Sure reports whether the bound holds whatever the function is passed.
func (b Bound) Sure() bool { return b.Ending == Bounded && b.Needs == 0 }

// Bound returns how sure it is that s ends: a loop apart from its body, or any other statement with all that it calls.
func (c Code) Bound(s *ir.Stmt) Bound { return c.OwnBound(s).and(c.CallBound(s)) }

// OwnBound is Bound without the frames that s enters.
func (c Code) OwnBound(s *ir.Stmt) Bound {
	site, b := c.site(s), bounded
	switch {
	case s.Op == ir.Goto && c.Flow.Reaches(s, s, nil):
		return Bound{}
	case s.IsLoop():
		b = c.loopBound(s)
	case s.Op == ir.Call && c.Frame.Analysis.Own(site).Opaque.Stmt != nil:
		return Bound{}
	}
	for _, spec := range site.Library() {
		drains := spec.May(library.Drains) || spec.Calls() != nil
		if spec.May(library.Endless) || drains && slices.ContainsFunc(site.Callees(), hasSource) ||
			spec.Sized != 0 && !isNamed(s) {
			return Bound{}
		}
		b.Steep = b.Steep || spec.May(library.Steep)
	}
	for _, size := range c.Demands(s) {
		b = b.and(c.Modest(size.Count))
	}
	return b
}

func isNamed(s *ir.Stmt) bool {
	_, named := s.Callee.(*ir.FuncRef)
	return named
}

// hasSource reports whether a frame runs code of the script's, and is no mere wrapper of a library's method.
func hasSource(f *pointsto.Frame) bool {
	return f.Func.Syntax != nil || f.Recursive || ir.Any(f.Func.Body, func(s *ir.Stmt) bool {
		return slices.ContainsFunc(pointsto.Site{Frame: f, Stmt: s}.Callees(), hasSource)
	})
}

// CallBound returns how sure it is that the frames which s enters end.
func (c Code) CallBound(s *ir.Stmt) Bound {
	b := bounded
	for _, callee := range c.site(s).Callees() {
		b = b.and(c.passing(s, callee, c.FrameBound(callee)))
	}
	return b
}

// passing turns what a callee needs of its parameters into what s needs of its own operands.
func (c Code) passing(s *ir.Stmt, callee *pointsto.Frame, inner Bound) Bound {
	b := Bound{Ending: inner.Ending, Steep: inner.Steep}
	params := callee.Func.Params
	aligned := s.Op == ir.Call && len(c.site(s).Library()) == 0 && len(s.Args) == len(params)
	for i := range params {
		if !inner.Needs.Has(i) {
			continue
		}
		if !aligned || callee.Func.Variadic && !s.Spread && i == len(params)-1 {
			return b.and(Bound{Ending: Finite})
		}
		b = b.and(c.Modest(s.Args[i]))
	}
	return b
}

// FrameBound returns how sure it is that a run of the frame ends.
func (f *Facts) FrameBound(frame *pointsto.Frame) Bound {
	if b, known := f.bounds[frame]; known || frame.Recursive {
		return b
	}
	f.bounds[frame] = Bound{}
	c, b := f.In(frame), bounded
	for _, s := range c.Flow.Stmts {
		own := c.Bound(s)
		for loop := c.Flow.LoopOf(s); loop != nil && own.Needs != 0; loop = c.Flow.LoopOf(loop) {
			own.Steep = own.Steep || c.loopBound(loop).Needs != 0
		}
		b = b.and(own)
	}
	f.bounds[frame] = b
	return b
}

// A Demand is a number of things that a statement allocates, or of turns that a library takes for it.
type Demand struct {
	Count ir.Value // of any type, if a library takes the number from its fields
	Bytes int64    // for each
}

// libraryUnit is the bytes that a library is taken to allocate for each unit of a sized argument.
const libraryUnit = 64

// Demands returns the operands of s that say how much it allocates, or how long it takes.
func (c Code) Demands(s *ir.Stmt) []Demand {
	var demands []Demand
	if s.IsBuiltin("make") {
		for _, size := range s.Args {
			demands = append(demands, Demand{size, c.elementSize(s.Dst[0].Typ)})
		}
	}
	for _, spec := range c.site(s).Library() {
		for i, arg := range s.Args {
			if isNamed(s) && spec.Sized.Has(i) {
				demands = append(demands, Demand{arg, libraryUnit})
			}
		}
	}
	return demands
}

// elementSize returns the bytes for each element of a slice, map or channel.
func (f *Facts) elementSize(t types.Type) int64 {
	size := f.Script.Sizes.Sizeof(ir.ElemOf(t))
	if m, ok := t.Underlying().(*types.Map); ok {
		size += f.Script.Sizes.Sizeof(m.Key())
	}
	return size
}

// loopBound returns how sure it is that a loop ends if its body does.
func (c Code) loopBound(loop *ir.Stmt) Bound {
	if loop.Op == ir.Loop {
		return c.progress(loop)
	}
	switch t := loop.Args[0].Type(); {
	case ir.IsMap(t) && ir.Any(loop.Body, func(s *ir.Stmt) bool { return c.growsMap(loop, s) }):
		return Bound{}
	case ir.Is(t, types.IsInteger):
		return c.Modest(loop.Args[0])
	}
	return bounded // The turns of a range over a function are those of the function's own loops.
}

// growsMap reports whether s may add a key to the map that a loop ranges over, which the loop may then visit.
func (c Code) growsMap(loop, s *ir.Stmt) bool {
	if s.IsBuiltin("delete", "clear") || s.Op == ir.Update && origin(c.Flow, s.Args[1]) == ir.Value(loop.Dst[0]) {
		return false
	}
	return c.Frame.Analysis.Overlaps(c.effects(loop).Reads, c.effects(s).Writes)
}
