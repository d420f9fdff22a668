package analysis

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Strings are values to the points-to analysis, but one may be a view of a buffer that is about to be reused.
// This file says where the strings that a call is given may end up.

// MayHoldString reports whether a value of type t can be, hold or lead to a string.
func MayHoldString(t types.Type) bool {
	return ir.Holds(t, func(t types.Type) bool {
		return ir.IsString(t) || ir.IsReference(t) && !(ir.IsSlice(t) && ir.Is(ir.ElemOf(t), types.IsNumeric))
	}) && !library.Time.IsType(t)
}

// Fresh reports whether s is a call whose results share no string with its operands.
func (c Code) Fresh(s *ir.Stmt) bool {
	specs := c.site(s).Library()
	return s.Op == ir.Call && isNamed(s) && len(specs) > 0 && specs[0].Is(library.Fresh) && !specs[0].May(library.Quotes)
}

// Keeps reports whether s, by what it calls, may leave a string among its operands anywhere but in its results.
func (c Code) Keeps(s *ir.Stmt) bool {
	site := c.site(s)
	return c.effects(s).Opaque.Stmt != nil || slices.ContainsFunc(site.Library(), keeps) || c.calleesKeep(s, site, map[*pointsto.Frame]bool{})
}

func keeps(spec *library.Func) bool { return spec.May(library.Keeps | library.Starts) }

// calleesKeep reports whether what site calls, during s, may store a string in memory that s did not allocate,
// or hand one to a channel, a goroutine or a library.
// It looks at every statement, since a summary of effects has only one for each location.
func (c Code) calleesKeep(s *ir.Stmt, site pointsto.Site, seen map[*pointsto.Frame]bool) bool {
	older := func(w pointsto.Access) bool {
		return w.Loc.Object.Site.Under(c.Frame) != s && (w.Loc.Type == nil || MayHoldString(w.Loc.Type))
	}
	return slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool {
		if seen[f] {
			return false
		}
		seen[f] = true
		return ir.Any(f.Func.Body, func(t *ir.Stmt) bool {
			inner := pointsto.Site{Frame: f, Stmt: t}
			specs := inner.Library()
			anywhere := func(spec *library.Func) bool { return keeps(spec) && spec.Writes|spec.Uses == 0 }
			if t.IsBuiltin(ir.Send) || inner.Starts() || slices.ContainsFunc(specs, anywhere) {
				return true
			}
			stores := t.Op != ir.Call || slices.ContainsFunc(specs, keeps)
			return stores && slices.ContainsFunc(f.Analysis.Own(inner).Writes, older) || c.calleesKeep(s, inner, seen)
		})
	})
}
