package stage

import (
	"math"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// Indexes is the source for a counted loop. The script's counter is its reader:
// Seek comes before each commit, and At after it.
type Indexes struct {
	at, end int
	claimed int // where the next chunk starts
	weigh   func(int) int
	hold    int
	place   func(int) int

	shares      []sharer
	division    *division // nil unless the ranks fetch and keep some of those
	guide       sharer    // may be nil
	distributed bool      // some share has no array to index

	weighedFrom int // weight is that of the rows from here on
	weight      int64
}

// Range returns the indexes from lo up to but not including hi.
func Range(lo, hi int) *Indexes { return &Indexes{at: lo, end: hi, weighedFrom: hi} }

// Weigh gives the size of each row, so that the largest can start first. It is
// called on the script's goroutine; a panic counts as a size of 0.
func (x *Indexes) Weigh(size func(i int) int) { x.weigh = size }

// Hold says that preparing a row takes so many bytes for each unit of its size,
// so that fewer rows run at once when they are large.
func (x *Indexes) Hold(bytes int) { x.hold = bytes }

// Place gives the rank on which each weighed row's data lies, or -1. A chunk then
// has rows of one rank. It is called on the script's goroutine; a panic counts as -1.
func (x *Indexes) Place(rank func(i int) int) { x.place = rank }

func (x *Indexes) rankOf(i int) (rank int) {
	if rank = -1; x.place == nil {
		return rank
	}
	defer func() { _ = recover() }()
	return x.place(i)
}

// Seek says which index the script would run next.
func (x *Indexes) Seek(i int) { x.at = i }

// At returns the index that the script must run next.
func (x *Indexes) At() int { return x.at }

func (x *Indexes) weightOf(i int) (weight int) {
	defer func() { _ = recover() }()
	weight = 1
	return 1 + min(max(x.weigh(i), 0), 1<<30)
}

// span is hi-lo, or as near as an int can come.
func span(lo, hi int) int {
	if hi <= lo {
		return 0
	}
	return int(min(uint(hi-lo), math.MaxInt))
}

// Extent implements [Source].
func (x *Indexes) Extent() source.Extent {
	if x.weigh == nil {
		return source.Extent{Unit: source.Rows, Remaining: int64(span(x.at, x.end))}
	}
	for ; x.weighedFrom > x.at; x.weighedFrom-- {
		x.weight += int64(x.weightOf(x.weighedFrom - 1))
	}
	for ; x.weighedFrom < min(x.at, x.end); x.weighedFrom++ {
		x.weight -= int64(x.weightOf(x.weighedFrom))
	}
	return source.Extent{Unit: source.Weight, Remaining: max(x.weight, int64(span(x.at, x.end)))}
}

// Fit implements source.Weighed.
func (x *Indexes) Fit(weight int64, most int) (rows int) {
	for most = min(most, span(x.at, x.end)); rows < most; rows++ {
		if weight -= int64(x.weightOf(x.at + rows)); weight < 0 {
			break
		}
	}
	return rows
}

// Position implements [Source].
func (x *Indexes) Position() int64 { return int64(x.at) }

// Restart implements [Source].
func (x *Indexes) Restart() { x.claimed = x.at }

// Claim implements [Source].
func (x *Indexes) Claim(size int, _ func()) (source.Chunk[Span], source.Status) {
	lo := max(x.claimed, x.at)
	if lo >= x.end {
		return nil, source.Exhausted
	}
	c := &indexChunk{source: x, cursor: Span{lo: lo}, rank: x.rankOf(lo)}
	rows := min(size, span(lo, x.end))
	if x.division != nil {
		rank, left := x.division.place(lo)
		c.rank, rows = rank, min(rows, left)
	}
	if x.guide != nil {
		rank, left := x.guide.place(lo)
		if rank == 0 {
			left = min(left, max(rows, leastGuided))
		}
		c.rank, rows = rank, min(left, span(lo, x.end)) // Each chunk that has a part of a bale reads it all.
	}
	if x.weigh == nil {
		c.cursor.rows, c.size = rows, rows
	}
	for c.cursor.rows < rows {
		weight := x.weightOf(lo + c.cursor.rows)
		if c.size > 0 && (weight > size-c.size || x.rankOf(lo+c.cursor.rows) != c.rank) {
			break
		}
		c.cursor.rows++
		c.size += weight
	}
	x.claimed = lo + c.cursor.rows
	return c, source.Claimed
}

// A Span is the cursor over a chunk of indexes.
type Span struct {
	lo, rows, row int

	blocks []any // one of each shared slice, unless prepare can index those
}

// Next moves to the next row, and reports whether there is one.
func (s *Span) Next() bool {
	s.row++
	return s.row < s.rows
}

// Row returns the current row's ordinal within the chunk.
func (s *Span) Row() int { return s.row }

// Index returns the loop's index for the current row.
func (s *Span) Index() int { return s.lo + s.row }

// Near returns how many rows Skip can reach, the current one included.
func (s *Span) Near() int { return s.rows - s.row }

// Skip moves on by so many rows, or back.
func (s *Span) Skip(rows int) { s.row += rows }

// Preview implements source.Previewing.
func (s *Span) Preview(visit func(*Span)) { visit(new(*s)) }

type indexChunk struct {
	source *Indexes
	size   int
	rank   int
	cursor Span

	originals [][]unsafe.Pointer // what a reply may refer to, for each share that is carried
	_         padding
}

func (c *indexChunk) Size() int   { return c.size }
func (c *indexChunk) Bulk() int   { return c.size * c.source.hold }
func (c *indexChunk) Rank() int   { return c.rank }
func (c *indexChunk) Memory() int { return 0 }
func (c *indexChunk) Row() int    { return min(c.cursor.row, c.cursor.rows) }
func (c *indexChunk) Finish() int { return c.cursor.rows }
func (c *indexChunk) Release()    {}

func (c *indexChunk) Load(*source.Declines) *Span {
	c.gather()
	c.cursor.row = -1
	return &c.cursor
}

func (c *indexChunk) Start() int64 { return int64(c.cursor.lo) }

// Rest guesses the size, since only the script's goroutine may weigh rows.
func (c *indexChunk) Rest(row int) source.Chunk[Span] {
	rows := c.cursor.rows - row
	size := int(math.Round(float64(c.size) * float64(rows) / float64(c.cursor.rows)))
	return &indexChunk{source: c.source, size: size, rank: c.rank, cursor: Span{lo: c.cursor.lo + row, rows: rows}}
}

func (c *indexChunk) Locate() (int, source.Place) {
	switch at, lo := c.source.at, c.cursor.lo; {
	case at < lo:
		return 0, source.Lost
	case at >= lo+c.cursor.rows:
		return 0, source.Beyond
	default:
		return at - lo, source.Inside
	}
}

func (c *indexChunk) Advance(_, to int) {
	if c.source.at = c.cursor.lo + to; c.source.distributed {
		for _, s := range c.source.shares {
			s.pass(c.source.at)
		}
	}
}

func (c *indexChunk) Depart(w *wire.Writer) bool {
	w.Int(c.cursor.lo)
	w.Int(c.cursor.rows)
	c.carry(w)
	return c.source.guide != nil
}

// Arrive is called by the stage, on a rank other than 0.
func (*Span) Arrive(_ *ranks.Visit, t *ranks.Task) source.Visitor[Span] {
	return &indexChunk{cursor: Span{lo: t.In.Int(), rows: t.In.Int()}}
}

func (c *indexChunk) Report(*wire.Writer) {}
func (c *indexChunk) Return(*wire.Reader) {}
