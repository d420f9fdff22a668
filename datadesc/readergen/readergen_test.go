package readergen

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/summary"
	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

// rewrite takes a script without its package clause and imports, and the keys
// of the source rows.
func rewrite(t *testing.T, code, keys string, serial bool) (*script.Program, Source, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "desc.yaml")
	if err := os.WriteFile(path, []byte("sources: {rows: {files: a, "+keys+"}}"), 0o666); err != nil {
		t.Fatal(err)
	}
	d, err := datadesc.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	imports := ""
	for _, name := range []string{"fmt", "hash/crc32", "log/slog", "math/big", "net", "net/netip", "reflect", "regexp", "slices", "sort", "strings", "time", "unsafe"} {
		if strings.Contains(code, filepath.Base(name)+".") {
			imports += `; import "` + name + `"`
		}
	}
	analyse := func(p *script.Program) (*analysis.Facts, error) {
		return analysis.Analyze(p, analysis.Options{Summarise: summary.New(p, nil, "").Of})
	}
	if serial {
		analyse = nil
	}
	p, sources, err := Rewrite(scripttest.Load(t, "package main"+imports+"\n"+code), d, analyse)
	if err != nil {
		return nil, Source{}, err
	}
	return p, sources[0], nil
}

func fieldsOfRow(p *script.Program) string {
	fields := p.Main.Types.Scope().Lookup("R").Type().Underlying().String()
	return strings.NewReplacer("struct{", "", " int", "", ";", "", "}", "").Replace(fields)
}

func TestUsedAndKeptFields(t *testing.T) {
	const (
		all     = "A B C"
		grown   = "var s []R; s = append(s, rows...); "
		grouped = "m := map[int][]R{}; for _, r := range rows { m[r.A] = append(m[r.A], r) }; "
	)
	for _, c := range []struct{ body, decls, used, kept string }{
		{"", "", "A", "A"},
		{"rows[0].B = 1", "", "A", "A B"},
		{"rows[0].B++", "", "A B", "A B"},
		{"_ = &rows[0].C", "", "A C", "A C"},
		{"_ = R{C: 1}", "", "A", "A C"},
		{"_ = []*R{{1, 2, 3}}", "", "A", all},
		{"fmt.Println(len(rows), &rows[0] == &rows[1])", "", "A", "A"},
		{"_ = w{rows[0]}.B", "type w struct{ R }", "A B", "A B"},
		{"_ = S(rows[0]).B", "type S R", "A B", "A B"},
		{"_ = rows[0].b()", "func (r R) b() int { return r.B }", "A B", "A B"},
		{"sort.Slice(rows, func(i, j int) bool { return rows[i].B < rows[j].B })", "", "A B", "A B"},
		{"sort.Sort(sort.Reverse(by(rows)))", "type by []R; func (by) Len() int { return 0 }; func (by) Less(i, j int) bool { return true }; func (by) Swap(i, j int) {}", "A", "A"},
		{"slices.SortFunc(rows, func(a, b R) int { return 0 })", "", "A", "A"},
		{"first(rows)", "func first[T any](x []T) T { return x[0] }", "A", "A"},

		{"fmt.Println(rows[0])", "", all, all},
		{"fmt.Println(map[int][]*R{})", "", all, all},
		{"fmt.Println(func() R { return R{} })", "", all, all},
		{"fmt.Println(w{})", "type w struct{}; func (w) Rows() []R { return rows }", all, all},
		{"panic(rows[0])", "", all, all},
		{"c := make(chan any, 1); c <- rows", "", all, all},
		{"var x any; for _, x = range rows {}; println(x)", "", all, all},
		{"_ = rows[0] == rows[1]", "", all, all},
		{"_ = [1]struct{ r R }{} != [1]struct{ r R }{{rows[0]}}", "", all, all},
		{"switch rows[0] { case rows[1]: }", "", all, all},
		{"_ = map[R]bool{}", "", all, all},
		{"_ = slices.Contains(rows, rows[0])", "", all, all},
		{"_ = slices.Compact(rows)", "", all, all},
		{"var s struct{ A, B, C int } = rows[0]; _ = s.C", "", all, all},
		{"_ = (*S)(&rows[0])", "type S struct{ A, B, C int }", all, all},
		{"_ = reflect.TypeFor[R]()", "", all, all},
		{"_ = unsafe.Sizeof(rows[0])", "", all, all},
		{"_ = unsafe.Offsetof(rows[0].A)", "", all, all},
		{"_ = unsafe.Pointer(&rows[0])", "", all, all},
		{"show(rows)", "func show[T any](x []T) { show2(x[0]) }; func show2[U any](x U) { fmt.Println(x) }", all, all},
		{"same(rows[0])", "func same[T comparable](x T) bool { return x == x }", all, all},
		{"box[R]{}.show()", "type box[T any] struct{ x T }; func (b box[U]) show() { fmt.Println(b.x) }", all, all},

		// How a slice grows depends on the size of its rows.
		{"m := map[int][]R{}; m[1] = append(m[1], rows[0]); var s []R; s = append(s, rows...); _ = s", "", "A", "A"},
		{"_ = cap(rows)", "", "A", all},
		{"s := append(rows, R{}); _ = s", "", "A", all},
		{"var s []R; s = append(s, R{}); old := s; s = s[:0]; s = append(s, rows...); println(old[0].A)", "", "A", all},
		{"grow(rows)", "func grow(s []R) { s = append(s, R{}); s[0].A = 1 }", "A", all},
		{"_ = cap(slices.Clone(rows))", "", "A", all},
		{grown + "old := s; s = append(s, R{}); s[0].A = 1; println(old[0].A)", "", "A", all},
		{grown + "old := s; s = append(s, R{}); slices.Reverse(s); println(old[0].A)", "", "A", all},
		{grown + "old := s; s = append(s, R{}); copy(s, rows); println(old[0].A)", "", "A", all},
		{grown + "old := s; s = append(s, R{}); println(old[0].A)", "", "A", all},
		{"for range 9 { var s []R; s = append(s, rows[0]); sort.Slice(s, func(i, j int) bool { return s[i].A < s[j].A }) }", "", "A", "A"},
		{"for range 9 { m := map[int][]R{}; m[1] = append(m[1], rows[0]); slices.Reverse(m[1]) }", "", "A", "A"},
		{"var old []R; for range 9 { a := &w{old}; a.s = append(a.s, R{}); old = a.s }", "type w struct{ s []R }", "A", all},
		{"m := map[int][]R{}; for _, r := range rows { m[key(r)] = append(m[key(r)], r) }", "func key(r R) int { return r.A % 3 }", "A", "A"},
		{"m := map[int][]R{}; for _, r := range rows { m[next()] = append(m[next()], r) }", "var n int; func next() int { n++; return n % 3 }", "A", all},
		{"rows = append(rows, R{})", "", "A", "A"},
		{grown + "p := &s[0].A; s = append(s, R{}); *p = 1", "", "A", all},
		{grown + "p := s[0].self(); s = append(s, R{}); p.A = 1", "func (r *R) self() *R { return r }", "A", all},
		{grown + "for _, r := range s { s = append(s, r); s[1].A++ }", "", "A", all},
		{grown + "var old []R; for range 9 { s = append(s, R{}); s[0].A++; old = s }; println(old[0].A)", "", "A", all},
		{grown + "s[0].A++; s = append(s, R{}); old := s; slices.Reverse(old)", "", "A", "A"},
		{"grow := slices.Grow[[]R]; _ = grow(rows, 1)", "", "A", all},
		{grown + "_ = s[:9]", "", "A", all},
		{grown + "_, _, _ = s[1:], s[:len(s)-1], s[:min(9, len(s))]", "", "A", "A"},
		{grown + "p := &s; *p = rows[:0]; s = append(s, R{})", "", "A", all},
		{"_ = rows[:9]", "", "A", "A"},
		{grouped + "for _, g := range m { sort.Slice(g, nil) }", "", "A", "A"},
		{grouped + "old := m[1]; m[1] = append(m[1], R{}); old[0].A = 1", "", "A", all},
		{grouped + "m[2] = m[1]; m[1] = append(m[1], R{})", "", "A", all},
		{"l := make([][]R, 2); l[0] = append(l[0], R{}); copy(l[1:], l); l[0] = append(l[0], R{}); l[1] = append(l[1], R{})", "", "A", all},
		{"m[1] = append(m[1], R{}); for _, g := range m { println(g[0].A) }", "var m = map[int][]R{}", "A", "A"},
		{"a := &w{}; a.s = append(a.s, R{})", "type w struct{ s []R }", "A", "A"},
		{"var a w; a.s = append(a.s, R{}); b := a; b.s = append(b.s, R{}); a.s = append(a.s, R{})", "type w struct{ s []R }", "A", all},
		{"a := &w{rows[:0]}; a.s = append(a.s, R{})", "type w struct{ s []R }", "A", all},
	} {
		code := "type R struct{ A, B, C int }\nvar rows []R\nfunc main() { println(rows[0].A); " + c.body + " }\n" + c.decls
		p, s, err := rewrite(t, code, "", false)
		if err != nil {
			t.Errorf("%s: %v", c.body, err)
		} else if used, kept := strings.Join(s.UsedFields, " "), fieldsOfRow(p); used != c.used || kept != c.kept {
			t.Errorf("%s: uses %s and keeps %s; want %s and %s", c.body, used, kept, c.used, c.kept)
		}
	}
}

func TestPruningKeepsPositions(t *testing.T) {
	const code = "type R struct {\n\t// A is unused.\n\tA int // So it goes.\n\tB,\n\tC int; D int; E int\n}\nvar rows []R\nfunc main() { println(rows[0].C, rows[0].E) }"
	for serial, want := range map[bool]string{false: "C E", true: "A B C D E"} {
		p, _, err := rewrite(t, code, "", serial)
		if err != nil {
			t.Fatal(err)
		}
		at := p.Fset.Position(p.Main.Types.Scope().Lookup("main").Pos()).String()
		says := func(words string) bool { return strings.Contains(string(p.Main.Files[0].Text), words) }
		if got := fieldsOfRow(p); got != want || at != "main.go:9:6" || says("So it goes") != serial || says("are left out") == serial {
			t.Errorf("serial %t: fields %s, main at %s, text\n%s", serial, got, at, p.Main.Files[0].Text)
		}
	}
}

func TestFacts(t *testing.T) {
	const code = "type R struct{ Flow, Speed float64; Station int }\nvar rows []R\nfunc main() { println(rows[0].Station, rows[0].Flow) }"
	const keys = "header: false, columns: {day: time, station: int, flow: int, speed: float}, split_by: "
	_, s, err := rewrite(t, code, keys+"station", false)
	const want = "main.go:3:5 csv [flow station] 4 rowsSource true [Station]"
	if got := fmt.Sprintln(s.Pos, s.Format, s.Converted, s.Columns, s.Maker, s.Lazy, s.SplitFields); err != nil || got != want+"\n" {
		t.Errorf("got %s, %v", got, err)
	}
	// Stations may be in two files, on different days.
	if _, s, err = rewrite(t, code, keys+"[station, day]", false); err != nil || s.SplitFields != nil || len(s.Converted) != 3 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestUnmarshalTextRunsInParallelOnlyIfAlone(t *testing.T) {
	for body, want := range map[string]string{
		"*l = L(len(strings.ToUpper(string(b))))":                           "",
		"*l = L(table[string(b)] + slices.Index(names, string(b)))":         "",
		"for i, name := range names { if name == string(b) { *l = L(i) } }": "",
		`if !word.Match(b) { return fmt.Errorf("bad %q", b) }`:              "",
		"table[string(b)] = len(table)":                                     "may change memory that other calls use (main.go:5:",
		"names = append(names, string(b))":                                  "may change",
		"alias := names; alias[0] = string(b)":                              "may change memory",
		"*l = L(crc32.ChecksumIEEE(b))":                                     "",
		"*l = L(len(net.CIDRMask(len(b), 32)))":                             "",
		"count()":                                                           "may change calls",
		"func() { calls = 1 }()":                                            "may change calls",
		`return fmt.Errorf("%v", noisy{})`:                                  "may change calls",
		"fmt.Println(b)":                                                    "calls fmt.Println",
		"*l = L(time.Now().Unix())":                                         "calls time.Now",
		"hook()":                                                            "may change calls",
	} {
		code := `type L int; type R struct{ Level L; Address *net.IP }; var rows []R
			var table = map[string]int{}; var names = []string{""}; var word = regexp.MustCompile("a"); var calls int; var hook = count
			type noisy struct{}; func (noisy) String() string { count(); return "" }; func count() { calls++ }
			func (l *L) UnmarshalText(b []byte) error { ` + body + `; return nil }
			func main() { println(rows[0].Level, rows[0].Address) }`
		p, s, err := rewrite(t, code, "", false)
		if err != nil {
			t.Fatal(err)
		}
		plain := strings.Contains(string(p.Main.Files[0].Text), "LoadPlainly")
		if notes := strings.Join(s.Notes, ""); !strings.Contains(notes, want) || plain != (want != "") || s.Lazy {
			t.Errorf("%s: plain %t, lazy %t, notes %q; want %q", body, plain, s.Lazy, notes, want)
		}
	}
}

func TestLibrariesUnmarshalInParallel(t *testing.T) {
	for _, typ := range []string{"net.IP", "netip.Addr", "netip.Prefix", "netip.AddrPort", "*big.Int", "*big.Float", "*big.Rat", "slog.Level", "*regexp.Regexp"} {
		if _, s, err := rewrite(t, "var rows []struct{ A "+typ+" }; func main() { _ = &rows[0].A }", "", false); err != nil || s.Plain {
			t.Errorf("%s: %v, %v", typ, s.Notes, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	const row = "type R struct{ A int }; var rows []R"
	for _, c := range []struct{ code, keys, want string }{
		{"var row []int", "", `desc.yaml:1:11: the script has no package-level variable rows; declare var rows []Row outside any function, or rename the source: did you mean "row"?`},
		{"var rows = []int{1}", "", "main.go:2:5: rows has a value here"},
		{"var rows map[int]int", "", "a described variable is a slice of rows"},
		{"var rows []int", "", "make them structs, or []float64"},
		{"var rows []struct{ A []int }", "", "main.go:2:20: no column converts to []int"},
		{"var rows []struct{ A []chan int }", "format: jsonl", "main.go:2:20: no column converts to chan int, in the field A"},
		{"type N struct{ Kids []N }; var rows []N", "format: jsonl", "holds itself"},
		{"type E struct{ A int }; var rows []struct{ E }", "format: jsonl", "the fields of the embedded E take no columns"},
		{"type J []byte; func (*J) UnmarshalJSON([]byte) error { return nil }; var rows []struct{ A J }", "format: jsonl", "would not be called"},
		{"var rows []struct{ A []int }", "format: jsonl, columns: {a: string}", "field A is of type []int, but column a is of type string"},
		{"var rows []struct{ ID int `csv:\"id\"` }", "header: false, columns: {_id: int}", "field ID has no column"},
		{row, "header: false", "list them all under columns"},
		{row, "header: false, columns: {b: int}", "main.go:2:16: field A has no column"},
		{row, "columns: {a: float}", "field A is of type int, but column a is of type float"},
		{row, "file_column: a", "A takes the file's name, so it must be a string"},
		{"var rows [][]float64", "split_by: a", "rows is a matrix"},
		{row, "reader: {parts: p, read: r}", `no function "p"`},
		{row + "; func p() ([]int, error) { return nil, nil }; func r() {}", "reader: {parts: p, read: r}", "func(paths []string) ([]Part, error)"},
		{row + "; func p([]string) ([]int, error) { return nil, nil }; func r() {}", "reader: {parts: p, read: r}", "must be a func(int) ([]R, error)"},
	} {
		if _, _, err := rewrite(t, c.code+"; func main() {}", c.keys, false); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s:\n got %v\nwant %s", c.code, c.keys, err, c.want)
		}
	}
}

func TestFiltersThatRuleOutFiles(t *testing.T) {
	for body, want := range map[string]string{
		"for _, r := range rows { if r.Y < first { continue }; n += r.V }":                                "row.Y < 2020",
		"for _, r := range rows { if r.V > n && r.Y == 1 && !(r.K == `a`) { n++ } }":                      `!(row.Y == 1); (row.K == "a")`,
		"for _, r := range rows { if r.Y != 1 || r.Y%2 == 0 { continue }; n++ }":                          "row.Y != 1; row.Y % 2 == 0",
		"for _, r := range rows { if r.Y == 1 || r.K == `` { if r.Y > 0 { n++ } } }":                      `!(row.Y == 1 || row.K == ""); !(row.Y > 0)`,
		"for i := range rows { r := &rows[i]; if r.Y == 1 { rows[i].Y++ } }":                              "!(row.Y == 1)",
		"for _, r := range rows { if strings.HasPrefix(r.K, `a`) { n++ } }":                               `!(strings.HasPrefix(row.K, "a"))`,
		"for _, r := range rows { if r.P != nil && *r.P == 1 && r.Y == 1 { n++ } }":                       "!(row.P != nil); !(*row.P == 1)",
		"for _, r := range rows { if r.D.Before(time.Date(1, 2, 3, 0, 0, 0, 0, time.UTC)) { continue } }": "row.D.Before(time.Date(1, 2, 3, 0, 0, 0, 0, time.UTC))",
		"for _, r := range rows { if r.Y == 1 { n++ } }; for _, r := range rows { if r.Y == 2 { n++ } }":  "!(row.Y == 1); !(row.Y == 2)",

		"for _, r := range rows { if r.Y == 1 { n++ } }; n += len(rows)":                                                  "",
		"for _, r := range rows { if r.Y == 1 { n++ } }; for range rows { n++ }":                                          "",
		"for i, r := range rows { if r.Y == 1 { n = i } }":                                                                "",
		"for i := range rows { if rows[i].Y == 1 { n = rows[i-1].V } }":                                                   "",
		"for _, r := range rows { n++; if r.Y == 1 { continue } }":                                                        "",
		"for _, r := range rows { if r.Y == 1 { n++ }; n++ }":                                                             "",
		"for _, r := range rows { if r.Y == 1 { n++ } else { n-- } }":                                                     "",
		"for _, r := range rows { if r.Y == 1 { n++; continue } }; for _, r := range rows { if r.Y == 1 { break }; n++ }": "",
		"for _, r := range rows { if r.Y == n { n++ } }":                                                                  "",
		"for _, r := range rows { if count() && r.Y == 1 { n++ } }":                                                       "",
		"for _, r := range rows { if 1/r.V > n && r.Y == 1 { n++ } }":                                                     "",
		"for _, r := range rows { if n++; r.Y == 1 { n++ } }":                                                             "",
		"var r R; for _, r = range rows { if r.Y == 1 { n++ } }; n = r.V":                                                 "",
		"var other R; for range rows { if other.Y == 1 { n++ } }":                                                         "",
		"outer: for range 2 { for _, r := range rows { if r.Y == 1 { continue outer }; n++ } }":                           "",
	} {
		code := "type R struct{ Y int; V int; K string; P *int; D time.Time }; const first = 2020\n" +
			"var rows []R; var n int; func count() bool { n++; return true }\nfunc main() { " + body + " }"
		p, _, err := rewrite(t, code, "", false)
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		var got []string
		for _, m := range regexp.MustCompile(`bool \{ return (.*) \}\}`).FindAllSubmatch(p.Main.Files[len(p.Main.Files)-1].Text, -1) {
			got = append(got, string(m[1]))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s:\n got %q\nwant %s", body, got, want)
		}
	}
}
