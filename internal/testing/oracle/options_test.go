package oracle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/plan/explain"
	"github.com/makeparallel/makeparallel/internal/script"
)

// With terms that do need rounding, the reference is the same program as it runs with no settings.
func TestReassociatedSumsDoNotDependOnTheSettings(t *testing.T) {
	s, err := Read(filepath.Join(*corpus, "kernels", "sums.go"))
	if err != nil {
		t.Fatal(err)
	}
	s.Source = strings.Replace(s.Source, "return math.Round(x)", "return x", 1)
	pair, err := Compile(s)
	if err != nil {
		t.Fatal(err)
	}
	pair.serial = pair.parallel
	b, err := BuildAll(t.TempDir(), Machine{Name: "host"}, []*Pair{pair})
	if err != nil {
		t.Fatal(err)
	}
	compare(t, &Inputs{Dir: t.TempDir()}, b, pair, 2)
}

func TestProfileDecidesWhichTasksStartFirst(t *testing.T) {
	s, err := Read(filepath.Join(*corpus, "scripts", "tasks.go"))
	if err != nil {
		t.Fatal(err)
	}
	program, err := script.Parse(map[string]string{"main.go": s.Source})
	if err != nil {
		t.Fatal(err)
	}
	stats := func(logistic, rehash string) string {
		return `{"version":1,"stages":[{"name":"task main.go:33:7","runs":2,"seconds":` + logistic +
			`},{"name":"task main.go:34:7","runs":1,"seconds":` + rehash + `}]}`
	}
	for profile, want := range map[string]string{
		`{"version":1}`:    "rehash is a task that starts at line 32; it is number 1 of 2",
		stats("6", "1"):    "logistic is a task that starts at line 32; it is number 1 of 2 by critical path; it took 3s",
		stats("6", "1e-6"): "logistic is a task that starts at line 32; it took 3s",
		"workers: 2":       "is not a profile",
	} {
		path := filepath.Join(t.TempDir(), "stats.json")
		if err := os.WriteFile(path, []byte(profile), 0o666); err != nil {
			t.Fatal(err)
		}
		var said string
		if read, err := explain.ReadProfile(path); err != nil {
			said = err.Error()
		} else if result, err := compile.Compile(program, compile.Options{Profile: read.Means()}); err != nil {
			said = err.Error()
		} else {
			said = result.Plan.Text()
		}
		if !strings.Contains(said, want) {
			t.Errorf("with the profile %s, want %q in:\n%s", profile, want, said)
		}
	}
}
