package records

import (
	"runtime"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A stash is some bytes that never change, in memory or spilled.
type stash struct{ *contents }

// contents are apart from their stash, so that they can be given back when that becomes garbage.
type contents struct {
	mu      sync.RWMutex // A worker may still be reading for a loop that the script has left.
	data    []byte
	extent  scratch.Extent
	spilled bool
}

// A piece is a part of a stash that is read as a whole.
type piece struct {
	stash      *stash
	from, size int
	count      int    // of the lines in it
	sum        uint32 // if it is spilled
}

// keep stores a copy of data, and completes the pieces that lie in it.
func keep(data []byte, pieces []piece) {
	heap.Throttle()
	s := &stash{new(contents)}
	if budget := settings.Get().Memory; heap.Held()+int64(len(data)) > max(budget/4, (budget-256<<20)/2) {
		s.extent, s.spilled = scratch.Write(data), true
	} else {
		s.data = append(roomFor(len(data))[:0], data...)
		heap.Hold(int64(len(data)), true)
	}
	runtime.AddCleanup(s, (*contents).free, s.contents)
	for i := range pieces {
		p := &pieces[i]
		if p.stash = s; s.spilled {
			p.sum = scratch.Checksum(data[p.from:][:p.size])
		}
	}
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

func (c *contents) free() {
	c.mu.Lock()
	defer c.mu.Unlock()
	heap.Hold(-int64(len(c.data)), true)
	c.extent.Free()
	c.data, c.extent = nil, scratch.Extent{}
}

// read returns the piece's bytes, which must not be changed, or nil if they have been freed. It may use the buffer.
func (p piece) read(buffer *[]byte) []byte {
	s := p.stash
	defer runtime.KeepAlive(s)
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch {
	case s.data != nil:
		return s.data[p.from:][:p.size:p.size]
	case s.extent.Size == 0:
		return nil
	}
	part := scratch.Extent{File: s.extent.File, Offset: s.extent.Offset + int64(p.from), Size: int64(p.size)}
	*buffer = part.Read(*buffer, func(data []byte) bool { return scratch.Checksum(data) == p.sum })
	return *buffer
}

// lines returns the part of a piece that has lines from to to.
func (p piece) lines(from, to int) piece {
	if from == 0 && to == p.count {
		return p
	}
	data := p.read(new([]byte))
	start := endOfLines(data, from)
	end := start + endOfLines(data[start:], to-from)
	return piece{p.stash, p.from + start, end - start, to - from, scratch.Checksum(data[start:end])}
}

// endOfLines returns the length of the first n lines. A line break between quotes ends none.
func endOfLines(data []byte, n int) (end int) {
	for quoted := false; n > 0; end++ {
		if c := data[end]; c == '"' {
			quoted = !quoted
		} else if c == '\n' && !quoted {
			n--
		}
	}
	return end
}

// pieceBytes is the size of a piece of lines. It is worth a system call, and is less than a stage takes at once.
const pieceBytes = 64 << 10

// A gatherer puts lines into pieces.
type gatherer struct {
	kept    []piece
	pending []piece // these lie in data
	data    []byte
}

func (g *gatherer) add(line []byte) {
	n := len(g.pending)
	if n == 0 || g.pending[n-1].size >= pieceBytes {
		if len(g.data) >= 8*pieceBytes {
			g.flush()
		}
		if g.data == nil {
			g.data = *buffers.Get().(*[]byte)
		}
		g.pending = append(g.pending, piece{from: len(g.data)})
	}
	last := &g.pending[len(g.pending)-1]
	last.size, last.count, g.data = last.size+len(line), last.count+1, append(g.data, line...)
}

// flush stores what has been added, and returns all the pieces so far.
func (g *gatherer) flush() []piece {
	if len(g.pending) > 0 {
		keep(g.data, g.pending)
		g.kept, g.pending = append(g.kept, g.pending...), g.pending[:0]
		spare := g.data[:0]
		buffers.Put(&spare)
		g.data = nil
	}
	return g.kept
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}
