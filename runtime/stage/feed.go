package stage

import "github.com/makeparallel/makeparallel/runtime/internal/source"

// A feed is a source joined to its prepare function. It hides the cursor's
// type, so that the engine is compiled once.
type feed interface {
	Extent() source.Extent
	Position() int64
	Restart()
	claim(size int, wake func()) (chunk, source.Status)
	rest()
	weighed() source.Weighed // nil for any other source
	indexes() *Indexes       // nil for any other source
}

// A chunk is a source.Chunk that keeps its cursor to itself.
type chunk interface {
	Size() int
	Memory() int
	Start() int64
	Row() int
	Finish() int
	Locate() (int, source.Place)
	Advance(from, to int)
	Release()
	rest(row int) chunk
	bulk() int
	portable() source.Portable // nil if it is not
	rank() int                 // where its data lies, or -1
	load(declined *source.Declines)
	prepare(out *Batch)
}

type typedFeed[C any] struct {
	source.Source[C]
	prepare func(*C, *Batch)
}

func (f *typedFeed[C]) claim(size int, wake func()) (chunk, source.Status) {
	c, status := f.Claim(size, wake)
	if status != source.Claimed {
		return nil, status
	}
	return &typedChunk[C]{Chunk: c, feed: f}, status
}

func (f *typedFeed[C]) rest() {
	if r, ok := f.Source.(source.Resting); ok {
		r.Rest()
	}
}

func (f *typedFeed[C]) weighed() source.Weighed {
	w, _ := f.Source.(source.Weighed)
	return w
}

func (f *typedFeed[C]) indexes() *Indexes {
	x, _ := any(f.Source).(*Indexes)
	return x
}

type typedChunk[C any] struct {
	source.Chunk[C]
	feed   *typedFeed[C]
	cursor *C
}

func (c *typedChunk[C]) rest(row int) chunk {
	return &typedChunk[C]{Chunk: c.Rest(row), feed: c.feed}
}

func (c *typedChunk[C]) bulk() int {
	if b, ok := c.Chunk.(source.Bulky); ok {
		return b.Bulk()
	}
	return 0
}

func (c *typedChunk[C]) rank() int {
	if p, ok := c.Chunk.(source.Placed); ok {
		return p.Rank()
	}
	return -1
}

func (c *typedChunk[C]) portable() source.Portable {
	p, _ := c.Chunk.(source.Portable)
	return p
}

func (c *typedChunk[C]) load(declined *source.Declines) { c.cursor = c.Load(declined) }
func (c *typedChunk[C]) prepare(out *Batch)             { c.feed.prepare(c.cursor, out) }
