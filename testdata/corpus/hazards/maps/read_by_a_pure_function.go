// The body of a function that is declared pure is not analysed, so it would not be rewritten.
package main

import (
	"bufio"
	"fmt"
	"os"
)

var seen = map[string]int{} // want "seen is held whole"

//makeparallel:pure
func size() int { return len(seen) }

func main() {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	fmt.Println(size())
}
