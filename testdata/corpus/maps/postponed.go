// A map that is only counted and ranged over puts its rows off when memory is short, unless its commit needs more than them.
package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

type cell struct {
	rows int
	sum  float64
	last string
}

var weight = 2

func weighed(n int) int { return n%1000*weight + 1 }

func main() {
	cells := map[string]cell{}  // want "all of it can spill"
	scaled := map[string]int{}  // want "not their index"
	shifted := map[string]int{} // want "not their index"
	shift := len(os.Args)
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		line := in.Text()
		station, text, _ := strings.Cut(line, ";")
		v, _ := strconv.ParseFloat(text, 64)
		c := cells[text]
		if c.rows++; c.rows > 3 {
			delete(cells, text)
		} else {
			cells[text] = cell{c.rows, c.sum/3 + v, station}
		}
		scaled[line] = weighed(scaled[line])
		shifted[station] = shifted[station]*shift + len(line)
	}
	weight, shift = 5, 9
	var lines []string
	for text, c := range cells {
		lines = append(lines, fmt.Sprint(text, c))
	}
	slices.Sort(lines)
	sum := 0
	for _, n := range scaled {
		sum += n
	}
	for _, n := range shifted {
		sum += n
	}
	fmt.Println(len(cells), lines, sum)
}
