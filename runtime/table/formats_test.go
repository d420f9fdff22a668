package table_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/table"
	"github.com/makeparallel/makeparallel/runtime/table/binary"
	"github.com/makeparallel/makeparallel/runtime/table/fixed"
	"github.com/makeparallel/makeparallel/runtime/table/jsonl"
)

type formatCase struct{ name, fields, content, want string }

func testFormat(t *testing.T, format table.Format, cases []formatCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, content := range []string{c.content, gzipped(c.content)} {
				s := source(t, format, fields(c.fields), content)
				s.Missing = []string{"-99"}
				expect(t, read(t, s, upTo(len(c.content))...), c.want)
			}
		})
	}
}

func TestFixedWidth(t *testing.T) {
	format := &fixed.Format{Comment: []string{"#"}, Columns: []fixed.Column{
		{Name: "city", Width: 6}, {Name: "temperature", Offset: 6, Width: 5}, {Name: "code", Offset: 12, Width: 3},
	}}
	testFormat(t, format, []formatCase{
		{"rows", "code city temperature:float", "Town   Temp Cod\r\nZürich -1.5 007\n\n# x\nRome    -99\rOslo", "007,Zürich,-1.5|,Rome,NaN|,Oslo,NaN"},
		{"bad value", "temperature:int", "city\n\nRome      1\nOslo    x 2\n", `error: a:4: column temperature: "x 2"`},
		{"tabs for spaces", "city", "city\nRome      1\nUr\t  12\n", "error: a:3: column city: ...holds a tab"},
		{"a tab between columns", "city code", "city\nRome      1\t007\n", "Rome,007"},
		{"no header", "city", "Rome      1\n", "error: a:1: ...header: false"},
	})
}

func TestJSON(t *testing.T) {
	testFormat(t, &jsonl.Format{}, []formatCase{
		{"rows", "n:*int s:*string", `{"n":1,"s":"a\"\u00e9\ud83d\udeb2"}` + "\r\n\n" + ` { "s" : "" , "x":[{"n":2},"]"], "n":null } ` + "\n" + `{"n":"3.0"}`, `1,a"é🚲|nil,|3,nil`},
		{"joined files", "n:int", "\ufeff{\"n\":1}\n\ufeff{\"n\":2}\n", "1|2"},
		{"nested", "user.id:int UserName tags", `{"user":{"id":7,"name":"b"},"tags":[1, 2]}`, "7,b,[1, 2]"},
		{"numbers", "x:float n:int", `{"x":-1.5e3,"n":1.000}` + "\n" + `{"x":NaN,"n":2}`, "-1500,1|NaN,2"},
		{"exact key wins", "id", `{"ID":"a","id":"b","Id":"c"}`, "b"},
		{"repeated key", "id", `{"id":1,"id":2}`, "error: a:1: ...two keys"},
		{"damage in an unused value", "n:int", "{\"n\":1}\n{\"n\":2,\"x\":[1,]}\n", "error: a:2: byte 15 of the line: not valid JSON: a comma comes just before ]"},
		{"bad escape", "n:int", `{"n":1,"x":"\u12"}`, "error: a:1: ...escape"},
		{"cut short", "n:int", "{\"n\":1}\n{\"n\":2", "error: a:2: ...the line ends"},
		{"a comment", "n:int", "// made by hand\n{\"n\":1}", `error: a:1: ...comment: "//"`},
		{"deep", "n:int", `{"n":` + strings.Repeat("[", 2000) + "1", "error: a:1: ...nested"},
		{"absent value", "n:int", "{\"n\":1}\n{}", "error: a:2: column n: the value is missing"},
		{"misspelt name", "m:float", `{"n":1}`, `error: rows: no row of any file has the column "m"`},

		{"array", "n:float s", "\n[ {\"n\":1.5e1,\"s\":\"},{\\\"\"},\r\n {\n\"n\": null, \"o\":{\"n\":[{}]}\n} ]\n", `15,},{"|NaN,`},
		{"arrays joined end to end", "n:int", `[] [{"n":1}][ ]` + "\n" + `[{"n":2}]`, "1|2"},
		{"empty array", "n:int", "[]", ""},
		{"indented objects", "n:int", "{\n \"n\": 1\n}\n{\n \"n\": 2\n}\n", "1|2"},
		{"a bad value in an array", "n:int", "[\n{\"n\":1},\n\n{\n\"n\":true}]", "error: a:4: column n: "},
		{"damage in an array", "n:int", "[\n{\"n\":1},\n{\n\"n\":tru}]", "error: a:4: not valid JSON: want a value"},
		{"an array that is cut off", "n:int", `[{"n":1},{"n":2}`, "error: a:1: the file ends inside its array"},
		{"and after a comma", "n:int", `[{"n":1},`, "error: a:1: the file ends inside its array"},
		{"a comma too many", "n:int", `[{"n":1},]`, "error: a:1: ...a comma comes just before ]"},
		{"a comma too few", "n:int", `[{"n":1}{"n":2}]`, "error: a:1: ...want a comma or ]"},
		{"an array of numbers", "n:int", `[1,2]`, "error: a:1: a row must be a JSON object"},

		{"lists", "l:[]*int", `{"l":[1,null,-99]}` + "\n" + `{"l":[]}` + "\n{}", "[1 nil nil]|[]|nil"},
		{"lists of lists", "l:[][]float", `{"l":[[1,2],null,[]]}` + "\n" + `{"l":[[3]]}`, "[[1 2] nil []]|[[3]]"},
		{"maps", "m:map[int][]string", `{"m":{"2":["a"],"1":[]}}` + "\n" + `{"m":null}`, "map[1:[] 2:[a]]|nil"},
		{"structs", "l:[]*{Sku,n:*int} o:*{At:time}", `{"l":[{"sku":"a","N":5},null,{"n":2}],"o":{"at":"2024-01-02"}}` + "\n{}", "[[a nil] nil [ 2]],[2024-01-02 00:00:00 +0000 UTC]|nil,nil"},
		{"bytes", "b:bytes", `{"b":"AP8="}` + "\n" + `{"b":[104,105]}` + "\n" + `{"b":""}` + "\n{}", `"\x00\xff"|"hi"|""|nil`},
		{"bytes that are text", "b:bytes", `{"b":"hello"}`, "error: a:1: column b: ...base 64"},
		{"a bad element", "n:int l:[][]int", `{"n":1,"l":[[1]]}` + "\n" + `{"n":2,"l":[[],[2,"x"]]}` + "\n" + `{"n":"y"}`, `error: a:2: column l: "x" is not an int`},
		{"a null element", "l:[]int", `{"l":[null]}`, "error: a:1: column l: the value is missing; make the elements of L a float64 or *int"},
		{"no list", "l:[]int", `{"l":7}`, `error: a:1: column l: "7" is not a list`},
		{"a list for a number", "l:int", `{"l":[7]}`, "error: a:1: column l: ...a slice, map or struct type"},
		{"a key twice in a map", "m:map[int]int", `{"m":{"1":1,"01":2}}`, "error: a:1: column m: ...twice"},
		{"a misspelt member", "l:[]{Sku,Cost:float}", `{"l":[{"sku":"a","price":1}]}`, `error: rows: no object in the elements of L has the key "Cost"`},
		{"a member with two keys", "l:[]{Sku}", `{"l":[{"sku":"a"},{"SKU":"b"}]}`, `error: rows: both "SKU" and "sku" answer to the name Sku`},
	})
}

// On any bytes, a row is what encoding/json takes for an object, and parts change nothing.
func FuzzJSON(f *testing.F) {
	random := rand.New(rand.NewPCG(9, 10))
	const sound = `{"s":"a long \"text\"\u00e9 of more than a word","n":-1.5e+3,"l":[true,{"s":null},[]],"o":{}}`
	for range 300 {
		at := random.IntN(len(sound))
		f.Add(sound[:at] + []string{"", "", " ", `"`, `\`, "{", "]", ",", "x", "\t", "."}[random.IntN(11)] + sound[at+random.IntN(2):])
	}
	f.Fuzz(func(t *testing.T, object string) {
		var want struct{ S *string }
		odd := regexp.MustCompile(`NaN|Infinity|\D0\d|[\r\n]|"S"|"s".*"s":"`) // Here the reader differs on purpose.
		if odd.MatchString(object) || !strings.HasPrefix(object, "{") || !utf8.ValidString(object) {
			return
		}
		valid := json.Valid([]byte(object))
		for _, text := range []string{"{\"s\":\"\"}\n" + object, `[{"s":""},` + object + "]"} {
			got := read(t, source(t, &jsonl.Format{}, fields("s"), text), 0, 1, 7, 50)
			if failed := strings.HasPrefix(got, "error: a:"); failed == valid && (valid || text[0] == '{') && !strings.Contains(got, "two keys") {
				t.Errorf("%s: %s", text, got)
			} else if !failed && json.Unmarshal([]byte(object), &want) == nil && want.S != nil && got != "|"+*want.S {
				t.Errorf("%s: got %q, want %q", text, got, *want.S)
			}
		}
	})
}

func TestBinary(t *testing.T) {
	format := &binary.Format{HeaderSize: 2, RecordSize: 13, Columns: []binary.Column{
		{Name: "i", Width: 2, Kind: binary.Int, BigEndian: true},
		{Name: "u", Offset: 2, Width: 2, Kind: binary.Uint},
		{Name: "f", Offset: 4, Width: 4, Kind: binary.Float},
		{Name: "s", Offset: 8, Width: 3},
		{Name: "b", Offset: 11, Width: 1, Kind: binary.Bool},
	}}
	const content = "HH" + "\xff\xfe\x01\x80\x00\x00\xc0\x3fa\x00z\x02-" + "\xff\x9d\n\x00\x00\x00\xc6\xc2bc \x00-"
	testFormat(t, format, []formatCase{
		{"records", "i:*int u:int f:float s b:bool", content, "-2,32769,1.5,a,true|nil,10,NaN,bc,false"},
		{"an integer as a float", "u:float", content, "32769|10"},
		{"too large for the field", "u:int8", content, "error: a:1: column u: ...out of range"},
		{"last record cut", "u:int", content + "xyz", "error: a:3: the last record has 3 of its 13 bytes"},
		{"header cut", "u:int", "H", "error: a: ...header_size"},
	})
}
