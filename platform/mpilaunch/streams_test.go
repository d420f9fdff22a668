//go:build linux

package mpilaunch_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestStreams(t *testing.T) {
	p, dir := build(t, "testdata/streams.go", "", ""), t.TempDir()
	const want = "200000 20000100000"
	var numbers strings.Builder
	for i := range 200000 {
		fmt.Fprintln(&numbers, i+1)
	}
	path, trailed := filepath.Join(dir, "numbers"), filepath.Join(dir, "trailed")
	must(t, os.WriteFile(path, []byte(numbers.String()), 0o666))
	must(t, os.WriteFile(trailed, []byte(numbers.String()+"-1\n"+strings.Repeat("none\n", 50000)), 0o666))
	open := func(path string, flags int) *os.File {
		f, err := os.OpenFile(path, flags, 0o666)
		must(t, err)
		t.Cleanup(func() { f.Close() })
		return f
	}
	gives := func(t *testing.T, cmd *exec.Cmd, want string) {
		t.Helper()
		if got := run(cmd); got.status != 0 || got.stdout != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
	fails := func(t *testing.T, cmd *exec.Cmd, reason string) {
		t.Helper()
		if got := run(cmd); got.status == 0 || strings.Contains(got.stdout, "200") || !strings.Contains(got.stderr, reason) {
			t.Errorf("got %+v, want a failure with %q", got, reason)
		}
	}

	// Ranks in another Slurm job than the front's cannot reach it, as if on another host.
	far := "MAKEPARALLEL_LAUNCHER=env -u SUFFIX " + p.launcher(t, 3) + " env SLURM_JOB_ID=1"
	for name, env := range map[string][]string{"near": {"SUFFIX=!"}, "far": {"SUFFIX=!", far}} {
		t.Run(name, func(t *testing.T) {
			if name == "far" && *launcher != "" {
				t.Skip("the launcher says where rank 0 is")
			}
			cmd := p.command(t, env, p.parallel)
			cmd.Stdin = strings.NewReader(numbers.String())
			gives(t, cmd, want+"!")

			cmd = p.command(t, env, p.parallel, path)
			cmd.Stdout = open("/dev/full", os.O_WRONLY)
			fails(t, cmd, "no space left")
		})
	}
	t.Run("input by hand", func(t *testing.T) {
		cmd := p.byHand(t, p.parallel)
		cmd.Stdin = strings.NewReader("100\n100\n")
		fails(t, cmd, "MAKEPARALLEL_LAUNCHER")

		sums := filepath.Join(dir, "redirected")
		for _, shell := range []string{`"$0" "$1" >>"$2"`, `{ cat "$1" || :; } 2>&- | "$0" >>"$2"`} {
			cmd = p.byHand(t, "sh", "-c", shell, p.parallel, path, sums)
			cmd.Stdin = strings.NewReader("never read\n")
			gives(t, cmd, "")
		}
		if got, _ := os.ReadFile(sums); string(got) != want+want {
			t.Errorf("the file holds %q", got)
		}
	})
	t.Run("output by hand", func(t *testing.T) {
		if *launcher != "" {
			cmd := p.byHand(t, p.parallel, path)
			cmd.Stdout = open("/dev/full", os.O_WRONLY)
			if got := run(cmd); got.status == 0 || !strings.Contains(got.stderr, fmt.Sprint("given ", len(want), " bytes")) {
				t.Errorf("a launcher that cannot be watched gave %+v", got)
			}
			return
		}
		cmd := p.byHand(t, p.parallel, path)
		cmd.Stdout = open("/dev/full", os.O_WRONLY)
		fails(t, cmd, "")

		cmd = p.byHand(t, p.parallel, path)
		cmd.Stdout = open(trailed, os.O_RDONLY) // a regular file that takes no bytes
		fails(t, cmd, "")

		cmd = p.byHand(t, p.parallel, path)
		cmd.Stdout = open(filepath.Join(dir, "sums"), os.O_WRONLY|os.O_CREATE)
		gives(t, cmd, "")
		if got, _ := os.ReadFile(filepath.Join(dir, "sums")); string(got) != want {
			t.Errorf("the file holds %q", got)
		}
	})
	t.Run("a fault in prepare", func(t *testing.T) {
		var env []string
		if info, _ := exec.Command(ompiInfo(), "--parsable").Output(); !p.library.MPICH && *launcher == "" && strings.Contains(string(info), "mca:pml:ucx") {
			env = []string{"OMPI_MCA_pml=ucx", "OMPI_MCA_pml_ucx_tls=any", "OMPI_MCA_pml_ucx_devices=any", "UCX_TLS=posix,sysv,self"}
		}
		shared(t, p.same(t, env, trailed), "streams.go")
	})
}

// The ranks' shell drops the variables, as Open MPI does on the way to another host.
func TestSettingsReachEveryRank(t *testing.T) {
	p, path := build(t, "testdata/mixed.go", "", "scratch: ${SPILL}"), input(t, "weather", 30000)
	const dropping = ` sh -c '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || unset SPILL MAKEPARALLEL_WORKERS MAKEPARALLEL_MEMORY; TMPDIR=/none exec "$@"' sh`
	env := []string{"MAKEPARALLEL_WORKERS=5", "MAKEPARALLEL_MEMORY=1MiB", "SPILL=" + t.TempDir(), "MAKEPARALLEL_LAUNCHER=" + p.launcher(t, 3) + dropping}
	r := p.same(t, env, path)
	for rank := range 3 {
		if got := r.Ranks[rank].Workers; got != 5 {
			t.Errorf("rank %d has %d workers", rank, got)
		}
	}
}

func ompiInfo() string {
	if wrapper := os.Getenv("MPICC"); wrapper != "" {
		return filepath.Join(filepath.Dir(wrapper), "ompi_info")
	}
	return "ompi_info"
}
