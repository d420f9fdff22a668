package library

import (
	"go/types"
	"slices"
)

// Gathers reports whether fn returns a new slice of what its first argument yields, in some order.
func Gathers(fn *types.Func) bool {
	return isOneOf(fn, "slices", "Collect", "Sorted", "SortedFunc", "SortedStableFunc")
}

// Copies reports whether fn returns a new slice of the elements of its arguments.
func Copies(fn *types.Func) bool { return isOneOf(fn, "slices", "Clone", "Concat") }

// Permutes reports whether fn changes only the order of the elements of its first argument.
func Permutes(fn *types.Func) bool {
	return isOneOf(fn, "slices", "Sort", "SortFunc", "SortStableFunc", "Reverse") ||
		isOneOf(fn, "sort", "Ints", "Strings", "Slice", "SliceStable")
}

func isOneOf(fn *types.Func, path string, names ...string) bool {
	return fn != nil && fn.Signature().Recv() == nil && slices.Contains(names, fn.Name()) && Name{path, fn.Name()}.Names(fn)
}
