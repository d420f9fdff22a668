package stage

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestMain doubles as a script that ends abruptly, on a declined row.
func TestMain(m *testing.M) {
	if os.Getenv("STAGE_TEST_SCRIPT") == "" {
		os.Exit(m.Run())
	}
	Configure(Platform{Workers: 3})
	records := randomRecords(rand.New(rand.NewPCG(1, 1)), 1000, 0)
	records[100].kind, records[600].kind = declined, declined
	s := newScript(&tape{records: records}, true, -1).start(Loop{Name: `a "b".go:7`})
	s.loop(func() {
		if s.tape.at == 600 {
			os.Exit(3)
		}
	})
}

func runScript(t *testing.T, env ...string) (output string, status int) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(append(os.Environ(), "STAGE_TEST_SCRIPT=1", "MAKEPARALLEL_WORKERS=", "MAKEPARALLEL_TEST_DECLINE="), env...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func TestStatisticsSurviveExit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stats.json")
	if out, status := runScript(t, "MAKEPARALLEL_CHUNK=50", "MAKEPARALLEL_STATS="+path); out != "" || status != 3 {
		t.Fatalf("status %d, output %q", status, out)
	}
	type stage struct {
		Name                  string
		Rows, Declined, Bytes int
	}
	var got struct {
		Version int
		Ordered float64 `json:"ordered_seconds"`
		Stages  []stage
		Ranks   []struct {
			Workers  int
			Timeline []struct{ Start, End float64 }
		}
	}
	data, _ := os.ReadFile(path)
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatalf("%v in\n%s", err, data)
	}
	if got.Version != 1 || got.Ordered <= 0 || len(got.Stages) != 1 || got.Stages[0] != (stage{`a "b".go:7`, 599, 2, 599}) ||
		len(got.Ranks) != 1 || got.Ranks[0].Workers != 3 || len(got.Ranks[0].Timeline) < 12 {
		t.Errorf("statistics are\n%s", data)
	}
}

func TestBadSettingsStopTheProgram(t *testing.T) {
	for _, setting := range []string{"MAKEPARALLEL_WORKERS=many", "MAKEPARALLEL_STATS=" + t.TempDir()} {
		name, _, _ := strings.Cut(setting, "=")
		if out, status := runScript(t, setting); status != 2 || !strings.HasPrefix(out, "makeparallel: "+name) {
			t.Errorf("%s: status %d, output %q", setting, status, out)
		}
	}
}
