// Prepare must have stopped reading the map by the time that it is collected.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	f, _ := os.Open(os.Args[1])
	seen := map[string]int{}                    // want "collected at"
	for in := bufio.NewScanner(f); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	f, _ = os.Open(os.Args[1])
	sum := 0
	for in := bufio.NewScanner(f); in.Scan(); { // want reduce
		if strings.HasSuffix(in.Text(), "3.3") {
			break
		}
		sum += seen[in.Text()]
	}
	fmt.Println(sum, seen)
}
