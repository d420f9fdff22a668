package normalise

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// readFilesAhead lets prepare read the whole files that a loop names, if the loop cannot create, change or remove any.
// The runtime declines a row whose file is large, is not a regular one, is open for writing or cannot be read.
func (b *builder) readFilesAhead() *iteration.Refusal {
	if b.Source.Kind == iteration.Reader || b.Beside != nil ||
		!slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool { return library.RoleOf(s) == library.ReadFile }) {
		return nil
	}
	for site := range b.Points.Sites() {
		if b.Points.Own(site).Opaque.Stmt != nil || calls(site, library.Create) || calls(site, library.Alter) {
			return nil
		}
	}
	if len(b.a.unnoted) > 0 {
		return nil
	}
	b.Bind()
	ahead := b.lookup(library.ReadFileAhead).(*types.Func)
	before, continues := b.Graph, b.continuing()
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		if library.RoleOf(s) != library.ReadFile || s.Mode != ir.Now || b.TimeOf(s.Args[0]) == iteration.State || b.inStateLoop(s) {
			return []*ir.Stmt{s}
		}
		err := s.Dst[1]
		s.Callee, s.Dst, b.Source.ReadsFiles = &ir.FuncRef{Object: ahead, Typ: ahead.Signature()}, s.Dst[:1], true
		return []*ir.Stmt{s, s.Derive(ir.Copy, err, ir.Zero(err.Typ))}
	})
	b.Tidy()
	b.noteDeclined(before, continues) // The loop may go on after a file has failed.
	return nil
}
