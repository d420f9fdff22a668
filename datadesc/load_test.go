package datadesc

import (
	"encoding/json"
	"fmt"
	"go/token"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/table/charset"
)

// load reads a description of one source, whose keys start on line 3, in column 5.
func load(t *testing.T, keys ...string) (*Source, error) {
	t.Helper()
	return loadText(t, "sources:\n  rows:\n    "+strings.Join(keys, "\n    ")+"\n")
}

func loadText(t *testing.T, text string) (*Source, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("desc.yaml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	d, err := Load("desc.yaml")
	if err != nil {
		return nil, err
	}
	return d.Sources[0], nil
}

func TestDefaults(t *testing.T) {
	s, err := load(t, "files: data/*", "missing: [NULL, no, 007]", "columns: {b: int32, a: {layout: unix}, c: }")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range s.Columns {
		c.Pos = token.Position{}
	}
	want := &Source{
		Pos: token.Position{Filename: "desc.yaml", Line: 2, Column: 3}, Name: "rows", Files: []string{"data/*"},
		Format: CSV, Compression: []Compression{Gzip}, Header: true, Quote: `"`, Trim: true, Missing: []string{"NULL", "no", "007"},
		Columns: []*Column{{Name: "b", Type: Int}, {Name: "a", Type: Time, Layout: "unix"}, {Name: "c"}},
	}
	if !reflect.DeepEqual(s, want) {
		t.Errorf("got %+v\nwant %+v", s, want)
	}
}

func TestFormatAndDecodersFollowThePatterns(t *testing.T) {
	for files, want := range map[string]string{
		"a.JSONL.zst":     "jsonl [gzip zstd]",
		"${F:-a.parquet}": "parquet []",
		"a.json.bz2":      "jsonl [gzip bzip2]",
		"out.parquet/":    "parquet []",
		"a.tsv.gz":        "csv [gzip]",
	} {
		s, err := load(t, "files: "+files)
		if err != nil || fmt.Sprint(s.Format, " ", s.Compression) != want {
			t.Errorf("%s: got %+v, %v; want %s", files, s, err, want)
		}
	}
}

func TestPlacesFollowEachOther(t *testing.T) {
	s, err := load(t, "files: a", "format: binary", "byte_order: big",
		"columns: {a: int16, b: {type: float64, offset: 8, byte_order: little}, c: {type: string, width: 3}}")
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(s.RecordSize, s.Compression)
	for _, c := range s.Columns {
		got += fmt.Sprint("; ", c.Offset, c.Width, c.BigEndian)
	}
	if want := "19 []; 0 2 true; 8 8 false; 16 3 true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMistakes(t *testing.T) {
	for keys, want := range map[string]string{
		"splitby: a":                                 `4:5: unknown key "splitby"; did you mean "split_by"?`,
		"format: cvs":                                `4:13: unknown value "cvs"`,
		"header: maybe":                              "4:13: want true or false",
		"files: b":                                   `4:5: key "files" is already given on line 3`,
		"delimiter: ab":                              "4:16: want one ASCII character",
		`delimiter: '"'`:                             "2:3: the delimiter and the quote are both",
		"decimal: ','|thousands: ','":                "5:16: decimal and thousands are both",
		"encoding: ansi":                             `4:15: unknown encoding "ansi"`,
		"columns: {a: list}":                         "4:15: column a is a list, which only JSON and Parquet have",
		"header: false|row_names: a":                 "5:5: row_names names a column that a header leaves out",
		"zone: Mars":                                 `4:11: unknown zone "Mars"`,
		"max_record: 1KiB":                           "4:17: want a size from 64KiB",
		"format: jsonl|delimiter: tab":               "5:5: delimiter has no effect on the format jsonl",
		"columns: {a: integer}":                      `4:18: unknown value "integer"`,
		"columns: {a: {layout: YYYY-MM-DD}}":         `4:27: "YYYY-MM-DD" is not a layout`,
		"columns: {a: {layout: '%d/%m/%Y'}}":         "4:27: ",
		"columns: {a: {layout: 2024-12-31}}":         `4:27: "2024-12-31" is not a layout`,
		"columns: {a: {type: int, layout: unix}}":    "4:15: column a has a layout or zone, but its type is int",
		"columns: {a: {width: 3}}":                   "4:19: width has no effect on the format csv",
		"header: false|columns: {a_b: int, AB: int}": `5:25: columns "a_b" and "AB" have the same name`,
		"header: false|split_by: staton|columns: {station: int}": `5:15: unknown column "staton"; did you mean "station"?`,
		"header: false|units: 1":                                 "5:5: units counts rows below a header",
		"format: fixed":                                          "2:3: source rows has no columns",
		"format: fixed|columns: {a: int}":                        "5:15: column a has no width",
		"format: binary|columns: {a: int}":                       "5:15: column a needs a type with a size",
		"format: binary|record_size: 2|columns: {a: int32}":      "6:15: column a ends at byte 4",
		"join: columns|header: false":                            "4:11: files that are joined by columns must name",
		"join: columns|split_by: a":                              "5:5: split_by needs each row to be in one file",
		"file_column: A|columns: {a: int}":                       "4:18: the files already have a column a",
		"reader: {read: f}":                                      "4:13: a reader names two functions",
		"reader: {parts: f, read: g}|header: false":              "5:5: header has no effect on a source with a reader",
	} {
		_, err := load(t, append([]string{"files: a"}, strings.Split(keys, "|")...)...)
		if err == nil || !strings.HasPrefix(err.Error(), "desc.yaml:"+want) {
			t.Errorf("%s:\n got %v\nwant desc.yaml:%s", keys, err, want)
		}
	}
	for text, want := range map[string]string{
		"":                                   "1:1: no sources",
		"source: {}":                         `1:1: unknown key "source"; did you mean "sources"?`,
		"sources: {rows: }":                  "1:11: source rows has no files",
		"sources: {my-rows: {files: a}}":     `1:11: "my-rows" is not the name of a Go variable`,
		"sources: {rows: {files: '${A/*'}}":  "1:25: ",
		"sources:\n  rows:\n    files: *.gz": "3: not valid YAML",
		"sources: " + strings.Repeat("[", 50) + strings.Repeat("]", 50): "1:42: nested more than 32 deep",
		strings.Repeat("# padding\n", 1<<17):                            " larger than 1024 KiB",
	} {
		if _, err := loadText(t, text); err == nil || !strings.HasPrefix(err.Error(), "desc.yaml:"+want) {
			t.Errorf("%.40q:\n got %v\nwant desc.yaml:%s", text, err, want)
		}
	}
}

// Each name that release 0.1.0 took must still give the same characters.
func TestEncodings(t *testing.T) {
	for name, c := range map[string]struct{ raw, want string }{
		"utf-16le": {"\xe9\x00", "é"}, "utf-16be": {"\x00\xe9", "é"}, "latin1": {"\x80\xa4", "\u0080¤"}, "latin2": {"\xb1", "ą"}, "latin9": {"\xa4", "€"},
		"windows-1250": {"\xb9", "ą"}, "windows-1251": {"\xe0", "а"}, "windows-1252": {"\x80", "€"}, "windows-1253": {"\xe1", "α"}, "windows-1254": {"\xf0", "ğ"},
		"windows-1257": {"\xe0", "ą"}, "macintosh": {"\x8e", "é"}, "cp437": {"\x9b", "¢"}, "cp850": {"\x9b", "ø"}, "koi8-r": {"\xc1", "а"},

		"Shift_JIS": {"\x93\x8c", "東"}, "cp932": {"\x93\x8c", "東"}, "gbk": {"\xb6\xab", "东"}, "big5": {"\xaa\x46", "東"}, "euc_kr": {"\xb0\xa1", "가"},
		"cp1252": {"\x80", "€"}, "ISO-8859-1": {"\x80", "\u0080"},
	} {
		s, err := load(t, "files: a", "encoding: "+name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(charset.Named(s.Encoding)(strings.NewReader(c.raw))); string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestSchemaAndManualAreInStep(t *testing.T) {
	type property struct {
		Enum             []string
		Examples         []json.RawMessage
		Minimum, Maximum *int
	}
	var schema struct {
		Defs map[string]struct{ Properties map[string]property } `json:"$defs"`
	}
	text, err := os.ReadFile("schema.json")
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../docs/data.md")
	if err != nil {
		t.Fatal(err)
	}

	// A value is taken if some format accepts it.
	accepts := func(def, key, value string) bool {
		entry := key + ": " + value
		for _, context := range []string{
			"", "format: binary|columns: {a: int8}", "format: binary|columns: {a: {type: int8, %s}}",
			"format: jsonl|columns: {a: {%s}}", "format: fixed|columns: {a: {%s}}", "format: fixed|columns: {a: {width: 1, %s}}",
		} {
			if strings.Contains(context, "%s") != (def == "column") {
				continue
			}
			keys := append(strings.Split(context, "|"), entry)
			if def == "column" {
				keys = strings.Split(fmt.Sprintf(context, entry), "|")
			}
			if key != "files" {
				keys = append(keys, "files: a")
			}
			if key == "format" && (value == `"fixed"` || value == `"binary"`) {
				keys = []string{"files: a", entry, "columns: {a: {type: string, width: 1}}"}
			}
			if _, err := load(t, keys...); err == nil {
				return true
			}
		}
		return false
	}
	lists := map[string][]string{"format": formats, "type": types}
	for def, fields := range map[string]map[string]func(value){"source": new(sourceReader).fields(), "column": new(columnReader).fields()} {
		properties := schema.Defs[def].Properties
		if got, want := slices.Sorted(maps.Keys(properties)), slices.Sorted(maps.Keys(fields)); !slices.Equal(got, want) {
			t.Errorf("a %s has the keys %v in the schema, and %v in the reader", def, got, want)
		}
		for key, p := range properties {
			if !strings.Contains(string(manual), "| `"+key+"` |") {
				t.Errorf("docs/data.md lacks %s", key)
			}
			if want, ok := lists[key]; ok && !slices.Equal(p.Enum, want) {
				t.Errorf("%s is one of %v in the schema, and of %v in the reader", key, p.Enum, want)
			}
			cases := map[string]bool{}
			for _, value := range p.Enum {
				cases[fmt.Sprintf("%q", value)] = true
			}
			for _, value := range p.Examples {
				cases[string(value)] = true
			}
			if p.Minimum != nil {
				for value, good := range map[int]bool{*p.Minimum - 1: false, *p.Minimum: true, *p.Maximum: true, *p.Maximum + 1: false} {
					cases[fmt.Sprint(value)] = good
				}
			}
			for value, want := range cases {
				if accepts(def, key, value) != want {
					t.Errorf("the schema and the reader disagree on %s: %s", key, value)
				}
			}
		}
	}
}
