// Package cell converts the text of one cell to a value, however people have
// spelt it, or says why that would be a guess. Its errors complete a sentence
// that begins with the text.
package cell

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/internal/word"
	"github.com/makeparallel/makeparallel/runtime/number"
)

// ErrSyntax says that the text is nothing like a value of the type.
var ErrSyntax = errors.New("is not a value of this type")

var (
	errRange    = errors.New("is out of range; give the field a wider type")
	errFraction = errors.New("is not a whole number; make the field a float64")
	errRounded  = errors.New("has lost its last digits, as when a spreadsheet saves a long number; export the column as text, or make the field a float64")
	errComma    = errors.New(`has a comma; add decimal: "," if it starts the fraction, or thousands: "," if it groups digits`)
	errPoint    = errors.New(`has a point, but the description says decimal: ","; add thousands: "." if it groups digits`)
	errEither   = errors.New(`may be a whole number with a fraction of zero, or with grouped digits; add decimal: "." or thousands: "." to say which`)
	errBoth     = errors.New(`has grouped digits; add the keys thousands and decimal to say which mark is which`)
	errGrouped  = errors.New(`seems to have grouped digits; add the mark between them as thousands, such as thousands: " ", or read it as a string if it is a code`)
	errGroups   = errors.New("does not have its digits in groups of three; check the keys thousands and decimal")
	errSign     = errors.New("is written as accountants write negative numbers; export the column with a leading minus, or read it as a string")
	errUnit     = errors.New("has a unit or other text beside its number; export the column as plain numbers, or read it as a string")
	errDigits   = errors.New("has digits or signs that are not ASCII; retype it")
)

// Numbers says how a source spells numbers. The zero value is Go's way.
type Numbers struct {
	Decimal   string // empty: a point, though nobody has said so
	Thousands string
}

// Usual reports whether all that strconv accepts, underscores apart, has the same meaning here.
func (n Numbers) Usual() bool { return n.Decimal != "," && n.Thousands != "." }

// Float converts a number of the given size.
func (n Numbers) Float(s string, bits int) (float64, error) {
	plain, err := n.plain(s)
	if err != nil {
		return 0, err
	}
	x, err := number.ParseFloat(plain, bits)
	if errors.Is(err, strconv.ErrRange) {
		return 0, errRange
	} else if err != nil || HasUnderscore(plain) {
		return 0, n.diagnose(s)
	}
	return x, nil
}

// HasUnderscore reports whether a text that is not empty has an underscore.
// Package strconv reads 1_0 as Go source would, but in data that is a code.
func HasUnderscore(s string) bool {
	if len(s) > 8 || !word.Within(s, 8) {
		return strings.IndexByte(s, '_') >= 0
	}
	return word.Equal(word.At(s, 0), '_')<<(uint(64-8*len(s))&63) != 0
}

// Complex converts a complex number of the given size.
func (n Numbers) Complex(s string, bits int) (complex128, error) {
	if n.Decimal == "," {
		if strings.Contains(s, ".") {
			return 0, errPoint
		}
		s = strings.ReplaceAll(s, ",", ".")
	}
	z, err := strconv.ParseComplex(strings.Replace(s, "j", "i", 1), bits)
	if err != nil || HasUnderscore(s) {
		return 0, n.diagnose(s)
	}
	return z, nil
}

// Int converts a whole number, which may be written 12.0 or 1e3.
func (n Numbers) Int(s string, bits int) (int64, error) {
	digits, err := n.whole(s)
	if err != nil {
		return 0, err
	}
	x, err := number.ParseInt(digits, 10, bits)
	if err != nil {
		return 0, errRange
	}
	return x, nil
}

// Uint is Int for an unsigned type.
func (n Numbers) Uint(s string, bits int) (uint64, error) {
	digits, err := n.whole(s)
	if err != nil {
		return 0, err
	}
	x, err := number.ParseUint(digits, 10, bits)
	if err != nil {
		return 0, errRange
	}
	return x, nil
}

// whole returns the digits of a whole number, after a minus sign if it is
// negative. It never goes through a float, which would round long numbers.
func (n Numbers) whole(s string) (string, error) {
	plain, err := n.plain(s)
	if err != nil {
		return "", err
	}
	sign, rest := cutSign(plain)
	exponent := 0
	if i := strings.IndexAny(rest, "eE"); i >= 0 {
		e, err := strconv.ParseInt(rest[i+1:], 10, 16)
		if err != nil {
			return "", n.diagnose(s)
		}
		rest, exponent = rest[:i], int(e)
	}
	before, after, _ := strings.Cut(rest, ".")
	if !allDigits(before) || !allDigits(after) || before == "" && after == "" {
		return "", n.diagnose(s)
	}
	if n == (Numbers{}) && len(sign)+len(rest) == len(plain) && len(after) == 3 && len(before) <= 3 && before != "" && before[0] != '0' {
		if after == "000" {
			return "", errEither
		}
		return "", errors.New(`is not a whole number; make the field a float64, or add thousands: "." if the point groups digits`)
	}
	digits := strings.TrimLeft(before+after, "0")
	switch shift := exponent - len(after); {
	case digits == "":
		return "0", nil
	case shift > 20:
		return "", errRange
	case shift > 0 && len(after) >= 4:
		return "", errRounded
	case shift >= 0:
		digits += strings.Repeat("0", shift)
	case len(digits)-len(strings.TrimRight(digits, "0")) < -shift:
		return "", errFraction
	default:
		digits = digits[:len(digits)+shift]
	}
	if sign == "-" {
		return "-" + digits, nil
	}
	return digits, nil
}

// plain respells a number as strconv does.
func (n Numbers) plain(s string) (string, error) {
	s = strings.TrimSpace(s)
	if rest, ok := strings.CutPrefix(s, "\u2212"); ok {
		s = "-" + rest
	}
	if n.Usual() && n.Thousands == "" {
		return s, nil
	}
	point := "."
	if !n.Usual() {
		point = ","
	}
	before, after, found := strings.Cut(s, point)
	if n.Thousands == " " {
		before = anySpace.Replace(before)
	}
	if n.Thousands != "" && strings.Contains(before, n.Thousands) {
		sign, rest := cutSign(before)
		groups := strings.Split(rest, n.Thousands)
		if !allDigits(strings.Join(groups, "")) {
			return "", ErrSyntax
		}
		if !wellGrouped(groups) {
			return "", errGroups
		}
		before = sign + strings.Join(groups, "")
	}
	if point == "," && strings.Contains(before, ".") {
		return "", n.diagnose(s)
	}
	if found {
		return before + "." + after, nil
	}
	return before, nil
}

var anySpace = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ")

// wellGrouped accepts 1,234,567 and the Indian 12,34,567.
func wellGrouped(groups []string) bool {
	first, last := groups[0], groups[len(groups)-1]
	for _, group := range groups[1 : len(groups)-1] {
		if len(group) != len(groups[1]) || len(group) != 2 && len(group) != 3 {
			return false
		}
	}
	return len(last) == 3 && len(first) >= 1 && len(first) <= 3 && first[0] != '0'
}

// diagnose names the key that would make s a number, if there is one.
func (n Numbers) diagnose(s string) error {
	_, rest := cutSign(strings.TrimSpace(s))
	if !strings.ContainsAny(rest, "0123456789") || strings.Trim(anySpace.Replace(rest), "0123456789.,'’_ ") != "" {
		if r, _ := utf8.DecodeRuneInString(rest); '０' <= r && r <= '９' || r == '－' {
			return errDigits
		}
		isNumber := func(s string) bool {
			return strings.ContainsAny(s, "0123456789") && strings.Trim(s, "0123456789.,") == ""
		}
		switch bare := strings.TrimFunc(rest, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsSymbol(r) || unicode.IsSpace(r) || r == '%' }); {
		case isNumber(strings.TrimSuffix(rest, "-")), len(rest) > 2 && rest[0] == '(' && isNumber(strings.TrimSuffix(rest[1:], ")")):
			return errSign
		case isNumber(bare):
			return errUnit
		}
		return ErrSyntax
	}
	comma, point := strings.Contains(rest, ","), strings.Contains(rest, ".")
	switch {
	case n.Thousands != "":
		return errGroups
	case strings.ContainsAny(anySpace.Replace(rest), "'’_ "):
		return errGrouped
	case point && n.Decimal == ",":
		return errPoint
	case comma && point, strings.Count(rest, ".") > 1:
		return errBoth
	case comma:
		return errComma
	}
	return ErrSyntax
}

func cutSign(s string) (sign, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[:1], s[1:]
	}
	return "", s
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// Bool converts true and false, yes and no, their initials, and 1 and 0.
func Bool(s string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "true", "t", "yes", "y", "1", "1.0":
		return true, nil
	case "false", "f", "no", "n", "0", "0.0":
		return false, nil
	}
	return false, ErrSyntax
}
