// Two names for one map: a lookup table that looks read-only is written.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	seen := map[string]int{}
	table := seen
	total := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*total" "ordered: .*seen"
		name, value, _ := strings.Cut(in.Text(), ";")
		total += table[value] * len(name)
		seen[value]++
	}
	fmt.Println(total)
}
