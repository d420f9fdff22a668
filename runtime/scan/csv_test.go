package scan

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

func standardCSV(r io.Reader, d dialect) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.Comment, c.FieldsPerRecord = d.comma, d.comment, d.fields
	c.LazyQuotes, c.TrimLeadingSpace, c.ReuseRecord = d.lazy, d.trim, d.reuse
	return c
}

// csvScript is a Read loop that skips bad records. Its stage uses only the
// first need fields through Field, and all of them in other ways.
func csvScript(d dialect, need int) script {
	over := func(r *csv.Reader) loop {
		var first []string // shows how a reused record is overwritten
		return loop{
			read: func() (string, bool) {
				header := r.InputOffset() == 0 && d.fields == 0
				record, err := r.Read()
				if parse, ok := err.(*csv.ParseError); ok {
					return fmt.Sprintf("%q %#v", record, *parse), true
				} else if err != nil {
					return fmt.Sprintf("%q %v", record, err), false
				}
				if header {
					first = record
				}
				return fmt.Sprintf("%q", record), true
			},
			state: func() (state string) {
				defer func() { _ = recover() }() // FieldPos panics after the last field
				state = fmt.Sprintf("%d %q", r.InputOffset(), first)
				for i := 0; ; i++ {
					state += fmt.Sprintln(r.FieldPos(i))
				}
			},
		}
	}
	return script{
		func(r io.Reader) loop { return over(standardCSV(r, d)) },
		func(r io.Reader) (loop, func(*stage.Ordered[string]) *stage.Run) {
			c := standardCSV(r, d)
			return over(c), starter(RecordRows, c, func(rows *Records) (string, bool) {
				// Need takes effect from the next run.
				var fields []string
				for i := range min(need, rows.Len()) {
					fields = append(fields, rows.Field(i))
				}
				rows.Need(need)
				record := rows.Record()
				if passing := rows.Passing(); !slices.Equal(passing, record) || cap(passing) != cap(record) {
					return fmt.Sprintf("passing %q for %q", passing, record), true
				}
				if !slices.Equal(record, rows.View()) || !slices.Equal(record[:len(fields)], fields) {
					return fmt.Sprintf("Field %q, View %q, Record %q", fields, rows.View(), record), true
				}
				return fmt.Sprintf("%q", record), true
			})
		},
	}
}

func TestCSVFaults(t *testing.T) {
	for name, data := range map[string]string{
		"line end inside quotes":     "a,\"x\ny\"\nb,z\n",
		"quoted text like rows":      "a,\"\nb,1\nc,2\n\"\nd,3\n",
		"quote inside a value":       "a,5\"\nb,6\nc,7\"\n",
		"cut between CR and LF":      "a,\"x\r\ny\"\r\nb,z\r\n",
		"odd line ends":              "a,1\r\r\nb,2\r\r\n",
		"no final line end":          "a,1\nb,",
		"quote in a comment":         "a,1\n#\"x\nb,2\n#end",
		"byte-order mark":            "\ufeffa,b\n1,2\n",
		"record longer than a chunk": "a,1\nb," + strings.Repeat("x", 100) + "\nc,3\n",
		"error position":             "a,\"x\ny\"\nb\nc,1\nd\n",
		"pruning hides a quote":      "a,1,2\na,1,x\"y\nb,1,2\n",
		"pruning hides a short row":  "a,1,2\na,1\nb,1,2\n",
		"empty":                      "",
		"only a header":              "a,b\n",
		"empty lines":                "\n\na,1\n\r\n\n\nb,2\n\n\nc\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			committed := 0
			for _, d := range []dialect{{comma: ','}, {comma: ',', fields: 2, comment: '#'}, {comma: ',', fields: -1, lazy: true}} {
				committed += everyBoundary(t, csvScript(d, 1), data)
			}
			if committed == 0 && data != "" {
				t.Error("nothing was read ahead")
			}
		})
	}
}

func randomDialect(random *rand.Rand) dialect {
	one := func(in int) bool { return random.IntN(in) == 0 }
	return dialect{
		comma:   pick(random, ',', ',', ',', ',', ',', ',', '\t', ' ', '§', '\u2003'),
		comment: pick(random, 0, 0, 0, '#', '©', ' '),
		fields:  pick(random, 0, 0, -1, -1, 1+random.IntN(3)),
		lazy:    one(4), trim: one(4), reuse: one(4),
	}
}

// randomCSV makes a table that is sound but for some damage, or else noise.
func randomCSV(random *rand.Rand, d dialect) string {
	comma := string(d.comma)
	noise := []string{"a", "bc", comma, "\n", "\r\n", "\r", `"`, `""`, " ", "\t", "#", "©", "\u00a0", "\xc2"}
	if random.IntN(4) == 0 {
		return jumble(random, noise...)
	}
	fields := []string{"", "a", "12.5", "é", `""`, `"q"`, `"a` + comma + `b"`, `"x""y"`, `""""`, "\"1\n2\"", "\"\r\n\"", " a", `  "s"`, "#"}
	random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	fields = fields[:1+random.IntN(len(fields))]
	count, end, damage := 1+random.IntN(4), pick(random, "\n", "\n", "\r\n"), pick(random, 5, 40, 1000)
	if d.fields > 0 {
		count = d.fields
	}
	var text strings.Builder
	for size := randomSize(random); text.Len() < size; {
		for i := range count {
			if i > 0 {
				text.WriteString(comma)
			}
			if text.WriteString(pick(random, fields...)); random.IntN(damage) == 0 {
				text.WriteString(pick(random, noise...))
			}
		}
		text.WriteString(end)
		if random.IntN(2000) == 0 {
			text.WriteString(strings.Repeat("y", window))
		}
	}
	return text.String()
}

func TestRandomCSV(t *testing.T) {
	randomTrials(t, 2000, func(random *rand.Rand) (script, string) {
		d := randomDialect(random)
		return csvScript(d, 1+random.IntN(5)), randomCSV(random, d)
	})
}

func FuzzCSV(f *testing.F) {
	f.Add("a,\"x\r\ny\"\r\n#c\n b,\"z\"\"\"\n", uint8(200), uint64(1), uint8(0))
	f.Fuzz(func(t *testing.T, data string, chunk uint8, seed uint64, input uint8) {
		s := csvScript(randomDialect(rand.New(rand.NewPCG(seed, 0))), 2)
		trial{chunk: 1 + int(chunk)}.compare(t, s, data, inMemory[int(input)%len(inMemory)])
	})
}

func TestSoundRecordsAreNotDeclined(t *testing.T) {
	for _, test := range []struct {
		d   dialect
		row string
	}{
		{dialect{comma: ','}, "a,\"b,c\",\"d\"\"e\",\"f\r\ng\"\r\n"},
		{dialect{comma: '§', comment: '#'}, "a§\"b\"\n#\"\n\n"},
		{dialect{comma: ',', lazy: true}, "5\",\"a\"b\"\n"},
		{dialect{comma: ',', trim: true}, " a,\t\"b\", \u00a0c\n"},
	} {
		const rows = 2000
		if n := (trial{chunk: 1 << 20}).compare(t, csvScript(test.d, 9), strings.Repeat(test.row, rows), fromString); n != rows-1 {
			t.Errorf("%d rows of %q were read ahead, want all but the first of %d", n, test.row, rows)
		}
	}
}

func TestCSVSharesABuffer(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 5 })()
	const data = "title\na,1\nb,2\nc,3\n"
	in := bufio.NewReader(strings.NewReader(data))
	r := csv.NewReader(in)
	in.ReadString('\n')
	if records, err := ReadAll(r); fmt.Sprint(records, err) != "[[a 1] [b 2] [c 3]] <nil>" {
		t.Errorf("got %v, %v", records, err)
	}
}

func TestReadAll(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 5))
	for range 1000 {
		d := randomDialect(random)
		d.lazy = d.lazy || random.IntN(2) == 0
		data, open := randomCSV(random, d), pick(random, inMemory...)
		restore := settings.Override(func(s *settings.Settings) { s.Chunk = random.IntN(len(data) + 1) })
		standard, staged := standardCSV(open(t, data), d), standardCSV(open(t, data), d)
		wantFirst, _ := standard.Read()
		gotFirst, _ := staged.Read()
		want, wantErr := standard.ReadAll()
		got, gotErr := ReadAll(staged)
		restore()
		show := func(first []string, records [][]string, err error, offset int64) string {
			return fmt.Sprintf("%q %q %v %v %d", first, records, records == nil, err, offset)
		}
		if got, want := show(gotFirst, got, gotErr, staged.InputOffset()), show(wantFirst, want, wantErr, standard.InputOffset()); got != want {
			t.Fatalf("%+v on %.300q: got %.300s, want %.300s", d, data, got, want)
		}
		if cap(got) != cap(want) {
			t.Fatalf("%d records have capacity %d, want %d", len(got), cap(got), cap(want))
		}
		if slices.ContainsFunc(got, func(record []string) bool { return cap(record) > len(record) }) {
			t.Fatalf("%+v on %.300q: a record has spare capacity", d, data)
		}
	}
}
