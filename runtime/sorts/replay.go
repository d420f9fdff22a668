package sorts

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
)

// Packages sort and slices both use pattern-defeating quicksort (Peters, 2021), and the order in which that leaves ties
// depends on its every move. A replay makes the same moves on the rows' ranks, but is free in how it gets to them: it finds
// what to exchange without branching, takes the two sides of a pivot at once, and skips any range that has no ties.
type replay struct {
	cards  []uint64 // a row's rank above its first position, in the place that the library has the row by now
	sorted []uint64 // the entries of the order, whose marks say which places will hold ties
	gaveUp atomic.Bool
}

const rankShift = 32

// floor returns the least card of the same rank. Any card below that precedes this one.
func floor(card uint64) uint64 { return card >> rankShift << rankShift }

// replay puts ties in the library's order.
func (o *order) replay() {
	deal := func() {
		mask, rank := uint64(1)<<o.width-1, uint64(0)
		for _, entry := range o.entries {
			rank += ^entry >> 63
			o.words[entry&mask] = rank<<rankShift | entry&mask
		}
	}
	deal()
	r := &replay{cards: o.words, sorted: o.entries}
	if r.sort(span{to: len(o.words), chances: bits.Len(uint(len(o.words)))}); r.gaveUp.Load() {
		deal()
		slices.SortFunc(o.words, func(a, b uint64) int { return int(a>>rankShift) - int(b>>rankShift) })
	}
	o.entries, o.words = o.words, o.entries
}

// A span is a range that holds the rows which will end up in it, with what the library remembers of how it came about.
type span struct {
	from, to int
	chances  int  // for lopsided cuts; with none left, the library turns to heapsort
	lopsided bool // the last cut was
	moved    bool // the last cut had to exchange rows
}

func (r *replay) sort(s span) {
	const shortest = 13 // Fewer are sorted by insertion, which is stable.
	for {
		cards := r.cards[s.from:s.to]
		switch {
		case len(cards) < shortest:
			for i := 1; i < len(cards); i++ {
				sink(cards[:i+1])
			}
			return
		case !slices.ContainsFunc(r.sorted[s.from:min(s.to+1, len(r.sorted))], func(entry uint64) bool { return entry&tied != 0 }):
			// None is tied, even with a neighbour. They need no ranks any more: what a span looks back at is a pivot, or one of its equals.
			copy(cards, r.sorted[s.from:s.to])
			return
		case s.chances == 0:
			r.gaveUp.Store(true)
			return
		case s.lopsided:
			scramble(cards)
			s.chances--
		}
		pivot, rising := pivotOf(cards)
		if rising && !s.lopsided && !s.moved && mend(cards) {
			return
		}
		cards[0], cards[pivot] = cards[pivot], cards[0]
		if s.from > 0 && r.cards[s.from-1] >= floor(cards[0]) { // The pivot is the least, so its equals are now in place.
			equals, _ := separate(cards[1:], floor(cards[0])+1<<rankShift)
			s.from += 1 + equals
			continue
		}
		below, moved := separate(cards[1:], floor(cards[0]))
		cards[0], cards[below] = cards[below], cards[0]

		// The shorter side starts afresh, and the longer one inherits the history.
		short := span{from: s.from, to: s.from + below, chances: s.chances}
		long := span{from: short.to + 1, to: s.to, chances: s.chances}
		weight := below
		if below >= len(cards)-below {
			short, long, weight = long, short, len(cards)-below
		}
		if long.lopsided, long.moved = weight < len(cards)/8, moved; weight > partRows {
			sides := [2]span{long, short}
			pool.Each(2, func(i int) { r.sort(sides[i]) })
			return
		}
		r.sort(short)
		s = long
	}
}

// sink moves the last card down past all that it precedes.
func sink(cards []uint64) {
	i := len(cards) - 1
	card := cards[i]
	for ; i > 0 && card < floor(cards[i-1]); i-- {
		cards[i] = cards[i-1]
	}
	cards[i] = card
}

// pivotOf returns the place of the median of three cards, or of three such medians. It reports whether the samples rose
// throughout. If there were nine and they fell throughout, it reverses the cards, so that they do.
func pivotOf(cards []uint64) (pivot int, rising bool) {
	falls := 0
	median := func(places [3]int) int {
		for _, i := range [...]int{0, 1, 0} {
			if cards[places[i+1]] < floor(cards[places[i]]) {
				places[i], places[i+1] = places[i+1], places[i]
				falls++
			}
		}
		return places[1]
	}
	quarter := len(cards) / 4
	samples := [3]int{quarter, 2 * quarter, 3 * quarter}
	if len(cards) >= longSpan {
		for i, at := range samples {
			samples[i] = median([3]int{at - 1, at, at + 1})
		}
	}
	if pivot = median(samples); falls == 12 {
		slices.Reverse(cards)
		return len(cards) - 1 - pivot, true
	}
	return pivot, falls == 0
}

// longSpan is the length from which the library takes nine samples, and mends what is nearly in order.
const longSpan = 50

// mend puts up to five falls right, and reports whether it has seen that the cards are in order.
func mend(cards []uint64) bool {
	at := 1
	for range 5 {
		for at < len(cards) && cards[at] >= floor(cards[at-1]) {
			at++
		}
		if at == len(cards) || len(cards) < longSpan {
			return at == len(cards)
		}
		cards[at-1], cards[at] = cards[at], cards[at-1]
		sink(cards[:at])
		for i := at + 1; i < len(cards) && cards[i] < floor(cards[i-1]); i++ {
			cards[i-1], cards[i] = cards[i], cards[i-1]
		}
	}
	return false
}

// scramble exchanges the three cards around the middle sample with others, chosen by a generator that the length seeds.
func scramble(cards []uint64) {
	n := uint64(len(cards))
	state, middle := n, n/4*2
	for _, at := range [...]uint64{middle - 1, middle, middle + 1} {
		state ^= state << 13
		state ^= state >> 7
		state ^= state << 17
		other := state & (1<<bits.Len64(n) - 1) % n
		cards[at], cards[other] = cards[other], cards[at]
	}
}

// separate moves the cards that are below a bound to the front, counts them, and reports whether any had to move.
// As in Hoare's scheme, the kth stray from the left changes places with the kth from the right.
func separate(cards []uint64, bound uint64) (below int, moved bool) {
	for _, card := range cards {
		below += int((card - bound) >> 63)
	}
	// Knowing where the cut falls, each side can list its strays a batch at a time.
	const batch = 64
	var lefts, rights [batch]int32
	var left, right []int32
	for i, j := 0, len(cards); ; {
		for len(left) == 0 {
			if i == below {
				return below, moved
			}
			n := 0
			for end := min(i+batch, below); i < end; i++ {
				lefts[n%batch] = int32(i)
				n += int(^(cards[i] - bound) >> 63)
			}
			left = lefts[:n]
		}
		for len(right) == 0 {
			n := 0
			for end := max(j-batch, below); j > end; j-- {
				rights[n%batch] = int32(j - 1)
				n += int((cards[j-1] - bound) >> 63)
			}
			right = rights[:n]
		}
		n := min(len(left), len(right))
		for k, at := range left[:n] {
			cards[at], cards[right[k]] = cards[right[k]], cards[at]
		}
		left, right, moved = left[n:], right[n:], true
	}
}
