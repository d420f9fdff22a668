package normalise

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// takeRow replaces the call that reads a row by what it returns when there is one.
func (b *builder) takeRow() *iteration.Refusal {
	if b.Source.Kind != iteration.Reader {
		b.forward()
		return nil
	} else if b.cursor != nil {
		return b.takeCut()
	}
	if i := slices.IndexFunc(b.Graph.Stmts, func(s *ir.Stmt) bool { return library.RoleOf(s).Reads() }); i >= 0 {
		b.read = b.Graph.Stmts[i]
	} else {
		return iteration.Refuse(b.Source.At.Pos(), "the helper that takes a row cannot be inlined")
	}
	read := b.read
	b.Source.Role, b.Source.Text = library.RoleOf(read), b.SpellValue(read.Args[0])
	if call, ok := read.Node.(*ast.CallExpr); ok {
		if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
			b.Source.Text = cmp.Or(b.Program.Script.Spell(method.X), b.Source.Text)
		}
	}
	// A range over chunks or a table has become a loop that reads.
	b.Source.Text = cmp.Or(b.Program.Script.RangedOver(b.Loop.Stmt.Node.Pos()), b.Source.Text)
	if b.setReader(b.PointsTo(read.Args[0])); b.Source.Role == library.Next {
		b.reader = b.readerObjects()
	}
	if e := b.Effects(read); e.Opaque.Stmt != nil || slices.ContainsFunc(b.Site(read).Callees(), b.readsFor(read)) {
		return iteration.Refuse(read.Pos, "%s runs code of the script's own, or unknown code, to get its rows", b.Source.Text)
	}
	if b.Source.Role == library.ReadRecord && b.a.Points.Reuses { // A record comes with some errors too, and their branches may keep it.
		b.Reuses = b.OutlivesTurn(slices.DeleteFunc(b.PointsTo(read.Dst[0]), func(l *pointsto.Loc) bool { return l.Object.Kind == pointsto.Wild }))
	}
	before, continues := b.Graph, b.continuing()
	delete(continues, read)
	b.replace(read, b.successfulRead(read)...)
	b.Tidy()
	b.forward()
	b.replaceAccessors()
	b.forward()
	b.noteDeclined(before, continues) // The loop may go on after a read has failed.
	return nil
}

// checkRowComesFirst refuses a loop that may do anything before it takes a row from a reader.
func (b *builder) checkRowComesFirst() *iteration.Refusal {
	if b.Source.Kind != iteration.Reader {
		return nil
	}
	for _, s := range b.Graph.Stmts {
		if s == b.Source.Stmt {
			return nil
		}
		if s.Op != ir.Block && !simplify.Quiet(s) {
			break
		}
	}
	return iteration.Refuse(b.Source.Stmt.Pos, "some turns of the loop do other work first, or take no row")
}

func (b *builder) successfulRead(read *ir.Stmt) []*ir.Stmt {
	row := func(op ir.RowOp, dst *ir.Var, args ...ir.Value) *ir.Stmt {
		s := read.DeriveRow(op, dst, args...)
		if s.Node = read.Node; op != ir.RowOpen && op != ir.RowText {
			s.Callee = read.Callee
		}
		return s
	}
	b.Source.Stmt = row(ir.RowOpen, nil, read.Args[0])
	out := []*ir.Stmt{b.Source.Stmt}
	switch b.Source.Role {
	case library.Scan, library.Next:
		return append(out, read.Derive(ir.Copy, read.Dst[0], ir.Bool(true)))
	case library.Decode:
		op := ir.RowDecode
		if _, operation := library.OperationOf(read); operation.Fills {
			op = ir.RowFill
		}
		return append(out, row(op, read.Dst[0], read.Args[1]))
	case library.ReadRecord:
		out = append(out, row(ir.RowRecord, read.Dst[0]))
	case library.ReadString:
		b.Source.Stmt.Args, out = read.Args, append(out, row(ir.RowText, read.Dst[0]))
	case library.ReadBytes:
		b.Source.Stmt.Args, out = read.Args, append(out, row(ir.RowBytes, read.Dst[0]))
	case library.ReadLine:
		out = append(out, row(ir.RowBytes, read.Dst[0]), read.Derive(ir.Copy, read.Dst[1], ir.Bool(false)))
	}
	err := read.Dst[len(read.Dst)-1]
	return append(out, read.Derive(ir.Copy, err, ir.Zero(err.Typ)))
}

// replaceAccessors makes the calls that ask the reader about the current row ask the cursor.
func (b *builder) replaceAccessors() {
	ops := map[library.Role]ir.RowOp{
		library.Text: ir.RowText, library.Bytes: ir.RowBytes, library.Index: ir.RowOrdinal, library.Value: ir.RowValue,
	}
	for _, s := range b.Graph.Stmts {
		role := library.RoleOf(s)
		if role == "" || s.Mode != ir.Now || len(s.Args) != 1 || s.Args[0] != b.Source.Stmt.Args[0] {
			continue
		}
		if before := b.Graph.Before(s, b.Source.Stmt); role == library.More && before {
			simplify.Decide(s, true)
		} else if ops[role] != 0 && !before {
			if role != library.Bytes {
				s.Callee = nil
			}
			s.Op, s.RowOp, s.Args = ir.Row, ops[role], nil
			if role == library.Index {
				b.Source.Index = s.Dst[0]
			}
			if role == library.Value {
				b.seedValue(s.Dst[0])
			}
		}
	}
	b.Tidy()
}
