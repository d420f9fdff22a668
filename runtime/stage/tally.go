package stage

import (
	"math/bits"
	"unsafe"
)

// An Integer is a type whose sums do not depend on the order of their terms.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// A Tally is the partial of integer sums whose places the rows pick, as in
// counts[i]++. It touches no place until Apply. Its zero value is empty, and
// needs a call of Expect.
type Tally[T Integer] struct {
	terms []addend[T]
	// hints say, by the low bits of an address, where in terms it may be. Each is
	// tested, so stale ones do no harm; an address may just come twice.
	hints []int
}

type addend[T Integer] struct {
	place *T
	sum   T
}

const maxHints = 1 << 13

// Expect readies the tally for so many rows. A chunk with many declined rows has
// many short tallies, which must not each take a large table.
func (t *Tally[T]) Expect(rows int) {
	if size := min(1<<bits.Len(uint(rows)), maxHints); size > len(t.hints) {
		t.hints = make([]int, size)
	}
}

// Add notes that *place is to grow by n. It is small enough to be inlined.
func (t *Tally[T]) Add(place *T, n T) {
	hint := &t.hints[int(uintptr(unsafe.Pointer(place))/unsafe.Sizeof(n))&(len(t.hints)-1)]
	if *hint >= len(t.terms) || t.terms[*hint].place != place {
		*hint, t.terms = len(t.terms), append(t.terms, addend[T]{place: place})
	}
	t.terms[*hint].sum += n
}

// Sub notes that *place is to shrink by n.
func (t *Tally[T]) Sub(place *T, n T) { t.Add(place, -n) }

// Apply adds the sums to their places.
func (t *Tally[T]) Apply() {
	for _, term := range t.terms {
		*term.place += term.sum
	}
}

// Emptied returns an empty tally that takes over the storage of t.
func (t *Tally[T]) Emptied() Tally[T] { return Tally[T]{t.terms[:0], t.hints} }
