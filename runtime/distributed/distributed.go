// Package distributed takes the script's operations on a slice whose rows may stay on the ranks that made them, and gives
// the results that a real slice would. Generated code calls it, and only in a program for a cluster.
//
// Such a slice is measured, cut and handed on as any other is. Only what makes it, and what reaches its elements, comes here.
// Every function takes real slices too.
package distributed

import (
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/directory"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// leastRows is the length below which a slice is made real.
const leastRows = 4096

// Make is make(S, n).
func Make[S ~[]T, T any](n int) S {
	// No machine has the memory for a greater size, so make fails just as it does in the script.
	size := int64(unsafe.Sizeof(*new(T)))
	if ranks.Job == nil || n <= 0 || size == 0 || int64(n) > 1<<44/size || n < leastRows && !settings.Forced.Load() {
		return make(S, n)
	}
	return directory.Make[T](n)
}

// At is &s[i].
func At[S ~[]T, T any](s S, i int) *T {
	row := &s[i]
	if d, first := directory.Of(s); d != nil {
		return d.At(first + i)
	}
	return row
}

// Around and [Within] spell s[i] as Around(s, i)[Within(s, i)]. Unlike At, that leaves the index an operator, which
// panics at the same point of its statement.
func Around[S ~[]T, T any](s S, i int) S {
	if d, first := directory.Of(s); d != nil && 0 <= i && i < len(s) {
		return unsafe.Slice(d.At(first+i), 1)
	}
	return s
}

// Within returns the index of s[i] in what [Around] gives.
func Within[S ~[]T, T any](s S, i int) int {
	if d, _ := directory.Of(s); d != nil && 0 <= i && i < len(s) {
		return 0
	}
	return i
}

// Append is append(s, row), where there is no copy of s.
func Append[S ~[]T, T any](s S, row T) S {
	if d, _ := directory.Of(s); d == nil {
		return append(s, row)
	}
	s = directory.Extend(s, 1)
	*At(s, len(s)-1) = row
	return s
}

// Local returns a real slice with the elements of s, for a loop that changes none of them.
func Local[S ~[]T, T any](s S) S {
	d, first := directory.Of(s)
	if d == nil {
		return s
	}
	rows := make(S, len(s))
	for i := range rows {
		rows[i] = *d.At(first + i)
	}
	return rows
}
