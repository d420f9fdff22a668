package explain

import (
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

const source = `package main

var rows []string

func main() {
	seen := map[string]int{}
	for _, row := range rows {
		seen[row+"</div><script>"]++
	}
	for range seen {
		println()
	}
}
`

func at(line, column int) token.Position {
	return token.Position{Filename: "main.go", Line: line, Column: column}
}

// sample sets every field of a plan.
func sample(t *testing.T) *Explanation {
	return New(scripttest.Load(t, source), &plan.Plan{
		Sources:   []plan.Source{{Name: "rows", Pos: at(3, 5), Format: "csv", Converted: []string{"a"}, Columns: 2, SplitBy: []string{"a"}}},
		Variables: []plan.Variable{{Name: "seen", Pos: at(6, 2), Chunked: true, Key: "row", Shuffle: true, Detail: "detail"}},
		Loops: []*plan.Loop{{
			Pos: at(7, 2), End: at(9, 3), Func: "main", Mode: plan.Keyed, Source: "elements of rows",
			Columns:  []plan.Column{{Index: -1, Expr: "col"}},
			Pieces:   []plan.Piece{{Mode: plan.Keyed, State: []string{"seen"}, Key: `row+"</div><script>"`, Reason: "why", Cause: at(8, 3)}},
			Declines: []token.Position{at(8, 3)}, Guards: []string{"if seen is nil"}, Notes: []string{"remark"},
		}, {
			Pos: at(10, 2), End: at(12, 3), Func: "main", Mode: plan.Serial, Reason: "it only prints", Cause: at(11, 3), Remedy: "do more",
			Also: []plan.Obstacle{{Reason: "it is short", Cause: at(10, 12)}},
		}},
		Notes: []plan.Note{{Pos: token.Position{Filename: "parser.y", Line: 99}, Text: "elsewhere"}},
	})
}

func TestListing(t *testing.T) {
	var out strings.Builder
	if err := sample(t).Listing(&out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`> main.go:3: rows .*\n   3   var rows`,
		`>     main.go:7: .*keyed.*\n(     >       .*\n)+   7 \|     for _, row`,
		`\n   9 \|     }\n     >     main.go:10: .*it only prints \(main.go:11:3\)\n.*also: it is short \(main.go:10:12\)\n.*do more\n  10       for range`,
		`parser.y:99: elsewhere\n.*1 of 2: main.go:7 \(keyed\)`,
	} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("no match for %#q in:\n%s", want, &out)
		}
	}
}

func TestJSONIsStableAndDocumented(t *testing.T) {
	var out strings.Builder
	if err := sample(t).JSON(&out); err != nil {
		t.Fatal(err)
	}
	frozen, err := os.ReadFile("testdata/plan.json")
	if err != nil || out.String() != string(frozen) {
		t.Errorf("the format changed (%v):\n%s", err, &out)
	}
	manual, err := os.ReadFile("../../../docs/explain.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range regexp.MustCompile(`"(\w+)":`).FindAllStringSubmatch(out.String(), -1) {
		if !strings.Contains(string(manual), "`"+key[1]+"`") {
			t.Errorf("docs/explain.md lacks %s", key[1])
		}
	}
}

func TestPage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stats.json")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, bad := range []string{"", "[]", "{}", `{"version":2}`} {
		write(bad)
		if _, err := ReadProfile(path); err == nil {
			t.Errorf("%q is taken for a profile", bad)
		}
	}
	write(`{"version":1,"seconds":2,"ranks":[{"timeline":[
		{"worker":1,"stage":"<script>","kind":"prepare","start":0.5,"end":1},
		{"worker":0,"stage":"<script>","kind":"commit","start":1,"end":2},
		{"worker":1,"stage":"<script>","kind":"prepare","start":0,"end":0.5}]}]}`)
	profile, err := ReadProfile(path)
	if err != nil {
		t.Fatal(err)
	}
	generated := output.Files{"main.go": []byte("package main\n\nfunc main() {\n\tahead()\n//line main.go:6\n\tseen := map[string]int{}\n}\n")}
	var out strings.Builder
	if err := sample(t).Page(&out, "<script>", generated, profile); err != nil {
		t.Fatal(err)
	}
	page := out.String()
	if strings.Count(page, "<script>") != 1 || strings.Contains(page, "http") || !IsPage([]byte(page)) {
		t.Error("the page is not self-contained, or the user's text became markup")
	}
	for _, want := range []string{
		`<rect class="prepare" x="0.000" width="50.000"`,
		`<rect class="commit" x="50.000" width="50.000"`,
		`<div class="line new" data-n="4">` + "\tahead()",
		`<div class="line" data-n="6" data-at="main.go:6">` + "\tseen :=",
		`<b>shuffle</b>by row`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
