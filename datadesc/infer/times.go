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
	t.dates = reading(dateLayouts, t.dates&^numericDates, date, isDateIn)
	if t.wholes = reading(wholeLayouts, t.wholes, text, parses); t.wholes != 0 && !strings.HasSuffix(text, "0000") {
		t.shifted = true
	}
}

// reading returns those of some layouts that read a text.
func reading(layouts []string, set uint32, text string, reads func(layout, text string) bool) uint32 {
	for left := set; left != 0; left &= left - 1 {
		if i := bits.TrailingZeros32(left); !reads(layouts[i], text) {
			set &^= 1 << i
		}
	}
	return set
}

func parses(layout, text string) bool {
	_, err := time.Parse(layout, text)
	return err == nil
}

// isDateIn is parses for the dateLayouts that are not numeric, or have short years.
func isDateIn(layout, text string) bool {
	year, month, day := -1, -1, -1
	for layout != "" && text != "" {
		size := 1
		switch {
		case layout[0] == 'J':
			if size = len("Jan"); strings.HasPrefix(layout, "January") {
				size = len("January")
			}
			month, text = cutMonth(text, size > len("Jan"))
		case strings.HasPrefix(layout, "2006"):
			size = 4
			year, text = cutDigits(text, 4, 4)
		case layout[0] == '0' && layout[1] == '6':
			size = 2
			year, text = cutDigits(text, 2, 2)
		case layout[0] == '0':
			if len(text) < 2 || !allDigits(text[:2]) {
				return false
			}
		case layout[0] == '1':
			month, text = cutDigits(text, 1, 2)
		case layout[0] == '2':
			day, text = cutDigits(text, 1, 2)
		case layout[0] != text[0]:
			return false
		default:
			text = text[1:]
		}
		layout = layout[size:]
	}
	return layout == "" && text == "" && isDate(year, month, day)
}

// cutMonth reads the name of a month in any case, or gives -1.
func cutMonth(text string, whole bool) (month int, rest string) {
	if len(text) < len("Jan") {
		return -1, text
	}
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	at := strings.Index(names, string([]byte{text[0] | 0x20, text[1] | 0x20, text[2] | 0x20}))
	if at < 0 || at%3 != 0 {
		return -1, text
	}
	name := time.Month(1 + at/3).String()
	if !whole {
		name = name[:len("Jan")]
	}
	if len(text) < len(name) || !strings.EqualFold(text[:len(name)], name) {
		return -1, text
	}
	return 1 + at/3, text[len(name):]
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
