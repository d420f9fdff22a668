package sorts

import (
	"math"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// First says that the script looks at no row more than one place past the greatest of the limits. The others may be lost.
// A negative limit is none, since a count may never come to it.
func (by *Keys[E]) First(limits ...int) {
	if slices.Min(limits) >= 0 {
		by.first = min(slices.Max(limits), math.MaxInt32) + 2
	}
}

// arrangeFirst puts the first rows in place, if they are few and the order of their ties does not depend on the rest.
func arrangeFirst[E any](by *Keys[E], m Manner, alike func(i, j int) bool) bool {
	rows, n := by.rows, by.first
	if n == 0 || n >= len(rows) || n > len(rows)/16 && settings.Get().Chunk == 0 {
		return false
	}
	o, _ := fetchOrder(len(rows), slices.Clone(by.keys), m, alike)
	if o == nil {
		return false
	}
	// Only rows whose first word is among the n least can be among the first n.
	bound, kept := nthLeast(o.words, n), 0
	for i, word := range o.words {
		if word <= bound {
			o.entries[kept] = uint64(i)
			kept++
		}
	}
	o.refine(0, kept, 0, 0)
	row := func(i int) int { return int(o.entries[i] & (1<<o.width - 1)) }
	for i := 1; i < kept && (i < n || o.entries[i]&tied != 0); i++ {
		if o.entries[i]&tied != 0 && !alike(row(i-1), row(i)) {
			return false
		}
	}
	first := make([]E, n)
	for i := range first {
		first[i] = rows[row(i)]
	}
	copy(rows, first)
	return true
}

// nthLeast returns the greatest of the n least words.
func nthLeast(words []uint64, n int) uint64 {
	least, bound := make([]uint64, 0, 2*n), uint64(math.MaxUint64)
	for _, word := range words {
		if word >= bound {
			continue
		} else if least = append(least, word); len(least) == 2*n {
			slices.Sort(least)
			least, bound = least[:n], least[n-1]
		}
	}
	if slices.Sort(least); len(least) < n {
		return bound
	}
	return least[n-1]
}
