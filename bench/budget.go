package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// growth is how many times as many rows the larger input has.
const growth = 10

// benchBudget shows what happens to the peak, and to the time for a row, when the input grows and the budget does not.
func benchBudget(dir string, chosen []job) error {
	fmt.Printf("The budget is %s. Times are medians of %d.\n\n", *budget, *rounds)
	fmt.Print("| job | rows | time | nanoseconds a row | peak |\n|---|---|---|---|---|\n")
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
	if err := repeat(small, large); err != nil {
		return err
	}
	// The serial script would need too much memory, so the reference is the same program with no budget.
	var sizes []*contestant
	for _, input := range []string{small, large} {
		want, err := (&contestant{args: []string{exe, input}}).run()
		if err != nil {
			return err
		}
		sizes = append(sizes, &contestant{name: input, args: []string{"env", "MAKEPARALLEL_MEMORY=" + *budget, exe, input}, want: want})
	}
	if err := race(sizes); err != nil {
		return err
	}
	for i, rows := range []int{j.rows, growth * j.rows} {
		c := sizes[i]
		fmt.Printf("| %s | %d | %.2f s | %.0f | %d MiB |\n", j.name, rows, c.median(), c.median()*1e9/float64(rows), c.peak>>20)
	}
	return nil
}

// repeat fills a folder with links to the files of another, each several times over.
func repeat(from, to string) error {
	files, err := os.ReadDir(from)
	if err != nil {
		return fmt.Errorf("-budget needs a job that reads a folder, such as pems: %w", err)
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
