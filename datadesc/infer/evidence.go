package infer

import (
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// evidence is what some values of a column allow it to be.
type evidence struct {
	values int    // that are not missing
	empty  bool   // some cell is empty
	words  uint32 // which of missingWords occur

	spellings spelling // in which every value is a number
	layouts   uint64   // which of layouts read every value
	iso       bool
	boolean   bool

	digits, point, comma, real bool // some value has a digit, has that mark, is no integer in any spelling
}

// A spelling is a set of ways to write numbers.
type spelling uint8

const (
	plain        spelling = 1 << iota // 1234.5
	commaGroups                       // 1,234.5
	decimalComma                      // 1234,5
	pointGroups                       // 1.234,5
	anySpelling  = plain | commaGroups | decimalComma | pointGroups
)

var missingWords = []string{
	"NA", "N/A", "n/a", "na", "n.a.", "#N/A", "<NA>", "NULL", "null", "Null", "None", "none", "nil", "NaT", "missing", `\N`, "-", "--", "?", ".",
}

// layouts are the times, other than ISO 8601, that a column is tried for.
var layouts = func() []string {
	all := []string{"02/Jan/2006:15:04:05 -0700", time.RFC1123Z, "January 2, 2006", "2 January 2006"}
	for _, date := range []string{
		"01/02/2006", "02/01/2006", "01.02.2006", "02.01.2006", "01-02-2006", "02-01-2006",
		"01/02/06", "02/01/06", "06/01/02", "2 Jan 2006", "Jan 2, 2006", "2-Jan-2006",
	} {
		for _, clock := range []string{"", " 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM"} {
			all = append(all, date+clock)
		}
	}
	return all
}()

// looseLayouts also read days and months of one digit, as the reader does.
var looseLayouts = func() []string {
	loose := slices.Clone(layouts)
	for i, layout := range loose {
		if strings.HasPrefix(layout, "01") || strings.HasPrefix(layout, "02") && layout[3] == '0' {
			loose[i] = layout[1:3] + layout[4:]
		}
	}
	return loose
}()

func newEvidence() evidence {
	return evidence{spellings: anySpelling, layouts: ^uint64(0) >> (64 - len(layouts)), iso: true, boolean: true}
}

// add reports whether the text is a value, as opposed to a word for none.
func (e *evidence) add(text string) bool {
	if e.addUsual(text) {
		return true
	}
	text = strings.TrimSpace(text)
	if text == "" {
		e.empty = true
		return false
	}
	if text[len(text)-1]-'0' > 9 {
		if i := slices.Index(missingWords, text); i >= 0 {
			e.words |= 1 << i
			return false
		}
	}
	e.values++
	e.digits = e.digits || strings.ContainsAny(text, "0123456789")
	if e.spellings != 0 {
		e.addNumber(text)
	}
	if e.spellings&plain != 0 || len(text) < len("1/2/06") {
		e.layouts = 0 // Each failure to parse is slow.
	}
	for left := e.layouts; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left)
		if _, err := time.Parse(looseLayouts[i], text); err != nil {
			e.layouts &^= 1 << i
		}
	}
	e.iso = e.iso && isISO(text)
	e.boolean = e.boolean && slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(text))
	return true
}

// addUsual is a short cut for a short unsigned number, in a column of numbers.
func (e *evidence) addUsual(text string) bool {
	if !e.digits || e.layouts != 0 || e.iso || e.boolean || text == "" || len(text) > 18 {
		return false
	}
	points := 0
	for i := range len(text) {
		if text[i] == '.' {
			points++
		} else if text[i]-'0' > 9 {
			return false
		}
	}
	leadingZero := len(text) > 1 && text[0] == '0' && text[1] != '.'
	if leadingZero || points == len(text) || points > 1 || points == 1 && (!e.point || e.spellings&^(plain|commaGroups) != 0) {
		return false
	}
	e.values++
	return true
}

var (
	withCommaGroups  = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	withDecimalComma = regexp.MustCompile(`^\d*,\d+([eE][-+]?\d{1,2})?$`)
	withPointGroups  = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
)

func (e *evidence) addNumber(text string) {
	rest := text
	if rest[0] == '-' || rest[0] == '+' {
		rest = rest[1:]
	}
	// A postcode's zeros and a long identifier's digits would be lost in a number.
	if len(rest) > 1 && rest[0] == '0' && rest[1]-'0' <= 9 {
		e.spellings = 0
		return
	}
	if !strings.ContainsFunc(rest, func(r rune) bool { return r < '0' || r > '9' }) {
		if _, err := strconv.ParseInt(text, 10, 64); err != nil {
			e.spellings = 0
		}
		return
	}
	point, comma := strings.Contains(rest, "."), strings.Contains(rest, ",")
	e.point, e.comma, e.real = e.point || point, e.comma || comma, e.real || strings.ContainsAny(rest, "eEnN")
	var fits spelling
	if comma {
		if withCommaGroups.MatchString(rest) {
			fits |= commaGroups
		}
		if withDecimalComma.MatchString(rest) {
			fits |= decimalComma | pointGroups
		}
	} else if _, err := strconv.ParseFloat(text, 64); err == nil && !strings.ContainsAny(rest, "xX_") {
		if fits = plain | commaGroups; !point {
			fits = anySpelling
		}
	}
	if point && e.spellings&pointGroups != 0 && withPointGroups.MatchString(rest) {
		fits |= pointGroups
	}
	e.spellings &= fits
}

var isoForm = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d{4}/\d\d/\d\d)([T ]([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d([.,]\d+)?)?( UTC| ?(Z|[-+][01]\d(:?[0-5]\d)?))?)?$`)

func isISO(text string) bool {
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return true
	}
	if !isoForm.MatchString(text) {
		return false
	}
	_, err := time.Parse(time.DateOnly, strings.ReplaceAll(text[:len(time.DateOnly)], "/", "-"))
	return err == nil
}

func (e *evidence) merge(more *evidence) {
	e.values += more.values
	e.words |= more.words
	e.spellings &= more.spellings
	e.layouts &= more.layouts
	e.iso, e.boolean = e.iso && more.iso, e.boolean && more.boolean
	e.empty, e.digits = e.empty || more.empty, e.digits || more.digits
	e.point, e.comma, e.real = e.point || more.point, e.comma || more.comma, e.real || more.real
}

// chosen returns the members of list whose bits are set.
func chosen(list []string, set uint64) []string {
	var members []string
	for ; set != 0; set &= set - 1 {
		members = append(members, list[bits.TrailingZeros64(set)])
	}
	return members
}
