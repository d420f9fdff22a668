package records

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/sorts"
)

var oddFields = []string{``, `""`, ` a`, "\u00a0a", `é`, `\.`, `\a`, `"a,b"`, `"a""b"`, "\"a\nb\"", "a\rb", `"plain"`, `a;b`, `#a`, "\"a\r\r\nb\"", `a"b`}

// randomInput returns some CSV with about so many values in each column, and a function that opens it in some dialect.
func randomInput(r *rand.Rand, rows, values int) func() *csv.Reader {
	comma, ending := []rune{',', ',', ';', '→'}[r.IntN(4)], []string{"\n", "\n", "\r\n", "\n\n"}[r.IntN(4)]
	columns, ragged, trim, lazy := []int{1, 3, 3, 3}[r.IntN(4)], r.IntN(4) == 0, r.IntN(4) == 0, r.IntN(2) == 0
	odd, stem := oddFields[:1+r.IntN(len(oddFields))], strings.Repeat("k", r.IntN(12))
	rarity := []int{5, 300}[r.IntN(2)]
	var text strings.Builder
	for row := range rows {
		if row > 0 {
			text.WriteString(ending)
		}
		fields := []string{stem + strconv.Itoa(r.IntN(values)>>r.IntN(3)), strconv.Itoa(r.IntN(values)), strconv.Itoa(row), "more"}[:columns]
		if ragged {
			fields = fields[:columns+r.IntN(2)]
		}
		if r.IntN(rarity) == 0 {
			fields[r.IntN(len(fields))] = odd[r.IntN(len(odd))]
		}
		text.WriteString(strings.Join(fields, string(comma)))
	}
	return func() *csv.Reader {
		in := csv.NewReader(strings.NewReader(text.String()))
		if in.Comma, in.TrimLeadingSpace, in.LazyQuotes = comma, trim, lazy; ragged {
			in.FieldsPerRecord, in.Comment = -1, '#'
		}
		return in
	}
}

func number(s string) int { n, _ := strconv.Atoi(s); return n }

// The last key panics if there is only one column.
var orders = []struct {
	compare func(a, b []string) int
	keys    func(*sorts.Keys[[]string])
}{
	{func(a, b []string) int { return strings.Compare(a[0], b[0]) }, func(by *sorts.Keys[[]string]) { by.String(sorts.Up, func(e *[]string) string { return (*e)[0] }) }},
	{
		func(a, b []string) int { return cmp.Or(strings.Compare(b[0], a[0]), number(a[1])-number(b[1])) },
		func(by *sorts.Keys[[]string]) {
			by.String(sorts.Down, func(e *[]string) string { return (*e)[0] })
			by.Int(sorts.Kept|sorts.Subtracted, func(e *[]string) int64 { return int64(number((*e)[1])) })
		},
	},
}

func panicOf(f func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	f()
	return
}

func TestTableActsAsASlice(t *testing.T) {
	r, folder := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for trial := range 150 {
		restore := settings.Override(func(s *settings.Settings) {
			s.Workers, s.Chunk, s.Memory = 1+r.IntN(3), 200<<r.IntN(10), 64<<10<<r.IntN(12)
		})
		open := randomInput(r, r.IntN(1<<r.IntN(14)), 1+r.IntN(1<<r.IntN(16)))
		want, wantErr := open().ReadAll()
		table, err := read(open(), trial%4 != 0, nil)
		check := func(step string) {
			t.Helper()
			if got, _ := table.Reader().ReadAll(); table.Len() != len(want) || len(want) > 0 && !reflect.DeepEqual(got, want) {
				t.Fatalf("trial %d: the records differ after %s", trial, step)
			}
			if n := len(want); n > 1 && (!slices.Equal(table.At(n/2), want[n/2]) || !slices.Equal(table.Head(2)[1], want[1])) {
				t.Fatalf("trial %d: a record differs after %s", trial, step)
			}
		}
		if check("reading"); !reflect.DeepEqual(err, wantErr) {
			t.Fatalf("trial %d: got error %v, want %v", trial, err, wantErr)
		}
		for _, stable := range []bool{trial%2 == 0, trial%2 != 0} {
			high, from, order, fellBack := len(want)-r.IntN(len(want)/8+1), r.IntN(2), orders[r.IntN(len(orders))], false
			statement := func(all [][]string) {
				if fellBack = true; stable {
					slices.SortStableFunc(all[from:], order.compare)
				} else {
					slices.SortFunc(all[from:], order.compare)
				}
			}
			expected := panicOf(func() { statement(want[:high]) })
			fellBack = false
			if got := panicOf(func() { table.Part(0, high).sort(from, order.keys, statement, stable, nil) }); got != expected {
				t.Fatalf("trial %d: got panic %s, want %s", trial, got, expected)
			}
			if check("sorting"); imitate.Allowed && fellBack && high > 2 && len(want[0]) > 2 {
				t.Errorf("trial %d was left to the library", trial)
			}
		}
		var expected bytes.Buffer
		file, err := os.Create(filepath.Join(folder, "out.csv"))
		if err != nil {
			t.Fatal(err)
		}
		theirs, ours, from := csv.NewWriter(&expected), csv.NewWriter(file), min(1, len(want))
		theirs.UseCRLF, theirs.Comma = trial%7 == 0, []rune{',', ',', ';'}[trial%3]
		ours.UseCRLF, ours.Comma = theirs.UseCRLF, theirs.Comma
		if err := cmp.Or(theirs.WriteAll(want[from:]), WriteAll(ours, table.From(from)), file.Close()); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(file.Name()); !bytes.Equal(got, expected.Bytes()) {
			t.Fatalf("trial %d: what is written differs", trial)
		}
		restore()
	}
}

func TestPanicsAreTheScripts(t *testing.T) {
	var table Table
	var slice [][]string
	one := 1
	for i, pair := range [][2]func(){
		{func() { table.From(one) }, func() { _ = slice[one:] }},
		{func() { table.Part(one, 0) }, func() { _ = slice[one:0] }},
		{func() { table.Part(0, -one) }, func() { _ = slice[:-one] }},
		{func() { table.At(0) }, func() { _ = slice[0] }},
	} {
		if got, want := panicOf(pair[0]), panicOf(pair[1]); got != want {
			t.Errorf("case %d: got %s, want %s", i, got, want)
		}
	}
}

// Only the pass that ranks ties meets the short record, since the first rows already show that ties can be told apart.
func TestLateKeyPanicInUnstableSortIsTheScripts(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers, s.Chunk, s.Memory = 2, 8000, 256<<10 })()
	var text strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&text, "k%d,%d,%d\n", i%7, i%3, i)
	}
	open := func() *csv.Reader {
		r := csv.NewReader(strings.NewReader(text.String() + "k1\n"))
		r.FieldsPerRecord = -1
		return r
	}
	all, _ := open().ReadAll()
	table, _ := ReadAll(open())
	statement := func(all [][]string) { slices.SortFunc(all, orders[1].compare) }
	want := panicOf(func() { statement(all) })
	if got := panicOf(func() { table.sort(0, orders[1].keys, statement, false, nil) }); got != want || !strings.Contains(want, "out of range") {
		t.Errorf("got panic %s, want %s", got, want)
	}
}
