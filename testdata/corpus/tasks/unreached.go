// Tasks that the script never reaches would never end, overflow the stack, exhaust memory or panic.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
)

func churn(n int) int {
	x := 1
	for range n {
		x = x*31 + 7
	}
	return x
}

func collatz(x int) (steps int) {
	for ; x != 1; steps++ {
		if x%2 == 0 {
			x /= 2
		} else {
			x = 3*x + 1
		}
	}
	return steps
}

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

func table(n int) int {
	cells := make([]int, n)
	for i := 1; i < n; i++ {
		cells[i] = cells[i-1] + i
	}
	return cells[n-1]
}

func lookup(m map[int]int, n int) (sum int) {
	for i := 0; i != n; i++ {
		sum += m[i%4]
	}
	return sum
}

func run(x int, m map[int]int) error {
	fmt.Println(churn(2_000_000))
	if x < 1 {
		return errors.New("not positive")
	}
	fmt.Println(collatz(x))   // want "collatz is a task"
	fmt.Println(depth(x))     // want "depth is a task"
	fmt.Println(table(x * x)) // want "table is a task"
	fmt.Println(lookup(m, x)) // want "lookup is a task"
	return nil
}

func main() {
	m := map[int]int{1: 2}
	fmt.Println(run(-1<<20, m))
	for i := range 100_000 { // want keyed
		m[i] = i
	}
	fmt.Println(run(300, m))

	n := len(os.Args) - 2
	fmt.Println(churn(2_000_000)) // want "churn is a task"
	if n == 0 {
		log.SetFlags(0)
		log.Fatal("nothing to do")
	}
	fmt.Println(collatz(n), table(n)) // want "collatz is a task"
}

//oracle:input none
