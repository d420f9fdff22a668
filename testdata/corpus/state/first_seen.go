// Keyed state decides what is listed, counted and printed, in row order.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	var arrival, words []string
	size, seen, counts, spoken := map[string]int{}, map[string]bool{}, map[int]int{}, map[string]struct{}{}
	repeats, most, leader := 0, 0, ""
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, cell, _ := strings.Cut(in.Text(), ";")
		if _, known := size[name]; !known {
			arrival = append(arrival, name)
		}
		size[name] += len(cell)
		for _, word := range strings.Split(name, "a") {
			if _, ok := spoken[word]; !ok {
				spoken[word] = struct{}{}
				words = append(words, word)
			}
		}
		n := len(name)
		if counts[n]++; counts[n] > most {
			most, leader = counts[n], name
		}
		if seen[cell] {
			repeats++
			continue
		}
		seen[cell] = true
		fmt.Fprintf(out, "%s first at %s\n", cell, name)
	}
	fmt.Fprintln(out, arrival, size, words, repeats, most, leader)
}
