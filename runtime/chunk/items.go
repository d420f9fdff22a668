package chunk

import (
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Items is a cursor over one chunk of a list.
type Items[T any] struct {
	rows  []T   // the part of the chunk that is in the current block
	at    int   // the current row is rows[at]
	base  int   // the row number of rows[0]
	first int   // the index in the list of row 0
	later [][]T // the parts in later blocks; none is empty
}

// Next moves to the next row, and reports whether there is one.
func (c *Items[T]) Next() bool {
	c.at++
	if c.at < len(c.rows) {
		return true
	}
	if len(c.later) == 0 {
		c.at--
		return false
	}
	c.base += c.at
	c.rows, c.later, c.at = c.later[0], c.later[1:], 0
	return true
}

// Row returns the position of the current row in the chunk.
func (c *Items[T]) Row() int { return c.base + c.at }

// Index returns the position of the current row in the list.
func (c *Items[T]) Index() int { return c.first + c.base + c.at }

// Value returns the current row.
func (c *Items[T]) Value() T { return c.rows[c.at] }

// Near returns how many rows Skip can reach, the current one included.
func (c *Items[T]) Near() int { return len(c.rows) - c.at }

// Skip moves on by so many rows, or back.
func (c *Items[T]) Skip(rows int) { c.at += rows }

// Preview implements source.Previewing.
func (c *Items[T]) Preview(visit func(*Items[T])) { visit(new(*c)) }

// Rows offers the rest of the pass to a stage.
func (it *Iterator[T, C]) Rows() source.Source[Items[T]] { return &itemSource[T, C]{it: it} }

type itemSource[T any, C Codec[T]] struct {
	it      *Iterator[T, C]
	claimed int // the index that follows the last claim
}

// position returns the index of the row that the script would read next.
func (it *Iterator[T, C]) position() int { return it.Index() + 1 }

func (s *itemSource[T, C]) Extent() source.Extent {
	if s.it.feed != nil {
		return source.Extent{Unit: source.Rows, Remaining: -1}
	}
	return source.Extent{Unit: source.Rows, Remaining: int64(max(s.it.count-s.it.position(), 0))}
}

func (s *itemSource[T, C]) Position() int64 { return int64(s.it.position()) }

func (s *itemSource[T, C]) Restart() { s.claimed = 0 }

func (s *itemSource[T, C]) Claim(size int, wake func()) (source.Chunk[Items[T]], source.Status) {
	it := s.it
	from := max(s.claimed, it.position())
	c := &itemChunk[T, C]{it: it, from: from, to: from}
	for i := 0; c.to-from < size && c.memory < maxBlockBytes; i++ {
		if i == len(it.open) {
			n, pending := it.openNext(wake)
			if c.to == from && pending {
				return nil, source.Pending
			}
			if n == nil {
				break
			}
		}
		if n := it.open[i]; n.end() > c.to {
			rows := min(n.end()-c.to, size-(c.to-from))
			if len(c.loans) > 0 && n.block.rank() != c.Rank() {
				break
			} else if n.block.away != nil && rows >= n.block.count/8 {
				rows = n.end() - c.to // Each chunk that has a part of a bale decodes it all.
			}
			c.memory += rows * (rowSize[T]() + n.block.outside/n.block.count)
			c.to += rows
			c.loans = append(c.loans, n)
			n.users++
			n.block.claims.Add(1)
		}
	}
	if c.to == from {
		return nil, source.Exhausted
	}
	s.claimed = c.to
	return c, source.Claimed
}

// An itemChunk is the rows from <= index < to of a list.
type itemChunk[T any, C Codec[T]] struct {
	it       *Iterator[T, C]
	from, to int
	memory   int
	loans    []*loan[T]
	cursor   Items[T]
}

func (c *itemChunk[T, C]) Size() int   { return c.to - c.from }
func (c *itemChunk[T, C]) Memory() int { return c.memory }
func (c *itemChunk[T, C]) Row() int    { return c.cursor.Row() }
func (c *itemChunk[T, C]) Finish() int { return c.to - c.from }

func (c *itemChunk[T, C]) Load(*source.Declines) *Items[T] {
	parts := make([][]T, len(c.loans))
	for i, n := range c.loans {
		parts[i] = loanRows[T, C](n)[max(c.from-n.base, 0) : min(c.to, n.end())-n.base]
	}
	c.cursor = Items[T]{rows: parts[0], at: -1, first: c.from, later: parts[1:]}
	return &c.cursor
}

func (c *itemChunk[T, C]) Start() int64 { return int64(c.from) }

// Rest takes over the loans that it needs, as only the script's goroutine may
// count their users. This chunk's entries are copies, so it needs none.
func (c *itemChunk[T, C]) Rest(row int) source.Chunk[Items[T]] {
	rest := &itemChunk[T, C]{it: c.it, from: c.from + row, to: c.to}
	rest.memory = int(float64(c.memory) * float64(rest.Size()) / float64(c.Size()))
	i := slices.IndexFunc(c.loans, func(n *loan[T]) bool { return n.end() > rest.from })
	c.loans, rest.loans = c.loans[:i], c.loans[i:]
	return rest
}

func (c *itemChunk[T, C]) Locate() (int, source.Place) {
	switch at := c.it.position(); {
	case at >= c.to:
		return 0, source.Beyond
	case at < c.from:
		return 0, source.Lost
	default:
		return at - c.from, source.Inside
	}
}

func (c *itemChunk[T, C]) Advance(_, to int) { c.it.seek(c.from + to) }

func (c *itemChunk[T, C]) Release() {
	for _, n := range c.loans {
		n.block.claims.Add(-1)
		c.it.leave(n)
	}
	c.loans, c.cursor = nil, Items[T]{}
}
