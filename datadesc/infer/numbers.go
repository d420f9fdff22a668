package infer

import (
	"math"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/number"
)

// numbers is what a column's texts show about it as numbers.
type numbers struct {
	others  int    // values that are no number, counted up to manyOthers
	example string // the first of them

	spellings spelling // in which every number is one
	signs     signs

	digits bool // some value is a number that has digits
	code   bool // some value has a leading zero, as a postcode does
}

// manyOthers is where a column stops being numbers with a few mistakes.
const manyOthers = 4

// A spelling is a set of ways to write numbers.
type spelling uint8

const (
	plain        spelling = 1 << iota // 1234.5
	commaGroups                       // 1,234.5
	decimalComma                      // 1234,5
	pointGroups                       // 1.234,5
	anySpelling  = plain | commaGroups | decimalComma | pointGroups
)

// signs are things that some of the numbers have.
type signs uint16

const (
	point signs = 1 << iota
	comma
	exponent
	plus
	minus
	nan
	infinity
	long     // a whole number that a float64 may not hold
	unsigned // a whole number beyond an int64, but within a uint64
	huge     // a whole number beyond both
	rounded  // digits that a float64 would change
	noise    // digits that only spell out a float64's binary error
)

// exactDigits is how many decimal digits any float64 keeps.
const exactDigits = 15

// known says which short numbers can show nothing new. It has 1 in a byte for
// each mark that they may have.
type known struct{ minus, point uint64 }

const ones = 0x0101010101010101

func (n *numbers) known() (k known) {
	if n.signs&minus != 0 {
		k.minus = 1
	}
	if n.signs&point != 0 && n.spellings&^(plain|commaGroups) == 0 {
		k.point = ones
	}
	return k
}

// covers reports whether the first size bytes of a word, from 1 to 8, are such a
// number. It does not branch on the digits, whose pattern no processor can predict.
func (k known) covers(word uint64, size int) bool {
	// A byte of x has its top bit set in nonzero(x) unless it is zero.
	nonzero := func(x uint64) uint64 { return (x&(0x7f*ones) + 0x7f*ones | x) & (0x80 * ones) }
	negative := ^nonzero(word^'-') >> 7 & k.minus
	word >>= 8 * negative & 63
	inside := ^uint64(0) >> (uint(64-8*size) & 63) >> (8 * negative & 63) & (0x80 * ones)
	values := word ^ '0'*ones
	digits := ^(values&(0x7f*ones) + (0x80-10)*ones | values) & inside
	points := ^nonzero(word^'.'*ones) & inside & (k.point << 7)
	leadingZero := ^nonzero(values) & 0x80 & (digits >> 8)
	return digits != 0 && (digits|points)^inside|points&(points-1)|leadingZero == 0
}

// addNumber reports whether a text that is not empty is a number.
func (n *numbers) addNumber(text string) bool {
	if len(text) > exactDigits && n.signs&point != 0 && n.spellings&^(plain|commaGroups) == 0 && n.addFullFloat(text) {
		return true
	}
	// The usual case: a few digits, perhaps with a minus and one point.
	rest, sign := text, signs(0)
	if rest[0] == '-' {
		rest, sign = rest[1:], minus
	}
	points, at := 0, 0
	for i := range len(rest) {
		if c := rest[i]; c == '.' {
			points, at = points+1, i
		} else if c-'0' > 9 {
			return n.addUnusual(text)
		}
	}
	if points > 1 || points == len(rest) || len(rest) > 1 && rest[0] == '0' && rest[1] != '.' {
		return n.addUnusual(text)
	}
	if n.digits, n.signs = true, n.signs|sign; points == 1 {
		if n.signs |= point; len(rest)-at != 4 || at == 0 || at > 3 || rest[0] == '0' {
			n.spellings &= plain | commaGroups
		} else {
			n.spellings &= plain | commaGroups | pointGroups
		}
	}
	if len(rest)-points > exactDigits {
		n.addLong(text, points == 0)
	}
	return true
}

func (n *numbers) addUnusual(text string) bool {
	if rest, ok := strings.CutPrefix(text, "\u2212"); ok { // The typographic minus.
		return n.addUnusual("-" + rest)
	}
	rest, found := text, signs(0)
	if rest[0] == '-' {
		rest, found = rest[1:], minus
	} else if rest[0] == '+' {
		rest, found = rest[1:], plus
	}
	fits, digits := anySpelling, 0
	for i := range len(rest) {
		switch c := rest[i]; {
		case c-'0' <= 9:
			digits++
		case c == '.':
			found |= point
		case c == ',':
			found |= comma
		case c|0x20 == 'e' && i > 0:
			found |= exponent
		case (c == '-' || c == '+') && i > 0 && rest[i-1]|0x20 == 'e':
		default:
			fits = 0
		}
	}
	switch {
	case strings.EqualFold(text, "nan"):
		n.signs |= nan
		return true
	case strings.EqualFold(rest, "inf") || strings.EqualFold(rest, "infinity"):
		n.signs |= infinity
		return true
	case fits == 0 || digits == 0:
		fits = 0
	case len(rest) > 1 && rest[0] == '0' && rest[1]-'0' <= 9:
		n.code, n.others = true, manyOthers
		return false
	default:
		fits = spellingsOf(rest, found)
	}
	if fits == 0 {
		if n.others++; n.example == "" {
			n.example = strings.Clone(text[:min(len(text), 40)])
		}
		return false
	}
	n.digits, n.signs, n.spellings = true, n.signs|found, n.spellings&fits
	mantissa, power, _ := strings.Cut(strings.ToLower(rest), "e")
	switch {
	case digits-len(power) < exactDigits && len(strings.TrimLeft(power, "+-")) < 3:
	case fits&plain != 0:
		n.addLong(text, found&(point|exponent) == 0)
	case len(strings.Trim(strings.NewReplacer(",", "", ".", "").Replace(mantissa), "0")) > exactDigits || digits > exactDigits+3:
		n.signs |= rounded | huge
	}
	return true
}

// spellingsOf returns those in which some digits and marks are a number.
func spellingsOf(text string, found signs) (fits spelling) {
	isFloat := func(text string) bool {
		_, err := number.ParseFloat(text, 64)
		return err == nil
	}
	if found&comma == 0 && isFloat(text) {
		if fits = plain | commaGroups; found&point == 0 {
			return anySpelling
		}
	}
	if found&(comma|point) == comma && text[len(text)-1] != ',' && isFloat(strings.Replace(text, ",", ".", 1)) {
		fits |= decimalComma | pointGroups
	}
	if isGrouped(text, ",", ".") {
		fits |= commaGroups
	}
	if isGrouped(text, ".", ",") {
		fits |= pointGroups
	}
	return fits
}

// isGrouped reports whether a number has its digits in groups of three.
func isGrouped(text, thousands, decimal string) bool {
	whole, fraction, _ := strings.Cut(text, decimal)
	first := strings.Index(whole, thousands)
	if first < 1 || first > 3 || whole[0] == '0' || (len(whole)-first)%4 != 0 || !allDigits(fraction) || !allDigits(whole[:first]) {
		return false
	}
	for rest := whole[first:]; rest != ""; rest = rest[4:] {
		if rest[:1] != thousands || !allDigits(rest[1:4]) {
			return false
		}
	}
	return true
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// addLong takes a plain number with so many digits that a type may not hold it.
func (n *numbers) addLong(text string, whole bool) {
	if whole {
		if x, err := number.ParseInt(text, 10, 64); err == nil {
			n.addInt(x)
		} else if _, err := number.ParseUint(strings.TrimPrefix(text, "+"), 10, 64); err == nil {
			n.signs |= long | unsigned
		} else {
			n.signs |= long | huge
		}
		return
	}
	if n.signs&rounded != 0 {
		return
	}
	var room [3][48]byte
	x, err := number.ParseFloat(text, 64)
	written := significant(room[0][:0], text)
	same := func(precision int) bool {
		return string(written) == string(significant(room[1][:0], strconv.AppendFloat(room[2][:0], x, 'e', precision, 64)))
	}
	switch {
	case err != nil:
		n.signs |= rounded
	case same(-1):
	case len(written) > exactDigits && same(len(written)-1): // As printf("%.17g") writes any float64.
		n.signs |= noise
	default:
		n.signs |= rounded
	}
}

// addFullFloat is a short cut for a number as programs print a float64 in full,
// in a column that is known to have fractions. It reports whether it has taken it.
//
// Let the text be m/10^k, and let it lie at a distance d from the nearest float64,
// in units of its own last digit. If d is under a half, the text is that float64,
// correctly rounded. It is then the shortest such text, unless the nearest text
// with a digit fewer is within half a float64's spacing of it too.
func (n *numbers) addFullFloat(text string) bool {
	rest, negative := strings.CutPrefix(text, "-")
	at := strings.IndexByte(rest, '.')
	k := len(rest) - at - 1
	if at < 1 || k < 1 || k > 19 || at > 1 && rest[0] == '0' || negative && n.signs&minus == 0 {
		return false
	}
	whole, wholeErr := number.ParseUint(rest[:at], 10, 64)
	fraction, fractionErr := number.ParseUint(rest[at+1:], 10, 64)
	scale := math.Pow10(k)
	if wholeErr != nil || fractionErr != nil || float64(whole)*scale+float64(fraction) > 1e18 {
		return false
	}
	m := int64(whole*uint64(scale) + fraction)
	if m < 1e15 || n.signs&rounded != 0 {
		return true
	}
	// x is within two steps of the nearest float64, and the fused product gives its error exactly.
	x := float64(m) / scale
	product, stored := float64(x*scale), math.Float64bits(x)
	miss := float64(int64(product)-m) + (product - math.Floor(product)) + math.FMA(x, scale, -product)
	spacing := (math.Float64frombits(stored+1) - x) * scale
	miss -= spacing * math.RoundToEven(miss/spacing)
	last := float64(m%10) + miss
	const margin = 0.01 // Close calls, and the change of spacing at a power of two, go the long way.
	return (stored+4)&(1<<52-1) > 8 && math.Abs(miss) < 0.5-margin && (n.signs&noise != 0 || min(math.Abs(last), 10-last) > spacing/2+margin)
}

func (n *numbers) addInt(x int64) {
	if x > 1<<53 || x < -1<<53 {
		n.signs |= long
	}
}

// significant appends a number's digits, without the zeros at either end.
func significant[Text string | []byte](digits []byte, text Text) []byte {
	for i := 0; i < len(text) && text[i]|0x20 != 'e'; i++ {
		if c := text[i]; c-'1' < 9 || c == '0' && len(digits) > 0 {
			digits = append(digits, c)
		}
	}
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	return digits
}

func (n *numbers) merge(more *numbers) {
	if n.example == "" {
		n.example = more.example
	}
	n.others = min(n.others+more.others, manyOthers)
	n.spellings &= more.spellings
	n.signs |= more.signs
	n.digits, n.code = n.digits || more.digits, n.code || more.code
}
