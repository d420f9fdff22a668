package text

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// A Cutset has a bit for each ASCII character of a cutset that has no others.
type Cutset struct{ Low, High uint64 }

// CutsetOf returns the Cutset of some characters, and reports whether they are all ASCII.
func CutsetOf(cutset string) (c Cutset, ok bool) {
	for _, r := range cutset {
		if r >= utf8.RuneSelf {
			return c, false
		}
		c.Low, c.High = c.Low|1<<uint(r), c.High|1<<uint(r-64)
	}
	return c, true
}

// has relies on a shift by 64 or more giving 0.
func (c Cutset) has(b byte) bool { return (c.Low>>b|c.High>>(b-64))&1 != 0 }

// Trim is [strings.Trim], for the cutset that c was made from.
func (c Cutset) Trim(s, cutset string) string { return c.TrimLeft(c.TrimRight(s, cutset), cutset) }

// TrimLeft is [strings.TrimLeft], for the cutset that c was made from.
func (c Cutset) TrimLeft(s, cutset string) string {
	if !imitate.Allowed {
		return strings.TrimLeft(s, cutset)
	}
	for s != "" && c.has(s[0]) {
		s = s[1:]
	}
	return s
}

// TrimRight is [strings.TrimRight], for the cutset that c was made from.
func (c Cutset) TrimRight(s, cutset string) string {
	if !imitate.Allowed {
		return strings.TrimRight(s, cutset)
	}
	for s != "" && c.has(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// lowerPairs has the lower case of each character of two bytes, or 0 if that has another length.
var lowerPairs = sync.OnceValue(func() *[0x800]uint16 {
	pairs := new([0x800]uint16)
	for r := rune(utf8.RuneSelf); r < rune(len(pairs)); r++ {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == 2 {
			pairs[r] = uint16(lower)
		}
	}
	return pairs
})

// lowerWord is [strings.ToLower]. It is faster for a word in the Latin, Greek or Cyrillic alphabet.
func lowerWord(s string) string {
	var lower [32]byte
	if len(s) > len(lower) {
		return strings.ToLower(s)
	}
	var changes byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c < utf8.RuneSelf {
			var shift byte
			if c-'A' < 26 {
				shift = 'a' - 'A'
			}
			lower[i], changes = c+shift, changes|shift
			continue
		}
		if i++; c>>5 != 0b110 || i == len(s) || s[i]>>6 != 0b10 {
			return strings.ToLower(s)
		}
		r := lowerPairs()[uint(c&0x1f)<<6|uint(s[i]&0x3f)]
		if r == 0 { // That includes an encoding which is longer than it need be.
			return strings.ToLower(s)
		}
		lower[i-1], lower[i] = 0xc0|byte(r>>6), 0x80|byte(r)&0x3f
		changes |= lower[i-1] ^ c | (lower[i] ^ s[i])
	}
	if changes == 0 {
		return s
	}
	return string(lower[:len(s)])
}
