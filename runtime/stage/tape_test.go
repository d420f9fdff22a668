package stage

import (
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A tape is a reader of records, and a source. Its unit is called a byte.
type tape struct {
	records     []record
	at, claimed int
	faults      *rand.Rand // nil for none
	memory      int        // reported for each chunk
	live, peak  int        // chunks not released
	claims      int
}

func (t *tape) fault(n int) bool { return t.faults != nil && t.faults.IntN(n) == 0 }
func (t *tape) Position() int64  { return int64(t.at) }
func (t *tape) Restart()         { t.claimed = t.at }

func (t *tape) Extent() source.Extent {
	return source.Extent{Unit: source.Bytes, Remaining: int64(len(t.records) - t.at)}
}

func (t *tape) Claim(size int, wake func()) (source.Chunk[tapeCursor], source.Status) {
	lo := max(t.claimed, t.at)
	if lo >= len(t.records) || t.fault(50) {
		return nil, source.Exhausted
	}
	if t.fault(10) {
		go wake()
		return nil, source.Pending
	}
	t.claimed = min(lo+size, len(t.records))
	c := &tapeChunk{tape: t, lo: lo, hi: t.claimed, unreadable: t.fault(50)}
	if t.fault(8) {
		c.lo = min(lo+t.faults.IntN(3), c.hi) // a wrong guess
	}
	t.claims++
	t.live++
	t.peak = max(t.peak, t.live)
	return c, source.Claimed
}

type tapeChunk struct {
	tape       *tape
	lo, hi     int
	unreadable bool
	rest       bool // of another chunk, and so not counted as live
	cursor     tapeCursor
}

type tapeCursor struct {
	records  []record
	keys     [][]byte // overwritten on release, to catch a view that outlives it
	lo, row  int
	declined *source.Declines
}

func (c *tapeCursor) Next() bool {
	for c.row++; c.row < len(c.records); c.row++ {
		if c.records[c.row].kind != odd {
			return true
		}
		c.declined.Add(c.row)
	}
	c.row = len(c.records)
	return false
}

func (c *tapeChunk) Load(d *source.Declines) *tapeCursor {
	c.cursor = tapeCursor{records: c.tape.records[c.lo:c.hi], lo: c.lo, row: -1, declined: d}
	for _, r := range c.cursor.records {
		c.cursor.keys = append(c.cursor.keys, []byte(r.key))
	}
	if c.lo%3 == 0 {
		runtime.Gosched()
	}
	return &c.cursor
}

func (c *tapeChunk) Size() int   { return c.hi - c.lo }
func (c *tapeChunk) Memory() int { return c.tape.memory }
func (c *tapeChunk) Row() int    { return c.cursor.row }
func (c *tapeChunk) Finish() int { return c.hi - c.lo }

func (c *tapeChunk) Start() int64 { return int64(c.lo) }

func (c *tapeChunk) Rest(row int) source.Chunk[tapeCursor] {
	return &tapeChunk{tape: c.tape, lo: c.lo + row, hi: c.hi, rest: true}
}

func (c *tapeChunk) Locate() (int, source.Place) {
	switch at := c.tape.at; {
	case c.unreadable:
		return 0, source.Lost
	case at >= c.hi:
		return 0, source.Beyond
	case at < c.lo:
		c.lo = at
		return 0, source.Recut
	default:
		return at - c.lo, source.Inside
	}
}

func (c *tapeChunk) Advance(from, to int) {
	if c.tape.at != c.lo+from || from >= to || c.lo+to > c.hi {
		panic(fmt.Sprintf("advance from %d to %d in [%d,%d) with the reader at %d", from, to, c.lo, c.hi, c.tape.at))
	}
	c.tape.at = c.lo + to
}

func (c *tapeChunk) Release() {
	if !c.rest {
		c.tape.live--
	}
	for _, key := range c.cursor.keys {
		clear(key)
	}
}
