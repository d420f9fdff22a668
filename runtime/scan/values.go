package scan

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// Values is a cursor over the JSON values of a chunk. It only finds where they
// end; Decode checks them.
type Values struct {
	walk
	start   int
	counted int   // the tally at the value's start
	closes  []int // where each outermost object or array ends
	close   int   // the first of those after next

	decoder *json.Decoder // unlike Unmarshal, it takes options and reuses its memory
	feed    bytes.Reader
}

// Next moves to the next value, and reports whether there is one.
func (v *Values) Next() bool {
	v.counted += v.next - v.start
	for v.endRun(); v.next < len(v.data); {
		if v.markDue() {
			v.marks = append(v.marks, mark{v.first, v.next, v.counted})
		}
		if v.find() {
			v.n = 1
			return true
		}
		v.start, v.next = v.next, len(v.data)
		if v.refuse() {
			return true
		}
	}
	v.start = v.next
	return false
}

// Value returns a view of the value's text, which nothing has checked, and the options of the decoder.
func (v *Values) Value() (text string, numbers, strict bool) {
	return view(v.data[v.start:v.next]), v.format.json.numbers, v.format.json.strict
}

// Decode stores the value in target as [json.Decoder.Decode] would. After an
// error the row must be declined, since its positions are not the script's.
func (v *Values) Decode(target any) error {
	text := v.data[v.start:v.next]
	if v.feed.Reset(text); v.decoder == nil {
		v.decoder = v.format.json.decoder(&v.feed)
	}
	decoder := v.decoder
	v.decoder = nil // it is kept only if it is left empty and in good order
	end := decoder.InputOffset() + int64(len(text))
	if err := decoder.Decode(target); err != nil {
		return err
	}
	if decoder.InputOffset() != end {
		return json.Unmarshal(text, new(ignored))
	}
	if text[0] == '{' || text[0] == '[' {
		v.decoder = decoder
	}
	return nil
}

// find moves to the next value, unless something else comes first.
func (v *Values) find() bool {
	options := v.format.json
	start := syntax.Space(view(v.data), v.next)
	countFrom := v.next
	if options.array {
		if start == len(v.data) || v.data[start] != ',' {
			return false
		}
		countFrom, start = start+1, syntax.Space(view(v.data), start+1)
	} else if options.peeks {
		countFrom = start
	}
	end := v.endOf(start)
	if end <= start {
		return false
	}
	v.start, v.next, v.counted = start, end, v.counted+start-countFrom
	return true
}

// endOf returns the end of the value at start, or 0 if that is not in the chunk.
func (v *Values) endOf(start int) int {
	if start == len(v.data) {
		return 0
	}
	end := start
	switch v.data[start] {
	case '{', '[':
		for ; v.close < len(v.closes); v.close++ {
			if v.closes[v.close] > start {
				return v.closes[v.close]
			}
		}
		return 0
	case '"':
		var err error
		if end, err = syntax.String(view(v.data), start); err != nil {
			return 0
		}
	default:
		end += bytes.IndexAny(v.data[start:], " \t\r\n,\"[]{}")
	}
	// The standard decoder looks at the byte after anything but a bracket.
	if end >= len(v.data) {
		return 0
	}
	return end
}

func (v *Values) jump(m mark) {
	v.walk.jump(m)
	if v.declined != nil {
		v.closes, v.decoder = new(syntax.Nesting).Scan(v.closes[:0], v.data), nil
	}
	v.start, v.counted = m.pos, m.tally
	v.close, _ = slices.BinarySearch(v.closes, m.pos)
}

func (v *Values) span() (start, end int) { return v.start, v.next }

// tally counts the bytes that the standard decoder's scanner would have seen,
// for the offsets in syntax errors. It leaves the cursor where it was.
func (v *Values) tally(pos int) int {
	probe := Values{walk: v.walk, closes: v.closes}
	probe.declined = nil
	probe.jump(v.lastMark(func(m mark) bool { return m.pos > pos }))
	for probe.next < pos && probe.find() && probe.start < pos {
		probe.counted += probe.next - probe.start
	}
	return probe.counted
}

// ignored takes any value.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }
