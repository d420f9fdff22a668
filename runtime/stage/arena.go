package stage

import (
	"github.com/makeparallel/makeparallel/runtime/internal/poison"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Arena is a piece that commits nothing. It holds the elements of slices within
// other pieces' entries, until those are committed. The zero value is ready.
type Arena[T any] struct{ slot int }

// Attach implements [Piece].
func (a *Arena[T]) Attach(s source.Setup) source.Committer {
	a.slot = s.Slot
	return arenaCommitter[T]{}
}

// Push appends a zero element to *list, in memory owned by the batch, and
// returns it. The list must be nil or come from Push. The pointer is valid until
// the next Push to that list.
func Push[T any](out *Batch, arena *Arena[T], list *[]T) *T {
	p := source.PartOf(out, arena.slot).(*arenaPart[T])
	s, used := *list, len(p.block)
	n := len(s)
	switch {
	case n < cap(s):
		s = s[:n+1]
	case n <= used && used < cap(p.block) && (n == 0 || &s[n-1] == &p.block[used-1]):
		p.block = p.block[:used+1]
		s = p.block[used-n : used+1 : used+1]
	default:
		// Doubling keeps lists that grow in turn from being copied each time.
		if cap(p.block)-used < 2*n+1 {
			out.Hold(used, sizeOf[T]()) // The block is outgrown, and one row may outgrow many.
		}
		s = append(p.reserve(2*n+1), s...)[:n+1]
	}
	var zero T
	s[n] = zero
	*list = s
	return &s[n]
}

type arenaCommitter[T any] struct{ idle }

func (arenaCommitter[T]) Part(old source.Part) source.Part {
	p := recycled[arenaPart[T]](old)
	if ranks.Serving {
		clear(p.block) // Spare capacity travels too, and must refer to nothing.
	}
	p.block = p.block[:0]
	return p
}

type arenaPart[T any] struct {
	idle
	block    []T
	outgrown poison.Outgrown[T] // They stay where they are, and count as held.
	_        padding
}

// reserve returns an empty slice of capacity n.
func (p *arenaPart[T]) reserve(n int) []T {
	if cap(p.block)-len(p.block) < n {
		p.outgrown.Add(p.block)
		p.block = make([]T, 0, max(2*cap(p.block), 2*n, 16))
	}
	start := len(p.block)
	p.block = p.block[:start+n]
	return p.block[start : start : start+n]
}

func (p *arenaPart[T]) Memory() int { return len(p.block) * sizeOf[T]() }

func (p *arenaPart[T]) Poison() { p.outgrown.Release(p.block, func(block []T) { clear(block) }) }
