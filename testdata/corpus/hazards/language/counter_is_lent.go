// An inner loop gives its counter's address to helpers. One only follows it, and needs no copy for each turn; one keeps it.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func left(n *int) bool { return *n > 0 }

func keep(n *int, kept []*int) []*int { return append(kept, &*n) }

func main() {
	turns, sum := 0, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		size := len(in.Text())
		for n := size % 64 * 64; left(&n); n-- {
			turns++
		}
		var kept []*int
		for n := 0; n < size%5; n++ {
			kept = keep(&n, kept)
		}
		for _, n := range kept {
			sum += *n
		}
	}
	fmt.Println(turns, sum)
}
