package analysis

import (
	"cmp"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
)

// An index finds the program's statements by what they do, so that a question about one loop need not visit them all.
type index struct {
	order    map[pointsto.Site]int
	byObject map[*pointsto.Object][]pointsto.Site // that read or write it
	byRole   map[library.Role][]pointsto.Site
	opaque   []pointsto.Site // that touch the memory of opaque code
	adjusts  []pointsto.Site
}

func (f *Facts) indexed() *index {
	if f.index != nil {
		return f.index
	}
	x := &index{order: map[pointsto.Site]int{}, byObject: map[*pointsto.Object][]pointsto.Site{}, byRole: map[library.Role][]pointsto.Site{}}
	add := func(list []pointsto.Site, site pointsto.Site) []pointsto.Site {
		if n := len(list); n > 0 && list[n-1] == site {
			return list
		}
		x.order[site] = cmp.Or(x.order[site], len(x.order)+1)
		return append(list, site)
	}
	for site := range f.Points.Sites() {
		own := f.Points.Own(site)
		for _, a := range slices.Concat(own.Reads, own.Writes) {
			if o := a.Loc.Object; o.IsOpaque() {
				x.opaque = add(x.opaque, site)
			} else {
				x.byObject[o] = add(x.byObject[o], site)
			}
		}
		for _, spec := range site.Library() {
			x.byRole[spec.Role] = add(x.byRole[spec.Role], site)
		}
		if own.Adjusts {
			x.adjusts = add(x.adjusts, site)
		}
	}
	f.index = x
	return x
}

// Touching returns, in the program's order, the statements that may themselves read or write any of the memory.
func (f *Facts) Touching(memory []pointsto.Access) []pointsto.Site {
	x := f.indexed()
	candidates := slices.Clone(x.opaque)
	for _, a := range memory {
		if !a.Loc.Object.IsOpaque() {
			candidates = append(candidates, x.byObject[a.Loc.Object]...)
			continue
		}
		for _, sites := range x.byObject {
			candidates = append(candidates, sites...)
		}
		break
	}
	slices.SortFunc(candidates, func(a, b pointsto.Site) int { return x.order[a] - x.order[b] })
	return slices.DeleteFunc(slices.Compact(candidates), func(site pointsto.Site) bool {
		own := f.Points.Own(site)
		return !f.Points.Overlaps(memory, own.Reads) && !f.Points.Overlaps(memory, own.Writes)
	})
}

// Calling returns the statements that may call a library's function with the role, by name or otherwise.
func (f *Facts) Calling(role library.Role) []pointsto.Site { return f.indexed().byRole[role] }

// Adjusting returns the statements that change a library's variable, which any of its functions may read.
func (f *Facts) Adjusting() []pointsto.Site { return f.indexed().adjusts }
