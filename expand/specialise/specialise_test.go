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
import ("fmt"; "os"; "regexp"; "sort"; "strconv"; "time")
var _, _, _, _, _ = fmt.Print, os.Args, regexp.Match, sort.Ints, strconv.Itoa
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
		{"format in a variable", "", `f := "%d"; for i := range os.Args { _ = fmt.Sprintf(f, i) }`, "fmt.Sprintf"},
		{"format from the input", "", `for i, f := range os.Args { _ = fmt.Sprintf(f, i) }`, ""},
		{"format that a parameter may give", "func show(f string) { if f == `` { f = `%d` }; _ = fmt.Sprintf(f, 1) }\n", `for _, f := range os.Args { show(f) }`, ""},
		{"operand with a method", "", `for range os.Args { _ = fmt.Sprint(now.Month()) }`, ""},
		{"operands spread", "", `for _, s := range os.Args { _ = fmt.Sprint([]any{s}...) }`, ""},
		{"scan through a pointer", "var p *int\n", `for _, s := range os.Args { fmt.Sscan(s, p) }`, ""},
		{"hidden name", "func append() {}\n", `for i := range os.Args { _ = fmt.Sprint(i, i) }`, ""},
		{"whole file", "", `b, _ := os.ReadFile("f"); strconv.Atoi(string(b))`, "string"},
		{"whole file that is not copied", "", `b, _ := os.ReadFile("f"); println(string(b) == "")`, ""},
		{"whole file beside a call", "func wipe(b []byte) int { clear(b); return 10 }\n", `b, _ := os.ReadFile("f"); strconv.ParseInt(string(b), wipe(b), 64)`, ""},
		{"shortest float", "", `for range os.Args { strconv.FormatFloat(1, 'f', -1, 64) }`, ""},
		{"pattern that is only matched with", "", `for _, s := range os.Args { regexp.MustCompile(s).MatchString(s) }`, "regexp.Regexp.MatchString regexp.MustCompile"},
		{"pattern that is changed", "", `for _, s := range os.Args { regexp.MustCompile(s).Longest() }`, ""},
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
