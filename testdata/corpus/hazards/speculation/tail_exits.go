// A key's output ends the program, and the later rows print nothing.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	seen := map[int]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, cell, _ := strings.Cut(in.Text(), ";")
		size := len(name) + len(cell)
		if seen[size]++; seen[size]%9 == 0 {
			if n, _ := fmt.Println(name, cell); n > 22 {
				os.Exit(3)
			}
		}
	}
	fmt.Println(seen)
}
