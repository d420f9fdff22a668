package sorts

import (
	"math/bits"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/radix"
)

// An order is the place of each row in a sort.
//
// An entry is one word: a row's position, under as many bits of its keys as fit. Sorting the entries as numbers is therefore
// stable. Entries with the same bits are then given the next bits of their keys, and sorted again.
type order struct {
	keys    []key
	manner  Manner
	alike   func(i, j int) bool
	entries []uint64
	words   []uint64 // room for eight bytes of the key of each entry
	width   int      // of a position, in bits
	told    atomic.Bool
}

const (
	// tied marks an entry whose keys all equal those of the entry before.
	tied = 1 << 63
	// partRows is the number of entries that are worth a worker's while.
	partRows = 1 << 13
)

// newOrder orders n rows, or returns nil if a key fails. Alike reports whether two rows cannot be told apart.
func newOrder(n int, keys []key, m Manner, alike func(i, j int) bool) *order {
	o, first := fetchOrder(n, keys, m, alike)
	if o == nil {
		return nil
	}
	if next, depth, divided := o.divideBy(0, n, first, 0, 0); !divided {
		o.refine(0, n, next, depth)
	}
	if o.told.Load() {
		o.replay()
	}
	return o
}

// fetchOrder evaluates every key, and returns an order that has the first word of each row, or nil if a key fails.
func fetchOrder(n int, keys []key, m Manner, alike func(i, j int) bool) (*order, spread) {
	o := &order{keys: keys, manner: m, alike: alike, width: bits.Len(uint(n - 1))}
	o.entries, o.words = grow.Make[uint64](n, n), grow.Make[uint64](n, n)
	var evaluate []func(from, to int)
	for i := range keys {
		evaluate = append(evaluate, keys[i].prepare(n))
	}
	var failed atomic.Bool
	first := summed(0, n, func(from, to int) (s spread) {
		for i := from; i < to; i++ {
			o.entries[i] = uint64(i)
		}
		if !failed.Load() && !succeeds(func() {
			for _, key := range evaluate {
				key(from, to)
			}
			s = o.fetch(from, to, &keys[0], 0)
		}) {
			failed.Store(true)
		}
		return s
	})
	if failed.Load() {
		return nil, first
	}
	return o, first
}

// inParts divides a range among the workers.
func inParts(from, to int, do func(from, to int)) {
	if to-from <= partRows {
		do(from, to)
		return
	}
	pool.Each((to-from-1)/partRows+1, func(i int) { do(from+i*partRows, min(from+(i+1)*partRows, to)) })
}

// prepare returns a function that evaluates the key for some of n rows, and panics unless it is ordered. If the key is to be
// kept, it looks up what that has found from then on.
func (k *key) prepare(n int) func(from, to int) {
	number, text := k.number, k.text
	var numbers []uint64
	var texts []string
	if k.manner&Kept != 0 && text != nil {
		texts = make([]string, n)
		k.text = func(i int) string { return texts[i] }
	} else if k.manner&Kept != 0 {
		numbers = grow.Make[uint64](n, n)
		k.number = func(i int) uint64 { return numbers[i] }
	}
	return func(from, to int) {
		for i := from; i < to; i++ {
			if text == nil {
				if x := number(i); numbers != nil {
					numbers[i] = x
				}
			} else if s := text(i); s != "" && s[len(s)-1] == 0 { // Padding would make it equal to a shorter one.
				panic(errNoOrder)
			} else if texts != nil {
				texts[i] = s
			}
		}
	}
}

// A spread sums up some words.
type spread struct {
	low, high uint64
	any, all  uint64 // the bits that are set
	longest   int    // of the strings that they are from
}

func (s *spread) add(t spread) {
	*s = spread{min(s.low, t.low), max(s.high, t.high), s.any | t.any, s.all & t.all, max(s.longest, t.longest)}
}

var noSpread = spread{low: 1<<64 - 1, all: 1<<64 - 1}

// fetch sets the words of some entries to a number, or to the eight bytes of a string from depth on.
func (o *order) fetch(from, to int, k *key, depth int) spread {
	var flip uint64
	if (k.manner^o.manner)&Down != 0 {
		flip = 1<<64 - 1
	}
	s, words, mask := noSpread, o.words[from:to], uint64(1)<<o.width-1
	if k.text == nil {
		for i, entry := range o.entries[from:to] {
			words[i] = k.number(int(entry&mask)) ^ flip
		}
	} else {
		for i, entry := range o.entries[from:to] {
			text := k.text(int(entry & mask))
			words[i], s.longest = wordOf(text[min(depth, len(text)):])^flip, max(s.longest, len(text))
		}
	}
	for _, word := range words {
		s.low, s.high, s.any, s.all = min(s.low, word), max(s.high, word), s.any|word, s.all&word
	}
	return s
}

// wordOf returns the first eight bytes of s, padded with zeros, as a number that is ordered as they are.
func wordOf(s string) (word uint64) {
	if len(s) >= 8 {
		return uint64(s[0])<<56 | uint64(s[1])<<48 | uint64(s[2])<<40 | uint64(s[3])<<32 |
			uint64(s[4])<<24 | uint64(s[5])<<16 | uint64(s[6])<<8 | uint64(s[7])
	}
	for i := range len(s) {
		word |= uint64(s[i]) << (56 - 8*i)
	}
	return word
}

// summed is inParts for work that gives a spread.
func summed(from, to int, do func(from, to int) spread) spread {
	var mu sync.Mutex
	whole := noSpread
	inParts(from, to, func(from, to int) {
		part := do(from, to)
		mu.Lock()
		defer mu.Unlock()
		whole.add(part)
	})
	return whole
}

// refine sorts some entries that agree in the keys before number next, and in that one's first depth bytes.
func (o *order) refine(from, to, next, depth int) {
	for divided := false; next < len(o.keys); {
		var s spread
		if k, depth := &o.keys[next], depth; to-from <= partRows {
			s = o.fetch(from, to, k, depth)
		} else {
			s = summed(from, to, func(from, to int) spread { return o.fetch(from, to, k, depth) })
		}
		if next, depth, divided = o.divideBy(from, to, s, next, depth); divided {
			return
		}
	}
	o.tie(from, to)
}

// divideBy finishes refine for entries whose words have been fetched. If those are all equal, it only says what to fetch next.
func (o *order) divideBy(from, to int, s spread, next, depth int) (_, _ int, divided bool) {
	// The lowest bits may be alike in all. If the others do not fit, shift drops some more, for another round.
	alike := bits.TrailingZeros64(s.any ^ s.all)
	shift := alike
	for bits.Len64(s.high>>shift-s.low>>shift) > 63-o.width {
		shift++
	}
	switch {
	case shift > alike && o.keys[next].text != nil:
		depth += (64 - shift) / 8
	case shift > alike:
	case s.longest > depth+8:
		depth += 8
	default:
		next, depth = next+1, 0
	}
	if s.low != s.high {
		o.divide(from, to, s.low, shift, next, depth)
	}
	return next, depth, s.low != s.high
}

// divide sorts some entries by their words, and refines each run that is left.
func (o *order) divide(from, to int, low uint64, shift, next, depth int) {
	if to-from <= partRows {
		o.pack(from, to, low, shift)
		radix.Sort(o.entries[from:to])
		o.refineRuns(from, to, next, depth)
		return
	}
	inParts(from, to, func(from, to int) { o.pack(from, to, low, shift) })
	radix.Sort(o.entries[from:to])
	cuts := []int{from} // between runs
	for at := from + partRows; at < to; at += partRows {
		run := o.entries[at-1] >> o.width
		at += sort.Search(to-at, func(i int) bool { return o.entries[at+i]>>o.width != run })
		cuts = append(cuts, at)
	}
	cuts = append(cuts, to)
	pool.Each(len(cuts)-1, func(i int) { o.refineRuns(cuts[i], cuts[i+1], next, depth) })
}

func (o *order) pack(from, to int, low uint64, shift int) {
	entries, mask := o.entries[from:to], uint64(1)<<o.width-1
	for i, word := range o.words[from:to] {
		entries[i] = (word>>shift-low>>shift)<<o.width | entries[i]&mask
	}
}

func (o *order) refineRuns(from, to, next, depth int) {
	if next == len(o.keys) && o.manner&stable != 0 {
		return
	}
	for from < to {
		end, run := from+1, o.entries[from]>>o.width
		for end < to && o.entries[end]>>o.width == run {
			end++
		}
		if end > from+1 {
			o.refine(from, end, next, depth)
		}
		from = end
	}
}

// tie marks entries whose keys are equal, and notes whether the script could tell them apart.
func (o *order) tie(from, to int) {
	if o.manner&stable != 0 {
		return
	}
	mask := uint64(1)<<o.width - 1
	for i := from + 1; i < to; i++ {
		if !o.told.Load() && !o.alike(int(o.entries[from]&mask), int(o.entries[i]&mask)) {
			o.told.Store(true)
		}
		o.entries[i] |= tied
	}
}

// destinations returns the place to which each row goes.
func (o *order) destinations() []uint64 {
	mask := uint64(1)<<o.width - 1
	inParts(0, len(o.entries), func(from, to int) {
		for i := from; i < to; i++ {
			o.words[o.entries[i]&mask] = uint64(i)
		}
	})
	return o.words
}
