package fastfmt

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/number"
)

// An Input is text that is being scanned. Its methods take what is plainly there. At anything else, an error or only a
// rare spelling, they set Odd; their results then mean nothing, and package fmt must scan the whole text.
type Input struct {
	Rest string
	Odd  bool
}

// SplitScan cuts a format for scanning. It reports false unless the text between its verbs is printable ASCII, and
// the format ends in no space, or in one newline.
func SplitScan(format string) (pieces []Piece, ok bool) {
	body := strings.TrimSuffix(format, "\n")
	odd := func(r rune) bool { return r < ' ' || r > '~' }
	if strings.ContainsFunc(body, odd) || strings.HasSuffix(body, " ") {
		return nil, false
	}
	for _, verb := range strings.Split(body, "%")[1:] {
		if verb == "" || strings.Contains("-0+", verb[:1]) { // Scanning has no flags, and %% skips spaces.
			return nil, false
		}
	}
	return Split(format)
}

// Scans reports whether the verb is handled for a kind of operand.
func (v Verb) Scans(kind Kind) bool {
	switch {
	case v.HasPrecision || v.Letter == 0:
		return false
	case kind == Int || kind == Uint:
		return v.Letter == 'd' || v == Verb{Letter: 'v'}
	case kind == Float:
		return v.Width == 0 && strings.IndexByte("fegv", v.Letter) >= 0
	}
	return kind == String && v.Width == 0 && (v.Letter == 's' || v.Letter == 'v')
}

// skip takes blanks, and reports whether there were any.
func (in *Input) skip() bool {
	s := in.Rest
	for s != "" && (s[0] == ' ' || s[0] == '\t') {
		s = s[1:]
	}
	skipped := len(s) < len(in.Rest)
	in.Rest = s
	return skipped
}

// Text takes the text of a piece. Spaces in it stand for one blank or more, and a newline for the end of a line.
func (in *Input) Text(text string) {
	for i := 0; i < len(text) && !in.Odd; i++ {
		switch c := text[i]; {
		case c == ' ':
			in.Odd = !in.skip() && (i == 0 || text[i-1] != ' ')
		case c == '\n':
			in.skip()
			in.Odd = in.Rest != "" && in.Rest[0] != '\n'
		case in.Rest != "" && in.Rest[0] == c:
			in.Rest = in.Rest[1:]
		default:
			in.Odd = true
		}
	}
}

// digits returns where the digits from s[i] on end.
func digits(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

// sign returns where any sign at s[i] ends.
func sign(s string, i int) int {
	if i < len(s) && (s[i] == '-' || s[i] == '+') {
		i++
	}
	return i
}

// take cuts off a number of n bytes, and returns it. Given one of the bytes in goesOn next, package fmt might read on.
func (in *Input) take(n int, goesOn string) (token string) {
	token, in.Rest = in.Rest[:n], in.Rest[n:]
	if n == 0 || in.Rest != "" && in.Rest[0] > '9' && strings.IndexByte(goesOn, in.Rest[0]) >= 0 {
		in.Odd = true
	}
	if in.Odd {
		return "0" // That spares the making of an error.
	}
	return token
}

func (in *Input) integer(v Verb) string {
	in.skip()
	s := in.Rest
	if v.Width > 0 {
		s = s[:min(len(s), int(v.Width))]
	}
	start := sign(s, 0)
	end := digits(s, start)
	if v.Letter == 'd' {
		return in.take(end, "")
	}
	in.Odd = in.Odd || end > start+1 && s[start] == '0' // It is octal.
	return in.take(end, "_bBoOxX")
}

// Int takes a signed integer of the given size, which is 0 for an int.
func (in *Input) Int(v Verb, bitSize int) int64 {
	n, err := number.ParseInt(in.integer(v), 10, bitSize)
	in.Odd = in.Odd || err != nil
	return n
}

// Uint takes an unsigned integer of the given size, which is 0 for a uint.
func (in *Input) Uint(v Verb, bitSize int) uint64 {
	n, err := number.ParseUint(in.integer(v), 10, bitSize)
	in.Odd = in.Odd || err != nil
	return n
}

// Float takes a float of 32 or 64 bits.
func (in *Input) Float(bitSize int) float64 {
	in.skip()
	s := in.Rest
	end := digits(s, sign(s, 0))
	if end < len(s) && s[end] == '.' {
		end = digits(s, end+1)
	}
	if end < len(s) && s[end]|0x20 == 'e' {
		end = digits(s, sign(s, end+1))
	}
	x, err := number.ParseFloat(in.take(end, "_pPxX"), bitSize)
	in.Odd = in.Odd || err != nil
	return x
}

// Word takes the characters up to the next space, and returns a copy of them.
func (in *Input) Word() string {
	in.skip()
	s, end := in.Rest, 0
	for end < len(s) {
		if s[end]-'!' <= '~'-'!' {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[end:])
		if unicode.IsSpace(r) {
			break
		}
		end, in.Odd = end+size, in.Odd || r == utf8.RuneError // Package fmt mends bad UTF-8.
	}
	if in.Rest, in.Odd = s[end:], in.Odd || end == 0; in.Odd {
		return ""
	}
	return strings.Clone(s[:end])
}
