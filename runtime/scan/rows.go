package scan

import (
	"io"
	"os"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A follower is a standard reader, as its source sees it.
type follower interface {
	// format returns how the next row would be read. If that row must be left
	// to the standard reader, ok is false.
	format() (f format, ok bool)
	// unread returns what the standard reader has buffered.
	unread() []byte
	// replay is called when the tape has been wound to the start of a row,
	// over skipped bytes with the given tally. It drops what is buffered and
	// reads that row.
	replay(skipped int64, tally int)
}

// A cursorOf is a pointer to the cursor type C.
type cursorOf[C any] interface {
	*C
	cursor
}

// rows is the source for any reader whose rows are reached through a C.
type rows[C any, P cursorOf[C]] struct {
	reader follower
	tape   *tape
	spare  *reuse.Pool // of *storage[C]

	store   input.Store // of the latest claim; nil after a restart
	claimed int64       // where that claim ended
	gap     gap
	near    *chunk[C, P] // whose bytes the tape holds
	cutter  cutter
	wake    func() // of a pending claim, which may succeed once a chunk is done
}

// A gap is what lies between the reader and the next chunk, when it is only
// what the reader would skip anyway.
type gap struct {
	from, to int64
	tally    int
}

// longestRow bounds the search for a boundary. A longer row is the script's.
const longestRow = 4 << 20

// newRows returns nil, which leaves every row to the standard reader, unless the cursors may imitate that.
func newRows[C any, P cursorOf[C]](reader follower, t *tape, spare *reuse.Pool) source.Source[C] {
	if t == nil || !imitate.Allowed {
		return nil
	}
	return &rows[C, P]{reader: reader, tape: t, spare: spare}
}

// IfPlain returns a source of this package if its reader is given the bytes of a file as they are, and otherwise nil.
func IfPlain[C any](s source.Source[C]) source.Source[C] {
	if t, ok := s.(taped); ok && reads[*os.File](t.input()) {
		return s
	}
	return nil
}

// InArchive returns a source of this package. It notes that the script may move an A under its reader to another member.
func InArchive[A io.Reader, C any](s source.Source[C]) source.Source[C] {
	if t, ok := s.(taped); ok {
		t.input().member = reads[A](t.input())
	}
	return s
}

type taped interface{ input() *tape }

func (s *rows[C, P]) input() *tape { return s.tape }

// reads reports whether an R lies under the tape and any buffers.
func reads[R io.Reader](t *tape) bool {
	r, _ := beneath(t.r)
	_, is := r.(R)
	return is
}

// Extent gives nothing for an input that must not be read ahead.
func (s *rows[C, P]) Extent() source.Extent {
	n, ok := s.tape.remaining()
	if !ok {
		n = 0
	} else if n >= 0 {
		n += int64(len(s.reader.unread()))
	}
	return source.Extent{Unit: source.Bytes, Remaining: n}
}

func (s *rows[C, P]) Restart() { s.store, s.gap = nil, gap{} }

func (s *rows[C, P]) Rest() {
	if stream, ok := s.tape.store.(*input.Stream); ok {
		stream.Rest()
	}
}

func (s *rows[C, P]) Position() int64 { return s.bridge(s.position()).to }

// position returns where the script's reader stands on the open tape.
func (s *rows[C, P]) position() int64 { return s.tape.pos - int64(len(s.reader.unread())) }

func (s *rows[C, P]) Claim(size int, wake func()) (source.Chunk[C], source.Status) {
	f, ok := s.reader.format()
	if !ok || s.store != nil && s.store != s.tape.store || !s.tape.open(s.reader.unread()) {
		return nil, source.Exhausted
	}
	from, exact := s.claimed, false
	if pos := s.position(); s.store == nil || pos > from {
		from, exact = pos, true
	}
	if !s.tape.store.Holds(from) {
		return nil, source.Exhausted
	}
	c := &chunk[C, P]{rows: s, store: s.tape.store, format: f, from: from, exact: true}
	if exact {
		s.cutter.barren = from
	}
	switch store := c.store.(type) {
	case *input.File:
		if f.kind == values {
			c.to = s.cutter.cutValues(store, from, size, store.Size())
		} else {
			c.to, c.exact, c.overrun = min(from+int64(size), store.Size()), exact, longestRow
		}
	case *input.Stream:
		arrived, ended := store.Want(from + int64(size))
		if c.to = s.cutter.cut(store, &f, from, size, arrived); c.to <= from && !ended && s.mayWait(c, arrived) {
			s.wake = wake
			store.Notify(arrived, wake)
			return nil, source.Pending
		}
	}
	if c.to <= from {
		return nil, source.Exhausted
	}
	s.store, s.claimed = c.store, c.to
	return c, source.Claimed
}

// mayWait reports whether the script can afford to wait for the stream to
// bring c a boundary. It cannot if its own reader would not wait, unless it
// has earlier rows to get on with.
func (s *rows[C, P]) mayWait(c *chunk[C, P], arrived int64) bool {
	if s.store != nil && s.bridge(s.position()).to < c.from && arrived-c.from < longestRow {
		return true
	}
	return !c.format.mayHoldRow(s.cutter.peek(c.store, c.from, min(arrived, c.from+probeSize)), arrived-c.from)
}

// bridge returns the gap at the reader, which is usually empty.
func (s *rows[C, P]) bridge(reader int64) *gap {
	if s.gap.from != reader {
		s.gap = gap{from: reader, to: reader}
	}
	return &s.gap
}
