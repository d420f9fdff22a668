// Package scale has initialisers with effects, a private table, and a stage of its own.
package scale

import (
	"fmt"
	"regexp"
	"strconv"
)

var weights = load()

var number = regexp.MustCompile(`-?[0-9.]+$`)

func load() map[byte]float64 {
	fmt.Println("a helper's variable")
	return map[byte]float64{'1': 2, '2': 0.5}
}

func init() { fmt.Println("a helper's init") }

func Of(line string) float64 {
	text := number.FindString(line)
	x, _ := strconv.ParseFloat(text, 64)
	return x + weights[line[len(line)-1]]
}

func Count(lines []string) (n int) {
	for _, line := range lines {
		if Of(line) > 10 {
			n++
		}
	}
	return n
}
