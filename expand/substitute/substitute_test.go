package substitute

import (
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// These tests check decisions. The scripts in testdata/corpus/chunked are run against their rewritten forms.

const prelude = `package main
import ("bufio"; "fmt"; "maps"; "os"; "slices"; "sort"; "time")
var _, _, _, _, _ = time.Unix, fmt.Print, maps.Keys[map[int]int], slices.Max[[]int], sort.Ints
type row struct { Key, Kind int; Name string }
func scanner() *bufio.Scanner { return bufio.NewScanner(os.Stdin) }
`

// fill reads xs.
const fill = `for in := scanner(); in.Scan(); { xs = append(xs, row{Name: in.Text()}) }; `

type testCase struct{ name, source, want string }

func analyse(p *script.Program) (*analysis.Facts, error) {
	return analysis.Analyze(p, analysis.Options{})
}

// check matches each case's want against its plan followed by its rewritten text, or with a leading ! against neither.
func check(t *testing.T, description string, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			source := prelude + c.source
			if strings.HasPrefix(c.name, "go1.21") {
				source = "//go:build go1.21\n\n" + strings.Replace(source, "maps.Keys[map[int]int]", "maps.Clone[map[int]int]", 1)
			}
			p, err := script.Parse(map[string]string{"main.go": source})
			if err != nil {
				t.Fatal(err)
			}
			var sources []readergen.Source
			if description != "" {
				if p, sources, err = readergen.Rewrite(p, describe(t, description), analyse); err != nil {
					t.Fatal(err)
				}
			}
			pl := new(plan.Plan)
			facts, err := analyse(p)
			if err != nil {
				t.Fatal(err)
			}
			next, _ := Rewrite(facts, Options{Sources: sources}, pl)
			if pl.Notes != nil && !strings.Contains(c.want, "does not compile") {
				t.Fatal(pl.Notes)
			}
			got := pl.Text()
			for _, file := range next.Main.Files {
				got += regexp.MustCompile(`/\*line .*?\*/`).ReplaceAllString(string(file.Text), "")
			}
			pattern, absent := strings.CutPrefix(c.want, "!")
			if regexp.MustCompile(pattern).MatchString(got) == absent {
				t.Errorf("want %s in\n%s", c.want, got)
			}
		})
	}
}

func describe(t *testing.T, extra string) *datadesc.Description {
	path := filepath.Join(t.TempDir(), "desc.yaml")
	if err := os.WriteFile(path, []byte("sources:\n  xs:\n    files: data/*.csv\n    "+extra+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	d, err := datadesc.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestLists(t *testing.T) {
	const begin = `func main() { var xs []row; ` + fill
	check(t, "", []testCase{
		{"last pass drains", begin + `for range xs {}; fmt.Println(len(xs)) }`, `xs.Drain\(\)`},
		{"earlier pass does not", begin + `for range xs {}; for range xs {} }`, `xs.Iter\(\).*xs.Drain\(\)`},
		{"not from input", `func main() { var xs []int; for i := range 9 { xs = append(xs, i) }; for range xs {} }`, `!chunk`},
		{"one for each row", `func main() { for in := scanner(); in.Scan(); { var xs []byte; xs = append(xs, 1); for range xs {} } }`, `!chunk`},
		{"batches", `func main() { var xs []int; for in := scanner(); in.Scan(); { xs = append(xs, 1); if len(xs) > 9 { xs = nil } } }`, `!chunk`},
		{"looked up for each row", begin + `for in := scanner(); in.Scan(); { for range xs {} } }`, `collected before .* again and again`},
		{"nil-ness", begin + `if xs == nil { return }; for range xs {} }`, `xs := xsList.Collect\(\); if xs == nil`},
		{"function value", `func f(xs []row) { for range xs {} }; var _ = f; ` + begin + `f(xs) }`, `f\(xs.Collect\(\)\)`},
		{"variadic", `func f(xs ...row) { for range xs {} }; ` + begin + `f(xs...) }`, `f\(xs.Collect\(\)\.\.\.\)`},
		{"interface method", `type i interface{ f([]row) }; func (row) f(xs []row) { for range xs {} }; ` + begin + `row{}.f(xs) }`, `f\(xs.Collect\(\)\)`},
		{"method", `func (row) f(xs []row) { for range xs {} }; ` + begin + `row{}.f(xs) }`, `f\(xs chunk.List`},
		{"deferred call", `func f(xs []row) { for range xs {} }; ` + begin + `defer f(xs) }`, `f\(xs.Collect\(\)\)`},
		{"goroutine", `var xs []row; func main() { ` + fill + `go func() { for range xs {} }() }`, `another goroutine`},
		{"declared together", `func main() { var xs, ys []row; ` + fill + `for range xs {}; _ = ys[0] }`, `declared together with ys`},
		{"several results", `func f() ([]row, int) { var xs []row; ` + fill + `return xs, 1 }; func main() { fmt.Println(f()) }`, `return xs.Collect\(\), 1`},
		{"goto", begin + `again: if xs[0].Key > 0 { goto again } }`, `xs is held whole`},
		{"marked serial", begin + "\nfor range xs {} //makeparallel:serial\n}", `collected before .* marked serial`},
		{"type hidden", begin + `row := 1; for range xs { row++ }; xs = nil; fmt.Println(len(xs)) }`, `!row\]\{\}`},
		{"closure called twice", begin + `ys := xs; f := func() { for range ys {} }; f(); f() }`, `ys.Iter\(\)`},
		{"text", `func main() { var b []byte; for in := scanner(); in.Scan(); { b = append(b, in.Text()...) }; for range b {} }`, `!chunk`},
		{"results appended", `func f(xs []row) ([]row, row) { return xs, row{} }; ` + begin + `for range append(f(xs)) {} }`, `f\(xs.Collect\(\)\)`},
		{"references", `func main() { var xs [][]int; for in := scanner(); in.Scan(); { xs = append(xs, nil) }; for range xs {} }`, `!chunk`},
		{"pointers that change", `type r struct{ p *int }; func main() { var xs []r; for in := scanner(); in.Scan(); { xs = append(xs, r{new(int)}) }; for _, x := range xs { *x.p++ } }`, `!chunk`},
		{"go1.21 captured variable", begin + `for _, x := range xs { defer func() { fmt.Println(x) }() } }`, `outlives its iteration`},
		{"go1.21 plain variable", begin + `for _, x := range xs { fmt.Println(x) } }`, `xs.Drain`},
		{"field for each key", `type c struct{ xs []row }; func main() { m := map[string]*c{}; for in := scanner(); in.Scan(); { k := in.Text()
			if m[k] == nil { m[k] = new(c) }; m[k].xs = append(m[k].xs, row{}) }; for range m["a"].xs {} }`, `!chunk`},
		{"field of an unnamed struct", `func main() { var d struct{ xs []row }; for in := scanner(); in.Scan(); { d.xs = append(d.xs, row{}) }; for range d.xs {} }`, `!chunk`},
		{"field, last pass", `type c struct{ xs []row }; func main() { var d c; for in := scanner(); in.Scan(); { d.xs = append(d.xs, row{}) }
			e := d; for range d.xs {}; for range e.xs {} }`, `d.xs.Iter.*e.xs.Drain`},
		{"field addressed", `type c struct{ xs []row }; func main() { var d c; for in := scanner(); in.Scan(); { d.xs = append(d.xs, row{}) }
			p := &d.xs; *p = nil; for range d.xs {} }`, `changed indirectly`},
		{"named, collected", `type t []row; func main() { var xs t; ` + fill + `for range xs {}; sort.Slice(xs, nil); fmt.Println(xs) }`, `xs := t\(xsList.Collect\(\)\)`},
		{"named, pointer method", `type t []row; func (p *t) f() { *p = nil }; func main() { var xs t; ` + fill + `xs.f(); for range xs {} }`, `collected before .* changed indirectly`},
		{"generic", `func f[T any](xs []T) { for range xs {} }; ` + begin + `f(xs) }`, `xs chunk.List\[row, chunk.Whole\[row\]\]`},
		{"generic slice type", `func f[S ~[]row](xs S) { for range xs {} }; ` + begin + `f(xs) }`, `f\(xs.Collect\(\)\)`},
		{"sorted", begin + `sort.Slice(xs, func(i, j int) bool { return xs[i].Key < xs[j].Key }); for range xs {} }`, `(?s)xs = xs.Sort\(.*xs.Drain`},
		{"sorted, then indexed", begin + `sort.Slice(xs, func(i, j int) bool { return xs[i].Key < xs[j].Key }); for range xs {}; _ = xs[0].Key + xs[1].Key }`, `Collect\(\); sort.Slice`},
		{"sorted beside a copy", begin + `ys := xs; slices.SortFunc(xs, func(a, b row) int { return a.Key - b.Key }); for range xs {}; for range ys {} }`, `!xs.Sort`},
		{"sorted by a callee", `func f(xs []row) { slices.SortFunc(xs, func(a, b row) int { return a.Key - b.Key }); for range xs {} }; ` + begin + `f(xs); for range xs {} }`, `!xs.Sort`},
		{"sorted, seen after a panic", begin + `defer func() { for _, x := range xs { fmt.Println(x) } }(); slices.SortFunc(xs, func(a, b row) int { return 1/a.Key - 1/b.Key }); for range xs {} }`, `!xs.Sort`},
		{"unused fields", begin + `for _, x := range xs { fmt.Println(x.Kind) } }`, `\*row\) \{\nchunk.Exact\(parts, &r.Kind\)\n\}`},
		{"printed rows", begin + `for _, x := range xs { fmt.Println(x) } }`, `chunk.Whole`},
		{"compared rows", begin + `for _, x := range xs { fmt.Println(x == row{}) } }`, `chunk.Whole`},
	})
}

func TestGroups(t *testing.T) {
	const (
		begin = `func main() { var xs []row; ` + fill + `m := map[int][]int{}; `
		add   = `m[x.Key] = append(m[x.Key], x.Kind)`
		split = begin + `for _, x := range xs { ` + add + ` }; `
		keys  = split + `keys := slices.Sorted(maps.Keys(m)); `
		sorts = `for _, k := range keys { sort.Ints(m[k]) } }`
	)
	check(t, "", []testCase{
		{"fused", split + `}`, `chunk.Split\(m, xs, chunk.Last`},
		{"fused, list kept", split + `for range xs {} }`, `chunk.Keep`},
		{"may divide by zero", begin + `for _, x := range xs { x.Key /= x.Kind; ` + add + ` } }`, `m.Append`},
		{"leaves", begin + `for _, x := range xs { if x.Key < 0 { break }; ` + add + ` } }`, `m.Append`},
		{"counts", begin + `n := 0; for _, x := range xs { n++; ` + add + ` }; fmt.Println(n) }`, `m.Append`},
		{"looks at the groups", begin + `for _, x := range xs { if len(m[x.Key]) < 3 { ` + add + ` } } }`, `m.Count\(x.Key\) +< 3 \{ m.Append`},
		{"uses the index", begin + `for i, x := range xs { m[x.Key] = append(m[x.Key], i) } }`, `m.Append`},
		{"two keys", begin + `for _, x := range xs { m[x.Key] = append(m[x.Kind], 1) } }`, `!Groups`},
		{"range over the map", split + `for k, g := range m { fmt.Println(k, g) } }`, `for _, k := range m.Keys\(\) \{ g := m.Get\(k\)`},
		{"made for each row", `func main() { for in := scanner(); in.Scan(); { m := map[int][]int{}; m[1] = append(m[1], 1) } }`, `again and again`},
		{"counted keys", split + `for k := range 24 { sort.Ints(m[k]) } }`, `m.Get\(k\)`},
		{"named truth value", split + `type truth bool; var ok truth; _, ok = m[1]; fmt.Println(ok) }`, `does not compile`},
		{"printed", split + `fmt.Println(m) }`, `needed as a real map`},
		{"looked up", split + `fmt.Println(m[3]) }`, `outside a loop over the keys`},
		{"appended to later", split + `for k := range m { m[k] = append(m[k], len(m)); fmt.Println(m[k]) } }`, `appended to after`},
		{"read in rounds", keys + `for range 3 { for _, k := range keys { fmt.Println(m[k]) } } }`, `many times`},
		{"key changed", keys + `for _, k := range keys { k++; fmt.Println(m[k]) } }`, `outside a loop over the keys`},
		{"sorted keys", keys + `slices.Reverse(keys); fmt.Println(keys); ` + sorts, `sort.Ints\(m.Get\(k\)\)`},
		{"key overwritten", keys + `keys[0] = keys[1]; ` + sorts, `not known to differ`},
		{"keys aliased", keys + `other := keys; other[0] = 1; ` + sorts, `not known to differ`},
		{"keys reordered in the loop", keys + `for _, k := range keys { slices.Reverse(keys); sort.Ints(m[k]) } }`, `not known to differ`},
		{"first keys, read only", keys + `for _, k := range keys[:3] { fmt.Println(m[k]) } }`, `m.Get`},
		{"keys gathered twice", split + `var keys []int; for k := range m { for range 2 { keys = append(keys, k) } }; ` + sorts, `not known to differ`},
		{"keys from a helper", `func order(m map[int][]int) []int { var ks []int; for k := range m { ks = append(ks, k) }; sort.Ints(ks); return ks }; ` +
			split + `keys := order(m); ` + sorts, `func order\(m \*chunk.Groups`},
	})
}

func TestSplitEarly(t *testing.T) {
	const (
		begin  = `func main() { var xs []row; `
		read   = `func read() []row { var xs []row; ` + fill + `return xs }; `
		split  = `m := map[int][]int{}; for _, x := range xs { m[x.Key] = append(m[x.Key], x.Kind) }; `
		filter = `m := map[int][]int{}; for _, x := range xs { if x.Kind > least { m[x.Key] = append(m[x.Key], 1) } }; `
		lookUp = `m := map[int][]int{}; for _, x := range xs { if seen[x.Name] { m[x.Key] = append(m[x.Key], 1) } }; `
	)
	check(t, "", []testCase{
		{"one list", begin + fill + split + `fmt.Println(len(xs)) }`, `SplitEarly`},
		{"joined lists", read + begin + `for range 3 { xs = append(xs, read()...) }; ` + split + `}`, `read\(\) chunk.List\[row, mFeed\]`},
		{"in two functions", read + `func group(xs []row) { ` + split + `}; func main() { group(read()) }`, `main\(\) \{ chunk.SplitEarly`},
		{"fixed variable", begin + `least := len(os.Args); least++; ` + fill + filter + `}`, `least\+\+; chunk.SplitEarly`},
		{"fixed map", begin + `seen := map[string]bool{}; seen["a"] = true; ` + fill + lookUp + `}`, `SplitEarly`},
		{"variable declared later", begin + fill + `least := len(xs); ` + filter + `}`, `!SplitEarly`},
		{"variable hidden later", `var least int; ` + begin + fill + `least := len(xs); ` + filter + `}`, `!SplitEarly`},
		{"variable set later", begin + `least := 0; ` + fill + `least++; ` + filter + `}`, `!SplitEarly`},
		{"global set later", `var least int; func set() { least++ }; ` + begin + fill + `set(); ` + filter + `}`, `!SplitEarly`},
		{"global set by the caller", `var least int; func f() { var xs []row; ` + fill + filter + `}; func main() { f(); least++ }`, `!SplitEarly`},
		{"map changed later", begin + `seen := map[string]bool{}; ` + fill + `seen["a"] = true; ` + lookUp + `}`, `!SplitEarly`},
		{"changed on the way out", `var seen = map[string]bool{}; ` + begin + `defer clear(seen); ` + fill + lookUp + `}`, `!SplitEarly`},
		{"parameter", read + `func group(xs []row, least int) { ` + filter + `}; func main() { group(read(), 1) }`, `!SplitEarly`},
		{"second pass", begin + fill + `for range xs {}; ` + split + `}`, `!SplitEarly`},
		{"part is read too", read + begin + `ys := read(); for range ys {}; xs = append(xs, ys...); ` + split + `}`, `!SplitEarly`},
		{"part is joined twice", read + begin + `ys := read(); xs = append(xs, ys...); xs = append(xs, ys...); ` + split + `}`, `!SplitEarly`},
	})
}

func TestDescribed(t *testing.T) {
	const (
		begin = `var xs []row; func main() { m := map[int][]row{}; `
		split = `for _, x := range xs { m[x.Key] = append(m[x.Key], x) } }`
	)
	check(t, "split_by: key", []testCase{
		{"split alone", begin + split, `SplitParts\(m, xs`},
		{"other key", begin + `for _, x := range xs { m[x.Kind] = append(m[x.Kind], x) } }`, `with one shuffle`},
		{"wider key", `var xs []row; func main() { m := map[[2]int][]row{}; for _, x := range xs { k := [2]int{x.Kind, x.Key}; m[k] = append(m[k], x) } }`, `with no shuffle`},
		{"filter changes later", `var least int; ` + begin + `for _, x := range xs { if x.Kind > least { m[x.Key] = append(m[x.Key], x) } }; least++ }`, `with one shuffle`},
		{"prints first", begin + `fmt.Println(); ` + split, `xsSource\(\)\).Loaded\(\)`},
		{"may print first", begin + `if len(os.Args) > 1 { fmt.Println() }; ` + split, `\{ xsLoaded\(\); fmt.Println`},
		{"may return first", begin + `if len(os.Args) > 1 { return }; ` + split, `main\(\) \{; defer xsSkip\(\)`},
		{"prints in init", `func init() { fmt.Println() }; ` + begin + split, `loaded first`},
		{"initialiser may panic", `var xs []row; var name = os.Args[1]; func main() { for range xs {} }`, `after it may panic`},
		{"init may panic", `var n int; func init() { n = 1 / n }; ` + begin + split, `after it may panic`},
		{"init may not end", `func init() { for {} }; ` + begin + split, `loaded first`},
		{"harmless initialisers", `var xs []row; var a, b, c = map[string]int{"a": 1}, []int{1}, make([]int, 3); var d row; func init() { d.Key = len(a) }
			func main() { for range xs {} }`, `it streams`},
		{"pass may be skipped", `var xs []row; func main() { if len(os.Args) > 1 { for range xs {} } }`, `loaded first`},
		{"prints each row", `var xs []row; func main() { for _, x := range xs { fmt.Println(x) } }`, `loaded first`},
		{"two passes", `var xs []row; func main() { for range xs {}; for range xs {} }`, `loaded first`},
		{"missing values", `var xs []struct{ Key int; N *int }; func main() { for _, x := range xs { if x.N != nil { fmt.Println(*x.N) } } }`, `chunk.Copied`},
		{"times", `var xs []struct{ At time.Time }; func main() { for _, x := range xs { fmt.Println(x.At.Hour(), x.At) } }`, `chunk.Copied`},
		{"times compared", `var xs []struct{ At time.Time }; func main() { var t time.Time; for _, x := range xs { if x.At != t { t = x.At } } }`, `!chunk.Copied`},
		{"times as keys", `var xs []struct{ At time.Time }; func main() { m := map[time.Time]int{}; for _, x := range xs { m[x.At]++ } }`, `!chunk.Copied`},
		{"times in interfaces", `var xs []struct{ At time.Time }; func main() { m := map[any]int{}; for _, x := range xs { m[x.At]++ } }`, `!chunk.Copied`},
		{"times searched for", `var xs []struct{ At time.Time }; func main() { var ts []time.Time; for _, x := range xs { if !slices.Contains(ts, x.At) { ts = append(ts, x.At) } } }`, `!chunk.Copied`},
		{"pointers compared", `var xs []struct{ Key int; N *int }; func main() { var p *int; for _, x := range xs { if x.N != p { p = x.N } } }`, `!chunk.Copied`},
		{"indexed", `var xs []row; func main() { fmt.Println(xs[0], xs[1]) }`, `!chunk\.`},
	})
}

func TestTables(t *testing.T) {
	const (
		begin = `func main() { xs, _ := csv.NewReader(os.Stdin).ReadAll(); `
		pass  = `for _, x := range xs { fmt.Println(x) }; `
		sort  = `sort.Slice(xs, func(i, j int) bool { return xs[i][0] < xs[j][0] }); `
	)
	staged := func(p *script.Program) (map[token.Position]Staging, error) {
		modes := map[token.Position]Staging{}
		for n := range ast.Preorder(p.Main.Files[0].Syntax) {
			at := p.Fset.Position(n.Pos())
			at.Offset = 0
			modes[at] = Staging{Mode: plan.Reduce}
		}
		return modes, nil
	}
	for _, c := range []testCase{
		{"one pass may change records", begin + `for _, x := range xs[1:] { x[0] = "" } }`, `xs.From\(1\).Reader`},
		{"header changed", begin + `xs[0][0] = ""; ` + pass + `}`, `may be changed`},
		{"header in a loop", begin + `for _, x := range xs { fmt.Println(x[0], xs[0][1]) } }`, `xs.Head\(1\)\[0\]\[1\]`},
		{"middle", begin + `fmt.Println(xs[len(xs)/2][1]) }`, `xs.At\( *xs.Len`},
		{"middle, beside a slicing", begin + `fmt.Println(xs[len(xs)/2], os.Args[5:]) }`, `first panic`},
		{"indexed", begin + `for i := 0; i < len(xs); i++ { fmt.Println(xs[i]) } }`, `again and again`},
		{"queue", begin + `for len(xs) > 0 { fmt.Println(xs[0]); xs = xs[1:] } }`, `again and again`},
		{"cut by an int64", begin + `xs = xs[int64(len(os.Args)):]; ` + pass + `}`, `real slice`},
		{"cut with a capacity", begin + `xs = xs[:1:1]; ` + pass + `}`, `real slice`},
		{"replaced", begin + `xs[0] = nil }`, `real slice`},
		{"appended to", begin + `xs = append(xs, nil); ` + pass + `}`, `real slice`},
		{"compared", begin + `if xs != nil { ` + pass + `} }`, `real slice`},
		{"rounds", begin + `for range 2 { ` + pass + `} }`, `again and again`},
		{"each file", `func main() { for range os.Args { xs, _ := csv.NewReader(os.Stdin).ReadAll(); ` + pass + `} }`, `many times`},
		{"field", `type d struct{ xs [][]string }; ` + begin + `v := d{xs}; for _, x := range v.xs[1:] { fmt.Println(x) } }`, `xs records.Table`},
		{"least", begin + `n := min(len(xs), 3); for _, x := range xs[:n] { fmt.Println(x) } }`, `xs.Part\(0, n\)`},
		{"old length", begin + `n := len(xs); xs = xs[1:]; xs = xs[:n]; ` + pass + `}`, `beyond its length`},
		{"old test", begin + `if len(xs) > 3 { xs = xs[2:]; xs = xs[:3] }; ` + pass + `}`, `beyond its length`},
		{"wrong test", begin + `if len(xs) < 3 { xs = xs[:3] }; ` + pass + `}`, `beyond its length`},
		{"sorted", begin + sort + `}`, `xs.Sort\(0, func`},
		{"sorted in a pass", begin + `for _, x := range xs { fmt.Println(x); ` + sort + `break } }`, `held whole`},
		{"sorted by another part", begin + `sort.Slice(xs[1:], func(i, j int) bool { return xs[i][0] < xs[j][0] }) }`, `looks into xs`},
		{"sorted by its length", begin + `sort.Slice(xs, func(i, j int) bool { return xs[i][len(xs)] < xs[j][len(xs)] }) }`, `as a whole`},
		{"goroutine", begin + `go func() { ` + pass + `}() }`, `another goroutine`},
	} {
		p, err := script.Parse(map[string]string{"main.go": strings.Replace(prelude, `"fmt";`, `"encoding/csv"; "fmt";`, 1) + c.source})
		if err != nil {
			t.Fatal(err)
		}
		facts, err := analysis.Analyze(p, analysis.Options{})
		if err != nil {
			t.Fatal(err)
		}
		pl := new(plan.Plan)
		next, err := Tables(facts, Options{}, pl, staged)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		got := pl.Text() + regexp.MustCompile(`/\*line .*?\*/`).ReplaceAllString(string(next.Main.Files[0].Text), "")
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: want %s in\n%s", c.name, c.want, got)
		}
	}
}
