package ir

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// Same reports whether two places have the same operands and path.
func (p *Place) Same(q *Place) bool {
	return p.Kind == q.Kind && Same(p.Root, q.Root) && Same(p.Index, q.Index) &&
		slices.EqualFunc(p.Path, q.Path, func(a, b Step) bool { return a.Number == b.Number && Same(a.Index, b.Index) })
}

// Same reports whether two operands are the same register, constant or function.
func Same(x, y Value) bool {
	switch x := x.(type) {
	case *Const:
		y, ok := y.(*Const)
		return ok && types.Identical(x.Typ, y.Typ) && (x.Val == nil) == (y.Val == nil) &&
			(x.Val == nil || constant.Compare(x.Val, token.EQL, y.Val))
	case *FuncRef:
		y, ok := y.(*FuncRef)
		return ok && x.Object == y.Object && slices.EqualFunc(x.TypeArgs, y.TypeArgs, types.Identical)
	}
	return x == y
}
