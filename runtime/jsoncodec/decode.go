package jsoncodec

import (
	binaryorder "encoding/binary"
	"math"
	"math/bits"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
	"github.com/makeparallel/makeparallel/runtime/number"
)

// A decoder walks one text. Its methods take the place of a value's first byte, and give the place after its last, or odd.
// They store the value at p. If that is nil they only check that they could.
type decoder struct {
	s       string // has at least eight bytes
	depth   int
	checked bool // all of the text is known to be well formed
	inPart  bool // of a long array, so that the other cores have work already

	mode Mode
	switches

	// doubt says that the text has something that only version 2 may reject: a repeated key, or bytes that are not UTF-8.
	doubt bool
}

const odd = -1

func (d *decoder) has(m Mode) bool { return d.mode&m != 0 }

// load returns the eight bytes at a place in s, which has at least eight. Those past its end are zero, which ends any token.
func load(s string, at int) uint64 {
	from := min(at, len(s)-8)
	return binaryorder.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), from))[:]) >> (8 * uint(at-from))
}

func (d *decoder) value(n *node, at int, p unsafe.Pointer) int {
	s := d.s
	w := load(s, at)
	if byte(w) == 'n' {
		return d.null(n, at, p)
	}
	switch n.kind {
	case text:
		if byte(w) != '"' {
			return odd
		}
		end := at + 1
		marks := syntax.NotPlain(load(s, end))
		for ; marks == 0; marks = syntax.NotPlain(load(s, end)) {
			end += 8
		}
		end += bits.TrailingZeros64(marks) / 8
		switch {
		case syntax.Peek(s, end) != '"':
			return d.escaped(at, (*string)(p))
		case p == nil:
		case d.has(Views):
			*(*string)(p) = s[at+1 : end]
		default:
			*(*string)(p) = strings.Clone(s[at+1 : end])
		}
		return end + 1
	case signed, unsigned:
		return d.integer(n, at, p)
	case float:
		return d.float(n.size, at, p)
	case boolean:
		truth := uint32(w) == 't'|'r'<<8|'u'<<16|'e'<<24
		if !truth && w<<24>>24 != 'f'|'a'<<8|'l'<<16|'s'<<24|'e'<<32 {
			return odd
		}
		if p != nil {
			*(*bool)(p) = truth
		}
		return at + len("false") - int(one(truth))
	case structure:
		return d.object(n.object, at, p)
	}
	return d.other(n, at, p)
}

// other is value for the rarer kinds, whose variables would otherwise cost every call.
func (d *decoder) other(n *node, at int, p unsafe.Pointer) int {
	s := d.s
	if d.has(Whole) && p != nil && (n.kind == raw || n.kind >= slice) {
		return odd
	}
	switch n.kind {
	case literal:
		end, standard := syntax.Number(s, at)
		if !standard {
			return odd
		} else if p != nil {
			*(*string)(p) = strings.Clone(s[at:end])
		}
		return end
	case quoted:
		if syntax.Peek(s, at) != '"' || syntax.Peek(s, at+1) == 'n' {
			return odd
		}
		if end := d.value(n.elem, at+1, p); syntax.Peek(s, end) == '"' {
			return end + 1
		}
	case instant:
		return d.instant(at, (*time.Time)(p))
	case raw:
		end := d.skip(at)
		if end != odd && p != nil {
			*(*[]byte)(p) = append((*(*[]byte)(p))[:0], s[at:end]...)
		}
		return end
	case ownJSON, ownText:
		return d.own(n, at, p)
	case array:
		return d.array(n, at, p)
	case slice, table, pointer, dynamic, embedded:
		// Nothing tracks the strings in other memory, so those are never views.
		mode := d.mode
		d.mode &^= Views
		at = d.reference(n, at, p)
		d.mode = mode
		return at
	}
	return odd
}

func (d *decoder) reference(n *node, at int, p unsafe.Pointer) int {
	switch n.kind {
	case slice:
		return d.slice(n, at, (*header)(p))
	case table:
		return d.table(n, at, p)
	case dynamic:
		return d.dynamic(at, (*any)(p))
	}
	if p != nil {
		slot := (*unsafe.Pointer)(p)
		if *slot == nil && n.kind == pointer {
			*slot = reflect.New(n.elem.typ).UnsafePointer()
		} else if *slot == nil {
			*slot = reflect.New(n.typ).UnsafePointer()
		}
		p = unsafe.Add(*slot, n.offset)
	}
	return d.value(n.elem, at, p)
}

// null clears a reference, and leaves other values as they are. Version 2 clears those too, but is given only zero targets.
func (d *decoder) null(n *node, at int, p unsafe.Pointer) int {
	switch {
	case !strings.HasPrefix(d.s[at:], "null") || n.kind == foreign || d.has(Whole) && p != nil:
		return odd
	case n.kind == raw || n.kind == embedded || n.kind == ownJSON || n.kind == ownText:
		return d.other(n, at, p)
	case p == nil:
	case n.kind == dynamic:
		return d.dynamic(at, (*any)(p))
	case n.kind == slice:
		*(*header)(p) = header{}
	case n.kind == table || n.kind == pointer:
		*(*unsafe.Pointer)(p) = nil
	}
	return at + len("null")
}

// escaped reads a string that may have escapes, or bytes that are not ASCII.
func (d *decoder) escaped(at int, p *string) int {
	end, err := syntax.String(d.s, at)
	if err != nil {
		return odd
	}
	quoted := d.s[at:end]
	if !utf8.ValidString(quoted) {
		return odd
	}
	escapes := strings.IndexByte(quoted, '\\') >= 0
	d.doubt = d.doubt || escapes // Half a surrogate pair is an error there.
	if p != nil {
		if *p = syntax.Unquote(quoted); !escapes && !d.has(Views) {
			*p = strings.Clone(*p)
		}
	}
	return end
}

// skip moves over a value that no field takes.
func (d *decoder) skip(at int) int {
	if c := syntax.Peek(d.s, at); c == '"' {
		if end := d.value(textNode, at, nil); end != odd || d.has(V2) {
			return end
		}
	} else if c == '{' || c == '[' {
		d.doubt = true
	}
	end, err := syntax.Standard.Value(d.s, at, d.depth)
	if err != nil {
		return odd
	}
	return end
}

var textNode = &node{kind: text}

// integer takes up to 19 digits, which cannot overflow 64 bits. What follows them is for the caller to reject.
func (d *decoder) integer(n *node, at int, p unsafe.Pointer) int {
	s := d.s
	minus := one(syntax.Peek(s, at) == '-')
	at += int(minus)
	w := load(s, at)
	count := bits.TrailingZeros64(syntax.NotDigits(w)) / 8
	if count == 0 || byte(w) == '0' && (count > 1 || minus != 0) {
		return odd
	}
	magnitude := number.Digits(w, count)
	for more := count; more == 8; count += more {
		w = load(s, at+count)
		more = bits.TrailingZeros64(syntax.NotDigits(w)) / 8
		magnitude = magnitude*tens[more] + number.Digits(w, more)
	}
	limit := ^uint64(0) >> ((64 - 8*n.size) & 63)
	if n.kind == signed {
		limit = limit>>1 + minus
	} else if minus != 0 {
		return odd
	}
	if count > 19 || magnitude > limit {
		return odd
	}
	if p != nil {
		store(p, n.size, magnitude^-minus+minus)
	}
	return at + count
}

var tens = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

func store(p unsafe.Pointer, size uintptr, x uint64) {
	switch size {
	case 8:
		*(*uint64)(p) = x
	case 4:
		*(*uint32)(p) = uint32(x)
	case 2:
		*(*uint16)(p) = uint16(x)
	default:
		*(*uint8)(p) = uint8(x)
	}
}

// float converts up to seven digits on each side of the point by itself. They and their scale are exact, so one division rounds rightly.
func (d *decoder) float(size uintptr, at int, p unsafe.Pointer) int {
	s := d.s
	minus := one(syntax.Peek(s, at) == '-')
	whole, end := load(s, at+int(minus)), at+int(minus)
	count, places, fraction := bits.TrailingZeros64(syntax.NotDigits(whole))/8, 0, uint64(0)
	if end += count; syntax.Peek(s, end) == '.' {
		fraction = load(s, end+1)
		places = bits.TrailingZeros64(syntax.NotDigits(fraction)) / 8
		end += 1 + places
	}
	if size != 8 || uint(count-1) >= 7 || places == 8 || s[end-1] == '.' || syntax.Peek(s, end)|0x20 == 'e' || byte(whole) == '0' && count > 1 {
		return d.anyFloat(size, at, p)
	}
	if p != nil {
		scale := tens[places]
		x := float64(int64(number.Digits(whole, count)*scale+number.Digits(fraction, places))) / float64(int64(scale))
		*(*uint64)(p) = math.Float64bits(x) | minus<<63
	}
	return end
}

func (d *decoder) anyFloat(size uintptr, at int, p unsafe.Pointer) int {
	end, standard := syntax.Number(d.s, at)
	if !standard {
		return odd
	}
	x, err := number.ParseFloat(d.s[at:end], 8*int(size))
	switch {
	case err != nil:
		return odd
	case p == nil:
	case size == 8:
		*(*float64)(p) = x
	default:
		*(*float32)(p) = float32(x)
	}
	return end
}

// instant takes only what RFC 3339 allows. The versions of the library differ on the few other spellings that package time reads.
func (d *decoder) instant(at int, p *time.Time) int {
	end := d.value(textNode, at, nil)
	if end-at < len(`"2006-01-02T15:04:05Z"`) || d.s[at] != '"' {
		return odd
	}
	s := d.s[at+1 : end-1]
	if zone := s[len(s)-len("07:00"):]; s[len("2006-01-02T15")] != ':' || s[len("2006-01-02T15:04:05")] == ',' ||
		zone[4] != 'Z' && (zone[:2] > "23" || zone[3:] > "59") {
		return odd
	}
	var t time.Time
	if t.UnmarshalText(unsafe.Slice(unsafe.StringData(s), len(s))) != nil {
		return odd
	}
	if p != nil {
		*p = t
	}
	return end
}

// enter moves into an array or an object, and reports whether it has an item. If not, it gives its end, or odd.
func (d *decoder) enter(at int, opener byte) (next int, more bool) {
	if syntax.Peek(d.s, at) != opener || d.depth >= syntax.MaxDepth {
		return odd, false
	}
	if next, more = syntax.Open(d.s, at); more {
		d.depth++
	}
	return next, more
}

// next moves from the end of an item, which may be odd, as enter does.
func (d *decoder) next(at int, closer byte) (next int, more bool) {
	switch at = syntax.Space(d.s, at); syntax.Peek(d.s, at) {
	case ',':
		return syntax.Space(d.s, at+1), true
	case closer:
		d.depth--
		return at + 1, false
	}
	return odd, false
}

// object decodes into a struct. Keys tend to come in the order of the fields, so each is first compared with the next of those.
func (d *decoder) object(o *object, at int, p unsafe.Pointer) int {
	s := d.s
	var seen, strangers uint64
	at, more := d.enter(at, '{')
	for guess := o.first; more; {
		f := guess
		if f.head[0].differs(load(s, at)) == 0 && (f.length <= 8 || f.matchesRest(s, at)) {
			at += f.length
		} else if f, at = d.lookUp(o, at, &strangers); at == odd {
			return odd
		}
		if syntax.Peek(s, at) != ':' {
			if at = syntax.Space(s, at); syntax.Peek(s, at) != ':' {
				return odd
			}
		}
		at = syntax.Space(s, at+1)
		if f == nil {
			at = d.skip(at)
		} else {
			var place unsafe.Pointer
			if p != nil && !f.unused {
				place = unsafe.Add(p, f.offset)
			}
			if seen|f.bit == seen {
				d.doubt = true
			}
			at, guess, seen = d.value(f.node, at, place), f.next, seen|f.bit
		}
		if syntax.Peek(s, at) == ',' {
			at = syntax.Space(s, at+1)
		} else {
			at, more = d.next(at, '}')
		}
	}
	if d.has(Whole) && p != nil && (o.stored&^seen != 0 || o.partial || len(o.fields) > 64) {
		return odd
	}
	return at
}

func (f *field) matchesRest(s string, at int) bool {
	differences := f.head[1].differs(load(s, at+8))
	for i := range f.tail {
		differences |= f.tail[i].differs(load(s, at+16+8*i))
	}
	return differences == 0
}

// lookUp moves over a key, and returns its field or nil. Strangers has a bit for the hash of each key that had no field.
func (d *decoder) lookUp(o *object, at int, strangers *uint64) (*field, int) {
	s := d.s
	if syntax.Peek(s, at) != '"' {
		return nil, odd
	}
	w, end := load(s, at+1), at+1
	marks := syntax.NotPlain(w)
	for ; marks == 0; marks = syntax.NotPlain(load(s, end)) {
		end += 8
	}
	if end += bits.TrailingZeros64(marks) / 8; syntax.Peek(s, end) != '"' {
		return d.search(o, at)
	}
	hash := hashKey(w, end-at-1)
	for f := o.buckets[hash>>o.shift]; f != nil; f = f.sibling {
		if f.head[0].differs(load(s, at)) == 0 && (f.length <= 8 || f.matchesRest(s, at)) {
			return f, end + 1
		}
	}
	if o.subtle || d.strict {
		return d.search(o, at)
	}
	bit := uint64(1) << (hash >> 58)
	d.doubt, *strangers = d.doubt || *strangers&bit != 0, *strangers|bit
	return nil, end + 1
}

// search is lookUp for any key.
func (d *decoder) search(o *object, at int) (found *field, end int) {
	if end = d.escaped(at, nil); end == odd {
		return nil, odd
	}
	name, alike := syntax.Unquote(d.s[at:end]), 0
	for i := range o.fields {
		if f := &o.fields[i]; f.name == name {
			return f, end
		} else if !d.has(V2) && strings.EqualFold(f.name, name) {
			found, alike = f, alike+1
		}
	}
	if d.doubt = true; alike > 1 || alike == 0 && d.strict {
		return nil, odd
	}
	return found, end
}
