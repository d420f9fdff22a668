// Cheap passes, round after round, are swept: each core runs blocks of rows in place.
package main

import (
	"bufio"
	"fmt"
	"math"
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

func smooth(cur, next []float64) (change float64) {
	for i := 1; i <= len(cur)-2; i++ { // want reduce "in place"
		next[i] = (cur[i-1] + cur[i+1]) / 2
		change = max(change, math.Abs(next[i]-cur[i]))
	}
	return change
}

func main() {
	cur, links := read()
	next := make([]float64, len(cur))
	for round := 0; round < 6; round++ {
		change := smooth(cur, next)
		cur, next = next, cur
		below, sum, moved := 0, 0, false
		for i, n := range links { // want reduce "in place"
			links[i] = (n*31 + i + round) % 1009
			sum += links[i]
			if cur[i] < change {
				below++
			}
			if n == 7 {
				moved = true
			}
		}
		top, at := math.Inf(-1), -1
		for i := range len(cur) { // want reduce "in place"
			if cur[i] > top {
				top, at = cur[i], i
			}
		}
		if at >= 0 {
			cur[at] = math.NaN()
		}
		fmt.Println(change, below, sum, moved, top, at)
	}
}
