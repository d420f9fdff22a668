// The map is printed from an interface that has held it for some time.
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
	var kept any = seen
	seen["later"] = 1
	fmt.Println(kept)
}
