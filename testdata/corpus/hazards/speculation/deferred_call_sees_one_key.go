// A deferred call sees what is done for one of a row's keys, and an ordered piece may panic. The other key must be ordered too.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	games, points := map[string]int{}, map[string]int{}
	defer func() { fmt.Println(len(points)) }()
	visits, at := make([]int, 4), 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		home, away, _ := strings.Cut(in.Text(), ";")
		games[home]++
		points[home] += games[home]
		games[away]++
		at = (at + len(away)) % 4
		visits[at]++
	}
	fmt.Println(games, visits)
}
