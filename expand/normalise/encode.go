package normalise

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/substitute"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// splitEncodes divides each operation that the table splits, such as encoding a row's value to a stream, into the part
// that can be prepared and the write.
//
//	err = enc.Encode(v)        format = FormatOf(enc); line = AppendEncoded(buffer, format, v); err = WriteEncoded(enc, line)
//	err = w.Write(record)      format = CommaOf(w); line = AppendRecord(buffer, format, record); err = WriteRecord(w, line)
func (b *builder) splitEncodes() *iteration.Refusal {
	type split struct {
		whole                 ir.Stmt
		open, prepare, commit *ir.Stmt
		values                []*substitute.Value
	}
	var splits []split
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		form, op := library.OperationOf(s)
		if op.Split == nil || !b.encodesRow(s) {
			return []*ir.Stmt{s}
		}
		writer, fixed := s.Args[0], b.TimeOf(s.Args[0]) == iteration.Fixed
		var values []*substitute.Value
		if !op.Split.Guesses {
			var refused *substitute.Value
			if values, refused = b.a.Objects.Check(form, b.PointsTo(writer)); refused != nil || !fixed || b.mayReformat(s) {
				return []*ir.Stmt{s}
			}
		} else if !fixed {
			writer = ir.Zero(writer.Type())
		}
		call := func(name library.Name, result string, args ...ir.Value) *ir.Stmt {
			call := b.callOf(s, name, args...)
			call.Dst[0].Name = result
			return call
		}
		open := call(op.Split.Open, "format", writer)
		prepare := call(op.Split.Prepare, "line", append([]ir.Value{open.Dst[0]}, s.Args[1:]...)...)
		if prepare.Node = s.Node; prepare.Callee.(*ir.FuncRef).Typ.Params().Len() > len(prepare.Args) {
			prepare.Op, prepare.RowOp = ir.Row, ir.RowFormat // It appends to the batch's buffer.
		}
		splits = append(splits, split{*s, open, prepare, s, values})
		s.Callee, s.Args = ir.RefTo(b.lookup(op.Split.Commit).(*types.Func)), []ir.Value{s.Args[0], prepare.Dst[0]}
		return []*ir.Stmt{open, prepare, s}
	})
	if splits == nil {
		return nil
	}
	b.Analyze()
	b.Bind()
	// An encoding that cannot be prepared after all is put back, since only prepare may panic for a value that has none.
	for _, x := range splits {
		if b.Stmts[x.prepare] != iteration.State && b.repeatable(x.prepare) {
			b.Substituted = append(b.Substituted, x.values...)
			continue
		}
		*x.commit = x.whole
		b.Body = ir.Delete(b.Body, func(s *ir.Stmt) bool { return s == x.open || s == x.prepare })
	}
	b.Tidy()
	b.forward()
	b.Bind()
	return nil
}

// repeatable reports whether s changes only memory that it allocates. The runtime may call a value's own methods twice.
func (b *builder) repeatable(s *ir.Stmt) bool {
	return !slices.ContainsFunc(b.Effects(s).Writes, func(w pointsto.Access) bool { return w.Loc.Object.Site.Under(b.Points.Root) != s })
}

func (b *builder) encodesRow(s *ir.Stmt) bool {
	return s.Op == ir.Call && s.Mode == ir.Now && b.TimeOf(s.Args[1]) == iteration.Row && !b.inStateLoop(s)
}

// mayReformat reports whether the options of the writer that s uses may be set while the loop runs, by a method or as fields.
func (b *builder) mayReformat(s *ir.Stmt) bool {
	writer := b.PointsTo(s.Args[0])
	return b.Beside != nil || slices.ContainsFunc(writer, b.Points.Given) ||
		slices.ContainsFunc(b.a.Touching(pointsto.Accesses(writer)), func(site pointsto.Site) bool {
			return (site.Stmt.Op == ir.Store || calls(site, library.SetFormat)) && b.Loop.Holds(b.Program, site)
		})
}
