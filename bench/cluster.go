package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/peak"
)

// benchCluster compares two ranks with two local workers, and shows what rank 0 is left with as ranks are added.
func benchCluster(dir string, chosen []job) error {
	description := filepath.Join(dir, "mpi.yaml")
	if err := os.WriteFile(description, []byte("engine: mpi\nmpi: openmpi\nworkers: 1\n"), 0o666); err != nil {
		return err
	}
	fmt.Printf("Each rank has one worker. Times are medians of %d. The last three columns are for %s ranks.\n\n", *rounds, *sizes)
	fmt.Print("| job | 2 local workers | 2 ranks | bytes sent for each row | rank 0's share of the processor time | its peak over the others' greatest |\n|---|---|---|---|---|---|\n")
	for _, j := range chosen {
		if err := j.onCluster(dir, description); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	return nil
}

func (j job) onCluster(dir, description string) error {
	built, err := j.prepare(dir)
	if err != nil {
		return err
	}
	exe, input := filepath.Join(dir, "ranks.exe"), built[1].args[1]
	build := []string{filepath.Join(dir, "makeparallel"), "build", filepath.Join(corpus, j.script), "-platform", description, "-o", exe}
	if j.data != "" {
		build = append(build, "-data", filepath.Join(corpus, j.data))
	}
	if err := command(build...); err != nil {
		return err
	}
	mpirun := func(ranks int, words ...string) *contestant {
		line := fmt.Sprintf("mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader -n %d", ranks)
		return &contestant{name: fmt.Sprint(ranks, " ranks"), args: append(append(strings.Fields(line), words...), exe, input)}
	}
	local := &contestant{name: "local", args: append([]string{"env", "MAKEPARALLEL_WORKERS=2"}, built[1].args...)}
	two := mpirun(2)
	if err := race([]*contestant{local, two}, nil); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	want, err := local.run()
	if err != nil {
		return err
	}
	var traffic, shares, peaks []string
	for word := range strings.SplitSeq(*sizes, ",") {
		ranks, err := strconv.Atoi(word)
		if err != nil || ranks < 2 {
			return fmt.Errorf("-ranks: %q is not a number of two or more", word)
		}
		if got, err := mpirun(ranks, self, "-rank", dir).run(); err != nil {
			return err
		} else if got.digests != want.digests {
			return fmt.Errorf("the output of %d ranks is not the local program's", ranks)
		}
		sent, share, memory, err := costs(dir, ranks)
		if err != nil {
			return err
		}
		traffic = append(traffic, fmt.Sprintf("%.0f", sent/float64(j.rows)))
		shares, peaks = append(shares, fmt.Sprintf("%.0f%%", 100*share)), append(peaks, fmt.Sprintf("%.1f", memory))
	}
	fmt.Printf("| %s | %.2f s | %.2f s (%.2fx) | %s | %s | %s |\n", j.name, local.median(), two.median(), two.median()/local.median(),
		strings.Join(traffic, ", "), strings.Join(shares, ", "), strings.Join(peaks, ", "))
	return nil
}

// A usage is what a rank has taken. That of rank 0 includes the script's process, and has the larger of their two peaks.
type usage struct{ Seconds, Peak float64 }

// runRank runs a command as one rank, and leaves its usage, and the job's statistics, in a folder.
func runRank(dir string, args []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "MAKEPARALLEL_STATS="+filepath.Join(dir, "stats")), os.Stdout, os.Stderr
	peak.Forget()
	if err := cmd.Run(); err != nil {
		return err
	}
	text, err := json.Marshal(usage{(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), float64(peak.Of(cmd.ProcessState))})
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "usage"+os.Getenv("OMPI_COMM_WORLD_RANK")), text, 0o666))
}

// costs returns the bytes that all ranks sent in the last run, rank 0's part of their processor time, and its peak over the greatest of the rest.
func costs(dir string, ranks int) (sent, share, memory float64, err error) {
	read := func(name string, into any) {
		text, failure := os.ReadFile(filepath.Join(dir, name))
		err = errors.Join(err, failure, json.Unmarshal(text, into))
	}
	var report struct{ Ranks []struct{ Sent float64 } }
	read("stats", &report)
	for _, r := range report.Ranks {
		sent += r.Sent
	}
	var own, others usage
	read("usage0", &own)
	for rank := 1; rank < ranks; rank++ {
		var u usage
		read(fmt.Sprint("usage", rank), &u)
		others = usage{others.Seconds + u.Seconds, max(others.Peak, u.Peak)}
	}
	return sent, own.Seconds / (own.Seconds + others.Seconds), own.Peak / others.Peak, err
}
