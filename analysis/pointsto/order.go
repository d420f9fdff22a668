package pointsto

import (
	"iter"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Sites yields every statement of every frame.
func (a *Analysis) Sites() iter.Seq[Site] {
	return func(yield func(Site) bool) {
		for _, f := range a.Frames {
			for s := range ir.All(f.Func.Body) {
				if !yield(Site{f, s}) {
					return
				}
			}
		}
	}
}

// MayFollow reports whether later can run after earlier has begun, without one of the sites in between being passed.
// A call during which such a site may run counts as passing it.
func (a *Analysis) MayFollow(later, earlier Site, between ...Site) bool {
	if a.Unordered(later) || a.Unordered(earlier) {
		return true
	}
	for at := earlier; at.Frame != nil; at = at.Frame.Caller {
		f := at.Frame
		target := later.Under(f)
		if target == nil {
			continue
		}
		if target.Mode == ir.Deferred || target == at.Stmt && at != earlier && later.child(f) != earlier.child(f) {
			return true
		}
		if at.Stmt.Mode == ir.Deferred && !f.Again {
			continue
		}
		var stops []*ir.Stmt
		for _, s := range between {
			stops = append(stops, s.Under(f))
		}
		passes := slices.Contains(stops, target) // Each run of the target starts anew.
		found := f.Again && !slices.ContainsFunc(stops, func(s *ir.Stmt) bool { return s != nil })
		a.Program.Graph(f.Func).Search(at.Stmt, func(s *ir.Stmt) bool {
			found = found || s == target && !passes
			return !slices.Contains(stops, s)
		})
		if found || f.Recursive {
			return true
		}
	}
	return false
}

// child returns the frame directly below f in which s runs, or nil.
func (s Site) child(f *Frame) *Frame {
	for ; s.Frame != nil; s = s.Frame.Caller {
		if s.Frame.Caller.Frame == f {
			return s.Frame
		}
	}
	return nil
}

// Unordered reports whether s runs in a goroutine of its own, or is not reached from the root by calls that we know.
func (a *Analysis) Unordered(s Site) bool {
	for ; s.Frame != a.Root; s = s.Frame.Caller {
		if s.Frame == nil || s.Stmt.Mode == ir.Spawned {
			return true
		}
	}
	return s.Stmt.Mode == ir.Spawned
}
