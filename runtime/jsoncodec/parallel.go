package jsoncodec

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// A long array is decoded in parts, side by side. A part starts at a guess, and counts only if the one before it ends there.

// partBytes is about how much text a part has, and how much of an array is decoded before it is taken for a long one.
var partBytes = 64 << 10

// A part is a run of elements.
type part struct {
	from, to int  // the places of its first element, and of what follows its last; that may be odd
	more     bool // the array goes on
	doubt    bool
	elements header
}

// inParts decodes the rest of a slice that had no room when its array began, at first. It has reached the element at a place.
// It gives what [decoder.next] gave for the last element that it took.
func (d *decoder) inParts(n *node, first, at int, h *header) (next int, more bool) {
	workers := settings.Get().Workers
	seam := syntax.Seam(unsafe.Slice(unsafe.StringData(d.s[first:]), min(at-first, 2*partBytes)))
	if workers < 2 || seam == "" || n.elem.size == 0 {
		return at, true
	}
	var done []part
	more, length := true, h.len
	// The array may end anywhere, so a round takes on no more text than has been decoded already, for each worker.
	for right := true; right && more && at < len(d.s); {
		parts := cut(d.s, at, seam, at-first, workers*min((at-first)/partBytes, 64))
		decodeParts(*d, n, parts)
		for _, p := range parts {
			if right = p.from == at; !right {
				break
			}
			done, length, d.doubt = append(done, p), length+p.elements.len, d.doubt || p.doubt
			if at, more = p.to, p.more; !more {
				break
			}
		}
	}
	if at == odd {
		return odd, false
	} else if !more {
		d.depth--
	}
	n.join(h, done, length)
	return at, more
}

// cut returns up to so many parts, of which the first starts at a place. If no seam is within reach, the last takes all the rest.
func cut(s string, at int, seam string, reach, count int) (parts []part) {
	for len(parts) < count && at < len(s) {
		p := part{from: at, to: len(s)}
		if i := strings.Index(s[min(at+partBytes, len(s)):min(at+partBytes+reach, len(s))], seam); i >= 0 {
			p.to = at + partBytes + i + strings.IndexAny(seam, "{[")
		}
		parts, at = append(parts, p), p.to
	}
	return parts
}

func decodeParts(model decoder, n *node, parts []part) {
	model.inPart = true
	pool.Each(len(parts), func(i int) {
		d, p := model, parts[i]
		at, h := p.from, &p.elements
		for p.more = true; p.more && at < p.to; h.len++ {
			if h.len == h.cap {
				n.at(unsafe.Pointer(h)).Grow(max(h.len, 64))
			}
			at, p.more = d.next(d.value(n.elem, at, element(h.data, n.elem, h.len)), ']')
		}
		p.to, p.doubt = at, d.doubt
		parts[i] = p
	})
}

// join appends the parts' elements, and leaves the slice with the capacity that growing by one at a time would have.
func (n *node) join(h *header, parts []part, length int) {
	all, had := n.at(unsafe.Pointer(h)), h.len
	for h.cap < length && !grow.FollowsRule(int(n.elem.size), h.cap+1) {
		h.len = h.cap
		n.grow(h)
	}
	capacity := h.cap
	for capacity < length {
		capacity = grow.ByRule(int(n.elem.size), capacity, capacity+1)
	}
	if h.len = had; capacity > h.cap {
		larger := reflect.MakeSlice(n.typ, had, capacity)
		reflect.Copy(larger, all)
		all.Set(larger)
	}
	h.len = length
	for i := range parts {
		had += reflect.Copy(all.Slice(had, length), n.at(unsafe.Pointer(&parts[i].elements)))
	}
}
