// Package radix takes unsigned words and sorts them in place, on every core if there are many.
package radix

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
)

const (
	// maxRadix bounds the scratch space; longer slices are first partitioned in place.
	maxRadix = 1 << 17
	// Buckets of up to smallBucket values are left to insertion.
	smallBucket = 24
	// maxBucketBits keeps the ends of all buckets in the processor's cache.
	maxBucketBits = 13
)

// A sorter holds the scratch space of one sort.
type sorter struct {
	spare []uint64
	ends  []uint32 // A stack of bucket ends, one frame for each level of recursion.
}

var sorters = sync.Pool{New: func() any { return new(sorter) }}

// Sort is slices.Sort.
func Sort(keys []uint64) {
	if len(keys) <= smallBucket {
		insertion(keys)
		return
	}
	partition(keys, 2*bits.Len(uint(len(keys))))
}

// partition cuts keys into pieces that fit the scratch space, and sorts them.
// After depth poor cuts it gives up, which keeps the worst case n log n.
func partition(keys []uint64, depth int) {
	if len(keys) <= maxRadix {
		s := sorters.Get().(*sorter)
		if n := len(keys); len(s.spare) < n {
			s.spare = make([]uint64, min(n+n/4, maxRadix))
		}
		s.distribute(keys)
		sorters.Put(s)
		return
	}
	if depth == 0 {
		slices.Sort(keys)
		return
	}
	var sample [63]uint64
	for i := range sample {
		sample[i] = keys[len(keys)/len(sample)*i]
	}
	insertion(sample[:])
	pivot := sample[len(sample)/2]
	below := moveBelow(keys, pivot)
	sides := [2][]uint64{keys[:below], keys[below:]}
	if pivot == 1<<64-1 {
		sides[1] = nil
	} else if pivot == sample[len(sample)/2+1] || below == 0 { // Many equal the pivot, and are in place once they are first.
		sides[1] = sides[1][moveBelow(sides[1], pivot+1):]
	}
	pool.Each(2, func(i int) { partition(sides[i], depth-1) })
}

// moveBelow moves the keys that are less than pivot to the front, and counts them.
func moveBelow(keys []uint64, pivot uint64) int {
	n := 0
	for i, k := range keys {
		keys[i] = keys[n]
		keys[n] = k
		n += one(k < pivot)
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

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
