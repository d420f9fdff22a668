package regex

import (
	"regexp"
	"strings"
)

// ReplaceAllString is [regexp.Regexp.ReplaceAllString].
func ReplaceAllString(re *regexp.Regexp, src, repl string) string {
	if text, ok := replaceString(re, src, repl, strings.Contains(repl, "$")); ok {
		return text
	}
	return re.ReplaceAllString(src, repl)
}

// ReplaceAllLiteralString is [regexp.Regexp.ReplaceAllLiteralString].
func ReplaceAllLiteralString(re *regexp.Regexp, src, repl string) string {
	if text, ok := replaceString(re, src, repl, false); ok {
		return text
	}
	return re.ReplaceAllLiteralString(src, repl)
}

func replaceString(re *regexp.Regexp, src, repl string, expands bool) (string, bool) {
	var room slotRoom
	p := planOf(re)
	slots, ok := p.all(src, -1, expands, room[:0])
	if !ok {
		return "", false
	} else if len(slots) == 0 {
		return strings.Clone(src), true // A script that keeps this must not keep the whole line that src is a part of.
	}
	var text [256]byte
	return string(replace(text[:0], re, src, repl, expands, slots, p.width(expands))), true
}

// ReplaceAll is [regexp.Regexp.ReplaceAll].
func ReplaceAll(re *regexp.Regexp, src, repl []byte) []byte {
	var room slotRoom
	p, expands := planOf(re), strings.Contains(view(repl), "$")
	if slots, ok := p.all(view(src), -1, expands, room[:0]); ok {
		return replace(nil, re, view(src), view(repl), expands, slots, p.width(expands))
	}
	return re.ReplaceAll(src, repl)
}

// ReplaceAllLiteral is [regexp.Regexp.ReplaceAllLiteral].
func ReplaceAllLiteral(re *regexp.Regexp, src, repl []byte) []byte {
	var room slotRoom
	if slots, ok := planOf(re).all(view(src), -1, false, room[:0]); ok {
		return replace(nil, re, view(src), view(repl), false, slots, 2)
	}
	return re.ReplaceAllLiteral(src, repl)
}

// replace appends the same pieces as the library does, so that b grows alike.
func replace(b []byte, re *regexp.Regexp, src, repl string, expands bool, slots []int, width int) []byte {
	done := 0
	for ; len(slots) > 0; slots = slots[width:] {
		if b, done = append(b, src[done:slots[0]]...), slots[1]; expands {
			b = re.ExpandString(b, repl, src, slots[:width])
		} else {
			b = append(b, repl...)
		}
	}
	return append(b, src[done:]...)
}
