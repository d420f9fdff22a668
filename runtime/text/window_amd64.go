//go:build !purego

package text

import "github.com/makeparallel/makeparallel/runtime/internal/simd"

// These use SSE2, which every amd64 processor has. They need 0 <= at < len(s).

//go:noescape
func matches(s string, at int, c byte) (found uint64)

//go:noescape
func nonSpaces(s string, at int) (letters, wide uint64)

var hasOpening, _ = simd.Vectors()

// opening is matches for the first two windows of s, which must lie on one page. It also stores the places of the first
// window's matches, up to need at least; any further entries are arbitrary. It takes no branch that depends on s.
//
//go:noescape
func opening(s string, c byte, need int, places *[mostOpening]int) (first, second uint64)
