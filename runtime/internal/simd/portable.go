package simd

import (
	"encoding/binary"
	"math/bits"
)

// maskPortable tests eight bytes at a time in a general register. Like the
// vector kernels it takes whole blocks, tests b-lo <= span without sign, and
// returns the union of the words that it wrote.
func maskPortable(bitmap []uint64, data []byte, lo, span byte) (seen uint64) {
	const (
		ones   = 0x0101010101010101
		tops   = 0x8080808080808080
		gather = 0x0002040810204081 // moves the top bit of each byte into the top byte
	)
	los, spans := uint64(lo)*ones, uint64(span)*ones
	for i := range bitmap {
		block := (*[Block]byte)(data[i*Block:])
		var word uint64
		for at := 0; at < Block; at += 8 {
			x := binary.LittleEndian.Uint64(block[at:])
			x = ((x | tops) - (los &^ tops)) ^ ((x ^ ^los) & tops)
			low := (spans | tops) - (x &^ tops)
			within := (spans &^ x) | (^(spans ^ x) & low)
			word |= (within & tops) * gather >> 56 << at
		}
		bitmap[i] = word
		seen |= word
	}
	return seen
}

// positionsPortable writes four offsets a turn, whether or not there are that
// many, since a loop that stops at the exact bit is mispredicted in every word.
func positionsPortable(dst []uint16, bitmap []uint64) (n int) {
	for i, word := range bitmap {
		base, at := i*Block, n
		n += bits.OnesCount64(word)
		for ; word != 0; at += 4 {
			out := (*[4]uint16)(dst[at:])
			out[0] = uint16(base + bits.TrailingZeros64(word))
			word &= word - 1
			out[1] = uint16(base + bits.TrailingZeros64(word))
			word &= word - 1
			out[2] = uint16(base + bits.TrailingZeros64(word))
			word &= word - 1
			out[3] = uint16(base + bits.TrailingZeros64(word))
			word &= word - 1
		}
	}
	return n
}
