package stats

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	looking = "goroutine 9 [running]:\nmain.caller()\n\t/job/sampler.go:1 +0x1\n\n"
	sorting = "goroutine 1 [runnable]:\nsort.Strings({0x1})\n\t/go/sort.go:9 +0x1\nmain.rank(...)\n\t/my job/rank.go:7\nmain.main()\n\t/my job/main.go:30 +0x2f\n\n"
	waiting = "goroutine 1 [chan receive, 2 minutes]:\nmain.main()\n\t/job/main.go:31 +0x2f\n\n"
	reading = "goroutine 5 [syscall]:\nos.Read()\n\t/go/file.go:3 +0x1\ncreated by main.main in goroutine 1\n\t/job/main.go:12 +0x1\n\n"
)

func TestStacksAreRead(t *testing.T) {
	for _, c := range []struct {
		text  string
		want  []string
		alive bool
	}{
		{sorting, []string{"rank.go:7\nmain.go:30"}, true},
		{waiting + sorting, []string{"rank.go:7\nmain.go:30"}, true},
		{waiting + reading, []string{"main.go:31"}, true},
		{waiting, []string{"main.go:31"}, false},
		{sorting[:30], nil, true},
	} {
		got, alive := working(strings.TrimSuffix(looking+c.text, "\n"), func(name string) bool { return strings.HasPrefix(name, "main.") })
		if !slices.Equal(got, c.want) || alive != c.alive {
			t.Errorf("got %q and %t, want %q and %t, from:\n%s", got, alive, c.want, c.alive, c.text)
		}
	}
}

func TestNoTimeIsListedTwice(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stats.json")
	f, err := Create(path, 2)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	f.put([]string{"a.go:1\nmain.go:5", "main.go:6"}, 2*time.Second)
	f.Add("main.go:4", Totals{Ordered: 5 * time.Second, Sampled: f.Sampled()}, false)
	f.Add("inner", Totals{Ordered: time.Second}, true)
	if err := f.Save(); err != nil {
		t.Fatal(err)
	}
	var got struct {
		OneThread json.RawMessage `json:"one_thread"`
	}
	data, _ := os.ReadFile(path)
	const want = `[{"lines":["a.go:1","main.go:5"],"seconds":1},{"lines":["main.go:6"],"seconds":1},{"stage":"main.go:4","seconds":3}]`
	if err := json.Unmarshal(data, &got); err != nil || strings.ReplaceAll(string(got.OneThread), "\n", "") != want {
		t.Errorf("%v in\n%s", err, data)
	}
}
