package cell

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Clock converts the times of one column.
type Clock struct {
	layouts []string      // tried in order
	iso     bool          // ISO 8601 is tried after them
	unit    time.Duration // of a count since 1970; zero if times are not counts
	zone    *time.Location
}

var units = map[string]time.Duration{
	"unix": time.Second, "unix_ms": time.Millisecond, "unix_us": time.Microsecond, "unix_ns": time.Nanosecond,
}

// NewClock returns a clock for a layout and a zone, each of which may be empty.
func NewClock(layout, zone string) (*Clock, error) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return nil, fmt.Errorf(`zone %q is not known on this machine; install the time zone database, or import _ "time/tzdata" in the script`, zone)
	}
	c := &Clock{iso: true, unit: units[layout], zone: location}
	if layout == "" || c.unit != 0 {
		return c, nil
	}
	// Spreadsheets drop the zeros of 01/02, which is harmless between separators.
	c.layouts = []string{layout}
	if loose := unpadded.Replace(layout); loose != layout {
		c.layouts = append(c.layouts, loose)
	}
	// ISO 8601 is safe unless the layout reads such text in another way.
	probe := time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC)
	if t, ok := parseISO(probe.Format(layout), time.UTC); ok && !t.Equal(probe) {
		c.iso = false
	}
	return c, nil
}

var unpadded = strings.NewReplacer("01/02/", "1/2/", "02/01/", "2/1/", "01.02.", "1.2.", "02.01.", "2.1.", "01-02-", "1-2-", "02-01-", "2-1-")

// Zone returns the place of every time that the clock gives.
func (c *Clock) Zone() *time.Location { return c.zone }

// Adopt gives a stored time in the clock's zone. A local one is the reading of
// a wall clock, and not an instant.
func (c *Clock) Adopt(t time.Time, local bool) time.Time {
	if local && c.zone != time.UTC {
		t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), c.zone)
	}
	return t.In(c.zone)
}

// Time converts a time, and gives it in the clock's zone, so that equal
// instants are equal values however they were written.
func (c *Clock) Time(s string) (time.Time, error) {
	s = strings.TrimSpace(s)
	if c.unit != 0 {
		return c.count(s)
	}
	for _, layout := range c.layouts {
		t, err := time.ParseInLocation(layout, s, c.zone)
		if err != nil {
			continue
		}
		// Package time takes an abbreviation that it does not know for UTC.
		if name, offset := t.Zone(); offset == 0 && name != "" && name != "UTC" && name != "GMT" && t.Location() != c.zone {
			return time.Time{}, fmt.Errorf("is in the zone %s, which can mean several places; add zone: with a name such as America/New_York", name)
		}
		return t.In(c.zone), nil
	}
	if t, ok := parseISO(s, c.zone); ok && c.iso {
		return t.In(c.zone), nil
	}
	switch {
	case !strings.ContainsAny(s, "0123456789"):
		return time.Time{}, ErrSyntax
	case len(c.layouts) > 0:
		return time.Time{}, fmt.Errorf("is not a time with the layout %q; correct the value or the column's layout", c.layouts[0])
	case strings.Trim(s, "0123456789") == "":
		return time.Time{}, errCount
	}
	return time.Time{}, errLayout
}

var errCount = errors.New(`is a number, not an ISO 8601 time; give the column a layout, such as unix or unix_ms for a count since 1970, or "20060102"`)

var errLayout = errors.New(`is not an ISO 8601 time; give the column a layout, such as "01/02/2006" for month first or "02/01/2006" for day first`)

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
func parseISO(s string, zone *time.Location) (time.Time, bool) {
	const date = len(time.DateOnly)
	if len(s) < date || s[4] != s[7] || s[4] != '-' && s[4] != '/' {
		return time.Time{}, false
	}
	layout := time.DateOnly
	if s[4] == '/' {
		layout = "2006/01/02"
	}
	if len(s) > date {
		if s[date] != 'T' && s[date] != ' ' {
			return time.Time{}, false
		}
		if rest, ok := strings.CutSuffix(s, " UTC"); ok && len(rest) > date {
			s = rest + "Z"
		}
		clock := s[date+1:]
		offset := strings.TrimLeft(clock, "0123456789:.,")
		if strings.Count(clock[:len(clock)-len(offset)], ":") == 2 {
			layout += s[date:date+1] + time.TimeOnly
		} else {
			layout += s[date:date+1] + "15:04"
		}
		if rest, ok := strings.CutPrefix(offset, " "); ok {
			layout, offset = layout+" ", rest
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
	t, err := time.ParseInLocation(layout, s, zone)
	return t, err == nil
}
