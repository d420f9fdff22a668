package stage

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A limit on the size of files makes a write fail at a known byte.
func TestJointFailsAtTheSameRow(t *testing.T) {
	signal.Ignore(syscall.SIGXFSZ)
	defer signal.Reset(syscall.SIGXFSZ)
	var unlimited syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &unlimited); err != nil {
		t.Fatal(err)
	}
	var lines [][]byte
	for _, size := range []int{3, 0, 5, joinedBytes - 4, 2, joinedBytes + 1, 1, 7} {
		lines = append(lines, []byte(strings.Repeat(fmt.Sprint(len(lines)), size)))
	}
	path := filepath.Join(t.TempDir(), "out")
	for _, limit := range []uint64{0, 2, 3, 4, 8, joinedBytes + 5, joinedBytes + 6, 2*joinedBytes + 8, 2*joinedBytes + 9, 1 << 20} {
		run := func(joins bool) (log string, firstSize int64) {
			file, err := os.Create(path)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: unlimited.Max}); err != nil {
				t.Fatal(err)
			}
			defer syscall.Setrlimit(syscall.RLIMIT_FSIZE, &unlimited)
			o := &Ordered[[]byte]{values: lines}
			for i := range lines {
				if line := *o.Next(); joins {
					log += fmt.Sprintln(o.Join(func(line *[]byte) []byte { return *line }, false).Write(file, line))
				} else {
					log += fmt.Sprintln(file.Write(line))
				}
				if info, _ := file.Stat(); i == 0 {
					firstSize = info.Size()
				}
			}
			text, _ := os.ReadFile(path)
			return log + string(text), firstSize
		}
		want, _ := run(false)
		if got, firstSize := run(true); got != want || uint64(firstSize) != min(limit, 8) {
			t.Errorf("limit %d: the first row wrote %d bytes; got\n%.400s\nwant\n%.400s", limit, firstSize, got, want)
		}
	}
}
