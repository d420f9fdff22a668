package analysis

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// MayPanic reports whether s, or anything that it calls, might panic. The statements nested in it are not counted.
func (c Code) MayPanic(s *ir.Stmt) bool {
	if _, named := s.Callee.(*ir.FuncRef); s.Op != ir.Call || !named {
		return simplify.MayPanic(c.Flow, s)
	}
	site := c.site(s)
	specs, callees := site.Library(), site.Callees()
	if len(specs)+len(callees) == 0 || c.Frame.Analysis.Own(site).Opaque.Stmt != nil {
		return true
	}
	nilFunc := func(v ir.Value) bool { // A library would call it.
		_, named := v.(*ir.FuncRef)
		return ir.IsFunc(v.Type()) && !named && !simplify.NonNil(c.Flow, v)
	}
	return len(specs) > 0 && slices.ContainsFunc(s.Args, nilFunc) ||
		slices.ContainsFunc(specs, func(spec *library.Func) bool { return !spec.Is(library.Total) && !library.Accepts(s) }) ||
		slices.ContainsFunc(callees, c.FrameMayPanic)
}

// FrameMayPanic reports whether a run of the frame might panic.
func (f *Facts) FrameMayPanic(frame *pointsto.Frame) bool {
	if panics, known := f.panics[frame]; known {
		return panics
	}
	f.panics[frame] = true // what a recursive call sees
	f.panics[frame] = ir.Any(frame.Func.Body, f.In(frame).MayPanic)
	return f.panics[frame]
}
