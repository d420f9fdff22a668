// The map comes out of an interface with the type that it always had.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func size(v any) int {
	switch v := v.(type) {
	case map[string]int:
		return len(v)
	}
	return -1
}

func main() {
	seen := map[string]int{}                           // want "seen stays in partitions"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	fmt.Println(size(seen), size(1))
}
