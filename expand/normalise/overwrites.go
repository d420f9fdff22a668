package normalise

import (
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A file that is written while rows are left may be the input. Only the running program can tell, so the call goes to the
// runtime, which then ends the stage and has the reader take its rows again, as the script would have: see scan.IfRewindable.
//
//	f, err := os.Create(key + ".csv")        f, err := scan.Create(key + ".csv")

// checkOverwrites refuses a loop whose input may be written under its reader, unless the runtime can be left to see to that.
func (b *builder) checkOverwrites(made, rewinds []pointsto.Site) *iteration.Refusal {
	for _, site := range slices.Concat(b.a.unnoted, b.a.Calling(library.Create), b.a.Calling(library.Alter)) {
		unnoted := b.a.createsUnnoted(site)
		if !unnoted && !((creates(site.Stmt) || calls(site, library.Alter)) && b.follows(site, made...) && b.readsAfter(site)) {
			continue
		}
		_, spelt := site.Stmt.Node.(*ast.CallExpr)
		if unnoted || !spelt || library.Of(site.Stmt) == nil || !b.a.Editable(site) || b.a.Points.Unordered(site) ||
			len(rewinds) > 0 || !b.canRewind(made) {
			return iteration.Refuse(b.a.Points.Pos(site), "the file that is written here may be the one that %s reads", b.Source.Text)
		}
		if _, noted := library.Noted(site.Stmt); noted {
			b.Source.Overwrites = append(b.Source.Overwrites, site.Stmt)
		}
	}
	return nil
}

// canRewind reports whether the runtime can read again as the script has: once the loop has begun, every read is like its own.
func (b *builder) canRewind(made []pointsto.Site) bool {
	same := func(x, y ir.Value) bool {
		_, constant := x.(*ir.Const)
		return constant && ir.Same(x, y)
	}
	return b.Source.Operation.Rewinds && !b.a.Cluster && !slices.ContainsFunc(b.readerCalls(), func(site pointsto.Site) bool {
		s := site.Stmt
		alike := library.RoleOf(s) == b.Source.Role && (b.Source.Role == library.Decode || slices.EqualFunc(s.Args[1:], b.read.Args[1:], same))
		return library.Of(s).Uses != 0 && !alike && b.follows(site, made...)
	})
}
