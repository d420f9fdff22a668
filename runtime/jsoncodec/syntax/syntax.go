// Package syntax finds the tokens of JSON. It is all that the runtime knows of
// JSON's grammar: described sources, streams of values and the decoder use it.
//
// Each function takes a text and the place of a token in it, and gives the place
// that follows. With an error, that is the place of the fault, which is the
// text's length if the text ends too soon.
package syntax

import (
	"errors"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/word"
)

// MaxDepth is the limit on nesting, which bounds the stack.
const MaxDepth = 1000

// ErrDeep says that a value is nested more than [MaxDepth] deep.
var ErrDeep = errors.New("the row is nested more than 1000 deep")

// An Expected error names what should have been at its place.
type Expected string

func (e Expected) Error() string { return string(e) }

// Peek returns the byte at a place, or zero at the end.
func Peek(s string, at int) byte {
	if uint(at) < uint(len(s)) {
		return s[at]
	}
	return 0
}

// Space moves over white space, if there is any.
func Space(s string, at int) int {
	for uint(at) < uint(len(s)) && s[at] <= ' ' && (s[at] == ' ' || s[at] == '\n' || s[at] == '\t' || s[at] == '\r') {
		at++
	}
	return at
}

// Open moves into the array or object that starts at a place. It gives the
// first item's place or, if there is none, the place after the closing bracket.
func Open(s string, at int) (next int, more bool) {
	closer := s[at] + 2 // ] is two after [, and } after {.
	if at = Space(s, at+1); Peek(s, at) == closer {
		return at + 1, false
	}
	return at, true
}

// Next moves from the end of an item to the next one, or past the closer.
func Next(s string, at int, closer byte) (next int, more bool, err error) {
	switch at = Space(s, at); Peek(s, at) {
	case ',':
		return Space(s, at+1), true, nil
	case closer:
		return at + 1, false, nil
	}
	return at, false, Expected("a comma or " + string(closer))
}

// Key moves over the key of a member.
func Key(s string, at int) (int, error) {
	if Peek(s, at) != '"' {
		return at, Expected("a key in double quotes")
	}
	return String(s, at)
}

// Colon moves from the end of a key to its value.
func Colon(s string, at int) (int, error) {
	if at = Space(s, at); Peek(s, at) != ':' {
		return at, Expected("a colon")
	}
	return Space(s, at+1), nil
}

// A Grammar says which texts are values.
type Grammar bool

const (
	// Standard is that of RFC 8259.
	Standard Grammar = false
	// Lenient also has leading zeros, and NaN, Infinity and -Infinity as Python writes them.
	Lenient Grammar = true
)

var words = [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"}

const standardWords = 3

// Value checks and moves over any value, which lies inside so many others.
func (g Grammar) Value(s string, at, depth int) (int, error) {
	switch Peek(s, at) {
	case '"':
		return String(s, at)
	case '{', '[':
		return g.container(s, at, depth+1)
	}
	if end, standard := Number(s, at); standard || end > at && g == Lenient {
		return end, nil
	}
	words := words[:]
	if g == Standard {
		words = words[:standardWords]
	}
	for _, w := range words {
		if strings.HasPrefix(s[at:], w) {
			return at + len(w), nil
		}
	}
	for _, w := range words {
		if strings.HasPrefix(w, s[at:]) {
			return len(s), Expected("a value")
		}
	}
	return at, Expected("a value")
}

func (g Grammar) container(s string, at, depth int) (_ int, err error) {
	if depth > MaxDepth {
		return at, ErrDeep
	}
	closer := s[at] + 2
	at, more := Open(s, at)
	for more {
		if closer == '}' {
			if at, err = Key(s, at); err != nil {
				return at, err
			}
			if at, err = Colon(s, at); err != nil {
				return at, err
			}
		}
		if at, err = g.Value(s, at, depth); err != nil {
			return at, err
		}
		at, more, err = Next(s, at, closer)
	}
	return at, err
}

// Number returns the end of the longest number that starts at a place, and whether it is one by the standard.
// One that the text's end cuts short after its point or its e reaches that end.
func Number(s string, start int) (end int, standard bool) {
	at := start
	if Peek(s, at) == '-' {
		at++
	}
	if end = digits(s, at); end == at {
		return start, false
	}
	standard = end == at+1 || s[at] != '0'
	if Peek(s, end) == '.' && (end+1 == len(s) || s[end+1]-'0' <= 9) {
		end = digits(s, end+1)
	}
	if at = end + 1; Peek(s, end)|0x20 == 'e' {
		if Peek(s, at) == '+' || Peek(s, at) == '-' {
			at++
		}
		if at == len(s) || s[at]-'0' <= 9 {
			end = digits(s, at)
		}
	}
	return end, standard && s[end-1]-'0' <= 9
}

func digits(s string, at int) int {
	for ; at+8 <= len(s); at += 8 {
		if others := NotDigits(word.At(s, at)); others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	for uint(at) < uint(len(s)) && s[at]-'0' <= 9 {
		at++
	}
	return at
}

// NotDigits marks, by its top bit, the first of eight bytes that is no digit. Later marks mean nothing.
func NotDigits(w uint64) uint64 {
	w ^= '0' * word.Ones
	return (w + 0x76*word.Ones | w) & word.Highs
}

// NotPlain marks likewise the first byte that is a quote, a backslash, a control character or not ASCII.
func NotPlain(w uint64) uint64 {
	return (((w ^ '"'*word.Ones) - word.Ones) | ((w ^ '\\'*word.Ones) - word.Ones) | (w - ' '*word.Ones) | w) & word.Highs
}

// String moves over a string. It does not check that the bytes are UTF-8.
func String(s string, at int) (int, error) {
	for at++; at < len(s); at++ {
		// Eight bytes at a time, up to the first quote, backslash or control
		// character. A borrow can only mark bytes after a true one.
		for ; at+8 < len(s); at += 8 {
			w := word.At(s, at)
			if special := NotPlain(w) &^ w; special != 0 {
				at += bits.TrailingZeros64(special) / 8
				break
			}
		}
		switch b := s[at]; {
		case b == '"':
			return at + 1, nil
		case b < ' ':
			return at, Expected(`an escape such as \t`)
		case b != '\\':
		case strings.IndexByte(escapes, Peek(s, at+1)) >= 0:
			at++
		case at+1 == len(s) || s[at+1] == 'u' && strings.Trim(s[at+2:min(at+6, len(s))], "0123456789abcdefABCDEF") == "":
			at += 5
		default:
			return at, Expected(`an escape such as \\`)
		}
	}
	return len(s), Expected("a closing quote")
}

// Each of escapes, after a backslash, stands for the byte at its place in escaped.
const escapes, escaped = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

// Unquote returns the text of a well-formed string. Bytes that are not UTF-8
// are kept, so that their error can name them; half a surrogate pair is U+FFFD.
func Unquote(s string) string {
	s = s[1 : len(s)-1]
	before, rest, found := strings.Cut(s, `\`)
	if !found {
		return s
	}
	code := func(hex string) rune {
		n, _ := strconv.ParseUint(hex, 16, 16)
		return rune(n)
	}
	text := append(make([]byte, 0, len(s)), before...)
	for found {
		if rest[0] != 'u' {
			text, rest = append(text, escaped[strings.IndexByte(escapes, rest[0])]), rest[1:]
		} else {
			r := code(rest[1:5])
			if rest = rest[5:]; utf16.IsSurrogate(r) && strings.HasPrefix(rest, `\u`) {
				if pair := utf16.DecodeRune(r, code(rest[2:6])); pair != utf8.RuneError {
					r, rest = pair, rest[6:]
				}
			}
			text = utf8.AppendRune(text, r)
		}
		before, rest, found = strings.Cut(rest, `\`)
		text = append(text, before...)
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// AppendQuote appends the string whose [Unquote] is text, whatever its bytes.
func AppendQuote(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, b := range text {
		switch {
		case b == '"' || b == '\\':
			dst = append(dst, '\\', b)
		case b < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		default:
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}

// LastObject returns the place of the last object that starts in s and is inside
// no other, or 0. It checks nothing; s must start outside any object or string.
func LastObject(s string) (last int) {
	for at := 0; at < len(s); at++ {
		if s[at] == '{' {
			end, _ := Braces(s, at)
			last, at = at, end-1
		}
	}
	return last
}

// Braces moves over an object by counting its braces, and checks nothing else.
func Braces(s string, at int) (int, error) {
	for depth, quotes := 0, 0; at < len(s); {
		var w uint64
		if at+8 <= len(s) {
			w = word.At(s, at)
		} else {
			w = word.Copy(s[at:])
		}
		// Only braces and backslashes need a look, and the quotes before them a count.
		// One mask takes { and }, and y and DEL, which differ from them in the same bits.
		stop := bits.TrailingZeros64(word.Equal(w|6*word.Ones, '{'|6) | word.Equal(w, '\\'))
		quotes += bits.OnesCount64(word.Equal(w, '"') & (1<<stop - 1))
		if at += stop / 8; stop == 64 {
			continue
		}
		switch c := s[at]; {
		case c == '\\':
			at++
		case quotes%2 == 1:
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return at + 1, nil
			}
		}
		at++
	}
	return len(s), Expected("a closing brace")
}
