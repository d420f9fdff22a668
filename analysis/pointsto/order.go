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
	// A goroutine may be held up for any time, but it runs nothing before it has been started.
	if a.Unordered(later) || earlier.Under(a.Root) == nil {
		return true
	}
	if a.Unordered(earlier) {
		earlier, between = earlier.start(), nil
		if later == earlier {
			return true
		}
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
		if g := a.Program.Graph(f.Func); !found && !passes && g.Reaches(at.Stmt, target, nil) {
			stops = slices.DeleteFunc(stops, func(s *ir.Stmt) bool { return s == nil })
			if found = len(stops) == 0; !found {
				g.Search(at.Stmt, func(s *ir.Stmt) bool {
					found = found || s == target
					return !found && !slices.Contains(stops, s)
				})
			}
		}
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
		if s.Frame == nil || s.Frame.Async || s.Stmt.Mode == ir.Spawned {
			return true
		}
	}
	return s.Stmt.Mode == ir.Spawned
}

// start returns the statement on the program's first goroutine that starts the one in which s runs.
func (s Site) start() Site {
	outermost := s
	for ; s.Frame != nil; s = s.Frame.Caller {
		if s.Stmt.Mode == ir.Spawned {
			outermost = s
		}
		if s.Frame.Async {
			outermost = s.Frame.Caller
		}
	}
	return outermost
}

// Starts reports whether s may start a goroutine that runs code of the script's, other than by way of opaque code.
func (s Site) Starts() bool {
	return s.Stmt.Mode == ir.Spawned || slices.ContainsFunc(s.Library(), starts)
}
