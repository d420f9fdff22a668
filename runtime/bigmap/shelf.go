package bigmap

import (
	"runtime"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
)

// A shelf is a list of pieces of bytes in scratch space. They are written in order and in bulk, and each can be read alone.
// The space is freed when the shelf is garbage.
type shelf struct {
	extents []scratch.Extent
	pieces  []piece
	size    int
}

type piece struct{ extent, end, sum uint32 }

const (
	pieceSize = 12
	shelfRun  = 256 << 10 // bytes that are written at once
)

// newShelf returns a shelf of n pieces, each of which is what fill appends.
func newShelf(n int, fill func(i int, data []byte) []byte) *shelf {
	s := &shelf{pieces: make([]piece, n)}
	var data []byte
	for i := range n {
		start := len(data)
		data = fill(i, data)
		s.pieces[i] = piece{uint32(len(s.extents)), uint32(len(data)), scratch.Checksum(data[start:])}
		if len(data) >= shelfRun || i == n-1 {
			s.extents, s.size, data = append(s.extents, scratch.Write(data)), s.size+len(data), data[:0]
		}
	}
	runtime.AddCleanup(s, func(extents []scratch.Extent) {
		for _, e := range extents {
			e.Free()
		}
	}, s.extents)
	return s
}

// start returns where a piece begins in its extent.
func (s *shelf) start(i int) uint32 {
	if i > 0 && s.pieces[i-1].extent == s.pieces[i].extent {
		return s.pieces[i-1].end
	}
	return 0
}

// read appends the pieces from first up to end.
func (s *shelf) read(data []byte, first, end int) []byte {
	for first < end {
		in, start, next := s.pieces[first].extent, s.start(first), first+1
		for next < end && s.pieces[next].extent == in {
			next++
		}
		e, run := s.extents[in], s.pieces[first:next]
		e.Offset, e.Size = e.Offset+int64(start), int64(run[len(run)-1].end-start)
		data = slices.Grow(data, int(e.Size))
		e.Read(data[len(data):], func(got []byte) bool {
			at := start
			for _, p := range run {
				if scratch.Checksum(got[at-start:p.end-start]) != p.sum {
					return false
				}
				at = p.end
			}
			return true
		})
		data, first = data[:len(data)+int(e.Size)], next
	}
	runtime.KeepAlive(s)
	return data
}
