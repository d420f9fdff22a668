// Teams counts the lines of Go in some folders, by hand, with a job inside a job.
// Each half of the workers takes a folder at a time, and shares out its files.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/makeparallel/makeparallel/runtime/job"
)

type count struct {
	files, lines int
	problem      string
}

// countFile is a task of the inner job.
func countFile(path string, _ job.Team) count {
	text, err := os.ReadFile(path)
	if err != nil {
		return count{problem: err.Error()}
	}
	return count{files: 1, lines: bytes.Count(text, []byte("\n"))}
}

// countFolder is a task of the outer job, and manages an inner one on its own team.
func countFolder(folder string, team job.Team) count {
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		return count{problem: err.Error()}
	}
	var total count
	files := job.Among(team.Each(), paths, nil, countFile)
	files.Handle = func(_ job.Task[string], c count) {
		total = count{total.files + c.files, total.lines + c.lines, max(total.problem, c.problem)}
	}
	files.Run()
	return total
}

func main() {
	names := os.Args[1:]
	counts := make([]count, len(names))
	folders := job.Among(job.All().Split(2), names, nil, countFolder)
	folders.Handle = func(task job.Task[string], c count) { counts[task.Index] = c }
	folders.Run()
	for i, c := range counts {
		if c.problem != "" {
			log.Fatal(c.problem)
		}
		fmt.Printf("%s: %d lines in %d files\n", names[i], c.lines, c.files)
	}
}
