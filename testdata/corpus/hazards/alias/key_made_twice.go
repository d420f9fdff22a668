// The two keys of an append are spelt alike, but each is a new pointer, so the list that is stored is never the one that was read.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type station struct{ name string }

var unnamed = new(station)

func stationOf(line string) *station {
	if name, _, _ := strings.Cut(line, ";"); len(name) > 5 {
		return &station{name}
	}
	return unnamed
}

type shelf struct{ lines []string }

var spare = new(shelf)

func shelfOf(line string) *shelf {
	if len(line) > 12 {
		return new(shelf)
	}
	return spare
}

func main() {
	groups := map[*station][]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		line := in.Text()
		groups[stationOf(line)] = append(groups[stationOf(line)], len(line))
		shelfOf(line).lines = append(shelfOf(line).lines, line)
	}
	sum := 0
	for _, lengths := range groups {
		sum += len(lengths)
	}
	fmt.Println(len(groups), sum, len(spare.lines))
}
