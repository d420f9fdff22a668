package stats

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFileIsWholeAfterEverySave(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stats.json")
	f, err := Create(path, 2)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	const name = "a\"\\\n\x01é.go:3"
	for n := range 50 {
		var got struct {
			Ordered float64 `json:"ordered_seconds"`
			Stages  []struct {
				Name string
				Rows int
			}
			Ranks []struct{ Timeline []struct{ Stage string } }
		}
		data, _ := os.ReadFile(path)
		if err := json.Unmarshal(data, &got); err != nil {
			t.Fatalf("%v in\n%s", err, data)
		}
		if len(got.Ranks[0].Timeline) != n/2 || got.Ordered != float64(n)/8 ||
			n > 0 && (got.Stages[0].Name != name || got.Stages[0].Rows != 10*n) {
			t.Fatalf("after %d saves the file is\n%s", n, data)
		}
		f.Add(name, Totals{Rows: 10, Ordered: time.Second / 8}, false)
		f.Add("inner", Totals{Ordered: time.Second}, true)
		if n%2 == 1 {
			f.Record(name, Span{Kind: "prepare", End: time.Second})
		}
		if err := f.Save(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestProgressLine(t *testing.T) {
	var out strings.Builder
	line := NewLine(&out)
	line.Erase()
	if line.Due(time.Second) || !line.Due(4*time.Second) || out.Len() > 0 {
		t.Errorf("the line is due at the wrong time, or wrote %q", out.String())
	}
	line.Draw(Progress{Stage: "main\n.go:34", Done: 2e9, Left: 45e9, Elapsed: 4 * time.Second})
	if want := `main\n.go:34  2.0 GB  500.0 MB/s  1m30s left`; !strings.Contains(out.String(), want) || line.Due(4*time.Second) {
		t.Errorf("drew %q, want %q once", out.String(), want)
	}
	out.Reset()
	line.Erase()
	line.Erase()
	if out.String() != "\x1b[K" {
		t.Errorf("erased with %q", out.String())
	}
}
