package normalise

import (
	"go/types"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// splitRecords divides each write of a row's record into its encoding, which can be prepared, and the write.
//
//	err = w.Write(record)        comma = scan.CommaOf(w); line = scan.AppendRecord(comma, record); err = scan.WriteRecord(w, line)
//
// The comma is only a guess, which the write checks. So the writer may be any, and may be given other options at any time.
func (b *builder) splitRecords() *iteration.Refusal {
	changed := false
	ref := func(name library.Name) *ir.FuncRef {
		fn := b.lookup(name).(*types.Func)
		return &ir.FuncRef{Object: fn, Typ: fn.Signature()}
	}
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		if library.RoleOf(s) != library.WriteRecord || s.Mode != ir.Now || b.TimeOf(s.Args[1]) != iteration.Row || b.inStateLoop(s) {
			return []*ir.Stmt{s}
		}
		changed = true
		writer := s.Args[0]
		if b.TimeOf(writer) != iteration.Fixed {
			writer = ir.Zero(writer.Type())
		}
		byteType := types.Universe.Lookup("byte").Type()
		comma := s.Derive(ir.Call, &ir.Var{Name: "comma", Typ: byteType}, writer)
		encode := s.DeriveRow(ir.RowFormat, &ir.Var{Name: "line", Typ: types.NewSlice(byteType)}, comma.Dst[0], s.Args[1])
		comma.Callee, encode.Callee = ref(library.RecordHalves.Open), ref(library.RecordHalves.Prepare)
		s.Callee, s.Args = ref(library.RecordHalves.Commit), []ir.Value{s.Args[0], encode.Dst[0]}
		return []*ir.Stmt{comma, encode, s}
	})
	if changed {
		b.Tidy()
		b.forward()
		b.Bind()
	}
	return nil
}
