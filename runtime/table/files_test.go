package table_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/table"
	"github.com/makeparallel/makeparallel/runtime/table/delimited"
	"github.com/makeparallel/makeparallel/runtime/table/jsonl"
)

func TestPatterns(t *testing.T) {
	var files []string
	for name := range strings.FieldsSeq(`b.csv a.csv .a.csv _b.csv c.txt d.csv/e t/x.csv t/_SUCCESS t/k=1/y.csv t/k=1/deep/z.csv t/k=10/y.csv
		t/_k=2/y.csv t/.cache/y.csv t/_temporary/0/y.csv u/_only.csv delta/_delta_log/0.json delta/p.csv`) {
		files = append(files, filepath.Join("data [1]", name), "")
	}
	dir := filepath.Join(tree(t, nil, nil, files...).Files[0], "data [1]")
	t.Chdir(dir)
	if err := os.Symlink("k=1", "t/current"); err != nil {
		t.Skip(err)
	} else if err := os.Symlink("..", "t/k=10/up"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DIR", dir)
	t.Setenv("GLOB", "*.txt")
	t.Setenv("DEEP", "t/**/*.csv")
	t.Setenv("UNSET", "")
	const all = "t/_k=2/y.csv t/k=1/deep/z.csv t/k=1/y.csv t/k=10/y.csv t/x.csv"
	for patterns, want := range map[string]string{
		"${DIR}/*.csv":      "a.csv b.csv",
		"c.txt *":           "c.txt a.csv b.csv",
		"$GLOB":             "c.txt",
		"${UNSET:-.}/[bc]*": "b.csv c.txt",
		"_* .*":             "_b.csv .a.csv",
		"t/[k.]*/y.csv":     "t/k=1/y.csv t/k=10/y.csv",
		"t/.cache/*":        "t/.cache/y.csv",
		"t":                 all,
		"${DIR}/t/":         all,
		"t/**":              all,
		"$DEEP":             all,
		"t/**.csv":          all,
		"t/k=?":             "t/k=1/deep/z.csv t/k=1/y.csv",
		"t/**/deep/*":       "t/k=1/deep/z.csv",
		"${UNSET}/*":        "error: v: ...environment variable UNSET",
		"*.csv *.gz":        "error: v: no file matches *.gz",
		"u/*.csv":           "error: v: no file matches...u/_only.csv",
		"t/a**b":            "error: v: ...** inside a name",
		"t/*[":              "error: v: ...not a valid pattern",
		"delta":             "error: v: delta is a Delta Lake",
	} {
		paths, err := table.Expand("v", strings.Fields(patterns))
		got := filepath.ToSlash(strings.ReplaceAll(strings.Join(paths, " "), dir+string(filepath.Separator), ""))
		if err != nil {
			got = "error: " + err.Error()
		}
		expect(t, got, want)
	}
}

func TestPartitions(t *testing.T) {
	const none = "__HIVE_DEFAULT_PARTITION__"
	for _, c := range []struct {
		name, fields string
		files        []string
		want         string
	}{
		{"typed", "v:int Year:int day:time", []string{"year=2023/day=2023-01-02/a", "v\n1\n"}, "1,2023,2023-01-02 00:00:00 +0000 UTC"},
		{"escaped", "k", []string{"k=a%2Fb%3A c/a", "v\n1\n", "k=100%/a", "v\n1\n"}, "100%|a/b: c"},
		{"missing", "v k:*int", []string{"a", "v\n1\n", "k=NULL/a", "v\n2\n", "k=" + none + "/a", "v\n3\n"}, "1,nil|2,nil|3,nil"},
		{"the innermost", "k", []string{"k=1/k=2/a", "v\n1\n"}, "2"},
		{"the files' own column", "k", []string{"k=1/a", "k,v\n1.5,1\n", "k=2/a", "v\n1\n"}, "1.5|2"},
		{"the folders', in every file", "k", []string{"k=1/a", "v\n1\n", "k=2/a", "k,v\n7,1\n"}, "1|2"},
		{"a bad value", "k:int", []string{"k=x/a", "v\n1\n"}, `error: k=x/a: partition k: "x" is not an int`},
		{"no such key", "j", []string{"k=1/a", "v\n1\n"}, `error: k=1/a:1: no column "j"`},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, read(t, tree(t, csvFormat, fields(c.fields), c.files...), 0, 1), c.want) })
	}
	expect(t, read(t, tree(t, &jsonl.Format{}, fields("V K:int"), "k=1/a", `{"v":"x"}`), 0), "x,1")

	s := tree(t, &delimited.Format{}, fields("v:float k:float"), "k=1.5/a", "v;k\n2,5;9\n")
	s.Decimal, s.Fields[1].Partition = ",", true
	expect(t, read(t, s, 0), "2.5,1.5")
}

func TestFilesThatAreRuledOut(t *testing.T) {
	skip := func(field int, value string) table.Skip[row] {
		return table.Skip[row]{Fields: []int{field}, When: func(r row) bool { return r[field] == value }}
	}
	const damaged = "PK\x03\x04"
	for _, c := range []struct {
		name  string
		skips [][]table.Skip[row]
		files []string
		want  string
	}{
		{"not read", [][]table.Skip[row]{{skip(1, "x"), skip(0, "1")}}, []string{"k=01/a", damaged, "k=2/a", "v\nx\n"}, "2,x"},
		{"none left", [][]table.Skip[row]{{skip(0, "1")}}, []string{"k=1/a", damaged}, ""},
		{"another loop needs it", [][]table.Skip[row]{{skip(0, "1")}, {skip(0, "2")}}, []string{"k=1/a", "v\nx\n", "k=2/a", "v\ny\n"}, "1,x|2,y"},
		{"the column is the files' own", [][]table.Skip[row]{{skip(0, "1")}}, []string{"k=1/a", "k,v\n3,x\n", "k=2/a", "k,v\n2,y\n"}, "3,x|2,y"},
		{"only it has a column", [][]table.Skip[row]{{skip(0, "1")}}, []string{"k=1/a", "v,w\nx,1\n", "k=2/a", "w\n1\n"}, "2,"},
		{"its value is bad", [][]table.Skip[row]{{skip(0, "")}}, []string{"k=x/a", "v\nx\n"}, "error: k=x/a: partition k"},
		{"the condition panics", [][]table.Skip[row]{{{Fields: []int{0}, When: func(r row) bool { return r[9] == "" }}}}, []string{"k=1/a", "v\nx\n"}, "1,x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tree(t, csvFormat, fields("k:int v"), c.files...)
			s.Skips = c.skips
			expect(t, read(t, s, 0, 1), c.want)
		})
	}
}
