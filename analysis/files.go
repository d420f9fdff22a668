package analysis

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// ChangesFiles reports whether anything that runs during site may create, change or remove a file by its name, or
// call a function with one of some more roles. A loop counts with its body, and a site with no statement for its whole frame.
func (f *Facts) ChangesFiles(site pointsto.Site, more ...library.Role) bool {
	points := site.Frame.Analysis
	for inner := range points.Sites() {
		if under := inner.Under(site.Frame); under == nil || site.Stmt != nil && !f.Graph(site.Frame.Func).Inside(under, site.Stmt) {
			continue
		}
		// A call back into a function around the site runs statements that do not count as under it.
		around := func(f *pointsto.Frame) bool { return site.Under(f) != nil }
		if slices.ContainsFunc(inner.Callees(), around) || points.Own(inner).Opaque.Stmt != nil ||
			slices.ContainsFunc(inner.Library(), func(spec *library.Func) bool {
				return spec.Role == library.Create && !library.OpensToRead(inner.Stmt) || spec.Role == library.Alter || slices.Contains(more, spec.Role)
			}) {
			return true
		}
	}
	return false
}

// IsFolder reports whether a file system is surely a folder of the process's own, as os.DirFS gives.
func (f *Facts) IsFolder(frame *pointsto.Frame, system ir.Value) bool {
	locs := frame.PointsTo(system)
	return len(locs) > 0 && !slices.ContainsFunc(locs, func(l *pointsto.Loc) bool {
		return l.Object.Site.Stmt == nil || library.RoleOf(l.Object.Site.Stmt) != library.Folder
	})
}
