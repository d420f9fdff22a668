package schedule

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// mostLibraryCalls is how many a note names.
const mostLibraryCalls = 5

// libraryNotes returns a note on each callback that a library's loop calls, and, if no loop is parallel, one on the
// calls that may hold the program's work. Calls inside the script's loops are left to those loops' reasons.
func (s *Choice) libraryNotes(anyParallel bool) (notes []plan.Note) {
	p := s.facts.Script
	var calls []plan.Note
	for site := range s.facts.Points.Sites() {
		call, ok := site.Stmt.Node.(*ast.CallExpr)
		specs, opaque := site.Library(), site.WhyOpaque() != ""
		if !ok || len(specs) == 0 && !opaque || !s.facts.Editable(site) || p.WrittenAt(p.Place(call.Pos()), types.ExprString(call.Fun)) == nil || s.inLoop(site) {
			continue
		}
		if _, sorts := library.SortOf(site.Stmt); sorts {
			continue
		}
		note := plan.Note{Pos: p.Place(call.Pos()), Text: types.ExprString(call.Fun)}
		if callback := s.callbackOf(site, call); callback != "" {
			note.Text = fmt.Sprintf("%s calls %s from the library's own code, which stays as written: only your loops are divided", note.Text, callback)
			notes = append(notes, note)
		} else if opaque || takesBulk(site) {
			calls = append(calls, note)
		}
	}
	byPlace := func(a, b plan.Note) int { return plan.Compare(a.Pos, b.Pos) }
	slices.SortFunc(notes, byPlace)
	slices.SortFunc(calls, byPlace)
	if notes, calls = slices.Compact(notes), slices.Compact(calls); anyParallel || len(calls) == 0 {
		return notes
	}
	var names []string
	for _, c := range calls[:min(len(calls), mostLibraryCalls)] {
		names = append(names, fmt.Sprintf("%s (%s:%d)", c.Text, c.Pos.Filename, c.Pos.Line))
	}
	if len(calls) > mostLibraryCalls {
		names = append(names, fmt.Sprint(len(calls)-mostLibraryCalls, " more"))
	}
	return append(notes, plan.Note{Pos: calls[0].Pos, Text: "work that a library does stays as written, as only your loops are divided: " + strings.Join(names, ", ")})
}

// leastBulkCost tells the functions that go through a whole input from those that take a few bytes of it.
const leastBulkCost = 100

// takesBulk reports whether a described function may be given all the data at once, as bytes or as a reader.
func takesBulk(site pointsto.Site) bool {
	bytes := slices.ContainsFunc(site.Stmt.Args, func(v ir.Value) bool { return types.Identical(v.Type(), types.NewSlice(types.Typ[types.Byte])) })
	return slices.ContainsFunc(site.Library(), func(f *library.Func) bool {
		return f.Special == "" && f.Role == "" && (bytes || f.May(library.Drains) && f.Cost >= leastBulkCost)
	})
}

func (s *Choice) inLoop(site pointsto.Site) bool {
	for range s.facts.LoopsAround(site) {
		return true
	}
	return false
}

// callbackOf returns the name of a function with some work in it that a library's call is given, or "".
func (s *Choice) callbackOf(site pointsto.Site, call *ast.CallExpr) string {
	if !slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool { return f.Func.Syntax != nil && s.facts.FrameCost(f) >= leastCost }) {
		return ""
	}
	pkg, _ := s.facts.Script.FileOf(call.Pos())
	for _, arg := range call.Args {
		if _, isLiteral := ast.Unparen(arg).(*ast.FuncLit); isLiteral {
			return "the function that it is given"
		} else if _, isFunc := pkg.Info.TypeOf(arg).Underlying().(*types.Signature); isFunc {
			return cmp.Or(s.facts.Script.Spell(arg), "the function that it is given")
		}
	}
	return ""
}
