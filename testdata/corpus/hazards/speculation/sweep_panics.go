// A row of a cheap pass panics when later rows have been changed in place. It must be the first such row, with its own values.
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

func main() {
	_, links := read()
	steps := make([]int, 400)
	for round := range 9 {
		for i, n := range links { // want reduce "in place"
			links[i] = n + 40 + i%3
			links[i] += steps[links[i]]
		}
		steps[round]++
		fmt.Println(round, links[:min(3, len(links))])
	}
}
