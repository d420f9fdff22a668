package scan

import (
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A follower is a drop-in reader, as its source sees it.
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
	spare  *sync.Pool // of *storage[C]

	store   input.Store // of the latest claim; nil after a restart
	claimed int64       // where that claim ended
	barren  int64       // a stream has no boundary between claimed and here
	gap     gap
	near    *chunk[C, P] // whose bytes the tape holds
	probe   []byte
}

// A gap is what lies between the reader and the next chunk, when it is only
// what the reader would skip anyway.
type gap struct {
	from, to int64
	tally    int
}

// longestRow bounds the search for a boundary. A longer row is the script's.
const longestRow = 4 << 20

func newRows[C any, P cursorOf[C]](reader follower, t *tape, spare *sync.Pool) source.Source[C] {
	if t == nil {
		return nil
	}
	return &rows[C, P]{reader: reader, tape: t, spare: spare}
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
	to, status := from, source.Exhausted
	var overrun int64
	switch store := s.tape.store.(type) {
	case *input.File:
		if to, overrun = min(from+int64(size), store.Size()), longestRow; to > from {
			status = source.Claimed
		}
	case *input.Stream:
		if exact {
			s.barren = from
		}
		to, status = s.await(store, &f, from, size, wake)
		exact = true
	}
	if status != source.Claimed {
		return nil, status
	}
	s.store, s.claimed = s.tape.store, to
	return &chunk[C, P]{rows: s, store: s.store, format: f, from: from, to: to, exact: exact, overrun: overrun}, status
}

// await finds where a chunk of a stream should end: at a boundary, and as near
// to its size as what has arrived allows. It never waits for a fuller chunk.
func (s *rows[C, P]) await(stream *input.Stream, f *format, from int64, size int, wake func()) (int64, source.Status) {
	arrived, ended := stream.Want(from + 2*int64(size))
	s.barren = max(s.barren, from)
	if to := s.boundary(stream, f, max(s.barren, from+int64(size)-1), arrived); to >= 0 {
		return to, source.Claimed
	}
	if to := s.lastBoundary(stream, f, s.barren, min(arrived, from+int64(size))); to >= 0 {
		return to, source.Claimed
	}
	s.barren = arrived
	if ended || arrived-from >= min(longestRow, int64(f.limit)) {
		return 0, source.Exhausted
	}
	if f.mayHoldRow(s.peek(stream, from, min(arrived, from+probeSize+1))) {
		return 0, source.Exhausted
	}
	stream.Notify(arrived, wake)
	return 0, source.Pending
}

const probeSize = 1024

func (s *rows[C, P]) peek(store input.Store, from, to int64) []byte {
	if s.probe == nil {
		s.probe = make([]byte, probeSize+1)
	}
	return s.probe[:store.CopyAt(s.probe[:to-from], from)]
}

// boundary returns the first boundary after from and up to to, or -1.
func (s *rows[C, P]) boundary(store input.Store, f *format, from, to int64) int64 {
	for ; from < to; from += probeSize {
		if at := f.cut(s.peek(store, from, min(to, from+probeSize))); at >= 0 {
			return from + int64(at)
		}
	}
	return -1
}

// lastBoundary returns the last boundary after from and up to to, or -1.
func (s *rows[C, P]) lastBoundary(store input.Store, f *format, from, to int64) int64 {
	for ; from < to; to -= probeSize {
		start := max(from, to-probeSize)
		data, last := s.peek(store, start, to), 0
		for at := f.cut(data); at >= 0; at = f.cut(data[last:]) {
			last += at
		}
		if last > 0 {
			return start + int64(last)
		}
	}
	return -1
}
