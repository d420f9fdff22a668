package kernel

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// Add adds each element of src to the one of dst that has its index. They do
// not overlap, and dst is at least as long. The key is for the compiler, which
// commits calls with different keys side by side.
func Add(key int, dst, src []float64) { add(dst[:len(src)], src) }

// Fetch starts to bring into the cache a slice that is soon to be added.
func Fetch(src []float64) { fetch(unsafe.SliceData(src)) }

// Stride returns what to multiply a row's index by to get its key for Add: 1 if
// different workers can update row(0) to row(rows-1) at once and gain by it, and
// otherwise 0. A row for which row panics will never be added to.
func Stride(rows int, row func(i int) []float64) int {
	if !areApart(rows, row) {
		return 0
	}
	return 1
}

// StrideAbroad is [Stride] in a program for a cluster. If other ranks can update the rows too, it gives them to spread.
func StrideAbroad(spread func([][]float64), rows int, row func(i int) []float64) int {
	if ranks.Job == nil || len(ranks.Job.Ranks) <= 2 && !settings.Forced.Load() {
		return Stride(rows, row)
	} else if !areApart(rows, row) {
		return 0
	}
	matrix := make([][]float64, max(rows, 0))
	for i := range matrix {
		matrix[i] = tryRow(row, i)
	}
	spread(matrix)
	return 1
}

func areApart(rows int, row func(i int) []float64) bool {
	const (
		cacheLine = 64
		maxRows   = 1 << 14 // so that the test itself stays cheap
	)
	if rows > maxRows {
		return false
	}
	forced := settings.Forced.Load()
	type extent struct{ from, to uintptr }
	extents := make([]extent, 0, max(rows, 0))
	for i := range rows {
		if values := tryRow(row, i); len(values) > 0 {
			from := uintptr(unsafe.Pointer(&values[0]))
			extents = append(extents, extent{from, from + uintptr(len(values))*8})
		}
	}
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.from, b.from) })
	for i, e := range extents {
		// Short rows share cache lines, which the workers would fight over.
		if i > 0 && e.from < extents[i-1].to || e.to-e.from < cacheLine && !forced {
			return false
		}
	}
	return true
}
