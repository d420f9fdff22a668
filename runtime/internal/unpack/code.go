package unpack

import "math/bits"

const (
	longestCode = 15
	tableBits   = 11
	tableMask   = 1<<tableBits - 1
	mostSymbols = 288
)

// An entry says what a symbol means and how many bits it takes:
//
//	bits 0-7    the length of its code and extra bits together
//	bits 8-11   the length of its code
//	bits 12-15  its kind; none if it is a length or a distance
//	bits 16-31  its value, to which the extra bits are added
type entry uint32

const (
	literal entry = 1 << (12 + iota)
	endOfBlock
	longCode // not in the table; also a code that is not in use
	invalid
)

func (e entry) width() uint { return uint(e & 63) }

// value returns the value of the symbol whose bits come next.
func (e entry) value(next uint64) int {
	return int(e>>16) + int(next&(1<<e.width()-1)>>(e>>8&15))
}

// The meanings of the symbols of RFC 1951's three alphabets, without their codes.
var literalSymbols, distanceSymbols, lengthSymbols = alphabets()

func alphabets() (literals, distances, lengths [mostSymbols]entry) {
	for s := range entry(mostSymbols) {
		literals[s], distances[s], lengths[s] = literal|s<<16, invalid, s<<16
	}
	literals[256], literals[285], literals[286], literals[287] = endOfBlock, 258<<16, invalid, invalid
	for s, base := 0, entry(3); s < 28; s++ {
		extra := entry(max(s/4-1, 0))
		literals[257+s], base = base<<16|extra, base+1<<extra
	}
	for s, base := 0, entry(1); s < 30; s++ {
		extra := entry(max(s/2-1, 0))
		distances[s], base = base<<16|extra, base+1<<extra
	}
	return literals, distances, lengths
}

// A code is a canonical Huffman code. Short codes are found in a table, and
// the rare long ones by counting.
type code struct {
	table  [1 << tableBits]entry
	counts [longestCode + 1]int
	sorted [mostSymbols]entry // in the order of their codes
}

// build reports whether lengths make a code that compress/flate accepts: a
// complete one, an empty one, or a single bit.
func (c *code) build(lengths []uint8, meanings *[mostSymbols]entry) bool {
	clear(c.counts[:])
	for _, n := range lengths {
		c.counts[n]++
	}
	var places [longestCode + 1]int
	used, free := 0, 1
	for n := 1; n <= longestCode; n++ {
		places[n], used, free = used, used+c.counts[n], 2*free-c.counts[n]
	}
	if free != 0 && used != 0 && (used != 1 || c.counts[1] != 1) {
		return false
	}
	for s, n := range lengths {
		if n > 0 {
			c.sorted[places[n]] = meanings[s] + entry(n)<<8 + entry(n)
			places[n]++
		}
	}
	// Codes are stored backwards, so the table for n bits is two copies of the
	// table for one fewer, and then the codes of that length.
	c.table[0] = longCode
	next, sorted := uint16(0), c.sorted[:]
	for n := 1; n <= tableBits; n++ {
		copy(c.table[1<<(n-1):], c.table[:1<<(n-1)])
		for _, e := range sorted[:c.counts[n]] {
			c.table[bits.Reverse16(next)>>(16-n)] = e
			next++
		}
		next, sorted = 2*next, sorted[c.counts[n]:]
	}
	return true
}

// find returns the entry of the symbol whose bits come next.
func (c *code) find(next uint64) entry {
	if e := c.table[next&tableMask]; e != longCode {
		return e
	}
	rank, place := 0, 0
	for _, count := range c.counts[1:] {
		if rank = 2*rank + int(next&1); rank < count {
			return c.sorted[place+rank]
		}
		rank, place, next = rank-count, place+count, next>>1
	}
	return invalid
}
