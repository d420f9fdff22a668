package number

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/radix"
)

const (
	signBit  = 1 << 63
	infinity = 0x7ff << 52

	// Below minRadix values, comparisons are as quick.
	minRadix = 48
)

// SortFloat64s is [slices.Sort] for floats. The result is the same bit for bit:
// where equal values can be told apart (NaNs, or zeros of both signs), it calls
// slices.Sort.
func SortFloat64s[S ~[]E, E ~float64](xs S) {
	keys := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(xs))), len(xs))
	if !imitate.Allowed || len(xs) < minRadix || isNearlyInOrder(xs) {
		slices.Sort(xs)
		return
	}
	var greatest uint64
	for _, k := range keys {
		greatest = max(greatest, k)
	}
	if greatest <= infinity {
		radix.Sort(keys) // Without signs and NaNs, floats are ordered as their bits are.
		return
	}
	var magnitude, plusZero, minusZero uint64
	for _, k := range keys {
		magnitude = max(magnitude, k&^signBit)
		plusZero |= one(k == 0)
		minusZero |= one(k == signBit)
	}
	if magnitude > infinity || plusZero&minusZero != 0 {
		slices.Sort(xs)
		return
	}
	for i, k := range keys {
		keys[i] = k ^ (uint64(int64(k)>>63) | signBit)
	}
	radix.Sort(keys)
	for i, k := range keys {
		keys[i] = k ^ (uint64(int64(^k)>>63) | signBit)
	}
}

// SortInts is [slices.Sort] for integers.
func SortInts[S ~[]E, E ~int | ~int64](xs S) {
	if !imitate.Allowed || len(xs) < minRadix || unsafe.Sizeof(xs[0]) != 8 || isNearlyInOrder(xs) {
		slices.Sort(xs)
		return
	}
	keys := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(xs))), len(xs))
	for i := range keys {
		keys[i] ^= signBit
	}
	radix.Sort(keys)
	for i := range keys {
		keys[i] ^= signBit
	}
}

// isNearlyInOrder reports whether xs falls at only a few places, or never rises. The library's sort then takes about one pass.
func isNearlyInOrder[E cmp.Ordered](xs []E) bool {
	const few = 4
	last, falls := xs[0], 0
	for _, x := range xs {
		if x < last {
			if falls++; falls > few {
				return slices.IsSortedFunc(xs, func(a, b E) int { return cmp.Compare(b, a) })
			}
		}
		last = x
	}
	return true
}
