package number

import (
	"math"
	"math/bits"
)

// Sums holds some sums of floats without rounding, so that neither the order of
// the terms nor their division among workers changes a total. The zero value
// has every sum empty.
type Sums struct{ sums []exact }

// An exact is a sum in fixed point: digit i counts units of 2^(32i-1074). A
// digit has room for a billion terms before it must carry.
type exact struct {
	digits  [68]int64
	terms   int     // since the last carry, and at least 1 after it
	special float64 // the sum of the terms that are not finite
}

const (
	digitBits = 32
	digitMask = 1<<digitBits - 1
	maxTerms  = 1 << 29
)

func (s *Sums) at(i int) *exact {
	if i >= len(s.sums) {
		s.sums = append(s.sums, make([]exact, i+1-len(s.sums))...)
	}
	return &s.sums[i]
}

// Add adds x to sum number i, which must not be negative.
func (s *Sums) Add(i int, x float64) { s.at(i).add(x) }

func (e *exact) add(x float64) {
	if e.terms++; e.terms > maxTerms {
		e.carry()
	}
	b := math.Float64bits(x)
	exponent, mantissa := uint(b>>52)&0x7ff, b&(1<<52-1)
	if exponent == 0x7ff {
		e.special += x
		return
	}
	if exponent > 0 {
		exponent, mantissa = exponent-1, mantissa|1<<52
	}
	sign, shift := int64(b)>>63|1, exponent%digitBits
	upper := mantissa >> (digitBits - shift)
	d := (*[3]int64)(e.digits[exponent/digitBits:])
	d[0] += sign * int64(mantissa<<shift&digitMask)
	d[1] += sign * int64(upper&digitMask)
	d[2] += sign * int64(upper>>digitBits)
}

// carry leaves every digit but the last, which has the sign, within 32 bits.
func (e *exact) carry() {
	for i := range len(e.digits) - 1 {
		e.digits[i+1] += e.digits[i] >> digitBits
		e.digits[i] &= digitMask
	}
	e.terms = 1
}

// Merge adds each of the other's sums to the one with its number.
func (s *Sums) Merge(other *Sums) {
	for i := range other.sums {
		from, to := &other.sums[i], s.at(i)
		for j, d := range &from.digits {
			to.digits[j] += d
		}
		to.special += from.special
		if to.terms += from.terms; to.terms > maxTerms {
			to.carry()
		}
	}
}

// Emptied returns a Sums that is empty and takes over the storage of s.
func (s *Sums) Emptied() Sums { return Sums{s.sums[:0]} }

// Used reports whether any term has been added.
func (s *Sums) Used() bool { return len(s.sums) > 0 }

// Plus returns x plus the first sum, rounded once.
func (s *Sums) Plus(x float64) float64 { return s.at(0).plus(x) }

// AddTo adds each sum to the total that has its number, rounding once.
func (s *Sums) AddTo(totals []float64) {
	for i := range s.sums {
		totals[i] = s.sums[i].plus(totals[i])
	}
}

func (e exact) plus(x float64) float64 {
	if e.terms == 0 {
		return x
	}
	e.add(x)
	return e.round()
}

// round returns the nearest float, and leaves e spoilt.
func (e *exact) round() float64 {
	if math.IsNaN(e.special) {
		return math.NaN() // whatever the order of the terms made of its sign
	} else if e.special != 0 {
		return e.special
	}
	sign := 1.0
	if e.carry(); e.digits[len(e.digits)-1] < 0 {
		for i := range e.digits {
			e.digits[i] = -e.digits[i]
		}
		e.carry()
		sign = -1
	}
	top := len(e.digits) - 1
	for top > 2 && e.digits[top] == 0 {
		top--
	}
	// The leading 64 bits round as the whole does, once the last says whether any follow.
	high, low := uint64(e.digits[top]), uint64(e.digits[top-1])<<digitBits|uint64(e.digits[top-2])
	extra := bits.Len64(high)
	leading, rest := high<<(64-extra)|low>>extra, low<<(64-extra)
	for _, d := range e.digits[:top-2] {
		rest |= uint64(d)
	}
	return sign * math.Ldexp(float64(leading|min(rest, 1)), (top-2)*digitBits+extra-1074)
}
