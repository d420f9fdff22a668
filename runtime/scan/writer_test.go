package scan

import (
	"encoding/csv"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A disk notes each write, and is full after so many bytes.
type disk struct {
	writes []string
	room   int
}

func (d *disk) Write(p []byte) (int, error) {
	n := min(len(p), d.room)
	d.writes, d.room = append(d.writes, string(p[:n])), d.room-n
	if n < len(p) {
		return n, errors.New("disk full")
	}
	return n, nil
}

func TestRecordsAreWrittenAsTheStandardWriterWritesThem(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	parts := []string{"", "a", ",", ";", `"`, `""`, "\r", "\n", " ", "\t", `\.`, "\u00a0", "é", "\xff", "12.5", strings.Repeat("x", 300)}
	commas := []rune{',', ',', ';', '\t', ' ', '.', 'é', '"'}
	for range 300 {
		room := r.IntN(100_000)
		want, got := &disk{room: room}, &disk{room: room}
		standard, split := csv.NewWriter(want), csv.NewWriter(got)
		var guess byte
		for row := range 200 {
			if row%90 == 0 {
				standard.Comma, standard.UseCRLF = commas[r.IntN(len(commas))], r.IntN(3) == 0
				if split.Comma, split.UseCRLF = standard.Comma, standard.UseCRLF; row < 100 {
					guess = CommaOf(split)
				}
			}
			record := make([]string, r.IntN(6))
			for i := range record {
				for range r.IntN(4) {
					record[i] += parts[r.IntN(len(parts))]
				}
				if r.IntN(400) == 0 {
					record[i] = strings.Repeat("long", 3000)
				}
			}
			wantErr, gotErr := standard.Write(record), WriteRecord(split, AppendRecord(nil, guess, record))
			if (wantErr == nil) != (gotErr == nil) || !slices.Equal(got.writes[max(0, len(got.writes)-2):], want.writes[max(0, len(want.writes)-2):]) {
				t.Fatalf("%q with %q: error %v and %d writes, want %v and %d", record, standard.Comma, gotErr, len(got.writes), wantErr, len(want.writes))
			}
		}
		standard.Flush()
		if split.Flush(); !slices.Equal(got.writes, want.writes) {
			t.Fatalf("the writes differ, with %q", standard.Comma)
		}
	}
}
