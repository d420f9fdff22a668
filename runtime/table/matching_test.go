package table_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/table"
	"github.com/makeparallel/makeparallel/runtime/table/jsonl"
)

func TestAFieldHoldsOneColumn(t *testing.T) {
	json := &jsonl.Format{}
	many := func(first, last string) []string { return append(slices.Repeat([]string{first}, 10), last) }
	late := strings.Repeat(`{"n":1}`+"\n", 1001)
	for _, c := range []struct {
		name, fields string
		format       table.Format
		files        []string
		want         string // of the last rows
	}{
		{"its own is absent", "ID", csvFormat, []string{"id,_id\n1,x\n", "_id,v\ny,0\n"}, "1|"},
		{"from the first file", "ID", csvFormat, []string{"_id,v\ny,0\n", "id,_id\n1,x\n"}, "|1"},
		{"never beside it", "ID v", csvFormat, []string{"id,v\n1,0\n", "_id,v\ny,0\n"}, "1,0|,0"},
		{"from every file", "id", csvFormat, []string{"_id\nx\n"}, `error: a:1: no column "id" among "_id"`},
		{"which an identifier allows", "ID", csvFormat, []string{"_id\nx\n"}, "x"},
		{"unless it is another's", "ID _id", csvFormat, []string{"_id\nx\n"}, `error: a:1: no column "ID"`},
		{"a header typed again", "UnitPrice", csvFormat, []string{"unit_price\n1\n", "Unit Price\n2\n"}, "1|2"},
		{"or with a tag", "unit_price", csvFormat, []string{"UNIT-PRICE\n1\n", "unit_price\n2\n"}, "1|2"},
		{"but not if a file has both", "p", csvFormat, []string{"P,v\n1,0\n", "p,v\n2,0\n", "p,P\n3,4\n"}, "|2|3"},
		{"a tag among many files", "p", csvFormat, many("P,v\n1,0\n", "p,P\n3,4\n"), "|3"},
		{"an identifier among many", "P", csvFormat, many("p,v\n1,0\n", "p,P\n3,4\n"), `error: k:1: "P" is nearer`},
		{"a unit may be left out", "price", csvFormat, []string{"Price ($)\n1\n"}, "1"},
		{"but not changed", "Price", csvFormat, []string{"price $\n1\n", "price €\n2\n"}, `error: b:1: column Price: both "price $" and "price €"`},
		{"symbols", "c++", csvFormat, []string{"c#\n1\n"}, "error: a:1: no column"},
		{"dates", "1/22/20 v", csvFormat, []string{"1/22/20,v\n1,0\n", "12/2/20,v\n2,0\n"}, "1,0|,0"},

		{"only some files have it", "v:int x:*int y:float s", csvFormat, []string{"v\n1\n", "s,y,x,v\na,1,2,2\n"}, "1,nil,NaN,|2,2,1,a"},
		{"and it cannot be missing", "v x:int", csvFormat, []string{"v,x\n1,1\n", "v\n2\n"}, "error: b:2: column x: other files have it, but not this one; make X a float64 or *int"},
		{"no file has it", "v x:*int", csvFormat, []string{"v\n1\n", "v\n2\n"}, `error: a:1: no column "x"`},
		{"a file has none of them", "v", csvFormat, []string{"v,w\n1,1\n", "Read me\nfirst\n"}, `error: b:1: no column "v" among "Read me"`},
		{"a file has only the others", "v", csvFormat, []string{"v,w\n1,1\n", "w\n2\n"}, "1|"},

		{"keys beside each other", "ID p username", json, []string{`{"_id":0,"id":1,"p":2,"P":3,"username":4}` + "\n" + `{"_id":5,"P":6,"user":{"name":7}}`}, "1,2,4|,,"},
		{"keys in other files", "ID username", json, []string{`{"_id":0,"user":{"name":1}}`, `{"id":2,"username":3}`}, ",|2,3"},
		{"a file's keys in another case", "Name", json, []string{`{"name":1}`, `{"NAME":2}`}, "1|2"},
		{"two keys, neither nearer", "Name", json, []string{`{"name":1}` + "\n" + `{"NAME":2}`}, `error: a: column Name: both "name" and "NAME"`},
		{"a late key", "ID", json, []string{late + `{"_id":1}` + "\n" + `{"id":2}`}, "||2"},
		{"two late keys", "ID", json, []string{late + `{"Id":1}` + "\n" + `{"id":2}`}, `error: rows: both "Id" and "id" answer to the name ID`},
		{"a late key that is nearer", "ID", json, []string{`{"_id":1}` + "\n" + late + `{"id":2}`}, `error: a:1003: ..."id" is nearer`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := read(t, source(t, c.format, fields(c.fields), c.files...), 0, 9, 100)
			if rows := strings.Split(got, "|"); !strings.HasPrefix(got, "error") {
				got = strings.Join(rows[max(len(rows)-strings.Count(c.want, "|")-1, 0):], "|")
			}
			expect(t, got, c.want)
		})
	}
}

// A matrix has no names to find its header by, and must not take rows for titles.
func TestMatrixKeepsRowsAboveAFullerOne(t *testing.T) {
	files := source(t, nil, nil, "Readings,,,,\nx,y,,,\n1,2,,,\n3,4,,,\n5,6,a,b,c\n7,8,,,\n").Files
	rows, err := (&table.Source[[]float64]{Files: files, Format: csvFormat, AllColumns: true, Convert: table.Matrix[[]float64]}).Load()
	if err != nil || len(rows) != 4 || rows[0][1] != 2 {
		t.Errorf("got %v, %v", rows, err)
	}
}
