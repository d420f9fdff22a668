package timefmt

import (
	"strings"
	"time"
)

// utc is what time.UTC holds unless the script has set it.
var utc = time.UTC

// Parse is [time.Parse].
func (l *Layouts) Parse(layout, value string) (time.Time, error) {
	if t, ok := l.plan(layout).parse(value, utc, time.Local); ok {
		return t, nil
	}
	return time.Parse(layout, value)
}

// ParseInLocation is [time.ParseInLocation].
func (l *Layouts) ParseInLocation(layout, value string, loc *time.Location) (time.Time, error) {
	if t, ok := l.plan(layout).parse(value, loc, loc); ok {
		return t, nil
	}
	return time.ParseInLocation(layout, value, loc)
}

// parse reads a time that is in the zone assumed unless it has an offset. If that is the offset of local, it is in local.
// Scripts compare times with == and use them as keys, so a result must point to the same zone as the library's.
func (p *plan) parse(s string, assumed, local *time.Location) (_ time.Time, ok bool) {
	if !p.parses || local == nil || time.UTC != utc {
		return
	}
	v := [parts]int{month: 1, day: 1}
	nanos, offsetGiven := 0, false
	for i := range p.fields {
		f := &p.fields[i]
		if n := len(f.before); n > 0 {
			if len(s) < n || s[0] != f.before[0] || n > 1 && s[:n] != f.before {
				return
			}
			s = s[n:]
		}
		n, used := -1, 2
		switch f.kind {
		case twoDigits:
			n = pair(s)
		case spaced:
			s = strings.TrimPrefix(s, " ")
			fallthrough
		case unpadded, hour24:
			if n = pair(s); n < 0 && s != "" && isDigit(s[0]) {
				n, used = int(s[0]-'0'), 1
			}
		case longYear:
			if century := pair(s); century >= 0 && pair(s[2:]) >= 0 {
				n, used = century*100+pair(s[2:]), 4
			}
		case shortYear:
			if n = pair(s); n >= 69 {
				n += 1900
			} else if n >= 0 {
				n += 2000
			}
		case shortName, longName:
			n, used = f.name(s)
		case upperHalf, lowerHalf:
			if names := halves[f.kind-upperHalf]; strings.HasPrefix(s, names[0]) {
				n = 1
			} else if strings.HasPrefix(s, names[1]) {
				n = 2
			}
		case numericZone:
			if f.z && strings.HasPrefix(s, "Z") {
				n, used, assumed = 0, 1, utc
			} else if n, used = f.offset(s); n >= 0 {
				offsetGiven = true
				if s[0] == '-' {
					v[zone], s = -n, s[used:]
					continue
				}
			}
		}
		if n < 0 {
			return
		}
		v[f.part], s = n, s[used:]
		if f.part == second && (f.digits > 0 || s != "") {
			if nanos, used = f.fraction(s); nanos < 0 {
				return
			}
			s = s[used:]
		}
	}
	if len(s) != len(p.end) || s != "" && s != p.end || uint(v[month]-1) >= 12 || v[hour] > 23 || v[hour12] > 12 || v[minute] > 59 || v[second] > 59 {
		return
	}
	days, ok := daysSince1970(v[year], v[month], v[day])
	if !ok {
		return
	}
	h := v[hour] + v[hour12] // A plan has only one of them.
	if v[half] == 2 && h < 12 {
		h += 12
	} else if v[half] == 1 && h == 12 {
		h = 0
	}
	if !offsetGiven && assumed != utc {
		return time.Date(v[year], time.Month(v[month]), v[day], h, v[minute], v[second], nanos, assumed), true
	}
	t := time.Unix(int64(days)*secondsPerDay+int64(h*3600+v[minute]*60+v[second]-v[zone]), int64(nanos))
	if !offsetGiven {
		return t.UTC(), true
	}
	t = t.In(local)
	if _, offset := t.Zone(); offset != v[zone] {
		t = t.In(time.FixedZone("", v[zone]))
	}
	return t, true
}

var halves = [2][2]string{{"AM", "PM"}, {"am", "pm"}}

// pair returns the value of the two digits that s starts with, or -1.
func pair(s string) int {
	if len(s) < 2 || s[0]-'0' > 9 || s[1]-'0' > 9 {
		return -1
	}
	return int(s[0]-'0')*10 + int(s[1]-'0')
}

// name returns the number and the length of the name that s starts with, or -1.
func (f *field) name(s string) (n, used int) {
	for i, name := range f.names() {
		if len(s) < 3 || i == 0 || s[2] != name[2] || s[1] != name[1] || s[0] != name[0] {
			continue
		}
		if f.kind == shortName {
			return i, 3
		} else if strings.HasPrefix(s, name) {
			return i, len(name)
		}
	}
	return -1, 0
}

// offset returns the seconds, without their sign, and the length of the offset that s starts with, or -1.
func (f *field) offset(s string) (seconds, used int) {
	if s == "" || s[0] != '+' && s[0] != '-' {
		return -1, 0
	}
	hours, minutes, used := pair(s[1:]), 0, 3
	if hours < 0 || hours > 23 || f.colon && !strings.HasPrefix(s[used:], ":") {
		return -1, 0
	}
	if f.colon {
		used++
	}
	if f.minutes {
		minutes, used = pair(s[used:]), used+2
	}
	if minutes < 0 || minutes > 59 {
		return -1, 0
	}
	return hours*3600 + minutes*60, used
}

// fraction returns the nanoseconds that s starts with and their length, or -1. Seconds may have a fraction even if
// the layout has none.
func (f *field) fraction(s string) (nanos, used int) {
	digits := 0
	if s != "" && isPoint(s[0]) {
		for ; digits+1 < len(s) && isDigit(s[digits+1]); digits++ {
			nanos = nanos*10 + int(s[digits+1]-'0')
		}
	}
	switch {
	case digits > 9 || f.digits > 0 && !f.trims && digits != f.digits:
		return -1, 0
	case digits == 0:
		return 0, 0
	}
	return nanos * tens[9-digits], 1 + digits
}

var tens = [...]int{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

const secondsPerDay = 24 * 60 * 60

// daysBefore is indexed by the month, in a year that is not a leap year.
var daysBefore = [...]int{1: 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// daysSince1970 takes a year from 0 to 9999 and a month that exists. It reports whether the day does too.
func daysSince1970(year, month, day int) (int, bool) {
	last := daysBefore[month+1] - daysBefore[month]
	if day < 1 || day > last && !(month == 2 && day == 29 && year%4 == 0 && (year%100 != 0 || year%400 == 0)) {
		return 0, false
	}
	// The leap days so far are those of the years up to y. One cycle of 400 years keeps y from being negative.
	y := uint(year + 400)
	if month <= 2 {
		y--
	}
	const leapDaysTo1970 = 2369/4 - 2369/100 + 2369/400
	return (year-1970)*365 + int(y/4-y/100+y/400) - leapDaysTo1970 + daysBefore[month] + day - 1, true
}
