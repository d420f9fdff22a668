package infer

import (
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/datadesc"
)

// inFolder writes files, given as paths and contents in turn, in a new working folder.
func inFolder(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(files[i]), 0o777), os.WriteFile(files[i], []byte(files[i+1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// expect drafts the arguments. Want has parts of the draft or its notes or, after
// a !, parts that they must not have.
func expect(t *testing.T, arguments, want []string) {
	t.Helper()
	r, err := Draft(arguments)
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(r.YAML+r.Go+strings.Join(r.Notes, "\n")), " ")
	for _, part := range want {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(got, part) == absent {
			t.Errorf("wrong about %s:\n%s", part, got)
		}
	}
	description := filepath.Join(t.TempDir(), "desc.yaml")
	if err = os.WriteFile(description, []byte(r.Text()), 0o666); err == nil {
		_, err = datadesc.Load(description)
	}
	if err != nil {
		t.Errorf("%v\n%s", err, r.Text())
	}
}

func TestDrafts(t *testing.T) {
	many := strings.Repeat("1,1\n", 6000)
	for _, c := range []struct {
		name, file string
		want       []string
	}{
		{"types", "id,Unit price,ok,at,zip,big\n1,2.5,Yes,2024-01-02 03:04,01234,99999999999999999999\n",
			[]string{"ID int", "UnitPrice float64", "Ok bool", "At time.Time", "Zip string", "Big string", "header: true", "!missing"}},
		{"codes", "batch,phone,n\n2024_01,+4412345,1\n", []string{"Batch string", "Phone string"}},
		{"late values", "a,b\n" + many + "NA,0.5\n" + many, []string{"missing: [NA] columns:", "A *int", "B float64", `"NA" in a column that is not text`}},
		{"NA as text", "country,n\nNA,NA\nDE,1\n", []string{"country: string", `"n": {type: int, missing: [NA]}`}},
		{"a mistake among numbers", "a,b\n" + many + "about 3,1\n", []string{"A string", `apart from "about 3"`}},
		{"long numbers", "a,b,c,d,e\n9007199254740993,9007199254740993,0.12345678901234567891,0.30000000000000004,18446744073709551615\n1,NaN,1,1,1\n",
			[]string{"A int B string C string D float64 E uint64", "more digits than"}},
		{"quotes that mark text", "\"v\",\"n\"\n\"1.10\",1\n", []string{"V string N int"}},
		{"quotes around everything", "\"v\",\"n\"\n\"1.10\",\"1\"\n", []string{"V float64 N int"}},
		{"spaces", "a,b\nx ,1\n", []string{"trim: false"}},

		{"day first", "d\n3/4/2024\n13/04/2024\n", []string{`d: {type: time, layout: "02/01/2006"}`}},
		{"ambiguous dates", "d\n03/04/2024\n", []string{"D string", `"01/02/2006"} or {type: time, layout: "02/01/2006"`, "left as a string"}},
		{"centuries", "born\n12/31/55\n", []string{"Born string", "century"}},
		{"offsets", "at\n2024-01-02T03:04:05+02:00\n", []string{"At time.Time", "offsets from UTC"}},

		{"decimal commas", "Prices\n\na;b\n1,5;2\n1.234,5;3\n", []string{`delimiter: ";"`, `decimal: "," thousands: "."`, "A float64", "B int", "!skip", "a.csv:1: the line above"}},
		{"grouped digits", "a\tb\n1,234,567\t0.5\n", []string{`a: {type: int, thousands: ","} b: float`}},
		{"each column's own spelling", "a;b;c\n1,5;1.234;1,234\n", []string{`a: {type: float, decimal: ","} b: float`, "C string", "whether a comma starts the fraction"}},
		{"decimal commas and no header", "1,5;2,5\n3,5;4,5\n", []string{`delimiter: ";"`, "Column2 float64 }"}},
		{"legacy encoding", "a\ncaf\xe9\n", []string{"# encoding: windows-1252", "not UTF-8"}},

		{"no header", "x,1,,\ny,2,3,\n", []string{"header: false", "Column3 *int", "Column4 string", "made-up names"}},
		{"a sparse first row", "1,,,,\n2,3,4,5,6\n7,8,9,1,2\n", []string{"header: false", "!skip"}},
		{"titles and no header", "Readings\n1,2\n3,4\n", []string{"header: false skip: 1", "Column2 int"}},
		{"years", "country,2019,2020\nx,1,2\n", []string{"header: true", "X2019 int `csv:\"2019\"`"}},
		{"falling years", "country,2024,2023\nx,1.5,2.5\n", []string{"header: true", "taken for the header"}},
		{"years that are data", "x,1990,2001\ny,1985,2010\n", []string{"header: false"}},
		{"dates above numbers", "region,1/22/20,1/23/20\nx,5,7\n", []string{"header: true"}},
		{"pandas", ",0,1\n0,0.5,0.25\n1,1.5,1.25\n", []string{"header: true", "Column1 int `csv:\"#1\"`"}},
		{"whole numbers above fractions", "sample,400,500\na,0.5,0.6\nb,0.1,0.2\n", []string{"header: true"}},
		{"a series from zero", "0,1\n0.1,0.9\n0.2,0.8\n", []string{"header: false"}},
		{"a full title", "Report,March\nx,y\n1,2\n", []string{"a.csv:2: the row has words above numbers"}},
		{"empty lines in one column", "v\n5\n\n6\n", []string{"empty lines are skipped"}},
		{"only text", "Ada,Rome\nBen,Oslo\n", []string{"a.csv:1: the row is taken for the header"}},
		{"a fuller row below", "name,city,,\nAda,Rome,,\nBen,Oslo,,\nCy,Lima,moved,check\n", []string{`name: string city: string "#1": string`, "!skip"}},
		{"a header that names half", "id,\n1,2\n3,4\n", []string{`header: true columns: id: int "#1": int`}},
		{"odd names", ",a_b,ab,c,c,\"`x\n\"\" #: \",%,-,\n0,1,2,3,4,5,6,7,\n", []string{"`csv:\"a_b\"`", "`csv:\"ab\"`", "`csv:\"%\"`", `"-#1": int`, `repeats some names`, `!"#2"`}},
		{"units", "id,v,w\n,kg,m\n1,2,3\n4,5,6\n", []string{"units: 1", "V int", "a.csv:2: the row below the header"}},
		{"totals", "k,v\na,1\nTotal,1\n", []string{`comment: ["Total,"]`, "a.csv:3: the line looks like a row of totals"}},

		{"comments", "# by a logger, v2\n#\nx,y\n1,2\n", []string{`comment: ["#"]`, "X int", "!skip:"}},
		{"comments among the rows", "x,y\n1,2\n# paused, 3 s\n3,4\n#end\n", []string{"X int", "are skipped"}},
		{"rows that start as comments do", "# colours\nhex,n\n#ff0000,1\n", []string{"skip: 1", "!comment:"}},
		{"a header that does", "##format 4\n#chrom\tpos\nchr1\t5\n", []string{`skip: 1 columns: "#chrom": string pos: int`}},
		{"runs of spaces", "x   y\n1  6\n2  7\n", []string{"delimiter: space", "Y int"}},
		{"names with spaces", "full name\nAda King\n", []string{"FullName string"}},
		{"row names", "\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n", []string{"delimiter: space", "row_names: row", "Row string A int B int"}},
		{"escapes", "k,v\n1,\"a \\\"b\\\" c\"\n", []string{"escape: backslash"}},
		{"stray quotes", "k\tv\n1\t\"Al\" Smith\n", []string{"quote: none"}},
		{"brackets that are no JSON", "[id],[n]\n1,2\n", []string{"format: csv"}},

		{"JSON", `{"a":1,"u":{"id":2.5}}` + "\n" + `{"b":true,"u":null}`, []string{"format: jsonl", "A *int", "UID float64", "B *bool"}},
		{"a late key", strings.Repeat(`{"a":1}`+"\n", 3000) + `{"b":"x"}`, []string{"B *string"}},
		{"text in JSON", `{"v":"1.10","ok":"true","day":"2024-01-02"}`, []string{"V string Ok string Day string"}},
		{"several kinds", `[{"v":1},{"v":"x"}]`, []string{"V string", "several kinds"}},
		{"nesting", `{"l":[[1,null]],"m":{"2024":0.5},"items":[{"sku":"a","n":1},{"sku":"b"}]}`,
			[]string{"L [][]*int M map[string]float64 Items []struct { Sku string `csv:\"sku\"` N *int `csv:\"n\"` }"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, "a.csv", c.file)
			expect(t, []string{"a.csv"}, c.want)
		})
	}
}

func TestSeveralFiles(t *testing.T) {
	for _, c := range []struct {
		name, arguments string
		files, want     []string
	}{
		{"split", "a.csv b.csv", []string{"a.csv", "id,site,k\n1,a,x\n2,a,x\n", "b.csv", "K,id,site,more\nx,3,b,1\nx,4,b,1\n"},
			[]string{`files: "*.csv"`, "split_by: site", "More *int", `not every file has "more";`}},
		{"no split", "*", []string{"a.csv", "id,k\n1,x\n2,x\n", "b.csv", "id,k\n3,x\n4,x\n"}, []string{"!split_by"}},
		{"split JSON", "*", []string{"a.json", `{"k":1}` + "\n" + `{"k":1}`, "b.json", `{"k":2}` + "\n" + `{"k":2}`}, []string{"split_by: k"}},
		{"similar names", "*", []string{"a.csv", "id,v\n1,1\n", "b.csv", "_id,v\nx,1\n"}, []string{"ID *int `csv:\"id\"`", "ID_2 string `csv:\"_id\"`"}},
		{"tables for a join", "*.csv", []string{"customers.csv", "id,name\n1,a\n", "order_items_1.csv", "id,n\n1,2\n", "order_items_2.csv", "id,n\n2,2\n", "products.csv", "id,name,price\n1,a,2\n"},
			[]string{"customers: files: customers.csv", "orderItems: files: order*.csv", "var products []ProductsRow", "3 tables"}},
		{"folders of tables", "lake", []string{"lake/trips/y=1/part-0.csv", "km\n1\n", "lake/trips/y=2/part-0.csv", "km\n1\n", "lake/trips/_SUCCESS", "", "lake/cars/part-0.csv", "make,n\na,1\n"},
			[]string{"trips: files: lake/trips/**/*.csv", "cars: files: lake/cars/*.csv"}},
		{"partitions", "d", []string{"d/year=2023/month=01/a.csv", "1,2\n", "d/year=2024/month=__HIVE_DEFAULT_PARTITION__/a.csv", "3,4\n"},
			[]string{"files: d format", "year: {type: int, partition: true}", "Year int Month *int"}},
		{"comments that differ", "*", []string{"a.csv", "# x\n1,2\n", "b.csv", "# x\n# y\n3,4\n"}, []string{`comment: ["#"]`, "!skip:", "!tables"}},
		{"a name that is not UTF-8", "caf\xe9.csv", []string{"caf\xe9.csv", "a\n1\n"}, []string{`files: "caf?.csv"`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !utf8.ValidString(c.arguments) && runtime.GOOS != "linux" {
				t.Skip("such names are refused here")
			}
			inFolder(t, c.files...)
			expect(t, strings.Fields(c.arguments), c.want)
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
		"":                                     "a: the file is empty",
		"\x01\x00\x00\x00\x02":                 "format: binary",
		"\xfd7zXZ\x00\x00\x00":                 "compressed with xz",
		"PK\x03\x04\x00\x00\x00":               "zip archive",
		gzipped(gzipped("a,b\n1,2\n")):         "compressed twice",
		"a\x00,\x00b\x00\n\x001\x00,\x002\x00": "encoding: utf-16le",
		`{"a":1}` + "\n" + `{"a":[1,]}`:        "a:2: byte 9 of the line: not valid JSON",
		`[{"a":"}"},{"a":tru}]`:                "a:1: not valid JSON",
		"a,b\n1,2\n3,4\n5\n":                   "a:4: column b",
	} {
		if err := os.WriteFile("a", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Draft([]string{"a"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
