package number

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/word"
)

// divisors are powers of ten that a float64 holds exactly. The quotient of two
// exact values is correctly rounded, which is what strconv promises.
var divisors = [maxDigits + 1]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10,
	1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// shortDivisors are indexed by the sign and by the point's place among eight bytes, which is 0 if there is none.
var shortDivisors = [2][16]float64{
	{1, 1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1},
	{-1, -1e7, -1e6, -1e5, -1e4, -1e3, -1e2, -1e1, -1},
}

// ParseFloat is [strconv.ParseFloat].
func ParseFloat(s string, bitSize int) (float64, error) {
	if !imitate.Allowed {
		return strconv.ParseFloat(s, bitSize)
	}
	if uint(len(s)-1) < 8 && word.Within(s, 8) && bitSize == 64 {
		digits, minus := align(word.At(s, 0), len(s))
		marks := others(digits)
		point, points := marks>>7, one(marks != 0)
		digits ^= point * ('.' ^ '0')
		if marks&(marks-1)|digits&(point*0xff) == 0 && uint64(len(s)) > minus+points {
			digits += digits & (point - points) * 0xff // Moves the whole part over the point.
			place := point * 0x0102030405060708 >> 56  // Some processors take longer to count trailing zeros.
			return float64(int64(value(digits))) / shortDivisors[minus][place&15], nil
		}
	}
	return longFloat(s, bitSize)
}

func signed(x float64, minus uint64) float64 {
	return math.Float64frombits(math.Float64bits(x) | minus<<63)
}

// longFloat converts decimals of up to maxDigits digits with no exponent, and
// leaves the rest to strconv.
func longFloat(s string, bitSize int) (float64, error) {
	if uint(len(s)-1) >= maxDigits+3 {
		return strconv.ParseFloat(s, bitSize)
	}
	minus := one(s[0] == '-')
	rest := s[minus:]
	m, whole := extend(0, rest)
	rest = rest[whole:]
	if m == 0 && whole == 1 && len(rest) > 1 {
		whole = 0 // The zero of "0.5" takes no room.
	}
	places := 0
	if rest != "" && rest[0] == '.' {
		m, places = extend(m, rest[1:])
		rest = rest[1+places:]
	}
	switch {
	case rest != "" || uint(whole+places-1) >= maxDigits:
	case bitSize == 64 && m < 1<<53:
		return signed(float64(int64(m))/divisors[places], minus), nil
	case bitSize == 64:
		return signed(quotient(m, powers[places]), minus), nil
	case bitSize == 32 && m < 1<<24 && places <= 10:
		return signed(float64(float32(m)/float32(divisors[places])), minus), nil
	}
	return strconv.ParseFloat(s, bitSize)
}

// quotient returns m/d, correctly rounded. Neither is zero.
func quotient(m, d uint64) float64 {
	mShift, dShift := bits.LeadingZeros64(m), bits.LeadingZeros64(d)
	m, d = m<<mShift, d<<dShift
	// q has 62 or 63 bits, so its last one can stand for the whole remainder.
	q, r := bits.Div64(m>>2, m<<62, d)
	scale := math.Float64frombits(uint64(1023-62+dShift-mShift) << 52)
	return float64(int64(q|one(r != 0))) * scale
}
