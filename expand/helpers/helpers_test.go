package helpers_test

import (
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

// The corpus runs the copies. These cases show which are made.
func TestCopies(t *testing.T) {
	const prelude = `package main
import ("bufio"; "os"; "strings")
var counts, sums = map[string]int{}, map[string]float64{}
var in = bufio.NewScanner(os.Stdin)
func line() string { return strings.ToLower(in.Text()) }
`
	const (
		each = "func each(visit func(string)) { for in.Scan() { visit(line()) } }\n"
		rows = "func rows(yield func(string) bool) { for in.Scan() { if !yield(line()) { return } } }\n"
	)
	for _, c := range []struct {
		name, helpers, main string
		copies              int
	}{
		{"literal", each, `m := map[string]int{}; each(func(s string) { m[s]++ })`, 1},
		{"local helper", "", `each := func(visit func(string)) { for in.Scan() { visit(line()) } }
			m := map[string]int{}; each(func(s string) { m[s]++ })`, 1},
		{"iterator", rows, `for s := range rows { if s == "" { break }; counts[s]++ }`, 1},
		{"method iterator", "type t struct{}\nfunc (t) all(yield func(int, string) bool) { for in.Scan() { yield(0, line()) } }\n",
			`for _, s := range (t{}).all { counts[s]++ }`, 1},
		{"no gain", "func each(visit func(int)) { for i := range 3 { visit(i) } }\n", `n := 0; each(func(i int) { n += i })`, 0},
		{"already parallel", each, `each(func(s string) { counts[s]++ })`, 0},
		{"deferred", each, `m := map[string]int{}; defer each(func(s string) { m[s]++ })`, 0},
		{"hidden name", each, `m, line := map[string]int{}, 1; each(func(s string) { m[s] += line })`, 0},
		{"yields after false", "func rows(yield func(string) bool) { for in.Scan() { if !yield(line()) { break } }; yield(``) }\n",
			`for s := range rows { if s == "" { break }; counts[s]++ }`, 0},
		{"keeps yield", "var kept func(string) bool\nfunc rows(yield func(string) bool) { kept = yield; for in.Scan() { yield(line()) } }\n",
			`for s := range rows { counts[s]++ }; kept("")`, 0},
		{"recovers", "func rows(yield func(string) bool) { defer func() { recover() }(); for in.Scan() { yield(line()) } }\n",
			`for s := range rows { counts[s[:3]]++ }`, 0},
		{"captured product", each, `k := float64(len(os.Args)) * 0.1; each(func(s string) { sums[s] += k })`, 0},
		{"rounded product", each, `k := float64(float64(len(os.Args)) * 0.1); each(func(s string) { sums[s] += k })`, 1},
		{"product in a range", rows, `k := float64(len(os.Args)) * 0.1; for s := range rows { sums[s] += k }`, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := compile.Compile(scripttest.Load(t, prelude+c.helpers+"func main() {\n"+c.main+"\n}"), compile.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if plan := result.Plan.Text(); strings.Count(plan, "is copied here") != c.copies || strings.Contains(plan, "internal error") {
				t.Errorf("want %d copies, but the plan is:\n%s", c.copies, plan)
			}
		})
	}
}
