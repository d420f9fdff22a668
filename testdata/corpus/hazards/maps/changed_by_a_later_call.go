// Go reads the entry after the call that changes it, but would call a function in its place before.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func bump(m map[string]int) int {
	m["n"] += 10
	return 1
}

func main() {
	seen := map[string]int{}                           // want "seen is held whole"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	seen["n"] *= bump(seen) + 1
	fmt.Println(len(seen), seen["n"]+bump(seen))
}
