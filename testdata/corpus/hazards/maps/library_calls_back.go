// A library goes through the real map, and calls code that reads it.
package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
)

func main() {
	seen := map[string]int{}                           // want "collected at"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	maps.DeleteFunc(seen, func(line string, n int) bool { return len(line)%2 == 0 && seen[line] == n })
	fmt.Println(len(seen), len(maps.Clone(seen)))
}
