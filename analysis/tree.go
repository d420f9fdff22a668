package analysis

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// IsTree reports whether the values of a type can be copied in depth by following their pointers and slices. It has no other
// references, does not lead back to itself, and has no field that only a library can see.
func IsTree(t types.Type, s *script.Program) bool { return isTree(t, s, nil) }

func isTree(t types.Type, s *script.Program, above []types.Type) bool {
	const deepest = 16
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() != types.UnsafePointer
	case *types.Struct:
		for f := range u.Fields() {
			isOwn := f.Pkg() == nil || slices.ContainsFunc(s.Packages, func(p *script.Package) bool { return p.Types == f.Pkg() })
			if !f.Exported() && !isOwn {
				return false
			}
		}
	case *types.Pointer, *types.Slice, *types.Array:
	default:
		return false
	}
	if len(above) > deepest || slices.ContainsFunc(above, func(a types.Type) bool { return types.Identical(a, t) }) {
		return false
	}
	return !slices.ContainsFunc(PartsOf(t), func(part types.Type) bool { return !isTree(part, s, append(above, t)) })
}

// InTree reports whether a type for which IsTree holds is, or leads to, one that satisfies is.
func InTree(t types.Type, is func(types.Type) bool) bool {
	return is(t) || !ir.IsString(t) && slices.ContainsFunc(PartsOf(t), func(part types.Type) bool { return InTree(part, is) })
}
