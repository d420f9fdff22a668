//go:build !amd64 || purego

package text

func matches(s string, at int, c byte) uint64 { return portableMatches(s, at, c) }

func nonSpaces(s string, at int) (letters, wide uint64) { return portableNonSpaces(s, at) }

const hasOpening = false

func opening(string, byte, int, *[mostOpening]int) (first, second uint64) { panic("unreachable") }
