package stage

import "unsafe"

// An Integer is a type whose sums do not depend on the order of their terms.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// A Tally is the partial of integer sums whose places the rows pick, as in
// counts[i]++. It touches no place until Apply. The zero value is empty.
type Tally[T Integer] struct {
	terms []addend[T]
	// index says, by the low bits of an address, where in terms it may be. Each
	// hint is tested, so stale ones do no harm; an address may just come twice.
	index *[tallyHints]uint32
}

type addend[T Integer] struct {
	place *T
	sum   T
}

const (
	tallyHints = 1 << 12
	// fewTerms are not worth an index. A chunk with many declined rows has many short tallies.
	fewTerms = 64
)

// Add notes that *place is to grow by n.
func (t *Tally[T]) Add(place *T, n T) {
	if t.index != nil {
		// Folding spreads the fields of an array of structs, whose addresses have a stride.
		at := uintptr(unsafe.Pointer(place)) / unsafe.Sizeof(n)
		hint := &t.index[(at^at/tallyHints)%tallyHints]
		if i := int(*hint); i < len(t.terms) && t.terms[i].place == place {
			t.terms[i].sum += n
			return
		}
		*hint = uint32(len(t.terms))
	} else if len(t.terms) == fewTerms {
		t.index = new([tallyHints]uint32)
	}
	t.terms = append(t.terms, addend[T]{place, n})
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
func (t *Tally[T]) Emptied() Tally[T] { return Tally[T]{t.terms[:0], t.index} }
