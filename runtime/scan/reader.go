package scan

import (
	"bufio"
	"io"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// defaultBuffer is the size of package bufio's buffers.
const defaultBuffer = 4096

// A Reader is a [bufio.Reader] whose lines can be read ahead.
type Reader struct {
	standard *bufio.Reader
	tape     *tape // nil while standard is someone else's, and not yet read ahead
	adoption int64 // if standard is someone else's, the count of adoptions at this one
}

// NewReader is [bufio.NewReader].
func NewReader(r io.Reader) *Reader { return NewReaderSize(r, defaultBuffer) }

// NewReaderSize is [bufio.NewReaderSize]. It too shares the buffer of a reader
// that has a large enough one.
func NewReaderSize(r io.Reader, size int) *Reader {
	switch r := r.(type) {
	case *Reader:
		if r.Size() >= size {
			return r
		}
	case *bufio.Reader:
		if r.Size() >= size {
			return &Reader{standard: r}
		}
	}
	b := &Reader{tape: &tape{r: r}}
	b.standard = bufio.NewReaderSize(b.feed(), size)
	return b
}

// feed returns the tape, with the methods that the input has.
func (b *Reader) feed() io.Reader {
	if _, ok := b.tape.r.(io.WriterTo); ok {
		return writingTape{b.tape}
	}
	return b.tape
}

// Reset is [bufio.Reader.Reset].
func (b *Reader) Reset(r io.Reader) {
	if r == io.Reader(b) || b.standard != nil && r == io.Reader(b.standard) {
		return
	}
	if b.standard == nil {
		b.standard = new(bufio.Reader)
	}
	if b.tape == nil {
		b.tape = new(tape)
	}
	*b.tape = tape{r: r}
	b.drop()
}

// Size is [bufio.Reader.Size].
func (b *Reader) Size() int {
	if b.standard == nil {
		return 0
	}
	return b.standard.Size()
}

// Buffered is [bufio.Reader.Buffered].
func (b *Reader) Buffered() int { return b.standard.Buffered() }

// Peek is [bufio.Reader.Peek].
func (b *Reader) Peek(n int) ([]byte, error) { return b.standard.Peek(n) }

// Discard is [bufio.Reader.Discard].
func (b *Reader) Discard(n int) (discarded int, err error) { return b.standard.Discard(n) }

// Read is [bufio.Reader.Read].
func (b *Reader) Read(p []byte) (n int, err error) { return b.standard.Read(p) }

// ReadByte is [bufio.Reader.ReadByte].
func (b *Reader) ReadByte() (byte, error) { return b.standard.ReadByte() }

// UnreadByte is [bufio.Reader.UnreadByte].
func (b *Reader) UnreadByte() error { return b.standard.UnreadByte() }

// ReadRune is [bufio.Reader.ReadRune].
func (b *Reader) ReadRune() (r rune, size int, err error) { return b.standard.ReadRune() }

// UnreadRune is [bufio.Reader.UnreadRune].
func (b *Reader) UnreadRune() error { return b.standard.UnreadRune() }

// ReadSlice is [bufio.Reader.ReadSlice].
func (b *Reader) ReadSlice(delim byte) (line []byte, err error) { return b.standard.ReadSlice(delim) }

// ReadLine is [bufio.Reader.ReadLine].
func (b *Reader) ReadLine() (line []byte, isPrefix bool, err error) { return b.standard.ReadLine() }

// ReadBytes is [bufio.Reader.ReadBytes].
func (b *Reader) ReadBytes(delim byte) ([]byte, error) { return b.standard.ReadBytes(delim) }

// ReadString is [bufio.Reader.ReadString].
func (b *Reader) ReadString(delim byte) (string, error) { return b.standard.ReadString(delim) }

// WriteTo is [bufio.Reader.WriteTo].
func (b *Reader) WriteTo(w io.Writer) (n int64, err error) { return b.standard.WriteTo(w) }

// Rows returns as a source what ReadString or ReadBytes would give. A row that
// comes with an error is declined.
func (b *Reader) Rows(delim byte) source.Source[Lines] {
	return newRows[Lines](lineReader{b, format{kind: wholeLines, delim: delim, limit: unlimited}}, b.ownTape(), &spareLines)
}

// LineRows returns as a source what ReadLine would give. A line that would
// come in parts is declined.
func (b *Reader) LineRows() source.Source[Lines] {
	return newRows[Lines](lineReader{b, format{kind: trimmedLines, delim: '\n', limit: b.Size()}}, b.ownTape(), &spareLines)
}

// ownTape puts a tape under a shared bufio.Reader if there is none. The old
// state becomes the input, so everyone who holds the reader stays in step.
func (b *Reader) ownTape() *tape {
	if b.tape == nil && b.standard != nil && imitate.Allowed {
		old := *b.standard
		b.tape, b.adoption = &tape{r: &old}, adoptions.Add(1)
		*b.standard = *bufio.NewReaderSize(b.feed(), old.Size())
	}
	return b.tape
}

// adoptions counts the shared readers that have been given a tape.
var adoptions atomic.Int64

// onTape reports whether the tape is sure to lie directly under the buffer.
// Another Reader may have put its own there since.
func (b *Reader) onTape() bool { return b.adoption == 0 || b.adoption == adoptions.Load() }

// unread peeks into a copy, since Peek would spoil UnreadByte.
func (b *Reader) unread() []byte {
	copied := *b.standard
	buffered, _ := copied.Peek(copied.Buffered())
	return buffered
}

// drop empties the buffer.
func (b *Reader) drop() { b.standard.Reset(b.feed()) }

// A lineReader is a Reader as one kind of loop uses it.
type lineReader struct {
	*Reader
	lines format
}

func (l lineReader) format() (format, bool) { return l.lines, l.onTape() }

func (l lineReader) replay(int64, int) {
	l.drop()
	for {
		if _, err := l.ReadSlice(l.lines.delim); err != bufio.ErrBufferFull {
			return
		}
	}
}
