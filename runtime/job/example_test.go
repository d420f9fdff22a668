package job_test

import (
	"fmt"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/job"
)

func ExampleApply() {
	fmt.Println(job.Apply([]string{"prepare", "then", "commit"}, strings.ToUpper))
	// Output: [PREPARE THEN COMMIT]
}

// The largest texts start first, and a wrapper reports progress.
func ExampleOver() {
	texts := []string{"a b c", "d e", "f g h i"}
	j := job.Over(texts,
		func(text string) int64 { return int64(len(text)) },
		func(text string) int { return len(strings.Fields(text)) })
	words := 0
	j.Handle = func(_ job.Task[string], n int) { words += n }
	j.WithProgress(func(done int) { fmt.Println(done, "of", len(texts)) }).Run()
	fmt.Println(words, "words")
	// Output:
	// 1 of 3
	// 2 of 3
	// 3 of 3
	// 9 words
}
