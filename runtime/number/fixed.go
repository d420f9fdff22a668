package number

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// FormatFloat is [strconv.FormatFloat].
func FormatFloat(x float64, format byte, places, bitSize int) string {
	var room fixedRoom
	if text := room.fixed(x, format, places, bitSize); text != nil {
		return string(text)
	}
	return strconv.FormatFloat(x, format, places, bitSize)
}

// AppendFloat is [strconv.AppendFloat]. If b must grow, the library does that, so that its capacity is the same.
func AppendFloat(b []byte, x float64, format byte, places, bitSize int) []byte {
	var room fixedRoom
	if text := room.fixed(x, format, places, bitSize); text != nil && len(text) <= cap(b)-len(b) {
		return append(b, text...)
	}
	return strconv.AppendFloat(b, x, format, places, bitSize)
}

// A fixedRoom holds a sign, a point and the digits of a uint64.
type fixedRoom [24]byte

// fixed spells x with a given number of places and no exponent, or returns nil.
//
// A float is m/2ˢ for a 53-bit m. So x·10ᵖ is m·10ᵖ/2ˢ, whose numerator fits 128 bits: the bits that are shifted out
// say exactly whether it is below, at or above a half.
func (room *fixedRoom) fixed(x float64, format byte, places, bitSize int) []byte {
	if bitSize == 32 {
		x = float64(float32(x))
	}
	raw := math.Float64bits(x)
	shift := 1075 - int(raw>>52&0x7ff)
	if !imitate.Allowed || format != 'f' || uint(places) > maxDigits || bitSize != 64 && bitSize != 32 || shift < 1 {
		return nil
	}
	high, low := bits.Mul64(raw&(1<<52-1)|1<<52, powers[places])
	var n, rest uint64 // The first bit of rest is worth a half, and it has others set if any that were dropped are.
	switch {
	case shift < 64:
		if high>>(shift-1) != 0 {
			return nil
		}
		n, rest = high<<(64-shift)|low>>shift, low<<(64-shift)
	case shift == 64:
		n, rest = high, low
	case shift < 128:
		n, rest = high>>(shift-64), high<<(128-shift)|one(low != 0)
	} // Anything smaller, zero and subnormals among it, rounds to 0.
	n += one(rest|n&1 > 1<<63)

	i := len(room)
	for range places {
		i--
		room[i], n = '0'+byte(n%10), n/10
	}
	if places > 0 {
		i--
		room[i] = '.'
	}
	for ; n >= 10; n /= 10 {
		i--
		room[i] = '0' + byte(n%10)
	}
	i--
	room[i], room[i-1] = '0'+byte(n), '-'
	return room[i-int(raw>>63):]
}
