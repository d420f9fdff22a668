package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// copyWholeFiles has the runtime make the string of a file that was read whole, and returns where the script has each.
// Most of the time of the language's own copy goes to small pages.
//
//	strings.Fields(string(raw))    strings.Fields(text.String(raw))
func (x *pass) copyWholeFiles() (places []token.Position) {
	for _, fn := range x.functions() {
		flow := x.Graph(fn)
		for _, s := range flow.Stmts {
			conversion, _ := s.Node.(*ast.CallExpr)
			if s.Op != ir.Convert || s.Implicit || conversion == nil || !types.Identical(s.Dst[0].Typ, types.Typ[types.String]) ||
				!isWholeFile(flow, s.Args[0]) || !isCopiedAtOnce(flow, s) {
				continue
			}
			if pkg, _ := x.Script.FileOf(conversion.Pos()); pkg.Own && !x.markedSerial(conversion.Pos()) {
				x.editor.Replace(conversion.Fun.Pos(), conversion.Fun.End(), x.editor.Import(conversion.Pos(), library.Runtime+"text")+".String")
				places = append(places, x.Script.Position(conversion.Pos()))
			}
		}
	}
	return places
}

// isWholeFile reports whether v may be the bytes of a file that was read whole. Only speed depends on that.
func isWholeFile(flow *ir.Graph, value ir.Value) bool {
	v, ok := value.(*ir.Var)
	return ok && types.Identical(v.Typ, types.NewSlice(types.Typ[types.Byte])) && slices.ContainsFunc(flow.Defs[v], func(def *ir.Stmt) bool {
		if def.Op == ir.Copy && flow.Def(def.Args[0]) != nil {
			def = flow.Def(def.Args[0])
		}
		return library.RoleOf(def) == library.ReadFile || library.RoleOf(def) == library.ReadFileIn
	})
}

// isCopiedAtOnce reports whether a conversion's result is kept or passed on, so that Go makes a copy too; it makes none for
// a comparison, a sum or a key. No call may come between, since Go would order that differently with another call.
func isCopiedAtOnce(flow *ir.Graph, conversion *ir.Stmt) bool {
	uses := flow.Uses[conversion.Dst[0]]
	return len(uses) == 1 && slices.Contains([]ir.Op{ir.Copy, ir.New, ir.Store, ir.Call, ir.Return}, uses[0].Op) &&
		!slices.ContainsFunc(flow.Stmts, func(s *ir.Stmt) bool {
			acts := s.Op == ir.Call || s.Op == ir.Builtin && !s.IsBuiltin("len", "cap")
			return acts && s != uses[0] && s.Source == conversion.Source && s.Pos > conversion.Pos
		})
}
