package sorts

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/internal/script"
)

// These tests check decisions. The scripts in testdata/corpus/sorts are run against their rewritten forms.

const prelude = `package main
import ("cmp"; "fmt"; "maps"; "math"; "os"; "slices"; "sort"; "strconv"; "strings"; "time")
var _, _, _, _, _, _, _ = cmp.Or[int], fmt.Print, maps.Keys[map[int]int], math.Abs, os.Exit, strconv.Atoi, strings.ToLower
type row struct { n int; u uint8; x, y float64; name string; ok bool; at time.Time; p *int; cells []string }
func (r row) upper() string { return strings.ToUpper(r.name) }
func (r *row) size() int { return r.n }
func (r row) before(s row) bool { return r.n < s.n }
func byName(a, b row) int { return strings.Compare(a.name, b.name) }
func digits(s string) (n int) { for _, c := range s { if c <= '9' { n++ } }; return n }
func spin(n int) int { for n > 1 { n /= 2 }; return n }
func counted(n int) int { calls++; return n }
var (xs []row; ps []*row; ids, ns []int; counts map[string]int; names []string; flag bool; calls int; array [9]int; whole any)
type byN []row
func (s byN) Len() int { return len(s) }
func (s byN) Less(i, j int) bool { return s[i].n < s[j].n }
func (s byN) Swap(i, j int) { s[i], s[j] = s[j], s[i] }
type half []row
func (s half) Len() int { return len(s) / 2 }
func (s half) Less(i, j int) bool { return s[i].n < s[j].n }
func (s half) Swap(i, j int) { s[i], s[j] = s[j], s[i] }
type lossy []row
func (s lossy) Len() int { return len(s) }
func (s lossy) Less(i, j int) bool { return s[i].n < s[j].n }
func (s lossy) Swap(i, j int) { s[i] = s[j]; s[j] = s[i] }
type wrapped struct { rows []row; other []int; down bool; by func(a, b *row) bool }
func (w *wrapped) Len() int { return len(w.rows) }
func (w *wrapped) Swap(i, j int) { w.rows[i], w.rows[j] = w.rows[j], w.rows[i] }
func (w *wrapped) Less(i, j int) bool { if w.down { i, j = j, i }; return w.by(&w.rows[i], &w.rows[j]) }
type paired struct { *wrapped }
func (w paired) Swap(i, j int) { w.wrapped.Swap(i, j); w.other[i], w.other[j] = w.other[j], w.other[i] }
type byX struct { byN }
func (w byX) Less(i, j int) bool { return w.byN[i].x < w.byN[j].x }
func keysOf[K cmp.Ordered](m map[K]int) []K { return slices.Sorted(maps.Keys(m)) }
func main() { keysOf(counts) }
`

func TestKeys(t *testing.T) {
	less := func(body string) string {
		return "sort.Slice(xs, func(i, j int) bool { a, b := xs[i], xs[j]; " + body + " })"
	}
	compare := func(body string) string { return "slices.SortFunc(xs, func(a, b row) int { " + body + " })" }
	cases := []struct{ source, want string }{
		{less(`if a.n != b.n { return a.n > b.n }; return a.name < b.name`), `by e.n descending, then e.name$`},
		{less(`return a.x < b.x || a.x == b.x && b.u < a.u`), `by e.x, then e.u descending$`},
		{less(`if a.n == b.n { return a.at.After(b.at) }; return !(a.n >= b.n)`), `by e.n, then e.at descending$`},
		{less(`switch { case a.n < b.n: return true; case a.n > b.n: return false }; return a.ok && !b.ok`), `by e.n, then e.ok descending$`},
		{less(`if (a.name == "") != (b.name == "") { return b.name == "" }; return a.name < b.name`), `by .*e.name == "".*, then e.name$`},
		{less(`if flag { return a.n > b.n }; return a.name < b.name`), `by e.n descending; or by e.name$`},
		{less(`return a.before(b)`), `by e.n$`},
		{less(`return a.upper() < b.upper()`), `by e.upper\(\)$`},
		{less(`return a.size() < b.size()`), `by e.n$`},
		{less(`return digits(a.name[1:])%7 < digits(b.name[1:])%7`), `by digits\(e.name\[1:\]\) % 7$`},
		{less(`m, _ := strconv.Atoi(a.cells[2]); n, _ := strconv.Atoi(b.cells[2]); return m < n`), `Atoi\(e.cells\[2\]\)`},
		{less(`return math.Abs(a.x-0.1)/float64(a.n) > math.Abs(b.x-0.1)/float64(b.n)`), `parallel.* descending$`},
		{`sort.Slice(ps, func(i, j int) bool { return ps[i].n < ps[j].n })`, `by e.n$`},
		{`sort.Slice(xs[1:], func(i, j int) bool { return xs[i+1].n < xs[1+j].n })`, `by e.n$`},
		{`sort.SliceStable(ids, func(i, j int) bool { return ns[ids[i]] < ns[ids[j]] })`, `by ns\[e\]$`},
		{`sort.Slice(names, func(i, j int) bool { return counts[names[i]] > counts[names[j]] })`, `by counts\[e\] descending$`},
		{`key := func(r row) int { return len(r.name) }; less := func(i, j int) bool { return key(xs[i]) < key(xs[j]) }; sort.Slice(xs, less)`, `by key\(e\)$`},
		{compare(`return cmp.Or(b.n-a.n, -a.at.Compare(b.at), byName(a, b))`), `by e.n descending, then e.at descending, then e.name$`},
		{compare(`if c := cmp.Compare(a.x, b.x); c != 0 { return c }; if a.u < b.u { return -1 }; return 1`), `by e.x, then e.u$`},
		{`slices.SortStableFunc(xs, byName)`, `by e.name$`},
		{`_ = slices.SortedFunc(maps.Keys(counts), strings.Compare)`, `by e$`},
		{`sort.Sort(byN(xs))`, `by e.n$`},
		{`sort.Stable(sort.Reverse(sort.IntSlice(ns)))`, `parallel`},
		{`sort.Sort(byX{xs})`, `by e.x$`},
		{`w := &wrapped{rows: xs, by: func(a, b *row) bool { return a.n < b.n }}; sort.Stable(w)`, `by e.n descending; or by e.n$`},

		{`w := &wrapped{rows: xs, by: func(a, b *row) bool { return a.n < b.n }}; w.by = nil; sort.Sort(w)`, `known only when the program runs`},
		{`sort.Sort(paired{&wrapped{rows: xs}})`, `stays serial`},
		{less(`return a.n <= b.n`), `not a strict order`},
		{less(`return a.n < b.n || a.name < b.name`), `not an order by one key`},
		{less(`return a.n < b.n && a.name < b.name`), `not an order by one key`},
		{less(`return a.x < b.y`), `compares e.x of one element with e.y`},
		{less(`return a.x-b.x < 0`), `applies - to both`},
		{less(`if a.at != b.at { return a.at.Before(b.at) }; return false`), `applies != to both`},
		{less(`if a.n == b.n { return i < j }; return a.n < b.n`), `uses an index`},
		{less(`calls++; return a.n < b.n`), `changes something`},
		{less(`fmt.Print(); return a.n < b.n`), `stays serial`},
		{less(`return counted(a.n) < counted(b.n)`), `changes something`},
		{less(`return spin(a.n) < spin(b.n)`), `has a loop`},
		{less(`c := a.cells[3]; _ = c; return a.n < b.n`), `e.cells\[3\], which may panic`},
		{less(`return *a.p < *b.p`), `the sort may move`},
		{less(`return a.x*a.y+1 < b.x*b.y+1`), `round in two ways`},
		{less(`return a.at.Sub(time.Now()) < b.at.Sub(time.Now())`), `calls time.Now`},
		{compare(`return int(a.u - b.u)`), `applies - to both`},
		{compare(`return int(a.x - b.x)`), `applies - to both`},
		{compare(`return (a.n - b.n) / 2`), `stays serial`},
		{`sort.Slice(xs, func(i, j int) bool { return ns[i] < ns[j] })`, `not what is sorted`},
		{`sort.Slice(array[:], func(i, j int) bool { s := array[:]; return s[i]*array[0] < s[j]*array[0] })`, `stays serial`},
		{`sort.Slice(whole, func(i, j int) bool { return ns[i] < ns[j] })`, `not known to be a slice`},
		{`k := 1; less := func(i, j int) bool { return ns[i]%k < ns[j]%k }; { k := 2; sort.Slice(ns[k:], less) }`, `needs k`},
		{`f := byName; if flag { f = nil }; slices.SortFunc(xs, f)`, `known only when the program runs`},
		{`sort.Sort(half(xs))`, `stays serial`},
		{`sort.Sort(lossy(xs))`, `a Len or a Swap`},
	}
	source := prelude
	for i, c := range cases {
		source += fmt.Sprintf("func f%d() { %s }\n", i, c.source)
	}
	said, text := rewrite(t, source+"//makeparallel:serial\nfunc marked() { sort.Ints(ns) }\n")
	for i, c := range cases {
		if !regexp.MustCompile(c.want).MatchString(said[i]) {
			t.Errorf("%s\n got %s\nwant %s", c.source, said[i], c.want)
		}
	}
	for _, want := range []string{"by.Over(xs[1:])", "by.Beside(ns)", "sorts.Down|sorts.Subtracted", "return sorts.Sorted", "marked() { sort.Ints("} {
		if !strings.Contains(text, want) {
			t.Errorf("the program lacks %s", want)
		}
	}
}

func TestFirstRows(t *testing.T) {
	cases := []struct{ before, after, want string }{
		{"", "if len(l) > k { l = l[:k] }; return l", "k"},
		{"", "if 5 < len(l) { l = l[:5] }; for _, r := range l { fmt.Println(r) }", "5"},
		{"", "fmt.Println(len(l), l[:min(3, len(l))], l[7])", "3 or 7"},
		{"", "for i, r := range l { if i == k { break }; fmt.Println(r) }", "k"},
		{"", "for i := range l { fmt.Println(l[i]); if i >= *limit { return nil } }", "\\*limit"},
		{"", "for i := 0; i < 10 && i < len(l); i++ { e := &l[i]; fmt.Println(e.n) }", "10"},
		{"", "n := len(l); if n > 4 { n = 4 }; for i := range n { fmt.Println(l[i]) }", "4"},
		{"", "n := 4; if len(l) < n { n = len(l) }; fmt.Println(l[:n])", "4"},

		{"", "return l", ""},
		{"", "fmt.Println(l[0], l[len(l)-1])", ""},
		{"", "if len(l) > k && flag { l = l[:k] }; return l", ""},
		{"", "if len(l) < k { l = l[:k] }; return l", ""},
		{"", "all := l; l = l[:k]; fmt.Println(l); return all", ""},
		{"", "k++; return l[:k]", ""},
		{"", "*limit++; return l[:*limit]", ""},
		{"", "l = l[:2]; return l[:len(l)+1]", ""},
		{"", "l = append(l[:2], row{}); return l[:cap(l)]", ""},
		{"", "return l[2:]", ""},
		{"", "for i, r := range l { if r.ok { continue }; if i == k { break }; fmt.Println(r) }", ""},
		{"", "for i, r := range l { if i == k { continue }; fmt.Println(r) }", ""},
		{"", "for i, r := range l { i /= 2; if i == k { break }; fmt.Println(r) }", ""},
		{"", "for i := 0; i < 10; i++ { fmt.Println(l[i+9]) }", ""},
		{"", "all := l; l = l[:1]; p := &l; l = all; return *p", ""},
		{"", "xs = l[:2]; fmt.Println(xs[:9])", ""},
		{"xs = l", "return l[:1]", ""},
		{"l = xs", "return l[:1]", ""},
		{"rest := l[5:]", "fmt.Println(rest[:1]); return l[:1]", ""},
		{"e := &l[9]", "fmt.Println(*e); return l[:1]", ""},
		{"defer func() { fmt.Println(l) }()", "return l[:1]", ""},
		{"for range 2 {", "fmt.Println(l[0]) }", ""},
	}
	source, calls := strings.Replace(prelude, "func main() { keysOf(counts) }", "var limit = new(int)", 1), ""
	for i, c := range cases {
		// Each has a type of its own, since any slicing of one may extend it.
		text := fmt.Sprintf("type T row; var xs []T; func f%d(k int) []T { l := make([]T, 99); %s\nsort.Slice(l, func(i, j int) bool { return l[i].n < l[j].n }); %s; return nil }\n", i, c.before, c.after)
		source += strings.NewReplacer("T row", fmt.Sprintf("t%d row", i), "]T", fmt.Sprint("]t", i), "row{", fmt.Sprintf("t%d{", i), "xs", fmt.Sprint("xs", i)).Replace(text)
		calls += fmt.Sprintf("f%d(calls); ", i)
	}
	said, _ := rewrite(t, source+"func main() { "+calls+"}\n")
	for i, c := range cases {
		want := "by e.n$"
		if c.want != "" {
			want = "up to " + c.want + "$"
		}
		if !regexp.MustCompile(want).MatchString(said[2*i+1]) {
			t.Errorf("%s; sort; %s\n got %s\nwant %s", c.before, c.after, said[2*i+1], want)
		}
	}
}

// rewrite returns the notes on a program, by their lines after the prelude, and its new text.
func rewrite(t *testing.T, source string) (said map[int]string, text string) {
	p, err := script.Parse(map[string]string{"main.go": source})
	if err != nil {
		t.Fatal(err)
	}
	facts, err := analysis.Analyze(p, analysis.Options{})
	if err != nil {
		t.Fatal(err)
	}
	next, notes, err := Rewrite(p, facts)
	if err != nil {
		t.Fatal(err)
	}
	said = map[int]string{}
	for _, note := range notes {
		said[note.Pos.Line-strings.Count(prelude, "\n")-1] = note.Text
	}
	return said, string(next.Main.Files[0].Text)
}
