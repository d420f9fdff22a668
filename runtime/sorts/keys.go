package sorts

import (
	"errors"
	"math"
	"time"
	"unsafe"
)

// A Manner says how a key, or a whole sort, is to be treated. Manners are combined with |.
type Manner uint8

const (
	Up   Manner = 0
	Down Manner = 1 << iota
	// Kept says that the key is costly, so each row's is computed once and kept.
	Kept
	// Subtracted says that the comparator takes the keys' difference, which is an order only if that cannot overflow.
	Subtracted

	stable
	identical        // the script's sort is unstable, but its ties cannot be told apart
	unstable  Manner = 0
)

const signBit = 1 << 63

// errNoOrder is the panic by which a key gives the sort back to the library.
var errNoOrder = errors.New("the keys do not give the comparator's order")

// A key is one of two functions of a row's position. Numbers are ordered as unsigned.
type key struct {
	manner Manner
	number func(i int) uint64
	text   func(i int) string
}

// Keys is told the keys of a sort, the most significant first.
type Keys[E any] struct {
	rows  []E
	keys  []key
	alike func(a, b *E) bool
	first int // rows that the script may look at; 0 for all
}

// Over says which slice a comparator of indices looks into. That must be the one that is sorted.
func (by *Keys[E]) Over(x []E) {
	if len(x) < len(by.rows) || &x[0] != &by.rows[0] {
		panic(errNoOrder)
	}
}

// Beside says that a key reads x. That must not be what is sorted.
func (by *Keys[E]) Beside(x []E) {
	span := func(x []E) (from, to uintptr) {
		from = uintptr(unsafe.Pointer(unsafe.SliceData(x)))
		return from, from + uintptr(len(x))*unsafe.Sizeof(x[0])
	}
	from, to := span(x)
	if first, end := span(by.rows); from < end && first < to {
		panic(errNoOrder)
	}
}

// Alike gives a test that two rows cannot be told apart. Rows with the same bytes need none.
func (by *Keys[E]) Alike(test func(a, b *E) bool) { by.alike = test }

func (by *Keys[E]) add(m Manner, number func(i int) uint64) {
	by.keys = append(by.keys, key{manner: m, number: number})
}

// Uint adds a key.
func (by *Keys[E]) Uint(m Manner, of func(*E) uint64) {
	rows := by.rows
	by.add(m, func(i int) uint64 { return of(&rows[i]) })
}

// Int adds a key.
func (by *Keys[E]) Int(m Manner, of func(*E) int64) {
	rows := by.rows
	by.add(m, func(i int) uint64 {
		n := of(&rows[i])
		if m&Subtracted != 0 && (n > math.MaxInt/2 || n < -math.MaxInt/2) {
			panic(errNoOrder)
		}
		return uint64(n) ^ signBit
	})
}

// Bool adds a key in which false comes first.
func (by *Keys[E]) Bool(m Manner, of func(*E) bool) {
	rows := by.rows
	by.add(m, func(i int) uint64 {
		if of(&rows[i]) {
			return 1
		}
		return 0
	})
}

// Float adds a key.
func (by *Keys[E]) Float(m Manner, of func(*E) float64) {
	rows := by.rows
	by.add(m, func(i int) uint64 {
		x := of(&rows[i])
		if math.IsNaN(x) {
			panic(errNoOrder)
		} else if x == 0 { // of either sign
			return signBit
		}
		bits := math.Float64bits(x)
		return bits ^ (uint64(int64(bits)>>63) | signBit)
	})
}

// Time adds a key.
func (by *Keys[E]) Time(m Manner, of func(*E) time.Time) {
	rows, yearOne := by.rows, time.Time{}.Unix()
	by.add(m, func(i int) uint64 {
		t := of(&rows[i])
		if t != t.Round(0) { // It would be compared by its reading of the monotonic clock.
			panic(errNoOrder)
		}
		return uint64(t.Unix()-yearOne) ^ signBit // Times count from there, and Unix may have wrapped round.
	})
	by.add(m, func(i int) uint64 { return uint64(of(&rows[i]).Nanosecond()) })
}

// String adds a key.
func (by *Keys[E]) String(m Manner, of func(*E) string) {
	rows := by.rows
	by.keys = append(by.keys, key{manner: m, text: func(i int) string { return of(&rows[i]) }})
}

// First returns the first of a call's two results.
func First[A, B any](a A, _ B) A { return a }
