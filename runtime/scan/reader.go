package scan

import (
	"bufio"
	"io"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A buffer is the fields of a bufio.Reader.
type buffer struct {
	buf  []byte
	rd   io.Reader
	r, w int
	err  error // met, but not yet reported
}

var bufferOf = imitate.Mirror[buffer, bufio.Reader]()

func (b *buffer) unread() []byte { return b.buf[b.r:b.w] }

// drop empties the buffer. A read must follow before the script may take a byte back.
func (b *buffer) drop() { b.r, b.w, b.err = 0, 0, nil }

// tape returns the tape under the buffer, and puts one there if there is none. A nil buffer has none.
func (b *buffer) tape() *tape {
	if b == nil {
		return nil
	}
	t := insertTape(&b.rd)
	t.failed = t.failed || b.err != nil
	return t
}

// DelimitedRows returns as a source what ReadString or ReadBytes would give. A row that
// comes with an error is declined.
func DelimitedRows(b *bufio.Reader, delim byte) source.Source[Lines] {
	return lineRows(b, format{kind: wholeLines, delim: delim, limit: unlimited})
}

// ReadLineRows returns as a source what ReadLine would give. A line that would
// come in parts is declined.
func ReadLineRows(b *bufio.Reader) source.Source[Lines] {
	return lineRows(b, format{kind: trimmedLines, delim: '\n', limit: b.Size()})
}

func lineRows(b *bufio.Reader, f format) source.Source[Lines] {
	in := bufferOf(b)
	t := in.tape()
	return newRows[Lines](lineReader{b, in, t, f}, t, &spareLines)
}

// A lineReader is a bufio.Reader as one kind of loop uses it.
type lineReader struct {
	*bufio.Reader
	*buffer
	from  *tape
	lines format
}

// format refuses once Reset has taken the tape away.
func (l lineReader) format() (format, bool) { return l.lines, tapeOf(l.rd) == l.from }

func (l lineReader) replay(int64, int) {
	l.drop()
	for {
		if _, err := l.ReadSlice(l.lines.delim); err != bufio.ErrBufferFull {
			return
		}
	}
}
