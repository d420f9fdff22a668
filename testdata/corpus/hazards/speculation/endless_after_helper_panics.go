// A helper panics, by state, just before the first loop that would never end.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"fmt"
	"os"
)

var checked int

func check(rows int) {
	defer func() { checked++ }()
	if rows > 0 {
		panic("too many rows")
	}
}

func main() {
	rows, steps := 0, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		rows++
		check(rows)
		for x := len(in.Text()) * 2; x != 1; x = (x + 2) % 64 {
			steps++
		}
	}
	fmt.Println(steps, checked)
}
