package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file lets prepare write a record out, as a filter does, or with more fields, as a join does, without building it.
//
//	t = append(rec, a, b); line = format(t)        t = row fields a, b; line = format(t)

// formatOf returns the prepared formatting for which use takes the record, as it is or with some strings appended, or nil.
func (e *expander) formatOf(use *ir.Stmt, record *ir.Var) *ir.Stmt {
	format := use
	if use.IsBuiltin("append") {
		uses := e.Graph.Uses[use.Dst[0]]
		if use.Spread || len(use.Args) == 1 || e.Stmts[use] != iteration.Row || e.Graph.Def(use.Dst[0]) != use || len(uses) != 1 || e.Outer(use.Dst[0]) ||
			!slices.Equal(e.Regions(use), e.Regions(uses[0])) || e.Graph.LoopOf(use) != e.Graph.LoopOf(uses[0]) || !e.Graph.Before(use, uses[0]) ||
			slices.ContainsFunc(use.Args[1:], func(v ir.Value) bool {
				return e.TimeOf(v) != iteration.Fixed && (e.Graph.Def(v) == nil || !e.Graph.Before(e.Graph.Def(v), use))
			}) {
			return nil
		}
		format, record = uses[0], use.Dst[0]
	}
	if !format.IsRow(ir.RowFormat) || e.Stmts[format] != iteration.Row || !slices.Contains(format.Args, ir.Value(record)) {
		return nil
	}
	return format
}

// viewFormat gives views to the formatting that formatOf found. They are taken just before it, so that no other can come between.
func (e *expander) viewFormat(use *ir.Stmt, record *ir.Var, before map[*ir.Stmt][]*ir.Stmt) {
	format := e.formatOf(use, record)
	fields := use.DeriveRow(ir.RowFields, &ir.Var{Typ: record.Typ})
	if format != use {
		fields.Args, record = use.Args[1:], use.Dst[0]
		use.Op, use.Name, use.Args = ir.Copy, "", []ir.Value{ir.Zero(record.Typ)}
	}
	format.Substitute(record, fields.Dst[0])
	before[format] = append(before[format], fields)
}
