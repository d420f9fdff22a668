package oracle

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/plan"
)

var (
	word     = regexp.MustCompile(`\w+`)
	position = regexp.MustCompile(`([^\s(:]+):(\d+)(:\d+)?`)
	// codeWord matches the words that cannot be English: they select, are called or indexed, or have a capital or a digit inside.
	codeWord = regexp.MustCompile(`\w+[(\[]|\w+(\.\w+)+|\b[a-z]+[A-Z\d]\w*`)
	// evasion matches what is said when a name is missing, and the calls that are never to blame.
	evasion = regexp.MustCompile(`this statement|of \n|\ba value (is|and|,)|[:,] a value\b|of a variable|(because|order:|serial:|also:|part of|share what) (append|copy|fmt\.Errorf)\b`)
)

// ourWords are those that look like code and that a plan may use although the script does not.
var ourWords = []string{"e", "arm64", "v3", "float64", "go", "mod", "bytes", "Clone", "main", "1", "22"}

// checkWords returns each name in a plan that the script does not have, and each position that is not on one of its lines.
func checkWords(s *Script, pl *plan.Plan) (errs []error) {
	known, lines := map[string]bool{}, map[string]int{}
	for name, text := range s.Files() {
		for _, w := range word.FindAllString(text, -1) {
			known[w] = true
		}
		lines[path.Base(name)] = max(lines[path.Base(name)], strings.Count(text, "\n"))
	}
	// Columns have the description's names, and specialised functions their library's.
	own := plan.Plan{Variables: pl.Variables, Loops: pl.Loops, Notes: pl.Notes}
	for line := range strings.Lines(own.Text()) {
		complain := func(what string) { errs = append(errs, fmt.Errorf("%s, in: %s", what, strings.TrimSpace(line))) }
		for _, at := range position.FindAllStringSubmatch(line, -1) {
			if n, _ := strconv.Atoi(at[2]); strings.ContainsAny(at[1], ".<") && !strings.Contains(at[1], "[") && n > lines[at[1]] {
				complain(at[0] + " is not in the script")
			}
		}
		for _, code := range codeWord.FindAllString(position.ReplaceAllString(line, ""), -1) {
			for _, w := range word.FindAllString(code, -1) {
				if !known[w] && !slices.Contains(ourWords, w) {
					complain(w + " is not a name of the script's")
				}
			}
		}
		if said := evasion.FindString(line); said != "" {
			complain(strconv.Quote(said) + " tells the user nothing")
		}
	}
	return errs
}

var (
	pureRemedy  = regexp.MustCompile("add `-pure ([^`]+)`")
	cloneRemedy = regexp.MustCompile("write `(bytes.Clone\\(([^`]+)\\))` at main.go:(\\d+):(\\d+)")
)

// checkRemedies follows each remedy as it is worded, and fails unless its loop is then parallel, and does less in order.
func checkRemedies(t *testing.T, s *Script, pl *plan.Plan) {
	for _, l := range pl.Loops {
		if l.Remedy == "" {
			continue
		}
		var c Compiler
		if match := pureRemedy.FindStringSubmatch(l.Remedy); match != nil {
			c.Pure = strings.Split(match[1], ",")
		}
		mended, lines := *s, strings.Split(s.Source, "\n")
		for _, match := range cloneRemedy.FindAllStringSubmatch(l.Remedy, -1) {
			line, _ := strconv.Atoi(match[3])
			column, _ := strconv.Atoi(match[4])
			lines[line-1] = lines[line-1][:column-1] + strings.Replace(lines[line-1][column-1:], match[2], match[1], 1)
		}
		if mended.Source = strings.Join(lines, "\n"); mended.Source != s.Source && !strings.Contains(s.Source, `"bytes"`) {
			mended.Source = strings.Replace(mended.Source, "\npackage main", "\npackage main; import \"bytes\"", 1)
		}
		pair, err := c.Compile(&mended)
		if err != nil {
			t.Fatalf("%s: %s: %v", l.Pos, l.Remedy, err)
		}
		if !slices.ContainsFunc(pair.Plan.Loops, func(m *plan.Loop) bool { return m.Pos == l.Pos && m.Mode != plan.Serial && m.InOrder < l.InOrder }) {
			t.Errorf("%s: it does not help to %s:\n%s", l.Pos, l.Remedy, pair.Plan.Text())
		}
	}
}

// The scripts in testdata/reasons are only planned. Their wants hold what explain alone looks for.
func TestReasons(t *testing.T) {
	paths, err := Find(filepath.Join("testdata", "reasons"))
	if len(paths) == 0 {
		t.Fatal("there are no scripts: ", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := read(t, path)
			pl := planOf(t, s)
			for _, err := range append(checkWords(s, pl), s.CheckPlan(pl)) {
				if err != nil {
					t.Error(err)
				}
			}
			checkRemedies(t, s, pl)
			for _, l := range pl.Loops {
				wanted := func(w Want) bool {
					return w.Line == l.Pos.Line && slices.ContainsFunc(w.Patterns, func(p *regexp.Regexp) bool { return strings.Contains(p.String(), "to change that") })
				}
				if l.Remedy != "" && !slices.ContainsFunc(s.Wants, wanted) {
					t.Errorf("%s: the user should not be told to %s", l.Pos, l.Remedy)
				}
			}
		})
	}
}

func TestForeignWordsAreSeen(t *testing.T) {
	s := &Script{Source: "package main\n\nvar stations, counts []int\n"}
	for _, reason := range []string{
		"stationsList is carried", "bigmap.Of(counts).Get(e)", "counts2[0] is read", "counts (<generated>:1:2)",
		"counts (main.go:4:1)", "counts (scan.go:1:1)", "append changes what outlives the row",
	} {
		if checkWords(s, &plan.Plan{Loops: []*plan.Loop{{Mode: plan.Serial, Reason: reason}}}) == nil {
			t.Errorf("%q is taken for the user's words", reason)
		}
	}
}
