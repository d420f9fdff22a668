package scan

import (
	"math"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/internal/simd"
)

// A grid is the index of a window of CSV: every field's start and stop, inside
// any quotes, and every record's end. It assumes that quotes come in pairs
// around fields, and flags each place where that or anything else is amiss, so
// a record with no flag in it is just what encoding/csv would read.
type grid struct {
	base          int // where the window begins
	size          int // the length of the next window
	line, lines   int // the next record's place in ends, and their number
	field, fields int // the same for its first field

	hasOdd, hasEscapes bool
	judged, bare       bool // see isBare
	index
	ends    [window]uint16
	odd     bitmap // bytes that need the parser
	escapes bitmap // doubled quotes, and carriage returns within quotes
}

type bitmap = [windowWords]uint64

// leastWindow keeps the waste small when most windows are given up early.
const leastWindow = 256

// build indexes the window at pos, which is not within a record.
func (g *grid) build(data []byte, pos int, d *dialect) {
	g.base, g.line, g.lines, g.field, g.judged = pos, 0, 0, 0, false
	if d.comma >= utf8.RuneSelf || d.trim && unicode.IsSpace(d.comma) {
		return
	}
	part := data[pos:min(len(data), pos+g.size)]
	g.text, g.size = view(part), min(2*g.size, window)
	var m masks
	n := simd.Words(len(part))
	simd.Mask(m.ends[:n], part, '\n', '\n')
	simd.Mask(m.stops[:n], part, byte(d.comma), byte(d.comma))
	m.hasQuotes = simd.Mask(m.quotes[:n], part, '"', '"')
	m.hasReturns = simd.Mask(m.returns[:n], part, '\r', '\r')
	g.hasOdd, g.hasEscapes = false, false
	if d.comment != 0 {
		lead := string(d.comment)[0]
		g.hasOdd = simd.Mask(g.odd[:n], part, lead, lead)
	}
	if m.hasQuotes || m.hasReturns || g.hasOdd || d.trim {
		g.refine(&m, part, d)
		g.fields = g.delimit(m.starts[:n], m.stops[:n])
	} else {
		for i := range m.stops[:n] {
			m.stops[i] |= m.ends[i]
		}
		g.fields = g.adjoin(m.stops[:n])
	}
	g.stopList()[g.fields] = math.MaxUint16
	g.lines = simd.Positions(g.ends[:], m.ends[:n])
}

// isBare reports whether the window has only line feeds and visible ASCII, with no quote or backslash.
func (g *grid) isBare(data []byte) bool {
	if !g.judged {
		var found bitmap
		part := data[g.base:][:len(g.text)]
		has := func(first, last byte) bool { return simd.Mask(found[:simd.Words(len(part))], part, first, last) }
		g.judged, g.bare = true, !has('\v', '"') && !has(0, '\t') && !has('\\', '\\') && !has(utf8.RuneSelf, math.MaxUint8)
	}
	return g.bare
}

// masks are the bitmaps from which a grid is built.
type masks struct {
	ends, starts, stops, quotes, returns bitmap
	hasQuotes, hasReturns                bool
}

// refine turns the bitmaps of line ends and commas into those of record ends,
// starts and stops. Bits are moved but never merged, so starts and stops pair
// up again after an odd record.
func (g *grid) refine(m *masks, part []byte, d *dialect) {
	n := simd.Words(len(part))
	var inside bitmap // from each opening quote to just before its closing one
	var parity uint64
	startCarry := uint64(1)
	for i := range m.quotes[:n] {
		in := simd.PrefixParity(m.quotes[i]) ^ parity
		inside[i], parity = in, uint64(int64(in)>>63)
		end := m.ends[i] &^ in
		stop := m.stops[i]&^in | end
		m.ends[i], m.stops[i] = end, stop
		m.starts[i], startCarry = stop<<1|startCarry, stop>>63
	}
	if g.hasOdd {
		g.flagComments(m.ends[:n])
	} else {
		clear(g.odd[:n])
	}
	if m.hasReturns {
		var lineStops bitmap
		stepBack(lineStops[:n], m.ends[:n], m.returns[:n])
		for i := range lineStops[:n] {
			m.stops[i] = m.stops[i]&^m.ends[i] | lineStops[i]
		}
	}
	if d.trim {
		g.trim(m, part)
	}
	if m.hasQuotes {
		g.unquote(m, &inside, n)
	}
}

// flagComments keeps only the flags that are at the start of a line.
func (g *grid) flagComments(ends []uint64) {
	carry := uint64(1)
	for i, end := range ends {
		g.odd[i] &= end<<1 | carry
		carry = end >> 63
	}
}

// trim moves each start over plain spaces, by letting an addition carry it
// along them, and flags a start that may be at any other kind of space.
func (g *grid) trim(m *masks, part []byte) {
	var spaces, controls, leads bitmap
	n := simd.Words(len(part))
	simd.Mask(spaces[:n], part, ' ', ' ')
	simd.Mask(controls[:n], part, '\t', '\r')
	simd.Mask(leads[:n], part, firstSpaceLead, lastSpaceLead)
	var sum, carry uint64
	for i := range spaces[:n] {
		sum, carry = bits.Add64(m.starts[i], spaces[i], carry)
		m.starts[i] = sum &^ spaces[i]
		g.odd[i] |= m.starts[i] & (controls[i] | leads[i]) &^ m.stops[i]
	}
	g.hasOdd = true
}

// unquote moves the starts and stops of quoted fields inside their quotes, and
// flags every quote that is neither there nor one of a doubled pair.
func (g *grid) unquote(m *masks, inside *bitmap, n int) {
	var openCarry, closeCarry, stopCarry, anyOdd, anyEscape uint64
	for i := range m.quotes[:n] {
		var nextStops, nextQuotes uint64
		if i+1 < windowWords {
			nextStops, nextQuotes = m.stops[i+1], m.quotes[i+1]
		}
		quotes := m.quotes[i]
		opens, closes := quotes&inside[i], quotes&^inside[i]
		first := opens & m.starts[i]
		last := closes & (m.stops[i]>>1 | nextStops<<63)
		doubled := closes&(quotes>>1|nextQuotes<<63) | opens&(closes<<1|closeCarry)
		m.starts[i] = m.starts[i]&^first | first<<1 | openCarry
		m.stops[i] = m.stops[i]&^(last<<1|stopCarry) | last
		openCarry, closeCarry, stopCarry = first>>63, closes>>63, last>>63
		odd, escapes := quotes&^(first|last|doubled), doubled|m.returns[i]&inside[i]
		g.odd[i] |= odd
		g.escapes[i] = escapes
		anyOdd, anyEscape = anyOdd|odd, anyEscape|escapes
	}
	g.hasOdd, g.hasEscapes = g.hasOdd || anyOdd != 0, anyEscape != 0
}

// nextBit returns the first set bit of b at or after from, or limit if there
// is none before it.
func (g *grid) nextBit(b *bitmap, from, limit int) int {
	for from < limit {
		if word := b[from/simd.Block] >> (uint(from) % simd.Block); word != 0 {
			return min(from+bits.TrailingZeros64(word), limit)
		}
		from = (from | (simd.Block - 1)) + 1
	}
	return limit
}

// run counts the next records that are ordinary and have count fields. If the
// very next has an escape among its first need fields, the run is only that
// record, and escaped is set.
func (g *grid) run(count, need int) (n int, escaped bool) {
	from, limit := 0, len(g.text)
	if g.line > 0 {
		from = int(g.ends[g.line-1]) + 1
	}
	odd, escape := limit, limit
	if g.hasEscapes {
		escape = g.nextBit(&g.escapes, from, limit)
	}
	if g.hasOdd {
		odd = g.nextBit(&g.odd, from, limit)
	}
	stops, next := g.stopList()[:g.fields+1], g.field
	for n, end := range g.ends[g.line:g.lines] {
		next += count
		if next >= len(stops) || stops[next-1] > end || stops[next] <= end || odd <= int(end) {
			return n, false
		}
		// A line this short may be empty, and then it is not a record.
		if count == 1 && int(end) <= from+1 && (int(end) == from || g.text[from] == '\r') {
			return n, false
		}
		from = int(end) + 1
		if escape < from {
			if escape < int(stops[next-count+need-1]) {
				return max(n, 1), n == 0
			}
			escape = g.nextBit(&g.escapes, from, limit)
		}
	}
	return g.lines - g.line, false
}

// fieldsUpTo returns the number of fields in the window that stop at or before end.
func (g *grid) fieldsUpTo(end uint16) int {
	stops, n := g.stopList(), g.field
	for stops[n] <= end {
		n++
	}
	return n
}

// realign moves on to pos, where the parser found a record to end. The rest of
// the index is good only if it has a record end there too.
func (g *grid) realign(pos int) {
	for g.line < g.lines {
		end := g.ends[g.line]
		g.line++
		if g.base+int(end)+1 == pos {
			g.field = g.fieldsUpTo(end)
			return
		}
		if g.base+int(end) >= pos {
			break
		}
	}
	if g.lines > 0 {
		g.size = leastWindow
	}
	g.line = g.lines
}
