// Calls and loops as tasks, with the cheap statements that feed them and the tasks that they wait for.
package main

import (
	"fmt"
	"os"
	"strings"
)

type walker struct{ step uint64 }

func (w walker) walk(x uint64, n int) uint64 {
	for range n {
		x = x*w.step + 1
	}
	return x
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func series[T int | uint64](seed T, n int) ([]T, error) {
	values := make([]T, n)
	for i := range values {
		seed = seed*31 + 7
		values[i] = seed
	}
	return values, nil
}

func digest(values []uint64, rounds int) (sum uint64) {
	for r := 0; r < rounds; r++ {
		for _, v := range values {
			sum = sum*131 + v
		}
	}
	return sum
}

// longest has a stage in it, and then some work that no stage can do.
func longest(lines []string, n int) uint64 {
	most := 0
	for _, line := range lines { // want reduce
		most = max(most, len(strings.ToUpper(line)))
	}
	return walker{3}.walk(uint64(most), n)
}

func main() {
	data, _ := os.ReadFile(os.Args[1])
	lines := strings.Split(string(data), "\n")
	n := min(len(data), 50_000)
	w := walker{5}

	a := w.walk(1, n)
	fmt.Println("first", a)
	count := n / 100
	values, err := series(uint64(3), count) // want "series is a task that starts at line 59"
	if err != nil {
		panic(err)
	}
	sum := digest(values, 50)                        // want "after the task of line 62"
	fmt.Println(sum, fib(n%7+12), longest(lines, n)) // want "longest is a task"

	x := uint64(9)
	seen := make([]int, 16)
	for i := 0; i < n; i++ { // want serial "the loop is a task that starts at line 59"
		x = x*6364136223846793005 + 1
		seen[x>>60]++
	}
	fmt.Println(x, seen)

	for round := range 3 {
		p, q := w.walk(a, n), w.walk(x, n+round) // want "w.walk is a task"
		fmt.Println(p, q)
		a, x = q, p
	}
	relay(n)
}

// A loop's task hands on a variable that the loop also assigns to.
func relay(n int) {
	first := walker{7}.walk(2, n)
	x := uint64(n)
	for range n { // want serial "the loop is a task"
		x = x*31 + 5
	}
	fmt.Println(first)
	last := walker{9}.walk(x, n) // want "after the task"
	fmt.Println(x, last)
}

//oracle:input weather arg
