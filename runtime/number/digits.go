// Package number parses and sorts numbers with the results of packages strconv
// and slices, bit for bit and errors included.
//
// Plain decimals are converted eight bytes at a time, with no branch that
// depends on their length, sign or decimal point. Everything else is handed to
// the standard library.
package number

import (
	"math/bits"

	"github.com/makeparallel/makeparallel/runtime/internal/word"
)

// maxDigits is how many decimal digits always fit a uint64.
const maxDigits = 19

var powers = [maxDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10,
	1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// align takes a word that starts with n characters, 1 to 8, and returns their
// digit values padded on the left with zeros. A leading minus sign becomes one
// more zero, and sets minus to 1.
func align(w uint64, n int) (digits, minus uint64) {
	minus = one(byte(w) == '-')
	return (w ^ '0'*word.Ones ^ minus*('-'^'0')) << (uint(-n) * 8 & 63), minus
}

// others sets the top bit of the first byte of digits that is above 9. Later
// bytes are marked exactly too, unless an earlier one is not ASCII.
func others(digits uint64) uint64 {
	return (digits + 0x76*word.Ones | digits) & word.Highs
}

// value returns the number that eight digit values spell.
func value(digits uint64) uint64 {
	digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return digits * (10000<<32 + 1) >> 32
}

// extend appends the digits at the start of s to m, and says how many there
// were. The result means nothing once m has more than maxDigits digits.
func extend(m uint64, s string) (uint64, int) {
	total := 0
	for total < len(s) {
		rest := s[total:]
		var digits uint64
		if word.Within(rest, 8) {
			digits = word.At(rest, 0)
		} else {
			digits = word.Copy(rest)
		}
		digits ^= '0' * word.Ones
		n := min(bits.TrailingZeros64(others(digits))/8, len(rest))
		m = m*powers[n] + value(digits<<(64-8*uint(n)))
		total += n
		if n < 8 {
			break
		}
	}
	return m, total
}

func one(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Digits returns the number that the first n bytes of w spell. They are digits, and at most eight.
func Digits(w uint64, n int) uint64 { return value((w ^ '0'*word.Ones) << (64 - 8*uint(n))) }
