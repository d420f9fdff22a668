package normalise

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// A cursor is a variable that holds what is left of some text, and from which each turn cuts a row. It is a reader in
// all but name. Given that there is a row, left is row + separator + rest, and that decides every test of it:
//
//	if left == "" { break }                            row = the row's text, less its separator
//	i := strings.IndexByte(left, '\n')
//	if i < 0 { break }
//	row, left = left[:i], left[i+1:]
//
// The turn must do nothing else with it. The runtime then moves it over the rows that are committed.

// findCursor returns a variable that the loop changes, and in which every turn looks for a separator; or nil.
func (b *builder) findCursor() *ir.Var {
	g := b.Program.Graph(b.Loop.Func)
	for _, s := range b.topLevel() {
		if role := library.RoleOf(s); role != library.Cut && role != library.Find || s.Mode != ir.Now {
			continue
		}
		v, _ := s.Args[0].(*ir.Var)
		if def := g.Def(v); def != nil && def.Op == ir.Copy && v.Object == nil {
			v, _ = def.Args[0].(*ir.Var)
		}
		if v != nil && v.Object != nil && g.LiveAt(b.Loop.Stmt, v) && slices.ContainsFunc(g.Defs[v], func(def *ir.Stmt) bool { return g.Inside(def, b.Loop.Stmt) }) {
			return v
		}
	}
	return nil
}

// cutCursor copies the turn as it stands, since the cursor is at the start of a row wherever a turn begins.
func (b *builder) cutCursor(syntax *ast.ForStmt) {
	b.Pos, b.Body = syntax.Body.Lbrace, b.copier.List(b.Loop.Stmt.Body)
	if head, _, _ := b.parts(); len(head) > 0 {
		b.Source.At = head[0].Source
	} else {
		b.Source.At = syntax.Body.List[0]
		b.Pos = b.Source.At.Pos()
	}
	b.Source.Role, b.Source.Text, b.Source.Operation = library.Cut, b.Program.Script.NameOf(b.cursor.Object), library.CursorRows
}

// takeCut is takeRow for a cursor.
func (b *builder) takeCut() *iteration.Refusal {
	left := b.copier.Var(b.cursor)
	misused := func(s *ir.Stmt) *iteration.Refusal {
		return iteration.Refuse(s.Pos, "%s is used for more than cutting off one row after another", left.Name)
	}
	isOld := func(s *ir.Stmt) bool {
		return !slices.ContainsFunc(b.Graph.Defs[left], func(def *ir.Stmt) bool { return def != s && b.Graph.Reaches(def, s, nil) })
	}
	i := slices.IndexFunc(b.Graph.Uses[left], func(s *ir.Stmt) bool {
		return (library.RoleOf(s) == library.Cut || library.RoleOf(s) == library.Find) && s.Args[0] == ir.Value(left)
	})
	if i < 0 || b.Inputs[left] == nil || !isOld(b.Graph.Uses[left][i]) || b.Graph.LoopOf(b.Graph.Uses[left][i]) != nil {
		return misused(b.Loop.Stmt)
	}
	search := b.Graph.Uses[left][i]
	separator := b.separator(search.Args[1])
	if separator == nil || b.liveOnceLeft(b.cursor) || !types.Identical(left.Typ, left.Typ.Underlying()) {
		return misused(search)
	}
	if text := b.Reach(left); len(text) > 0 {
		if b.Source.InMemory = true; b.Beside != nil || b.Points.Overlaps(text, b.Points.Summary(b.Points.Root).Writes) {
			return iteration.Refuse(search.Pos, "the bytes of %s may change while the loop runs", left.Name)
		}
	}

	before, continues := b.Graph, b.continuing()
	b.Source.Stmt, b.Source.Cursor = search.DeriveRow(ir.RowOpen, nil, separator), left
	stmts, row, size := b.cursorRow(search, left.Typ)
	rest := &ir.Var{Name: "rest", Typ: left.Typ}
	b.Inputs[rest] = new(iteration.Input) // Nothing is known of it, and nothing must be left of it.
	var end *ir.Var                       // the index of the separator
	if library.RoleOf(search) == library.Cut {
		for i, v := range search.Dst {
			stmts = append(stmts, search.Derive(ir.Copy, v, []ir.Value{row, rest, ir.Bool(true)}[i]))
		}
	} else if end = search.Dst[0]; b.Graph.Def(end) != search {
		return misused(search)
	} else {
		stmts = append(stmts, search.Derive(ir.Copy, end, size))
		for _, test := range b.Graph.Uses[end] {
			decideAtLeast(test, end, 0)
		}
	}
	for _, s := range b.Graph.Uses[left] {
		if isOld(s) {
			b.foldCursor(s, end, row, rest)
		}
	}
	b.replace(search, stmts...)
	b.Tidy()
	b.forward()

	// What remains must be that every whole turn sets the cursor to the rest.
	moves := func(s *ir.Stmt) bool { return s.Op == ir.Copy && s.Dst[0] == left && s.Args[0] == ir.Value(rest) }
	for _, s := range slices.Concat(b.Graph.Uses[left], b.Graph.Defs[left], b.Graph.Uses[rest]) {
		if !moves(s) {
			return misused(s)
		}
	}
	if b.reaches([]*ir.Stmt{b.Graph.Entry}, moves, func(s *ir.Stmt) bool { return s == b.Graph.Exit }) {
		return iteration.Refuse(search.Pos, "some turns of the loop do not move %s on by one row", left.Name)
	}
	b.Body = ir.Delete(b.Body, moves)
	delete(b.Inputs, rest)
	b.Tidy()
	b.noteDeclined(before, continues)
	return nil
}

// cursorRow returns the statements that give the row without its separator, and its size.
func (b *builder) cursorRow(at *ir.Stmt, t types.Type) (stmts []*ir.Stmt, row, size *ir.Var) {
	op := ir.RowText
	if ir.IsSlice(t) {
		op = ir.RowBytes
	}
	whole, length := &ir.Var{Name: "whole", Typ: t}, &ir.Var{Typ: intType}
	row, size = &ir.Var{Name: "row", Typ: t}, &ir.Var{Typ: intType}
	take, measure, less := at.DeriveRow(op, whole), at.Derive(ir.Builtin, length, whole), at.Derive(ir.Binary, size, length, ir.Int(1))
	if take.Node, measure.Name, less.Tok = at.Node, "len", token.SUB; op == ir.RowBytes {
		take.Callee = b.lenderOfRows()
	}
	return []*ir.Stmt{b.Source.Stmt, take, measure, less, at.Derive(ir.Slice, row, whole, nil, size, nil)}, row, size
}

// lenderOfRows returns the function whose line in the table says what the bytes of a row are.
func (b *builder) lenderOfRows() *ir.FuncRef {
	method, _, _ := types.LookupFieldOrMethod(b.lookup(library.Scanner).Type(), true, nil, library.ScannerBytes)
	return ir.RefTo(method.(*types.Func))
}

// separator returns a byte, a string or bytes as a string, or nil. The runtime tests that it is one byte long.
func (b *builder) separator(v ir.Value) ir.Value {
	if def := b.Graph.Def(v); def != nil && ir.IsSlice(v.Type()) && len(def.Args) == 1 && (def.Op == ir.Convert || def.Op == ir.Literal && def.Keys[0] == 0) &&
		len(b.Graph.Uses[def.Dst[0]]) == 1 {
		v = def.Args[0]
	}
	if n, ok := ir.IntOf(v); ok {
		return &ir.Const{Typ: types.Typ[types.String], Val: constant.MakeString(string([]byte{byte(n)}))}
	} else if text, ok := ir.StringOf(v); ok && len(text) != 1 || !types.Identical(v.Type(), types.Typ[types.String]) {
		return nil
	}
	return v
}

// decideAtLeast decides s if it compares v with a constant, and that v is no less than least settles the outcome.
func decideAtLeast(s *ir.Stmt, v *ir.Var, least int64) {
	if s.Op != ir.Binary || !ir.Is(s.Dst[0].Typ, types.IsBoolean) {
		return
	}
	side := slices.Index(s.Args, ir.Value(v))
	limit, isConstant := ir.IntOf(s.Args[1-side])
	outcome := func(n int64) bool {
		operands := [2]constant.Value{}
		operands[side], operands[1-side] = constant.MakeInt64(n), constant.MakeInt64(limit)
		return constant.Compare(operands[0], s.Tok, operands[1])
	}
	if isConstant && limit <= least && outcome(least) == outcome(least+1) {
		simplify.Decide(s, outcome(least))
	}
}

// foldCursor replaces s, which uses the cursor as it was when the turn began, if there being a row says what s gives.
func (b *builder) foldCursor(s *ir.Stmt, end, row, rest *ir.Var) {
	isEmpty := func(v ir.Value) bool { text, ok := ir.StringOf(v); return ok && text == "" || ir.IsZero(v) }
	switch {
	case s.Op == ir.Binary && (s.Tok == token.EQL || s.Tok == token.NEQ) && slices.ContainsFunc(s.Args, isEmpty):
		simplify.Decide(s, s.Tok == token.NEQ)
	case s.IsBuiltin("len") && b.Graph.Def(s.Dst[0]) == s:
		for _, test := range b.Graph.Uses[s.Dst[0]] {
			decideAtLeast(test, s.Dst[0], 1)
		}
	case s.Op == ir.Slice && end != nil && s.Args[3] == nil:
		low, high := s.Args[1], s.Args[2]
		next := b.Graph.Def(low)
		if (low == nil || ir.Same(low, ir.Int(0))) && high == ir.Value(end) {
			s.Op, s.Args = ir.Copy, []ir.Value{row}
		} else if high == nil && next != nil && next.Op == ir.Binary && next.Tok == token.ADD && slices.Contains(next.Args, ir.Value(end)) &&
			slices.ContainsFunc(next.Args, func(v ir.Value) bool { return ir.Same(v, ir.Int(1)) }) {
			s.Op, s.Args = ir.Copy, []ir.Value{rest}
		}
	}
}
