package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

var intType = types.Typ[types.Int]

// takeViews avoids building a record, or the result of splitting a string, where prepare only indexes and counts it.
// The indices are the columns that must be cut. It also reads the row's bytes as strings without copying them.
func (e *expander) takeViews() {
	before := map[*ir.Stmt][]*ir.Stmt{}
	gone := map[*ir.Stmt]bool{}
	for _, s := range e.Graph.Stmts {
		role := library.RoleOf(s)
		switch {
		case e.committed(s):
		case s.IsRow(ir.RowRecord):
			if gone[s] = e.viewable(s); gone[s] {
				e.stage.Columns, e.stage.AllColumns = e.view(s.Dst[0], nil, before)
			} else {
				e.stage.AllColumns = true
			}
		case (role == library.Split || role == library.Fields) && e.Stmts[s] == iteration.Row && e.viewable(s):
			e.viewCells(s, before)
		case s.Op == ir.Convert && ir.IsSlice(s.Args[0].Type()) && types.Identical(s.Dst[0].Typ, types.Typ[types.String]) && e.isRowBytes(s.Args[0]):
			s.Op, s.RowOp = ir.Row, ir.RowView
		}
	}
	e.Body = ir.Delete(e.Body, func(s *ir.Stmt) bool { return gone[s] })
	e.insert(before)
}

func (e *expander) isRowBytes(v ir.Value) bool {
	locs := e.PointsTo(v)
	return !e.OwnsBytes && len(locs) > 0 && !slices.ContainsFunc(locs, func(l *pointsto.Loc) bool {
		made := l.Object.Site.Under(e.Points.Root)
		return made == nil || made.Op != ir.Row || made.RowOp != ir.RowBytes
	})
}

// viewable reports whether the slice of strings that s makes is only indexed, counted, joined, written out or ranged over, in prepare.
func (e *expander) viewable(s *ir.Stmt) bool {
	v := s.Dst[0]
	return e.Graph.Def(v) == s && !slices.ContainsFunc(e.Graph.Uses[v], func(use *ir.Stmt) bool {
		return e.committed(use) || use.Op != ir.Load && use.Op != ir.Range && !use.IsBuiltin("len") && e.joinOf(use) == nil &&
			(!s.IsRow(ir.RowRecord) || e.formatOf(use, v) == nil)
	})
}

// view rewrites the uses of v to ask the cursor, or cells if that is not nil. It returns the fixed indices,
// and whether there are others.
func (e *expander) view(v, cells *ir.Var, before map[*ir.Stmt][]*ir.Stmt) (columns []ir.Value, all bool) {
	var of []ir.Value
	op := ir.RowField
	if cells != nil {
		of, op = []ir.Value{cells}, ir.RowCell
	}
	for _, use := range e.Graph.Uses[v] {
		if cells == nil && e.formatOf(use, v) != nil {
			e.viewFormat(use, v, before)
			all = true
			continue
		}
		switch use.Op {
		case ir.Load:
			index := use.Place.Index
			if e.TimeOf(index) != iteration.Fixed {
				all = true
			} else if !slices.ContainsFunc(columns, func(c ir.Value) bool { return ir.Same(c, index) }) {
				columns = append(columns, index)
			}
			use.Op, use.RowOp, use.Place, use.Args = ir.Row, op, nil, append(slices.Clone(of), index)
		case ir.Range:
			count := use.Derive(ir.Row, &ir.Var{Typ: intType}, of...)
			count.RowOp, use.Args[0], before[use] = ir.RowCount, count.Dst[0], append(before[use], count)
		case ir.Slice, ir.Call:
			e.viewJoin(use, of, before)
			all = true
		default:
			use.Op, use.RowOp, use.Args = ir.Row, ir.RowCount, slices.Clone(of)
		}
	}
	return columns, all
}

func (e *expander) viewCells(s *ir.Stmt, before map[*ir.Stmt][]*ir.Stmt) {
	v := s.Dst[0]
	cells := &ir.Var{Name: v.Name, Typ: v.Typ}
	e.stage.Cells, e.Vars[cells] = append(e.stage.Cells, cells), iteration.Row
	columns, all := e.view(v, cells, before)
	if def := e.Graph.Def(s.Args[0]); len(e.stage.Cells) == 1 && e.Source.Role != library.ReadRecord && def != nil {
		e.stage.Columns, e.stage.AllColumns = columns, all
	}
	s.Op, s.RowOp, s.Callee, s.Dst, s.Args = ir.Row, ir.RowSplit, nil, nil, append([]ir.Value{cells}, s.Args...)
	if len(s.Args) > 2 && !all {
		s.Args = append(append(s.Args, ir.Int(0)), columns...)
	}
}

// weigh finds how large each row's group is, if prepare looks one up by the row's index alone.
func (e *expander) weigh() {
	for _, s := range e.Graph.Stmts {
		chunked := library.RoleOf(s) == library.GroupGet
		if e.Source.Kind == iteration.Reader || e.committed(s) || !chunked && (s.Op != ir.Lookup || !ir.IsSlice(s.Dst[0].Typ)) {
			continue
		}
		var stmts []*ir.Stmt
		if slices.ContainsFunc(s.Args, func(v ir.Value) bool { return !e.fromIndex(v, &stmts) }) {
			continue
		}
		size := s.DeriveLen(s.Dst[0])
		if chunked {
			method, _, _ := types.LookupFieldOrMethod(s.Args[0].Type(), false, nil, library.GroupSize)
			size = s.Derive(ir.Call, size.Dst[0], slices.Clone(s.Args)...)
			size.Callee, e.stage.Weight = ir.RefTo(method.(*types.Func)), ir.ElemOf(s.Dst[0].Typ)
		} else {
			stmts = append(stmts, s.Shallow())
		}
		e.stage.Weigh = append(stmts, size, s.Derive(ir.Return, nil, size.Dst[0]))
		return
	}
}

// fromIndex reports whether v comes from the row's index and fixed values by loads alone, and adds copies of those to stmts.
func (e *expander) fromIndex(v ir.Value, stmts *[]*ir.Stmt) bool {
	if e.TimeOf(v) == iteration.Fixed || v == ir.Value(e.Source.Index) {
		return true
	}
	def := e.Graph.Def(v)
	if def == nil || def.Op != ir.Load || slices.ContainsFunc(def.Uses(), func(u *ir.Var) bool { return !e.fromIndex(u, stmts) }) {
		return false
	}
	*stmts = append(*stmts, def.Shallow())
	return true
}
