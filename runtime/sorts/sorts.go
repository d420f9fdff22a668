// Package sorts takes a call of one of the standard library's sorts, with the keys that its comparator goes by, and gives
// the library's result, the order of ties included, from a radix sort on every core.
//
//	sorts.Slice(rows, less, func(by *sorts.Keys[row]) {
//		by.Over(rows)
//		by.String(sorts.Up, func(e *row) string { return e.name })
//		by.Int(sorts.Down, func(e *row) int64 { return int64(e.count) })
//	})
//
// The caller promises that the comparator has no effect, and compares the keys one after another. Then:
//
//   - A stable sort has one answer, and so has any sort whose ties cannot be told apart.
//   - Otherwise the library's moves depend only on the outcomes of its comparisons. So the same ones are made on
//     the rows' ranks, which are cheaper to compare and to move (replay.go).
//
// Every key of every row is evaluated before any row moves. If one panics or is not ordered, as NaN is not, the library is
// called as the script would have called it. So it is if the rows are few or easy for it, or leave no room for keys.
package sorts

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"sort"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/number"
)

// Slice is [sort.Slice].
func Slice[S ~[]E, E any](x S, less func(i, j int) bool, keys func(*Keys[E])) {
	if !worthwhile(len(x)) || !arrange(x, less, keys, unstable) {
		sort.Slice(x, less)
	}
}

// SliceStable is [sort.SliceStable].
func SliceStable[S ~[]E, E any](x S, less func(i, j int) bool, keys func(*Keys[E])) {
	if !worthwhile(len(x)) || !arrange(x, less, keys, stable) {
		sort.SliceStable(x, less)
	}
}

// SortFunc is [slices.SortFunc].
func SortFunc[S ~[]E, E any](x S, compare func(a, b E) int, keys func(*Keys[E])) {
	if !worthwhile(len(x)) || !arrange(x, func(i, j int) bool { return compare(x[i], x[j]) < 0 }, keys, unstable) {
		slices.SortFunc(x, compare)
	}
}

// SortStableFunc is [slices.SortStableFunc].
func SortStableFunc[S ~[]E, E any](x S, compare func(a, b E) int, keys func(*Keys[E])) {
	if !worthwhile(len(x)) || !arrange(x, func(i, j int) bool { return compare(x[i], x[j]) < 0 }, keys, stable) {
		slices.SortStableFunc(x, compare)
	}
}

// SortedFunc is [slices.SortedFunc].
func SortedFunc[E any](seq iter.Seq[E], compare func(a, b E) int, keys func(*Keys[E])) []E {
	x := slices.Collect(seq)
	SortFunc(x, compare, keys)
	return x
}

// SortedStableFunc is [slices.SortedStableFunc].
func SortedStableFunc[E any](seq iter.Seq[E], compare func(a, b E) int, keys func(*Keys[E])) []E {
	x := slices.Collect(seq)
	SortStableFunc(x, compare, keys)
	return x
}

// A Sortable is a slice whose Len is its length, and whose Swap only swaps its elements.
type Sortable[E any] interface {
	~[]E
	sort.Interface
}

// Interface is [sort.Sort] of x or, if the direction is [Down], of sort.Reverse(x). The keys are those of x itself.
func Interface[S Sortable[E], E any](x S, direction Manner, keys func(*Keys[E])) {
	if data := directed(x, direction); !worthwhile(len(x)) || !arrange(x, data.Less, keys, unstable|direction) {
		sort.Sort(data)
	}
}

// Stable is [Interface] for [sort.Stable].
func Stable[S Sortable[E], E any](x S, direction Manner, keys func(*Keys[E])) {
	if data := directed(x, direction); !worthwhile(len(x)) || !arrange(x, data.Less, keys, stable|direction) {
		sort.Stable(data)
	}
}

// InterfaceIn is [Interface] for a value that wraps a slice, and whose Len and Swap are those of that slice.
func InterfaceIn[W sort.Interface, E any](x W, direction Manner, rows func(W) []E, keys func(*Keys[E], W)) {
	if data := directed(x, direction); !arrangeIn(x, rows, data, keys, unstable|direction) {
		sort.Sort(data)
	}
}

// StableIn is [InterfaceIn] for [sort.Stable].
func StableIn[W sort.Interface, E any](x W, direction Manner, rows func(W) []E, keys func(*Keys[E], W)) {
	if data := directed(x, direction); !arrangeIn(x, rows, data, keys, stable|direction) {
		sort.Stable(data)
	}
}

func arrangeIn[W, E any](x W, rowsOf func(W) []E, data sort.Interface, keys func(*Keys[E], W), m Manner) bool {
	var rows []E
	return succeeds(func() { rows = rowsOf(x) }) && worthwhile(len(rows)) && arrange(rows, data.Less, func(by *Keys[E]) { keys(by, x) }, m)
}

func directed(data sort.Interface, direction Manner) sort.Interface {
	if direction == Down {
		return sort.Reverse(data)
	}
	return data
}

// Sorted is [slices.Sorted].
func Sorted[E cmp.Ordered](seq iter.Seq[E]) []E {
	x := slices.Collect(seq)
	Sort(x)
	return x
}

// Sort is [slices.Sort], which [sort.Ints], [sort.Float64s] and [sort.Strings] call.
func Sort[S ~[]E, E cmp.Ordered](x S) {
	if !worthwhile(len(x)) || !sortBasic(reflect.TypeFor[E]().Kind(), unsafe.Pointer(unsafe.SliceData(x)), len(x)) {
		slices.Sort(x)
	}
}

// sortBasic sorts n values of a kind, or reports false. One copy of it serves all the types that a script names.
func sortBasic(kind reflect.Kind, first unsafe.Pointer, n int) bool {
	switch kind {
	case reflect.Float64:
		number.SortFloat64s(unsafe.Slice((*float64)(first), n))
	case reflect.Int:
		number.SortInts(unsafe.Slice((*int)(first), n))
	case reflect.Int64:
		number.SortInts(unsafe.Slice((*int64)(first), n))
	case reflect.Uint64:
		return sortIntegers(unsafe.Slice((*uint64)(first), n))
	case reflect.Int32:
		return sortIntegers(unsafe.Slice((*int32)(first), n))
	case reflect.Uint32:
		return sortIntegers(unsafe.Slice((*uint32)(first), n))
	case reflect.String:
		x := unsafe.Slice((*string)(first), n)
		keys := func(by *Keys[string]) { by.String(Up, func(e *string) string { return *e }) }
		return arrange(x, func(i, j int) bool { return x[i] < x[j] }, keys, stable|identical)
	default:
		return false
	}
	return true
}

func sortIntegers[E int32 | uint32 | uint64](x []E) bool {
	var offset uint64
	if ^E(0) < 0 {
		offset = signBit
	}
	keys := func(by *Keys[E]) { by.Uint(Up, func(e *E) uint64 { return uint64(*e) ^ offset }) }
	return arrange(x, func(i, j int) bool { return x[i] < x[j] }, keys, stable|identical)
}
