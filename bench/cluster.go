package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// benchCluster compares two ranks with two local workers, and shows what rank 0 is left with as ranks are added.
func benchCluster(dir string, chosen []job) error {
	description := filepath.Join(dir, "mpi.yaml")
	if err := os.WriteFile(description, []byte("engine: mpi\nmpi: openmpi\nworkers: 1\n"), 0o666); err != nil {
		return err
	}
	fmt.Printf("Each rank has one worker. Times are medians of %d.\n\n", *rounds)
	fmt.Print("| job | 2 local workers | 2 ranks | ranks | bytes sent per row | rank 0's share of processor time |\n|---|---|---|---|---|---|\n")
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
	var counts, traffic, shares []string
	for _, ranks := range []int{2, 4, 8} {
		const wrapper = `MAKEPARALLEL_STATS="$0/stats" "$@" && times >"$0/times$OMPI_COMM_WORLD_RANK"`
		if _, err := mpirun(ranks, "sh", "-c", wrapper, dir).run(); err != nil {
			return err
		}
		sent, share, err := costs(dir, ranks)
		if err != nil {
			return err
		}
		counts, traffic = append(counts, strconv.Itoa(ranks)), append(traffic, fmt.Sprintf("%.0f", sent/float64(j.rows)))
		shares = append(shares, fmt.Sprintf("%.0f%%", 100*share))
	}
	fmt.Printf("| %s | %.2f s | %.2f s (%.2fx) | %s | %s | %s |\n", j.name, local.median(), two.median(), two.median()/local.median(),
		strings.Join(counts, ", "), strings.Join(traffic, ", "), strings.Join(shares, ", "))
	return nil
}

var shellTime = regexp.MustCompile(`\d+m[\d.]+s`)

// costs returns the bytes that all ranks sent in the last run, and rank 0's part of their processor time.
func costs(dir string, ranks int) (sent, share float64, err error) {
	var report struct{ Ranks []struct{ Sent float64 } }
	text, err := os.ReadFile(filepath.Join(dir, "stats"))
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	if err != nil {
		return 0, 0, err
	}
	var own, all time.Duration
	for rank := range ranks {
		if text, err = os.ReadFile(filepath.Join(dir, fmt.Sprint("times", rank))); err != nil {
			return 0, 0, err
		}
		for _, word := range shellTime.FindAllString(string(text), -1) {
			took, _ := time.ParseDuration(word) // The pattern admits only what it reads.
			all += took
		}
		if sent += report.Ranks[rank].Sent; rank == 0 {
			own = all
		}
	}
	return sent, float64(own) / float64(all), nil
}
