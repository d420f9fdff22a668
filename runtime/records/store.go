package records

import (
	"iter"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/stash"
)

// A piece has whole lines.
type piece = stash.Piece

// linesOf returns the part of a piece that has lines from to to.
func linesOf(p piece, from, to int) piece {
	if from == 0 && to == p.Count {
		return p
	}
	data := p.Read(new([]byte))
	start := endOfLines(data, from)
	end := start + endOfLines(data[start:], to-from)
	return p.Part(data, start, end, to-from)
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
	if n == 0 || g.pending[n-1].Size >= pieceBytes {
		if len(g.data) >= 8*pieceBytes {
			g.flush()
		}
		if g.data == nil {
			g.data = *buffers.Get().(*[]byte)
		}
		g.pending = append(g.pending, piece{From: len(g.data)})
	}
	last := &g.pending[len(g.pending)-1]
	last.Size, last.Count, g.data = last.Size+len(line), last.Count+1, append(g.data, line...)
}

// flush stores what has been added, and returns all the pieces so far.
func (g *gatherer) flush() []piece {
	if len(g.pending) > 0 {
		stash.Keep(g.data, g.pending)
		g.kept, g.pending = append(g.kept, g.pending...), g.pending[:0]
		spare := g.data[:0]
		buffers.Put(&spare)
		g.data = nil
	}
	return g.kept
}

// gather stores some lines.
func gather(lines iter.Seq[[]byte]) []piece {
	var g gatherer
	for line := range lines {
		g.add(line)
	}
	return g.flush()
}

func countOf(pieces []piece) (lines int) {
	for _, p := range pieces {
		lines += p.Count
	}
	return lines
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}
