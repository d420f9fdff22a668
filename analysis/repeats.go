package analysis

import (
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Repeated returns the functions that may run again and again: those that a loop, a library or a recursion calls, at any
// depth. Like a cost, it only says where effort is well spent.
func (f *Facts) Repeated() map[*ir.Func]bool {
	repeated, seen := map[*ir.Func]bool{}, map[*pointsto.Frame]bool{}
	var mark func(*pointsto.Frame)
	mark = func(frame *pointsto.Frame) {
		if seen[frame] {
			return
		}
		seen[frame], repeated[frame.Func] = true, true
		for _, s := range f.Graph(frame.Func).Stmts {
			for _, callee := range (pointsto.Site{Frame: frame, Stmt: s}).Callees() {
				mark(callee)
			}
		}
	}
	for site := range f.Points.Sites() {
		for _, callee := range site.Callees() {
			if callee.Recursive || len(site.Library()) > 0 || f.Graph(site.Frame.Func).Reaches(site.Stmt, site.Stmt, nil) {
				mark(callee)
			}
		}
	}
	return repeated
}
