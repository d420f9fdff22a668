// Statements that only look independent, and panics that must keep their order.
package main

import (
	"fmt"
	"os"
)

var offset int

func fold(xs []int, rounds int) int {
	sum := offset
	for range rounds {
		for _, x := range xs {
			sum = sum*31 + x
		}
	}
	return sum
}

func scramble(xs []int, rounds int) int {
	for r := range rounds {
		xs[r%len(xs)] += xs[(r+1)%len(xs)]
	}
	return xs[0]
}

func pick(xs []int, rounds, at int) int { return fold(xs, rounds) + xs[at] }

func same(xs []int, rounds int) []int {
	fold(xs, rounds)
	return xs
}

func scaled(x float64, n int) float64 {
	for range n {
		x += 0.1
	}
	return x * 1.1
}

func recovered(xs []int, n int) {
	defer func() {
		xs[0]++
		fmt.Println("recovered:", recover())
	}()
	a := pick(xs, 20*n, 70)
	fmt.Println("not printed")
	b := pick(xs, n, 80) // want "pick is a task"
	fmt.Println(a, b)
}

func main() {
	n := 1000 * len(os.Args)
	xs := []int{1, 2, 3, 4, 5, 6, 7, 8}
	alias := xs[2:]

	fmt.Println(scramble(alias, n), fold(xs, n))
	offset = 5
	fmt.Println(fold(xs, n))
	rounds := n
	bump := func() { rounds++ }
	fmt.Println(fold(xs, rounds))
	bump()
	fmt.Println(fold(xs, rounds))
	{
		fmt.Println(fold(xs, n))
		const n = 7
		fmt.Println(fold(xs, n*rounds))
	}

	fmt.Println(fold(xs, n)) // want "fold is a task"
	fresh := []int{1, 2}
	again := same(fresh, n)
	again[0] = 9
	fmt.Println(fresh)

	counts := make([]int, 4)
	view := counts[:2]
	for i, x := 0, 1; i < n; i++ {
		x = x*5 + 1
		counts[x>>8&3]++
	}
	fmt.Println(view)

	u := scaled(0.3, n) // want "scaled is a task"
	v := scaled(0.7, n)
	fmt.Println(v-1.1*0.7-float64(n)*0.11, u)

	recovered(xs, n)
	fmt.Println(pick(xs, 20*n, 0))
	fmt.Println(pick(xs, n, 90)) // want "pick is a task"
}

//oracle:input none
//oracle:floats
