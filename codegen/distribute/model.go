package distribute

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// spreadModel lets the ranks share out the keys of a piece that adds a slice to a row of a
// matrix. It returns what the guest must run, or "" if the piece is not of that kind.
func (s *staging) spreadModel(piece *types.Var) string {
	commit := s.method(s.inits[piece].Args[0].(*ast.SelectorExpr).Sel.Name)
	adds, strides := s.calls(commit.Body, "kernel.Add"), s.calls(s.open(), "kernel.Stride")
	if len(adds) != 1 || len(strides) != 1 { // With one of each, the stride is this piece's.
		return ""
	}
	addend, ok := adds[0].Args[2].(*ast.SelectorExpr)
	entry := piece.Type().(*types.Named).TypeArgs().At(1)
	fields := slices.Collect(entry.Underlying().(*types.Struct).Fields())
	if !ok || !slices.Contains(fields, s.field(addend)) ||
		slices.ContainsFunc(fields, func(f *types.Var) bool { return f != s.field(addend) && !isSimple(f.Type(), false) }) {
		return ""
	}
	pos := strides[0].Pos()
	spread := fmt.Sprintf("%s.SpreadRows(&%s.%s, %s, func(row *%s) %s { return row.%s })", s.runtime(pos, "stage"), s.self, piece.Name(),
		s.text(adds[0].Fun), s.cargo().write(entry, pos), s.cargo().write(types.NewSlice(types.Typ[types.Float64]), pos), addend.Sel.Name)
	name := strides[0].Fun.(*ast.SelectorExpr).Sel
	s.Replace(name.Pos(), strides[0].Lparen+1, "StrideAbroad(\n"+spread+",\n")
	return spread + "(nil)\n"
}

// calls returns the calls under n of a function of the runtime.
func (s *staging) calls(n ast.Node, name string) (found []*ast.CallExpr) {
	for n := range ast.Preorder(n) {
		if call, ok := n.(*ast.CallExpr); ok && runtimeCallee(s.pkg, call) == name {
			found = append(found, call)
		}
	}
	return found
}
