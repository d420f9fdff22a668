// Tasks has costly statements that do not depend on each other.
package main

import (
	"fmt"
	"os"
	"strconv"
)

type cell struct{ x float64 }

var rate = 3.9

func orbit(x float64, steps int) float64 {
	for range steps {
		x = 3.9 * x * (1 - x)
	}
	return x
}

func tuned(x float64, steps int) float64 {
	for range steps {
		x = rate * x * (1 - x)
	}
	return x
}

// pick returns a pointer into its argument, which must be the script's own.
func pick(cells []cell, steps int) *cell {
	return &cells[int(orbit(cells[0].x, steps)*float64(len(cells)))]
}

// hail ends only if n is positive, and panics if it is 7.
func hail(n, steps int) (turns int) {
	for range steps {
		for m := n * (1 + turns%5); m != 1; turns++ {
			if m%2 == 0 {
				m /= 2
			} else {
				m = 3*m + 1
			}
		}
	}
	return turns / (n - 7)
}

func main() {
	const scale, start = 1e3, 0.7
	n, _ := strconv.Atoi(os.Args[1])
	steps, cells := 20*len(os.Args)*scale, []cell{{0.3}, {0.4}, {0.5}}
	a := orbit(0.2, steps)
	b := orbit(start, 2*scale*len(cells)+steps)
	c := orbit(b, steps)
	d := tuned(0.6, steps)
	p := pick(cells, steps)
	p.x = -1
	fmt.Println(a, b, c, d, cells)
	e := orbit(0.1, steps)
	if n <= 0 {
		fmt.Println(e)
		return
	}
	turns := hail(n, steps)
	fmt.Println(e, turns)
}
