//go:build linux || darwin

package chunk

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/stage"
)

// These faults end the process or change its limits, so each runs in a child.
var faults = map[string]func(*testing.T){
	"spill": func(t *testing.T) { checkGroups(t, spilledGroups(), visits(50000, 401)) },
	"few descriptors": func(t *testing.T) {
		setLimit(t, syscall.RLIMIT_NOFILE, 64)
		checkGroups(t, spilledGroups(), visits(50000, 401))
	},
	"collector": func(t *testing.T) {
		t.Setenv("GOMEMLIMIT", "")
		t.Setenv("MAKEPARALLEL_MEMORY", "")
		stage.Configure(stage.Platform{Memory: 128 << 20})
		if limit := debug.SetMemoryLimit(-1); limit < 80<<20 || limit > 128<<20 {
			t.Errorf("a budget of 128 MiB gives the collector a limit of %d", limit)
		}
	},
	"full disk, split early": func(t *testing.T) {
		setLimit(t, syscall.RLIMIT_FSIZE, 20<<10)
		beginEarly()
		Split(NewGroups[int, visit, visitCodec](), feedList{}.AppendSlice(visits(50000, 401)), Last, byUser)
	},
	"full disk": func(t *testing.T) {
		setLimit(t, syscall.RLIMIT_FSIZE, 100<<10)
		spilledGroups()
	},
	"damaged group": func(t *testing.T) {
		g := spilledGroups()
		_, group := g.find(1)
		damage(&group.spilled)
		g.Get(1)
	},
	"damaged list": func(t *testing.T) {
		l := visitList{}.AppendSlice(visits(50000, 401))
		damage(&l.log.blocks[len(l.log.blocks)-1].spilled)
		l.Collect()
	},
	"oversized group": func(*testing.T) {
		g := NewGroups[string, int, Whole[int]]()
		g.Append("north", 1)
		_, group := g.find("north")
		group.closed = 1 << 28
		g.Get("north")
	},
	"bad file": func(*testing.T) {
		f := &files{parts: [][]visit{visits(9000, 5), visits(10, 5), visits(10, 5)}, bad: 2}
		SplitParts(NewGroups[int, visit, visitCodec](), Lazy[visit, visitCodec](f), byUser)
	},
	"changed file": func(*testing.T) {
		f, g := &files{parts: [][]visit{visits(9000, 5)}}, NewGroups[int, visit, visitCodec]()
		SplitParts(g, Lazy[visit, visitCodec](f), byUser)
		f.parts[0] = f.parts[0][1:]
		g.Get(0)
	},
	"panic in a group": func(*testing.T) {
		g := spilledGroups()
		work := func(user int) {
			if len(g.Get(user)) > 0 && user == 4 {
				panic("user 4 is odd")
			}
		}
		runLoop(List[int, Whole[int]]{}.AppendSlice(g.Keys()).Iter(), sometimes, work, func(rows *Items[int], _ *stage.Batch) { work(rows.Value()) })
	},
	"wait": func(t *testing.T) {
		g := spilledGroups()
		fmt.Println("spilled")
		_, _ = io.ReadAll(os.Stdin)
		checkGroups(t, g, visits(50000, 401))
	},
}

func spilledGroups() *visitGroups {
	g := NewGroups[int, visit, visitCodec]()
	Split(g, visitList{}.AppendSlice(visits(50000, 401)), Last, byUser)
	return g
}

func setLimit(t *testing.T, resource int, limit uint64) {
	if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit}); err != nil {
		t.Fatal(err)
	}
}

// damage makes a record's bytes differ from those that were summed.
func damage(r *record) { r.sum ^= 1 }

func TestChild(t *testing.T) {
	fault := faults[os.Getenv("CHUNK_TEST_FAULT")]
	if fault == nil {
		t.Skip("other tests run this one in a child process")
	}
	fault(t)
}

func child(fault, scratch string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^TestChild$")
	cmd.Env = append(os.Environ(), "CHUNK_TEST_FAULT="+fault, "MAKEPARALLEL_SCRATCH="+scratch,
		"MAKEPARALLEL_MEMORY=256KiB", "MAKEPARALLEL_WORKERS=16", "MAKEPARALLEL_CHUNK=64", "GOMEMLIMIT=1GiB", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func checkEmpty(t *testing.T, folder string) {
	t.Helper()
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("scratch folder holds %v (%v)", left, err)
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct{ fault, below, want string }{
		{fault: "few descriptors"},
		{fault: "collector"},
		{"full disk, split early", "", "cannot write to scratch folder FOLDER: file too large"},
		{"spill", "missing", "cannot create a file in scratch folder FOLDER: no such file or directory; set MAKEPARALLEL_SCRATCH"},
		{"full disk", "", "cannot write to scratch folder FOLDER: file too large; set MAKEPARALLEL_SCRATCH"},
		{"damaged group", "", "scratch folder FOLDER: the data is damaged"},
		{"damaged list", "", "scratch folder FOLDER: the data is damaged"},
		{"oversized group", "", `group "north" has 268435457 rows`},
		{"bad file", "", "bad data in file1"},
		{"changed file", "", "file0 changed"},
		{"panic in a group", "", "panic: user 4 is odd"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			folder := t.TempDir()
			scratch := filepath.Join(folder, c.below)
			out, err := child(c.fault, scratch).CombinedOutput()
			if want := strings.ReplaceAll(c.want, "FOLDER", scratch); (err == nil) != (want == "") || !strings.Contains(string(out), want) {
				t.Errorf("ended with %v, saying\n%s\nwant %q", err, out, want)
			}
			checkEmpty(t, folder)
		})
	}
}

// Three runs share a folder. Two are killed, and the third must not notice.
func TestScratchAfterSignals(t *testing.T) {
	folder := t.TempDir()
	var children []*exec.Cmd
	var inputs []io.Closer
	for range 3 {
		cmd := child("wait", folder)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		defer in.Close()
		if line, err := bufio.NewReader(out).ReadString('\n'); line != "spilled\n" {
			t.Fatalf("child said %q (%v)", line, err)
		}
		children, inputs = append(children, cmd), append(inputs, in)
	}
	checkEmpty(t, folder)
	for i, signal := range []os.Signal{os.Interrupt, os.Kill} {
		if err := children[i].Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		inputs[i].Close() // Under nohup, an interrupt is ignored.
		_ = children[i].Wait()
	}
	inputs[2].Close()
	if err := children[2].Wait(); err != nil {
		t.Errorf("the survivor ended with %v", err)
	}
	checkEmpty(t, folder)
}
