package scan

import (
	"bufio"
	"math/bits"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/simd"
)

// Lines is a cursor over the lines or words of a chunk.
type Lines struct {
	walk
	extra int // added to every stop
	base  int // where the window begins
	index
}

// Next moves to the next row that is not declined, and reports whether there is one.
func (l *Lines) Next() bool {
	l.at++
	return l.at < l.n || l.more()
}

// Text returns the row as a view of the chunk.
func (l *Lines) Text() string {
	i := l.at & (window - 1)
	return l.text[l.starts[i]+l.bias : int(l.stops[i])+l.extra]
}

// Bytes returns the row as a view of the chunk. It must not be modified.
func (l *Lines) Bytes() []byte {
	text := l.Text()
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// more starts the next run. A window is never longer than the limit, so no
// row that ends inside one is too long.
func (l *Lines) more() bool {
	for l.endRun(); l.next < len(l.data); {
		if l.markDue() {
			l.marks = append(l.marks, mark{row: l.first, pos: l.next})
		}
		rest := l.data[l.next:]
		part := rest[:min(len(rest), window, l.format.limit)]
		l.base, l.text, l.extra = l.next, view(part), 0
		if l.format.kind == words {
			l.n = l.indexWords(part)
		} else {
			l.n = l.indexLines(part)
		}
		if l.n > 0 {
			l.next = l.end(l.n - 1)
			return true
		}
		if l.long(rest) {
			return true
		}
	}
	return false
}

func (l *Lines) indexLines(part []byte) int {
	var endBits, returnBits [windowWords]uint64
	ends, returns := endBits[:simd.Words(len(part))], returnBits[:simd.Words(len(part))]
	simd.Mask(ends, part, l.format.delim, l.format.delim)
	if l.format.kind == wholeLines {
		l.extra = 1
		return l.adjoin(ends)
	}
	if !simd.Mask(returns, part, '\r', '\r') {
		return l.adjoin(ends)
	}
	stops := returns
	stepBack(stops, ends, returns)
	starts, carry := ends, uint64(1)
	for i, end := range ends {
		starts[i], carry = end<<1|carry, end>>63
	}
	return l.delimit(starts, stops)
}

// stepBack copies the bits of from to dst, moving each one back a byte if that
// byte is in onto. Dst may be either of the others.
func stepBack(dst, from, onto []uint64) {
	var carry uint64
	for i := range dst {
		word, next := from[i], uint64(0)
		if i+1 < len(dst) {
			next = from[i+1]
		}
		moved := onto[i] & (word>>1 | next<<63)
		dst[i], carry = word&^(moved<<1|carry)|moved, moved>>63
	}
}

// Every space beyond ASCII starts with a byte in this range.
const firstSpaceLead, lastSpaceLead = 0xc2, 0xe3

func (l *Lines) indexWords(part []byte) int {
	var spaceBits, otherBits [windowWords]uint64
	spaces, others := spaceBits[:simd.Words(len(part))], otherBits[:simd.Words(len(part))]
	simd.Mask(spaces, part, ' ', ' ')
	if simd.Mask(others, part, firstSpaceLead, lastSpaceLead) {
		addWideSpaces(spaces, others, part)
	}
	simd.Mask(others, part, '\t', '\r')
	starts, stops, carry := others, spaces, uint64(1)
	for i := range spaces {
		space := spaces[i] | others[i]
		afterSpace := space<<1 | carry
		starts[i], stops[i], carry = afterSpace&^space, space&^afterSpace, space>>63
	}
	return l.delimit(starts, stops)
}

// addWideSpaces sets the bits of every space that starts at one of leads. A
// leading byte always starts a rune, even among invalid bytes.
func addWideSpaces(spaces, leads []uint64, part []byte) {
	for i, word := range leads {
		for ; word != 0; word &= word - 1 {
			at := i*simd.Block + bits.TrailingZeros64(word)
			if c := part[at]; c != 0xc2 && c < 0xe1 {
				continue
			}
			if r, width := utf8.DecodeRune(part[at:]); unicode.IsSpace(r) {
				for b := at; b < at+width; b++ {
					spaces[b/simd.Block] |= 1 << (b % simd.Block)
				}
			}
		}
	}
}

// long deals with a row that does not end within a window, and reports whether
// the cursor stops at it.
func (l *Lines) long(rest []byte) bool {
	var start, end int
	var text []byte
	switch l.format.kind {
	case trimmedLines:
		end, text, _ = bufio.ScanLines(rest, false)
	case wholeLines:
		if end = indexAfter(rest, l.format.delim); end > 0 {
			text = rest[:end]
		}
	case words:
		if end, text, _ = bufio.ScanWords(rest, false); text != nil {
			start = cap(rest) - cap(text)
		} else if start = end; start == len(rest) {
			l.next = len(l.data)
			return false
		}
	}
	ended := text != nil
	if !ended {
		end, text = len(rest), rest[start:]
	}
	l.base, l.text, l.extra = l.next+start, view(text), len(text)
	l.delimit(nil, nil)
	l.starts[0], l.stops[0] = 0, 0
	l.next += end
	if !ended || end-start > l.format.limit {
		return l.refuse()
	}
	l.n = 1
	return true
}

// end returns the position after what ends row i of the run.
func (l *Lines) end(i int) int {
	stop := l.base + int(l.stops[i]) + l.extra
	switch {
	case stop == len(l.data) || l.format.kind == wholeLines:
		return stop
	case l.format.kind == words:
		_, width := utf8.DecodeRune(l.data[stop:])
		return stop + width
	case l.data[stop] == '\r':
		return stop + 2
	}
	return stop + 1
}

func (l *Lines) span() (start, end int) { return l.base + int(l.starts[l.at]+l.bias), l.end(l.at) }

func (l *Lines) tally(int) int { return 0 }
