//go:build !amd64 && !arm64

package simd

func mask(bitmap []uint64, data []byte, lo, span byte) uint64 {
	return maskPortable(bitmap, data, lo, span)
}

func positions(dst []uint16, bitmap []uint64) int { return positionsPortable(dst, bitmap) }
