package oracle

import (
	"flag"
	"go/format"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/plan"
)

var update = flag.Bool("update", false, "write the modes that TestPlans finds into the corpus's wants")

func planOf(t *testing.T, s *Script) *plan.Plan {
	pair, err := Compiler{Advise: true}.Compile(s)
	if err != nil {
		t.Fatal(err)
	}
	return pair.Plan
}

func updateWants(t *testing.T, where string, s *Script, pl *plan.Plan) {
	for name, source := range s.Files() {
		if path.Ext(name) != ".go" {
			continue
		}
		file := where
		if filepath.Ext(where) != ".go" {
			file = filepath.Join(where, name)
		}
		text, err := format.Source([]byte(withModes(pl, path.Base(name), source)))
		if err == nil {
			err = os.WriteFile(file, text, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestPlans(t *testing.T) {
	for name, path := range corpusPaths(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := read(t, path)
			pl := planOf(t, s)
			if *update {
				updateWants(t, path, s, pl)
				s = read(t, path)
			}
			if err := s.CheckPlan(pl); err != nil {
				t.Error(err)
			}
			for _, err := range checkWords(s, pl) {
				t.Error(err)
			}
			checkRemedies(t, s, pl)
		})
	}
}

func TestWrongPlansAreSeen(t *testing.T) {
	source := read(t, filepath.Join(*corpus, "scripts", "weather.go")).Source
	const loop, want = "for lines.Scan() {", " // want keyed"
	for _, c := range []struct{ name, old, new, said string }{
		{"forced serial", loop, "//makeparallel:serial\n" + loop, "the loop is [serial], want [keyed]"},
		{"an ordered piece", "s.n++", "s.n++; println(name)", "want [keyed]"},
		{"another reason", want, want + ` "split by value"`, "does not match"},
		{"no mode", want, ` // want "parallel"`, "has no // want keyed"},
		{"no want", wantMark, "// ", "asserts nothing"},
	} {
		path := filepath.Join(t.TempDir(), "weather.go")
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(source, c.old, c.new)), 0o666); err != nil {
			t.Fatal(err)
		}
		s := read(t, path)
		if err := s.CheckPlan(planOf(t, s)); err == nil || !strings.Contains(err.Error(), c.said) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.said)
		}
	}
}
