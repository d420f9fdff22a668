// Tasks in statements of every shape, among names that the generated code would like to use.
package main

import (
	"fmt"
	"math/big"
	"os"
	"sort"
)

type stats struct{ sum, most int }

type shape interface{ size(n int) int }

func (s *stats) size(n int) int { return mix(s.sum, n) }

func mix(x, n int, more ...int) int {
	for range n {
		x = x*31 + len(more)
	}
	return x & 0xffff
}

func both(x, n int) (int, stats) { return mix(x, n), stats{mix(x+1, n), x} } // want "mix is a task"

func sorted(n int) []int {
	xs := make([]int, 0, n)
	for i := range n {
		xs = append(xs, i*7919%n)
	}
	sort.Slice(xs, func(i, j int) bool { return xs[i] > xs[j] })
	return xs[:3]
}

func power(n int) *big.Int {
	x := big.NewInt(1)
	for range n {
		x.Add(x, x)
	}
	return x
}

func pair(n int) (x int, s stats) {
	x = mix(1, n)
	if x < 0 {
		return
	}
	return both(2, n) // want "both is a task"
}

func main() {
	n := 500 * len(os.Args)
	poll, task, tasks, stage := 1, 2, 3, 4
	s := &stats{sum: 3}
	var i shape = s

	fmt.Println(mix(poll, n), s.size(n), i.size(n)) // want "s.size is a task"
	var a, b = both(task, n)                        // want "both is a task"
	if c := mix(tasks, n, 1, 2); c > 5 {            // want "mix is a task"
		fmt.Println(a, b, c)
	}
	switch mix(stage, n) % 2 { // want "mix is a task"
	case 0:
		fmt.Println(both(5, n))
		fmt.Println(both(6, n)) // want "both is a task"
	default:
		fmt.Println(pair(n))
		fmt.Println(pair(n + 1)) // want "pair is a task"
	}
	for _, x := range sorted(n) { // want reduce "sorted is a task"
		fmt.Println(x)
	}
	fmt.Println(power(n).BitLen()) // want "power.n..BitLen is a task"

	var t struct{ sum float64 }
	rounds := 0
search: // want "the loop is a task"
	for x := 1; ; x = x*3%1009 + 1 {
		for range 3 {
			if t.sum += float64(x); t.sum > float64(n*100) {
				break search
			}
		}
		rounds++
	}
	fmt.Println(t, rounds)

	for round := range 6 { // want serial "tasks"
		x := mix(rounds, n)
		if round%2 == 0 {
			s.sum++
			continue
		}
		fmt.Println(x, mix(round, n)) // want "mix is a task"
		rounds = x
	}
}

//oracle:input none
