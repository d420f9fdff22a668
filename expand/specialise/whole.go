package specialise

import (
	"go/ast"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// copyWholeFiles has the runtime make the string of a file that was read whole, and reports whether there was any.
// Most of the time of the language's own copy goes to small pages.
//
//	left := string(raw)        left := text.String(raw)
func (x *pass) copyWholeFiles() (changed bool) {
	for _, fn := range x.functions() {
		flow := x.Graph(fn)
		for s := range ir.All(fn.Body) {
			conversion, _ := s.Node.(*ast.CallExpr)
			// Where it is not all of an assignment, Go may make no copy at all.
			assign, _ := s.Source.(*ast.AssignStmt)
			if s.Op != ir.Convert || conversion == nil || assign == nil || len(assign.Rhs) != 1 || assign.Rhs[0] != conversion ||
				!types.Identical(s.Dst[0].Typ, types.Typ[types.String]) || !types.Identical(s.Args[0].Type(), types.NewSlice(types.Typ[types.Byte])) {
				continue
			}
			read := flow.Def(s.Args[0])
			if read != nil && read.Op == ir.Copy {
				read = flow.Def(read.Args[0])
			}
			pkg, _ := x.Script.FileOf(conversion.Pos())
			if read != nil && library.RoleOf(read) == library.ReadFile && pkg.Own && pkg.Info.Types[conversion.Fun].IsType() && !x.markedSerial(conversion.Pos()) {
				x.editor.Replace(conversion.Fun.Pos(), conversion.Fun.End(), x.editor.Import(conversion.Pos(), library.Runtime+"text")+".String")
				changed = true
			}
		}
	}
	return changed
}
