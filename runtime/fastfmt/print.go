// Package fastfmt takes one verb of a format and one operand of a basic type, and prints or scans that as package fmt
// would, with no boxing. The compiler cuts a constant format with [Split] or [SplitScan], and writes a call for each piece.
package fastfmt

import (
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/number"
)

// Allowed says that this package was tested against this version of Go. Generated code calls package fmt otherwise.
const Allowed = imitate.Allowed

// A Verb is a directive such as %-8.2f. Each method appends an operand, and requires that the verb [Verb.Prints] its kind.
type Verb struct {
	Letter           byte
	Left, Zero, Plus bool // the flags - 0 +
	HasPrecision     bool
	Width, Precision uint8
}

// A Piece is some text, and then a verb unless that has no letter.
type Piece struct {
	Text string
	Verb Verb
}

// Split cuts a format for printing. It reports false if that has anything but text, %% and verbs that a Verb can hold.
func Split(format string) (pieces []Piece, ok bool) {
	for text := ""; ; {
		before, rest, found := strings.Cut(format, "%")
		if text += before; !found {
			return append(pieces, Piece{Text: text}), true
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			text += "%"
			continue
		}
		format = strings.TrimLeft(rest, "-0+")
		flags := rest[:len(rest)-len(format)]
		v := Verb{Left: strings.Contains(flags, "-"), Plus: strings.Contains(flags, "+")}
		v.Zero = strings.Contains(flags, "0") && !v.Left
		v.Width, format = leadingNumber(format)
		if format, v.HasPrecision = strings.CutPrefix(format, "."); v.HasPrecision {
			v.Precision, format = leadingNumber(format)
		}
		if format == "" || format[0]|0x20-'a' >= 26 {
			return nil, false
		}
		v.Letter, format = format[0], format[1:]
		v.Plus = v.Plus && v.Letter != 'v' // There it asks for the names of fields.
		pieces, text = append(pieces, Piece{text, v}), ""
	}
}

// leadingNumber takes up to two digits. A third is then no letter, so its format is refused.
func leadingNumber(s string) (n uint8, rest string) {
	for i := 0; i < 2 && s != "" && isDigit(s[0]); i++ {
		n, s = n*10+s[0]-'0', s[1:]
	}
	return n, s
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// A Kind is a kind of operand. It has the name of the method that prints it.
type Kind string

const (
	Int    Kind = "Int"
	Uint   Kind = "Uint"
	Float  Kind = "Float"
	String Kind = "String"
	Bytes  Kind = "Bytes"
	Bool   Kind = "Bool"
)

// Prints reports whether the verb is handled for a kind of operand.
func (v Verb) Prints(kind Kind) bool {
	letters := ""
	switch {
	case kind == Float:
		letters = "feEgGv"
	case v.HasPrecision && kind == String && !v.Plus:
		letters = "sv"
	case v.HasPrecision:
	case kind == Int || kind == Uint:
		if letters = "dvxXob"; !v.Plus && !v.Zero {
			letters += "c"
		}
	case v.Plus:
	case kind == String:
		letters = "svqxX"
	case kind == Bytes:
		letters = "sqxX"
	case kind == Bool:
		letters = "tv"
	}
	return v.Letter != 0 && strings.IndexByte(letters, v.Letter) >= 0
}

// Int appends a signed integer.
func (v Verb) Int(b []byte, n int64) []byte {
	if n < 0 && v.Letter != 'c' {
		return v.integer(b, -uint64(n), true)
	}
	return v.integer(b, uint64(n), false)
}

// Uint appends an unsigned integer.
func (v Verb) Uint(b []byte, n uint64) []byte { return v.integer(b, n, false) }

func (v Verb) integer(b []byte, n uint64, negative bool) []byte {
	start, base := len(b), 10
	switch v.Letter {
	case 'c':
		return v.pad(utf8.AppendRune(b, rune(min(n, utf8.MaxRune+1))), start, start)
	case 'x', 'X':
		base = 16
	case 'o':
		base = 8
	case 'b':
		base = 2
	}
	if negative {
		b = append(b, '-')
	} else if v.Plus {
		b = append(b, '+')
	}
	digits := len(b)
	if b = strconv.AppendUint(b, n, base); v.Letter == 'X' {
		for i := digits; i < len(b); i++ {
			if b[i] >= 'a' {
				b[i] -= 'a' - 'A'
			}
		}
	}
	return v.pad(b, start, digits)
}

// Float appends a float of 32 or 64 bits.
func (v Verb) Float(b []byte, x float64, bitSize int) []byte {
	letter, precision := v.Letter, 6
	if letter == 'v' {
		letter = 'g'
	}
	if v.HasPrecision {
		precision = int(v.Precision)
	} else if letter == 'g' || letter == 'G' {
		precision = -1
	}
	start := len(b)
	if v.Plus && (math.IsNaN(x) || !math.Signbit(x) && !math.IsInf(x, 1)) { // Infinity brings its own sign.
		b = append(b, '+')
	}
	if b = number.AppendFloat(b, x, letter, precision, bitSize); v.Width == 0 {
		return b
	}
	digits := start
	if b[start] == '-' || b[start] == '+' {
		digits++
	}
	v.Zero = v.Zero && isDigit(b[digits])
	return v.pad(b, start, digits)
}

// String appends a string.
func (v Verb) String(b []byte, s string) []byte {
	start := len(b)
	switch v.Letter {
	case 'q':
		b = strconv.AppendQuote(b, s)
	case 'x':
		b = appendHex(b, s, "0123456789abcdef")
	case 'X':
		b = appendHex(b, s, "0123456789ABCDEF")
	default:
		if v.HasPrecision {
			s = leadingCharacters(s, v.Precision)
		}
		b = append(b, s...)
	}
	return v.pad(b, start, start)
}

func leadingCharacters(s string, n uint8) string {
	for i := range s {
		if n == 0 {
			return s[:i]
		}
		n--
	}
	return s
}

func appendHex(b []byte, s, digits string) []byte {
	_ = digits[15]
	for i := range len(s) {
		b = append(b, digits[s[i]>>4], digits[s[i]&15])
	}
	return b
}

// Bytes appends a slice of bytes.
func (v Verb) Bytes(b, text []byte) []byte {
	return v.String(b, unsafe.String(unsafe.SliceData(text), len(text)))
}

// Bool appends true or false.
func (v Verb) Bool(b []byte, truth bool) []byte {
	return v.pad(strconv.AppendBool(b, truth), len(b), len(b))
}

// pad widens b[start:] to the verb's width. Zeros go after the sign, which ends at digits.
func (v Verb) pad(b []byte, start, digits int) []byte {
	if v.Width == 0 {
		return b
	}
	missing, end, filler := int(v.Width)-utf8.RuneCount(b[start:]), len(b), byte(' ')
	for range missing {
		b = append(b, ' ')
	}
	if missing <= 0 || v.Left {
		return b
	}
	if v.Zero {
		start, filler = digits, '0'
	}
	copy(b[start+missing:], b[start:end])
	for i := range missing {
		b[start+i] = filler
	}
	return b
}

// A Line is a buffer for text that a writer is to be given, which Go would otherwise allocate for each call.
type Line struct{ Bytes []byte }

var lines = sync.Pool{New: func() any { return &Line{make([]byte, 0, 256)} }}

// maxLine bounds the buffers that are kept.
const maxLine = 64 << 10

// NewLine returns an empty Line.
func NewLine() *Line { return lines.Get().(*Line) }

// Finish makes one Write of b, which was appended to l.Bytes, and gives up both.
func (l *Line) Finish(w io.Writer, b []byte) (int, error) {
	n, err := w.Write(b)
	if cap(b) <= maxLine {
		l.Bytes = b[:0]
		lines.Put(l)
	}
	return n, err
}

// Map appends m as the verb %v does, given the function that appends a value.
func Map[V any](b []byte, m map[string]V, value func([]byte, V) []byte) []byte {
	b = append(b, "map["...)
	for i, key := range slices.Sorted(maps.Keys(m)) {
		if i > 0 {
			b = append(b, ' ')
		}
		b = value(append(append(b, key...), ':'), m[key])
	}
	return append(b, ']')
}
