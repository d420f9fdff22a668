package text

import "github.com/makeparallel/makeparallel/runtime/internal/word"

// A window is the run of bytes that one bitmap describes, the first in bit 0.
// Bits for bytes past the end of the string are clear.
const window = 64

// mostOpening is the most places that opening gives.
const mostOpening = 16

// portableMatches marks the bytes equal to c in the window at s[at:].
func portableMatches(s string, at int, c byte) (found uint64) {
	s = s[at:min(at+window, len(s))]
	for i := 0; i < len(s); i += 8 {
		found |= word.Gather(word.Equal(word.Head(s[i:]), c)) << (i & 63)
	}
	return found & (1<<len(s) - 1)
}

// portableNonSpaces marks the bytes that are not ASCII in the window at s[at:]
// and, if there are none, those that are not white space.
func portableNonSpaces(s string, at int) (letters, wide uint64) {
	s = s[at:min(at+window, len(s))]
	var spaces uint64
	for i := 0; i < len(s); i += 8 {
		w := word.Head(s[i:])
		spaces |= word.Gather(word.Equal(w, ' ')|between(w, '\t', '\r')&^w) << (i & 63)
		wide |= word.Gather(w&word.Highs) << (i & 63)
	}
	inside := uint64(1)<<len(s) - 1
	return inside &^ spaces, inside & wide
}
