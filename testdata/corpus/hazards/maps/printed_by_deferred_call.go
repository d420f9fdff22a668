// A deferred call is given the map long before it reads it.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	seen := map[string]int{}                           // want "seen is held whole"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	defer fmt.Println(seen)
	seen["later"] = 1
}
