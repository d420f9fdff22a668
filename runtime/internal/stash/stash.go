// Package stash takes bytes that will not change, and keeps them in memory or, past the budget, in scratch space. They are read
// back in the pieces that were named when they were stored. On a cluster, a piece may lie on another rank.
package stash

import (
	"runtime"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A Stash is some bytes that never change, in memory or spilled.
type Stash struct{ *contents }

// contents are apart from their stash, so that they can be given back when that becomes garbage.
type contents struct {
	mu      sync.RWMutex // A worker may still be reading for a loop that the script has left.
	data    []byte
	extent  scratch.Extent
	spilled bool
	far     ranks.Ref // unless it is zero, another rank has the bytes
}

// A Piece is a part of a stash that is read as a whole.
type Piece struct {
	Stash      *Stash
	From, Size int
	Count      int    // of the rows in it, for those who keep one
	sum        uint32 // if it is spilled
}

// Keep stores a copy of data, and completes the pieces that lie in it.
func Keep(data []byte, pieces []Piece) {
	s := keep(data)
	for i := range pieces {
		p := &pieces[i]
		if p.Stash = s; s.spilled {
			p.sum = scratch.Checksum(data[p.From:][:p.Size])
		}
	}
}

func keep(data []byte) *Stash {
	heap.Throttle()
	s := &Stash{new(contents)}
	if budget := settings.Get().Memory; heap.Held()+int64(len(data)) > max(budget/4, (budget-256<<20)/2) {
		s.extent, s.spilled = scratch.Write(data), true
	} else {
		s.data = append(roomFor(len(data))[:0], data...)
		heap.Hold(int64(len(data)), true)
	}
	runtime.AddCleanup(s, (*contents).Free, s.contents)
	return s
}

// Divided is a stash of less than 4 GiB that is all pieces, each of which takes only DivisionBytes to describe.
type Divided struct {
	*Stash
	ends, sums []uint32
}

// DivisionBytes is the memory that a Divided holds for each piece.
const DivisionBytes = 8

// Divide stores a copy of data, in pieces that end where it is told. It keeps the ends.
func Divide(data []byte, ends []uint32) Divided {
	d, from := Divided{keep(data), ends, make([]uint32, len(ends))}, uint32(0)
	for i, end := range ends {
		if d.spilled {
			d.sums[i], from = scratch.Checksum(data[from:end]), end
		}
	}
	return d
}

// Piece returns one of the pieces.
func (d Divided) Piece(i int) Piece {
	from := 0
	if i > 0 {
		from = int(d.ends[i-1])
	}
	return Piece{Stash: d.Stash, From: from, Size: int(d.ends[i]) - from, sum: d.sums[i]}
}

// slab saves page faults, which take longer than filling the pages.
var slab = grow.Slab[byte]{Bytes: 16 << 20}

// roomFor returns n bytes. A part of a slab keeps all of it alive, so they are used only where that hardly counts.
func roomFor(n int) []byte {
	if heap.Held() > int64(slab.Bytes) && settings.Get().Memory >= 64*int64(slab.Bytes) {
		return slab.Take(n)
	}
	return make([]byte, n)
}

// Free gives the space back at once, without waiting for the collector. It may be called again.
func (c *contents) Free() {
	c.mu.Lock()
	defer c.mu.Unlock()
	heap.Hold(-int64(len(c.data)), true)
	c.extent.Free()
	if c.far.Rank != 0 {
		ranks.Self.Drop(c.far)
	}
	c.data, c.extent, c.far = nil, scratch.Extent{}, ranks.Ref{}
}

// Read returns the piece's bytes, which must not be changed, or nil if they have been freed. It may use the buffer.
func (p Piece) Read(buffer *[]byte) []byte {
	s := p.Stash
	defer runtime.KeepAlive(s)
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch {
	case s.data != nil:
		return s.data[p.From:][:p.Size:p.Size]
	case s.far.Rank != 0:
		*buffer = Address{Ref: s.far, From: p.From, Size: p.Size}.Append((*buffer)[:0])
		return *buffer
	case s.extent.Size == 0:
		return nil
	}
	part := scratch.Extent{File: s.extent.File, Offset: s.extent.Offset + int64(p.From), Size: int64(p.Size)}
	*buffer = part.Read(*buffer, func(data []byte) bool { return scratch.Checksum(data) == p.sum })
	return *buffer
}

// Part returns a piece for some of data, which is what p has, with count rows in it.
func (p Piece) Part(data []byte, from, to, count int) Piece {
	return Piece{p.Stash, p.From + from, to - from, count, scratch.Checksum(data[from:to])}
}
