// No pass is swept: one's panic is recovered from, one has a panic that state keeps it from, and one's record counts its holders.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func read() (xs []float64, links []int) {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		xs, links = append(xs, v), append(links, len(name)*len(cell))
	}
	return xs, links
}

func raise(links, steps []int) {
	defer func() { fmt.Println(recover()) }()
	for i, n := range links { // want serial
		links[i] = n + steps[n] + 30
	}
}

func main() {
	xs, links := read()
	steps := make([]int, 200)
	for round := range 4 {
		raise(links, steps)
		top, label := -1, 0
		for i := range links { // want serial
			if n := 5 - i; n > top {
				top, label = n, steps[i]
			}
		}
		most, holders := 0.0, round
		for _, x := range xs { // want serial
			if x > most {
				most = x
				holders++
			}
		}
		fmt.Println(top, label, most, holders)
	}
	fmt.Println(links)
}
