package scan

import (
	"strings"
	"unicode"
)

// parse reads the next record into cells without the index, under any
// dialect. There may be none, if only comments and empty lines are left. It is
// not sound if encoding/csv would fail on it, or if the chunk ends first; the
// cursor then goes on from the next line, as encoding/csv does.
func (r *Records) parse() (found, sound bool) {
	d := &r.format.csv
	rest := view(r.data[r.next:])
	for rest != "" {
		line, after, ended := strings.Cut(rest, "\n")
		if !ended || line != "" && line != "\r" && (d.comment == 0 || !strings.HasPrefix(line, string(d.comment))) {
			break
		}
		rest = after
	}
	r.start, r.parsed, r.cells = len(r.data)-len(rest), true, r.cells[:0]
	if found = rest != ""; found {
		rest, sound = r.parseFields(rest)
	}
	r.next = len(r.data) - len(rest)
	return found, sound
}

func (r *Records) parseFields(text string) (rest string, sound bool) {
	d := &r.format.csv
	comma := string(d.comma)
	line, rest, ended := strings.Cut(text, "\n")
	for ended {
		if d.trim {
			line = strings.TrimLeftFunc(line, unicode.IsSpace)
		}
		if !strings.HasPrefix(line, `"`) {
			field, after, more := strings.Cut(line, comma)
			if !more {
				field = strings.TrimSuffix(field, "\r")
			}
			if !d.lazy && strings.Contains(field, `"`) {
				break
			}
			r.cells, line = append(r.cells, field), after
			if !more {
				return rest, true
			}
			continue
		}
		inner := text[len(text)-len(rest)-len(line):]
		size, closed := closingQuote(inner, comma, d.lazy)
		if size >= len(line) {
			line, rest, ended = strings.Cut(inner[size:], "\n")
		} else {
			line = line[1+size:]
		}
		if !closed || !ended {
			break
		}
		r.cells = append(r.cells, r.unescape(inner[:size]))
		var more bool
		if line, more = strings.CutPrefix(line[1:], comma); !more {
			return rest, true
		}
	}
	return rest, false
}

// closingQuote returns the position in inner, which follows an opening quote,
// of the quote that closes the field, or else of the first error.
func closingQuote(inner, comma string, lazy bool) (at int, closed bool) {
	for {
		i := strings.IndexByte(inner[at:], '"')
		if i < 0 {
			return len(inner), false
		}
		at += i
		switch after := inner[at+1:]; {
		case strings.HasPrefix(after, `"`):
			at += 2
		case strings.HasPrefix(after, comma), strings.HasPrefix(after, "\n"), strings.HasPrefix(after, "\r\n"):
			return at, true
		case lazy:
			at++
		default:
			return at, false
		}
	}
}
