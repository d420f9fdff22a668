package timefmt

import "time"

// Format is [time.Time.Format].
func (l *Layouts) Format(t time.Time, layout string) string {
	var room [64]byte
	if text, ok := l.plan(layout).format(room[:0], t); ok {
		return string(text)
	}
	return t.Format(layout)
}

// AppendFormat is [time.Time.AppendFormat]. If b must grow, the library does that, so that its capacity is the same.
func (l *Layouts) AppendFormat(t time.Time, b []byte, layout string) []byte {
	var room [64]byte
	// The library appends a whole fraction before it cuts it short, which needs room and leaves digits in it.
	if p := l.plan(layout); !p.hasFraction() {
		if text, ok := p.format(room[:0], t); ok && len(text) <= cap(b)-len(b) {
			return append(b, text...)
		}
	}
	return t.AppendFormat(b, layout)
}

func (p *plan) hasFraction() bool {
	for i := range p.fields {
		if p.fields[i].digits > 0 {
			return true
		}
	}
	return false
}

// Between these times, years have four digits in every zone whose offset is less than a day.
const (
	earliest = -62135596800 // the start of the year 1
	latest   = 253370764800 // the start of 9999
)

func (p *plan) format(b []byte, t time.Time) ([]byte, bool) {
	unix := t.Unix()
	if !p.formats || unix < earliest || unix > latest {
		return nil, false
	}
	name, offset := t.Zone()
	if offset <= -secondsPerDay || offset >= secondsPerDay || offset%60 != 0 {
		return nil, false
	}
	wall := time.Unix(unix+int64(offset), 0).UTC()
	y, m, d := wall.Date()
	v := [parts]int{year: y, month: int(m), day: d}
	v[hour], v[minute], v[second] = wall.Clock()
	v[hour12] = (v[hour]+11)%12 + 1
	for i := range p.fields {
		f := &p.fields[i]
		if len(f.before) == 1 {
			b = append(b, f.before[0])
		} else if f.before != "" {
			b = append(b, f.before...)
		}
		switch n := v[f.part]; f.kind {
		case spaced, unpadded:
			if n >= 10 {
				b = appendPair(b, n)
			} else if f.kind == spaced {
				b = append(b, ' ', '0'+byte(n))
			} else {
				b = append(b, '0'+byte(n))
			}
		case twoDigits, hour24:
			b = appendPair(b, n)
		case longYear:
			b = appendPair(appendPair(b, n/100), n%100)
		case shortYear:
			b = appendPair(b, n%100)
		case shortName, longName:
			if f.part == weekday {
				n = int(wall.Weekday()) + 1
			}
			if f.kind == shortName {
				b = append(b, f.names()[n][:3]...)
			} else {
				b = append(b, f.names()[n]...)
			}
		case upperHalf, lowerHalf:
			b = append(b, halves[f.kind-upperHalf][v[hour]/12]...)
		case numericZone:
			b = f.appendOffset(b, offset/60)
		case namedZone:
			if name == "" {
				return nil, false
			}
			b = append(b, name...)
		}
		if f.digits > 0 {
			b = f.appendFraction(b, t.Nanosecond())
		}
	}
	return append(b, p.end...), true
}

func appendPair(b []byte, n int) []byte { return append(b, '0'+byte(n)/10, '0'+byte(n)%10) }

func (f *field) appendOffset(b []byte, minutes int) []byte {
	switch {
	case minutes == 0 && f.z:
		return append(b, 'Z')
	case minutes < 0:
		b, minutes = append(b, '-'), -minutes
	default:
		b = append(b, '+')
	}
	if b = appendPair(b, minutes/60); f.colon {
		b = append(b, ':')
	}
	if f.minutes {
		b = appendPair(b, minutes%60)
	}
	return b
}

func (f *field) appendFraction(b []byte, nanos int) []byte {
	n, digits := nanos/tens[9-f.digits], f.digits
	if f.trims && n == 0 {
		return b
	}
	for f.trims && n%10 == 0 {
		n, digits = n/10, digits-1
	}
	var text [10]byte
	text[0] = f.point
	for i := digits; i > 0; i, n = i-1, n/10 {
		text[i] = '0' + byte(n%10)
	}
	return append(b, text[:1+digits]...)
}
