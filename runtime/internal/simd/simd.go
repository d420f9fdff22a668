// Package simd finds bytes of interest many at a time.
//
// It has two steps, so that a caller can combine bitmaps between them: [Mask]
// turns bytes into a bitmap, and [Positions] turns a bitmap into offsets.
// Neither branches on single bytes, which is where a plain scanner loses its
// time. Both are meant for windows of a few kilobytes, which stay in the
// first-level cache from one pass to the next.
package simd

const (
	// Block is the number of bytes that one word of a bitmap covers.
	Block = 64
	// MaxWindow is the most bytes whose offsets Positions can report.
	MaxWindow = 1 << 16
)

// Words returns the length of the bitmap for n bytes.
func Words(n int) int { return (n + Block - 1) / Block }

// Mask sets bit i%64 of bitmap[i/64] if lo <= data[i] <= hi, and clears every
// other bit of the first Words(len(data)) words. It reports whether it set any.
func Mask(bitmap []uint64, data []byte, lo, hi byte) bool {
	whole := len(data) / Block
	var seen uint64
	if whole > 0 {
		seen = mask(bitmap[:whole], data, lo, hi-lo)
	}
	if tail := data[whole*Block:]; len(tail) > 0 {
		var block [Block]byte
		copy(block[:], tail)
		mask(bitmap[whole:whole+1], block[:], lo, hi-lo)
		bitmap[whole] &= 1<<len(tail) - 1
		seen |= bitmap[whole]
	}
	return seen != 0
}

// Positions writes the offset of each set bit to dst, in order, and returns how
// many there are. It may overwrite any of the first Block*len(bitmap) elements
// of dst, and panics if there are not that many.
func Positions(dst []uint16, bitmap []uint64) int {
	if len(bitmap) == 0 {
		return 0
	}
	if len(bitmap) > MaxWindow/Block || len(dst) < Block*len(bitmap) {
		panic("simd: window too large for its positions")
	}
	return positions(dst, bitmap)
}

// PrefixParity sets each bit that has an odd number of set bits at or below it. Of quotes, that gives what lies inside.
func PrefixParity(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
