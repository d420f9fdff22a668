package scan

import (
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/poison"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A chunk has the rows from the first boundary at or after from to the first
// at or after to. Its neighbours find the same boundaries by themselves.
type chunk[C any, P cursorOf[C]] struct {
	rows     *rows[C, P]
	store    input.Store
	format   format
	from, to int64
	exact    bool  // from is itself the start
	overrun  int64 // how far beyond to the end may be; 0 if to is itself the end

	*storage[C]
	start int64 // the position of data
	data  []byte
	count int  // the number of rows
	fresh bool // data has been read since the chunk was last cut
	stood int  // the end of the row before the cursor's, or -1 if unknown

	// Nearly every advance is to the end, so the worker looks that up.
	last     landing
	trailing int // the tally of what follows the last row

	// After another rank has prepared the chunk, only its last row is at hand.
	abroad bool
	length int // of the data there
	tail   []byte
}

// A landing is a row's span, and the tally before it.
type landing struct{ start, end, tally int }

// storage is what chunks hand on to one another.
type storage[C any] struct {
	buffer []byte
	cursor C
}

// slack is the first guess at how far a chunk's last row reaches beyond it.
const slack = 1024

func (c *chunk[C, P]) Size() int { return int(c.to - c.from) }

func (c *chunk[C, P]) Memory() int {
	buffer := c.Size() + slack
	if c.storage != nil {
		buffer = cap(c.buffer) // It may have served a larger chunk.
	}
	return buffer + int(unsafe.Sizeof(*c.storage))
}

func (c *chunk[C, P]) Load(declined *source.Declines) *C {
	c.fill()
	c.abroad = false
	cursor := P(&c.cursor)
	cursor.state().begin(c.data, c.format, declined)
	file, _ := c.store.(*input.File)
	cursor.state().from = origin{file, c.start}
	cursor.jump(mark{})
	return cursor
}

// fill makes sure that the chunk has storage and data.
func (c *chunk[C, P]) fill() {
	if c.storage == nil {
		if c.storage, _ = c.rows.spare.Get().(*storage[C]); c.storage == nil {
			c.storage = new(storage[C])
		}
	}
	if !c.fresh {
		c.read()
	}
}

// end returns the position after the chunk's data.
func (c *chunk[C, P]) end() int64 {
	if c.abroad {
		return c.start + int64(c.length)
	}
	return c.start + int64(len(c.data))
}

// read loses nothing by stopping short, as it does after an error: a row with
// no end is declined, and no later chunk then lines up with the reader.
func (c *chunk[C, P]) read() {
	c.start, c.data, c.fresh = c.from, nil, true
	if !c.exact {
		c.start--
	}
	size := int(c.to - c.start)
	c.buffer = c.buffer[:0]
	whole := c.extend(size + int(min(c.overrun, slack)))
	skip := 0
	if !c.exact {
		if skip = c.format.cut(c.buffer[:min(len(c.buffer), size)]); skip < 0 || skip == size {
			c.start = c.to
			return
		}
	}
	end := len(c.buffer)
	for searched := size - 1; c.overrun > 0 && searched < len(c.buffer); {
		if at := c.format.cut(c.buffer[searched:]); at >= 0 {
			end = searched + at
			break
		}
		searched = len(c.buffer)
		if beyond := searched - size; whole && int64(beyond) < min(c.overrun, int64(c.format.limit)) {
			whole = c.extend(beyond)
		}
		end = len(c.buffer)
	}
	c.start, c.data = c.start+int64(skip), c.buffer[skip:end]
}

// extend reads up to n more bytes, and reports whether there were that many.
func (c *chunk[C, P]) extend(n int) bool {
	have := len(c.buffer)
	c.buffer = slices.Grow(c.buffer, n)
	got := c.store.CopyAt(c.buffer[have:have+n], c.start+int64(have))
	c.buffer = c.buffer[:have+got]
	return got == n
}

func (c *chunk[C, P]) Start() int64 { return c.start }

// Rest begins where the row before ends, which is where the reader will stand.
func (c *chunk[C, P]) Rest(row int) source.Chunk[C] {
	from := c.start + int64(c.seek(row-1).end)
	return &chunk[C, P]{rows: c.rows, store: c.store, format: c.format, from: from, to: max(c.to, from+1), exact: true, overrun: c.overrun}
}

func (c *chunk[C, P]) Row() int { return P(&c.cursor).Row() }

func (c *chunk[C, P]) Finish() int {
	cursor := P(&c.cursor)
	for cursor.Next() {
	}
	w := cursor.state()
	c.count, c.stood, w.declined = w.first, -1, nil
	if c.count > 0 {
		c.last = c.seek(c.count - 1)
		c.trailing = 0
		if c.last.end < len(c.data) {
			c.trailing = cursor.tally(len(c.data)) - cursor.tally(c.last.end)
		}
	}
	return c.count
}

func (c *chunk[C, P]) Locate() (row int, place source.Place) {
	s := c.rows
	if f, ok := s.reader.format(); !ok || f != c.format || s.tape.store != c.store {
		return 0, source.Lost
	}
	reader := s.position()
	if !c.store.Holds(reader) || c.contradicts(reader) {
		return 0, source.Lost
	}
	pos, end := s.bridge(reader).to, c.end()
	switch {
	case pos >= max(end, c.to):
		return 0, source.Beyond
	case c.start <= pos && pos < end:
		if c.abroad && (pos > c.start || c.count == 0) && !c.fetch() {
			return 0, source.Lost
		}
		row, ok := c.find(int(pos - c.start))
		if ok && row < c.count {
			return row, source.Inside
		} else if ok {
			cursor := P(&c.cursor)
			s.gap.to = end
			s.gap.tally += cursor.tally(len(c.data)) - cursor.tally(int(pos-c.start))
			return 0, source.Beyond
		}
	}
	if c.exact && c.from == pos || pos < c.from-longestRow {
		return 0, source.Lost
	}
	s.cutter.seam = nil
	c.from, c.to, c.exact, c.fresh = pos, max(c.to, pos+1), true, false
	c.forget()
	return 0, source.Recut
}

// contradicts reports whether the reader's next byte is not the input's.
// UnreadByte can do that, after ReadLine has held back a carriage return.
func (c *chunk[C, P]) contradicts(reader int64) bool {
	at, unread := reader-c.start, c.rows.reader.unread()
	return len(unread) > 0 && 0 <= at && at < int64(len(c.data)) && unread[0] != c.data[at]
}

// find returns the row that a reader at pos would read next, if pos is known
// to be between rows. It walks on from the last row sought or the nearest
// mark, so all the searches in a chunk cost about one more pass over it.
func (c *chunk[C, P]) find(pos int) (row int, ok bool) {
	if pos == 0 {
		return 0, true
	}
	cursor := P(&c.cursor)
	m := cursor.state().lastMark(func(m mark) bool { return m.pos > pos })
	if c.stood < m.pos || c.stood > pos {
		c.restart(m)
	}
	for ; cursor.Row() < c.count; c.step() {
		start, end := cursor.span()
		if pos < end {
			return cursor.Row(), pos == c.stood || pos == start && c.format.kind != values
		}
	}
	return c.count, pos == c.stood
}

func (c *chunk[C, P]) seek(row int) landing {
	cursor := P(&c.cursor)
	m := cursor.state().lastMark(func(m mark) bool { return m.row > row })
	if c.stood < m.pos || cursor.Row() > row {
		c.restart(m)
	}
	if w := cursor.state(); row-w.first < w.n && row-w.first > w.at+1 {
		w.at = row - w.first - 1
	}
	for cursor.Row() < row {
		c.step()
	}
	start, end := cursor.span()
	return landing{start, end, cursor.tally(start)}
}

func (c *chunk[C, P]) restart(m mark) {
	cursor := P(&c.cursor)
	cursor.jump(m)
	cursor.Next()
	c.stood = m.pos
}

func (c *chunk[C, P]) step() {
	cursor := P(&c.cursor)
	_, c.stood = cursor.span()
	cursor.Next()
}

func (c *chunk[C, P]) Advance(_, to int) {
	s, row := c.rows, c.last
	// If the fetch fails the file has been closed, and the reader will say so wherever it stands.
	if to < c.count && (!c.abroad || c.fetch()) {
		row = c.seek(to - 1)
	}
	reader := s.position()
	before := s.bridge(reader)
	tally := before.tally + row.tally
	if before.to > c.start {
		tally -= P(&c.cursor).tally(int(before.to - c.start))
	}
	pos := c.start + int64(row.start)
	near := c.tail
	if !c.abroad {
		near = c.data[row.start:]
	}
	s.tape.wind(c.store, pos, near, row.end-row.start+firstQuota)
	s.near = c
	s.reader.replay(pos-reader, tally)
	if to == c.count {
		s.gap = gap{c.start + int64(row.end), c.end(), c.trailing}
	}
}

// forget takes the chunk's bytes away from the tape.
func (c *chunk[C, P]) forget() {
	if s := c.rows; s.near == c {
		s.tape.near, s.near = nil, nil
	}
}

func (c *chunk[C, P]) Release() {
	c.forget()
	if wake := c.rows.wake; wake != nil {
		c.rows.wake = nil
		wake()
	}
	if c.storage != nil {
		if poison.On() {
			poison.Bytes(c.buffer)
			P(&c.cursor).poison()
		}
		c.rows.spare.Put(c.storage)
		c.storage, c.data = nil, nil
	}
}
