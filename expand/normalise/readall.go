package normalise

import (
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/substitute"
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
		values := a.readAhead(site)
		refused[s.Node] = refused[s.Node] || values == nil
		call := s.Node.(*ast.CallExpr)
		if i := slices.IndexFunc(a.ReadAlls, func(r iteration.ReadAll) bool { return r.Call == call }); i >= 0 {
			a.ReadAlls[i].Substituted = append(a.ReadAlls[i].Substituted, values...)
		} else {
			a.ReadAlls = append(a.ReadAlls, iteration.ReadAll{Call: call, Substituted: values})
		}
	}
	a.ReadAlls = slices.DeleteFunc(a.ReadAlls, func(r iteration.ReadAll) bool { return refused[r.Call] })
}

// readAhead returns what must be substituted for the ReadAll at site to read ahead, or nil if it must not.
// It is judged as a loop that any row may leave, since it stops at the first error.
func (a *analyzer) readAhead(site pointsto.Site) []*substitute.Value {
	s := site.Stmt
	faster := a.Objects.Specialise(site)
	if faster == nil || s.Mode != ir.Now || len(site.Callees()) > 0 {
		return nil
	}
	b := a.newBuilder(&iteration.Loop{Func: site.Frame.Func, Stmt: s, Frames: []*pointsto.Frame{site.Frame}})
	b.Points, b.read = a.Points, s
	b.setReader(site.Frame.PointsTo(s.Args[0]))
	if iteration.Guard(func() *iteration.Refusal { return b.checkUnseen(true) }) != nil {
		return nil
	}
	// These are left to a stage to see to when it runs.
	if source := b.Source; source.SharesStdin || source.MustBePlain || source.Archive != nil || source.Overwrites != nil {
		return nil
	}
	return append(b.Substituted, faster)
}
