package analysis

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
)

// IgnoresZoneAddresses reports whether the script cannot tell a time from one whose zone is an equal copy.
// Only == can, on a time, on a zone, or on an interface that holds either.
func (f *Facts) IgnoresZoneAddresses() bool {
	boxed, comparesBoxes := false, false
	for site := range f.Points.Sites() {
		s := site.Stmt
		boxed = boxed || s.Op == ir.Convert && types.IsInterface(s.Dst[0].Typ) && leadsTo(s.Args[0].Type(), isZone)
		direct, deep := f.compared(site)
		meets := func(is func(types.Type) bool) bool {
			return slices.ContainsFunc(direct, func(t types.Type) bool { return ir.Holds(t, is) }) ||
				slices.ContainsFunc(deep, func(t types.Type) bool { return leadsTo(t, is) })
		}
		if meets(isZone) {
			return false
		}
		comparesBoxes = comparesBoxes || meets(func(t types.Type) bool { return types.IsInterface(t) && !ir.IsError(t) })
	}
	return f.Unsafe == nil && !(boxed && comparesBoxes)
}

// compared returns the types of the values that a statement may compare, and of those in which it may compare anything.
func (f *Facts) compared(site pointsto.Site) (direct, deep []types.Type) {
	s := site.Stmt
	if s.Op == ir.Binary && (s.Tok == token.EQL || s.Tok == token.NEQ) && !ir.IsZero(s.Args[0]) && !ir.IsZero(s.Args[1]) {
		direct = append(direct, s.Args[0].Type())
	}
	for _, v := range s.Dst {
		if m, ok := v.Typ.Underlying().(*types.Map); ok {
			direct = append(direct, m.Key())
		}
	}
	for _, operand := range s.Operands() {
		if ref, ok := (*operand).(*ir.FuncRef); ok && f.Package(ref.Object.Pkg()) == nil {
			direct = append(direct, comparedBy(ref)...)
		}
	}
	// What the standard library's lines describe compares no zones. Of other code that is not known.
	if f.Points.Own(site).Opaque.Stmt != nil || slices.ContainsFunc(site.Library(), func(spec *library.Func) bool { return !spec.Standard }) {
		for _, arg := range s.Args {
			deep = append(deep, arg.Type())
		}
	}
	return direct, deep
}

// comparedBy returns the type arguments whose constraints let a generic function compare their values.
func comparedBy(ref *ir.FuncRef) (compared []types.Type) {
	for i, param := range lower.TypeParams(ref.Object) {
		if i < len(ref.TypeArgs) && types.Comparable(param) {
			compared = append(compared, ref.TypeArgs[i])
		}
	}
	return compared
}

func isZone(t types.Type) bool {
	p, ok := t.Underlying().(*types.Pointer)
	return ok && library.Location.IsType(p.Elem())
}
