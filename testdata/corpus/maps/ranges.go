// A later loop that ranges over a large map has a stage of its own, and fills another.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type tally struct{ rows, bytes int }

func main() {
	lines := map[string]*tally{} // want "stays in partitions"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		line := in.Text()
		t := lines[line]
		if t == nil {
			t = new(tally)
			lines[line] = t
		}
		t.rows++
		t.bytes += len(line)
	}
	stations, bytes := map[string]int{}, 0 // want "stays in partitions" "collected at"
	for line, t := range lines {           // want keyed+reduce
		station, _, _ := strings.Cut(line, ";")
		stations[station] += t.rows
		bytes += t.bytes
	}
	fmt.Println(len(stations), stations, bytes)
	stations["last"], bytes = 1, 0
	fmt.Println(stations, bytes)
}
