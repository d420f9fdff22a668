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

// A Horizon is a statement in all its frames, as a point in time: the end of its last run.
// What can only happen later changes nothing inside it.
type Horizon struct {
	whole *Analysis
	sites []Site
	seen  map[*holder]bool
}

// Horizon returns the horizon of the sites, which are statements of the whole program.
func (a *Analysis) Horizon(sites ...Site) *Horizon {
	return &Horizon{whole: a, sites: sites, seen: map[*holder]bool{}}
}

// Precedes reports whether s may begin before the horizon.
func (h *Horizon) Precedes(s Site) bool {
	return slices.ContainsFunc(h.sites, func(at Site) bool {
		inner := s.Under(at.Frame)
		return inner != nil && h.whole.Program.Graph(at.Frame.Func).Inside(inner, at.Stmt) || h.whole.MayFollow(at, s)
	})
}

// sees reports whether an opaque call may have been made before the horizon. One that calls what other opaque calls
// have made needs one of those before it.
func (h *Horizon) sees(x *holder) bool {
	if h == nil || x.analysis != h.whole {
		return true
	}
	if seen, known := h.seen[x]; known {
		return seen
	}
	visited := map[*holder]bool{}
	var sees func(x *holder) bool
	sees = func(x *holder) bool {
		if seen, known := h.seen[x]; known || visited[x] {
			return seen
		}
		visited[x] = true
		return (x.site.Frame == nil || h.Precedes(x.site)) && (x.direct || slices.ContainsFunc(x.origins, sees))
	}
	h.seen[x] = sees(x)
	return h.seen[x]
}
