// For some rows only a budget, which all of them share, ends the inner loop.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	budget, lines := 5000, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		for x := len(in.Text()) % 20; x != 1; x = (x*3 + 1) % 64 {
			if budget--; budget == 0 {
				fmt.Println("gave up after", lines)
				return
			}
		}
		lines++
	}
}
