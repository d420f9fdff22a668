package number

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

const (
	signBit  = 1 << 63
	infinity = 0x7ff << 52

	// Below minRadix values, comparisons are as quick.
	minRadix = 48
	// maxRadix bounds the scratch space; longer slices are first partitioned in place.
	maxRadix = 1 << 18
	// Buckets of up to smallBucket values are left to insertion.
	smallBucket = 24
	// maxBucketBits keeps the ends of all buckets in the processor's cache.
	maxBucketBits = 13
)

// SortFloat64s is [slices.Sort] for floats. The result is the same bit for bit:
// where equal values can be told apart (NaNs, or zeros of both signs), it calls
// slices.Sort.
func SortFloat64s[S ~[]E, E ~float64](xs S) {
	keys := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(xs))), len(xs))
	if !imitate.Allowed || len(xs) < minRadix {
		slices.Sort(xs)
		return
	}
	var greatest uint64
	for _, k := range keys {
		greatest = max(greatest, k)
	}
	if greatest <= infinity {
		sortKeys(keys) // Without signs and NaNs, floats are ordered as their bits are.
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
	sortKeys(keys)
	for i, k := range keys {
		keys[i] = k ^ (uint64(int64(^k)>>63) | signBit)
	}
}

// SortInts is [slices.Sort] for integers.
func SortInts[S ~[]E, E ~int | ~int64](xs S) {
	if !imitate.Allowed || len(xs) < minRadix || unsafe.Sizeof(xs[0]) != 8 {
		slices.Sort(xs)
		return
	}
	keys := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(xs))), len(xs))
	for i := range keys {
		keys[i] ^= signBit
	}
	sortKeys(keys)
	for i := range keys {
		keys[i] ^= signBit
	}
}

// A sorter holds the scratch space of one sort.
type sorter struct {
	spare []uint64
	ends  []uint32 // A stack of bucket ends, one frame for each level of recursion.
}

var sorters = sync.Pool{New: func() any { return new(sorter) }}

func sortKeys(keys []uint64) {
	s := sorters.Get().(*sorter)
	if n := min(len(keys), maxRadix); len(s.spare) < n {
		s.spare = make([]uint64, min(n+n/4, maxRadix))
	}
	s.partition(keys, 2*bits.Len(uint(len(keys))))
	sorters.Put(s)
}

// partition cuts keys into pieces that fit the scratch space, and sorts them.
// After depth poor cuts it gives up, which keeps the worst case n log n.
func (s *sorter) partition(keys []uint64, depth int) {
	for len(keys) > maxRadix {
		if depth--; depth < 0 {
			slices.Sort(keys)
			return
		}
		var sample [31]uint64
		for i := range sample {
			sample[i] = keys[len(keys)/len(sample)*i]
		}
		insertion(sample[:])
		pivot := sample[len(sample)/2]
		below := moveBelow(keys, pivot)
		s.partition(keys[:below], depth)
		keys = keys[below:]
		if pivot == 1<<64-1 {
			return
		}
		if pivot == sample[len(sample)/2+1] || below == 0 {
			keys = keys[moveBelow(keys, pivot+1):]
		}
	}
	s.distribute(keys)
}

// moveBelow moves the keys that are less than pivot to the front, and counts them.
func moveBelow(keys []uint64, pivot uint64) int {
	n := 0
	for i, k := range keys {
		keys[i] = keys[n]
		keys[n] = k
		n += int(one(k < pivot))
	}
	return n
}

// distribute sorts keys by spreading their range over about as many buckets.
func (s *sorter) distribute(keys []uint64) {
	if len(keys) <= smallBucket {
		insertion(keys)
		return
	}
	// Zero is common, and its bits are far from those of other floats. So the
	// range starts just below the least other key, and zero shares that bucket.
	low, high := uint64(1<<64-1), uint64(0)
	for _, k := range keys {
		low, high = min(low, k-1), max(high, k)
	}
	if high == 0 || high == low+1 && !slices.Contains(keys, 0) {
		return
	}
	width := min(bits.Len(uint(len(keys))), maxBucketBits)
	shift := uint(max(bits.Len64(high-low)-width, 0)) & 63

	frame := len(s.ends)
	buckets := int((high-low)>>shift) + 1
	s.ends = append(s.ends, make([]uint32, buckets)...)
	ends, spare := s.ends[frame:], s.spare[:len(keys)]
	for i, k := range keys {
		spare[i] = k
		ends[(max(k, low)-low)>>shift]++
	}
	var total uint32
	for i, n := range ends {
		ends[i] = total
		total += n
	}
	for _, k := range spare {
		end := &ends[(max(k, low)-low)>>shift]
		keys[*end] = k
		*end++
	}
	if shift > 0 {
		var sorted, start uint32
		for _, end := range ends {
			if end-start > smallBucket {
				insertion(keys[sorted:start])
				s.distribute(keys[start:end])
				sorted = end
			}
			start = end
		}
		insertion(keys[sorted:])
	}
	s.ends = s.ends[:frame]
}

func insertion(keys []uint64) {
	for i := 1; i < len(keys); i++ {
		k := keys[i]
		if k >= keys[i-1] {
			continue
		}
		j := i
		for ; j > 0 && keys[j-1] > k; j-- {
			keys[j] = keys[j-1]
		}
		keys[j] = k
	}
}
