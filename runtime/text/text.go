// Package text cuts rows into cells with the results of package strings, but
// without allocating, and with few branches that depend on the data.
package text

import (
	"math/bits"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/word"
)

// Cut is [strings.Cut].
func Cut(s, sep string) (before, after string, found bool) {
	if !imitate.Allowed || len(sep) != 1 || s == "" || !word.Within(s, 16) {
		return strings.Cut(s, sep)
	}
	first := bits.TrailingZeros64(word.Equal(word.At(s, 0), sep[0]))
	second := bits.TrailingZeros64(word.Equal(word.At(s, 8), sep[0]))
	i := (first + second&-(first>>6)) >> 3
	if i >= len(s) {
		return s, "", false
	}
	if i == 16 {
		rest := strings.IndexByte(s[16:], sep[0])
		if rest < 0 {
			return s, "", false
		}
		i += rest
	}
	return s[:i], s[i+1:], true
}

// TrimSpace is [strings.TrimSpace]. Most cells need no trimming, and take no loop.
func TrimSpace(s string) string {
	if imitate.Allowed && (s == "" || int8(s[0]) > ' ' && int8(s[len(s)-1]) > ' ') {
		return s
	}
	return strings.TrimSpace(s)
}

// ToLower is [strings.ToLower]. Short strings that are lower case already are
// recognised without a loop.
func ToLower(s string) string {
	if !imitate.Allowed {
		return strings.ToLower(s)
	} else if uint(len(s)-1) >= 16 || !word.Within(s, 16) {
		return lowerWord(s)
	}
	first := bits.TrailingZeros64(mayChange(word.At(s, 0)))
	second := bits.TrailingZeros64(mayChange(word.At(s, 8)))
	if (first+second&-(first>>6))>>3 >= len(s) {
		return s
	}
	return lowerWord(s)
}

// mayChange sets the top bit of each byte that is a capital or not ASCII.
func mayChange(w uint64) uint64 {
	return (between(w, 'A', 'Z') | w) & word.Highs
}

// between sets the top bit of each byte whose low seven bits are in [low, high].
func between(w, low, high uint64) uint64 {
	w &^= word.Highs
	return (w + (0x80-low)*word.Ones) &^ (w + (0x7f-high)*word.Ones) & word.Highs
}
