package naming_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
	"github.com/makeparallel/makeparallel/schedule"
)

// Code generation asserts every name, so a name that this package misses shows as an internal error.
func TestHiddenNamesAreFoundBeforeWriting(t *testing.T) {
	const prelude = `package main
import ("fmt"; "os"; "strconv")
var _, _ = fmt.Print, strconv.Itoa
`
	const (
		sum    = "n := 0; for _, s := range os.Args { v, _ := strconv.Atoi(s); n += v }; fmt.Println(n)"
		gather = "var all []row; for _, s := range os.Args { all = append(all, row{strconv.Quote(s)}) }; fmt.Println(all)"
		row    = "type row struct{ s string }; "
	)
	for _, c := range []struct{ name, top, main, want string }{
		{"nothing hidden", "", sum, ""},
		{"a builtin that no stage needs", "func min(a, b int) int { return a }\nfunc new() {}", sum, ""},
		{"len at the loop", "", "len := 1; _ = len; " + sum, "this len hides"},
		{"nil at the loop", "", "nil := 1; _ = nil; " + sum, "this nil hides"},
		{"a type at the top level", "var bool = 1", sum, "this bool hides"},
		{"a function that an inlined helper calls", "func mix(a, b int) int { return a*3 + b }\nfunc step(x *int, v int) { *x = mix(*x, v) }",
			"x, mix := 0, 2; for _, s := range os.Args { v, _ := strconv.Atoi(s); step(&x, v) }; fmt.Println(x, mix)", "this mix hides"},
		{"a local type", "", row + gather, ""},
		{"a local type in a local type", "", "type text = string; type row struct{ s text }; " + gather, ""},
		{"a local type like a function", "func row() {}", row + gather, "type row cannot be moved"},
		{"a local type like an import", "", "{ type fmt struct{ n int }; var all []fmt; " +
			"for _, s := range os.Args { v, _ := strconv.Atoi(s); all = append(all, fmt{v}) }; println(len(all)) }", "type fmt cannot be moved"},
		{"two local types alike", "func other() {\n" + row + gather + "\n}", "other(); " + row + gather, "type row cannot be moved"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := scripttest.Load(t, prelude+c.top+"\nfunc main() {\n"+c.main+"\n}")
			result, err := compile.Compile(p, compile.Options{Thresholds: schedule.NoThresholds})
			if err != nil {
				t.Fatal(err)
			}
			text := result.Plan.Text()
			refused := regexp.MustCompile("hides another|cannot be moved").MatchString(text)
			if strings.Contains(text, "internal error") || !strings.Contains(text, c.want) || refused != (c.want != "") {
				t.Errorf("want %q, got:\n%s", c.want, text)
			}
		})
	}
}
