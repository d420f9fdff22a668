package scan

import (
	"bytes"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// A cutter finds the end of a chunk when it is claimed. A stream needs that,
// because a chunk cannot wait for the rest of its last row. Values need it
// because only a pass from a known start tells a value's end from a part's. Once
// such a pass has shown what lies between values, their ends are guessed from that.
type cutter struct {
	barren int64 // there is no boundary between the last claim and here
	probe  []byte
	closes []int
	seam   []byte // see syntax.Seam
	learnt bool   // the seam has been looked for, or has misled
}

const (
	probeSize = 1 << 10
	sweepSize = 32 << 10
)

// cut returns the boundary that makes the chunk at from nearest to its size,
// among the bytes before limit. It returns from if there is none.
func (c *cutter) cut(store input.Store, f *format, from int64, size int, limit int64) int64 {
	if f.kind == values {
		return c.cutValues(store, from, size, limit)
	}
	searched := max(c.barren, from)
	for at := max(searched, from+int64(size)-1); at < limit; at += probeSize {
		if i := f.cut(c.peek(store, at, min(limit, at+probeSize))); i >= 0 {
			return at + int64(i)
		}
	}
	for end := min(limit, from+int64(size)); end > searched; end -= probeSize {
		at := max(searched, end-probeSize)
		data, last := c.peek(store, at, end), 0
		for i := f.cut(data); i >= 0; i = f.cut(data[last:]) {
			last += i
		}
		if last > 0 {
			return at + int64(last)
		}
	}
	c.barren = limit
	return from
}

func (c *cutter) cutValues(store input.Store, from int64, size int, limit int64) int64 {
	end := min(from+int64(size), limit)
	for reach := int64(probeSize); c.seam != nil && reach <= 2*sweepSize; reach *= 8 {
		at := max(from, end-reach)
		if i := bytes.LastIndex(c.peek(store, at, end), c.seam); i >= 0 {
			return at + int64(i) + 1
		}
	}
	to := c.followValues(store, from, size, limit)
	if !c.learnt && to > from {
		if seam := syntax.Seam(c.peek(store, from, min(to, from+2*sweepSize))); seam != "" {
			c.seam = []byte(seam)
		}
		c.learnt = c.seam != nil || to-from >= sweepSize
	}
	return to
}

// followValues is cutValues by the brackets.
func (c *cutter) followValues(store input.Store, from int64, size int, limit int64) int64 {
	var n syntax.Nesting
	to := from
	limit = min(limit, from+int64(size)+longestRow)
	step := int64(min(sweepSize, (size/probeSize+1)*probeSize))
	for at := from; at < limit && n.Depth >= 0; at += step {
		c.closes = n.Scan(c.closes[:0], c.peek(store, at, min(limit, at+step)))
		for _, end := range c.closes {
			if to = from + int64(end); end >= size {
				return to
			}
		}
		if n.Depth == 0 && to == from && at-from >= sweepSize {
			break // numbers or strings, which are cheap to leave to the script
		}
	}
	return to
}

// peek returns what the store has of a range, until the next call.
func (c *cutter) peek(store input.Store, from, to int64) []byte {
	n := int(max(to-from, 0))
	if n > len(c.probe) {
		c.probe = make([]byte, max(n, probeSize))
	}
	return c.probe[:store.CopyAt(c.probe[:n], from)]
}
