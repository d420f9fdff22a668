package syntax

import (
	"math/bits"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/simd"
)

// window is the most bytes whose bitmaps are made at once, so that they stay in the first-level cache.
const window = 8 << 10

// A Nesting follows the brackets of JSON text from a place between values. On
// text that is not JSON its answers mean nothing, but then no value decodes.
type Nesting struct {
	pos      int
	Depth    int    // negative once the enclosing array has ended
	inString uint64 // all ones or none
	escaped  uint64 // 1 if the next byte follows a backslash
}

// Scan appends the position after each outermost closing bracket in data. Only
// the last of several calls may have a length that is not a whole number of blocks.
func (n *Nesting) Scan(closes []int, data []byte) []int {
	var quotes, slashes, opens, ends, other [window / simd.Block]uint64
	for ; len(data) > 0 && n.Depth >= 0; data = data[min(len(data), window):] {
		part := data[:min(len(data), window)]
		words := simd.Words(len(part))
		either := func(dst *[window / simd.Block]uint64, a, b byte) {
			if simd.Mask(dst[:words], part, a, a); simd.Mask(other[:words], part, b, b) {
				for i := range other[:words] {
					dst[i] |= other[i]
				}
			}
		}
		simd.Mask(quotes[:words], part, '"', '"')
		simd.Mask(slashes[:words], part, '\\', '\\')
		either(&opens, '{', '[')
		either(&ends, '}', ']')
		for i := range quotes[:words] {
			in := simd.PrefixParity(quotes[i]&^n.escapes(slashes[i])) ^ n.inString
			n.inString = uint64(int64(in) >> 63)
			for rest := (opens[i] | ends[i]) &^ in; rest != 0; rest &= rest - 1 {
				at := bits.TrailingZeros64(rest)
				if n.Depth += 2*int(opens[i]>>at&1) - 1; n.Depth == 0 {
					closes = append(closes, n.pos+i*simd.Block+at+1)
				} else if n.Depth < 0 {
					return closes
				}
			}
		}
		n.pos += len(part)
	}
	return closes
}

// escapes returns the bytes of a block that a backslash escapes.
func (n *Nesting) escapes(slashes uint64) uint64 {
	escaped := n.escaped
	n.escaped = 0
	for slashes &^= escaped; slashes != 0; slashes &^= escaped {
		first := slashes & -slashes
		escaped, n.escaped = escaped|first<<1, first>>63
		slashes ^= first
	}
	return escaped
}

// longestSeam bounds the white space and the key in a seam.
const longestSeam = 200

// Seam takes a sample of values that follow one another, which starts between two of them. It returns the text from one's
// closing bracket to the next one's first key, such as },{"id", or "" unless that is found there and nowhere else.
//
// A search for the seam then guesses where a value ends, anywhere in the input, with no pass over what lies before.
func Seam(sample []byte) string {
	closes := new(Nesting).Scan(nil, sample)
	if len(closes) < 2 {
		return ""
	}
	s := string(sample[:closes[len(closes)-1]])
	at := Space(s, closes[0])
	if s[at] == ',' {
		at = Space(s, at+1)
	}
	end, err := at+1, error(nil)
	if Peek(s, at) == '{' {
		end, err = Key(s, Space(s, end))
	} else if Peek(s, at) != '[' {
		return ""
	}
	if err != nil || end-closes[0] > longestSeam {
		return ""
	}
	seam, found := s[closes[0]-1:end], 0
	for _, end := range closes {
		if strings.HasPrefix(s[end-1:], seam) {
			found++
		}
	}
	if found != strings.Count(s, seam) {
		return ""
	}
	return seam
}
