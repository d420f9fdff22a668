package pointsto

import (
	"cmp"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An exposure says which holders form a group, and what each group was given. In an attached analysis it has only the
// holders that the horizon sees.
type exposure struct {
	groups map[*holder]*group
	given  map[*Object][]gift
	// Waiting has the memory of each group with a callback that uses a channel or a lock, which the group need not have been given.
	waiting []*Loc
}

type gift struct {
	loc *Loc
	to  *group
}

// A group is opaque code that shares its memory.
type group struct {
	member    *holder
	packages  []string
	callbacks []*Frame
}

func (a *Analysis) exposed() *exposure {
	if a.exposure != nil {
		return a.exposure
	}
	holders := slices.Clone(a.holders)
	if a.base != nil {
		holders = slices.Concat(a.base.holders, holders)
	}
	exists := func(h *holder) bool { return h.real && a.horizon.sees(h) }
	holders = slices.DeleteFunc(holders, func(h *holder) bool { return !exists(h) })
	// Join the holders that share a package, or of which one was given the other.
	var sets ir.Sets[*holder]
	byPackage := map[string]*holder{}
	for _, h := range holders {
		for _, linked := range h.links {
			sets.Join(linked, h)
		}
		if h.site.Frame == nil && !h.direct && len(h.packages) > 0 { // An attached analysis has its own for each package.
			byPackage[h.packages[0]] = cmp.Or(byPackage[h.packages[0]], h)
			sets.Join(byPackage[h.packages[0]], h)
		}
		if a.OneHolder {
			sets.Join(holders[0], h)
		}
		for _, l := range a.giftsTo(h) {
			if other := l.Object.holder; other != nil && exists(other) {
				sets.Join(other, h)
			}
		}
	}
	x := &exposure{groups: map[*holder]*group{}, given: map[*Object][]gift{}}
	for _, h := range holders {
		a.Steps += 4 * (1 + len(a.locs(h.given.key)))
		root := sets.Find(h)
		if x.groups[root] == nil {
			x.groups[root] = &group{member: root}
		}
		g := x.groups[root]
		x.groups[h], g.packages, g.callbacks = g, append(g.packages, h.packages...), append(g.callbacks, h.callbacks.Callees()...)
		for _, l := range a.giftsTo(h) {
			if l.Object.holder == nil && !slices.Contains(x.given[l.Object], gift{l, g}) {
				x.given[l.Object] = append(x.given[l.Object], gift{l, g})
			}
		}
	}
	for _, h := range holders {
		if g := x.groups[h]; h == g.member {
			g.packages, g.callbacks = distinct(g.packages), distinct(g.callbacks)
			if a.synchronises(g.callbacks, map[*Frame]bool{}) {
				x.waiting = append(x.waiting, h.code.Whole())
			}
		}
	}
	a.exposure = x
	return x
}

// synchronises reports whether any of the frames, or what it calls, uses a channel or a described lock.
func (a *Analysis) synchronises(frames []*Frame, seen map[*Frame]bool) bool {
	return slices.ContainsFunc(frames, func(f *Frame) bool {
		if seen[f] {
			return false
		}
		seen[f] = true
		return ir.Any(f.Func.Body, func(s *ir.Stmt) bool {
			a.Steps++
			site, onChannel := Site{f, s}, false
			if (s.Op == ir.Range || s.Op == ir.Builtin) && len(s.Args) > 0 {
				onChannel = ir.IsChan(s.Args[0].Type())
			}
			return onChannel || slices.ContainsFunc(site.Library(), func(spec *library.Func) bool { return spec.May(library.Syncs) }) ||
				a.synchronises(site.Callees(), seen)
		})
	})
}

// giftsTo returns all that a holder was given. An attached function may have stored more through one of the program's.
func (a *Analysis) giftsTo(h *holder) []*Loc {
	if h.analysis == a {
		return a.locs(h.given.key)
	}
	return slices.Concat(a.locs(h.given.key), a.Reach(a.locs(key{object: h.code})), a.Reach(a.locs(key{object: h.data})))
}

// groupOf returns the group of the opaque code whose memory o is, or nil.
func (a *Analysis) groupOf(o *Object) *group {
	if o.holder == nil {
		return nil
	}
	return a.exposed().groups[o.holder]
}

// mayHold reports whether o is the memory of opaque code, and l may be part of that.
func (a *Analysis) mayHold(o *Object, l *Loc) bool {
	if o.holder == nil {
		return false
	}
	x := a.exposed()
	g := x.groups[o.holder]
	switch v := l.Object.Variable; {
	case g == nil:
		return false
	case l.Object.holder != nil:
		return x.groups[l.Object.holder] == g
	case l.Object.Library == "":
	case v != nil && ir.IsError(v.Type()): // No library changes its error values.
		return false
	case v != nil && library.StdinFile.Names(v) && l.Object.Kind == Wild && a.mentions(g.packages, library.StdinWords):
		return true
	case library.Settable(l.Object.Library) && l.Object.Kind != Wild, slices.Contains(g.packages, library.StateOf(l.Object.Library)):
		return true
	}
	return slices.ContainsFunc(x.given[l.Object], func(gift gift) bool { return gift.to == g && gift.loc.overlaps(l) })
}

// SpellOut adds to e all that the opaque code which it meets was ever given. It can then be compared with the effects of an
// attached analysis, even if that code is first called after the horizon.
func (a *Analysis) SpellOut(e *Effects) {
	met := map[*group]Site{}
	for _, w := range e.Writes {
		if g := a.groupOf(w.Loc.Object); g != nil {
			met[g] = cmp.Or(met[g], w.Site)
		}
	}
	for _, h := range a.holders {
		site, meets := met[a.groupOf(h.code)]
		if !meets {
			continue
		}
		for _, l := range append(slices.Clip(a.giftsTo(h)), h.code.Whole()) {
			if l.Object.Kind != Box && l.Object.Kind != Function {
				include(&e.Reads, &e.read, Access{l, site})
				include(&e.Writes, &e.written, Access{l, site})
			}
		}
	}
}

// mentions reports whether the source of one of the packages, if it is not a standard one, may have any of the words.
func (a *Analysis) mentions(packages, words []string) bool {
	return slices.ContainsFunc(packages, func(path string) bool {
		from := a.Program.Script.Library(path)
		return from == nil || !from.Standard && from.Mentions(words)
	})
}

// Given reports whether opaque code was given l, or may have made it.
func (a *Analysis) Given(l *Loc) bool { return a.groupOf(l.Object) != nil || len(a.keepers(l)) > 0 }

// keepers returns the memory of the opaque code that was given l, one object for each group.
func (a *Analysis) keepers(l *Loc) []*Loc {
	var found []*Loc
	for _, gift := range a.exposed().given[l.Object] {
		if gift.loc.overlaps(l) {
			found = append(found, gift.to.member.code.Whole())
		}
	}
	return found
}

// IsOpaque reports whether o stands for the memory of opaque code, which overlaps other objects.
func (o *Object) IsOpaque() bool { return o.holder != nil }

// OpaqueByArguments reports whether s calls a described function, and is opaque only for what that calls in its arguments.
func (s Site) OpaqueByArguments() bool {
	t := s.Frame.calls[s.Stmt]
	return t != nil && len(s.Library()) > 0 && !slices.ContainsFunc(t.opaque, func(h *holder) bool { return h.direct })
}

// WhyOpaque says why the code that s calls was not followed, or returns "" if it calls no opaque code.
func (s Site) WhyOpaque() string {
	t := s.Frame.calls[s.Stmt]
	if t == nil {
		return ""
	}
	seen := map[*holder]bool{}
	for work := slices.Clone(t.opaque); len(work) > 0; work = work[1:] {
		if h := work[0]; h.why != "" {
			return h.why
		} else if h.real && !seen[h] {
			seen[h], work = true, append(work, h.origins...)
		}
	}
	return ""
}

func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(x T) bool {
		defer func() { seen[x] = true }()
		return seen[x]
	})
}
