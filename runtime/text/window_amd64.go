//go:build !purego

package text

// These use SSE2, which every amd64 processor has. They need 0 <= at < len(s).

//go:noescape
func matches(s string, at int, c byte) (found uint64)

//go:noescape
func nonSpaces(s string, at int) (letters, wide uint64)
