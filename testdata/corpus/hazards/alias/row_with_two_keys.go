// Each row touches two keys, and one decides about the other.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	balance := map[int]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*balance"
		name, value, _ := strings.Cut(in.Text(), ";")
		from, to := len(name), len(value)+6
		if balance[from] > -5 {
			balance[from]--
			balance[to]++
		}
	}
	fmt.Println(balance)
}
