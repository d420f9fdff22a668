package pointsto

import "slices"

// A Horizon is a statement in all its frames, as a point in time: the end of its last run.
// What can only happen later changes nothing inside it.
type Horizon struct {
	of    *Analysis
	sites []Site
	seen  map[*holder]bool // nil while which holders are real is being found
}

// Horizon returns the horizon of the sites, which are statements of a's frames.
func (a *Analysis) Horizon(sites ...Site) *Horizon {
	return &Horizon{of: a, sites: sites, seen: map[*holder]bool{}}
}

// Precedes reports whether s may begin before the horizon.
func (h *Horizon) Precedes(s Site) bool {
	return slices.ContainsFunc(h.sites, func(at Site) bool {
		if early := h.of.early; early != nil && early(at.Under(h.of.Root)) && s.Under(h.of.Root) != nil && !early(s.Under(h.of.Root)) {
			return false
		}
		inner := s.Under(at.Frame)
		return inner != nil && h.of.Program.Graph(at.Frame.Func).Inside(inner, at.Stmt) || h.of.MayFollow(at, s)
	})
}

// sees reports whether an opaque call may have been made before the horizon. Those of another analysis are not judged.
func (h *Horizon) sees(x *holder) bool {
	if h == nil || x.analysis != h.of {
		return true
	}
	if seen, known := h.seen[x]; known {
		return seen
	}
	visited := map[*holder]bool{}
	var sees func(x *holder) bool
	sees = func(x *holder) bool {
		if seen, known := h.seen[x]; known || visited[x] || !x.real {
			return seen
		}
		if visited[x] = true; x.site.Frame != nil {
			return h.Precedes(x.site)
		}
		return x.direct || slices.ContainsFunc(x.origins, sees)
	}
	seen := sees(x)
	if h.seen != nil {
		h.seen[x] = seen
	}
	return seen
}

// findRealHolders sorts out the calls that are opaque only because of a value that opaque code has made. Points-to sets
// have no order, so that value may be one that cannot exist until after the call, which is then not opaque at all.
func (a *Analysis) findRealHolders() {
	for changed := true; changed; {
		changed = false
		for _, x := range a.holders {
			var before *Horizon
			if x.site.Frame != nil {
				before = &Horizon{of: a, sites: []Site{x.site}}
			}
			if !x.real && (x.direct || slices.ContainsFunc(x.origins, func(origin *holder) bool { return origin.real && before.sees(origin) })) {
				x.real, changed = true, true
			}
		}
	}
}
