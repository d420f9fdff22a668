package schedule

import (
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file finds the edits outside a stage that make it faster.

// faster returns the calls in the user's helpers, as prepare calls them, for which the runtime has a faster equivalent.
func (s *Choice) faster(stages []*stage.Stage) []*ir.Stmt {
	var calls []*ir.Stmt
	seen := map[*ir.Stmt]bool{}
	for _, st := range stages {
		for site := range st.Iteration.Points.Sites() {
			ref, _ := site.Stmt.Callee.(*ir.FuncRef)
			fn := site.Frame.Func
			if ref == nil || site.Stmt.Op != ir.Call || site.Stmt.Node == nil || fn.Syntax == nil || fn.Generic || !s.facts.Owns(fn.Package) {
				continue
			}
			if _, ok := library.Faster(ref); ok && !seen[site.Stmt] && !s.facts.Directives.Covers(directive.Serial, site.Stmt.Pos) {
				seen[site.Stmt], calls = true, append(calls, site.Stmt)
			}
		}
	}
	return calls
}

// expected returns the loops over a slice of names, each of which is opened and read, compressed, by a stage.
func (s *Choice) expected(stages []*stage.Stage) []*ast.RangeStmt {
	var loops []*ast.RangeStmt
	for _, st := range stages {
		for _, open := range st.Iteration.Source.Opens {
			if loop := s.namesFrom(open.Frame, open.Stmt.Args[0]); st.Iteration.Source.Decompresses && loop != nil && !slices.Contains(loops, loop) {
				loops = append(loops, loop)
			}
		}
	}
	return loops
}

// namesFrom follows a file's name back, through copies and parameters, to a range over a slice.
func (s *Choice) namesFrom(f *pointsto.Frame, name ir.Value) *ast.RangeStmt {
	g := s.facts.Graph(f.Func)
	v, _ := name.(*ir.Var)
	def := g.Def(v)
	switch i := slices.Index(f.Func.Params, v); {
	case def != nil && def.Op == ir.Copy:
		return s.namesFrom(f, def.Args[0])
	case def != nil && def.Op == ir.Load && def.Place.Kind == ir.Elem && len(def.Place.Path) == 0 && s.facts.Owns(f.Func.Package):
		loop, _ := def.Source.(*ast.RangeStmt)
		return loop
	case i >= 0 && f.Caller.Frame != nil && f.Caller.Stmt.Op == ir.Call && !f.Again && len(f.Caller.Stmt.Args) == len(f.Func.Params):
		return s.namesFrom(f.Caller.Frame, f.Caller.Stmt.Args[i])
	}
	return nil
}
