// The iterator is made by a call that does not name its function.
package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"slices"
)

func main() {
	seen := map[string]int{}                           // want "seen is held whole"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	keys := maps.Keys[map[string]int]
	if len(os.Args) > 5 {
		keys = nil
	}
	fmt.Println(slices.Sorted(keys(seen)))
}
