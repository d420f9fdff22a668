package timefmt

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	"unsafe"

	"github.com/makeparallel/makeparallel/internal/testing/goroot"
	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

var zones = func() []*time.Location {
	list := []*time.Location{time.UTC, time.Local, time.FixedZone("", -3*3600), time.FixedZone("IST", 19800), time.FixedZone("odd", -59), time.FixedZone("far", 1e6)}
	for _, name := range []string{"America/Los_Angeles", "Europe/London", "Australia/Lord_Howe"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			panic(err)
		}
		list = append(list, zone)
	}
	return list
}()

var common = []string{
	time.ANSIC, time.RubyDate, time.RFC822Z, time.RFC1123Z, time.Kitchen, time.Stamp, time.StampMicro, time.DateTime, time.DateOnly,
	time.TimeOnly, time.Layout, "02/Jan/2006:15:04:05 -0700", "1/2/2006 3:04 pm", "20060102150405", "2006-01-02 15:04:05.999Z07:00", "Monday, January 2, 2006",
}

// sameParse compares with ==, unless the library itself makes a new zone for each result.
func sameParse(t *testing.T, l *Layouts, layout, value string, zone *time.Location) {
	t.Helper()
	ours, theirs := l.Parse, time.Parse
	if zone != nil {
		ours = func(layout, value string) (time.Time, error) { return l.ParseInLocation(layout, value, zone) }
		theirs = func(layout, value string) (time.Time, error) { return time.ParseInLocation(layout, value, zone) }
	}
	got, gotErr := ours(layout, value)
	want, wantErr := theirs(layout, value)
	if got == want && gotErr == nil && wantErr == nil {
		return
	}
	if again, _ := theirs(layout, value); again == want && got != want || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotErr, wantErr) {
		t.Fatalf("parsing %q as %q in %v: got %#v, %v; want %#v, %v", value, layout, zone, got, gotErr, want, wantErr)
	}
}

func sameFormat(t *testing.T, l *Layouts, layout string, at time.Time, room int) {
	t.Helper()
	if got, want := l.Format(at, layout), at.Format(layout); got != want {
		t.Fatalf("formatting %v as %q: got %q, want %q", at, layout, got, want)
	}
	got, want := l.AppendFormat(at, make([]byte, 1, 1+room), layout), at.AppendFormat(make([]byte, 1, 1+room), layout)
	if len(got) != len(want) || !bytes.Equal(got[:cap(got)], want[:cap(want)]) {
		t.Fatalf("appending %v as %q: got %q, want %q", at, layout, got[:cap(got)], want[:cap(want)])
	}
}

// trial tries one random layout on random times, and on damaged spellings of them.
func trial(t *testing.T, r *rand.Rand) {
	others := []string{" ", " ", "-", ":", ":", "/", "T", "  ", ".", ",", "_", "0", "9", "th", "é", ".000", ".999", ",000000", ".999999999", ".0000000000", "05.00", "5.9"}
	layout := ""
	for range 1 + r.IntN(7) {
		if r.IntN(4) > 0 {
			layout += spellings[r.IntN(len(spellings))].text
		}
		if r.IntN(4) > 0 {
			layout += others[r.IntN(len(others))]
		}
	}
	if r.IntN(4) == 0 {
		layout = common[r.IntN(len(common))]
	}
	l := new(Layouts)
	for range 8 {
		spans := []int64{2e9, 2e9, 3e11, 1 << 62}
		span := spans[r.IntN(len(spans))]
		at := time.Unix(r.Int64N(span)-span/4, int64(r.IntN(1e9)/tens[r.IntN(10)]*tens[r.IntN(2)])).In(zones[r.IntN(len(zones))])
		sameFormat(t, l, layout, at, r.IntN(50))
		value := at.Format(layout)
		for range 4 {
			sameParse(t, l, layout, value, nil)
			sameParse(t, l, layout, value, zones[r.IntN(len(zones))])
			const alphabet = "0011223456789 .,:+-ZaJMP"
			i := r.IntN(len(value) + 1)
			value = value[:i] + strings.Repeat(string(alphabet[r.IntN(len(alphabet))]), min(1, r.IntN(5))) + value[min(len(value), i+min(1, r.IntN(4))):]
		}
	}
}

func TestRandomLayouts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		trial(t, r)
	}
}

func FuzzLayouts(f *testing.F) {
	for i, layout := range common {
		f.Add(layout, time.Unix(1e9, 5e6).Format(layout), int64(i)<<28, uint8(i))
	}
	f.Fuzz(func(t *testing.T, layout, value string, n int64, zone uint8) {
		l, in := new(Layouts), zones[int(zone)%len(zones)]
		at := time.Unix(n, n%1e9).In(in)
		sameFormat(t, l, layout, at, int(zone))
		for _, value := range []string{value, at.Format(layout)} {
			sameParse(t, l, layout, value, nil)
			sameParse(t, l, layout, value, in)
		}
		trial(t, rand.New(rand.NewPCG(uint64(n), uint64(len(value)))))
	})
}

// Every string in the library's tests is tried as a layout, and as a value for each layout that has a plan.
func TestLibrarysCases(t *testing.T) {
	cases := append(goroot.Strings(t, "time/format_test.go"), common...)
	for i, layout := range cases {
		l, p := new(Layouts), newPlan(layout)
		sameFormat(t, l, layout, time.Unix(1233810057, 12345600).In(zones[i%len(zones)]), 80)
		for _, value := range cases {
			if _, ok := p.parse(value, utc, time.Local); ok { // Otherwise the library has the last word.
				sameParse(t, l, layout, value, nil)
				sameParse(t, l, layout, value, zones[i%len(zones)])
			}
		}
	}
}

func TestEveryDay(t *testing.T) {
	for year := range 10000 {
		for month := 1; month <= 12; month++ {
			for _, day := range []int{0, 1, 28, 29, 30, 31, 32} {
				want := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
				if days, ok := daysSince1970(year, month, day); ok != (want.Day() == day) || ok && int64(days)*secondsPerDay != want.Unix() {
					t.Fatalf("%d-%d-%d: got %d, %v", year, month, day, days, ok)
				}
			}
		}
	}
}

func TestCommonLayoutsNeedNoLibrary(t *testing.T) {
	at := time.Unix(1e9, 0).In(zones[3])
	for _, layout := range common {
		p := new(Layouts).plan(layout)
		_, parsed := p.parse(at.Format(layout), utc, time.Local)
		if _, formatted := p.format(nil, at); parsed != imitate.Allowed || formatted != imitate.Allowed {
			t.Errorf("%q: parsed %v, formatted %v", layout, parsed, formatted)
		}
	}
}

func TestLayoutsThatChange(t *testing.T) {
	l, buffer := new(Layouts), make([]byte, 0, 64)
	for range 2 {
		for _, layout := range common { // more than are remembered, and all in one place, as views of a chunk are
			buffer = append(buffer[:0], layout...)
			sameFormat(t, l, unsafe.String(&buffer[0], len(buffer)), time.Unix(1e9, 0), 0)
		}
	}
}

func TestLibrarysVariablesAreObeyed(t *testing.T) {
	defer func(local *time.Location) { time.Local, time.UTC = local, utc }(time.Local)
	time.Local = zones[6]
	sameParse(t, new(Layouts), time.RFC1123Z, "Thu, 04 Feb 2010 21:00:57 -0800", nil)
	time.UTC = zones[3]
	sameParse(t, new(Layouts), time.DateOnly, "2010-02-04", nil)
}

func BenchmarkParse(b *testing.B) {
	for _, layout := range []string{time.DateOnly, time.DateTime, "02/Jan/2006:15:04:05 -0700"} {
		value, l := time.Unix(1e9, 0).Format(layout), new(Layouts)
		for name, parse := range map[string]func(string, string) (time.Time, error){"library": time.Parse, "plan": l.Parse} {
			b.Run(name+" "+layout, func(b *testing.B) {
				for b.Loop() {
					parse(layout, value)
				}
			})
		}
	}
}
