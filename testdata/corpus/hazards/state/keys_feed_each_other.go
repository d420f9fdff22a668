// The second key gives back to the first, so neither can go ahead.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	sold, best := map[string]int{}, map[string]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		name, cell, _ := strings.Cut(in.Text(), ";")
		pair := name + "a" + cell[:min(1, len(cell))]
		sold[pair] += best[name]%3 + 1
		best[name] = max(best[name], sold[pair])
	}
	fmt.Println(sold, best)
}
