package codegen

import (
	"strings"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// decode returns the call that decodes a row, or some JSON in it, into the last of the arguments.
func (s *site) decode(stmt *ir.Stmt, args []string) string {
	target := analysis.Unboxed(s.Iteration.Graph, stmt.Args[len(args)-1]).Type()
	name := "Unmarshal"
	if stmt.RowOp == ir.RowDecode {
		name, args = "DecodeRow", []string{s.rows, args[0]}
	}
	if stmt.Decode&ir.DecodeNew != 0 {
		name += "New"
	}
	call := s.qualified(library.Name{Path: library.Codec, Name: name})
	options := library.CodecOptions(strings.TrimSuffix(call, "."+name), stmt.Callee.(*ir.FuncRef).Object, s.Iteration.Program.UnusedFields(target), stmt.Decode)
	return call + "(" + strings.Join(append(args, options), ", ") + ")"
}
