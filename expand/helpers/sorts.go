package helpers

import (
	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/sorts"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// findSortJobs returns a job for each context of a sort whose comparator, or the type of whose elements, comes from a caller.
func findSortJobs(p *iteration.Program) (jobs []*job) {
	var order []mark
	contexts := map[mark][]pointsto.Site{}
	for site := range p.Points.Sites() {
		if _, ok := library.SortOf(site.Stmt); ok && site.Stmt.Node != nil && p.Owns(site.Frame.Func.Package) {
			at := markOf(p.Script, site.Stmt.Node)
			if contexts[at] = append(contexts[at], site); len(contexts[at]) == 1 {
				order = append(order, at)
			}
		}
	}
	for _, at := range order {
		for _, site := range contexts[at] {
			if len(contexts[at]) > maxContexts || p.Directives.Covers(directive.Serial, site.Stmt.Pos) {
				break
			} else if _, needsCaller := sorts.Judge(p.Facts, site.Frame.Func, site.Stmt); !needsCaller {
				continue
			}
			s := newSearch(p, site)
			if last := site.Stmt.Args[len(site.Stmt.Args)-1]; ir.IsFunc(last.Type()) {
				s.need(site, last)
			}
			for _, comparator := range site.Callees() {
				s.scan(comparator, comparator.Func.Body)
			}
			top := s.top()
			if top == site.Frame { // A declared function is made in no frame.
				top = top.Caller.Frame
			}
			if j := s.job(top, "sort"); j != nil && !p.ProductCrosses(j.moved) {
				j.sorts, jobs = true, append(jobs, j)
			}
		}
	}
	return jobs
}

// findsKeys reports whether a copy of the job's sort, made for its context, has keys.
func (j *job) findsKeys(p *iteration.Program) bool {
	for site := range p.Points.Sites() {
		if _, ok := library.SortOf(site.Stmt); ok && site.Stmt.Node != nil && markOf(p.Script, site.Stmt.Node) == j.loop && j.hasCopied(p.Script, site.Stmt.Node) {
			if keyed, _ := sorts.Judge(p.Facts, site.Frame.Func, site.Stmt); keyed {
				return true
			}
		}
	}
	return false
}
