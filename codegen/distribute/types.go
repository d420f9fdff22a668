package distribute

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
)

// isSimple reports whether t holds only numbers and strings, and if allowed times.
func isSimple(t types.Type, times bool) bool {
	if library.Time.IsType(t) {
		return times
	}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return !slices.ContainsFunc(analysis.PartsOf(t), func(part types.Type) bool { return !isSimple(part, times) })
	case *types.Basic:
		return u.Kind() != types.UnsafePointer
	}
	return false
}

// isRow reports whether t holds only numbers, strings, times and pointers to one of those. Whether
// the script could tell those from copies is in the rows' codec, which the runtime asks.
func isRow(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return isSimple(u.Elem(), true)
	case *types.Struct, *types.Array:
		return isSimple(t, true) || !slices.ContainsFunc(analysis.PartsOf(t), func(part types.Type) bool { return !isRow(part) })
	}
	return isSimple(t, true)
}
