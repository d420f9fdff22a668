// Package timefmt takes the operands of time.Parse or Time.Format, and gives the same results faster, by reading each
// layout only once.
//
// It handles ordinary values in ordinary layouts. The rest, and every error, is left to package time.
package timefmt

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// A Layouts remembers the few layouts that one call in a script is given. The zero value is ready, and any number of
// goroutines may use it.
type Layouts struct{ latest atomic.Pointer[plan] }

// maxLayouts bounds the search in a Layouts. A call that has more makes them from its data.
const maxLayouts = 12

// A plan is a layout, cut into fields.
type plan struct {
	layout string
	fields []field
	end    string // the text after the last field

	parses, formats bool

	older *plan
	count int // of this plan and the older ones
}

type field struct {
	before string // text that stands for itself
	kind   kind
	part   part

	// For seconds, the fraction that follows them: its point, its digits, and whether zeros at its end are left out.
	point  byte
	digits int
	trims  bool
	// For an offset: whether UTC is Z, and whether it has minutes and a colon.
	z, minutes, colon bool
}

// A kind is a way to spell a field.
type kind uint8

const (
	other     kind = iota // left to package time
	twoDigits             // with a zero in front, if need be
	unpadded
	spaced
	hour24 // written with two digits, and read with one or two
	longYear
	shortYear
	shortName
	longName
	upperHalf
	lowerHalf
	numericZone
	namedZone
)

// A part is what a field says about a time.
type part uint8

const (
	year part = iota
	month
	day
	weekday
	hour
	hour12
	minute
	second
	half // 1 before noon and 2 after, or 0 if that is not said
	zone
	parts
)

// spellings has the fields of the reference time. Each stands before those that start it.
var spellings = []struct {
	text string
	field
}{
	{"January", field{kind: longName, part: month}}, {"Jan", field{kind: shortName, part: month}},
	{"Monday", field{kind: longName, part: weekday}}, {"Mon", field{kind: shortName, part: weekday}},
	{"2006", field{kind: longYear, part: year}}, {"06", field{kind: shortYear, part: year}},
	{"15", field{kind: hour24, part: hour}},
	{"01", field{kind: twoDigits, part: month}}, {"1", field{kind: unpadded, part: month}},
	{"02", field{kind: twoDigits, part: day}}, {"2", field{kind: unpadded, part: day}}, {"_2", field{kind: spaced, part: day}},
	{"03", field{kind: twoDigits, part: hour12}}, {"3", field{kind: unpadded, part: hour12}},
	{"04", field{kind: twoDigits, part: minute}}, {"4", field{kind: unpadded, part: minute}},
	{"05", field{kind: twoDigits, part: second}}, {"5", field{kind: unpadded, part: second}},
	{"PM", field{kind: upperHalf, part: half}}, {"pm", field{kind: lowerHalf, part: half}},
	{"MST", field{kind: namedZone, part: zone}},
	{"002", field{}}, {"__2", field{}}, {"-070000", field{}}, {"-07:00:00", field{}}, {"Z070000", field{}}, {"Z07:00:00", field{}},
	{"-0700", field{kind: numericZone, part: zone, minutes: true}},
	{"-07:00", field{kind: numericZone, part: zone, minutes: true, colon: true}},
	{"-07", field{kind: numericZone, part: zone}},
	{"Z0700", field{kind: numericZone, part: zone, z: true, minutes: true}},
	{"Z07:00", field{kind: numericZone, part: zone, z: true, minutes: true, colon: true}},
	{"Z07", field{kind: numericZone, part: zone, z: true}},
}

// Handles reports whether ordinary values in a layout are parsed, and formatted, without package time.
func Handles(layout string) (parses, formats bool) {
	p := newPlan(layout)
	return p.parses, p.formats
}

// unplanned leaves everything to package time.
var unplanned plan

func (l *Layouts) plan(layout string) *plan {
	if !imitate.Allowed {
		return &unplanned
	}
	latest := l.latest.Load()
	for p := latest; p != nil; p = p.older {
		if p.layout == layout {
			return p
		}
	}
	if latest != nil && latest.count == maxLayouts {
		return &unplanned
	}
	p := newPlan(strings.Clone(layout)) // It may be a view of a chunk.
	if p.older, p.count = latest, 1; latest != nil {
		p.count += latest.count
	}
	l.latest.CompareAndSwap(latest, p) // The loser of a race makes its plan again.
	return p
}

func newPlan(layout string) *plan {
	p := &plan{layout: layout}
	if layout == time.RFC3339 || layout == time.RFC3339Nano { // Package time has its own short way for these.
		return p
	}
	parses, start := true, 0
	var seen [parts]bool
	for i := 0; i < len(layout); {
		if digits := fractionAt(layout[i:]); digits > 0 {
			if i != start || len(p.fields) == 0 || digits > 9 {
				return p
			}
			last := &p.fields[len(p.fields)-1]
			if last.part != second || last.digits > 0 {
				return p
			}
			last.point, last.digits, last.trims = layout[i], digits, layout[i+1] == '9'
			i += 1 + digits
			start = i
			continue
		}
		f, n := fieldAt(layout[i:])
		if n == 0 {
			i++
			continue
		} else if f.kind == other {
			return p
		}
		// A part that is given twice follows rules of precedence, and a zone's name needs a search of the local zone.
		parses = parses && !seen[f.part] && f.kind != namedZone
		f.before, seen[f.part] = layout[start:i], true
		p.fields = append(p.fields, f)
		i += n
		start = i
	}
	p.end, p.parses, p.formats = layout[start:], parses && !(seen[hour] && seen[hour12]), true
	return p
}

// fieldAt returns the field that s starts with and its length, which is 0 if there is none.
func fieldAt(s string) (field, int) {
	for _, spelling := range spellings {
		rest, ok := strings.CutPrefix(s, spelling.text)
		inWord := spelling.kind == shortName && rest != "" && 'a' <= rest[0] && rest[0] <= 'z' // as in "Month"
		beforeYear := spelling.kind == spaced && strings.HasPrefix(s, "_2006")
		if ok && !inWord && !beforeYear {
			return spelling.field, len(spelling.text)
		}
	}
	return field{}, 0
}

// fractionAt returns the number of digits in the fraction of a second that s starts with, or 0.
func fractionAt(s string) int {
	if len(s) < 2 || !isPoint(s[0]) || s[1] != '0' && s[1] != '9' {
		return 0
	}
	rest := strings.TrimLeft(s[1:], s[1:2])
	if rest != "" && isDigit(rest[0]) {
		return 0
	}
	return len(s) - 1 - len(rest)
}

func isDigit(c byte) bool { return c-'0' <= 9 }
func isPoint(c byte) bool { return c == '.' || c == ',' }

// Months count from 1, as they are written.
var (
	monthNames = []string{1: "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
	dayNames   = []string{1: "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)

func (f *field) names() []string {
	if f.part == month {
		return monthNames
	}
	return dayNames
}
