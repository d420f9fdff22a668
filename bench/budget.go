package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// growth is how many times as many rows the larger input has.
const growth = 10

// benchBudget shows what happens to the peak, and to the time for a row, when the input grows and the budget does not.
func benchBudget(dir string, chosen []job) error {
	fmt.Printf("The budget is %s. Times are medians of %d.\n\n", *budget, *rounds)
	fmt.Print("| job | program | rows | time | nanoseconds a row | peak |\n|---|---|---|---|---|---|\n")
	for _, j := range chosen {
		if err := j.underBudget(dir); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	return nil
}

func (j job) underBudget(dir string) error {
	built, err := j.prepare(dir)
	if err != nil {
		return err
	}
	exe, small := built[1].args[0], built[1].args[1]
	large := filepath.Join(dir, j.name)
	if strings.HasPrefix(j.kind, "pems") {
		err = repeat(small, large)
	} else {
		large, err = input(dir, j.kind, growth*j.rows)
	}
	if err != nil {
		return err
	}
	for i, input := range []string{small, large} {
		// The serial script would need too much memory, so the reference is the same program with no budget.
		want, err := (&contestant{args: []string{exe, input}}).run()
		if err != nil {
			return err
		}
		contestants := []*contestant{{name: "generated", args: []string{exe, input}}}
		if j.runsOn("duckdb") {
			contestants = append(contestants, j.by("duckdb", input))
		}
		for _, c := range contestants {
			c.args, c.limited = append([]string{"env", "MAKEPARALLEL_MEMORY=" + *budget}, c.args...), c.peer
		}
		if err := race(contestants, &want); err != nil {
			return err
		}
		rows := j.rows * []int{1, growth}[i]
		for _, c := range contestants {
			if fmt.Printf("| %s | %s | %d | ", j.name, c.name, rows); c.failure != "" {
				fmt.Println("fails | | |")
				log.Printf("%s on %d rows: %s", c.name, rows, c.failure)
			} else {
				fmt.Printf("%.2f s | %.0f | %d MiB |\n", c.median(), c.median()*1e9/float64(rows), c.peak>>20)
			}
		}
	}
	return nil
}

// repeat fills a folder with links to the files of another, each several times over.
func repeat(from, to string) error {
	files, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o777); err != nil {
		return err
	}
	for n := range growth {
		for _, f := range files {
			if err := os.Symlink(filepath.Join(from, f.Name()), filepath.Join(to, fmt.Sprint(n, "_", f.Name()))); err != nil {
				return err
			}
		}
	}
	return nil
}
