package wire

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
	"unsafe"
)

type reading struct {
	ok     bool
	unused *int
	count  int32
	name   string
	at     time.Time
	level  *float64
	note   *string
	left   *time.Time
}

func readingRow(copied bool) *Row {
	t, row := reflect.TypeFor[reading](), NewRow(unsafe.Sizeof(reading{}))
	for field := range t.Fields() {
		if field.Name != "unused" {
			row.Add(field.Offset, field.Type, copied)
		}
	}
	return row
}

func readings(t *testing.T) []reading {
	zones := []*time.Location{time.UTC, time.Local, time.FixedZone("", 19800), time.FixedZone("", 19800), time.FixedZone("west", -3600)}
	if named, err := time.LoadLocation("America/Sao_Paulo"); err == nil {
		zones = append(zones, named)
	}
	random, rows := rand.New(rand.NewPCG(3, 4)), make([]reading, 500)
	for i := range rows[1:] {
		at, level, note := time.Unix(random.Int64N(2e9), 5).In(zones[random.IntN(len(zones))]), random.Float64(), t.Name()[:i%9]
		if rows[i] = (reading{ok: i%3 == 0, count: random.Int32(), name: note, at: at}); i%2 == 0 {
			rows[i].level, rows[i].note, rows[i].left = &level, &note, &at
		}
	}
	return rows
}

func TestExactRowsComeBackEqual(t *testing.T) {
	row, rows := readingRow(false), readings(t)
	var pins []any
	w, got := Writer{Pins: &pins}, make([]reading, len(rows))
	Spill(&w, row, rows[:7])
	Spill(&w, row, rows[7:])
	Unspill(&Reader{Data: w.Data, Pins: pins}, row, got)
	for i := range rows {
		if got[i] != rows[i] || row.Portable {
			t.Fatalf("row %d is %v, want %v", i, got[i], rows[i])
		}
	}
}

func TestCopiedRowsTravel(t *testing.T) {
	var described, w Writer
	PutRow(&described, readingRow(true))
	row, rows := GetRow(&Reader{Data: described.Data}), readings(t)
	rows[3].unused = new(int)
	PutStored(&w, row, rows[:100])
	PutStored(&w, row, rows[100:])
	in := &Reader{Data: w.Data}
	got := GetStored(in, GetStored[reading](in, nil))
	clear(w.Data) // Nothing may refer to it.
	rows[3].unused = nil
	if !reflect.DeepEqual(got, rows) || len(in.Data) > 0 {
		t.Fatal("the rows differ")
	}

	// A result may hold such a time, whatever its zone.
	var times []time.Time
	for _, r := range got {
		times = append(times, r.at)
	}
	for i, at := range mustCopy(t, &Writer{Results: true}, new(Reader), times) {
		if want := rows[i].at.AddDate(0, 6, 0).String(); at.AddDate(0, 6, 0).String() != want {
			t.Fatalf("time %d is %v, half a year before %s", i, at, want)
		}
	}
}
