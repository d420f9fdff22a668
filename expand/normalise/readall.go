package normalise

import (
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// findReadAlls finds the calls that read all of a reader's records, where nothing can see how far its input was read.
func (a *analyzer) findReadAlls() {
	refused := map[ast.Node]bool{}
	for _, site := range a.Calling(library.ReadAll) {
		s := site.Stmt
		if library.RoleOf(s) != library.ReadAll || !a.Editable(site) {
			continue
		}
		reader := a.Points.PointsTo(a.Points.Ref(site.Frame, s.Args[0]))
		under := iteration.Accesses(a.Points.Reach(reader))
		refused[s.Node] = refused[s.Node] || s.Mode != ir.Now || len(site.Callees()) > 0 ||
			slices.ContainsFunc(under, func(u pointsto.Access) bool { return a.Points.Given(u.Loc) }) ||
			slices.ContainsFunc(a.Touching(under), func(other pointsto.Site) bool {
				e := a.Points.Own(other)
				return other != site && a.Points.Overlaps(under, e.Writes) && !closes(other) &&
					a.Points.MayFollow(other, site, allocations(under)...)
			})
		form, _ := library.OperationOf(s)
		values, obstacle := a.Objects.Check(form, reader)
		faster := a.Objects.Specialise(site)
		refused[s.Node] = refused[s.Node] || obstacle != nil || faster == nil
		values = append(append(values, faster), a.Objects.Beneath(under)...)
		call := s.Node.(*ast.CallExpr)
		if i := slices.IndexFunc(a.ReadAlls, func(r iteration.ReadAll) bool { return r.Call == call }); i >= 0 {
			a.ReadAlls[i].Substituted = append(a.ReadAlls[i].Substituted, values...)
		} else {
			a.ReadAlls = append(a.ReadAlls, iteration.ReadAll{Call: call, Substituted: values})
		}
	}
	a.ReadAlls = slices.DeleteFunc(a.ReadAlls, func(r iteration.ReadAll) bool { return refused[r.Call] })
}
