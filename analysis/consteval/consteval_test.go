package consteval_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/consteval"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/normalise"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

const prelude = `package main

import ("bufio"; "fmt"; "os"; "slices"; "strconv"; "strings")

var _, _, _ = fmt.Sprint, slices.Index[[]int], strconv.Itoa

type config struct { cols []int; name string }

var table = map[string]int{"a": 4, "b": 7}

func names() []string {
	names := []string{"time", "station"}
	for lane := 1; lane <= 8; lane++ {
		for _, measure := range []string{"flow", "occupancy", "speed"} {
			names = append(names, measure+strconv.Itoa(lane))
		}
	}
	return names
}

func sum(cols []int) (n int) {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		cells := strings.Split(in.Text(), ",")
		n += len(cells[cols[0]]) + len(cells[cols[1]+1])
	}
	return n
}

func main() {
`

func TestColumns(t *testing.T) {
	for _, c := range []struct{ name, main, want string }{
		{"literal", `sum([]int{2, 3})`, "2 4"},
		{"names", `var c []int
			for _, name := range []string{"flow2", "occupancy2"} { c = append(c, slices.Index(names(), name)) }
			for range os.Args { if _, err := os.Open(""); err != nil { return }; sum(c) }`, "5 7"},
		{"map", `table["c"] = 1; sum([]int{table["b"], table["c"] + table["none"]})`, "7 2"},
		{"library", `h := strings.Split("a,b1,b2", ","); sum([]int{slices.Index(h, fmt.Sprintf("b%d", 2)), len(h)})`, "2 4"},
		{"closure", `n := 0; next := func() int { n += 2; return n }; a := next(); sum([]int{a, next()})`, "2 5"},
		{"other field", `c := &config{cols: []int{1, 2}}; if len(os.Args) > 1 { c.name = "x" }; sum(c.cols)`, "1 3"},
		{"input", `sum([]int{len(os.Args), 1})`, "? 2"},
		{"two contexts", `sum([]int{1, 2}); sum([]int{1, 3})`, "1 ?"},
		{"unknown branch", `a := 1; if len(os.Args) > 1 { a = 2 }; sum([]int{a, 1})`, "? 2"},
		{"unknown store", `c := []int{1, 2}; c[len(os.Args)] = 0; sum(c)`, "? ?"},
		{"unknown break", `a := 0; for range 5 { if len(os.Args) > 1 { break }; a++ }; sum([]int{a, 0})`, "? 1"},
		{"unknown return", `c := []int{1, 2}; func() { if len(os.Args) > 1 { return }; c[0] = 3 }(); sum(c)`, "? ?"},
		{"later turn", `a := 0; for range os.Args { sum([]int{a, 0}); a++ }`, "? 1"},
		{"library write", `c := []int{2, 1}; slices.Sort(c); sum(c)`, "? ?"},
		{"deferred", `c := []int{1, 2}; defer sum(c); sum(c); c[0] = 5`, "? ?"},
		{"deferred write", `c := []int{1, 2}; func() { defer func() { c[0] = 5 }(); c[0] = 1 }(); sum(c)`, "? ?"},
		{"spare capacity", `var a []int; a = append(a, 1); b := append(a, 2); _ = append(a, 3); sum(b)`, "1 ?"},
		{"wrap", `var b uint8 = 200; b += 100; sum([]int{int(b), 0})`, "? 1"},
		{"endless", `a := 0; for a >= 0 { a = a%7 + 1; if a == 9 { break } }; sum([]int{a, 0})`, "? 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			facts, err := analysis.Analyze(scripttest.Load(t, prelude+c.main+"\n}"), analysis.Options{})
			if err != nil {
				t.Fatal(err)
			}
			p := normalise.Loops(facts, false, nil, nil)
			loop := p.Loops[slices.IndexFunc(p.Loops, func(l *iteration.Loop) bool { return l.Func.Name == "sum" })]
			if loop.Iteration == nil {
				t.Fatal(loop.Refusal.Reason)
			}
			var indices []ir.Value
			for s := range ir.All(loop.Iteration.Body) {
				if s.Op == ir.Load && s.Place.Kind == ir.Elem && ir.IsString(s.Place.Typ) {
					indices = append(indices, s.Place.Index)
				}
			}
			var got []string
			for _, n := range consteval.New(facts).Ints(loop.Iteration.Constants(), indices) {
				got = append(got, map[bool]string{true: strconv.Itoa(n.Value), false: "?"}[n.Known])
			}
			if got := strings.Join(got, " "); got != c.want {
				t.Errorf("columns are %s, want %s", got, c.want)
			}
		})
	}
}
