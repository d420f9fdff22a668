package infer

import (
	"compress/gzip"
	"os"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

func TestDrafts(t *testing.T) {
	many := strings.Repeat("1,1\n", 6000)
	for _, c := range []struct {
		name  string
		files []string
		want  []string // parts of the draft or its notes; with a !, parts that it must not have
	}{
		{"types", []string{"id,Unit price,ok,at,zip,big\n1,2.5,Yes,2024-01-02 03:04,01234,99999999999999999999\n"},
			[]string{"ID int", "UnitPrice float64", "Ok bool", "At time.Time", "Zip string", "Big string", "header: true", "!missing"}},
		{"underscores", []string{"batch,n\n2024_01,1\n"}, []string{"Batch string"}},
		{"late values", []string{"a,b\n" + many + "NA,0.5\n" + many}, []string{"missing: [NA] columns:", "A *int", "B float64"}},
		{"NA as text", []string{"country,n\nNA,NA\nDE,1\n"}, []string{"country: string", `"n": {type: int, missing: [NA]}`}},
		{"day first", []string{"d\n3/4/2024\n13/04/2024\n"}, []string{`d: {type: time, layout: "02/01/2006"}`}},
		{"ambiguous dates", []string{"d\n03/04/2024\n"}, []string{"D string", `"01/02/2006"} or {type: time, layout: "02/01/2006"`, "left as a string"}},
		{"decimal commas", []string{"Prices\n\na;b\n1,5;2\n1.234,5;3\n"}, []string{`delimiter: ";"`, `decimal: "," thousands: "."`, "A float64", "B int", "!skip"}},
		{"grouped digits", []string{"a\tb\n1,234\t0.5\n"}, []string{`thousands: ","`, "A int", "!decimal"}},
		{"ambiguous commas", []string{"a;b\n1,234;2\n"}, []string{"A string", "whether a comma starts the fraction"}},
		{"legacy encoding", []string{"a\ncaf\xe9\n"}, []string{"# encoding: windows-1252", "not UTF-8"}},
		{"no header", []string{"x,1,,\ny,2,3,\n"}, []string{"header: false", "Column3 *int", "Column4 string", "made-up names"}},
		{"years", []string{"country,2019,2020\nx,1,2\n"}, []string{"header: true", "X2019 int `csv:\"2019\"`"}},
		{"titles and no header", []string{"Readings\n1,2\n3,4\n"}, []string{"header: false skip: 1", "Column2 int"}},
		{"odd names", []string{",a_b,ab,c,c,\"`x\n\"\" #: \",%\n0,1,2,3,4,5,6\n"}, []string{"`csv:\"a_b\"`", "`csv:\"ab\"`", "`csv:\"%\"`", "column 1 has no name", `named "c" are left out`}},
		{"split", []string{"id,site,k\n1,a,x\n2,a,x\n", "k,id,site,more\nx,3,b,1\nx,4,b,1\n"}, []string{`files: "*.csv"`, "split_by: site", `"more" is not in every file`}},
		{"no split", []string{"id,k\n1,x\n2,x\n", "id,k\n3,x\n4,x\n"}, []string{"!split_by"}},
		{"JSON Lines", []string{`{"a":1,"u":{"id":2.5}}` + "\n" + `{"b":true,"u":null}`}, []string{"format: jsonl", "A *int", "UID float64", "B *bool"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write := func(name, text string) {
				if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			var paths []string
			for i, text := range c.files {
				paths = append(paths, string(rune('a'+i))+".csv")
				write(paths[i], text)
			}
			r, err := Draft(paths)
			if err != nil {
				t.Fatal(err)
			}
			got := strings.Join(strings.Fields(r.YAML+r.Go+strings.Join(r.Notes, "\n")), " ")
			for _, part := range c.want {
				if part, absent := strings.CutPrefix(part, "!"); strings.Contains(got, part) == absent {
					t.Errorf("wrong about %s:\n%s\n%q", part, r.Text(), r.Notes)
				}
			}

			write("desc.yaml", r.Text())
			d, err := datadesc.Load("desc.yaml")
			if err == nil {
				_, _, err = readergen.Rewrite(scripttest.Load(t, r.Go), d, false)
			}
			if err != nil {
				t.Errorf("%v\n%s", err, r.Text())
			}
		})
	}
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"":                             "a: the file is empty",
		"\x01\x00\x00\x00\x02":         "format: binary",
		"\xfd7zXZ\x00\x00\x00":         "compressed with xz",
		"PK\x03\x04\x00\x00\x00":       "zip archive",
		gzipped(gzipped("a,b\n1,2\n")): "compressed twice",
		"a,b\n1,2\n3,4\n5\n":           "a:4: column b",
	} {
		if err := os.WriteFile("a", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Draft([]string{"a"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
