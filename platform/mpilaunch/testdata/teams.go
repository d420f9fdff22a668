// Teams prints where the tasks of nested jobs ran, and what came of those that cannot travel.
package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/job"
)

// here returns the rank of this process. A script that no rank has started is rank 0.
func here() string {
	environment, _ := os.ReadFile("/proc/self/environ")
	if m := regexp.MustCompile(`\x00(?:PMIX|PMI)_RANK=(\d+)`).FindSubmatch(environment); m != nil {
		return string(m[1])
	}
	return "0"
}

func leaf(int, job.Team) string { return here() }

func manage(n int, team job.Team) []string {
	var places []string
	j := job.Among(team.ByRank(), make([]int, n), nil, leaf)
	j.Handle = func(_ job.Task[int], rank string) { places = append(places, here()+">"+rank) }
	j.Run()
	return places
}

var (
	errOdd = errors.New("odd")
	factor = 3
)

func check(n int, _ job.Team) error {
	if n == 4 {
		return fmt.Errorf("four on %s", here())
	} else if n%2 == 1 {
		return errOdd
	}
	return nil
}

func scale(n int, _ job.Team) int { return n * factor }

func divide(n int, _ job.Team) int { return 1 / n }

func results[T, R any](j job.Job[T, R], n int) []R {
	all := make([]R, n)
	j.Handle = func(task job.Task[T], r R) { all[task.Index] = r }
	j.Run()
	return all
}

func main() {
	ranks := job.All().ByRank()
	places := slices.Concat(results(job.Among(job.All().Split(2), []int{5, 5, 5}, nil, manage), 3)...)
	slices.Sort(places)
	fmt.Println(slices.Compact(places))
	last := ranks[len(ranks)-1:]
	fmt.Println(results(job.Among(last, []int{0, 0}, nil, leaf), 2))
	errs := results(job.Among(last, []int{1, 2, 4}, nil, check), 3)
	fmt.Println(errs, errs[0] == errOdd)
	factor++
	fmt.Println(results(job.Among(ranks, []int{1, 2, 3, 4}, nil, scale), 4))
	fmt.Println(results(job.Among(last, []int{1}, nil, func(n int, t job.Team) string { return leaf(n, t) }), 1))
	defer func() { fmt.Println(recover().(*job.Panic).Value) }()
	job.Among(last, []int{0}, nil, divide).Run()
}
