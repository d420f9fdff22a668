package bigmap

import "github.com/makeparallel/makeparallel/runtime/internal/grow"

// A place says where a record starts: the number of its page, from 1, above its offset there.
type place uint64

const (
	offsetBits = 16
	placeBits  = 36
	tagBits    = 64 - placeBits
)

func placeOf(page, offset int) place { return place(page)<<offsetBits | place(offset) }

func (p place) page() int   { return int(p >> offsetBits) }
func (p place) offset() int { return int(p & (1<<offsetBits - 1)) }

// A cell is 0, or a tag above a place. The tag is part of the key's hash, so a miss seldom reads a record, and growing never does.
type cell uint64

func tagOf(hash uint32) uint32 { return hash >> (32 - tagBits) }

func cellOf(tag uint32, at place) cell { return cell(tag)<<placeBits | cell(at) }

func (c cell) tag() uint32  { return uint32(c >> placeBits) }
func (c cell) place() place { return place(c & (1<<placeBits - 1)) }

// An index finds records by hash, with linear probing. It may have any length, and its cells are nearly in the order
// of their tags, so that copying it to a longer one goes through both from start to end.
type index []cell

// scaled returns a number below n that grows with the tag.
func scaled(tag uint32, n int) int { return int(uint64(tag) * uint64(n) >> tagBits) }

func (x index) home(tag uint32) int { return scaled(tag, len(x)) }

// likely returns the first cell that has the tag, or else an empty one.
func (x index) likely(tag uint32) int {
	i := x.home(tag)
	for x[i] != 0 && x[i].tag() != tag {
		i = x.next(i)
	}
	return i
}

func (x index) next(i int) int {
	if i++; i == len(x) {
		return 0
	}
	return i
}

// resized returns an index of n cells that holds those of x.
func (x index) resized(n int) index {
	y := index(grow.Make[cell](n, n))
	for _, c := range x {
		if c == 0 {
			continue
		}
		i := y.home(c.tag())
		for y[i] != 0 {
			i = y.next(i)
		}
		y[i] = c
	}
	return y
}

// remove empties a cell, and moves back those that could not then be found.
func (x index) remove(hole int) {
	distance := func(from, to int) int { return (to - from + len(x)) % len(x) }
	for i := x.next(hole); x[i] != 0; i = x.next(i) {
		if distance(x.home(x[i].tag()), i) >= distance(hole, i) {
			x[hole], hole = x[i], i
		}
	}
	x[hole] = 0
}
