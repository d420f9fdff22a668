package infer

import (
	"math/bits"
	"strings"
	"time"
)

// times is what a column's texts show about it as times. A layout is a date's
// and a clock's. The usual ones are checked by hand, since package time takes
// longer for one value than the rest of its row does.
type times struct {
	iso     bool   // every value is ISO 8601
	dates   uint32 // which of dateLayouts read every value's date
	clocks  uint32 // likewise
	wholes  uint32 // likewise
	shifted bool   // some value has an offset from UTC
}

var (
	// The first are numeric, in pairs: month first, then day first.
	dateLayouts = []string{
		"01/02/2006", "02/01/2006", "01.02.2006", "02.01.2006", "01-02-2006", "02-01-2006",
		"2 Jan 2006", "Jan 2, 2006", "2-Jan-2006", "January 2, 2006", "2 January 2006",
		"1/2/06", "2/1/06", "06/01/02", "2-Jan-06",
	}
	clockLayouts = []string{"", " 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM"}
	wholeLayouts = []string{"02/Jan/2006:15:04:05 -0700", time.RFC1123Z}

	anyTime = times{iso: true, dates: 1<<len(dateLayouts) - 1, clocks: 1<<len(clockLayouts) - 1, wholes: 1<<len(wholeLayouts) - 1}
)

const numericDates = 1<<6 - 1

func (t *times) any() bool { return t.iso || t.dates != 0 && t.clocks != 0 || t.wholes != 0 }

// layouts returns those, other than ISO 8601, that read every value.
func (t *times) layouts() []string {
	all := chosen(wholeLayouts, t.wholes)
	for _, date := range chosen(dateLayouts, t.dates) {
		for _, clock := range chosen(clockLayouts, t.clocks) {
			all = append(all, date+clock)
		}
	}
	return all
}

func (t *times) merge(more *times) {
	*t = times{t.iso && more.iso, t.dates & more.dates, t.clocks & more.clocks, t.wholes & more.wholes, t.shifted || more.shifted}
}

func (t *times) add(text string) {
	if len(text) < len("1/2/06") || len(text) > len(time.RFC3339Nano)+1 {
		*t = times{}
		return
	}
	if t.iso = t.iso && t.addISO(text); t.iso {
		t.dates, t.wholes = 0, 0
		return
	}
	date, clock := text, ""
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		at := max(strings.LastIndexByte(text[:colon], ' '), 0)
		date, clock = text[:at], text[at:]
	}
	if t.clocks &= clockOf(clock); t.clocks == 0 {
		t.dates = 0
	}
	if fits := numericDate(date); fits != 0 {
		t.dates, t.wholes = t.dates&fits, 0
		return
	}
	t.dates = parsing(dateLayouts, t.dates&^numericDates, date)
	if t.wholes = parsing(wholeLayouts, t.wholes, text); t.wholes != 0 && !strings.HasSuffix(text, "0000") {
		t.shifted = true
	}
}

// parsing returns those of some layouts that read a text.
func parsing(layouts []string, set uint32, text string) uint32 {
	for left := set; left != 0; left &= left - 1 {
		i := bits.TrailingZeros32(left)
		if _, err := time.Parse(layouts[i], text); err != nil {
			set &^= 1 << i
		}
	}
	return set
}

// cutDigits reads a number of between least and most digits, or gives -1.
func cutDigits(text string, least, most int) (n int, rest string) {
	i := 0
	for ; i < len(text) && i < most && text[i]-'0' <= 9; i++ {
		n = 10*n + int(text[i]-'0')
	}
	if i < least {
		return -1, text
	}
	return n, text[i:]
}

func isDate(year, month, day int) bool {
	if year < 0 || month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}

// numericDate returns which of the numeric dateLayouts read a text. As for the
// reader, a day or month may have one digit.
func numericDate(text string) (fits uint32) {
	a, rest := cutDigits(text, 1, 2)
	if rest == "" {
		return 0
	}
	mark := rest[0]
	b, rest := cutDigits(rest[1:], 1, 2)
	pair := strings.IndexByte("/.-", mark)
	if pair < 0 || len(rest) != len("/2006") || rest[0] != mark {
		return 0
	}
	year, _ := cutDigits(rest[1:], 4, 4)
	if isDate(year, a, b) {
		fits |= 1
	}
	if isDate(year, b, a) {
		fits |= 2
	}
	return fits << (2 * pair)
}

// cutClock reads 15:04, and perhaps seconds with a fraction that a time.Time holds.
func cutClock(text string) (hour int, seconds bool, rest string) {
	hour, rest = cutDigits(text, 1, 2)
	for field := 0; field < 2 && hour >= 0; field++ {
		if rest == "" || rest[0] != ':' {
			if field == 0 {
				hour = -1
			}
			return hour, false, rest
		}
		var n int
		if n, rest = cutDigits(rest[1:], 2, 2); n < 0 || n > 59 {
			hour = -1
		}
	}
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && rest[1]-'0' <= 9 {
		_, rest = cutDigits(rest[1:], 1, 9)
	}
	return hour, true, rest
}

// clockOf returns which of clockLayouts reads a text.
func clockOf(text string) uint32 {
	if text == "" {
		return 1
	}
	hour, seconds, rest := cutClock(text[1:])
	layout := 2
	if seconds {
		layout = 1
	}
	switch {
	case hour < 0 || text[0] != ' ':
	case rest == "" && hour < 24:
		return 1 << layout
	case (rest == " AM" || rest == " PM") && 1 <= hour && hour <= 12:
		return 1 << (layout + 2)
	}
	return 0
}

// addISO reports whether the reader takes a text with no layout.
func (t *times) addISO(text string) bool {
	if len(text) < len(time.DateOnly) || text[4] != text[7] || text[4] != '-' && text[4] != '/' {
		return false
	}
	year, _ := cutDigits(text, 4, 4)
	month, _ := cutDigits(text[5:], 2, 2)
	day, rest := cutDigits(text[8:], 2, 2)
	if !isDate(year, month, day) || rest == "" {
		return isDate(year, month, day)
	}
	hour, _, offset := cutClock(rest[1:])
	if rest[0] != 'T' && rest[0] != ' ' || hour < 0 || hour > 23 {
		return false
	}
	if offset == "" || offset == "Z" || offset == " UTC" {
		return true
	}
	if offset = strings.TrimPrefix(offset, " "); offset == "" || offset[0] != '+' && offset[0] != '-' {
		return false
	}
	hours, rest := cutDigits(offset[1:], 2, 2)
	minutes := 0
	if rest != "" {
		minutes, rest = cutDigits(strings.TrimPrefix(rest, ":"), 2, 2)
	}
	t.shifted = t.shifted || hours+minutes > 0
	return rest == "" && 0 <= hours && hours < 24 && 0 <= minutes && minutes < 60
}
