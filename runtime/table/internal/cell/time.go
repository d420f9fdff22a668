package cell

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A Clock converts the times of one column.
type Clock struct {
	layouts []layout      // tried in order
	iso     bool          // ISO 8601 is tried after them
	unit    time.Duration // of a count since 1970; zero if times are not counts
	zone    *time.Location
}

// A layout is one of package time's, with what its texts leave unsaid.
type layout struct {
	text     string
	timing   part.Timing
	named    bool // it has a zone's name, as MST
	numbered bool // it has an offset, as -0700
	utc      bool // it has Z, UTC or GMT as plain text, which package time passes over
}

func newLayout(text string) layout {
	l := layout{text: text, named: strings.Contains(text, "MST"), numbered: strings.Contains(text, "-07") || strings.Contains(text, "Z07")}
	l.utc = !l.named && !l.numbered && (strings.HasSuffix(text, "Z") || strings.Contains(text, "UTC") || strings.Contains(text, "GMT"))
	midnight := time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC)
	switch {
	case l.named || l.numbered || l.utc:
		l.timing = part.Instants
	case midnight.Format(text) == midnight.Add(13*time.Hour+time.Minute).Format(text):
		l.timing = part.Dates
	default:
		l.timing = part.WallClocks
	}
	return l
}

var units = map[string]time.Duration{
	"unix": time.Second, "unix_ms": time.Millisecond, "unix_us": time.Microsecond, "unix_ns": time.Nanosecond,
}

// NewClock returns a clock for a layout and a zone, each of which may be empty.
func NewClock(text, zone string) (*Clock, error) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return nil, fmt.Errorf(`zone %q is not known on this machine; install the time zone database, or import _ "time/tzdata" in the script`, zone)
	}
	c := &Clock{iso: true, unit: units[text], zone: location}
	if text == "" || c.unit != 0 {
		return c, nil
	}
	// Spreadsheets drop the zeros of 01/02, which is harmless between separators.
	// An offset straight after a name, as in UTC+0200, is read with the name.
	for _, variant := range slices.Compact([]string{text, unpadded.Replace(text)}) {
		c.layouts = append(c.layouts, newLayout(variant))
		if merged := namedOffset.Replace(variant); merged != variant {
			c.layouts = append(c.layouts, newLayout(merged))
		}
	}
	// ISO 8601 is safe unless the layout reads such text in another way.
	probe := time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC)
	if t, _, ok := parseISO(probe.Format(text)); ok && !t.Equal(probe) {
		c.iso = false
	}
	return c, nil
}

var namedOffset = strings.NewReplacer("MST-07:00", "MST", "MST-0700", "MST", "MST-07", "MST")

var unpadded = strings.NewReplacer("01/02/", "1/2/", "02/01/", "2/1/", "01.02.", "1.2.", "02.01.", "2.1.", "01-02-", "1-2-", "02-01-", "2-1-")

// Zone returns the place of every time that the clock gives.
func (c *Clock) Zone() *time.Location { return c.zone }

// Adopt gives a time in the clock's zone. Unless it is an instant, it is what a
// clock or calendar there showed, and a change of the clocks may have skipped it.
// A date whose midnight was skipped gives the day's first instant.
func (c *Clock) Adopt(t time.Time, timing part.Timing) (time.Time, error) {
	if timing == part.Instants || c.zone == time.UTC {
		return t.In(c.zone), nil
	}
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	local := time.Date(year, month, day, hour, minute, second, t.Nanosecond(), c.zone)
	_, offset := local.Zone()
	moved := local.Unix() + int64(offset) - t.Unix()
	if moved == 0 {
		return local, nil
	}
	if timing == part.Dates {
		// Package time has given an instant on one side of the change or the other.
		change, end := local.ZoneBounds()
		if moved < 0 {
			change = end
		}
		if change.Day() == day {
			return change, nil
		}
	}
	return time.Time{}, fmt.Errorf("never came in %s, where a change of the clocks skipped it; correct it, or if the file's clock does not change, give a zone that does not either, such as UTC or Etc/GMT+5", c.zone)
}

// Time converts a time, and gives it in the clock's zone, so that equal
// instants are equal values however they were written.
func (c *Clock) Time(s string) (time.Time, error) {
	s = strings.TrimSpace(s)
	if c.unit != 0 {
		return c.count(s)
	}
	for _, l := range c.layouts {
		if l.named && !l.numbered {
			if t, err := c.parseNamed(l.text, s); err != ErrSyntax {
				return t, err
			}
			continue
		}
		text := s
		if l.named { // After the name UTC, package time drops the offset.
			text = strings.Replace(s, "UTC", "WET", 1)
		}
		if t, err := time.ParseInLocation(l.text, text, time.UTC); err == nil {
			return c.Adopt(t, l.timing)
		}
	}
	if t, timing, ok := parseISO(s); ok && c.iso {
		return c.Adopt(t, timing)
	}
	switch {
	case !strings.ContainsAny(s, "0123456789"):
		return time.Time{}, ErrSyntax
	case len(c.layouts) > 0:
		return time.Time{}, fmt.Errorf("is not a time with the layout %q; correct the value or the column's layout", c.layouts[0].text)
	case strings.Trim(s, "0123456789") == "":
		return time.Time{}, errCount
	}
	return time.Time{}, errLayout
}

// parseNamed reads a time that gives its zone by name. Package time keeps the
// offset of GMT+2 or +03 only for show, and takes a name that it does not know for UTC.
func (c *Clock) parseNamed(layout, s string) (time.Time, error) {
	s, shift := cutShift(s)
	t, err := time.ParseInLocation(layout, s, c.zone)
	if err != nil {
		return time.Time{}, ErrSyntax
	}
	if name, _ := t.Zone(); name != "UTC" && name != "GMT" && t.Location() != c.zone {
		var rest string
		if rest, shift = cutShift("UTC" + name); rest != "UTC" {
			return time.Time{}, fmt.Errorf("is in the zone %s, which can mean several places; add zone: with a name such as America/New_York", name)
		}
	}
	return t.Add(-shift).In(c.zone), nil
}

// cutShift puts UTC in the place of GMT+2, UTC-05:30 and the like, and returns the offset.
func cutShift(s string) (string, time.Duration) {
	at := max(strings.LastIndex(s, "GMT"), strings.LastIndex(s, "UTC"))
	if at < 0 {
		return s, 0
	}
	sign, after := cutSign(s[at+len("UTC"):])
	rest := strings.TrimLeft(after, "0123456789:")
	hours, minutes, found := strings.Cut(after[:len(after)-len(rest)], ":")
	if !found && len(hours) > 2 {
		hours, minutes = hours[:len(hours)-2], hours[len(hours)-2:]
	}
	h, hoursErr := strconv.Atoi(hours)
	m, minutesErr := strconv.Atoi("0" + minutes)
	if sign == "" || hoursErr != nil || minutesErr != nil || h > 23 || m > 59 || len(minutes) == 1 {
		return s, 0
	}
	shift := time.Duration(h)*time.Hour + time.Duration(m)*time.Minute
	if sign == "-" {
		shift = -shift
	}
	return s[:at] + "UTC" + rest, shift
}

var errCount = errors.New(`is a number, not an ISO 8601 time; give the column a layout, such as unix or unix_ms for a count since 1970, or "20060102"; a spreadsheet's day numbers must be exported as dates`)

var errLayout = errors.New(`is not an ISO 8601 time; give the column a layout, which is 2 January 2006 as the file would write it, such as "01/02/2006" for month first or "02/01/2006" for day first`)

// count converts a number of units since 1970, which may have a fraction.
func (c *Clock) count(s string) (time.Time, error) {
	if strings.ContainsAny(s, "eE") {
		if x, err := strconv.ParseFloat(s, 64); err == nil {
			s = strconv.FormatFloat(x, 'f', -1, 64)
		}
	}
	before, after, _ := strings.Cut(s, ".")
	n, err := strconv.ParseInt(before, 10, 64)
	perSecond := int64(time.Second / c.unit)
	if err != nil || !allDigits(after) {
		return time.Time{}, ErrSyntax
	}
	const year10000 = 253402300800
	if math.Abs(float64(n/perSecond)) >= year10000 {
		return time.Time{}, errors.New("is after the year 9999; check the unit in the column's layout")
	}
	billionths, _ := strconv.ParseInt((after + "000000000")[:9], 10, 64)
	if strings.HasPrefix(before, "-") {
		billionths = -billionths
	}
	return time.Unix(n/perSecond, n%perSecond*int64(c.unit)+billionths/perSecond).In(c.zone), nil
}

// parseISO reads a date that starts with its year, then perhaps a time of day,
// then perhaps an offset.
func parseISO(s string) (_ time.Time, _ part.Timing, ok bool) {
	const date = len(time.DateOnly)
	if len(s) < date || s[4] != s[7] || s[4] != '-' && s[4] != '/' {
		return time.Time{}, 0, false
	}
	layout, timing, shift := time.DateOnly, part.Dates, time.Duration(0)
	if s[4] == '/' {
		layout = "2006/01/02"
	}
	if len(s) > date {
		if s[date] != 'T' && s[date] != ' ' {
			return time.Time{}, 0, false
		}
		clock := s[date+1:]
		offset := strings.TrimLeft(clock, "0123456789:.,")
		if strings.Count(clock[:len(clock)-len(offset)], ":") == 2 {
			layout += s[date:date+1] + time.TimeOnly
		} else {
			layout += s[date:date+1] + "15:04"
		}
		if timing = part.WallClocks; offset != "" {
			timing = part.Instants
		}
		if rest, ok := strings.CutPrefix(offset, " "); ok {
			layout, offset = layout+" ", rest
		}
		if strings.HasPrefix(offset, "UTC") || strings.HasPrefix(offset, "GMT") {
			name, by := cutShift(offset)
			if name != "UTC" && name != "GMT" {
				return time.Time{}, 0, false
			}
			s, offset, shift = s[:len(s)-len(offset)]+"Z", "Z", by
		}
		switch len(offset) {
		case len("Z"), len("+07:00"):
			layout += "Z07:00"
		case len("+0700"):
			layout += "Z0700"
		case len("+07"):
			layout += "Z07"
		}
	}
	t, err := time.ParseInLocation(layout, s, time.UTC)
	return t.Add(-shift), timing, err == nil
}
