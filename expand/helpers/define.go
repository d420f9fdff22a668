package helpers

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// A library's loop is brought to its caller from the library's Definition, and is then like any helper's:
//
//	lo.Map(rows, score)        func(items []Row, each F) []int { ...; for i := range items { ... } ... }(rows, score)
//
// Each line has the position of the call.

// libraryJobs returns a job for each call that has a definition, and may be given it in all its contexts.
func libraryJobs(v Verdict) (jobs []*job) {
	var calls []ast.Node
	contexts := map[ast.Node][]pointsto.Site{}
	for site := range v.Facts.Points.Sites() {
		if call := site.Stmt.Node; library.DefinitionOf(site.Stmt) != nil && v.Facts.Editable(site) {
			if contexts[call] = append(contexts[call], site); len(contexts[call]) == 1 {
				calls = append(calls, call)
			}
		}
	}
	p := v.Facts.Script
	for _, call := range calls {
		sites, home := contexts[call], innermost[*ast.FuncDecl](enclosing(p, call.Pos()))
		if home == nil || !slices.ContainsFunc(sites, func(site pointsto.Site) bool { return !prepared(v, site) }) ||
			slices.ContainsFunc(sites, func(site pointsto.Site) bool { return !definable(v, site) }) {
			continue
		}
		at := markOf(p, call)
		j := &job{
			loop: at, root: at, home: markOf(p, home), sites: map[mark]bool{at: true}, moved: map[ast.Node]bool{call: true},
			definition: library.DefinitionOf(sites[0].Stmt),
			note:       plan.Note{Pos: p.Fset.Position(sites[0].Stmt.Pos), Text: "the library's loop is written out here, to be planned with its function"},
		}
		for _, site := range sites {
			for _, f := range site.Callees() {
				j.moved[f.Func.Syntax] = true
			}
		}
		if !v.Facts.ProductCrosses(j.moved) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func definable(v Verdict, site pointsto.Site) bool {
	p, s := v.Facts, site.Stmt
	if s.Mode != ir.Now || site.Frame.Func.Generic || p.Directives.Covers(directive.Serial, s.Pos) || p.Points.Effects(site).Caller {
		return false
	} else if !library.DefinitionOf(s).Lists {
		return true
	}
	return p.Beside([]pointsto.Site{site}) == nil && !p.Unnoted && !p.ChangesFiles(site, library.MakeFolder) &&
		(ir.IsString(s.Args[0].Type()) || p.IsFolder(site.Frame, s.Args[0]))
}

// define puts a literal with the definition in place of the name that call calls.
func (s *step) define(call *ast.CallExpr, d *library.Definition) bool {
	sig, ok := s.pkg.Info.TypeOf(call.Fun).(*types.Signature)
	if !ok {
		return false
	}
	for word := range words(d.Body) {
		if builtin := types.Universe.Lookup(word); builtin != nil && !s.names.Finds(builtin, call.Pos()) {
			return false
		}
	}
	var params []string
	for i, name := range d.Params {
		// A named type of function would hide from sink that it is one.
		t := sig.Params().At(i).Type()
		if isFunc(t) {
			t = t.Underlying()
		}
		if params = append(params, name+" "+s.spell(t, call.Pos())); !s.names.CanNameAt(t, call.Pos()) {
			return false
		}
	}
	result, files := "", ""
	if sig.Results().Len() > 0 {
		if result = s.spell(sig.Results().At(0).Type(), call.Pos()); result == "" {
			return false
		}
	}
	if d.Lists {
		files = s.Editor.Import(call.Pos(), library.Files)
	}
	self := s.Text(call.Fun.Pos(), call.Fun.End())
	for word := range words(result + " " + self + " " + files) {
		if slices.Contains(d.Params, word) {
			return false
		}
	}
	body := strings.NewReplacer("\n", "\n"+s.Directive(call.Lparen), "$result", result, "$self", self, "$files", files).Replace("\n" + strings.ReplaceAll(d.Body, "\t", ""))
	s.Replace(call.Pos(), call.Lparen+1, "func("+strings.Join(params, ", ")+") "+result+" {"+body+"\n}"+s.Directive(call.Lparen)+"(")
	return true
}
