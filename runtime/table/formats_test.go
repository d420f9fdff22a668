package table_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/makeparallel/makeparallel/runtime/table"
	"github.com/makeparallel/makeparallel/runtime/table/binary"
	"github.com/makeparallel/makeparallel/runtime/table/fixed"
	"github.com/makeparallel/makeparallel/runtime/table/jsonl"
	"github.com/makeparallel/makeparallel/runtime/table/parquet"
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

func TestJSONLines(t *testing.T) {
	testFormat(t, &jsonl.Format{}, []formatCase{
		{"rows", "n:*int s:*string", `{"n":1,"s":"a\"\u00e9"}` + "\r\n\n" + ` { "s" : "" , "x":[{"n":2},"]"], "n":null } ` + "\n" + `{"N":"3.0"}`, `1,a"é|nil,|3,nil`},
		{"joined files", "n:int", "\ufeff{\"n\":1}\n\ufeff{\"n\":2}\n", "1|2"},
		{"nested", "user.id:int UserName tags", `{"user":{"id":7,"name":"b"},"tags":[1, 2]}`, "7,b,[1, 2]"},
		{"numbers", "x:float n:int", `{"x":-1.5e3,"n":1.000}` + "\n" + `{"x":NaN,"n":2}`, "-1500,1|NaN,2"},
		{"exact key wins", "id", `{"ID":"a","id":"b","Id":"c"}`, "b"},
		{"repeated key", "id", `{"id":1,"id":2}`, "error: a:1: ...two keys"},
		{"damage in an unused value", "n:int", "{\"n\":1}\n{\"n\":2,\"x\":[1,]}\n", "error: a:2: byte 15 of the line: not valid JSON"},
		{"bad escape", "n:int", `{"n":1,"x":"\u12"}`, "error: a:1: ...escape"},
		{"cut short", "n:int", "{\"n\":1}\n{\"n\":2", "error: a:2: ...the line ends"},
		{"array", "n:int", "[\n{\"n\":1}\n]", "error: a:1: ...one JSON object on each line"},
		{"deep", "n:int", `{"n":` + strings.Repeat("[", 2000), "error: a:1: ...nested"},
		{"absent value", "n:int", "{\"n\":1}\n{}", "error: a:2: column n: the value is missing"},
		{"misspelt name", "m:float", `{"n":1}`, `error: rows: no row of any file has the column "m"`},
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

func TestParquet(t *testing.T) {
	type place struct{ City string }
	type record struct {
		N     int32
		Big   uint64
		X     *float64
		Name  *string
		Cents int64     `parquet:"price,decimal(2:18)"`
		At    time.Time `parquet:"at,timestamp(millisecond)"`
		Place place
		Tags  []string `parquet:"tags,list"`
	}
	var file bytes.Buffer
	w := parquetgo.NewGenericWriter[record](&file, parquetgo.MaxRowsPerRowGroup(700), parquetgo.PageBufferSize(900), parquetgo.Compression(&parquetgo.Snappy))
	var want []string
	for i := range 1500 {
		r := record{N: int32(-i), Big: 1<<63 + uint64(i), Cents: int64(i - 5), At: time.UnixMilli(int64(i)).UTC(), Place: place{fmt.Sprint("c", i%3)}, Tags: []string{"a", "b"}}
		x, name := "NaN", "nil"
		if i%3 > 0 {
			r.X, r.Name = new(float64(i)/4), new(strings.Repeat("n", i%3-1))
			x, name = fmt.Sprint(*r.X), *r.Name
		}
		if _, err := w.Write([]record{r}); err != nil {
			t.Fatal(err)
		}
		want = append(want, fmt.Sprintf("%v,%v,%v,%v,%v,%v,%v", float64(r.N), r.Big, x, name, float64(r.Cents)/100, r.At, r.Place.City))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	content := file.String()
	want[99] = strings.Replace(want[99], "-99", "NaN", 1)
	for _, c := range []formatCase{
		{"rows", "n:float big:uint x:float name:*string price:float at:time place.city", content, strings.Join(want, "|")},
		{"bad value", "n:int8", content, "error: a:100: column N: the value is missing"},
		{"list", "tags", content, "error: a: column tags holds lists"},
		{"cut off", "n:int", content[:len(content)-9], "error: a: not a whole Parquet file"},
		{"damaged", "n:float", content[:30] + "damage" + content[36:], "error: a:1: column N: ...damaged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := source(t, &parquet.Format{}, fields(c.fields), c.content)
			s.Missing = []string{"-99"}
			expect(t, read(t, s, 0, 1, 100), c.want)
		})
	}
}
