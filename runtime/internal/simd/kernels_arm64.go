package simd

// Every arm64 processor has NEON, so there is nothing to choose.

//go:noescape
func mask(bitmap []uint64, data []byte, lo, span byte) uint64

func positions(dst []uint16, bitmap []uint64) int { return positionsPortable(dst, bitmap) }
