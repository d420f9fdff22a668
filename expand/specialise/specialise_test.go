package specialise_test

import (
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

// The corpus runs the replacements. These cases show which are made.
func TestWhatIsSpecialised(t *testing.T) {
	const prelude = `package main
import ("os"; "sort"; "time")
var _, _ = sort.Ints, os.Args
var now time.Time
`
	const stamp = "func stamp() string { return now.Format(time.Kitchen) }\n"
	for _, c := range []struct{ name, helpers, main, want string }{
		{"once", stamp, `stamp(); now.Format("06")`, ""},
		{"in a loop", "", `for _, s := range os.Args { time.Parse("06", s) }`, "time.Parse"},
		{"in a loop made with goto", "", `again: if _, err := time.Parse("06", os.Args[0]); err != nil { goto again }`, "time.Parse"},
		{"in a helper", stamp, `for range os.Args { stamp() }`, "time.Time.Format"},
		{"in a variable's function", `var stamp = func() { now.Format("06") }` + "\n", `for range os.Args { stamp() }`, "time.Time.Format"},
		{"in a callback", "", `sort.Slice(os.Args, func(i, j int) bool { return now.Format("06") < os.Args[j] })`, "time.Time.Format"},
		{"nested", "", `for range os.Args { now.AddDate(len(now.Format("06")), 0, 0).Format(now.Format("01")) }`, "time.Time.Format time.Time.Format time.Time.Format"},
		{"on the way out", "", `for _, s := range os.Args { if s == "" { panic(now.Format("06")) } }`, ""},
		{"on a helper's way out", `func check(s string) { if s == "" { panic(now.Format("06")) } }` + "\n", `for _, s := range os.Args { check(s) }`, ""},
		{"marked serial", "", "//makeparallel:serial\nfor range os.Args { now.Format(`06`) }", ""},
		{"deferred", "", `for range os.Args { defer now.Format("06") }`, ""},
		{"operands from one call", "func two() (a, b string) { return }\n", `for range os.Args { time.Parse(two()) }`, ""},
		{"layout left to the library", "", `for range os.Args { now.Format(time.RFC3339) }`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := compile.Compile(scripttest.Load(t, prelude+c.helpers+"func main() {\n"+c.main+"\n}"), compile.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, s := range result.Plan.Specialised {
				got = append(got, s.Func)
			}
			if text := result.Plan.Text(); strings.Join(got, " ") != c.want || strings.Contains(text, "internal error") {
				t.Errorf("want %q, got:\n%s", c.want, text)
			}
		})
	}
}
