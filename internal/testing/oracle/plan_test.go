package oracle

import (
	"flag"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/plan"
)

var update = flag.Bool("update", false, "write the modes that TestPlans finds into the corpus's wants")

func planOf(t *testing.T, s *Script) *plan.Plan {
	pair, err := Compile(s)
	if err != nil {
		t.Fatal(err)
	}
	return pair.Plan
}

func TestPlans(t *testing.T) {
	for _, path := range corpusPaths(t) {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".go"), func(t *testing.T) {
			t.Parallel()
			s := read(t, path)
			pl := planOf(t, s)
			if *update {
				text, err := format.Source([]byte(withModes(pl, "main.go", s.Source)))
				if err == nil {
					err = os.WriteFile(path, text, 0o666)
				}
				if err != nil {
					t.Fatal(err)
				}
				s = read(t, path)
			}
			if err := s.CheckPlan(pl); err != nil {
				t.Error(err)
			}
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
