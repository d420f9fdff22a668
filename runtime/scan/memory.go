package scan

import (
	"bytes"
	"strings"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A memoryReader is text that the script holds whole, and takes rows from the front of. It is followed like a reader
// that has buffered all of its input.
type memoryReader struct {
	text  string // as it was when the stage opened
	delim byte
	left  func() string
	drop  func(n int)
	from  *tape
}

func memoryRows(delim byte, left func() string, drop func(int)) source.Source[Lines] {
	text := left()
	t := &tape{store: input.InMemory(text), pos: int64(len(text))}
	return newRows[Lines](&memoryReader{text, delim, left, drop, t}, t, &spareLines)
}

// CutRows returns as a source the rows of *left, each with its separator, or nil unless that is one byte.
// What follows the last separator is declined.
func CutRows[T string | []byte](left *T, separator string) source.Source[Lines] {
	if len(separator) != 1 {
		return nil
	}
	// A slice starts with the same two words as a string.
	text := func() string { return *(*string)(unsafe.Pointer(left)) }
	return memoryRows(separator[0], text, func(n int) { *left = (*left)[n:] })
}

// BufferRows returns as a source what ReadString would give.
func BufferRows(b *bytes.Buffer, delim byte) source.Source[Lines] {
	return memoryRows(delim, func() string { return view(b.Bytes()) }, func(n int) { b.Next(n) })
}

// format refuses once the script has put other text in the place of what was left.
func (m *memoryReader) format() (format, bool) {
	left := m.left()
	same := len(left) <= len(m.text) && (left == "" || unsafe.StringData(left) == unsafe.StringData(m.text[len(m.text)-len(left):]))
	return format{kind: wholeLines, delim: m.delim, limit: unlimited}, same
}

func (m *memoryReader) unread() []byte {
	left := m.left()
	return unsafe.Slice(unsafe.StringData(left), len(left))
}

func (m *memoryReader) replay(skipped int64, _ int) {
	m.drop(int(skipped) + strings.IndexByte(m.left()[skipped:], m.delim) + 1)
	m.from.pos, m.from.near = int64(len(m.text)), nil
}
