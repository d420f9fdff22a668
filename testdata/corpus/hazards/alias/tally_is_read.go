// Counts by index are no tally if the loop reads them, scales them, or makes their slice longer.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	var seen, scaled [16]int
	var grown []int
	total := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: seen, total, scaled and grown"
		name, cell, _ := strings.Cut(in.Text(), ";")
		seen[len(name)%16]++
		total += seen[len(cell)]
		scaled[len(name)%16]++
		scaled[len(cell)] *= 3
		for len(grown) <= len(name) {
			grown = append(grown, 0)
		}
		grown[len(name)]++
	}
	fmt.Println(seen, total, scaled, grown)
}
