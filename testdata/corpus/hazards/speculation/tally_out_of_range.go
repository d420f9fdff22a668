// An index is out of range, and a deferred call prints the counts as they then were.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	var before, after [40]int
	halves := [][]int{before[:20], before[10:]}
	defer func() { fmt.Println(recover(), before, after) }()
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		halves[len(cell)%2][len(name)%20]++
		i := len(name) % 40
		if strings.HasSuffix(cell, "3.3") {
			i = -i
		}
		after[i] += len(cell)
	}
}
