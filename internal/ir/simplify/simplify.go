// Package simplify simplifies lowered statements without changing what they do. It needs no facts about memory.
package simplify

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Outer reports whether a register has a value before the statements and is seen after them.
type Outer func(*ir.Var) bool

// All simplifies list until nothing more changes.
func All(list []*ir.Stmt, outer Outer) []*ir.Stmt {
	for changed := true; changed; {
		list = Jumps(list)
		Rename(list, outer)
		changed = propagate(ir.NewGraph(list), outer)
		changed = fold(ir.NewGraph(list)) || changed
		list = Unused(list, outer)
	}
	return Jumps(list)
}

// Unused removes the statements that have no effect, cannot panic and define nothing that is used.
func Unused(list []*ir.Stmt, outer Outer) []*ir.Stmt {
	for changed := true; changed; {
		changed = false
		g := ir.NewGraph(list)
		used := func(v *ir.Var) bool {
			return outer(v) || slices.ContainsFunc(g.Uses[v], func(s *ir.Stmt) bool { return !slices.Contains(s.Defs(), v) || MayPanic(g, s) })
		}
		list = ir.Delete(list, func(s *ir.Stmt) bool {
			dead := Quiet(s) && !MayPanic(g, s) && !slices.ContainsFunc(s.Defs(), used) ||
				s.Op == ir.If && len(s.Body)+len(s.Else) == 0 || s.Op == ir.Block && len(s.Body) == 0
			changed = changed || dead
			return dead
		})
	}
	return list
}

// Quiet reports whether s does nothing but define its registers, allocate, or panic.
func Quiet(s *ir.Stmt) bool {
	switch s.Op {
	case ir.Copy, ir.Unary, ir.Binary, ir.Convert, ir.Load, ir.Addr, ir.New, ir.Literal, ir.Index, ir.Slice, ir.Lookup,
		ir.Assert, ir.Closure, ir.Bind:
		return true
	case ir.Store:
		return s.Place.Kind == ir.Local
	case ir.Builtin:
		return s.IsBuiltin("len", "cap", "min", "max", "make", "real", "imag", "complex", ir.Clone)
	case ir.Row:
		return len(s.Dst) > 0 && len(s.Args) == 0 && s.RowOp != ir.RowAdd
	}
	return false
}

// MayPanic reports whether s itself, or anything that it calls, might panic.
func MayPanic(g *ir.Graph, s *ir.Stmt) bool {
	switch s.Op {
	case ir.Binary:
		return binaryMayPanic(s)
	case ir.Convert:
		return ir.IsSlice(s.Args[0].Type()) && !ir.IsSlice(s.Dst[0].Typ) && ir.ElemOf(s.Dst[0].Typ) != nil
	case ir.Load, ir.Store, ir.Addr:
		return !RootSafe(g, s) || slices.ContainsFunc(s.Place.Path, func(step ir.Step) bool { return !StepSafe(g, step) })
	case ir.Lookup:
		return MayNotHash(s.Args[1].Type())
	case ir.Update:
		return MayNotHash(s.Args[1].Type()) || !NonNil(g, s.Args[0])
	case ir.Literal:
		m, ok := s.Dst[0].Typ.Underlying().(*types.Map)
		return ok && MayNotHash(m.Key())
	case ir.Slice:
		return slices.ContainsFunc(s.Args[1:], func(v ir.Value) bool { n, ok := ir.IntOf(v); return v != nil && (!ok || n != 0) }) ||
			!ir.IsSlice(s.Args[0].Type()) && !ir.IsString(s.Args[0].Type()) && !NonNil(g, s.Args[0])
	case ir.Assert:
		return len(s.Dst) == 1
	case ir.Index, ir.Bind:
		return true
	case ir.Range:
		return ir.IsFunc(s.Args[0].Type())
	case ir.Call:
		return !library.Of(s).Is(library.Total) || slices.ContainsFunc(s.Args, func(v ir.Value) bool { return ir.IsFunc(v.Type()) })
	case ir.Builtin:
		return builtinMayPanic(s)
	}
	return false
}

func binaryMayPanic(s *ir.Stmt) bool {
	_, constant := s.Args[1].(*ir.Const)
	t := s.Args[1].Type()
	switch s.Tok {
	case token.QUO, token.REM:
		return ir.Is(t, types.IsInteger) && !constant
	case token.SHL, token.SHR:
		return !ir.Is(t, types.IsUnsigned) && !constant
	case token.EQL, token.NEQ:
		return MayNotHash(t) && !ir.IsZero(s.Args[0]) && !ir.IsZero(s.Args[1])
	}
	return false
}

func builtinMayPanic(s *ir.Stmt) bool {
	switch s.Name {
	case "make":
		return !ir.IsMap(s.Dst[0].Typ) && slices.ContainsFunc(s.Args, func(v ir.Value) bool { _, ok := v.(*ir.Const); return !ok })
	case "delete":
		return MayNotHash(s.Args[1].Type())
	}
	return !s.IsBuiltin("len", "cap", "min", "max", "append", "copy", "clear", "real", "imag", "complex", ir.Clone, ir.TryReceive)
}

// MayNotHash reports whether comparing values of type t, or using them as keys, might panic.
func MayNotHash(t types.Type) bool { return ir.Holds(t, types.IsInterface) }

// RootSafe reports whether the root of the place in s surely leads to storage.
func RootSafe(g *ir.Graph, s *ir.Stmt) bool {
	switch p := s.Place; p.Kind {
	case ir.Deref:
		return NonNil(g, p.Root)
	case ir.Elem:
		loop := g.Def(p.Index)
		root, _ := p.Root.(*ir.Var)
		return loop != nil && (loop.Op == ir.Range || loop.Op == ir.Row) && len(loop.Args) > 0 && loop.Args[0] == p.Root &&
			!slices.ContainsFunc(g.Defs[root], func(d *ir.Stmt) bool { return g.Inside(d, loop) })
	}
	return true
}

// StepSafe reports whether a step surely stays within its struct or array.
func StepSafe(g *ir.Graph, step ir.Step) bool {
	if _, constant := step.Index.(*ir.Const); constant || step.Field != nil {
		return true
	}
	loop := g.Def(step.Index)
	if loop == nil || loop.Op != ir.Range {
		return false
	}
	n, ok := ir.IntOf(loop.Args[0])
	return ok && n <= step.Len
}

// NonNil reports whether v is a cell, or is defined only by allocation.
func NonNil(g *ir.Graph, value ir.Value) bool {
	if v, ok := value.(*ir.Var); ok && v.Cell {
		return true
	}
	def := g.Def(value)
	return def != nil && Allocates(def)
}

// Allocates reports whether s defines a reference that is never nil.
func Allocates(s *ir.Stmt) bool {
	return s.Op == ir.New || s.Op == ir.Addr || s.Op == ir.Closure || s.IsBuiltin("make") ||
		s.Op == ir.Literal && ir.IsReference(s.Dst[0].Typ)
}
