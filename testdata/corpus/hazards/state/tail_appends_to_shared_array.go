// Lists that the keys leave to be appended to in row order. The script sees their capacities, and an older copy of one.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type journal struct{ changes []string }

func main() {
	j := &journal{changes: make([]string, 1, 5)}
	older := j.changes[:5]
	first := [3]int{}
	ended := first[:0]
	runs, last := map[string]int{}, map[string]string{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		station, cell, _ := strings.Cut(in.Text(), ";")
		if old, ok := last[station]; !ok {
			j.changes = append(j.changes, station)
		} else if len(old) != len(cell) {
			j.changes = append(j.changes, old)
			ended = append(ended, runs[station])
			runs[station] = 0
		}
		runs[station]++
		last[station] = cell
	}
	j.changes[0] = "changed"
	fmt.Println(older, first, j.changes, cap(j.changes), ended[:cap(ended)])
}
