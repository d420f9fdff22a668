//go:build linux

package mpilaunch_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/internal/driver"
	"github.com/makeparallel/makeparallel/internal/inputs"
	"github.com/makeparallel/makeparallel/platform"
	"github.com/makeparallel/makeparallel/platform/mpilaunch"
)

var (
	kind     = flag.String("mpi", "", "the library to test with: openmpi or mpich")
	launcher = flag.String("launcher", "", "a command that starts three ranks, in place of the library's mpirun")
	needed   = flag.Bool("need-mpi", false, "fail, rather than skip, without MPI")
	large    = flag.Bool("large", false, "also send a value of over 2 GiB, which takes 12 GiB of memory")
)

const examples = "../../examples/"

// A pair is a script built serially and for a cluster.
type pair struct {
	library          *mpilaunch.Library
	serial, parallel string
}

func build(t *testing.T, script, data, more string) *pair {
	t.Helper()
	return buildBoth(t, driver.Request{Script: []string{script}, Data: data}, true, more)
}

// buildBoth builds a job for a cluster, with more lines in its platform description, and for one process.
func buildBoth(t *testing.T, job driver.Request, serial bool, more string) *pair {
	t.Helper()
	library, err := mpilaunch.Find(*kind)
	if err != nil && *needed {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("the cluster engine is not tested: ", err)
	}
	dir := t.TempDir()
	p, description := &pair{library, filepath.Join(dir, "serial"), filepath.Join(dir, "parallel")}, filepath.Join(dir, "mpi.yaml")
	if *kind != "" {
		more += "\nmpi: " + *kind
	}
	must(t, os.WriteFile(description, []byte("engine: mpi\n"+more), 0o666))
	local, spread := job, job
	local.Serial, spread.Platform = serial, description
	for exe, request := range map[string]driver.Request{p.serial: local, p.parallel: spread} {
		job, err := driver.Load(request)
		must(t, err)
		must(t, job.Build(exe))
	}
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func input(t *testing.T, kind string, rows int) string {
	path := filepath.Join(t.TempDir(), kind)
	must(t, inputs.Write(kind, rows, path))
	return path
}

// launcher returns the shell command that starts so many ranks.
func (p *pair) launcher(t *testing.T, ranks int) string {
	if *launcher != "" {
		return *launcher
	}
	settings, err := p.library.Settings(&platform.Description{Ranks: ranks})
	must(t, err)
	return strings.TrimPrefix(settings[0], "MAKEPARALLEL_LAUNCHER=")
}

// command runs a program that starts itself on three ranks. The limit only turns a hang into a failure.
func (p *pair) command(t *testing.T, env []string, exe string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, exe, args...)
	cmd.Env = append(append(cmd.Environ(), "MAKEPARALLEL_CHUNK=4096", "MAKEPARALLEL_LAUNCHER="+p.launcher(t, 3)), env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// byHand is command for a user who starts the launcher.
func (p *pair) byHand(t *testing.T, exe string, args ...string) *exec.Cmd {
	shell := []string{"-c", "exec " + p.launcher(t, 3) + ` "$@"`, "sh", exe}
	return p.command(t, []string{"MAKEPARALLEL_LAUNCHER="}, "/bin/sh", append(shell, args...)...)
}

type outcome struct {
	stdout, stderr string
	status         int
}

func run(cmd *exec.Cmd) outcome {
	var stdout, stderr strings.Builder
	if cmd.Stderr = &stderr; cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	_ = cmd.Run() // The status tells.
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// A report is the statistics of a run.
type report struct {
	Ranks []struct {
		Stages        []figures
		Sent, Workers int
	}
}

type figures struct {
	Name                              string
	Runs, Rows, Bytes, Sent, Received int
	Kept                              string `json:"on_rank_0"`
}

// abroad returns the figures of the stages whose names have a prefix, summed over the ranks but 0.
func (r report) abroad(prefix string) (sum figures) {
	for rank := range r.Ranks {
		for _, s := range r.Ranks[rank].Stages {
			if strings.HasPrefix(s.Name, prefix) && rank > 0 {
				sum.Rows, sum.Sent, sum.Received = sum.Rows+s.Rows, sum.Sent+s.Sent, sum.Received+s.Received
				sum.Bytes += s.Bytes
			} else if strings.HasPrefix(s.Name, prefix) {
				sum.Kept += s.Kept
			}
		}
	}
	return sum
}

// same holds the ranks against the serial script. A launcher may add to standard error.
func (p *pair) same(t *testing.T, env []string, args ...string) report {
	t.Helper()
	stats := filepath.Join(t.TempDir(), "stats.json")
	serial := exec.Command(p.serial, args...)
	serial.Env = append(serial.Environ(), env...)
	want, got := run(serial), run(p.command(t, append(env, "MAKEPARALLEL_STATS="+stats), p.parallel, args...))
	first, _, _ := strings.Cut(want.stderr, "\n")
	if got.stdout != want.stdout || got.status != want.status || !strings.Contains(got.stderr, first) {
		t.Fatalf("%v %v: the ranks gave %d bytes, status %d and %q; the script %d bytes, status %d and %q",
			env, args, len(got.stdout), got.status, got.stderr, len(want.stdout), want.status, want.stderr)
	}
	var r report
	text, err := os.ReadFile(stats)
	must(t, err)
	must(t, json.Unmarshal(text, &r))
	return r
}

func shared(t *testing.T, r report, prefixes ...string) {
	t.Helper()
	for _, prefix := range prefixes {
		if f := r.abroad(prefix); f.Rows == 0 || f.Kept != "" {
			t.Errorf("the other ranks did %d rows of %s: %s", f.Rows, prefix, f.Kept)
		}
	}
}

// lineOf returns the name of the first stage after some text in a script.
func lineOf(t *testing.T, script, after string) string {
	text, err := os.ReadFile(script)
	must(t, err)
	at := bytes.Index(text, []byte(after))
	at += bytes.Index(text[at:], []byte("\tfor "))
	return fmt.Sprintf("%s:%d", filepath.Base(script), 1+bytes.Count(text[:at], []byte("\n")))
}

func TestExamples(t *testing.T) {
	t.Run("pems", func(t *testing.T) {
		p := build(t, examples+"pems/pems.go", examples+"pems/desc.yaml", "")
		r := p.same(t, []string{"PEMS_DIR=" + examples + "pems/data"})
		shared(t, r, "source pems", lineOf(t, examples+"pems/pems.go", "func main"), lineOf(t, examples+"pems/pems.go", "var results"))
		scratch := t.TempDir()
		p.same(t, []string{"PEMS_DIR=" + input(t, "pems-gz", 200000), "MAKEPARALLEL_MEMORY=1MiB", "MAKEPARALLEL_SCRATCH=" + scratch})
	})
	t.Run("split_by", func(t *testing.T) {
		p := build(t, examples+"pems/pems.go", examples+"pems/by-station.yaml", "assignment: static")
		shared(t, p.same(t, []string{"PEMS_DIR=" + input(t, "pems-station", 20000)}), "source pems", "pems.go")
		p.same(t, []string{"PEMS_DIR=" + input(t, "pems", 4000)}) // These break the promise.
	})
	t.Run("join", func(t *testing.T) {
		p := build(t, examples+"join/join.go", examples+"join/desc.yaml", "")
		t.Chdir(examples + "join")
		shared(t, p.same(t, nil), "source orders")
	})
}

func TestDescribedFileInStretches(t *testing.T) {
	const scripts = "../../testdata/corpus/scripts/"
	p, dir := build(t, scripts+"described.go", scripts+"described.yaml", ""), input(t, "pems", 40000)
	shared(t, p.same(t, []string{"INPUT=" + dir}), "source")
	paths, _ := filepath.Glob(dir + "/*")
	text, err := os.ReadFile(paths[2])
	must(t, err)
	text[len(text)*3/4] = '\n' // The message must have this line's number.
	must(t, os.WriteFile(paths[2], text, 0o666))
	p.same(t, []string{"INPUT=" + dir})
}

func TestTimesAndPointersTravel(t *testing.T) {
	const script = "testdata/visits.go"
	var text strings.Builder
	text.WriteString("user,at,left,page,spent,unused\n")
	for i := range 12000 {
		at := time.Date(2024, 3, 9, 0, 7*i, 0, 0, time.UTC).Format("2006-01-02T15:04:05") + []string{"Z", "+05:30", "-08:00"}[i%3]
		fmt.Fprintf(&text, "%d,%s,%s,%s,%s,x\n", i*i%17, at, []string{"", at}[i%2], []string{"", "/a", "/b"}[i%5%3], []string{"", "2.5", "7"}[i%7%3])
	}
	path := filepath.Join(t.TempDir(), "visits.csv")
	must(t, os.WriteFile(path, []byte(text.String()), 0o666))
	p := build(t, script, "testdata/visits.yaml", "")
	shared(t, p.same(t, []string{"INPUT=" + path}), "source visits", lineOf(t, script, "byUser :="), lineOf(t, script, "slices.Sorted"))
	p.same(t, []string{"INPUT=" + path, "MAKEPARALLEL_MEMORY=300KiB", "MAKEPARALLEL_TEST_DECLINE=7:0.01"})
}

func TestOwnReader(t *testing.T) {
	p := build(t, "testdata/reader.go", "testdata/reader.yaml", "")
	shared(t, p.same(t, []string{"INPUT=" + input(t, "pems", 2000)}), "source rows")
}

func TestCopiesCannotBeTold(t *testing.T) {
	const script = "testdata/mixed.go"
	path := input(t, "weather", 30000)
	text, err := os.ReadFile(path)
	must(t, err)
	for _, at := range []int{len(text) / 3, len(text) / 2} {
		copy(text[at:], "\nodd\n")
	}
	must(t, os.WriteFile(path, bytes.ReplaceAll(text, []byte("\n;"), []byte("\n")), 0o666))
	for _, assignment := range []string{"dynamic", "static"} {
		p := build(t, script, "", "assignment: "+assignment)
		r := p.same(t, []string{"MAKEPARALLEL_CHUNK=2000"}, path)
		shared(t, r, lineOf(t, script, "func grouped"), lineOf(t, script, "func listed"), lineOf(t, script, "func keyed"), lineOf(t, script, "tails, heads"))
		p.same(t, []string{"MAKEPARALLEL_TEST_DECLINE=7:0.003", "MAKEPARALLEL_WORKERS=3", "MAKEPARALLEL_MEMORY=2MiB"}, path)
		p.same(t, []string{"MAKEPARALLEL_CHUNK="}, path)
	}
}

func TestRowsStayOnTheirRanks(t *testing.T) {
	const script, rounds, rows, rowBytes = "testdata/rounds.go", 6, 3000, 16 * 8
	p := build(t, script, "", "")
	r := p.same(t, []string{"MAKEPARALLEL_CHUNK=400"})
	clustering := lineOf(t, script, "inertia := 0.0")
	shared(t, r, clustering, lineOf(t, script, "func farthest"), lineOf(t, script, "func drifting"), lineOf(t, script, "func norms"),
		lineOf(t, script, "sums := []vector"), lineOf(t, script, "r.Peek(1000)"))
	if got := r.abroad(clustering); got.Rows < rounds*rows/2 || got.Received > rows*rowBytes {
		t.Errorf("the other ranks did %d rows, and were sent %d bytes with them", got.Rows, got.Received)
	}
	// Each point that has its centre on another rank is sent there in every round.
	if sent := r.Ranks[1].Sent; sent < rounds*rows*rowBytes/9 {
		t.Errorf("rank 1 sent %d bytes, so the centres were not shared out", sent)
	}
	p.same(t, []string{"MAKEPARALLEL_CHUNK=400", "MAKEPARALLEL_TEST_DECLINE=7:0.002", "MAKEPARALLEL_WORKERS=2"})
	p.same(t, []string{"MAKEPARALLEL_CHUNK=1000", "MAKEPARALLEL_MEMORY=200KiB"})
	p.same(t, []string{"MAKEPARALLEL_CHUNK="})
}

func TestRankZeroOnlyManagesMany(t *testing.T) {
	if *launcher != "" {
		t.Skip("the launcher starts three ranks")
	}
	const script = "testdata/lookup.go"
	p := build(t, script, "", "workers: 1")
	seven, path := "MAKEPARALLEL_LAUNCHER="+p.launcher(t, 7), input(t, "weather", 60000)
	p.same(t, []string{seven, "MAKEPARALLEL_TEST_DECLINE=7:0.0005"}, path) // Some partials do not count.
	r := p.same(t, []string{seven}, path)
	looking := lineOf(t, script, "os.Open")
	shared(t, r, looking)
	// Six ranks have the table, and a tree gives each of the first three two copies to send.
	const tableBytes = 8 << 20
	for rank, copies := range []int{2, 2, 2, 0, 0, 0, 0} {
		if sent := r.Ranks[rank].Sent; sent/tableBytes != copies {
			t.Errorf("rank %d sent %d bytes, want %d copies of the table", rank, sent, copies)
		}
	}
	if rows := r.abroad(looking).Rows; rows < 57000 {
		t.Errorf("the other ranks did only %d rows", rows)
	}
}

// A reassociated sum is exact, so the tree must give what one process does.
func TestReassociatedSumsMergeUpTheTree(t *testing.T) {
	const script = "testdata/floats.go"
	p := buildBoth(t, driver.Request{Script: []string{script}, Reassociate: true}, false, "")
	env := []string{"MAKEPARALLEL_LAUNCHER=" + p.launcher(t, 5)}
	if f := p.same(t, env, input(t, "weather", 50000)).abroad("floats.go"); f.Rows == 0 {
		t.Errorf("the other ranks' figures are %+v", f)
	}
}

func TestEnds(t *testing.T) {
	p, path := build(t, "testdata/ends", "", ""), input(t, "weather", 20000)
	t.Run("every way out", func(t *testing.T) {
		shared(t, p.same(t, nil, path, "return", ":", "-n", "it's $HOME"), "main.go", "scale.go")
		for _, way := range []string{"exit0", "exit7", "fatal", "panic"} {
			p.same(t, nil, path, way)
		}
		if got := run(p.command(t, nil, p.parallel, path, "flag")); got.status != 0 {
			t.Errorf("an exit inside a library gave status %d: %s", got.status, got.stderr)
		}
	})
	t.Run("by hand", func(t *testing.T) {
		want, got := run(exec.Command(p.serial, path, "exit7")), run(p.byHand(t, p.parallel, path, "exit7"))
		// MPICH's launcher adds lines of its own to standard output.
		if got.status != want.status || !strings.HasPrefix(got.stdout, want.stdout) {
			t.Errorf("got %d bytes of %d, and status %d: %s", len(got.stdout), len(want.stdout), got.status, got.stderr)
		}
	})
	t.Run("wrong launcher", func(t *testing.T) {
		cmd := exec.Command(p.parallel, path, "return")
		cmd.Env = append(cmd.Environ(), map[bool]string{true: "OMPI_COMM_WORLD_SIZE=3", false: "PMI_SIZE=3"}[p.library.MPICH])
		if got := run(cmd); got.status == 0 || got.stdout != "" || !strings.Contains(got.stderr, "wrong launcher") {
			t.Errorf("got %+v", got)
		}
	})
	for victim := range 5 {
		t.Run(fmt.Sprint("killed process ", victim), func(t *testing.T) {
			cmd := p.command(t, nil, p.parallel, path, "wait")
			stdout, err := cmd.StdoutPipe()
			must(t, err)
			must(t, cmd.Start())
			lines := bufio.NewScanner(stdout)
			for lines.Scan() && lines.Text() != "waiting" {
			}
			ids := running(p.parallel)
			if len(ids) != 5 {
				t.Fatalf("found processes %v, want the front, three ranks and the script", ids)
			}
			must(t, syscall.Kill(ids[victim], syscall.SIGKILL))
			for lines.Scan() {
			}
			if cmd.Wait() == nil {
				t.Error("the job succeeded")
			}
			for limit := time.Now().Add(time.Minute); running(p.parallel) != nil; time.Sleep(20 * time.Millisecond) {
				if time.Now().After(limit) {
					t.Fatalf("processes %v are left", running(p.parallel))
				}
			}
		})
	}
}

// running lists the processes of an executable that this test has built.
func running(exe string) (ids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == exe {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			ids = append(ids, id)
		}
	}
	return ids
}

func TestLargeValue(t *testing.T) {
	if !*large {
		t.Skip("give -large to run this")
	}
	p := build(t, "testdata/large.go", "", "memory: 10GiB")
	if f := p.same(t, []string{"MAKEPARALLEL_LAUNCHER=" + p.launcher(t, 2)}).abroad("large.go:11"); f.Rows == 0 || int64(f.Received) < 1<<31 {
		t.Errorf("the other rank's figures are %+v", f)
	}
}
